"""What an export holds, whatever the engine."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..color.pixels import Picture, Pixels, is_opaque
from ..errors import ColorwayError
from ..files.file_names import safe_name
from ..formula.graph import Graph, Step
from ..stack.lookup_texture import Lookup
from ..stack.method import Layer
from ..stack.params import socket_values
from ..stack.program import (
    FINISH,
    SOURCE,
    Options,
    changed_finish_channels,
    compile_colorways,
    prefix,
)
from ..stack.recolor import Source, completed
from .finishes import OwnFinish, finish_textures
from .laying import Laying
from .sprites import SpriteLayout
from .textures import EngineTexture

Floats = NDArray[np.float32]
Layers = Sequence[Layer]
BRANCHES = "cw_branches"  # The table of each colorway's branch and its row there.
PART = "part"  # The kind of feed that says which of a Paint Regions layer's parts a face is.


class Uniform(NamedTuple):
    name: str
    value: Floats
    tip: str


@dataclass(frozen=True)
class Branch:
    """Colorways that one formula can hold. Another blend mode, say, needs another branch."""

    graph: Graph
    finish: Graph | None
    constants: dict[str, Floats]
    feeds: dict[str, str]  # The inputs that each instance fills, and the kind of each.


@dataclass(frozen=True)
class ShaderPlan:
    stem: str
    colorways: list[str]
    branches: list[Branch]
    uniforms: list[Uniform]  # Sockets that are the same in all colorways.
    feeds: dict[str, int]  # The numbers that each instance has besides its colorway, and defaults.
    source: EngineTexture
    factor: tuple[float, float, float]
    images: list[EngineTexture]
    lookup: Lookup
    blends: bool  # Whether the surface can be partly transparent.
    pick: str
    laying: Laying
    destination: Path | None
    stacks: dict[str, Layers]
    finish: OwnFinish  # Empty unless a swatch sets one.
    sprites: tuple[SpriteLayout, ...] = ()

    @property
    def part(self) -> str | None:
        """The one of `feeds` that only a mesh can give."""
        kinds = (feed for branch in self.branches for feed in branch.feeds.items())
        return next((name for name, kind in kinds if kind == PART), None)

    @property
    def has_coat(self) -> bool:
        sets_it = "coat" in changed_finish_channels(*self.stacks.values())
        return bool(self.finish) and (sets_it or self.finish[-1] != 0.0)

    def by_color(self) -> "ShaderPlan":
        """For colors that are not the source's, and so are not in its share maps."""
        plain = {name: [k.without_derived() for k in each] for name, each in self.stacks.items()}
        if plain == self.stacks:
            return self
        source, crisp = Source(self.source.pixels, self.factor), not self.source.filtered
        return make_plan(self.stem, source, plain, self.pick, crisp, not self.blends, self.laying)

    @property
    def textures(self) -> list[EngineTexture]:
        return [self.source, *self.images]

    @property
    def blended(self) -> list[str]:
        """The textures that the shader must filter itself: colors that are combined with colors."""
        steps = (
            step for branch in self.branches for step in branch.graph.steps if step.op == "sample"
        )
        colors = {step.detail.image for step in steps if not step.detail.raw} - {SOURCE}
        names = colors | {SOURCE} if colors else colors
        return [t.name for t in self.textures if t.name in names and t.encoded and t.filtered]


def make_plan(
    name: str,
    source: Source,
    named: Mapping[str, Layers],
    pick: str,
    pixelated: bool,
    opaque: bool,
    laying: Laying = Laying(),
    destination: Path | None = None,
    finish: OwnFinish = (),
) -> ShaderPlan:
    if not 1 <= len(named) <= limits.COLORWAYS:
        raise ColorwayError(
            f"{name}: an export holds 1 to {limits.COLORWAYS} colorways, not {len(named)}"
        )
    stacks = [completed(layers, [source]) for layers in named.values()]
    used = [layer for layers in stacks for layer in layers if layer.enabled]
    finish = finish if changed_finish_channels(*stacks) else ()
    pictures: dict[Picture, str] = {}
    tables: dict[str, Floats] = {}
    branches = _branches(stacks, tables, pictures, bool(finish))
    if len({k for each in branches for k, kind in each.feeds.items() if kind == PART}) > 1:
        raise ColorwayError(
            f"{name}: a mesh can carry the parts of one Paint Regions layer, and several have "
            "parts on shared texels; bake its colorways instead"
        )
    # Share maps hold numbers, which must not be blended, and so have no mipmaps either.
    smooth = {how.image for k in branches for how in k.graph.samplings if not how.closest}
    filtered = not (pixelated or any(layer.method.reads_codes for layer in used))
    own = EngineTexture(SOURCE, source.pixels, filtered, repeats=laying.extension == "REPEAT")
    derived = {v for k in used for n, v in k.pictures.items() if k.method.params[n].derived}
    images = [_image(n, k.pixels(), own, n in smooth, k in derived) for k, n in pictures.items()]
    solid = is_opaque(source.pixels) and laying.extension != "CLIP"
    changes_alpha = any(layer.changes_alpha for layer in used)
    return ShaderPlan(
        safe_name(name),
        list(named),
        branches,
        _uniforms(branches, stacks),
        {name: _default(branch, name) for branch in reversed(branches) for name in branch.feeds},
        own,
        source.factor,
        images + finish_textures(finish),
        Lookup.of(tables),
        laying.cutoff <= 0 and (changes_alpha or not (opaque or solid)),
        pick,
        laying,
        destination,
        dict(zip(named, stacks, strict=True)),
        finish,
    )


