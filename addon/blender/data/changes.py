"""Tells the rest of the add-on about edits, so that no caller has to remember to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bpy.types import ID, NodeTree

# Told of each data-block on which the user edits one of our properties.
listeners: list[Callable[[ID], None]] = []
# Told of the node trees that our own code has edited, by their `as_pointer()`.
followers: list[Callable[[set[int]], None]] = []
_edited: set[int] = set()
_depth = 0
_quiet = 0


@contextmanager
def edit(*trees: NodeTree | None) -> Iterator[None]:
    """Code that changes layers runs inside this. What is derived from them follows at the end.

    Edits nest, and only the outermost one ends in that work. So a function of many steps can use
    `@edit()` to be quicker, and is still right without it.
    """
    global _depth
    if not _quiet:
        _edited.update(tree.as_pointer() for tree in trees if tree)
    _depth += 1
    try:
        yield
    finally:
        _depth -= 1
        if _edited and not _depth:
            edited = set(_edited)
            _edited.clear()
            for follower in followers:
                follower(edited)


@contextmanager
def quietly() -> Iterator[None]:
    """Changes made here are no edits to react to: they are derived, or will be undone."""
    global _quiet
    _quiet += 1
    try:
        yield
    finally:
        _quiet -= 1


def is_quiet() -> bool:
    return _quiet > 0


def set_changed(owner: object, name: str, value: object) -> None:
    """Only if it differs, since Blender updates all that depends on a property that is set."""
    if getattr(owner, name) != value:
        setattr(owner, name, value)
