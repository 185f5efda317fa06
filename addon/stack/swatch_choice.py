"""What Generate may make of one swatch. A locked swatch is fixed, whatever its choice."""

from typing import NamedTuple

from ..color.named import NamedColor

AUTO, FREE, NEUTRAL, SAME, OWN = "auto", "free", "neutral", "same", "own"
READY_LISTS = ("skin", "hair", "wood", "leather", "metal")


class SwatchChoice(NamedTuple):
    kind: str = AUTO  # One of the words above. AUTO is guessed from the name, color and place.
    same_as: int | None = None  # For SAME: the other swatch's id.
    colors: tuple[NamedColor, ...] = ()  # For OWN.