def _image(
    name: str, pixels: Pixels, source: EngineTexture, is_smooth: bool, is_derived: bool
) -> EngineTexture:
    # One that matches the source texel for texel is as crisp as that.
    filtered = is_smooth and (source.filtered or pixels.shape != source.pixels.shape)
    return EngineTexture(name, pixels, filtered, source.repeats or not is_derived, is_derived)


def _branches(
    stacks: Sequence[Layers],
    tables: dict[str, Floats],
    pictures: dict[Picture, str],
    with_finish: bool,
) -> list[Branch]:
    """Fills in the tables and pictures that they read."""
    branches, groups = [], _groups(stacks)
    for number, members in enumerate(groups):
        start = f"branch{number + 1}_" if len(groups) > 1 else ""
        branches.append(_branch(members, stacks, start, tables, pictures, with_finish))
    if len(branches) > 1:
        tables[BRANCHES] = _branch_table(groups)
    return branches


def _groups(stacks: Sequence[Layers]) -> list[list[int]]:
    groups: list[list[int]] = []
    for number, stack in enumerate(stacks):
        group = next((group for group in groups if _fit(stacks[group[0]], stack)), None)
        if group is None:
            groups.append([number])
        else:
            group.append(number)
    return groups


def _fit(a: Layers, b: Layers) -> bool:
    if [layer.method for layer in a] != [layer.method for layer in b]:
        return False
    try:  # A layer that is off in both may be on in a third.
        compile_colorways([[layer.changed({"enabled": True}) for layer in each] for each in (a, b)])
    except ColorwayError:
        return False
    return True


def _branch(
    members: list[int],
    stacks: Sequence[Layers],
    start: str,
    tables: dict[str, Floats],
    pictures: dict[Picture, str],
    with_finish: bool,
) -> Branch:
    """Adds its tables and pictures to those of the earlier branches."""
    first = stacks[members[0]]
    alike = [_fed_alike(stacks[k], first) for k in members]
    program, finish = compile_colorways(alike, Options(filtered=True)), None
    if with_finish:  # A function of its own, so that sprites and the screen do not pay for it.
        whole = compile_colorways(alike, Options(finish=True))
        program, finish = program.with_data_of(whole), whole.graph.only(FINISH)
    tables |= {f"cw_{start}{name}": table for name, table in program.tables.items()}
    images = {name: pictures.setdefault(p, start + name) for name, p in program.images.items()}
    feeds = {
        prefix(position) + socket: PART if socket == "face" else kind
        for position, layer in enumerate(first)
        for socket, (kind, _) in layer.method.feeds(layer.values).items()
        if prefix(position) + socket in program.uniforms
    }
    graph = _renamed(program.graph, f"cw_{start}", images)
    finish = finish and _renamed(finish, f"cw_{start}", images)
    return Branch(graph, finish, program.uniforms, feeds)


def _fed_alike(stack: Layers, first: Layers) -> list[Layer]:
    """A socket that the scene fills must stay an input, rather than go in a table."""
    return [
        layer.changed({socket: model.values[socket] for socket in model.method.feeds(model.values)})
        for layer, model in zip(stack, first, strict=True)
    ]


def _renamed(graph: Graph, start: str, images: Mapping[str, str]) -> Graph:
    def renamed(step: Step) -> Step:
        if step.op in ("texel", "nearest"):
            return step._replace(detail=start + step.detail)
        if step.op == "sample" and step.detail.image != SOURCE:
            return step._replace(detail=step.detail._replace(image=images[step.detail.image]))
        return step

    return replace(graph, steps=tuple(map(renamed, graph.steps)))


def _branch_table(groups: list[list[int]]) -> Floats:
    table = np.ones((1, sum(map(len, groups)), 4), np.float32)
    for number, members in enumerate(groups):
        table[0, members, 0], table[0, members, 1] = number, range(len(members))
    return table


def _default(branch: Branch, feed: str) -> int:
    return 0 if branch.feeds[feed] in ("random", PART) else round(float(branch.constants[feed][0]))


def _uniforms(branches: Sequence[Branch], stacks: Sequence[Layers]) -> list[Uniform]:
    found: dict[str, set[tuple[str, Hashable]]] = {}
    for stack in stacks:
        for position, layer in enumerate(stack):
            values = {**layer.values, "strength": layer.values["strength"] * layer.enabled}
            for param in layer.method.params.values():
                tip = f"{layer.method.label}: {param.label}"
                for socket, value in socket_values(param, values[param.name]).items():
                    found.setdefault(prefix(position) + socket, set()).add((tip, value))
    read = {name: value for branch in branches for name, value in branch.constants.items()}
    fed = {name for branch in branches for name in branch.feeds}
    return [
        Uniform(name, read[name], tip)
        for name, ((tip, _), *others) in found.items()
        if not others and name in read and name not in fed
    ]
