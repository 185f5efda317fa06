"""Materials with a mapping, an extension or a cutoff, and what a quad with UV 0..1 must show.

The expected pictures are laid out with numpy's own padding and turning, and then recolored.
"""

from dataclasses import replace
from functools import cache
from math import cos, pi
from typing import NamedTuple

import numpy as np
from cases import SIDE, cases, probe_pixels
from colorway.addon.color.pixels import MemoryPicture
from colorway.addon.engines import Laying
from colorway.addon.stack.recolor import Source
from engine_cases import Material

PADDING = {"REPEAT": "wrap", "EXTEND": "edge", "CLIP": "constant", "MIRROR": "symmetric"}
FIVEFOLD = ((5.0, 0.0, -2.0), (0.0, 5.0, -2.0))  # UV from -2 to 3.


class Laid(NamedTuple):
    material: Material
    laying: Laying
    expected: np.ndarray


def _laid(name, source, layer, laying, expected, **options):
    material = Material(f"laid {name}", source, {"A": [layer]}, {"laying": laying, **options})
    return name, Laid(material, laying, expected)


def _padded(pixels, extension):
    return np.pad(pixels, ((2 * SIDE,) * 2,) * 2 + ((0, 0),), PADDING[extension])


def _with_masks_repeated(layer):
    pictures = {k: v for k, v in layer.values.items() if isinstance(v, MemoryPicture)}
    return layer.changed(
        {k: MemoryPicture(k, _padded(v.pixels(), "REPEAT")) for k, v in pictures.items()}
    )


def _extensions(found):
    """With each way in which a shader reads the source."""
    mask = MemoryPicture("mask", probe_pixels()[::-1].copy())
    layers = {
        "filtered": found["tint"].changed({"limit": mask}),
        "nearest": found["tint"],
        "blended": found["blend"].changed({"image": mask}),
        "smooth": found["indexed-smooth-flipped"],
        "dither": found["palettize"].changed({"dither": "bayer"}),
    }
    for extension in PADDING:
        wide = Source(_padded(probe_pixels(), extension))
        for way, layer in layers.items():
            yield _laid(
                f"{extension} {way}",
                Source(probe_pixels()),
                layer,
                Laying(FIVEFOLD, extension),
                wide.recolor([_with_masks_repeated(layer)]),
                pixelated=way == "nearest",
            )


def _edges(tint):
    """A black texel and a white one, on two pixels each. The outer two see past the edge."""
    source = Source(np.array([[[0, 0, 0, 255], [255, 255, 255, 255]]] * 2, np.uint8))
    off = tint.changed({"enabled": False})
    rows = {
        "REPEAT": ([64, 64, 191, 191], 255),
        "EXTEND": ([0, 64, 191, 255], 255),
        "MIRROR": ([0, 64, 191, 255], 255),
        "CLIP": ([0, 64, 191, 225], [191, 255, 255, 191]),  # 225 is 0.75 in linear light.
    }
    for extension, (grays, alphas) in rows.items():
        expected = np.empty((2, 4, 4), np.uint8)
        expected[..., :3], expected[..., 3] = np.c_[grays], alphas
        yield _laid(f"{extension} edge", source, off, Laying(extension=extension), expected)


def _others(found):
    probe = Source(probe_pixels())
    layer = found["tint"].changed({"limit": MemoryPicture("mask", probe.pixels[::-1].copy())})
    baked = probe.recolor([layer])
    # (u, v) reads (1 - v, u): the texture's bottom right comes to the bottom left.
    turned = Laying(((cos(pi / 2), -1.0, 1.0), (1.0, cos(pi / 2), 0.0)))
    yield _laid("turned", probe, layer, turned, np.rot90(baked, -1))
    moved = Laying(((1.0, 0.0, 5 / SIDE), (0.0, 1.0, 7 / SIDE)))
    yield _laid("moved", probe, layer, moved, np.roll(baked, (7, -5), (0, 1)))

    faded = replace(probe, pixels=probe.pixels.copy())
    faded.pixels[..., 3] = np.linspace(0, 255, SIDE)
    cut = faded.recolor([layer])
    cut[..., 3] = 255 * (faded.pixels[..., 3] >= 0.3 * 255)
    yield _laid("cutoff", faded, layer, Laying(cutoff=0.3), cut)
    solid = faded.recolor([layer])
    solid[..., 3] = 255
    yield _laid("opaque", faded, layer, Laying(), solid, opaque=True)


@cache
def laid_materials():
    found = cases()
    return dict([*_extensions(found), *_edges(found["tint"]), *_others(found)])
