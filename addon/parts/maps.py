"""Turns labels into what a shader or a bake reads: maps for texels, and a number for each face."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..color.islands import grown, nearest_used
from ..color.pixels import Pixels, to_planes
from ..color.spaces import stored
from ..color.triangles import texels_at
from ..parallel import TILE, in_parts
from .analysis import Analysis, commonest_on_faces
from .arrays import Flags, Floats, Ints
from .drawing import Drawn, draw
from .edges import Edges, edges_of
from .model import ModelPiece

Words = NDArray[np.uint16]  # A texel's label in the low byte, and its share in the high one.

FOLLOW_MAP, FOLLOW_SECOND_MAP = -1, -2

_MARGIN = 4  # In texels, around islands.
_FLOOD_STEPS = 100
_WHOLE_GAIN = 0.01  # A face gets one label if that puts this share of it right.
_SECOND_GAIN = 0.04  # The same for following the second page,
_SECOND_WORTH = 0.001  # which is made only if it puts this share of the surface right.


class PartMaps(NamedTuple):
    """Where the parts are on one material."""

    # Each (height, width, 2): a texel's label and its share, 0 to 255. The top row comes first.
    # There is none without a texture and UVs, and a second only if a face says FOLLOW_SECOND_MAP.
    pages: list[NDArray[np.uint8]]
    # By the number of each piece with the material, for each of its triangles: FOLLOW_MAP,
    # FOLLOW_SECOND_MAP, or the label of the whole face, which may be 0.
    faces: dict[int, NDArray[np.int16]]

    def at(self, piece: int, triangles: Ints, uv: Floats) -> tuple[Ints, Ints]:
        """The labels and shares at points of a piece. A shader does the same."""
        faces = self.faces[piece][triangles]
        found = np.column_stack([faces, np.where(faces > 0, 255, 0)])
        for page, mark in zip(self.pages, (FOLLOW_MAP, FOLLOW_SECOND_MAP), strict=False):
            found[faces == mark] = texels_at(page, uv[faces == mark])
        return found[:, 0], found[:, 1]


def part_maps(analysis: Analysis, labels: Ints, material: int) -> PartMaps:
    """For the pieces whose `material_number` is `material`. `labels` is what `locate` gave."""
    pieces, starts = analysis.model.pieces, analysis.faces.starts
    own = [k for k, piece in enumerate(pieces) if piece.material_number == material]
    answers = commonest_on_faces(analysis, labels).astype(np.int16)
    uvs = {k: uv for k in own if (uv := pieces[k].uv) is not None and len(uv)}
    pages = []
    if uvs and (texture := pieces[min(uvs)].texture) is not None:
        faces = np.concatenate([np.arange(starts[k], starts[k + 1]) for k in uvs])
        edges = edges_of(analysis, labels)
        size = texture.shape[1], texture.shape[0]
        uv = np.concatenate(list(uvs.values()))
        drawn, block = draw(analysis, faces, uv, _with_edges(analysis, labels, edges), size)
        shape = -(-size[1] // block), -(-size[0] // block)
        tints = np.ones((len(answers), 3), np.float32)
        tints[faces] = np.concatenate([_tints(pieces[k]) for k in uvs])
        for rows in _shared_out(analysis, labels, edges, drawn, shape, answers):
            pages.append(_page(texture, tints, labels, edges, rows, block))
    return PartMaps(pages, {k: answers[starts[k] : starts[k + 1]] for k in own})


def _with_edges(analysis: Analysis, labels: Ints, edges: Edges) -> Flags:
    """The faces that have several labels, or lie near a border between two."""
    spots = analysis.samples.spots
    differs = labels[spots.samples] != labels[analysis.face_samples[spots.faces]]
    found = np.zeros(len(analysis.faces.areas), bool)
    near = (edges.rows >= 0) | (edges.detail_rows >= 0)
    found[spots.faces[differs | near[spots.samples]]] = True
    return found


def _tints(piece: ModelPiece) -> Floats:
    """What each face multiplies the texture by."""
    if piece.vertex_colors is None:
        return np.tile(piece.factor, (len(piece.triangles), 1))
    return np.asarray(piece.vertex_colors[..., :3].mean(axis=1) * piece.factor)


def _owners(drawn: Drawn, shape: tuple[int, int]) -> Ints:
    """The row that counts in each block, or -1."""
    owners = np.full(shape[0] * shape[1], -1, np.int32)
    np.maximum.at(owners, drawn.blocks, np.arange(len(drawn.blocks), dtype=np.int32))
    return owners


def _shared_out(
    analysis: Analysis,
    labels: Ints,
    edges: Edges,
    drawn: Drawn,
    shape: tuple[int, int],
    answers: NDArray[np.int16],
) -> list[Drawn]:
    """What goes on each page. In `answers`, marks the faces that follow one."""
    count = len(answers)
    totals = np.bincount(drawn.faces, minlength=count)

    def wrong(rows: Drawn, given: Ints) -> Floats:
        """The share of each face that would be wrong. Near an edge, color will put it right."""
        off = np.flatnonzero(given != labels[rows.samples])
        near = edges.rows[rows.samples[off]]
        excused = near >= 0
        excused[excused] = (edges.labels[near[excused]] == given[off[excused], None]).any(axis=1)
        return np.bincount(rows.faces[off[~excused]], minlength=count) / np.maximum(totals, 1)

    def wrong_on_page(rows: Drawn) -> Floats:
        return wrong(rows, labels[rows.samples[_owners(rows, shape)[rows.blocks]]])

    differing = drawn.faces[answers[drawn.faces] != labels[drawn.samples]]
    as_whole = np.bincount(differing, minlength=count) / np.maximum(totals, 1)
    on_first = wrong_on_page(drawn)
    least = np.minimum(as_whole, on_first)
    is_crowded = _crowded(analysis, drawn, shape, on_first > _SECOND_GAIN, as_whole > 0, answers)
    answers[(totals > 0) & (on_first <= as_whole + _WHOLE_GAIN) & ~is_crowded] = FOLLOW_MAP
    needy = least > _SECOND_GAIN
    second = drawn.only(needy[drawn.faces])
    gains = np.where(needy, least - wrong_on_page(second), 0)
    helped = gains > _SECOND_GAIN
    areas = analysis.faces.areas
    if (gains * areas)[helped].sum() <= _SECOND_WORTH * areas.sum():
        return [drawn]
    answers[helped] = FOLLOW_SECOND_MAP
    return [drawn, second]


def _crowded(
    analysis: Analysis,
    drawn: Drawn,
    shape: tuple[int, int],
    has_lost: Flags,
    is_mixed: Flags,
    answers: NDArray[np.int16],
) -> Flags:
    """The faces of islands that are one part each and lie where parts overlap, as on a palette.

    Even those that the page has right would show specks of their neighbors, since a face reaches
    a little past its blocks.
    """
    islands = analysis.faces.islands
    disputed = np.zeros(shape, bool)
    disputed.flat[drawn.blocks[has_lost[drawn.faces]]] = True
    near = grown(disputed, ~disputed, _MARGIN).ravel()[drawn.blocks]
    some_label = np.zeros(islands.max() + 1, answers.dtype)
    some_label[islands] = answers
    mixed = islands[is_mixed | (answers != some_label[islands])]
    return np.isin(islands, np.setdiff1d(islands[drawn.faces[near]], mixed))


def _page(
    texture: Pixels, tints: Floats, labels: Ints, edges: Edges, drawn: Drawn, block: int
) -> NDArray[np.uint8]:
    height, width = texture.shape[:2]
    if not labels[drawn.samples].any():
        return np.zeros((height, width, 2), np.uint8)
    shape = -(-height // block), -(-width // block)
    owners = _owners(drawn, shape)
    used = (owners >= 0).reshape(shape)
    owners = owners[nearest_used(used)]
    reached = grown(used, ~used, -(-_MARGIN // block))
    samples = drawn.samples[owners]
    coarse = labels[samples] * reached
    words = np.where(coarse > 0, coarse.astype(np.uint16) | 0xFF00, 0).astype(np.uint16)
    words = np.ascontiguousarray(words.repeat(block, axis=0).repeat(block, axis=1)[:height, :width])
    down, across = np.indices((block, block)).reshape(2, -1)

    def by_color(edge_rows: Ints) -> tuple[Ints, Words]:
        """The texels of the samples that have a row, where their color changes their word."""
        rows, columns = np.nonzero((edge_rows[samples] >= 0) & reached)

        def work(some: slice) -> tuple[Ints, Words]:
            y = np.minimum(rows[some, None] * block + down, height - 1).ravel()
            x = np.minimum(columns[some, None] * block + across, width - 1).ravel()
            owner = owners[rows[some], columns[some]].repeat(block**2)
            colors = stored.on(to_planes(texture[y, x])[:3].T * tints[drawn.faces[owner]])
            label, share = edges.split(
                edge_rows[drawn.samples[owner]], colors, drawn.positions[owner]
            )
            new = label.astype(np.uint16) | share.astype(np.uint16) << 8
            changed = new != words[y, x]
            return (y * width + x)[changed], new[changed]

        results = in_parts(work, max(len(rows), 1), max(TILE // 4 // block**2, 1))
        return np.concatenate([r[0] for r in results]), np.concatenate([r[1] for r in results])

    np.put(words, *by_color(edges.rows))
    _flood(words, *by_color(edges.detail_rows))
    return words.view(np.uint8).reshape(height, width, 2)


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
