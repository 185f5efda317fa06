"""Carries out mends on a material's share map."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..arrays import Array
from ..color.pixels import as_words, from_words
from ..color.spaces import from_srgb
from ..color.triangles import texels_at
from ..paints.cells import coarse_colors, plain_gaps, stored_bytes
from ..paints.likeness import Bytes, packed
from ..parallel import TILE, in_parts
from . import tuning
from .analysis import Analysis
from .arrays import Flags, Floats, Ints, lengths
from .blotches import Mend, PaintClaims, are_shades, places_of
from .maps import PartMaps
from .model import ModelPiece

_NOBODY = 255  # In place of a paint's number.
_HALF_PART = 128 << 8  # On a page, as a word.
_GRID = 256  # Cells along the side of a texture, for the distance to a fade.


def mended(
    paints: Bytes,
    positions: Sequence[int],
    maps: PartMaps,
    claims: PaintClaims,
    mends: Sequence[Mend],
) -> Bytes | None:
    """None if nothing can be done. `positions` has the number that each paint has in the map."""
    page, heirs = maps.page(), np.full(256, -1)
    heirs[[mend.label for mend in mends]] = [mend.heir for mend in mends]
    is_clear = _undisputed(maps, page, claims, heirs)
    if not (mends := [mend for mend in mends if mend.losers and is_clear[mend.label]]):
        return None
    links, result = _border_links(maps, claims.analysis), paints.copy()
    strengths = {k: _strengths(maps.labels, links, claims, heirs, k) for k in mends}
    mender = _Mender(result, page, maps.piece, np.array([*positions, _NOBODY]), strengths)
    in_parts(mender.mend, len(as_words(result)), 4 * TILE)
    return result


class _Mender:
    """Changes `texels`. `numbers` has each claimant's number in them."""

    def __init__(
        self,
        texels: Bytes,
        page: Bytes,
        piece: ModelPiece,
        numbers: Ints,
        strengths: dict[Mend, Floats | None],
    ) -> None:
        self.words, self.page, self.piece = as_words(texels), page, piece
        self.numbers, self.strengths = numbers, strengths
        self.loses = np.zeros((256, 256), bool)  # By label and claimant.
        self.whole = np.zeros(256, self.words.dtype)  # By label, a texel that is all its heir's.
        for mend in strengths:
            heir = numbers[mend.heir]
            self.loses[mend.label, numbers[list(mend.losers)]] = True
            self.whole[mend.label] = 0 if heir == _NOBODY else heir | 255 << 16

    def mend(self, run: slice) -> None:
        at, labels = self._doubtful(run)
        texels, (height, width) = from_words(self.words.take(at)), self.page.shape[:2]
        lost = _shares(texels) * self.loses[labels, _claimants(texels)]
        labels *= lost.any(axis=0)
        for mend, strength in self.strengths.items():
            if len(k := np.flatnonzero(labels == mend.label)):
                y, x = np.divmod(at[k], width)
                amounts = _are_shades(self.piece, y, x, mend) / np.float32(255)
                if strength is not None:
                    amounts *= _blended(strength, y / height, x / width)
                handed = _handed_over(texels[k], lost[:, k] * amounts, int(self.numbers[mend.heir]))
                self.words[at[k]] = as_words(handed)

    def _doubtful(self, run: slice) -> tuple[Ints, Bytes]:
        """The few texels of the mended parts that are not their heir's yet, and their labels."""
        places = self.page.view(np.uint16).reshape(-1)[run]
        differs = self.whole.take(places & 255) != self.words[run]
        at = np.flatnonzero((places >= _HALF_PART) & differs)
        labels = places.take(at).astype(np.uint8)
        kept = self.loses.any(axis=1).take(labels)
        return at[kept] + run.start, labels[kept]


def _undisputed(maps: PartMaps, page: Bytes, claims: PaintClaims, heirs: Ints) -> Flags:
    """By label, whether no faces that follow another paint show the same texels."""
    probes = claims.probes
    at = np.flatnonzero(probes.materials == maps.material)
    own, shown = maps.labels[probes.samples[at]], texels_at(page, probes.uv[at])[:, 0]
    disputed = probes.areas[at] * (heirs[own] != heirs[shown])
    strays = np.bincount(shown, disputed, 256) + np.bincount(own, disputed, 256)
    return np.asarray(strays < tuning.BLOTCH_STRAYS * np.bincount(own, probes.areas[at], 256))


