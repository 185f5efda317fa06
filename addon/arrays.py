"""The type of a numpy array whose kind of number depends on what it was made from."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
