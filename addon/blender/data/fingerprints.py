"""What is set on a node, as a value that can be compared."""

from collections.abc import Hashable

import numpy as np
from bpy.types import ID, Node, bpy_struct

_OF_EVERY_NODE = {each.identifier for each in Node.bl_rna.properties}


def settings_of(struct: bpy_struct) -> Hashable:
    """With its ramps and curves, but not its inputs or its place in the editor."""
    found: list[Hashable] = [struct.bl_rna.identifier]
    for each in struct.bl_rna.properties:
        if each.identifier in (
            _OF_EVERY_NODE if isinstance(struct, Node) else ("rna_type", "select")
        ):
            continue
        value = getattr(struct, each.identifier)
        if each.type == "COLLECTION":
            found += map(settings_of, value)
        elif each.type == "POINTER":
            found.append(value.name if isinstance(value, ID) else value and settings_of(value))
        else:
            found.append(repr(np.asarray(value).tolist()))
    return tuple(found)
