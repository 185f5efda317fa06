"""Tells the rest of the add-on about edits, so that no caller has to remember to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# Told of each group whose settings the user edits.
listeners: list[Callable[[Any], None]] = []


_quiet = 0


@contextmanager
def quietly() -> Iterator[None]:
    """Our own changes are not edits to react to."""
    global _quiet
    _quiet += 1
    try:
        yield
    finally:
        _quiet -= 1


def is_quiet() -> bool:
    return _quiet > 0
