"""Groups regions into *things*: both shoes, four tires, a face and its hands."""

from dataclasses import dataclass

import numpy as np

from . import tuning
from .arrays import Flags, Floats, Ints, least_in_groups, lengths, means, renumbered
from .model import Model
from .names import telling_words
from .samples import Samples, texture_cells
from .tree import MergeTree, grayness, look_gaps

_MOST_COMPARED = 300  # The other regions, all tiny, join the one of these that is most like them.
_MOST_CHAINED = 40
_UV_CELLS = 48
_AT_ONCE = 500
_DARKEST = 0.1  # The share of the surface that counts as its darkest.


@dataclass(frozen=True, eq=False)
class RegionTraits:
    """What regions are compared by, with a row for each."""

    areas: Floats
    looks: Floats
    variances: Floats
    shapes: Floats  # Sizes that stay the same when a region is moved, turned or mirrored.
    lows: Floats  # Of the bounding box.
    highs: Floats
    pale: Floats  # From 0 among the model's darkest areas to 1 well above them.
    shells: Ints
    materials: Ints
    objects: Ints  # Objects whose names say the same have one number.
    overlaps: Floats  # How far two of the largest regions share texels. Then a row of zeros.
    ranks: Ints  # Each region's row in `overlaps`.
    far_cost: float

    def costs(self, some: Ints, others: Ints, panels: bool = True) -> Floats:
        """Of taking each of `some` and each of `others` for one thing. Below 1, they are.

        `panels` allows for a white body that dark lines cut into several regions.
        """
        one, other = some[:, None], others[None]
        variances = (self.variances[one] + self.variances[other]) / 2
        gap = look_gaps(self.looks[one], self.looks[other], variances)
        same_material = self.materials[one] == self.materials[other]
        overlap = self.overlaps[self.ranks[one], self.ranks[other]]
        twins = np.maximum(
            tuning.SAME_TEXELS * overlap * same_material, self._congruent(one, other)
        )
        gray = grayness(self.looks)
        space = np.maximum(self.lows[one] - self.highs[other], self.lows[other] - self.highs[one])
        both_gray = np.minimum(gray[one], gray[other])
        if panels:
            same_shell = self.shells[one] == self.shells[other]
            both_gray *= 1 - same_shell * np.minimum(self.pale[one], self.pale[other])
        apart = tuning.APART + tuning.APART_GRAY * both_gray
        apart += self.far_cost * lengths(np.maximum(space, 0))
        costs = tuning.ALIKE_GAP * gap * (1 - tuning.TWIN_GAP * twins) + apart * (1 - twins)
        return np.asarray(costs + tuning.ALIKE_MATERIAL * ~same_material)

    def strangers(self, some: Ints, others: Ints) -> Floats:
        """1 for gray regions of different shapes on objects with different names, down to 0."""
        one, other = some[:, None], others[None]
        differ = self.objects[one] != self.objects[other]
        gray = grayness(self.looks)
        both_gray: Floats = np.minimum(gray[one], gray[other])
        return both_gray * differ * (1 - self._congruent(one, other))

    def _congruent(self, one: Ints, other: Ints) -> Floats:
        sizes = self.shapes[one], self.shapes[other]
        misfit = lengths(sizes[0] - sizes[1]) / (lengths(sizes[0] + sizes[1]) / 2 + 1e-12)
        return np.maximum(1 - (misfit / tuning.SAME_SHAPE) ** 2, 0)


def traits_of(model: Model, samples: Samples, tree: MergeTree) -> RegionTraits:
    graph = tree.graph.joined(tree.regions)
    regions, count = tree.regions[tree.patches], len(graph.nodes)
    lows, highs = np.full((3, count), np.inf), np.full((3, count), -np.inf)
    for low, high, values in zip(lows, highs, samples.positions.T, strict=True):
        np.minimum.at(low, regions, values)
        np.maximum.at(high, regions, values)
    pieces = _commonest(regions, samples.pieces, samples.areas)
    lighter = graph.looks[:, 0] - np.quantile(samples.looks[:, 0], _DARKEST)
    names = [" ".join(telling_words(piece.object_name)) for piece in model.pieces]
    ranks = np.argsort(np.argsort(-graph.areas, kind="stable")).clip(max=_MOST_COMPARED)
    return RegionTraits(
        areas=graph.areas,
        looks=graph.looks,
        variances=graph.variances,
        shapes=_shapes(samples, regions, graph.areas),
        lows=lows.T,
        highs=highs.T,
        pale=(lighter - tuning.PALE).clip(0, 1),
        shells=_commonest(regions, samples.shells, samples.areas),
        materials=np.array([piece.material_number for piece in model.pieces])[pieces],
        objects=np.unique(names, return_inverse=True)[1][pieces],
        overlaps=_overlaps(model, samples, ranks[regions]),
        ranks=ranks,
        far_cost=tuning.APART_FAR_IMAGE if model.is_image else tuning.APART_FAR,
    )


