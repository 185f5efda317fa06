"""Guesses what a swatch is, from its name, its color and where it lies."""

from typing import NamedTuple

import numpy as np

from ..color.oklch import chroma_of, hue_of, lab_of
from ..parts.names import telling_words
from ..stack.swatch_choice import AUTO, FREE, NEUTRAL
from ..stack.swatches import Swatches
from .coverage import Coverage

FIXED = "fixed"
PERSONAL = ("skin", "hair")  # A character has one color of each.

_WORDS = {
    "skin": "skin flesh",
    "hair": "hair beard mustache moustache eyebrow brow ponytail braid",
    FIXED: "eye pupil iris teeth tooth tongue mouth tire tyre wheel tread glass window windshield"
    " windscreen lens lense headlight taillight",
    NEUTRAL: "sole outsole midsole underside chassis rubber hose cable",
    "wood": "wood wooden timber oak walnut",
    "leather": "leather belt boot",
    "metal": "metal steel chrome iron brass buckle zipper blade sword axe",
}
_OF_CHARACTERS = {"head", "face", "skin", "hair", "hand", "torso", "beard"}
_OF_HEADS = {"head", "face"}
_FEET = {"foot", "feet", "leg"}
_GRAY = 0.035  # Chroma.
_LOW = 0.33  # Of the model's height.
_SHOES = 0.16
_WOOD_GRAIN = 0.045
_ALIKE = 0.05  # In OKLab.
_TINY = 0.004  # Of the visible surface.
_EYES = 0.025
_LEAST_FREE = 0.3  # Guesses leave this much of the swatches' surface to the new colors.


class _Traits(NamedTuple):
    words: set[str]
    lightness: float
    chroma: float
    hue: float
    area: float
    grain: float
    top: float
    is_metal: bool

    @property
    def is_gray(self) -> bool:
        return self.chroma < _GRAY

    @property
    def is_warm(self) -> bool:
        return not self.is_gray and self.chroma < 0.125 and 28 < self.hue < 85

    @property
    def is_brown(self) -> bool:
        return self.is_warm and self.lightness < 0.66

    @property
    def may_be_metal(self) -> bool:
        """Bare metal, that is: gray or golden."""
        return self.is_gray or (40 < self.hue < 105 and self.lightness > 0.6)


def guesses(swatches: Swatches, coverage: Coverage, crowd: bool = False) -> list[str]:
    """For each swatch: FREE, NEUTRAL, FIXED or a ready list. A `crowd` is of characters."""
    traits = _traits(swatches, coverage)
    is_character = crowd or any(each.words & _OF_CHARACTERS for each in traits)
    found = [_by_name(each) or _by_looks(each, is_character) for each in traits]
    if is_character and "skin" not in found:
        for k in _skin(swatches, traits):
            found[k] = "skin"
    _follow_families(swatches, coverage, found)
    _leave_room(swatches, coverage, found)
    return found


def _traits(swatches: Swatches, coverage: Coverage) -> list[_Traits]:
    lab = lab_of([swatch.pick for swatch in swatches])
    # Many exporters call everything metal.
    is_metal = (coverage.metallic > 0.7) & (coverage.metallic @ coverage.areas < 0.7)
    words = (
        {word.lower().removesuffix("s") for word in (*telling_words(swatch.name), *more)}
        for swatch, more in zip(swatches, coverage.words, strict=True)
    )
    numbers = (
        lab[:, 0],
        chroma_of(lab),
        hue_of(lab),
        coverage.areas,
        coverage.grains,
        coverage.tops,
        is_metal,
    )
    return list(map(_Traits, words, *(each.tolist() for each in numbers)))


def _by_name(traits: _Traits) -> str | None:
    """A material called Axe has a wooden handle too, so the color must fit the word."""
    fits = {"wood": traits.is_warm, "leather": traits.is_warm, "metal": traits.may_be_metal}
    fits |= {"skin": traits.is_warm, NEUTRAL: not traits.is_warm}
    for kind, words in _WORDS.items():
        if traits.words & {k.removesuffix("s") for k in words.split()} and fits.get(kind, True):
            return kind
    return None


def _by_looks(traits: _Traits, is_character: bool) -> str:
    is_black_or_white = traits.is_gray and abs(traits.lightness - 0.6) > 0.3
    if is_character and is_black_or_white and traits.area < _EYES and traits.top > 0.6:
        return FIXED
    if is_character and traits.words & _OF_HEADS and (traits.is_gray or traits.is_brown):
        return "hair"
    if traits.is_metal and traits.may_be_metal:
        return "metal"
    if is_character and (traits.is_brown or (traits.top < _SHOES and traits.chroma < 0.06)):
        return "leather"
    if traits.is_brown and traits.grain > _WOOD_GRAIN:
        return "wood"
    if not is_character and (traits.top < _LOW or traits.words & _FEET):
        return "wood" if traits.is_warm else NEUTRAL if traits.is_gray else FREE
    return NEUTRAL if traits.area < _TINY and traits.is_gray else FREE


def _skin(swatches: Swatches, traits: list[_Traits]) -> list[int]:
    """The likeliest skin-colored swatch, and those of the same paint and color."""

    def merit(k: int) -> tuple[bool, bool, float]:
        is_named = bool(traits[k].words & {*_OF_HEADS, "hand", "torso"})
        return traits[k].lightness > 0.66, is_named, traits[k].area

    warm = [k for k, each in enumerate(traits) if each.is_warm and each.lightness > 0.35]
    if (best := max(warm, key=merit, default=None)) is None or not any(merit(best)[:2]):
        return []
    families = [swatch.paint if swatch.is_part else swatch.id for swatch in swatches]
    alike = (k for k in warm if abs(traits[k].lightness - traits[best].lightness) < 0.12)
    return [k for k in alike if families[k] == families[best]]


def _follow_families(swatches: Swatches, coverage: Coverage, found: list[str]) -> None:
    """What parts leave of a paint may be just their edges. It then goes with the most alike."""
    lab, areas = lab_of([swatch.pick for swatch in swatches]), coverage.areas
    for k, paint in enumerate(swatches):
        parts = [n for n, swatch in enumerate(swatches) if swatch.paint == paint.id]
        gaps = np.linalg.norm(lab - lab[k], axis=1)
        if larger := [n for n in parts if areas[n] > 2 * areas[k]]:
            nearest = max(larger, key=lambda n: (gaps[n] < _ALIKE, areas[n]))
            if gaps[nearest] < _ALIKE or areas[k] < _TINY:
                found[k] = found[nearest]
        for n in parts:  # A speck of a paint is no detail of its own.
            if found[n] == NEUTRAL and coverage.areas[n] < _TINY:
                found[n] = found[k]


def _leave_room(swatches: Swatches, coverage: Coverage, found: list[str]) -> None:
    """A leather sofa is there to be recolored. The largest guesses give way, skin and hair last."""
    areas = coverage.areas * [not swatch.locked for swatch in swatches]
    is_auto = [swatch.choice.kind == AUTO for swatch in swatches]
    guessed = [k for k, kind in enumerate(found) if kind != FREE and is_auto[k]]
    guessed.sort(
        key=lambda k: (found[k] not in (*PERSONAL, FIXED), found[k] == "leather", areas[k])
    )
    while guessed and np.sum(areas[guessed]) > (1 - _LEAST_FREE) * areas.sum():
        if found[guessed[-1]] in PERSONAL and np.sum(areas[guessed]) < 0.9 * areas.sum():
            break
        found[guessed.pop()] = FREE
