"""The words that say something in what the artist called objects, materials and bones."""

import re
from collections.abc import Sequence

_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# What programs call things by default, and what tells only the copies of one thing apart.
_EMPTY = """
    material materials mat mtl mesh object obj geo geometry node group grp default untitled none
    cube plane sphere icosphere cylinder cone circle torus grid poly surface shape primitive
    lambert phong blinn standard sg shader texture tex colormap atlas palette diffuse albedo base
    color lod low high lp hp sm sk mi copy instance model scene root scan
    armature rig bone joint jnt def org mch ik fk bip mixamorig twist roll neutral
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


def numbered(names: Sequence[str]) -> list[str]:
    """With 2, 3 and so on after a name that came before."""
    counts = [names[: k + 1].count(name) for k, name in enumerate(names)]
    return [f"{name} {n}" if n > 1 else name for name, n in zip(names, counts, strict=True)]
