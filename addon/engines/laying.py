"""How a material's texture lies on its mesh."""

from math import isfinite
from typing import NamedTuple

from ..errors import ColorwayError

EXTENSIONS = ("REPEAT", "EXTEND", "CLIP", "MIRROR")
Row = tuple[float, float, float]
IDENTITY = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))


class Laying(NamedTuple):
    """The source, its masks, dither and grain all lie at the mapped UV."""

    mapping: tuple[Row, Row] = IDENTITY  # Each times (u, v, 1). UV counts from the bottom left.
    extension: str = "REPEAT"  # As on Blender's Image Texture node. Masks always repeat.
    uv_index: int = 0  # Which of the mesh's UV maps.
    two_sided: bool = False
    cutoff: float = 0.0  # Alpha below this is discarded, and the rest is opaque. 0 for none.


def check_laying(name: str, laying: Laying, pick: str) -> None:
    if laying.extension not in EXTENSIONS:
        raise ColorwayError(
            f"Unknown extension {laying.extension!r}; use one of {', '.join(EXTENSIONS)}"
        )
    if not all(map(isfinite, (*laying.mapping[0], *laying.mapping[1], laying.cutoff))):
        raise ColorwayError(f"{name}: its mapping or alpha cutoff is not a finite number")
    if laying.uv_index not in (0, 1):
        raise ColorwayError(
            f"{name}: its texture uses UV map {laying.uv_index + 1}, and a game shader can read "
            "only the first two; bake its colorways instead"
        )
    if laying.uv_index == 1 and pick == "uv":
        raise ColorwayError(
            f"{name}: its texture uses the second UV map, which cannot also carry the colorway's "
            "number; pick by instance or by vertex color"
        )
