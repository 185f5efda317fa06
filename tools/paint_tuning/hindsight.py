"""Share maps made with the artist's result in view. They show what a better map could gain."""

import numpy as np
from colorway.addon.color.colors import to_bytes
from colorway.addon.paints.likeness import Bytes
from colorway.addon.paints.share_map import ShareMap

from .cases import CHANGED, Case, gaps, lab

_BY_TINT = (0.4, 1, 1)  # Or a highlight would go to a light pick of another hue.


def with_true_outline(case: Case) -> ShareMap:
    """Our map, without what it wrongly takes, and with what it misses given to the nearest pick."""
    ours, nobody = case.mapped().texels, np.zeros_like(case.source)
    offsets = lab(case.source)[..., None, :] - lab(to_bytes([old for old, _ in case.swaps]))
    nearest = _whole_shares(case)[np.linalg.norm(offsets * _BY_TINT, axis=-1).argmin(axis=-1)]
    is_repainted = gaps(case.source, case.target)[..., None] > CHANGED
    taken = np.where(ours[..., 2:3] > 0, ours, nearest)
    return ShareMap(np.where(is_repainted, taken, _best_of(case, [ours, nobody])))


def with_best_choices(case: Case) -> ShareMap:
    """Each texel has our shares, none, or one whole pick: whichever comes closest to the artist."""
    wholes = [np.full_like(case.source, texel) for texel in _whole_shares(case)]
    return ShareMap(_best_of(case, [case.mapped().texels, np.zeros_like(case.source), *wholes]))


def _whole_shares(case: Case) -> Bytes:
    return np.array([(number, 0, 255, 0) for number in range(len(case.swaps))], np.uint8)


def _best_of(case: Case, maps: list[Bytes]) -> Bytes:
    best = np.argmin([case.errors(ShareMap(each), case.swaps) for each in maps], axis=0)
    return np.take_along_axis(np.stack(maps), best[None, ..., None], axis=0)[0]
