"""Images from our own files, one for each UDIM tile."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import bpy
from bpy.types import Image

from ...files.images import FORMATS
from . import images, udim


def loaded_tiles(first: Path, tiles: Sequence[int], format: str, raw: bool) -> Image:
    """`first` is the file of one of the tiles, and the others lie beside it."""
    image = bpy.data.images.load(str(first))
    if udim.is_tiled(tiles):
        image.source = "TILED"
        for tile in sorted({*tiles} - {*images.tiles(image)}):
            image.tiles.new(tile)
    images.tag(image, format, raw)
    return image


def saved_tiles(
    folder: Path, name: str, files: Mapping[int, bytes], format: str, raw: bool
) -> Image:
    paths = {tile: folder / _file_name(name, tile, files, format) for tile in files}
    for tile, path in paths.items():
        path.write_bytes(files[tile])
    image = loaded_tiles(paths[min(files)], list(files), format, raw)
    image.name = name
    return image


def packed_tiles(name: str, files: Mapping[int, bytes], format: str, raw: bool) -> Image:
    with tempfile.TemporaryDirectory() as folder:  # Tiles can be packed only from files.
        image = saved_tiles(Path(folder), name, files, format, raw)
        image.pack()
    image.filepath_raw = f"//{_file_name(name, '<UDIM>', files, format)}"
    return image


def _file_name(name: str, tile: int | str, tiles: Iterable[int], format: str) -> str:
    return udim.numbered_stem(bpy.path.clean_name(name), tile, tiles) + FORMATS[format].suffix
