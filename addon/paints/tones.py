"""Boils textures down to a few dozen of their own colors, and notes which lie side by side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..color.colors import from_bytes, to_bytes
from ..color.histogram import Textures
from ..color.pixels import RGB_BITS, Pixels, as_words, from_words, to_planes
from ..color.quantize import best_in_groups, group_means, pooled, quantized, squared_distances
from ..color.spaces import stored, to_oklab
from .likeness import Picks
from .neighborhoods import are_blends, neighborhoods
from .pixel_ramps import NO_RAMPS, PixelRamps

_TONES = 128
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
    ramps: PixelRamps
    fine_colors: Array  # Thousands, as sRGB values.
    fine_shares: Array

    @cached_property
    def places(self) -> Array:
        return kinship_place(self.colors)

    @cached_property
    def encoded(self) -> Array:
        return stored.on(self.colors.astype(np.float64))

    @cached_property
    def texels(self) -> Pixels:
        return to_bytes(self.colors)

    @cached_property
    def ramp_numbers(self) -> Array:
        """Equal for the tones of one ramp of pixel art."""
        numbers = -1 - np.arange(len(self.colors))
        at, places = self.ramps.find(as_words(self.texels))
        numbers[at] = self.ramps.numbers[places]
        return numbers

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

    def picks(self, numbers: Array) -> Picks:
        return Picks.of(from_bytes(self.texels[numbers]))

    def density(self, sharpness: float = 1.0) -> Array:
        return np.asarray(np.exp(-self.gaps / (2 * (_BLUR / sharpness) ** 2)) @ self.shares)


def find_tones(textures: Textures) -> Tones:
    texels, weights = neighborhoods(textures)
    on_edge = are_blends(texels)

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
    contacts, ramps = np.zeros((len(typical), len(typical))), NO_RAMPS
    if len(words) < _TONES:
        ramps = PixelRamps.of(textures)
        contacts = _contacts(texels, words) * tone_shares[:, None]
    encoded = from_words(words)[:, :3] / 255
    cells = pooled(encoded)
    fine = [
        a.astype("f4")
        for a in (group_means(encoded, shares, cells), np.bincount(cells[index], weights))
    ]
    flat = shares[typical] > tone_shares / 2
    return Tones(colors[typical], tone_shares, flat, soft, contacts, ramps, *fine)


def _linear(texels: Pixels) -> Array:
    return to_planes(texels)[:3].T


def _contacts(texels: Pixels, words: Array) -> Array:
    """For each of a few sorted colors, the share of its neighbors that each has."""
    seen = (as_words(texels) & RGB_BITS).reshape(5, -1)
    numbers: Array = np.searchsorted(words, seen).clip(0, len(words) - 1)
    numbers = np.where(words[numbers] == seen, numbers, numbers[0])
    pairs = (numbers[0] * len(words) + numbers[1:]).ravel()
    counts = np.bincount(pairs, minlength=len(words) ** 2).reshape(len(words), -1)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
