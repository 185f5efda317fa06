"""Lays a part over a share map."""

import numpy as np

from ..color.pixels import as_words
from ..parallel import in_parts
from .likeness import Bytes, packed
from .share_map import ShareMap


def laid_over(under: ShareMap, number: int, shares: Bytes) -> ShareMap:
    """The map with a part on top, as the pick `number`. Its `shares` go up to 255."""
    result = under.texels.copy()
    texels, part = result.reshape(-1, 4), shares.reshape(-1)
    core = texels.compress(part == part.max(), axis=0)
    # At a soft edge, the part's share comes out of what the part lies on: picks, or nobody.
    on_picks = core[:, 2].sum() + core[:, 3].sum() > 127 * len(core)
    covered = np.bincount(core[:, 0], core[:, 2]).argmax() if on_picks else -1

    def work(run: slice) -> None:
        at = np.flatnonzero(part[run]) + run.start
        below, share = texels.take(at, axis=0), part[at] / np.float32(255)
        total = (below[:, 2] + below[:, 3]) / np.float32(255)
        left = np.clip(total - share * on_picks, 0, 1 - share)
        beside = np.where((below[:, 0] == covered) & (below[:, 3] > 0), below[:, 1], below[:, 0])
        as_words(result)[at] = as_words(packed(np.full(len(at), number), beside, share, left))

    in_parts(work, len(part))
    return ShareMap(result)
