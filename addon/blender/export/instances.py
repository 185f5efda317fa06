"""What objects show besides their own mesh: instances, and the results of geometry nodes."""

from collections.abc import Iterator, Sequence

import bpy
from bpy.types import (
    BoolAttribute,
    Depsgraph,
    DepsgraphObjectInstance,
    FloatAttribute,
    IntAttribute,
    Material,
    Mesh,
    Object,
)

from ..data.temporary import Temporary
from ..data.uv_faces import NUMBER_TYPES, attribute_values
from ..material.colorways import Colorways
from ..material.reading import Reading
from ..material.scene_values import RANDOM_PROPERTY
from ..material.stack import has_layers, materials_of
from . import own_variants

_NO_LEVEL = 0x7FFFFFFF  # Pads an instance's `persistent_id`.
# From 5.3, the glTF exporter drops what an exported collection holds only as an instance.
_ALL_REAL = bpy.app.version >= (5, 3)
_ADDING = {"MIRROR", "ARRAY", "NODES"}  # Without these modifiers, parts of a model are missing.


def _depsgraph() -> Depsgraph:
    return bpy.context.evaluated_depsgraph_get()


def shown_by(objects: Sequence[Object]) -> Iterator[DepsgraphObjectInstance]:
    """Depsgraph entries, each valid only until the next."""
    chosen = set(objects)
    return (k for k in _depsgraph().object_instances if (k.parent or k.object).original in chosen)


def shown_materials(objects: Sequence[Object], only_instances: bool = False) -> list[Material]:
    """Those that the objects render with, whether or not they are in a slot."""
    shown = (each for each in shown_by(objects) if each.is_instance or not only_instances)
    slots = (slot for each in shown for slot in each.object.material_slots)
    return list(dict.fromkeys(slot.material.original for slot in slots if slot.material))


def instanced(objects: Sequence[Object]) -> list[Object]:
    """The other objects of which these show instances."""
    found = dict.fromkeys(each.object.original for each in shown_by(objects) if each.is_instance)
    own = set(objects)
    return [obj for obj in found if obj not in own]


def differs_by_object(material: Material) -> bool:
    if not has_layers(material):
        return False
    colorways = Colorways.of(material)
    return bool((colorways and colorways.data.per_object != "off") or Reading.of(material).linked)


def _modifiers(obj: Object) -> set[str]:
    """The kinds of those that change what shows. Armatures are exported as such."""
    return {str(each.type) for each in obj.modifiers if each.show_viewport} - {"ARMATURE"}


def is_modified_curve(obj: Object) -> bool:
    return obj.type != "MESH" and bool(_modifiers(obj))


def _has_shape_keys(obj: Object) -> bool:
    return isinstance(obj.data, Mesh) and obj.data.shape_keys is not None


def _is_to_freeze(obj: Object) -> bool:
    """No mesh can keep its shape keys through modifiers. They give way only to missing parts."""
    kinds = _modifiers(obj)
    return obj.type == "MESH" and bool(kinds & _ADDING if _has_shape_keys(obj) else kinds)


def modifier_notes(objects: Sequence[Object], apply_modifiers: bool) -> list[str]:
    notes = []
    for obj in filter(_modifiers, objects):
        has_nodes = "NODES" in _modifiers(obj)
        if not apply_modifiers:
            what = "geometry nodes" if has_nodes else "modifiers"
            notes.append(f"The {what} of '{obj.name}' need Apply Modifiers")
        elif has_nodes and obj.type != "MESH":
            notes.append(
                f"What the geometry nodes of '{obj.name}' make is not baked: it is no mesh"
            )
        elif _has_shape_keys(obj):
            kept, lost = ("modifiers", "shape keys")[:: 1 if _is_to_freeze(obj) else -1]
            notes.append(f"'{obj.name}' is exported with its {kept}, and so without its {lost}")
    return notes


def _needs_real_instances(obj: Object) -> bool:
    """Other instances stay as they are, which keeps their rigs."""
    collection = obj.instance_collection
    held = {k for k in collection.all_objects if k.type == "MESH"} if collection else set()
    shown = instanced([obj])
    has_hidden = not held <= {each.object.original for each in shown_by([obj])}
    return _ALL_REAL or has_hidden or any(map(differs_by_object, materials_of(shown)))


