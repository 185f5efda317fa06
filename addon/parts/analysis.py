"""Everything that is worked out once for a model."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import TypeVar, cast

import numpy as np

from ..cache import Recent
from .arrays import Floats, Ints, least_in_groups, means
from .mesh import ModelFaces, faces_of
from .model import Model
from .samples import Samples, exposure, links_of, samples_of, twins_of
from .things import RegionTraits, things_of, traits_of
from .tree import MergeTree, merge_tree

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Analysis:
    """Holds on to the model's arrays, which must not change while it is in use."""

    model: Model
    faces: ModelFaces
    samples: Samples
    links: tuple[Ints, Ints]
    tree: MergeTree
    traits: RegionTraits
    things: Ints  # Of each region.
    _known: dict[int, Recent[tuple[float, object]]] = field(default_factory=dict, init=False)

    def remembered(
        self, key: Hashable, make: Callable[[], T], most: int = 1024, weight: float = 1
    ) -> T:
        """What `make` gave for this key before, so callers must not change it.

        Values that are asked for with the same `most` are kept in one `Recent` of that size.
        """
        known = self._known.setdefault(most, Recent(most, weight=itemgetter(0)))
        return cast("T", known.get(key, lambda: (weight, make()))[1])

    @cached_property
    def sample_things(self) -> Ints:
        return self.things[self.tree.regions][self.tree.patches]

    @cached_property
    def seen(self) -> Floats:
        """Each sample's share of what shows from outside."""
        seen = exposure(self.samples)
        return np.asarray(seen / seen.sum())

    @cached_property
    def patch_centers(self) -> Floats:
        count = len(self.tree.graph.nodes)
        return means(self.tree.patches, self.samples.positions, self.samples.areas, count)

    @cached_property
    def twin_patches(self) -> tuple[Ints, Ints]:
        """Pairs of patches that mostly show the same texels."""
        patches, count = self.tree.patches, len(self.tree.regions)
        pair = np.sort(patches[np.array(twins_of(self.model, self.samples))], axis=0)
        keys, votes = np.unique(pair[0] * count + pair[1], return_counts=True)
        one, other = keys // count, keys % count
        sizes = np.bincount(patches)
        kept = votes > 0.2 * np.minimum(sizes[one], sizes[other]) + 1
        return one[kept], other[kept]

    @cached_property
    def face_samples(self) -> Ints:
        """A sample on each face, or -1 if it has no area or is transparent."""
        spots = self.samples.spots
        firsts = np.flatnonzero(np.diff(spots.faces, prepend=-1))
        found = np.full(len(self.faces.areas), -1)
        found[spots.faces[firsts]] = spots.samples[firsts]
        return found


def analyze(model: Model) -> Analysis:
    model = model.unshaded()
    faces = faces_of(model)
    samples = samples_of(model, faces)
    links = links_of(samples)
    tree = merge_tree(model, samples, links)
    traits = traits_of(model, samples, tree)
    return Analysis(model, faces, samples, links, tree, traits, things_of(traits))


def sample_points(analysis: Analysis, chosen: Ints | slice = slice(None)) -> Floats:
    """Where each sample is (n, 3), in world space or in pixels."""
    samples, faces = analysis.samples, analysis.faces
    positions = samples.spots.positions[samples.middles[chosen]]
    return positions.astype(np.float64) * faces.scale + faces.origin


def commonest_on_faces(analysis: Analysis, labels: Ints) -> Ints:
    spots = analysis.samples.spots
    own = labels[spots.samples]
    found = labels[analysis.face_samples] * (analysis.face_samples >= 0)
    mixed = np.zeros(len(found), bool)
    mixed[spots.faces[own != found[spots.faces]]] = True
    chosen = mixed[spots.faces]
    keys, votes = np.unique(spots.faces[chosen] << 8 | own[chosen], return_counts=True)
    winners = least_in_groups(keys >> 8, -votes.astype(float), len(found))
    found[mixed] = keys[winners[mixed]] & 255
    return found.astype(np.uint8)
