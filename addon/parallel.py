"""Spreads numpy work over the cores. The work must never touch bpy."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# More threads than this only queue for the interpreter lock and for memory.
WORKERS = min(os.cpu_count() or 1, 8)
# Texels at a time: few enough for the cache, and enough that threads seldom wait for Python.
TILE = 1 << 17
_PREFIX = "colorway-worker"


def each(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`work` for every item, in order. All threads have ended when it returns."""
    if len(items) < 2 or threading.current_thread().name.startswith(_PREFIX):
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(WORKERS, _PREFIX) as pool:
        return list(pool.map(work, items))


def in_parts(work: Callable[[slice], R], count: int, size: int = TILE) -> list[R]:
    return each(work, [slice(k, min(k + size, count)) for k in range(0, count, size)])


@contextmanager
def one_behind() -> Iterator[Callable[[Callable[[], object]], None]]:
    """Gives a function that starts work beside its caller, once the work before it has ended.

    An error in the work is raised by the next call, or at the end, which waits for the last work.
    """
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(object)

        def start(work: Callable[[], object]) -> None:
            nonlocal running
            running.result()
            running = pool.submit(work)

        yield start
        running.result()
