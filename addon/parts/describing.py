"""Names a part after its object, material or bone, and its place."""

from collections.abc import Collection
from itertools import chain, count

import numpy as np

from ..color.color_names import color_name
from ..color.colors import Color
from .analysis import Analysis
from .arrays import Flags, Floats, Ints
from .names import short_names

_NAMING_SHARE = 0.6  # A part is named after what it mostly lies on,
_NAMED_SHARE = 0.5  # and needs a further word if it has less than this of that.
_BETTER = 1.5  # Objects have the best names, so a material or a bone must fit this much better.
_OFF_CENTER = 0.25  # Where the sides are at 1.
_SMALL = 0.05  # Of the thing that a part lies on.
_HIDDEN = 0.25  # Of how much an average area shows.
_MODEL_SIDES = (("Left", "Right"), ("Front", "Back"), ("Bottom", "Top"))  # A model faces -Y.
_IMAGE_SIDES = (("Left", "Right"), ("Top", "Bottom"))


def name_of(
    analysis: Analysis,
    inside: Flags,
    color: Color,
    taken: Collection[str] = (),
    seen: Floats | None = None,
) -> str:
    """For a part: the first name that is not taken. `seen` weighs the samples; by default, area."""
    samples, hue = analysis.samples, color_name(color)
    seen = samples.areas if seen is None else seen
    base, around = _lain_on(analysis, inside, seen)
    places = _places(analysis, inside, around, seen)
    options = [f"{hue} {place}" for place in places]
    if base and seen[around].sum() < _NAMING_SHARE * seen.sum():  # Else the name tells little.
        noun = base.split()[-1]  # The side panel is narrow.
        options[:0] = [f"{noun} {places[0]}", f"{hue} {noun}"]
    if base and seen[inside & around].sum() > _NAMED_SHARE * seen[around].sum():
        options.insert(0, base)
    numbers = (f"{options[0]} {k}" for k in count(2))
    return next(name for name in chain(options, numbers) if name not in taken)


def _lain_on(analysis: Analysis, inside: Flags, seen: Floats) -> tuple[str, Flags]:
    """Of the named things that a part mostly lies on, the one that it has most of."""
    best, found = 0.0, ("", np.ones(len(inside), bool))
    for names, numbers in analysis.remembered("names", lambda: _named_things(analysis)):
        own = np.bincount(numbers[inside], seen[inside])
        around = numbers == own.argmax()
        share = own.max() / seen[around].sum()
        is_telling = names[own.argmax()] and not around.all()
        if is_telling and own.max() > _NAMING_SHARE * own.sum() and share > best * _BETTER:
            best, found = share, (names[own.argmax()], around)
    return found


def _named_things(analysis: Analysis) -> list[tuple[list[str], Ints]]:
    """For objects, materials and vertex groups: their names, and each sample's number in them."""
    pieces, samples = analysis.model.pieces, analysis.samples
    groups, numbers = [""], np.zeros(len(samples.pieces), np.intp)
    for k, piece in enumerate(pieces):
        if piece.groups:
            here = samples.pieces == k
            faces = samples.spots.faces[samples.middles[here]] - analysis.faces.starts[k]
            own = piece.groups.numbers[piece.triangles[faces]].max(axis=1, initial=-1)
            numbers[here] = np.where(own < 0, 0, own + len(groups))
            groups += piece.groups.names
    found: list[tuple[list[str], Ints]] = []
    for given, each in (
        ([piece.object_name for piece in pieces], samples.pieces),
        ([piece.material_name for piece in pieces], samples.pieces),
        (groups, numbers),
    ):
        names, same = np.unique(short_names(given), return_inverse=True)
        found.append((names.tolist(), same[each]))
    return found


def _places(analysis: Analysis, inside: Flags, around: Flags, seen: Floats) -> list[str]:
    """Words for where a part is on the thing around it, the most telling first."""
    samples, is_image = analysis.samples, analysis.model.is_image
    axes = np.ascontiguousarray(samples.positions.T).compress(around, axis=1)
    low, high = axes.min(axis=1), axes.max(axis=1)
    spots = (2 * samples.positions[inside] - low - high) / (high - low + samples.cell)
    center = np.average(spots, axis=0, weights=seen[inside])
    between = np.average(abs(spots[:, 0]) < _OFF_CENTER, weights=seen[inside])
    sides = _IMAGE_SIDES if is_image else _MODEL_SIDES
    words = {
        axis: sides[axis][int(center[axis] > 0)]
        for axis in np.argsort(-abs(center), kind="stable").tolist()
        if abs(center[axis]) > _OFF_CENTER and axis < len(sides)
    }
    if 0 not in words and between < _SMALL:
        words[0] = "Sides"
    two = " ".join(words[axis] for axis in sorted(list(words)[:2], reverse=True))
    one, *others = list(words.values()) or ["Middle"]
    is_small = seen[inside].sum() < _SMALL * seen[around].sum()
    is_hidden = seen[inside].sum() / seen.sum() < _HIDDEN * samples.areas[inside].sum()
    small = ["Detail", f"{one} Detail"] * bool(is_small)
    return [*["Inside"] * bool(is_hidden), one, two or one, *others, *small]
