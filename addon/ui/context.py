"""What the user is working on, in each editor. The `need_` functions say why there is nothing."""

from collections.abc import Callable
from contextlib import suppress

import bpy
from bpy.types import Context, Image, Material, NodeTree, Object, SpaceImageEditor, SpaceNodeEditor

from ..blender.data import owned
from ..blender.data.saved import live_of
from ..blender.edit import editing
from ..blender.edit.material_setup import has_bare_colors
from ..blender.live.shared_layers import shared_nodes, sharing_materials
from ..blender.material.colorways import Colorways
from ..blender.material.layer_nodes import LayerNode
from ..blender.material.owners import Owner
from ..blender.material.stack import Stack, has_layers, materials_of
from ..blender.material.tracing import is_layer
from ..errors import ColorwayError


def editor(context: Context) -> str:
    return str(context.area.type) if context.area else "VIEW_3D"


def has(need: Callable[[Context], object], context: Context) -> bool:
    try:
        need(context)
    except ColorwayError:
        return False
    return True


def in_shader_tree(context: Context) -> bool:
    """False only in a node editor that shows another kind of nodes."""
    space = context.space_data
    return not isinstance(space, SpaceNodeEditor) or space.tree_type == "ShaderNodeTree"


def can_have_material(obj: Object | None) -> bool:
    return obj is not None and obj.type in ("MESH", "CURVE", "SURFACE", "FONT", "META")


def current_object(context: Context) -> Object | None:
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


def current_material(context: Context) -> Material | None:
    """The live material, also while its bake is on the model."""
    space, obj = context.space_data, current_object(context)
    if isinstance(space, SpaceImageEditor):
        return _material_of_image(context, space.image)
    shown = space.id if isinstance(space, SpaceNodeEditor) else obj and obj.active_material
    return live_of(shown) if isinstance(shown, Material) else None


def shown_bake(context: Context) -> Material | None:
    obj = current_object(context) if editor(context) != "IMAGE_EDITOR" else None
    material = obj.active_material if obj else None
    return material if material and live_of(material) != material else None


def _material_of_image(context: Context, image: Image | None) -> Material | None:
    if image is None:
        return None
    worn = materials_of([obj]) if (obj := current_object(context)) else []
    others = (m for m in bpy.data.materials if has_layers(m) or m.get("sprite_of_colorway"))
    for material in (*worn, *others):
        with suppress(ColorwayError):
            if Stack(material).image == image:
                return material
    return None


def current_stack(context: Context) -> Stack | None:
    try:
        return need_stack(context)
    except ColorwayError:
        return None


def chosen_objects(context: Context) -> list[Object]:
    """The selected objects. Choosing a rig or an empty chooses the meshes under it."""
    selected = context.view_layer.objects.selected
    holders = [obj for obj in selected if not can_have_material(obj)]
    below = [child for obj in holders for child in obj.children_recursive if child.visible_get()]
    return list(dict.fromkeys(filter(can_have_material, (*selected, *below))))


def need_objects(context: Context) -> list[Object]:
    objects = chosen_objects(context)
    if not objects:
        raise ColorwayError("Select a model first")
    return objects


def bare_objects(context: Context) -> list[Object]:
    """The current and chosen meshes that need only a material to show their vertex colors."""
    found = filter(None, (current_object(context), *chosen_objects(context)))
    own = (obj for obj in found if obj.is_editable and obj.data and obj.data.is_editable)
    return list(filter(has_bare_colors, own)) if editor(context) == "VIEW_3D" else []


def bare_current(context: Context) -> list[Object]:
    """The current object, if it is one of those."""
    obj = current_object(context)
    return [obj] if obj and has_bare_colors(obj) and obj in bare_objects(context) else []


def need_stack(context: Context) -> Stack:
    material = current_material(context)
    if material is not None:
        return Stack(material)
    if editor(context) == "IMAGE_EDITOR":
        raise ColorwayError("Open an image and press Recolor This Image")
    if obj := current_object(context):
        raise ColorwayError(f"'{obj.name}' has no material; press Set Up Material")
    raise ColorwayError("Select a model first")


