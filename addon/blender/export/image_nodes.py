"""The image nodes of an export's materials, as files within limits."""

from collections.abc import Iterable
from pathlib import Path

import bpy
from bpy.types import Image, Material, ShaderNodeNormalMap, ShaderNodeTexImage

from ...errors import ColorwayError
from ...files.shrinking import TextureLimits, TextureUse
from ..data import images
from ..data.links import consumers, nodes_of
from ..data.temporary import Temporary
from .fbx_obj import image_file
from .shared_work import SharedWork


def use_of(node: ShaderNodeTexImage, image: Image) -> TextureUse:
    readers = (socket.node for socket in consumers(node.outputs["Color"]))
    return TextureUse(
        is_color=not image.colorspace_settings.is_data,
        has_alpha=node.outputs["Alpha"].is_linked,
        is_pixelated=node.interpolation == "Closest",
        normal_strength=float(any(isinstance(k, ShaderNodeNormalMap) for k in readers)),
    )


def files_of(
    image: Image, use: TextureUse, limits: TextureLimits, work: SharedWork
) -> dict[int, Path]:
    """By tile. They have one format, since one name must stand for them all."""
    images.check_loaded(image)

    def within(limits: TextureLimits) -> dict[int, Path]:
        found = ((tile, image_file(image, tile)[0]) for tile in images.tiles(image))
        return {tile: work.shrunk(data, image.name, use, limits) for tile, data in found}

    files = within(limits)
    is_mixed = len({file.suffix for file in files.values()}) > 1
    return within(limits._replace(formats=("png",), quality=None)) if is_mixed else files


def shrink_nodes(
    temporary: Temporary, materials: Iterable[Material], limits: TextureLimits, work: SharedWork
) -> None:
    """Changes the materials, which must be the export's own."""
    made: dict[tuple[Image, TextureUse], Image] = {}
    for node in nodes_of(*materials):
        if not isinstance(node, ShaderNodeTexImage) or not (image := node.image):
            continue
        use = use_of(node, image)
        if (image, use) not in made:
            try:
                made[image, use] = _loaded(temporary, image, files_of(image, use, limits, work))
            except ColorwayError:  # The writer tells of a missing file itself.
                continue
        node.image = made[image, use]


def _loaded(temporary: Temporary, like: Image, files: dict[int, Path]) -> Image:
    folder = temporary.folder()
    for tile, file in sorted(files.items(), reverse=True):
        (path := folder / f"tile.{tile}{file.suffix}").write_bytes(file.read_bytes())
    image = temporary.block(bpy.data.images.load(str(path)))
    image.name = images.stem(like) + path.suffix
    image.source = "TILED" if like.source == "TILED" else "FILE"
    for tile in sorted(files.keys() - set(images.tiles(image))):
        image.tiles.new(tile)
    return image
