"""What objects show besides their own mesh: instances, and the results of geometry nodes."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy

from ..bake.inputs import linked_sockets
from ..data.temporary import Temporary
from ..data.uv_faces import array_of
from ..material.colorways import Colorways
from ..material.scene_values import RANDOM_PROPERTY
from ..material.stack import Stack, has_layers, materials_of

_NO_LEVEL = 0x7FFFFFFF  # Pads an instance's `persistent_id`.
# From 5.3, the glTF exporter drops what an exported collection holds only as an instance.
_ALL_REAL = bpy.app.version >= (5, 3)
_REPEATING = ("MIRROR", "ARRAY")  # Their copies share UVs, and so could not have their own colors.


def _depsgraph() -> Any:
    return bpy.context.evaluated_depsgraph_get()


def _shown_by(objects: Sequence[Any]) -> Iterator[Any]:
    """Depsgraph entries, each valid only until the next."""
    chosen = set(objects)
    return (k for k in _depsgraph().object_instances if (k.parent or k.object).original in chosen)


def shown_materials(objects: Sequence[Any], only_instances: bool = False) -> list[Any]:
    """Those that the objects render with, whether or not they are in a slot."""
    shown = (each for each in _shown_by(objects) if each.is_instance or not only_instances)
    slots = (slot for each in shown for slot in each.object.material_slots)
    return list(dict.fromkeys(slot.material.original for slot in slots if slot.material))


def instanced(objects: Sequence[Any]) -> list[Any]:
    """The other objects of which these show instances."""
    found = dict.fromkeys(each.object.original for each in _shown_by(objects) if each.is_instance)
    return [obj for obj in found if obj not in objects]


def differs_by_object(material: Any) -> bool:
    if not has_layers(material):
        return False
    colorways = Colorways.of(material)
    return bool(
        (colorways and colorways.data.per_object != "off") or linked_sockets(Stack(material))
    )


def has_nodes(obj: Any) -> bool:
    return any(modifier.type == "NODES" and modifier.show_viewport for modifier in obj.modifiers)


def make_real(temporary: Temporary, objects: Sequence[Any], apply_modifiers: bool) -> list[Any]:
    """Turns instances into objects, so that each can wear its own bake. Returns the new ones."""
    meshes = [obj for obj in objects if obj.type == "MESH" and apply_modifiers]
    frozen = [k for k in meshes if has_nodes(k) or any(m.type in _REPEATING for m in k.modifiers)]
    # Other instances stay as they are, which keeps their rigs.
    instancers = [
        obj
        for obj in objects
        if obj.instance_type != "NONE"
        and (_ALL_REAL or any(map(differs_by_object, materials_of(instanced([obj])))))
    ]
    made = _real_instances(temporary, [*frozen, *instancers])
    for obj in instancers:
        temporary.set(obj, "instance_type", "NONE")
    for obj in frozen:
        _freeze(temporary, obj)
    return made


def _real_instances(temporary: Temporary, instancers: Sequence[Any]) -> list[Any]:
    graph, made = _depsgraph(), list[Any]()
    attributes = {obj: _instance_attributes(obj.evaluated_get(graph)) for obj in instancers}
    meshes: dict[int, Any] = {}
    temporary.callback(lambda: bpy.data.batch_remove([*made, *meshes.values()]))
    for each in _shown_by(instancers):
        if not each.is_instance or each.object.type != "MESH":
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


def _instance_attributes(evaluated: Any) -> dict[int, dict[str, float]]:
    """The numbers that geometry nodes stored on each outermost instance, by its id."""
    geometry = evaluated.evaluated_geometry() if evaluated.type == "MESH" else None
    points = geometry and geometry.instances_pointcloud()
    if not points:
        return {}
    kinds = {"INT": "i4", "FLOAT": "f4", "BOOLEAN": "?"}
    columns = {
        each.name: array_of(each.data, "value", kinds[each.data_type]).tolist()
        for each in points.attributes
        if each.data_type in kinds and not each.name.startswith(".")
    }
    ids = columns.pop("id", range(len(points.points)))
    return {id: {name: each[k] for name, each in columns.items()} for k, id in enumerate(ids)}


def _freeze(temporary: Temporary, obj: Any) -> None:
    """The object gets the mesh that its modifiers make, and keeps only its armatures."""
    with Temporary() as unposed:
        for modifier in (modifier for modifier in obj.modifiers if modifier.type == "ARMATURE"):
            unposed.set(modifier, "show_viewport", False)
        graph = _depsgraph()
        mesh = bpy.data.meshes.new_from_object(
            obj.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
        )
    if not has_nodes(obj):  # Generated coordinates go by the mesh before its modifiers.
        mesh.use_auto_texspace = False
        mesh.texspace_location, mesh.texspace_size = (
            obj.data.texspace_location,
            obj.data.texspace_size,
        )
    temporary.block(mesh)
    for slot in obj.material_slots:  # A mesh with fewer slots would drop the object's own.
        if slot.link == "OBJECT" and not obj.library:
            temporary.set(slot, "material", None)
            temporary.set(slot, "link", "DATA")
    temporary.set(obj, "data", mesh)
    for modifier in (modifier for modifier in obj.modifiers if modifier.type != "ARMATURE"):
        temporary.set(modifier, "show_viewport", False)
        temporary.set(modifier, "show_render", False)
