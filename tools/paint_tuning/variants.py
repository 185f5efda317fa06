"""More cases from each case, so that the network meets all the ways in which people pick."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from colorway.addon.paints.cells import color_planes
from colorway.addon.paints.finding import find_paints
from colorway.addon.paints.likeness import Bytes, Floats, Picks, shade_place
from numpy.random import Generator
from PIL import Image

from .cases import Case, changed_texels, lab, swaps_at, typical_swaps


def variants(case: Case, others: list[Case], random: Generator) -> Iterator[Case]:
    yield _picked(case.shrunk(512), random)
    yield _picked(_turned(case.shrunk(256), random), random)
    small = [_picked(_turned(case.shrunk(128), random), random) for _ in range(2)]
    yield _beside(small[0], others[random.integers(len(others))].source)
    yield with_all_paints(small[1])


def _turned(case: Case, random: Generator) -> Case:
    """In other hues. Its swaps are out of date."""
    order = [*random.permutation(3), 3]
    return replace(case, source=case.source.take(order, 2), target=case.target.take(order, 2))


def _picked(case: Case, random: Generator) -> Case:
    count = random.choice([1, 2, 2] if len(case.swaps) <= 2 else [2, 3, len(case.swaps)])
    case = replace(case, swaps=typical_swaps(case, count, random)[0])
    return off_center(case, random) if random.random() < 0.5 else case


def _picks(case: Case) -> Picks:
    return Picks.of([old for old, _ in case.swaps])


def _places(texels: Bytes) -> Floats:
    return shade_place(color_planes(texels))


def off_center(case: Case, random: Generator) -> Case:
    """Where the picks are shades of one paint, with others from its shadows or its lights."""
    picks, (source, target) = _picks(case), changed_texels(case, 2000)
    shades = np.flatnonzero(picks.distances(_places(source), wide=True).min(axis=0) < 0.7)
    if len(shades) < 30 or picks.distances(picks.places, wide=True).max() > 1:
        return case
    changes = np.hstack([lab(source), lab(target)])
    runs = np.array_split(shades[np.argsort(changes[shades, 0])], 10)
    chosen = [runs[k] for k in random.choice(len(runs), len(case.swaps), replace=False)]
    middles = [k[abs(changes[k] - np.median(changes[k], axis=0)).sum(1).argmin()] for k in chosen]
    return replace(case, swaps=swaps_at(source, target, middles))


def _beside(case: Case, other: Bytes) -> Case:
    """As in an atlas, with another texture that must stay but for the picks' own colors."""
    height, width = case.counted.shape
    picture = Image.fromarray(other[..., :3]).resize((width, height), Image.Resampling.BOX)
    strip = np.array(picture.convert("RGBA"))[:, : width * 2 // 5]
    is_far = _picks(case).distances(_places(strip)).min(axis=0) > 1
    source, target = (np.hstack([each, strip]) for each in (case.source, case.target))
    return replace(case, source=source, target=target, counted=np.hstack([case.counted, is_far]))


def with_all_paints(case: Case) -> Case:
    """As after Find Colors, where the paints that stay are picks too."""
    places, changed = _places(case.source)[:, case.counted], case.changed[case.counted]
    staying = []
    for paint in find_paints([case.source]):
        own = Picks.of([paint])
        near = own.distances(places)[0] < 0.5
        if (
            near.any()
            and changed[near].mean() < 0.2
            and _picks(case).distances(own.places).min() > 0.7
        ):
            staying.append((paint, paint))
    return replace(case, swaps=case.swaps + staying)
