"""The cameras and lights that the user's scene has for a render."""

from dataclasses import dataclass, field

import bpy
from bpy.types import Light, Mesh, Object, PointLight, World
from mathutils import Vector

from ..data.links import nodes_of, upstream, within
from ..material.stack import has_layers, materials_of

# Where a new file has its camera and its lamp. They come along in many exported models, too.
_NEW_FILE = {"CAMERA": Vector((7.3589, -6.9258, 4.9583)), "LIGHT": Vector((4.0762, 1.0055, 5.9039))}
_NEW_FILE_WATTS = 1000
_DIM = 0.1  # A plain world that is darker lights nothing. A new file's is 0.05.


@dataclass(frozen=True)
class SceneSetup:
    cameras: list[Object] = field(default_factory=list)  # The active one first.
    lights: list[Object] = field(default_factory=list)  # Also softboxes, and what instances lamps.
    is_lit: bool = False  # By those, or by the world.

    @classmethod
    def around(cls, studio: bool | None) -> "SceneSetup":
        """Empty where the studio takes over."""
        if studio:
            return cls()
        context = bpy.context
        instances = context.evaluated_depsgraph_get().object_instances
        shown = sorted(filter(_is_rendered, context.view_layer.objects), key=lambda obj: obj.name)
        cameras = (k for k in (context.scene.camera, *shown) if k and k.type == "CAMERA")
        rigs = {k.parent.original for k in instances if k.parent and k.object.type == "LIGHT"}
        lights = [k for k in shown if k.type == "LIGHT" or k in rigs or _is_softbox(k)]
        has_sky = _lights_scene(context.scene.world)
        found = cls(list(dict.fromkeys(cameras)), lights, bool(lights) or has_sky)
        is_untouched = not has_sky and all(map(_is_as_new, (*found.cameras, *lights)))
        return cls() if studio is None and is_untouched else found


def _is_rendered(obj: Object) -> bool:
    return not obj.hide_render and not all(each.hide_render for each in obj.users_collection)


def _is_as_new(obj: Object) -> bool:
    lamp, place = obj.data, _NEW_FILE.get(obj.type)
    if isinstance(lamp, PointLight) and (lamp.energy != _NEW_FILE_WATTS or min(lamp.color[:]) < 1):
        return False
    if isinstance(lamp, Light) and not isinstance(lamp, PointLight):
        return False
    return place is not None and (obj.matrix_world.translation - place).length < 1e-3


def _is_softbox(obj: Object) -> bool:
    """A plane or a box that glows, as against a model's own lamps and unlit parts."""
    if not isinstance(obj.data, Mesh) or len(obj.data.polygons) > 6:
        return False
    nodes = nodes_of(*(k for k in materials_of([obj]) if not has_layers(k)))
    emissions = (node for node in nodes if node.type == "EMISSION")
    return any(node.inputs["Strength"].default_value > 1 for node in emissions)


def _lights_scene(world: World | None) -> bool:
    output = world and world.node_tree and world.node_tree.get_output_node("CYCLES")
    for node in within(upstream([output.inputs["Surface"]])) if output else ():
        if node.type.startswith("TEX_"):
            return True
        if node.type == "BACKGROUND":
            color, strength = node.inputs["Color"], node.inputs["Strength"]
            if color.is_linked or max(color.default_value[:3]) * strength.default_value > _DIM:
                return True
    return False
