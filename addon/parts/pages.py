"""A material's page: each texel's label and share. Near a border, its own color decides."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..color.pixels import Pixels, to_planes
from ..color.spaces import stored
from ..parallel import TILE, in_parts
from .arrays import Floats, Ints, index_in, rows_at
from .drawing import Drawing
from .edges import Edges

Words = NDArray[np.uint16]  # A texel's label in the low byte, and its share in the high one.

_FLOOD_STEPS = 100


class _Judged(NamedTuple):
    """Blocks whose texels went by their color."""

    blocks: Ints  # In rising order.
    keys: Ints  # Equal while all is that the texels went by.
    words: Words  # (blocks, texels in a block)


class PageMaker:
    """Keeps the texels that it judged for the last page, since a click moves few borders."""

    def __init__(self, drawing: Drawing, texture: Pixels, tints: Floats) -> None:
        """`tints` has what each of the drawing's faces multiplies the texture by."""
        self.drawing, self._texture, self._tints = drawing, texture, tints
        self._words = np.empty(texture.shape[:2], np.uint16)  # Fresh memory is slow to get.
        self._edges: Edges | None = None
        none = np.array([-1])
        self._last = _Judged(none, none, np.zeros((1, drawing.block**2), np.uint16))

    def page(self, owners: Ints, samples: Ints, labels: Ints, edges: Edges) -> NDArray[np.uint8]:
        """`owners` has each block's row of the drawing, and `samples` each row's. -1 is none.

        The next page takes this one's memory.
        """
        (height, width), block = self._texture.shape[:2], self.drawing.block
        if edges is self._edges:  # They stand for one labeling.
            return self._words.view(np.uint8).reshape(height, width, 2)
        self._edges = None
        outside, inside = self.drawing.margin
        owners = owners.copy()
        owners[outside] = owners[inside]
        shown = np.append(samples, np.int32(-1)).take(owners)
        plain = np.pad(labels, (0, 1)).astype(np.uint16)
        plain[plain > 0] |= 0xFF00
        coarse = plain.take(shown)
        edge_rows = np.pad(np.maximum(edges.rows, edges.detail_rows), (0, 1), constant_values=-1)
        blocks = np.flatnonzero((edge_rows >= 0).take(shown))
        judged = self._judged(blocks, owners[blocks], edge_rows[shown[blocks]], edges)
        changes = np.flatnonzero(judged != coarse[blocks, None])
        blocks, nth = blocks[changes // block**2], changes % block**2
        y, x = self._texels(blocks, nth)
        texels, new, sure = y * width + x, judged.take(changes), edges.rows[shown[blocks]] >= 0
        _enlarge(coarse.reshape(self.drawing.shape), block, words := self._words)
        words.reshape(-1)[texels[sure]] = new[sure]
        _flood(words, texels[~sure], new[~sure])
        self._edges = edges
        return words.view(np.uint8).reshape(height, width, 2)

    def _texels(self, blocks: Ints, nth: Ints) -> tuple[Ints, Ints]:
        (height, width), block = self._texture.shape[:2], self.drawing.block
        rows, columns = np.divmod(blocks, self.drawing.shape[1])
        y, x = rows * block + nth // block, columns * block + nth % block
        return np.minimum(y, height - 1), np.minimum(x, width - 1)

    def _judged(self, blocks: Ints, owners: Ints, edge_rows: Ints, edges: Edges) -> Words:
        if not len(blocks):
            return self._last.words[:0]
        drawing, area = self.drawing, self.drawing.block**2
        keys = edges.hashes[edge_rows] + owners
        before = index_in(self._last.blocks, blocks)
        words = self._last.words.take(before, axis=0)
        open_ = np.flatnonzero((before < 0) | (self._last.keys[before] != keys))

        def judge(some: slice) -> None:
            at = open_[some]
            y, x = self._texels(blocks[at, None], np.arange(area))
            colors = to_planes(self._texture[y.ravel(), x.ravel()])[:3].T
            rows = owners[at].repeat(area)
            tints = rows_at(self._tints, drawing.row_faces.take(rows))
            positions = drawing.positions.take(rows, axis=0)
            borders = edge_rows[at].repeat(area)
            label, share = edges.split(borders, stored.on(colors * tints), positions)
            words[at] = (label.astype(np.uint16) | share.astype(np.uint16) << 8).reshape(-1, area)

        in_parts(judge, len(open_), max(TILE // 8 // area, 1))
        self._last = _Judged(blocks, keys, words)
        return words


def _enlarge(coarse: Words, block: int, words: Words) -> None:
    def work(some: slice) -> None:
        rows = words[some.start * block : some.stop * block]
        for k in range(block):  # Several times quicker than `repeat` along a row.
            columns = rows[::block, k::block]
            columns[:] = coarse[some, : columns.shape[1]]
        for k in range(1, block):
            rows[k::block] = rows[::block][: len(rows[k::block])]

    in_parts(work, len(coarse), max(16 * TILE // words.shape[1] // block, 1))


def _flood(words: Words, texels: Ints, new: Words) -> None:
    """Gives texels their new words only where those continue what lies beside them.

    So a color runs on between the letters of a logo, but does not jump to like letters on a label.
    """
    flat = words.reshape(-1)
    wanted = np.where(flat[texels] & 255 == new & 255, 0, new & 255)
    for _ in range(_FLOOD_STEPS):
        touches = np.zeros(len(texels), bool)
        for step in (1, -1, words.shape[1], -words.shape[1]):
            beside = flat.take(texels + step, mode="clip")
            touches |= np.where(beside >= 0x8000, beside & 255, 0) == wanted
        if not touches.any():
            break
        flat[texels[touches]] = new[touches]
        texels, new, wanted = texels[~touches], new[~touches], wanted[~touches]
