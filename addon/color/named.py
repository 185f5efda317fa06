"""A color with the name that a palette gives it."""

from typing import NamedTuple

from .colors import Color


class NamedColor(NamedTuple):
    color: Color
    name: str = ""
