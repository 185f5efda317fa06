"""Tells a baked material or image that is still as it was made from one that someone worked on.

A seal is a checksum of all that a user can change, name included, so a copy never bears a valid
one. A bake without a seal, as the first release made them, counts as someone's work.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress

from bpy.types import ID, AnimData, FCurve, Image, Material, NodeTree

from . import images, owned
from .animation import curves_in
from .fingerprints import plain, settings_of, value_of
from .links import images_in, nodes_of
from .saved import live_of


def seal(block: Material | Image) -> None:
    block["colorway_seal"] = _checksum(block)
    if isinstance(block, Image):
        block["colorway_pixels"] = json.dumps(tile_checksums(block))


def is_untouched(block: ID) -> bool:
    """Of a material, this covers its baked images too."""
    if not isinstance(block, Material | Image) or owned.kind(block) != owned.BAKED:
        return False
    if block.library or block.get("colorway_seal") != _checksum(block):
        return False
    if isinstance(block, Material):
        return all(map(is_untouched, baked_images(block)))
    # A file that was deleted holds nothing to lose.
    sealed = json.loads(block["colorway_pixels"])
    return not block.is_dirty and tile_checksums(block).items() <= sealed.items()


def baked_images(material: Material) -> list[Image]:
    """Those that a bake made for it, and not those that its live material had already."""
    live = live_of(material)
    known = images_in(nodes_of(live if live != material else None))
    own = (image for image in images_in(nodes_of(material)) if image not in known)
    return [image for image in own if owned.kind(image) == owned.BAKED]


def keep_if_edited(material: Material) -> bool:
    """For a bake that was just taken off an object: Blender saves nothing that has no user."""
    if material.users or material.library or is_untouched(material):
        return False
    material.use_fake_user = True
    return True


def tile_checksums(image: Image) -> dict[str, int]:
    found = {}
    for tile in images.tiles(image):
        with suppress(OSError):
            found[str(tile)] = zlib.crc32(images.file_bytes(image, tile))
    return found


def _checksum(block: Material | Image) -> str:
    own = sorted(key for key in block.keys() if not key.startswith("colorway"))  # noqa: SIM118
    custom = [(key, str(block[key])) for key in own if key not in block.bl_rna.properties]
    parts = _of_image(block) if isinstance(block, Image) else material_state(block)
    state = block.name, block.use_fake_user, bool(block.asset_data), custom, *parts
    return f"{zlib.crc32(ascii(state).encode()):x}"


def _of_image(image: Image) -> Iterator[object]:
    # Not the folder, which Save As and Make Paths Relative spell differently.
    yield image.filepath_raw.replace("\\", "/").rpartition("/")[2]
    yield image.source, image.alpha_mode, image.colorspace_settings.name, images.tiles(image)


def material_state(material: Material) -> Iterator[object]:
    yield from _animation(material.animation_data)
    yield from settings_of(material, _animated(material.animation_data))
    if material.node_tree:
        yield from _of_tree(material.node_tree)


def _of_tree(tree: NodeTree) -> Iterator[object]:
    yield from _animation(tree.animation_data)
    animated = _animated(tree.animation_data)
    for node in sorted(tree.nodes, key=lambda node: node.name):
        yield plain(getattr(node, "node_tree", None))
        yield from settings_of(node, animated)
        for socket in (*node.inputs, *node.outputs):
            if hasattr(socket, "default_value"):
                yield value_of(socket, "default_value", animated)
    yield sorted(
        (k.from_socket.path_from_id(), k.to_socket.path_from_id(), k.is_muted) for k in tree.links
    )


def _curves(animation: AnimData | None) -> list[FCurve]:
    if animation is None:
        return []
    return [*(curves_in(animation.action) if animation.action else ()), *animation.drivers]


def _animated(animation: AnimData | None) -> set[str]:
    return {curve.data_path for curve in _curves(animation)}


def _animation(animation: AnimData | None) -> Iterator[object]:
    for curve in _curves(animation):
        keys = [(key.co[:], key.interpolation) for key in curve.keyframe_points]
        yield curve.data_path, curve.array_index, keys, curve.driver and curve.driver.expression
