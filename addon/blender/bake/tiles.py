"""An input's sources, which are read when they are needed and let go soon after."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from ...cache import Recent
from ...stack.recolor import Source

Fixed = Mapping[str, tuple[float, ...]]


@dataclass(frozen=True, eq=False)
class Tiles(Mapping[int, Source]):
    """By UDIM number; an ordinary image has only the first. Listing the numbers reads nothing."""

    numbers: tuple[int, ...]
    read: Callable[[int], Source]
    kept: Recent[Source] | None = None  # Shared by a whole bake. None where reading is free.
    fixed: Fixed = field(default_factory=dict)  # What the object sets, on top of what is read.

    __eq__, __hash__ = object.__eq__, object.__hash__  # A Mapping would compare all the pixels.

    @classmethod
    def of(cls, sources: Mapping[int, Source]) -> "Tiles":
        return cls(tuple(sources), sources.__getitem__)

    def __getitem__(self, tile: int) -> Source:
        if self.kept is None:
            return self.read(tile)
        return self.kept.get((self, tile), lambda: self.read(tile))

    def __iter__(self) -> Iterator[int]:
        return iter(self.numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def with_fixed(self, fixed: Fixed) -> "Tiles":
        def read(tile: int) -> Source:
            source = self[tile]
            return replace(source, fixed={**source.fixed, **fixed})

        return replace(self, read=read, fixed={**self.fixed, **fixed})