def need_editable(context: Context) -> Stack:
    stack = need_stack(context)
    owned.check_editable(stack.material)
    return stack


def need_layers(context: Context) -> Stack:
    stack = need_editable(context)
    if not stack.layers:
        raise ColorwayError("Press Find Colors or add a layer first")
    return stack


def need_layer_nodes(context: Context) -> None:
    """For the buttons of a list's rows, which Blender asks one by one at each redraw."""
    material = current_material(context)
    if not (_active_node(context) or (material and has_layers(material))):
        need_layer(context)


def edited_nodes(context: Context) -> tuple[Owner, NodeTree] | None:
    """The tree that the Shader Editor has open, after the data-block that it belongs to."""
    space = context.space_data
    if not isinstance(space, SpaceNodeEditor) or not (tree := space.edit_tree):
        return None
    owner = space.id if tree.is_embedded_data else tree
    return (owner, tree) if isinstance(owner, Owner) else None


def need_layer(context: Context) -> tuple[Owner, LayerNode]:
    """The layer whose settings show, and the material, world or group that it is in."""
    if active := _active_node(context):
        return active
    stack, layer = need_stacked_layer(context)
    return stack.material, layer


def _active_node(context: Context) -> tuple[Owner, LayerNode] | None:
    if (edited := edited_nodes(context)) and (node := edited[1].nodes.active) and is_layer(node):
        return edited[0], LayerNode(node)
    return None


def need_shared_layers(context: Context) -> list[LayerNode]:
    """That layer, and then those that are edited as one with it."""
    return shared_nodes(*need_layer(context))


def need_stack_or_layer(context: Context) -> object:
    return current_stack(context) or need_layer(context)


def need_stacked_layer(context: Context) -> tuple[Stack, LayerNode]:
    stack, active = need_layers(context), _active_node(context)
    layer = active[1] if active else editing.selected(stack)
    if not layer or layer not in stack.layers:
        raise ColorwayError("This node is not part of the material's stack")
    return stack, layer


def need_colorways(context: Context) -> Colorways:
    colorways = Colorways.of(need_editable(context).material)
    if not colorways or not colorways.entries:
        raise ColorwayError("Add a colorway first")
    return colorways


def chosen_materials(context: Context) -> list[Material]:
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


def wearers(context: Context, materials: list[Material]) -> list[Object]:
    wanted = set(materials)
    objects = filter(can_have_material, context.view_layer.objects)
    return [obj for obj in objects if wanted.intersection(materials_of([obj]))]


def objects_in_view(context: Context, materials: list[Material]) -> list[Object]:
    """The objects whose faces count when a texture is looked at. With none, all of it counts."""
    worn, chosen = wearers(context, materials), set(chosen_objects(context))
    return [obj for obj in worn if obj in chosen] or worn


def layer_materials(context: Context) -> list[Material]:
    """The current material, and those that share its selected layer."""
    stack, layer = need_stacked_layer(context)
    return sharing_materials(stack.material, layer)


def layer_objects(context: Context) -> list[Object]:
    return objects_in_view(context, layer_materials(context))


def need_object_mode(context: Context) -> None:
    if context.mode != "OBJECT":
        raise ColorwayError("Switch to Object Mode first")


def show_image(context: Context, image: Image) -> None:
    """Keeps a new image, and shows it in an Image Editor if one is open."""
    image.use_fake_user = True
    areas = [context.area, *context.screen.areas] if context.screen else []
    if area := next((each for each in areas if each and each.type == "IMAGE_EDITOR"), None):
        assert isinstance(area.spaces.active, SpaceImageEditor)
        area.spaces.active.image = image


def is_baked(obj: Object) -> bool:
    return any(k.material and live_of(k.material) != k.material for k in obj.material_slots)
