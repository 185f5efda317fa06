"""Lays schemes on groups of swatches, and rates the results. This is where the taste is.

Each group has a few options, and each option and each pair of them a cost. Group by group, the
cheapest option is taken, for all schemes at once. A cost of 1 is a fault that anyone would see.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..color.oklch import chroma_of, hue_of, lab_of
from ..color.palette_tools import COLORFUL
from ..stack.swatch_choice import FREE, NEUTRAL
from .groups import Rule, SwatchGroups
from .schemes import ACCENT, DOMINANT, ROLES, SECONDARY, Schemes
from .subjects import AllSwatches

KEEP = len(ROLES)  # The option after the scheme's colors: to stay as it is.
_NEVER = 1e3
_LIKENESS = {"metal": 5, "wood": 1.5, "leather": 0.7}  # How near a guess stays to the old color.
_SWEEPS = 3
_TINT = 0.3  # In squares, beside lightness. A logo is read by its lightness far more than its hue.
_LEAST_CONTRAST, _ENOUGH_CONTRAST = 0.15, 0.24
_ALIKE = 0.05
_MOST_ACCENT = 0.16  # Of the surface.
_LEAST_ACCENT = 0.003


class Spread(NamedTuple):
    """Each array has a row for each scheme."""

    options: Array  # (schemes, groups): a role, KEEP, or for a list the number of a color in it.
    colors: Array  # (schemes, groups, 3), linear.
    costs: Array


class _Options(NamedTuple):
    """One group's, each (schemes, options)."""

    numbers: Array
    colors: Array
    lab: Array
    costs: Array


def spread(
    all: AllSwatches,
    rules: list[Rule],
    grouping: SwatchGroups,
    schemes: Schemes,
    noise: float,
    dice: Generator,
) -> Spread:
    """More `noise` gives more variety and less taste."""
    offered = _Offers(all, rules, grouping, schemes, dice)
    options = [offered.to(group) for group in range(len(grouping.leaders))]
    pairs, rows = _Pairs(all, rules, grouping), np.arange(len(schemes.colors))
    noisy = [each.costs + noise * dice.gumbel(size=each.costs.shape) for each in options]
    taken = np.column_stack([each.argmin(axis=1) for each in noisy])
    lab = np.stack([k.lab[rows, taken[:, g]] for g, k in enumerate(options)], axis=1)
    order = [g for g in np.argsort(-grouping.areas, kind="stable") if noisy[g].shape[1] > 1]
    for sweep in range(_SWEEPS):
        for place, group in enumerate(order):
            waiting = order[place + 1 :] if sweep == 0 else []  # The larger groups choose first.
            costs = noisy[group] + pairs.costs(group, options[group].lab, lab, waiting)
            taken[:, group] = costs.argmin(axis=1)
            lab[:, group] = options[group].lab[rows, taken[:, group]]
    total = _whole_costs(lab, grouping.areas) + 0.06 * grouping.apart
    for group, each in enumerate(options):
        total += each.costs[rows, taken[:, group]]
        total += pairs.costs(group, lab[:, group, None], lab, [])[:, 0] / 2
    numbers = np.column_stack([k.numbers[rows, taken[:, g]] for g, k in enumerate(options)])
    colors = np.stack([k.colors[rows, taken[:, g]] for g, k in enumerate(options)], axis=1)
    return Spread(numbers, colors, total)


