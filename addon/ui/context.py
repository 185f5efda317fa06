"""What the user is working on, in each editor. The `need_` functions say why there is nothing."""

from contextlib import suppress
from typing import Any

import bpy

from ..blender.data import owned
from ..blender.edit import editing
from ..blender.material.colorways import Colorways
from ..blender.material.layer_nodes import LayerNode, is_layer
from ..blender.material.stack import Stack, has_layers, materials_of
from ..errors import ColorwayError


def editor(context: Any) -> str:
    return str(context.area.type) if context.area else "VIEW_3D"


def can_have_material(obj: Any) -> bool:
    return obj is not None and obj.type in ("MESH", "CURVE", "SURFACE", "FONT", "META")


def current_object(context: Any) -> Any:
    """The active object or, where that is a rig or an empty, the largest of the chosen ones."""
    if can_have_material(context.active_object):
        return context.active_object
    chosen = chosen_objects(context)
    return max(
        chosen,
        key=lambda obj: (
            bool(obj.active_material),
            obj.dimensions.x * obj.dimensions.y * obj.dimensions.z,
        ),
        default=None,
    )


def current_material(context: Any) -> Any:
    """The live material, also while its bake is on the model."""
    if editor(context) == "IMAGE_EDITOR":
        return _material_of_image(context, context.space_data.image)
    obj = current_object(context)
    material = obj and obj.active_material
    if editor(context) == "NODE_EDITOR":
        shown = context.space_data.id
        material = shown if isinstance(shown, bpy.types.Material) else None
    return material and (material.colorway.live or material)


def _material_of_image(context: Any, image: Any) -> Any:
    if image is None:
        return None
    worn = materials_of([obj]) if (obj := current_object(context)) else []
    others = (m for m in bpy.data.materials if has_layers(m) or m.get("sprite_of_colorway"))
    for material in (*worn, *others):
        with suppress(ColorwayError):
            if Stack(material).image == image:
                return material
    return None


def current_stack(context: Any) -> Stack | None:
    try:
        return need_stack(context)
    except ColorwayError:
        return None


def chosen_objects(context: Any) -> list[Any]:
    """The selected objects. Choosing a rig or an empty chooses the meshes under it."""
    selected = context.view_layer.objects.selected
    holders = [obj for obj in selected if not can_have_material(obj)]
    below = [child for obj in holders for child in obj.children_recursive if child.visible_get()]
    return list(dict.fromkeys(filter(can_have_material, (*selected, *below))))


def need_objects(context: Any) -> list[Any]:
    objects = chosen_objects(context)
    if not objects:
        raise ColorwayError("Select a model first")
    return objects


def need_stack(context: Any) -> Stack:
    material = current_material(context)
    if material is not None:
        return Stack(material)
    if editor(context) == "IMAGE_EDITOR":
        raise ColorwayError("Open an image and press Recolor This Image")
    if obj := current_object(context):
        raise ColorwayError(f"'{obj.name}' has no material; press Set Up Material")
    raise ColorwayError("Select a model first")


def need_editable(context: Any) -> Stack:
    stack = need_stack(context)
    owned.check_editable(stack.material)
    return stack


def need_layers(context: Any) -> Stack:
    stack = need_editable(context)
    if not stack.layers:
        raise ColorwayError("Press Find Colors or add a layer first")
    return stack


def need_layer(context: Any) -> tuple[Any, LayerNode]:
    """The layer whose settings show, and the material, world or group that it is in."""
    space = context.space_data
    tree = space.edit_tree if editor(context) == "NODE_EDITOR" else None
    if tree and tree.nodes.active and is_layer(tree.nodes.active):
        return space.id if tree.is_embedded_data else tree, LayerNode(tree.nodes.active)
    stack = need_layers(context)
    layer = editing.selected(stack)
    assert layer
    return stack.material, layer


def need_stacked_layer(context: Any) -> tuple[Stack, LayerNode]:
    stack, (_, layer) = need_layers(context), need_layer(context)
    if layer not in stack.layers:
        raise ColorwayError("This node is not part of the material's stack")
    return stack, layer


def need_colorways(context: Any) -> Colorways:
    colorways = Colorways.of(need_editable(context).material)
    if not colorways or not colorways.entries:
        raise ColorwayError("Add a colorway first")
    return colorways


def chosen_materials(context: Any) -> list[Any]:
    """The current material, then those of the chosen objects that can be recolored."""
    found = [current_material(context)]
    if editor(context) != "IMAGE_EDITOR":
        found += materials_of(chosen_objects(context))
    stacks: list[Stack] = []
    first_error = ColorwayError("Select a model first")
    for material in reversed(dict.fromkeys(filter(None, found))):
        try:
            owned.check_editable(material)
            stacks.insert(0, Stack(material))
        except ColorwayError as error:
            first_error = error
    if not stacks:
        need_stack(context)
        raise first_error
    return [stack.material for stack in stacks]


def wearers(context: Any, materials: list[Any]) -> list[Any]:
    wanted = set(materials)
    objects = filter(can_have_material, context.view_layer.objects)
    return [obj for obj in objects if wanted.intersection(materials_of([obj]))]


def objects_in_view(context: Any, materials: list[Any]) -> list[Any]:
    """The objects whose faces count when a texture is looked at. With none, all of it counts."""
    worn, chosen = wearers(context, materials), set(chosen_objects(context))
    return [obj for obj in worn if obj in chosen] or worn


def need_object_mode(context: Any) -> None:
    if context.mode != "OBJECT":
        raise ColorwayError("Switch to Object Mode first")


def show_image(context: Any, image: Any) -> None:
    """Keeps a new image, and shows it in an Image Editor if one is open."""
    image.use_fake_user = True
    areas = [context.area, *context.screen.areas] if context.screen else []
    if area := next((each for each in areas if each and each.type == "IMAGE_EDITOR"), None):
        area.spaces.active.image = image


def is_baked(obj: Any) -> bool:
    return any(slot.material and slot.material.colorway.live for slot in obj.material_slots)
