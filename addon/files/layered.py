"""Layered art: a Photoshop file, or a folder with a PNG for each layer."""

from pathlib import Path

from ..errors import ColorwayError
from .decoding import read_image
from .psd import read_psd
from .reading import Cursor, about, files_in, opened
from .sprite import Sprite, SpriteLayer, check_layers, flatten

__all__ = ["Sprite", "SpriteLayer", "flatten", "read_layered"]


def read_layered(path: Path) -> Sprite:
    if path.is_dir():
        return _read_folder(path)
    with opened(path) as stream, about(path):
        return read_psd(Cursor(stream))


def _read_folder(folder: Path) -> Sprite:
    if not (paths := files_in(folder, [".png"])):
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
