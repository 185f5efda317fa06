"""What an export holds, whatever the engine."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..color.pixels import Picture, is_opaque
from ..errors import ColorwayError
from ..files.file_names import safe_name
from ..formula.graph import Graph, Step
from ..stack.method import Layer
from ..stack.params import socket_values
from ..stack.program import SOURCE, Options, Program, compile_colorways, prefix
from ..stack.recolor import Source, completed
from .textures import Lookup, Texture

Floats = NDArray[np.float32]
Stack = Sequence[Layer]
LOOKS = "cw_looks"  # The table of each colorway's look and its row there.
_FILTERED = Options(filtered=True)


class Uniform(NamedTuple):
    name: str
    value: Floats
    tip: str


@dataclass(frozen=True)
class Look:
    """Colorways that one formula can hold. Another blend mode, say, needs another look."""

    members: list[int]
    graph: Graph
    constants: dict[str, Floats]
    feeds: dict[str, str]  # The inputs that each instance fills, and the kind of each.


@dataclass(frozen=True)
class Plan:
    stem: str
    colorways: list[str]
    looks: list[Look]
    uniforms: list[Uniform]  # Sockets that are the same in all colorways.
    feeds: dict[str, int]  # The numbers that each instance has besides its colorway, and defaults.
    source: Texture
    factor: tuple[float, float, float]
    images: list[Texture]
    lookup: Lookup
    transparent: bool
    pick: str

    @property
    def textures(self) -> list[Texture]:
        return [self.source, *self.images]

    @property
    def blended(self) -> list[str]:
        """The textures that the shader must filter itself: colors that are combined with colors."""
        steps = (step for look in self.looks for step in look.graph.steps if step.op == "sample")
        colors = {step.detail.image for step in steps if not step.detail.raw} - {SOURCE}
        names = colors | {SOURCE} if colors else colors
        return [t.name for t in self.textures if t.name in names and t.encoded and t.filtered]


def make_plan(
    name: str, source: Source, named: Mapping[str, Stack], pick: str, pixelated: bool, opaque: bool
) -> Plan:
    if not 1 <= len(named) <= limits.COLORWAYS:
        raise ColorwayError(
            f"{name}: an export holds 1 to {limits.COLORWAYS} colorways, not {len(named)}"
        )
    if source.varying:
        raise ColorwayError(f"{name}: its colors depend on the mesh, so it can only be baked")
    stacks = [completed(layers, [source]) for layers in named.values()]
    used = [layer for layers in stacks for layer in layers if layer.enabled]
    pictures: dict[Picture, str] = {}
    tables: dict[str, Floats] = {}
    looks = []
    groups = _groups(stacks)
    for number, members in enumerate(groups):
        start = f"look{number + 1}_" if len(groups) > 1 else ""
        looks.append(_look(members, stacks, start, tables, pictures))
    if len(looks) > 1:
        tables[LOOKS] = _look_table(groups)
    filtered = not (pixelated or any(layer.method.reads_codes for layer in used))
    images = {name: picture.pixels() for picture, name in pictures.items()}
    changes_alpha = any(layer.changes_alpha for layer in used)
    return Plan(
        safe_name(name),
        list(named),
        looks,
        _uniforms(looks, stacks),
        {name: _default(look, name) for look in reversed(looks) for name in look.feeds},
        Texture(SOURCE, source.pixels, filtered),
        source.factor,
        # One that matches the source texel for texel is as crisp as that.
        [Texture(n, p, filtered or p.shape != source.pixels.shape) for n, p in images.items()],
        Lookup.of(tables),
        changes_alpha or not (opaque or is_opaque(source.pixels)),
        pick,
    )


def _groups(stacks: Sequence[Stack]) -> list[list[int]]:
    groups: list[list[int]] = []
    for number, stack in enumerate(stacks):
        group = next((group for group in groups if _fit(stacks[group[0]], stack)), None)
        if group is None:
            groups.append([number])
        else:
            group.append(number)
    return groups


def _fit(a: Stack, b: Stack) -> bool:
    if [layer.method for layer in a] != [layer.method for layer in b]:
        return False
    try:  # A layer that is off in both may be on in a third.
        compile_colorways([[layer.changed({"enabled": True}) for layer in each] for each in (a, b)])
    except ColorwayError:
        return False
    return True


def _look(
    members: list[int],
    stacks: Sequence[Stack],
    start: str,
    tables: dict[str, Floats],
    pictures: dict[Picture, str],
) -> Look:
    """Adds its tables and pictures to those of the earlier looks."""
    first = stacks[members[0]]
    program = compile_colorways([_fed_alike(stacks[k], first) for k in members], _FILTERED)
    tables |= {f"cw_{start}{name}": table for name, table in program.tables.items()}
    images = {name: pictures.setdefault(p, start + name) for name, p in program.images.items()}
    feeds = {
        prefix(position) + socket: kind
        for position, layer in enumerate(first)
        for socket, (kind, _) in layer.method.feeds(layer.values).items()
        if prefix(position) + socket in program.uniforms
    }
    return Look(members, _renamed(program, f"cw_{start}", images), program.uniforms, feeds)


def _fed_alike(stack: Stack, first: Stack) -> list[Layer]:
    """A socket that the scene fills must stay an input, rather than go in a table."""
    return [
        layer.changed({socket: model.values[socket] for socket in model.method.feeds(model.values)})
        for layer, model in zip(stack, first, strict=True)
    ]


def _renamed(program: Program, start: str, images: Mapping[str, str]) -> Graph:
    def renamed(step: Step) -> Step:
        if step.op in ("texel", "nearest"):
            return step._replace(detail=start + step.detail)
        if step.op == "sample" and step.detail.image != SOURCE:
            return step._replace(detail=step.detail._replace(image=images[step.detail.image]))
        return step

    return replace(program.graph, steps=tuple(map(renamed, program.graph.steps)))


def _look_table(groups: list[list[int]]) -> Floats:
    table = np.ones((1, sum(map(len, groups)), 4), np.float32)
    for number, members in enumerate(groups):
        table[0, members, 0], table[0, members, 1] = number, range(len(members))
    return table


def _default(look: Look, feed: str) -> int:
    return 0 if look.feeds[feed] == "random" else round(float(look.constants[feed][0]))


def _uniforms(looks: Sequence[Look], stacks: Sequence[Stack]) -> list[Uniform]:
    found: dict[str, set[tuple[str, Hashable]]] = {}
    for stack in stacks:
        for position, layer in enumerate(stack):
            values = {**layer.values, "strength": layer.values["strength"] * layer.enabled}
            for param in layer.method.params.values():
                tip = f"{layer.method.label}: {param.label}"
                for socket, value in socket_values(param, values[param.name]).items():
                    found.setdefault(prefix(position) + socket, set()).add((tip, value))
    read = {name: value for look in looks for name, value in look.constants.items()}
    fed = {name for look in looks for name in look.feeds}
    return [
        Uniform(name, read[name], tip)
        for name, ((tip, _), *others) in found.items()
        if not others and name in read and name not in fed
    ]
