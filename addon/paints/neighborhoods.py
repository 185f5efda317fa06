"""Samples textures, each texel with the four around it."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..color.histogram import Textures
from ..color.pixels import Pixels, convert, opaque_value

_SAMPLES = 1 << 16
_EDGE_STEP = 5  # In bytes. Smaller steps between neighbors are shading or noise.


def in_context(texels: Pixels, around: Sequence[Pixels]) -> Pixels:
    """A texture made of loose texels (n, 4) and the ones left of, right of, above and below them.

    Those are all but transparent, so they only show which texels lie in soft edges or in ramps.
    """
    patches = np.zeros((3, len(texels), 3, 4), texels.dtype)
    patches[1, :, 0], patches[1, :, 2], patches[0, :, 1], patches[2, :, 1] = around
    patches[..., 3] = np.minimum(patches[..., 3], opaque_value(texels) / 255)
    patches[1, :, 1] = texels
    return patches.reshape(3, -1, 4)


def neighborhoods(textures: Textures) -> tuple[Pixels, Array]:
    """Texels with their neighbors, and their weights. Hidden ones count only if none is visible."""
    shown = [(pixels, places) for pixels in textures if len(places := _visible(pixels))]
    shown = shown or [(pixels, _spread_indices(pixels.size // 4, _SAMPLES)) for pixels in textures]
    most = max(_SAMPLES // len(shown), 1024)
    # A small texture or a flat color may cover much of a model, so it gets a say.
    least = max(len(places) for _, places in shown) / 16
    texels, weights = [], []
    for pixels, places in shown:
        some = places[_spread_indices(len(places), most)]
        texels.append(_with_neighbors(pixels, some))
        weights.append(np.full(len(some), max(len(places), least) / len(some)))
    return np.concatenate(texels, axis=1), np.concatenate(weights)


def _spread_indices(count: int, most: int) -> Array:
    """Evenly spread indices, jittered so that they cannot keep step with a pattern."""
    if count <= most:
        return np.arange(count)
    steps = np.arange(most)
    return np.asarray((steps + steps * steps * 0.6180339887 % 1) * (count / most), np.intp)


def _visible(pixels: Pixels) -> Array:
    """The flat indices of enough visible texels. All are looked at only where few are visible."""
    height, width = pixels.shape[:2]
    half = opaque_value(pixels) / 2
    tried = _spread_indices(height * width, 4 * _SAMPLES)
    found = tried[pixels[tried // width, tried % width, 3] >= half]
    return found if len(found) >= _SAMPLES // 4 else np.flatnonzero(pixels[..., 3] >= half)


def _with_neighbors(pixels: Pixels, places: Array) -> Pixels:
    """Bytes (5, n, 4): each texel, then those left, right, above and below, or else itself."""
    height, width = pixels.shape[:2]
    reach = int(min(height, width) > 1)  # A strip is a mere list of colors.
    rows = (places // width + reach * np.array([[0], [0], [0], [-1], [1]])).clip(0, height - 1)
    columns = (places % width + reach * np.array([[0], [-1], [1], [0], [0]])).clip(0, width - 1)
    texels = convert(pixels.reshape(-1, 4).take(rows * width + columns, axis=0), np.uint8)
    return np.where(texels[..., 3:] > 0, texels, texels[0])


def are_blends(texels: Pixels) -> Array:
    """Whether each texel is a blend of two opposite neighbors."""
    steps = texels[1:, :, :3].astype(np.float32) - texels[0, :, :3]
    lengths = np.sqrt(np.einsum("knc,knc->kn", steps, steps))
    opposed = (
        np.einsum("knc,knc->kn", steps[::2], steps[1::2]) < -0.98 * lengths[::2] * lengths[1::2]
    )
    return np.asarray(
        (opposed & (np.minimum(lengths[::2], lengths[1::2]) > _EDGE_STEP)).any(axis=0)
    )
