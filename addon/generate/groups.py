"""Which swatches get one color together, and from what they may choose."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..color.named import NamedColor
from ..stack.finishes import ready_finish
from ..stack.swatch_choice import AUTO, FREE, OWN, READY_LISTS, SAME
from .guessing import FIXED, PERSONAL, guesses
from .ready_lists import ready_list
from .sources import usable
from .subjects import NO_PAINT, AllSwatches

_LEAST_OWN = 0.012  # A part with less of the surface does not get a color of its own by chance.
_MOST_APART = 4  # Parts that leave their paint in one colorway.
_OTHER_SHADE = 0.13  # In OKLab. A part that is this far from its paint was designed to stand out.
_BLACK = 0.25
_LEAST_TRIM = 0.002


class Rule(NamedTuple):
    """What one swatch may become."""

    kind: str  # FIXED, FREE, NEUTRAL, SAME, OWN or a ready list.
    is_guess: bool = False
    colors: tuple[NamedColor, ...] = ()  # Of a list.
    same_as: int = NO_PAINT


def rules_of(all: AllSwatches, crowd: bool) -> list[Rule]:
    """What the user has chosen for each swatch, or else a guess."""
    guessed = [k for each in all.subjects for k in guesses(each.swatches, each.coverage, crowd)]
    rules = []
    for row, (swatch, guess) in enumerate(zip(all.swatches, guessed, strict=True)):
        choice, paint = swatch.choice, all.paints[row]
        other = all.row(row, choice.same_as)
        if swatch.locked:
            rules.append(Rule(FIXED))
        elif choice.kind == SAME and other not in (NO_PAINT, row):
            rules.append(Rule(SAME, same_as=other))
        elif choice.kind not in (AUTO, SAME):
            rules.append(_rule(choice.kind, False, choice.colors))
        elif swatch.is_part and swatch.new is not None and not swatch.is_changed:
            rules.append(Rule(FIXED))  # It protects the texture's color.
        elif (ready := ready_finish(swatch)) and ready.color:
            rules.append(Rule(FIXED))  # Gold in another color is no gold.
        elif paint != NO_PAINT and swatch.new is None and _leads_its_parts(all, paint):
            rules.append(Rule(SAME, True, same_as=paint))
        else:
            rules.append(_rule(guess, True))
    return rules


def rules_in_use(rules: list[Rule], crowd: bool, daring: bool) -> list[Rule]:
    """Guessed lists are used only for a crowd. In a range of one model, those swatches stay.

    With `daring`, guesses about soles and materials are dropped, to get more colorways.
    """

    def in_use(rule: Rule) -> Rule:
        if daring and rule.kind not in (FIXED, SAME, *PERSONAL):
            return Rule(FREE, True)
        return rule._replace(kind=FIXED, colors=()) if rule.colors and not crowd else rule

    return [in_use(rule) if rule.is_guess else rule for rule in rules]


def _leads_its_parts(all: AllSwatches, paint: int) -> bool:
    """Whether the user has said what the paint becomes."""
    return all.swatches[paint].locked or all.swatches[paint].choice.kind not in (AUTO, FREE)


def _rule(kind: str, is_guess: bool, own: tuple[NamedColor, ...] = ()) -> Rule:
    colors = ready_list(kind) if kind in READY_LISTS else usable(own) if kind == OWN else ()
    return Rule(kind, is_guess, colors)


class SwatchGroups(NamedTuple):
    groups: Array  # Of each swatch.
    leaders: Array  # Of each group: the swatch whose rule and old color count.
    areas: Array
    borders: Array  # For each two groups, how much of the shorter outline they share.
    apart: int  # How many parts have left their paint by chance.


def grouping(all: AllSwatches, rules: list[Rule], chance: float, dice: Generator) -> SwatchGroups:
    """A part goes with its paint, as in the original design, except by this `chance`."""
    apart = _parts_apart(all, rules, chance, dice)
    trim = _trim(all)
    roots = np.arange(len(rules))
    firsts: dict[str, int] = {}
    for row, rule in enumerate(rules):
        paint, other = all.paints[row], row
        if rule.kind == SAME:
            other = rule.same_as
        elif rule.kind in PERSONAL:
            other = firsts.setdefault(rule.kind, row)
        elif _goes_with_paint(all, rules, row) and row not in apart | trim:
            other = paint
        roots[roots == roots[row]] = roots[other]
    groups = np.unique(roots, return_inverse=True)[1]
    members = (groups == np.arange(groups.max() + 1)[:, None]).astype(float)
    has_rule = np.array([rule.kind != SAME for rule in rules])
    leaders = (members * (1 + has_rule + all.areas)).argmax(axis=1)
    contacts = members @ all.contacts @ members.T * (1 - np.eye(len(members)))
    outlines = contacts.sum(axis=1) + 1e-9
    borders = contacts / np.minimum(outlines[:, None], outlines)
    return SwatchGroups(groups, leaders, members @ all.areas, borders, len(apart - trim))


def _goes_with_paint(all: AllSwatches, rules: list[Rule], row: int) -> bool:
    paint, rule = all.paints[row], rules[row]
    return bool(paint != NO_PAINT and rule.is_guess and rule.kind == rules[paint].kind != FIXED)


def _trim(all: AllSwatches) -> set[int]:
    """Parts that would follow their paint as a shade that is in no palette, and may not read."""
    gaps = np.linalg.norm(all.old - all.old[all.paints], axis=1)
    return set(np.flatnonzero((gaps > _OTHER_SHADE) & (all.areas > _LEAST_TRIM)).tolist())


def _parts_apart(all: AllSwatches, rules: list[Rule], chance: float, dice: Generator) -> set[int]:
    odds = np.zeros(len(rules))
    for row in np.flatnonzero(all.areas >= _LEAST_OWN).tolist():
        if rules[row].kind in PERSONAL or not _goes_with_paint(all, rules, row):
            continue
        paint = all.paints[row]
        family = [k for k, its in enumerate(all.paints) if its == paint]
        # What the parts leave of a paint may be only their edges, which must not stand out.
        largest = max(all.areas[k] for k in family if _goes_with_paint(all, rules, k))
        if all.areas[row] == largest > 2 * all.areas[paint]:
            continue
        # A border that runs through one paint may be no real seam.
        inside = all.contacts[row, [paint, *family]].sum() / (all.contacts[row].sum() + 1e-9)
        odds[row] = chance * (1 - 0.7 * inside)
        # Many black parts are windows, gaps and grilles, of which none should be singled out.
        if all.old[row, 0] < _BLACK and len(family) > _MOST_APART:
            odds[row] /= 10
    drawn = np.flatnonzero(dice.random(len(odds)) < odds)
    return set(dice.permutation(drawn)[:_MOST_APART].tolist())