class _Offers:
    def __init__(
        self,
        all: AllSwatches,
        rules: list[Rule],
        grouping: SwatchGroups,
        schemes: Schemes,
        dice: Generator,
    ) -> None:
        self.all, self.grouping, self.schemes, self.dice = all, grouping, schemes, dice
        self.rules = [rules[leader] for leader in grouping.leaders]
        # Guessed lists are in use only for a crowd.
        self.is_crowd = any(rule.is_guess and rule.colors for rule in rules)
        self.count, self.lab = len(schemes.colors), lab_of(schemes.colors)
        self.old, self.shown = all.old[grouping.leaders], lab_of(all.shown)[grouping.leaders]
        largest_first: list[int] = np.argsort(-grouping.areas, kind="stable").tolist()
        self.ranked = [group for group in largest_first if self.rules[group].kind == FREE]
        self.busy = np.clip(
            (all.grains[grouping.leaders] / (self.old[:, 0] + 0.1) - 0.07) * 12, 0, 2
        )
        self.accented = self._accented()

    def _accented(self) -> Array:
        """For each scheme, the group that is offered the accent: small, and on the dominant one."""
        areas, others = self.grouping.areas, self.ranked[1:]
        if self.is_crowd:  # A product has a flash of color. A person's gray sock has not.
            others = [g for g in others if chroma_of(self.old[g]) > COLORFUL]
        if not (small := [g for g in others if _LEAST_ACCENT < areas[g] < _MOST_ACCENT]):
            return np.full(self.count, -1)
        odds = 0.3 + self.grouping.borders[self.ranked[0], small] + 12 * chroma_of(self.old[small])
        odds *= np.minimum(areas[small], 0.04) ** 0.5 / (1 + 5 * self.busy[small])
        return np.asarray(self.dice.choice(small, self.count, p=odds / odds.sum()))

    def to(self, group: int) -> _Options:
        rule = self.rules[group]
        if rule.colors:
            return self._from_list(group, rule)
        shown = np.broadcast_to(
            self.all.shown[self.grouping.leaders[group]][:3], (self.count, 1, 3)
        )
        colors = np.hstack([self.schemes.colors, shown])
        lab = np.hstack([self.lab, np.broadcast_to(self.shown[group], shown.shape)])
        numbers = np.broadcast_to(np.arange(KEEP + 1), colors.shape[:2])
        if rule.kind == FREE:
            return _Options(numbers, colors, lab, self._free_costs(group, lab))
        if rule.kind == NEUTRAL:
            return _Options(numbers, colors, lab, self._neutral_costs(group, lab))
        return _Options(numbers[:, KEEP:], shown, lab[:, KEEP:], np.zeros((self.count, 1)))

    def _from_list(self, group: int, rule: Rule) -> _Options:
        """Only a few are offered each time, so that all of a list's colors get their turn."""
        listed = np.array([each.color[:3] for each in rule.colors])
        width = 4 if rule.is_guess and rule.kind in _LIKENESS else 1 if rule.kind == "skin" else 2
        numbers = self.dice.integers(len(listed), size=(self.count, width))
        lab = lab_of(listed)[numbers]
        # An ax may be of another steel, but hardly of gold.
        gaps = np.linalg.norm((lab - self.old[group]) * (1, 3, 3), axis=2)
        costs = gaps * (_LIKENESS.get(rule.kind, 0) if rule.is_guess else 0)
        return _Options(numbers, listed[numbers], lab, costs)

    def _free_costs(self, group: int, lab: Array) -> Array:
        area, old = self.grouping.areas[group], self.old[group]
        lightness, chroma, rank = lab[..., 0], chroma_of(lab), self.ranked.index(group)
        # A dark texture's grain becomes blotches when it is made much lighter.
        costs = np.maximum(lightness - old[0] - 0.2, 0) * self.busy[group] * (1 + 2 * area**0.5)
        costs += np.maximum(chroma - 0.13, 0) * area * 4
        # One or two colors cannot do it all. With more, no old color stays.
        is_short = 0 <= self.schemes.entries.max() < 2
        costs[:, KEEP] = 0 if is_short else _NEVER
        if rank == 0:
            costs[:, DOMINANT + 1 :] += 0.6 if is_short else _NEVER / 2
            return np.asarray(costs)
        costs += abs(lightness - old[0]) * (0.35 + area**0.5)
        is_accent = self.accented == group
        # What was gray may take color, but the smaller it is, the less it should shout.
        loudness = 0.8 if area > 4 * _LEAST_ACCENT else 4
        costs += np.maximum(chroma - chroma_of(old) - 0.03, 0) * loudness * ~is_accent[:, None]
        costs[:, ACCENT] += np.where(
            is_accent, 0.3 * self.busy[group] - 0.55, 0.1 + 2 * max(area - _MOST_ACCENT / 2, 0)
        )
        costs[:, SECONDARY] -= 0.22 if rank == 1 else 0.1 if area > 0.03 else 0
        return np.asarray(costs)

    def _neutral_costs(self, group: int, lab: Array) -> Array:
        """A gray, beige or cream of about the old lightness."""
        old = self.old[group]
        step, tint = abs(lab[..., 0] - old[0]), chroma_of(lab) - chroma_of(old)
        costs = 1.2 * step + _NEVER * ((step > 0.16) | (tint > (0.025 if old[0] < 0.45 else 0.05)))
        costs += 8 * np.maximum(tint, 0) * (abs(hue_of(lab) - 80) > 30)  # Cream, but not pink.
        costs[:, KEEP] = 0.3 if self.schemes.entries.max() >= 0 else 0.12
        return np.asarray(costs)