def things_of(traits: RegionTraits) -> Ints:
    """The thing that each region belongs to."""
    order = np.argsort(-traits.areas, kind="stable")
    large = order[:_MOST_COMPARED]
    things = np.arange(len(order))
    things[large] = large[_clustered(traits, large)]
    for start in range(_MOST_COMPARED, len(order), _AT_ONCE):
        some = order[start : start + _AT_ONCE]
        costs = traits.costs(some, large)
        nearest: Ints = large[costs.argmin(axis=1)]
        is_near: Flags = costs.min(axis=1) < 1
        things[some[is_near]] = things[nearest[is_near]]
    return renumbered(things)


def goes_with(traits: RegionTraits, regions: Ints, refused: Ints, clicked: Ints) -> Flags:
    """Whether each region is more like `refused` than `clicked`, directly or by way of others."""
    near, far = (traits.costs(regions, each, False).min(axis=1) for each in (clicked, refused))
    near = np.minimum(near, 1)  # A car's other panels stay when one is refused.
    # A tie is refused, so that one click on a second tire drops the third and fourth too.
    least, goes = np.minimum(near, far - tuning.TIE), far - tuning.TIE < near
    waiting = ~np.isin(regions, np.append(refused, clicked))
    large = np.argsort(-traits.areas[regions], kind="stable")[:_MOST_CHAINED]
    table = dict(zip(large, traits.costs(regions[large], regions, False), strict=True))
    for _ in range(int(waiting[large].sum())):
        nearest = large[np.where(waiting[large], least[large], np.inf).argmin()]
        waiting[nearest] = False
        costs = table[nearest]
        nearer = waiting & (costs < least)
        least[nearer], goes[nearer] = costs[nearer], goes[nearest]
    return np.asarray(goes)


def _clustered(traits: RegionTraits, regions: Ints) -> Ints:
    """Average linkage, up to a cost of 1. Gives each region the first row of its group."""
    groups, areas = np.arange(len(regions)), traits.areas[regions]
    tables = np.stack([traits.costs(regions, regions), traits.strangers(regions, regions)])
    np.fill_diagonal(tables[0], np.inf)

    def costs_of(row: int) -> Floats:
        # Sleeves go with their tunic, but a cape is large enough to be a thing beside the hat.
        size = np.minimum(np.minimum(areas[row], areas) / tuning.OWN_OBJECT, 1)
        return np.asarray(tables[0, row] + tuning.APART_OBJECT * size * tables[1, row])

    costs = np.array([costs_of(row) for row in range(len(regions))])
    while True:
        kept, gone = pair = sorted(divmod(int(costs.argmin()), len(costs)))
        if costs[kept, gone] >= 1:
            return groups
        tables[:, kept] = tables[:, :, kept] = np.average(tables[:, pair], 1, areas[pair])
        tables[0, :, gone] = costs[gone] = costs[:, gone] = np.inf
        areas[kept] += areas[gone]
        costs[kept] = costs[:, kept] = costs_of(kept)
        groups[groups == gone] = kept


def _commonest(regions: Ints, values: Ints, areas: Floats) -> Ints:
    """For each region, the value that most of its area has."""
    count = int(values.max()) + 1
    votes, same = np.unique(regions.astype(np.int64) * count + values, return_inverse=True)
    winners = least_in_groups(votes // count, -np.bincount(same, areas), int(regions.max()) + 1)
    return np.asarray(votes[winners] % count)


def _shapes(samples: Samples, regions: Ints, areas: Floats) -> Floats:
    """The spread along each region's own three axes, and the side of a square of its area."""
    centers = means(regions, samples.positions, samples.areas, len(areas))
    offsets = samples.positions - centers[regions]
    products = (offsets[:, :, None] * offsets[:, None]).reshape(-1, 9)
    moments = means(regions, products, samples.areas, len(areas)).reshape(-1, 3, 3)
    spreads = np.sqrt(np.maximum(np.linalg.eigvalsh(moments), 0))
    return np.column_stack([spreads, np.sqrt(areas * tuning.CELLS) * samples.cell / 3])


def _overlaps(model: Model, samples: Samples, ranks: Ints) -> Floats:
    """1 for two regions on the same texels, and 0 if they share none."""
    chosen, cells = texture_cells(model, samples, _UV_CELLS)
    weights = (samples.areas * (ranks < _MOST_COMPARED))[chosen]
    keys = ranks[chosen] * _UV_CELLS**2 + cells
    rows = np.bincount(keys, weights, (ranks.max() + 1) * _UV_CELLS**2).reshape(-1, _UV_CELLS**2)
    rows = np.sqrt(rows / (rows.sum(axis=1, keepdims=True) + 1e-30)).astype(np.float32)
    return np.asarray(rows @ rows.T)