def _border_links(maps: PartMaps, analysis: Analysis) -> Ints:
    """The pairs of samples, both ways round, where an island passes from part to part."""
    samples, (first, second) = analysis.samples, analysis.links
    links = np.array(analysis.links)[:, maps.labels[first] != maps.labels[second]]
    is_own = np.array([piece.material_number == maps.material for piece in analysis.model.pieces])
    links = links[:, np.equal(*samples.islands[links]) & is_own[samples.pieces[links[0]]]]
    return np.hstack([links, links[::-1]])


def _strengths(
    labels: Ints, links: Ints, claims: PaintClaims, heirs: Ints, mend: Mend
) -> Floats | None:
    """A grid on the texture that falls to 0 where the part fades into a loser's own place.

    Else a soft hairline would turn into the hard border of the part.
    """
    samples, (inner, outer) = claims.analysis.samples, links
    kept = (labels[inner] == mend.label) & (heirs[labels[outer]] != mend.heir)
    inner, outer = inner[kept], outer[kept]
    both = np.minimum(claims.on_samples[inner], claims.on_samples[outer])
    both[:, -1] = np.minimum(both[:, -1], both[:, mend.heir])  # Not where another paint fades out.
    steps = plain_gaps(places_of(samples.colors[inner]) - places_of(samples.colors[outer]))
    fades = (both[:, mend.losers].max(axis=1) > tuning.FADE_SHARE) & (steps < tuning.FADE_STEP)
    if fades.sum() <= tuning.FADE_LINKS:
        return None
    starts, ends = (samples.spots.uv[samples.middles[k[fades]]] for k in (inner, outer))
    reach = np.clip(np.median(lengths(starts - ends)) * tuning.FADE_WIDTH * _GRID, 2, _GRID / 8)
    x, y = np.floor((starts + ends) / 2 * _GRID).astype(np.intp).T % _GRID
    squares = np.full((_GRID, _GRID), reach**2, np.float32)
    squares[_GRID - 1 - y, x] = 0
    for axis in (0, 1):
        shifts = range(-int(reach), int(reach) + 1)
        squares = reduce(np.minimum, (np.roll(squares, k, axis) + k * k for k in shifts))
    return np.asarray((np.sqrt(squares) / reach * 1.25 - 0.25).clip(0, 1))


def _blended(grid: Floats, y: Floats, x: Floats) -> Floats:
    """Between its cells' middles. `y` and `x` go from 0 to 1."""
    (top, down), (left, across) = (np.divmod(each * _GRID - 0.5, 1) for each in (y, x))
    rows, columns = ([(each.astype(np.intp) + k) % _GRID for k in (0, 1)] for each in (top, left))
    upper, lower = (grid[k, columns[0]] * (1 - across) + grid[k, columns[1]] * across for k in rows)
    return np.asarray(upper * (1 - down) + lower * down, np.float32)


def _claimants(texels: Bytes) -> Bytes:
    return np.stack([texels[:, 0], texels[:, 1], np.full(len(texels), _NOBODY, np.uint8)])


def _shares(texels: Bytes) -> Bytes:
    return np.stack([texels[:, 2], texels[:, 3], 255 - texels[:, 2] - texels[:, 3]])


def _are_shades(piece: ModelPiece, y: Ints, x: Ints, mend: Mend) -> Flags:
    """Details of another color stay with the paint that they have."""
    assert piece.texture is not None
    colors, which = coarse_colors(stored_bytes(piece.texture[None, y, x]))
    linear = from_srgb.on(colors.T) * piece.factor
    return np.asarray(are_shades(places_of(linear), mend.color)[which])


def _handed_over(texels: Bytes, lost: Array, heir: int) -> Bytes:
    """`lost` has what each of a texel's claimants gives to the heir, from 0 to 1."""
    numbers, kept = texels[:, :2].T, (texels[:, 2:].T / np.float32(255) - lost[:2]).clip(0)
    if heir == _NOBODY:
        return packed(numbers[0], numbers[1], kept[0], kept[1])
    won = lost.sum(axis=0) + (kept * (numbers == heir)).sum(axis=0)
    kept *= numbers != heir
    beside = np.where(kept[0] >= kept[1], numbers[0], numbers[1])
    return packed(np.full(len(texels), heir), beside, won, kept.sum(axis=0))
