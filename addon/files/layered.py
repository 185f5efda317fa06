"""Layered art: a Photoshop file, or a folder with a PNG for each layer."""

import re
from pathlib import Path

from ..errors import ColorwayError
from .decoding import read_image
from .psd import read_psd
from .reading import Cursor, about, cause, opened
from .sprite import Sprite, SpriteLayer, check_layers, flatten

__all__ = ["Sprite", "SpriteLayer", "flatten", "layer_files", "read_layered"]


def read_layered(path: Path) -> Sprite:
    if path.is_dir():
        return _read_folder(path)
    with opened(path) as stream, about(path):
        return read_psd(Cursor(stream))


def layer_files(folder: Path) -> list[Path]:
    """The folder's PNGs from the bottom layer to the top: by name, with 2 before 10."""
    try:
        paths = [p for p in folder.iterdir() if p.suffix.lower() == ".png" and p.is_file()]
    except OSError as error:
        raise ColorwayError(f"{folder}: cannot be read: {cause(error)}") from error
    # macOS leaves a hidden "._name.png" beside each file on other systems' disks.
    return sorted((path for path in paths if not path.name.startswith(".")), key=natural_order)


def natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if k % 2 else part for k, part in enumerate(parts)], path.name


def _read_folder(folder: Path) -> Sprite:
    if not (paths := layer_files(folder)):
        raise ColorwayError(f"{folder}: the folder has no PNG files")
    layers: list[SpriteLayer] = []
    texels = 0
    for path in paths:
        layers.append(SpriteLayer(path.stem, 0, 0, read_image(path)))
        texels += layers[-1].pixels.size // 4
        with about(folder):
            check_layers(len(paths), texels)
    sizes = {layer.pixels.shape[:2] for layer in layers}
    height, width = map(max, zip(*sizes, strict=True))
    notes = ("The images differ in size, and are aligned at the top left",) * (len(sizes) > 1)
    return Sprite(width, height, tuple(layers), notes)
