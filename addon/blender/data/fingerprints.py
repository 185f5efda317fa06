"""What is set on a material or a node, as plain values that can be compared."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from bpy.types import ID, bpy_struct

# Members that change while someone only looks at a material, or that are covered in another way.
_NO_EDITS = {
    *("select", "location", "location_absolute", "width", "height", "hide", "frame_current"),
    *("tag", "is_runtime_data", "use_extra_user", "use_nodes", "paint_active_slot"),
    *("paint_clone_slot", "texture_paint_images", "texture_paint_slots", "inputs", "outputs"),
    *("rna_type", "original", "preview", "node_tree", "animation_data", "internal_links"),
    *("colorway", "library_weak_reference", "panel_states"),
}


def settings_of(
    owner: bpy_struct, animated: Collection[str] = (), depth: int = 5
) -> Iterator[object]:
    """All that can be set, also on parts such as a node's ramp and its stops.

    `animated` has the data paths of values to leave out.
    """
    for name, member in owner.bl_rna.properties.items():
        if name in _NO_EDITS or name.startswith(("show_", "bl_", "preview_")):
            continue
        if not member.is_readonly:
            yield value_of(owner, name, animated)
        elif depth and member.type in ("POINTER", "COLLECTION"):
            held = getattr(owner, name)
            for part in held if member.type == "COLLECTION" else [held]:
                if part is not None and not isinstance(part, ID):
                    yield from settings_of(part, animated, depth - 1)


def value_of(owner: bpy_struct, name: str, animated: Collection[str]) -> object:
    """None for what follows the frame: there, the keyframes count."""
    with suppress(ValueError):  # Some parts have no path, and so cannot be animated.
        if animated and owner.path_from_id(name) in animated:
            return None
    return plain(getattr(owner, name))


def plain(value: object) -> object:
    if isinstance(value, bpy_struct):
        return getattr(value, "name", None)
    if isinstance(value, set):
        return sorted(value)
    if hasattr(value, "__getitem__") and not isinstance(value, str):
        return [plain(each) for each in value[:]]
    return value
