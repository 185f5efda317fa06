"""Picks good colorways that are far apart from some hundred candidates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..color.oklch import lab_of
from ..errors import ColorwayError
from ..stack.params import Values
from ..stack.swatch_choice import SAME
from ..stack.swatches import Swatches, same_color, with_looks
from .candidates import Batch, batch
from .distances import Probing, SwatchColors
from .groups import Rule, rules_in_use, rules_of
from .guessing import FIXED
from .naming import by_area, colorway_name, main_colors
from .schemes import SHORT_PALETTE, Schemes, draw_schemes
from .sources import ColorSource
from .subjects import AllSwatches, Subject, swatches_of

# Mean distances in OKLab. The least is 0.04 with a margin, since it is only predicted.
_LEAST_APART = 0.052
_LEEWAY = 3.0
_FAR_ENOUGH = 0.16
_WORTH_OF_DISTANCE = 7.0  # In the costs of `spreading`.
_COST_OF_REPEAT = 0.45
_BATCHES = 8
_FEWEST, _MOST = 40, 200  # Candidates in a batch.


class _Round(NamedTuple):
    chance: float  # That a part leaves its paint.
    noise: float
    daring: bool = False


# A later one is tried only if the earlier ones did not give enough colorways.
_ROUNDS = (_Round(0.5, 0.07), _Round(0.8, 0.35), _Round(1.0, 0.9), _Round(1.0, 0.9, True))


@dataclass(frozen=True)
class Brief:
    source: ColorSource
    count: int
    seed: int = 0
    crowd: bool = False  # Each colorway is another person, with its own skin and hair.


class Proposal(NamedTuple):
    name: str
    values: list[Values]  # For each subject.


def propose(
    subjects: Sequence[Subject], brief: Brief, taken: Collection[str] = ()
) -> list[Proposal]:
    """As many as differ clearly from each other and from the present ones, up to the count.

    No name is among those `taken`.
    """
    if not subjects:
        raise ColorwayError("There is no color to vary: the layers have none")
    all = AllSwatches(subjects)
    rules = rules_of(all, brief.crowd)
    free = _free(rules_in_use(rules, brief.crowd, daring=True))
    dice = np.random.default_rng([brief.seed % 2**64, *brief.source.kind.encode()])
    picking = _Picking(all, brief, free)
    for each in _ROUNDS:
        if len(picking.picked) < brief.count:
            picking.pick_from(_batches(all, rules, brief, each, dice))
    if not picking.picked:
        raise ColorwayError(
            "These colors give no colorway that differs clearly from the present ones"
        )
    if brief.source.kind == "hues":
        picking.picked.sort(key=lambda pick: pick[0].schemes.leads[pick[1]])
    names, proposals = set(taken), []
    for made, k in picking.picked:
        lists = all.recolored(made.new_colors(k, brief.source))
        names.add(name := _name(all, lists, names))
        proposals.append(Proposal(name, list(map(Subject.values, subjects, lists))))
    return proposals


def shortfall(made: int, wanted: int) -> str:
    """What to tell the user if there are fewer colorways than they asked for."""
    return (
        f"Made {made} of {wanted} colorways: more would look alike. "
        "Use more colors, or unlock or add swatches"
    )


def _free(rules: list[Rule]) -> Array:
    """Whether each swatch can change."""
    leaders = (rules[rule.same_as] if rule.kind == SAME else rule for rule in rules)
    is_free = np.array([rule.kind not in (FIXED, SAME) for rule in leaders])
    if not is_free.any():
        raise ColorwayError("There is no color to vary: all swatches are locked or fixed")
    return is_free


def _batches(
    all: AllSwatches, rules: list[Rule], brief: Brief, how: _Round, dice: Generator
) -> list[Batch]:
    size = min(max(2 * brief.count, _FEWEST), _MOST)
    schemes = draw_schemes(brief.source, size * _BATCHES, brief.count, dice, brief.crowd)
    rules = rules_in_use(rules, brief.crowd, how.daring)
    chances = np.linspace(0, how.chance, _BATCHES)
    if brief.crowd:  # Nobody's hat has to match their cape.
        chances += 0.4
    parts = (Schemes(*(k[n * size : (n + 1) * size] for k in schemes)) for n in range(_BATCHES))
    pairs = zip(parts, chances.tolist(), strict=True)
    return [batch(all, rules, part, chance, how.noise, dice) for part, chance in pairs]


class _Picking:
    def __init__(self, all: AllSwatches, brief: Brief, free: Array) -> None:
        self.count, self.probing = brief.count, Probing(all)
        self.picked: list[tuple[Batch, int]] = []
        present = _present(all)
        self.surfaces = list(self.probing.recolored(present))
        # A client's cream is wanted even if the texture is white, so that may be nearer.
        is_original = np.isclose(lab_of(present.colors), all.old, atol=1e-3).all(axis=(1, 2))
        self.leeway: list[float] = np.where(is_original, _LEEWAY, 1).tolist()
        # With all but a logo locked, colorways can differ only by the logo.
        self.scale = min(max(2 * self.probing.share_of(free), 1e-5), 1)
        # Each hue, and each color of a short palette, is to be the main one before any is again.
        in_turn = brief.source.kind == "hues" or 0 < len(brief.source.colors) <= SHORT_PALETTE
        self.repeat = _COST_OF_REPEAT * (5 if in_turn else 1)

    def pick_from(self, batches: list[Batch]) -> None:
        given = SwatchColors(*map(np.concatenate, zip(*(k.given for k in batches), strict=True)))
        lab = self.probing.recolored(given)
        costs = np.concatenate([each.costs for each in batches])
        leads = np.concatenate([each.schemes.leads for each in batches])
        distances = np.array([self.probing.distances(lab, each) for each in self.surfaces])
        gaps, least = distances.min(axis=0), _LEAST_APART * self.scale
        is_apart = (distances.T * self.leeway > least).all(axis=1)
        for made, k in self.picked:
            costs += self.repeat * (leads == made.schemes.leads[k])
        while len(self.picked) < self.count and is_apart.any():
            merits = _WORTH_OF_DISTANCE * np.minimum(gaps / self.scale, _FAR_ENOUGH) - costs
            best = int(np.where(is_apart, merits, -np.inf).argmax())
            number, k = divmod(best, len(batches[0].costs))
            self.picked.append((batches[number], k))
            self.surfaces.append(lab[best])
            self.leeway.append(1.0)
            distance = self.probing.distances(lab, lab[best])
            gaps, is_apart = np.minimum(gaps, distance), is_apart & (distance > least)
            costs += self.repeat * (leads == leads[best])


def _present(all: AllSwatches) -> SwatchColors:
    """The colorway that the new ones start from, and the others that there are."""
    lists = [[*all.swatches]]
    for layers in zip(*(subject.others for subject in all.subjects), strict=False):
        pairs = zip(all.subjects, layers, strict=True)
        lists.append([k for subject, layer in pairs for k in _as_in(subject, swatches_of(layer))])
    colors: Array = np.array([[swatch.color[:3] for swatch in each] for each in lists])
    follows = np.array([[k.is_part and k.new is None for k in each] for each in lists])
    return SwatchColors(colors, follows)


def _as_in(subject: Subject, others: Swatches) -> Swatches:
    if "swaps" not in subject.layer.values:
        others = tuple(replace(swatch, new=swatch.pick) for swatch in others)
    return with_looks(subject.swatches, others)


def _name(all: AllSwatches, lists: list[Swatches], taken: set[str]) -> str:
    """After the largest of the colors that are new."""
    new = []
    for subject, swatches, start in zip(all.subjects, lists, all.starts, strict=False):
        before = {swatch.id: swatch.color for swatch in subject.swatches}
        shown = by_area(swatches, all.areas[start : start + len(swatches)])
        new += [k for k in shown if not same_color(k.swatch.color, before[k.swatch.id])]
    return colorway_name(main_colors(new), taken)
