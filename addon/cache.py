"""A cache that cannot grow without end."""

from collections.abc import Callable, Hashable
from types import GenericAlias
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Keeps the `most` values that were asked for last, and tells `drop` of each that goes.

    A value can count as a fraction of one, by its `weight`, so that more small ones are kept.
    """

    # Not Generic's own, which caches each `Recent[X]` for good. That keeps X's module, and so bpy,
    # alive past Python's exit, and Blender 4.5 as a module then hangs.
    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]

    def __init__(
        self,
        most: int,
        drop: Callable[[T], None] = lambda value: None,
        weight: Callable[[T], float] = lambda value: 1,
    ) -> None:
        self.most, self.drop, self._weight = most, drop, weight
        self._values: dict[Hashable, tuple[Hashable, T]] = {}
        self._load = 0.0

    def get(self, key: Hashable, make: Callable[[], T], version: Hashable = None) -> T:
        """A new `version` takes the place of the old one."""
        if key in self._values and self._values[key][0] != version:
            self.drop(self._pop(key))
        if not (found := self._values.pop(key, None)):
            found = version, make()
            self._load += min(self._weight(found[1]), 1)
        self._values[key] = found
        while self._load > self.most:
            self.drop(self._pop(next(iter(self._values))))
        return found[1]

    def take(self, key: Hashable) -> T | None:
        """Out of the cache, without telling `drop`."""
        return self._pop(key) if key in self._values else None

    def _pop(self, key: Hashable) -> T:
        _, value = self._values.pop(key)
        self._load -= min(self._weight(value), 1)
        return value

    def clear(self) -> None:
        for key in list(self._values):
            self.drop(self._pop(key))

    def __len__(self) -> int:
        return len(self._values)