class _Pairs:
    """What groups that touch cost together."""

    def __init__(self, all: AllSwatches, rules: list[Rule], grouping: SwatchGroups) -> None:
        self.old = old = all.old[grouping.leaders]
        contrasts = _contrast(old[:, None], old)
        # A part that has left its paint had no contrast to it, but is there to have some.
        self.wanted = np.clip(0.8 * contrasts, _LEAST_CONTRAST, _ENOUGH_CONTRAST)
        sizes = np.minimum(grouping.areas[:, None], grouping.areas)
        weights = (grouping.borders + 0.08) * np.minimum(0.3 + 6 * sizes**0.5, 1.3) * (sizes > 0)
        # A white shoe may have a white sole: its shape tells it apart.
        care = np.array([0.5 if rules[k].kind == NEUTRAL else 1 for k in grouping.leaders])
        weights *= np.minimum(care[:, None], care)
        self.weights = weights * np.where(contrasts < _ALIKE, 0.25, 1) * (1 - np.eye(len(old)))

    def costs(self, group: int, options: Array, lab: Array, but: list[int]) -> Array:
        """Of each option (schemes, options, 3), beside the colors (schemes, groups, 3) of all."""
        weights = self.weights[group].copy()
        weights[but] = 0
        near = np.argsort(-weights, kind="stable")[:12]
        own, others = options[:, :, None], lab[:, None, near]
        lacking = np.maximum(1 - _contrast(own, others) / self.wanted[group, near], 0)
        step, was = own[..., 0] - others[..., 0], self.old[group, 0] - self.old[near, 0]
        is_reversed = (step * was < 0) & (abs(was) > 0.15)
        # Strong, unlike hues of one lightness flicker where they meet.
        clash = np.minimum(chroma_of(own), chroma_of(others)) * chroma_of(own - others) * 25
        clash *= np.maximum(1 - abs(step) / 0.3, 0.15)
        lacking += 4 * np.maximum(lacking - 0.3, 0)  # From here on, a logo is hard to read.
        return np.asarray((2 * lacking + 0.08 * is_reversed + clash) @ weights[near])


def _contrast(one: Array, other: Array) -> Array:
    return np.asarray(np.sqrt((one - other) ** 2 @ (1, _TINT, _TINT)))


def _whole_costs(lab: Array, areas: Array) -> Array:
    """A colorway needs some color, but also rest from it, and both a light and a dark."""
    shares, chroma = areas / (areas.sum() + 1e-9), chroma_of(lab)
    shows = areas >= min(_LEAST_ACCENT, areas.max())
    loud = np.maximum(chroma @ shares - 0.11, 0) * 5
    drab = np.maximum(0.07 - chroma[:, shows].max(axis=1), 0) * 12
    flat = np.maximum(0.35 - np.ptp(lab[:, shows, 0], axis=1), 0)
    return np.asarray(loud + drab + flat)
