"""What a line sheet says."""

from dataclasses import dataclass, field

from ...color.colors import Color, to_hex


@dataclass(frozen=True)
class Chip:
    """One part of the model, in one colorway."""

    part: str
    color: Color
    color_name: str
    finish: str = ""  # Empty where the material's own stays.
    is_under_paint: bool = False  # Whether it is one of the parts of the paint before it.

    @property
    def hex(self) -> str:
        return to_hex((*self.color[:3], 1.0)).upper()


@dataclass(frozen=True)
class Card:
    """One colorway."""

    name: str
    chips: list[Chip]
    pictures: dict[str, bytes] = field(default_factory=dict)  # WebP files, by the view's name.
