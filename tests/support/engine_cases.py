"""Materials to export, and what numpy makes of them. Every engine's tests draw these."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from cases import SIDE, cases, probe_pixels
from colorway.addon.color.colors import from_bytes, from_hex
from colorway.addon.color.pixels import MemoryPicture, convert
from colorway.addon.color.ramp import Ramp
from colorway.addon.engines import export_engine
from colorway.addon.methods.registry import METHODS
from colorway.addon.parts import Clicks
from colorway.addon.stack import params as kinds
from colorway.addon.stack.recolor import ImageSource, Source, completed
from colorway.addon.stack.swatches import Swatch, as_swatches
from made_art import BLUE, GREEN, RED, WHITE, YELLOW, stripes

TOLERANCE = 2
PART_NUMBERS = (0, 3, 4, -1)  # Of a face, in `with_parts`.
AWKWARD = 'a"b\\\n*/ #error $x, {0}: %s [y]; é赤\\'


@dataclass(frozen=True)
class Material:
    name: str
    source: Source
    stacks: dict
    options: dict = field(default_factory=dict)

    def export(self, engine):
        return export_engine(engine, self.name, self.source, self.stacks, **self.options)

    def baked(self, colorway, kind=np.uint8, **fixed):
        layers = list(self.stacks.values())[colorway]
        source = replace(self.source, fixed={name: (value,) for name, value in fixed.items()})
        return source.recolor(layers, kind)


def gap(got, expected):
    assert got.shape == expected.shape
    return int(np.abs(got.astype(int) - expected).max())


def fringe_test():
    """A blue texel beside a white, masked one that is tinted red."""
    base = np.array([[[0, 0, 255, 255], [0, 0, 0, 255]]] * 2, np.uint8)
    mask = np.array([[[0, 0, 0, 255], [255, 255, 255, 255]]] * 2, np.uint8)
    values = {"mask": MemoryPicture("mask", mask), "red": (1.0, 0.0, 0.0, 1.0)}
    return Material("fringe", Source(base), {"Red": [METHODS["mask_tint"].layer(values)]})


def two_codes(smooth):
    """Indices 0 and 2 side by side. Filtering the codes would show the green of index 1."""
    codes = np.array([[[0, 0, 0, 255], [2, 0, 0, 255]]] * 2, np.uint8)
    palette = from_bytes(np.array([[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]))
    layer = METHODS["indexed"].layer({"palette": palette, "step": 1.0, "smooth": smooth})
    return Material(f"codes {smooth}", Source(codes), {"Only": [layer]})


def with_parts(name="parts", **options):
    """Two paints, a part that has the second red stripe, and one that only faces can name."""
    source = ImageSource(stripes(RED, WHITE, BLUE, RED, width=12).repeat(3, axis=0))
    red, blue, green, yellow = map(from_hex, (RED, BLUE, GREEN, YELLOW))
    swaps = (
        Swatch(0, red, new=green),
        Swatch(1, blue),
        Swatch(2, red, clicks=Clicks([(42, 8)]), paint=0, new=yellow),
        Swatch(5, red, clicks=Clicks([(0, 0, 0)]), paint=0),
    )
    (layer,) = completed([METHODS["regions"].layer({"swaps": swaps})], [source])
    swaps = (*swaps[:3], replace(swaps[3], new=blue))
    layer = layer.changed({"swaps": swaps, "face_attribute": "part"})
    return Material(name, Source(source.pixels), _two(layer), options)


def _turned(color):
    return (color[1], color[2], color[0], color[3])


def _other_value(param, value):
    match param:
        case _ if value is None or param.derived:
            return value
        case kinds.Number() if param.name != "strength":
            return value + 1 if param.whole else value * 0.75
        case kinds.ColorSocket():
            return _turned(value)
        case kinds.Swaps():
            return tuple(replace(k, new=k.new and _turned(k.new)) for k in as_swatches(value))
        case kinds.ColorList() if param.required:
            return value[::-1][:-1]
        case kinds.Gradient():
            return Ramp.even(value.colors[::-1])
        case kinds.Gradients():
            return value[::-1][:-1]
    return value


def other_values(layer):
    """The same choices, with other numbers and colors, and tables of other sizes."""
    params = layer.method.params
    return layer.changed({name: _other_value(params[name], v) for name, v in layer.values.items()})


def _two(*layers):
    return {"First": list(layers), "Second": [other_values(layer) for layer in layers]}


def _by_method(found):
    """A material for each method, with two colorways for each of its modes."""
    for id, method in METHODS.items():
        modes = {name: layer for name, layer in found.items() if layer.method is method}
        stacks = {
            f"{n} {k}": stack for n, layer in modes.items() for k, stack in _two(layer).items()
        }
        yield Material(id, Source(probe_pixels()), stacks)


def _special(found):
    probe = Source(probe_pixels())
    rng = np.random.RandomState(3)
    tint, gradient = found["tint"], found["gradient"]
    stack = [found["adjust"], found["limit-and-strength"], found["mask_tint"]]
    off = [stack[0], stack[1].changed({"enabled": False}), stack[2]]
    yield Material("stack", probe, {**_two(*stack), "Off": off, "Plain": [], "Other": [tint]})
    yield Material(AWKWARD, probe, {AWKWARD: [tint], "": [other_values(tint)]})

    yield with_parts()

    cycling = found["indexed"].changed({"step": 1.0, "offset": -15.0})
    palette = from_bytes(np.insert(rng.randint(0, 256, (256, 3)), 3, 255, axis=1))
    yield Material("cycling", probe, {"A": [cycling], "B": [cycling.changed({"palette": palette})]})
    yield Material("full palette", probe, _two(found["palettize"].changed({"palette": palette})))

    dim = tint.changed({"color": (0.002, 0.002, 0.002, 1.0)})
    bright = tint.changed({"color": (300.0, 100.0, 0.5, 1.0)})
    yield Material("hdr", probe, _two(bright, dim))

    flat = Source(np.full((1, 1, 4), 255, np.uint8), (0.8, 0.3, 0.1))
    yield Material("flat", flat, _two(gradient))
    smooth = found["indexed-smooth-flipped"]
    yield Material("factor", Source(probe_pixels(), (0.9, 0.5, 0.7)), _two(smooth))
    deep = Source(rng.randint(0, 65536, (SIDE, SIDE, 4)).astype(np.uint16))
    yield Material("deep", deep, _two(gradient))
    floats = convert(probe_pixels(), np.float32) * np.float32([2, 2, 2, 1])
    small = MemoryPicture("small", floats[:7, :5] / 2)
    yield Material("floats", Source(floats), _two(found["blend"].changed({"image": small}), tint))

    small = MemoryPicture("small", probe_pixels()[:7, :5])
    yield Material(
        "small mask", probe, _two(found["mask_tint"].changed({"mask": small, "limit": small}))
    )

    for kind in ("object", "random"):
        fed = found["gradient_atlas"].changed({"index_from": kind, "index": 0.0})
        stacks = {"A": [fed], "B": [fed.changed({"ramps": fed.values["ramps"][::-1]})]}
        yield Material(kind, probe, stacks)


@cache
def materials():
    found = cases()
    return {material.name: material for material in (*_by_method(found), *_special(found))}
