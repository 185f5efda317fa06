"""Which objects Export Model writes: those that show, and what holds and moves them."""

from collections.abc import Iterable, Sequence

import bpy
from bpy.types import ArmatureModifier, Mesh, Object

from ..data.temporary import Temporary
from .instances import replace_mesh


def shown(objects: Sequence[Object]) -> list[Object]:
    """Not what is hidden or excluded, nor the shapes of bones.

    What is hidden only in renders, such as a Boolean's cutter, goes out if it is selected.
    """
    poses = (obj.pose for obj in bpy.data.objects if obj.pose)
    shapes = {bone.custom_shape for pose in poses for bone in pose.bones}
    bpy.context.view_layer.update()
    rendered = _rendered(bpy.context.scene.collection)
    visible = (obj for obj in dict.fromkeys(objects) if obj.visible_get() and obj not in shapes)
    return [obj for obj in visible if obj in rendered or obj.select_get()]


def hidden_notes(left_out: Iterable[Object]) -> list[str]:
    names = sorted(f"'{obj.name}'" for obj in left_out)
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return [f"Hidden, and so left out: {', '.join(names[:3])}{more}"] if names else []


def _rendered(collection: bpy.types.Collection) -> set[Object]:
    below = (_rendered(child) for child in collection.children if not child.hide_render)
    return {obj for obj in collection.objects if not obj.hide_render}.union(*below)


def with_relatives(temporary: Temporary, objects: Sequence[Object]) -> list[Object]:
    """With their parents and armatures. A hidden parent comes without its mesh."""
    found = list(objects)
    for obj in found:
        rigs = (each.object for each in obj.modifiers if isinstance(each, ArmatureModifier))
        found += [k for k in dict.fromkeys([obj.parent, *rigs]) if k and k not in found]
    relatives = found[len(objects) :]
    for obj in set(relatives) - set(shown(relatives)):
        if isinstance(obj.data, Mesh):
            points = bpy.data.meshes.new(obj.name)
            if any(child.parent_type.startswith("VERTEX") for child in obj.children):
                points.from_pydata([vertex.co for vertex in obj.data.vertices], [], [])
            replace_mesh(temporary, obj, points)
    return found


def keep_pose(temporary: Temporary, objects: Sequence[Object]) -> None:
    """Exporters play every action, and so lose the values that have no keyframe yet."""
    scene, in_layer = bpy.context.scene, bpy.context.view_layer.objects
    bones = [bone for obj in objects if obj.pose for bone in obj.pose.bones]
    keys = (getattr(obj.data, "shape_keys", None) for obj in objects)
    places = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
    for owner in (*objects, *bones):
        for name in places:
            temporary.callback(setattr, owner, name, getattr(owner, name)[:])
    for shape in (shape for key in keys if key for shape in key.key_blocks):
        temporary.callback(setattr, shape, "value", shape.value)
    temporary.callback(setattr, in_layer, "active", in_layer.active)
    temporary.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)


def move_to_origin(temporary: Temporary, objects: Sequence[Object], origin: Object) -> None:
    """By their delta locations, which their keyframes leave alone."""
    offset = origin.matrix_world.translation.copy()
    for obj in (obj for obj in objects if obj.parent is None and offset.length):
        temporary.callback(setattr, obj, "delta_location", obj.delta_location[:])
        obj.delta_location -= offset
    bpy.context.view_layer.update()
