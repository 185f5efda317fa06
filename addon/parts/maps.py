"""Turns labels into what a shader or a bake reads: a map for texels, and a number for each face."""

import hashlib
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..color.islands import grown
from ..color.triangles import texels_at
from .analysis import Analysis, commonest_on_faces
from .arrays import Flags, Floats, Ints
from .drawing import MARGIN, Drawing
from .edges import Edges, edges_of
from .model import ModelPiece
from .pages import PageMaker

FOLLOW_MAP = -1

_WHOLE_GAIN = 0.01  # A face gets one label if that puts this share of it right.
_LOST = 0.04  # With more of it wrong on the page, a face has lost its texels to another.
_KEPT_DRAWINGS = 6  # Each takes some 30 MB.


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


def part_maps(analysis: Analysis, labels: Ints, material: int) -> "PartMaps":
    """For the pieces whose `material_number` is `material`. `labels` is what `locate` gave."""
    return PartMaps(Labeling(analysis, labels), material)


class PartMaps:
    """Where the parts are on one material. Each thing is worked out once it is asked for."""

    def __init__(self, labeling: Labeling, material: int) -> None:
        self._labeling, self._analysis, self._material = labeling, labeling.analysis, material
        pieces = self._analysis.model.pieces
        self._pieces = {k: p for k, p in enumerate(pieces) if p.material_number == material}
        self._uvs = {k: p.uv for k, p in self._pieces.items() if p.uv is not None and len(p.uv)}
        self._texture = pieces[min(self._uvs)].texture if self._uvs else None
        self.has_page = self._texture is not None
        own = labeling.labels[np.isin(self._analysis.samples.pieces, list(self._pieces))]
        self.has_parts = bool(own.any())
        # Equal, for one analysis, while the maps are.
        self.key = f"{material} {hashlib.sha1(own.data).hexdigest()}"

    @cached_property
    def faces(self) -> dict[int, NDArray[np.int16]]:
        """By piece, for each triangle: FOLLOW_MAP, or the whole face's label, which may be 0."""
        return self._analysis.remembered(("faces", self.key), self._answers, 128)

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
        def make() -> PageMaker:
            starts, texture = self._analysis.faces.starts, self._texture
            assert texture is not None
            faces = np.concatenate([np.arange(starts[k], starts[k + 1]) for k in self._uvs])
            uv, size = np.concatenate(list(self._uvs.values())), texture.shape[1::-1]
            tints = np.zeros((starts[-1], 3), np.float32)
            tints[faces] = np.concatenate([_tints(self._pieces[k]) for k in self._uvs])
            return PageMaker(Drawing(self._analysis, faces, uv, (size[0], size[1])), texture, tints)

        return self._analysis.remembered(("maker", self._material), make, _KEPT_DRAWINGS)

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
        answers, starts = self._labeling.commonest.astype(np.int16), self._analysis.faces.starts
        if self.has_page:
            answers[self._following()] = FOLLOW_MAP
        return {k: answers[starts[k] : starts[k + 1]].copy() for k in self._pieces}

    def _following(self) -> Flags:
        """The faces that the page has at least as right as one label would."""
        drawing, labeling, (edged, _, samples) = self._maker.drawing, self._labeling, self._laid_out
        totals = np.zeros(len(labeling.commonest), np.intp)
        totals[drawing.faces] = drawing.counts

        def share_of(faces: Ints) -> Floats:
            return np.bincount(faces, minlength=len(totals)) / np.maximum(totals, 1)

        on = drawing.row_faces[edged]
        as_whole = share_of(on[labeling.commonest[on] != labeling.labels[samples[edged]]])
        on_page = share_of(drawing.row_faces[self._wrong_rows()])
        follows = (totals > 0) & (on_page <= as_whole + _WHOLE_GAIN)
        return np.asarray(follows & ~self._crowded(on_page > _LOST, as_whole > 0))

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
        drawing, islands = self._maker.drawing, self._analysis.faces.islands
        disputed = np.zeros(drawing.shape, bool)
        disputed.flat[drawing.blocks[has_lost[drawing.faces].repeat(drawing.counts)]] = True
        near = grown(disputed, ~disputed, MARGIN).take(drawing.blocks)
        answers = self._labeling.commonest
        some_label = np.zeros(islands.max() + 1, answers.dtype)
        some_label[islands] = answers
        is_crowded = np.zeros(len(some_label), bool)
        is_crowded[islands.take(drawing.row_faces[near])] = True
        is_crowded[islands[is_mixed | (answers != some_label[islands])]] = False
        return np.asarray(is_crowded[islands])


def _tints(piece: ModelPiece) -> Floats:
    """What each face multiplies the texture by."""
    if piece.vertex_colors is None:
        return np.broadcast_to(np.array(piece.factor, np.float32), (len(piece.triangles), 3))
    return np.asarray(piece.vertex_colors[..., :3].mean(axis=1) * piece.factor)
