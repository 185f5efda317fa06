"""The cache, by its former name."""

from ...cache import Recent

__all__ = ["Recent"]