def make_real(
    temporary: Temporary, objects: Sequence[Object], apply_modifiers: bool
) -> list[Object]:
    """Applies modifiers and turns instances into objects, so that each part gets its own bake.

    Returns the new objects.
    """
    frozen = [obj for obj in objects if apply_modifiers and _is_to_freeze(obj)]
    instancers = [k for k in objects if k.instance_type != "NONE" and _needs_real_instances(k)]
    made = _real_instances(temporary, [*frozen, *instancers])
    for obj in instancers:
        temporary.set(obj, "instance_type", "NONE")
    for obj in frozen:
        _freeze(temporary, obj)
    for obj in filter(_has_shape_keys, objects):
        turn_off_modifiers(temporary, obj)
    return made


def _real_instances(temporary: Temporary, instancers: Sequence[Object]) -> list[Object]:
    graph, made = _depsgraph(), list[Object]()
    attributes = {obj: _instance_attributes(obj.evaluated_get(graph)) for obj in instancers}
    meshes: dict[int, Mesh] = {}
    temporary.callback(lambda: bpy.data.batch_remove([*made, *meshes.values()]))
    for each in shown_by(instancers):
        if not each.parent or not isinstance(each.object.data, Mesh):
            continue
        source, parent, key = each.object, each.parent.original, each.object.data.as_pointer()
        if key not in meshes:
            meshes[key] = bpy.data.meshes.new_from_object(source)
        made.append(obj := bpy.data.objects.new(source.name, meshes[key]))
        obj.parent, obj.color, obj.pass_index = parent, source.color, source.pass_index
        obj.matrix_basis = parent.matrix_world.inverted_safe() @ each.matrix_world
        number = [level for level in each.persistent_id if level != _NO_LEVEL][-1]
        # In the order in which an Attribute node falls back, from the last resort on.
        values = {**source.original, **parent, **attributes[parent].get(number, {})}
        for name, value in values.items():
            if isinstance(value, int | float):
                obj[name] = value
        obj[RANDOM_PROPERTY] = each.random_id % 2**32 / 0xFFFFFFFF
    return made


def _instance_attributes(evaluated: Object) -> dict[int, dict[str, float]]:
    """The numbers that geometry nodes stored on each outermost instance, by its id."""
    geometry = evaluated.evaluated_geometry() if evaluated.type == "MESH" else None
    points = geometry and geometry.instances_pointcloud()
    if not points:
        return {}
    columns = {
        each.name: attribute_values(each, "value", NUMBER_TYPES[each.data_type]).tolist()
        for each in points.attributes
        if isinstance(each, IntAttribute | FloatAttribute | BoolAttribute)
        and not each.name.startswith(".")
    }
    ids = columns.pop("id", range(len(points.points)))
    return {id: {name: each[k] for name, each in columns.items()} for k, id in enumerate(ids)}


def _freeze(temporary: Temporary, obj: Object) -> None:
    """The object gets the mesh that its modifiers make, and keeps only its armatures."""
    with Temporary() as unposed:
        for modifier in (modifier for modifier in obj.modifiers if modifier.type == "ARMATURE"):
            unposed.set(modifier, "show_viewport", False)
        graph = _depsgraph()
        mesh = bpy.data.meshes.new_from_object(
            obj.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
        )
    # Generated coordinates go by the mesh before its modifiers.
    if isinstance(obj.data, Mesh) and "NODES" not in _modifiers(obj):
        mesh.use_auto_texspace = False
        mesh.texspace_location, mesh.texspace_size = (
            obj.data.texspace_location,
            obj.data.texspace_size,
        )
    own_variants.copy(obj, mesh)
    replace_mesh(temporary, obj, mesh)


def replace_mesh(temporary: Temporary, obj: Object, mesh: Mesh) -> None:
    """With a new one that is finished, and is removed afterwards."""
    if obj.data and obj.data.users == 1 and obj.data.is_editable:
        name = obj.data.name  # The file should have this one.
        temporary.set(obj.data, "name", "Colorway Original")
        mesh.name = name
    temporary.block(mesh)
    for slot in obj.material_slots:  # A mesh with fewer slots would drop the object's own.
        if slot.link == "OBJECT" and not obj.library:
            temporary.set(slot, "material", None)
            temporary.set(slot, "link", "DATA")
    temporary.set(obj, "data", mesh)
    turn_off_modifiers(temporary, obj)


def turn_off_modifiers(temporary: Temporary, obj: Object) -> None:
    for modifier in (modifier for modifier in obj.modifiers if modifier.type != "ARMATURE"):
        temporary.set(modifier, "show_viewport", False)
        temporary.set(modifier, "show_render", False)
