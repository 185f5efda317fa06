"""A cache that cannot grow without end."""

from collections.abc import Callable, Hashable
from types import GenericAlias
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Keeps the `most` values that were asked for last, and tells `drop` of each that goes."""

    # Not Generic's own, which caches each `Recent[X]` for good. That keeps X's module, and so bpy,
    # alive past Python's exit, and Blender 4.5 as a module then hangs.
    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]

    def __init__(self, most: int, drop: Callable[[T], None] = lambda value: None) -> None:
        self.most, self.drop = most, drop
        self._values: dict[Hashable, tuple[Hashable, T]] = {}

    def get(self, key: Hashable, make: Callable[[], T], version: Hashable = None) -> T:
        """A new `version` takes the place of the old one."""
        if key in self._values and self._values[key][0] != version:
            self.drop(self._values.pop(key)[1])
        found = self._values.pop(key, None) or (version, make())
        self._values[key] = found
        if len(self._values) > self.most:
            self.drop(self._values.pop(next(iter(self._values)))[1])
        return found[1]

    def clear(self) -> None:
        while self._values:
            self.drop(self._values.popitem()[1][1])

    def __len__(self) -> int:
        return len(self._values)
