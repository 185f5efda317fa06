"""Objects that must stay live: all instances of an object would wear its one baked material."""

from collections.abc import Sequence

import bpy
from bpy.types import Object

from ...errors import ColorwayError
from ..material.stack import has_layers, materials_of
from .instances import differs_by_object


def without_varied(objects: Sequence[Object]) -> tuple[list[Object], list[str]]:
    """The objects that can wear a bake, and a note on each whose instances have their own looks."""
    varying = {obj for obj in objects if any(map(differs_by_object, materials_of([obj])))}
    shown = bpy.context.evaluated_depsgraph_get().object_instances if varying else ()
    # What an object's own geometry nodes make counts as an instance of that object.
    sources = {
        k.object.original for k in shown if k.parent and k.parent.original != k.object.original
    }
    live = [obj for obj in objects if obj in varying and obj in sources]
    notes = [
        f"'{obj.name}' stays live, as its instances differ in color; Export Model bakes each"
        for obj in live
    ]
    rest = [obj for obj in objects if obj not in live]
    if notes and not any(map(has_layers, materials_of(rest))):
        raise ColorwayError(notes[0])
    return rest, notes
