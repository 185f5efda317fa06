"""Finds where the paints divide a thing that is all one paint.

Their share map knows only the texture. So a dark green hose may go to a brown paint in patches, and
a white shirt keep its shadows. The model knows where the thing ends.

Paints are numbered in their order here. A *claimant* is one of them, or nobody as the next number.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..cache import Recent
from ..color.colors import Color
from ..color.spaces import stored
from ..paints.likeness import SOFTNESS, Bytes, Picks, along_and_across, shade_place
from . import tuning
from .analysis import Analysis
from .arrays import Flags, Floats, Ints, renumbered, sums
from .listing import typical_color

_MOST_PROBES = 40_000
_STAGES = np.linspace(-0.125, 1.125, 6)  # From one mean color to another.

_Verdict = tuple[int | None, tuple[int, ...]]


class Mend(NamedTuple):
    """In a part, the shades of its color go from some claimants to another."""

    label: int
    color: Color
    heir: int
    losers: tuple[int, ...]


class PaintProbes:
    """Some of the model's spots, which are enough to tell what each paint takes."""

    def __init__(self, analysis: Analysis) -> None:
        samples, spots = analysis.samples, analysis.samples.spots
        some = slice(None, None, len(spots.areas) // _MOST_PROBES | 1)
        self.samples, self.areas, self.uv = spots.samples[some], spots.areas[some], spots.uv[some]
        numbers = np.array([piece.material_number for piece in analysis.model.pieces])
        self.materials = numbers[samples.pieces[self.samples]]
        self.islands = renumbered(samples.islands)[self.samples]
        self.things = analysis.sample_things[self.samples]
        self.places = places_of(spots.colors[some])

    @classmethod
    def of(cls, analysis: Analysis) -> "PaintProbes":
        return analysis.remembered("probes", lambda: cls(analysis), 1)


def places_of(linear: Floats) -> Array:
    return shade_place(stored.on(linear).T.astype(np.float32))


def are_shades(places: Array, color: Color) -> Flags:
    """Highlights and deep shadows count."""
    return np.asarray(Picks.of([color]).distances(places, wide=True)[0] < 1)


class PaintClaims:
    """`texels` are those of the paints' map under each probe. Only the `unsure` may be mended."""

    def __init__(
        self, analysis: Analysis, texels: Bytes, unsure: Flags, softness: Sequence[float]
    ) -> None:
        self.analysis, self.probes = analysis, PaintProbes.of(analysis)
        self.nobody, self.unsure = len(softness), unsure
        self._verdicts: Recent[_Verdict] = Recent(64)
        self._softness = [*softness, SOFTNESS]
        shares, rows = np.zeros((len(texels), self.nobody + 1), np.float32), np.arange(len(texels))
        for k in (0, 1):
            shares[rows, texels[:, k]] += texels[:, k + 2]
        shares[:, -1] = 255 - shares.sum(axis=1)
        self._areas = shares * (self.probes.areas[:, None] / 255)  # By probe and claimant.
        self._totals = self._areas.sum(axis=0) + 1e-12

    def paint_of(self, inside: Flags, color: Color) -> int | None:
        """The paint that a part with these samples follows, if one does."""
        heir, _ = self._verdict(inside[self.probes.samples], color)
        return None if heir == self.nobody else heir

    def is_blotchy(self, inside: Flags, color: Color) -> bool:
        """Whether it shows if these samples are not mended."""
        own = inside[self.probes.samples]
        held, (_, losers) = self._areas[own].sum(axis=0), self._verdict(own, color)
        return bool(held[list(losers)].sum() > tuning.BLOTCH_SHOWS * held.sum())

    def mends(self, labels: Ints, colors: dict[int, Color]) -> Iterator[Mend]:
        """`colors` has each part's, by its label."""
        own = labels[self.probes.samples]
        for label, color in colors.items():
            heir, losers = self._verdict(own == label, color)
            if heir is not None:
                yield Mend(label, color, heir, losers)

    def mere_shading(self, picks: Picks) -> Iterator[tuple[int, int | None]]:
        """The paints that are only highlights or shadows, each with the one that it shades.

        That is None if it shades several.
        """
        chiefs, things = self._on_things.argmax(axis=1), self.analysis.sample_things
        for paint in np.flatnonzero(~self._has_home).tolist():
            shares, shaded = self._on_things[:, paint] / self._totals[paint], np.zeros(self.nobody)
            are_tried = (shares > tuning.BLOTCH_LEAST) & ~np.isin(chiefs, (paint, self.nobody))
            for thing in np.flatnonzero(are_tried).tolist():
                color = typical_color(self.analysis, things == thing)
                if self._shades(self.probes.things == thing, color).runs_into(paint, chiefs[thing]):
                    shaded[chiefs[thing]] += shares[thing]
            heir = int(shaded.argmax())
            if shaded.sum() > tuning.BLOTCH_SHADING and _can_stand_for(picks, heir, paint):
                yield paint, heir if shaded.max() > tuning.BLOTCH_SHADING else None

    @cached_property
    def on_samples(self) -> Floats:
        """Each paint's share of each sample, and last what is nobody's where a paint fades out."""
        areas, samples = self._areas.copy(), self.probes.samples
        count = len(self.analysis.samples.areas)
        areas[~areas[:, :-1].any(axis=1), -1] = 0
        return sums(samples, areas, count) / (
            np.bincount(samples, self.probes.areas, count)[:, None] + 1e-30
        )

    @cached_property
    def _on_things(self) -> Floats:
        return sums(self.probes.things, self._areas, int(self.probes.things.max()) + 1)

    @cached_property
    def _has_home(self) -> Flags:
        """Whether each claimant has some thing mostly to itself."""
        held = self._on_things
        at_home = (held * (held > held.sum(axis=1, keepdims=True) / 2)).sum(axis=0)
        return np.append((at_home > tuning.BLOTCH_HOME * self._totals)[:-1], True)

    def _shades(self, inside: Flags, color: Color) -> "_ThingShades":
        at = np.flatnonzero(inside & self.unsure)
        return _ThingShades(self.probes, at, self._areas[at], color)

    def _verdict(self, inside: Flags, color: Color) -> _Verdict:
        """Who has most of a part, and who has only blotches on it. A click changes few parts."""
        key = np.packbits(inside).tobytes(), color
        return self._verdicts.get(key, lambda: self._judged(inside, color))

    def _judged(self, inside: Flags, color: Color) -> _Verdict:
        held = self._areas[inside].sum(axis=0)
        chief = int(held.argmax())
        if held[chief] <= held.sum() / 2:
            return None, ()
        others = [k for k, area in enumerate(held) if area > tuning.BLOTCH_LEAST * held.sum()]
        if others == [chief]:
            return chief, ()
        shades = self._shades(inside, color)
        kin = [k for k in others if k != chief and shades.runs_into(k, chief)]
        residents = [k for k in kin if k != self.nobody and held[k] > self._totals[k] / 2]
        if chief == self.nobody and residents:  # It was picked here, but does not reach far enough.
            chief, kin = max(residents, key=held.__getitem__), [*kin, chief]
        # A paint with no other place would be left with nothing. And one that the user has made
        # wider or narrower stays so.
        losers = (k for k in kin if k not in residents and self._has_home[k])
        softness = self._softness
        return chief, tuple(k for k in losers if softness[k] <= SOFTNESS <= softness[chief])


def _can_stand_for(picks: Picks, heir: int, paint: int) -> bool:
    """Hair that runs into skin is one thing with it, but of another hue. And a swatch that is
    nearly black says too little about a lighter color."""
    one, other = picks.places[:, heir], picks.places[:, paint]
    turns = (along_and_across(a, b.tolist())[1] for a, b in ((one, other), (other, one)))
    is_light_enough = one[0] > min(other[0], tuning.BLOTCH_BLACK)
    return bool(is_light_enough and min(map(abs, turns)) < tuning.BLOTCH_HUE)


class _ThingShades:
    """The colors of some probes, and who has them."""

    def __init__(self, probes: PaintProbes, at: Ints, areas: Floats, color: Color) -> None:
        self.places, self.islands = probes.places[:, at], probes.islands[at]
        pick = Picks.of([color])
        self.middle = pick.places[:, 0].tolist()
        self.are_near = pick.distances(self.places)[0] < 1
        self.held, self.areas = areas.sum(axis=0), areas * are_shades(self.places, color)[:, None]

    def runs_into(self, one: int, other: int) -> bool:
        """Whether the texture shows no border between what two claimants have of the thing."""
        own, others, whole = self.areas[:, one], self.areas[:, other], self.held[one]
        if own.sum() <= tuning.BLOTCH_SHADES * whole or not others.any():
            return False
        if own[self.are_near].sum() < tuning.BLOTCH_NEAR * whole:
            return False
        # An island that is all one claimant's, as on an atlas, was meant to differ.
        by_island, beside = (np.bincount(self.islands, each) for each in (own, others))
        if by_island[beside > tuning.BLOTCH_BESIDE * by_island].sum() < own.sum() / 2:
            return False
        means = np.column_stack([self.places @ each / each.sum() for each in (others, own)])
        # Paints of two hues make a pattern, such as camouflage, however softly they meet.
        turn = np.ptp(along_and_across(means, self.middle)[1])
        are_paints = max(one, other) < len(self.held) - 1
        if (
            are_paints
            and turn > tuning.BLOTCH_HUE
            and whole > tuning.BLOTCH_PATTERN * self.held.sum()
        ):
            return False
        return self._has_no_gap(means[:, 0], means[:, 1] - means[:, 0], own + others)

    def _has_no_gap(self, start: Floats, step: Floats, areas: Floats) -> bool:
        if abs(step[0]) < tuning.BLOTCH_LIGHTNESS and np.hypot(*step[1:]) < tuning.BLOTCH_TINT:
            return True
        along = step @ (self.places - start[:, None]) / (step @ step)
        crowds = np.histogram(along, _STAGES, weights=areas)[0]
        return bool(crowds[1:-1].min() > tuning.BLOTCH_VALLEY * min(crowds[0], crowds[-1]))
