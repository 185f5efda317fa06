"""Turns labels into what a shader or a bake reads: a map for texels, and a number for each face."""

import hashlib
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..color.islands import grown
from ..color.triangles import texels_at
from .analysis import Analysis, commonest_on_faces
from .arrays import Flags, Floats, Ints, renumbered
from .drawing import MARGIN, Drawing
from .edges import Edges, edges_of
from .model import ModelPiece
from .pages import PageMaker

FOLLOW_MAP = -1

_WHOLE_GAIN = 0.01  # A face gets one label if that puts this share of it right.
_LOST = 0.04  # With more of it wrong on the page, a face has lost its texels to another.
_KEPT_DRAWINGS = 6  # Each takes some 30 MB, or less on a texture with fewer texels than this:
_LARGE_DRAWING = 1 << 19


class Labeling:
    """What `locate` gave, and what follows from it for all materials alike."""

    def __init__(self, analysis: Analysis, labels: Ints) -> None:
        self.analysis, self.labels = analysis, labels.astype(np.uint8)

    @cached_property
    def edges(self) -> Edges:
        return edges_of(self.analysis, self.labels)

    @cached_property
    def commonest(self) -> Ints:
        """The label that has most of each of the model's faces."""
        return commonest_on_faces(self.analysis, self.labels)

    @cached_property
    def has_edge(self) -> Flags:
        """The faces that have several labels, or lie near a border between two."""
        analysis, spots = self.analysis, self.analysis.samples.spots
        near = (self.edges.rows >= 0) | (self.edges.detail_rows >= 0)
        marks = np.where(near, -1, self.labels.astype(np.int16))
        odd = marks.take(spots.samples) != self.labels[analysis.face_samples].take(spots.faces)
        found = np.zeros(len(analysis.faces.areas), bool)
        found[spots.faces[odd]] = True
        return found


