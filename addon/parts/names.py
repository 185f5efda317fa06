"""Names for parts, from what the artist called objects and materials, or from their place."""

import re
from collections.abc import Sequence

from .arrays import Floats

_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# What programs call things by default, and what tells only the copies of one thing apart.
_EMPTY = """
    material materials mat mtl mesh object obj geo geometry node group grp default untitled none
    cube plane sphere icosphere cylinder cone circle torus grid poly surface shape primitive
    lambert phong blinn standard sg shader texture tex colormap atlas palette diffuse albedo base
    color lod low high lp hp sm sk mi copy instance model scene root scan
    left right front back rear fl fr rl rr bl br
"""
_EMPTY_WORDS = frozenset(_EMPTY.split())


def telling_words(name: str) -> list[str]:
    """'Barbarian_ArmLeft.001' gives Barbarian and Arm."""
    words = _WORD.findall(_CAMEL_HUMP.sub(" ", name))
    kept = (w for w in words if w.lower() not in _EMPTY_WORDS and (len(w) > 1 or not w.isascii()))
    return [word.capitalize() for word in kept]


def short_names(names: Sequence[str]) -> list[str]:
    """The telling words of each name, less a first word that most of them start with."""
    words = [telling_words(name) for name in names]
    distinct = {tuple(each) for each in words if each}
    firsts = [each[0] for each in distinct]
    common = {first for first in firsts if firsts.count(first) > max(len(distinct) / 2, 1)}
    return [" ".join(each[1:] if each[1:] and each[0] in common else each) for each in words]


def place_word(center: Floats, is_image: bool) -> str:
    """For a place given from -1 to 1 along each axis. A model faces -Y, as in Blender."""
    sides = [("Left", "Right"), ("Top", "Bottom") if is_image else ("Front", "Back")]
    sides.append(("Bottom", "Top"))
    axis = int(abs(center).argmax())
    return sides[axis][int(center[axis] > 0)] if abs(center[axis]) > 0.25 else "Middle"


def numbered(names: Sequence[str]) -> list[str]:
    """With 2, 3 and so on after a name that came before."""
    counts = [names[: k + 1].count(name) for k, name in enumerate(names)]
    return [f"{name} {n}" if n > 1 else name for name, n in zip(names, counts, strict=True)]
