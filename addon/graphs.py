"""Which nodes of a graph hang together."""

import numpy as np
from numpy.typing import NDArray


def components(
    count: int, first: NDArray[np.integer], second: NDArray[np.integer]
) -> NDArray[np.intp]:
    """Numbers the connected components of a graph."""
    roots = np.arange(count)
    while len(first):
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        first, second = roots[first], roots[second]
        apart = first != second
        first, second = first[apart], second[apart]
    return np.asarray((np.cumsum(roots == np.arange(count)) - 1)[roots])