class PartMaps:
    """Where the parts are on one material. Each thing is worked out once it is asked for.

    `material` is its pieces' `material_number`.
    """

    def __init__(self, labeling: Labeling, material: int) -> None:
        self._labeling, self._analysis = labeling, labeling.analysis
        self.labels, self.material = labeling.labels, material
        pieces = self._analysis.model.pieces
        self._pieces = {k: p for k, p in enumerate(pieces) if p.material_number == material}
        self._uvs = {k: p.uv for k, p in self._pieces.items() if p.uv is not None and len(p.uv)}
        self._texture = self.piece.texture if self._uvs else None
        self.has_page = self._texture is not None
        # The model's faces from this material's first to its last, to keep work away from others'.
        starts = self._analysis.faces.starts
        first, last = min(self._pieces, default=0), max(self._pieces, default=-1)
        self._span = slice(int(starts[first]), int(starts[last + 1]))
        is_own = np.array([k in self._pieces for k in range(len(pieces))])
        own = labeling.labels[is_own.take(self._analysis.samples.pieces)]
        self.has_parts = bool(own.any())
        # Equal, for one analysis, while the maps are.
        self.key = f"{material} {hashlib.sha1(own.data).hexdigest()}"

    @property
    def piece(self) -> ModelPiece:
        """One that shows the texture."""
        return self._pieces[min(self._uvs)]

    @cached_property
    def faces(self) -> dict[int, NDArray[np.int16]]:
        """By piece, for each triangle: FOLLOW_MAP, or the whole face's label, which may be 0."""
        share = (self._span.stop - self._span.start) / len(self._analysis.faces.areas)
        return self._analysis.remembered(("faces", self.key), self._answers, 128, share)

    def page(self) -> NDArray[np.uint8]:
        """(height, width, 2): each texel's label and its share, 0 to 255. The top row is first.

        It holds until the material's next page is made.
        """
        _, owners, samples = self._laid_out
        return self._maker.page(owners, samples, self._labeling.labels, self._labeling.edges)

    def at(self, piece: int, triangles: Ints, uv: Floats) -> tuple[Ints, Ints]:
        """The labels and shares at points of a piece. A shader does the same."""
        faces = self.faces[piece][triangles]
        found = np.column_stack([faces, np.where(faces > 0, 255, 0)])
        if (follows := faces == FOLLOW_MAP).any():
            found[follows] = texels_at(self.page(), uv[follows])
        return found[:, 0], found[:, 1]

    @cached_property
    def _maker(self) -> PageMaker:
        texture = self._texture
        assert texture is not None
        height, width = texture.shape[:2]

        def make() -> PageMaker:
            starts = self._analysis.faces.starts
            faces = np.concatenate([np.arange(starts[k], starts[k + 1]) for k in self._uvs])
            uv = np.concatenate(list(self._uvs.values()))
            drawing = Drawing(self._analysis, faces, uv, (width, height))
            tints = np.concatenate([_tints(self._pieces[k]) for k in self._uvs], dtype=np.float32)
            return PageMaker(drawing, texture, tints[np.searchsorted(faces, drawing.faces)])

        # Every face has a row at least.
        weight = max(height * width, self._span.stop - self._span.start) / _LARGE_DRAWING
        return self._analysis.remembered(("maker", self.material), make, _KEPT_DRAWINGS, weight)

    @cached_property
    def _laid_out(self) -> tuple[Ints, Ints, Ints]:
        """The drawing's rows on faces with an edge, each block's row, and each row's sample."""
        drawing, face_samples = self._maker.drawing, self._analysis.face_samples
        samples = face_samples[drawing.faces].astype(np.int32).repeat(drawing.counts)
        rows, under = drawing.samples_on(self._labeling.has_edge)
        if any(piece.has_alpha for piece in self._pieces.values()):
            samples[rows[(under < 0) & (rows >= drawing.first_wide)]] = -1
        rows = rows[under >= 0]
        samples[rows] = under[under >= 0]
        # A face with an edge on it needs the map, while any other can do without.
        owners, blocks = drawing.owners.copy(), drawing.blocks[rows]
        wins = (rows >= drawing.first_wide) | (owners[blocks] < drawing.first_wide)
        owners[blocks[wins]] = -1
        np.maximum.at(owners, blocks[wins], rows[wins].astype(np.int32))
        return rows, owners, samples

    def _answers(self) -> dict[int, NDArray[np.int16]]:
        answers = self._labeling.commonest[self._span].astype(np.int16)
        if self.has_page:
            answers[self._following() - self._span.start] = FOLLOW_MAP
        starts = self._analysis.faces.starts - self._span.start
        return {k: answers[starts[k] : starts[k + 1]].copy() for k in self._pieces}

    def _following(self) -> Ints:
        """The faces that the page has at least as right as one label would."""
        drawing, labeling, (edged, _, samples) = self._maker.drawing, self._labeling, self._laid_out

        def share_of(rows: Ints) -> Floats:
            """Of each of the drawing's faces."""
            counts = np.bincount(drawing.row_faces.take(rows), minlength=len(drawing.faces))
            return np.asarray(counts / np.maximum(drawing.counts, 1))

        wholes = labeling.commonest[drawing.faces].take(drawing.row_faces.take(edged))
        as_whole = share_of(edged[wholes != labeling.labels.take(samples.take(edged))])
        on_page = share_of(self._wrong_rows())
        follows = (drawing.counts > 0) & (on_page <= as_whole + _WHOLE_GAIN)
        return np.asarray(drawing.faces[follows & ~self._crowded(on_page > _LOST, as_whole > 0)])

    def _wrong_rows(self) -> Ints:
        """Those whose block shows another label. Near an edge, color will put it right."""
        drawing, (_, owners, samples) = self._maker.drawing, self._laid_out
        labels, edges = np.append(self._labeling.labels, np.uint8(0)), self._labeling.edges
        own = samples.take(drawing.stacked)
        given = labels.take(samples.take(owners.take(drawing.blocks.take(drawing.stacked))))
        off = np.flatnonzero((given != labels.take(own)) & (own >= 0))
        near = edges.rows[own[off]]
        excused = near >= 0
        excused[excused] = (edges.labels[near[excused]] == given[off[excused], None]).any(axis=1)
        return drawing.stacked[off[~excused]]

    def _crowded(self, has_lost: Flags, is_mixed: Flags) -> Flags:
        """The faces of islands that are one part each and lie where parts overlap, as on a palette.

        Even those that the page has right would show specks of their neighbors, since a face
        reaches a little past its blocks.
        """
        if not has_lost.any():
            return has_lost
        drawing, answers = self._maker.drawing, self._labeling.commonest[self._span]
        islands = renumbered(self._analysis.faces.islands[self._span])
        drawn = islands[drawing.faces - self._span.start]
        disputed = np.zeros(drawing.shape, bool)
        disputed.flat[drawing.blocks[has_lost.repeat(drawing.counts)]] = True
        near = grown(disputed, ~disputed, MARGIN).take(drawing.blocks)
        some_label = np.zeros(islands.max() + 1, answers.dtype)
        some_label[islands] = answers
        is_crowded = np.zeros(len(some_label), bool)
        is_crowded[drawn.take(drawing.row_faces[near])] = True
        is_crowded[drawn[is_mixed]] = is_crowded[islands[answers != some_label[islands]]] = False
        return np.asarray(is_crowded[drawn])


def _tints(piece: ModelPiece) -> Floats:
    """What each face multiplies the texture by."""
    if piece.vertex_colors is None:
        return np.broadcast_to(np.array(piece.factor, np.float32), (len(piece.triangles), 3))
    return np.asarray(piece.vertex_colors[..., :3].mean(axis=1) * piece.factor)
