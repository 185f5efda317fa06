"""Spreads numpy work over the cores. The work must never touch bpy."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
R = TypeVar("R")

# More threads than this only queue for the interpreter lock and for memory.
WORKERS = min(os.cpu_count() or 1, 8)
# Texels at a time: few enough for the cache, and enough that threads seldom wait for Python.
TILE = 1 << 17
_PREFIX = "colorway-worker"
_pools: list["Executor"] = []  # Those of `in_background`.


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
def in_background() -> Iterator[Callable[[Callable[[], object], float], None]]:
    """Gives a function that queues work, which one other thread does in order.

    The function also takes a weight, and waits until the queue has room: it holds a weight of 1, or
    one piece of any weight. An error in the work stops all later work. It is raised by a later
    call, or at the end, which waits for the work.
    """
    from concurrent.futures import Future, ThreadPoolExecutor

    pool, queued = ThreadPoolExecutor(1), deque[tuple[Future[object], float]]()

    def unless_failed(before: list[Future[object]], work: Callable[[], object]) -> object:
        for each in before:
            each.result()
        return work()

    def start(work: Callable[[], object], weight: float) -> None:
        while queued and (queued[0][0].done() or weight + sum(k for _, k in queued) > 1):
            queued.popleft()[0].result()
        queued.append((pool.submit(unless_failed, [k for k, _ in queued], work), weight))

    _pools.append(pool)
    try:
        yield start
        for each, _ in queued:
            each.result()
    finally:
        _pools.remove(pool)
        pool.shutdown(cancel_futures=True)


def wait_for_background() -> None:
    """Until all work that was queued by `in_background` has ended."""
    for pool in _pools:
        pool.submit(object).result()
