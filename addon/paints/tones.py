"""Boils textures down to a few dozen of their own colors, and notes which lie side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..color.histogram import Textures
from ..color.pixels import RGB_BITS, Pixels, as_words, convert, from_words, opaque_value, to_planes
from ..color.quantize import best_in_groups, group_means, pooled, quantized, squared_distances
from ..color.spaces import stored, to_oklab

_TONES = 128
_SAMPLES = 1 << 16
_EDGE_STEP = 5  # In bytes. Smaller steps between neighbors are shading or noise.
_EDGE_WEIGHT = 0.05
_BLUR = 0.05  # Of the density that tells whether tones run into each other.
_HAZE = 0.015  # Takes the hue off dark noise.


def kinship_place(colors: Array) -> Array:
    """A space where the shades of a paint lie close together.

    Hue counts most, then saturation, and small steps of that near gray: cream is not white.
    Lightness counts for little, though for more in grays, which differ in nothing else.
    """
    lab = to_oklab.on(colors.astype(np.float64) + _HAZE)
    hazy, tint = lab[:, :1], lab[:, 1:]
    lightness = np.cbrt(hazy**3 - 0.8 * _HAZE)
    grayness = 0.02 / (np.linalg.norm(tint, axis=1, keepdims=True) + 0.02)
    return np.column_stack(
        [0.85 * lightness, tint * (35 * grayness + 1.8 / hazy), 0.3 * lightness * grayness]
    )


@dataclass(frozen=True, eq=False)
class Tones:
    colors: Array  # Linear.
    shares: Array
    flat: Array  # Whether the tone's own color makes up most of it.
    soft: Array  # Whether most texels of the tone lie in soft edges.
    contacts: Array  # In palette art, how often a texel of one tone has a neighbor of another.
    fine_colors: Array  # Thousands, as sRGB values.
    fine_shares: Array

    @cached_property
    def places(self) -> Array:
        return kinship_place(self.colors)

    @cached_property
    def encoded(self) -> Array:
        return stored.on(self.colors.astype(np.float64))

    @cached_property
    def gaps(self) -> Array:
        """Squared, between `places`."""
        return squared_distances(self.places, self.places)

    @cached_property
    def bridges(self) -> Array:
        """The lowest density on the way from each tone to each nearby one."""
        # A Gaussian at the middle of two points follows from its values at both.
        halves = np.exp(-self.gaps / (4 * _BLUR**2))
        near = self.gaps < (5 * _BLUR) ** 2
        middle = (halves * self.shares) @ halves * np.exp(self.gaps * near / (8 * _BLUR**2))
        density = self.density()
        return np.asarray(np.minimum(middle, np.minimum.outer(density, density)) * near)

    def density(self, sharpness: float = 1.0) -> Array:
        return np.asarray(np.exp(-self.gaps / (2 * (_BLUR / sharpness) ** 2)) @ self.shares)


def find_tones(textures: Textures) -> Tones:
    texels, weights = _samples(textures)
    on_edge = _on_edge(texels)

    words, index = np.unique(as_words(texels[0]) & RGB_BITS, return_inverse=True)
    colors = _linear(from_words(words))
    shares = np.bincount(index, weights * np.where(on_edge, _EDGE_WEIGHT, 1))
    shares /= shares.sum()
    places = kinship_place(colors)
    groups = quantized(places, np.sqrt(shares), _TONES)
    off_center = ((places - group_means(places, shares, groups)[groups]) ** 2).sum(axis=1)
    typical = best_in_groups(shares / (off_center + 1e-3), groups)
    tone_shares = np.bincount(groups, shares)
    soft = np.bincount(groups[index], on_edge) > np.bincount(groups[index]) * 0.5
    contacts = np.zeros((len(typical), len(typical)))
    if len(words) < _TONES:
        contacts = _contacts(texels, words) * tone_shares[:, None]
    encoded = from_words(words)[:, :3] / 255
    cells = pooled(encoded)
    fine = [
        a.astype("f4")
        for a in (group_means(encoded, shares, cells), np.bincount(cells[index], weights))
    ]
    return Tones(
        colors[typical], tone_shares, shares[typical] > tone_shares / 2, soft, contacts, *fine
    )


def in_context(texels: Pixels, around: Sequence[Pixels]) -> Pixels:
    """A texture made of loose texels (n, 4) and the ones left of, right of, above and below them.

    Those are all but transparent, so they only show which texels lie in soft edges or in ramps.
    """
    patches = np.zeros((3, len(texels), 3, 4), texels.dtype)
    patches[1, :, 0], patches[1, :, 2], patches[0, :, 1], patches[2, :, 1] = around
    patches[..., 3] = np.minimum(patches[..., 3], opaque_value(texels) / 255)
    patches[1, :, 1] = texels
    return patches.reshape(3, -1, 4)


def _samples(textures: Textures) -> tuple[Pixels, Array]:
    """Texels with their neighbors, and their weights. Hidden ones count only if none is visible."""
    shown = [(pixels, places) for pixels in textures if len(places := _visible(pixels))]
    shown = shown or [(pixels, spread_indices(pixels.size // 4, _SAMPLES)) for pixels in textures]
    most = max(_SAMPLES // len(shown), 1024)
    # A small texture or a flat color may cover much of a model, so it gets a say.
    least = max(len(places) for _, places in shown) / 16
    texels, weights = [], []
    for pixels, places in shown:
        some = places[spread_indices(len(places), most)]
        texels.append(_with_neighbors(pixels, some))
        weights.append(np.full(len(some), max(len(places), least) / len(some)))
    return np.concatenate(texels, axis=1), np.concatenate(weights)


def _linear(texels: Pixels) -> Array:
    return to_planes(texels)[:3].T


def spread_indices(count: int, most: int) -> Array:
    """Evenly spread indices, jittered so that they cannot keep step with a pattern."""
    if count <= most:
        return np.arange(count)
    steps = np.arange(most)
    return np.asarray((steps + steps * steps * 0.6180339887 % 1) * (count / most), np.intp)


def _visible(pixels: Pixels) -> Array:
    """The flat indices of enough visible texels. All are looked at only where few are visible."""
    height, width = pixels.shape[:2]
    half = opaque_value(pixels) / 2
    tried = spread_indices(height * width, 4 * _SAMPLES)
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


def _on_edge(texels: Pixels) -> Array:
    """Whether each texel is a blend of two opposite neighbors."""
    steps = texels[1:, :, :3].astype(np.float32) - texels[0, :, :3]
    lengths = np.sqrt(np.einsum("knc,knc->kn", steps, steps))
    opposed = (
        np.einsum("knc,knc->kn", steps[::2], steps[1::2]) < -0.98 * lengths[::2] * lengths[1::2]
    )
    return np.asarray(
        (opposed & (np.minimum(lengths[::2], lengths[1::2]) > _EDGE_STEP)).any(axis=0)
    )


def _contacts(texels: Pixels, words: Array) -> Array:
    """For each of a few sorted colors, the share of its neighbors that each has."""
    seen = (as_words(texels) & RGB_BITS).reshape(5, -1)
    numbers: Array = np.searchsorted(words, seen).clip(0, len(words) - 1)
    numbers = np.where(words[numbers] == seen, numbers, numbers[0])
    pairs = (numbers[0] * len(words) + numbers[1:]).ravel()
    counts = np.bincount(pairs, minlength=len(words) ** 2).reshape(len(words), -1)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
