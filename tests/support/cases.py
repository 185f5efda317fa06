"""Every method in every mode, with values that do something, derived from the registry."""

import zlib
from itertools import product

import numpy as np
from colorway.addon.color.colors import from_bytes
from colorway.addon.color.pixels import MemoryPicture
from colorway.addon.color.ramp import Ramp
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack import params as kinds
from colorway.addon.stack.recolor import Source

SIDE = 24


def probe_pixels():
    """Random colors, then grays and the corners of the color cube. A third is see-through."""
    rng = np.random.RandomState(7)
    pixels = rng.randint(0, 256, (SIDE, SIDE, 4)).astype(np.uint8)
    pixels[0, :, :3] = np.linspace(0, 255, SIDE).round()[:, None]
    pixels[1, :8, :3] = [[255 * (k >> bit & 1) for bit in range(3)] for k in range(8)]
    pixels[: SIDE * 2 // 3, :, 3] = 255
    pixels[-1, :3, 3] = 0, 1, 128
    return pixels


def _colors(rng, count, alpha=False):
    rows = rng.randint(0, 256, (count, 4))
    rows[:, 3] = rng.randint(128, 256, count) if alpha else 255
    return from_bytes(rows)


def _value(param, rng):
    seen = from_bytes(probe_pixels()[2, :6])
    match param:
        case kinds.Number():
            low, high = param.soft or (param.low, param.high)
            # No finer than the probe, or a render would alias it.
            value = min(low + (high - low) * rng.uniform(0.2, 0.45), SIDE / 2)
            return float(round(value)) if param.whole else value
        case kinds.ColorSocket():
            return _colors(rng, 1)[0]
        case kinds.Swaps():
            return tuple(zip(seen[:3], _colors(rng, 3), strict=True))
        case kinds.ColorList():
            return (*seen[3:], *_colors(rng, 8)) if param.fewest else seen[3:]
        case kinds.Gradient():
            return Ramp.even(_colors(rng, 4, alpha=True))
        case kinds.Gradients():
            return tuple(Ramp.even(_colors(rng, 3)) for _ in range(5))
        case kinds.Span():
            return 2, 6
        case kinds.Map():
            mask = rng.randint(0, 256, (SIDE, SIDE, 4)).astype(np.uint8)
            mask[..., 3] = 255
            return MemoryPicture(f"{param.name}.png", mask)
    return param.default


def _variations(param, rng):
    if isinstance(param, kinds.Choice):
        return {option: option for option in param.options if option != param.default}
    if isinstance(param, kinds.Choices):
        return {option: (option,) for option in param.options}
    if isinstance(param, kinds.Toggle):
        return {"flipped": not param.default}
    return {"given": _value(param, rng)} if param.default is None and not param.required else {}


def _showing(method, param, values):
    """The values, with whichever choice it takes for the parameter to matter."""
    choices = (p for p in method.own_params if isinstance(p, kinds.Choice))
    tries = [values, *({**values, p.name: option} for p in choices for option in p.options)]
    return next((each for each in tries if param.shown(method.layer(each).values)), values)


def cases():
    found = {}
    for id, method in METHODS.items():
        rng = np.random.RandomState(zlib.crc32(id.encode()))
        params = [param for param in method.own_params if not param.derived]
        base = {p.name: _value(p, rng) for p in params if p.default is not None or p.required}
        base = {**method.start([probe_pixels()]), **base}
        found[id] = method.layer(base)
        for param in params:
            for name, value in _variations(param, rng).items():
                layer = method.layer({**_showing(method, param, base), param.name: value})
                if not method.feeds(layer.values):  # Those need a scene, and have their own tests.
                    found[f"{id}-{param.name}-{name}"] = layer
    limit = _value(METHODS["tint"].params["limit"], np.random.RandomState(1))
    found["limit-and-strength"] = found["gradient"].changed({"limit": limit, "strength": 0.8})
    return found


def disagreement(got, pixels, layers, slack=2e-4):
    """The largest difference from numpy in bytes, leaving aside texels that sit on a tie.

    A texel is on a tie if numpy gives `got` too once its input moves by up to `slack` (relative),
    which is far less than one byte.
    """
    from colorway.addon.color.pixels import convert

    def gap(expected):
        return np.abs(got.astype(int) - expected).max(axis=2)

    gaps = gap(Source(pixels).recolor(layers, np.uint8))
    linear = convert(pixels, np.float32)
    for signs, size in product(product((-1, 1), repeat=3), (slack / 2, slack)):
        moved = linear * np.array([*(1 + size * np.array(signs)), 1], np.float32)
        gaps = np.minimum(gaps, gap(Source(moved).recolor(layers, np.uint8)))
    return int(gaps.max())
