"""Recolors pixels in numpy, at texel centers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array
from ..cache import Recent
from ..color.distinct import Distinct, find_distinct, gather, is_mostly_flat, split_colors
from ..color.pixels import (
    MemoryPicture,
    Picture,
    Pixels,
    opaque_value,
    to_planes,
    write_planes,
)
from ..color.resample import sample
from ..formula import numpy_backend
from ..formula.fusing import chosen_last
from ..formula.graph import Graph
from ..formula.ops import Sampling
from ..parallel import in_parts
from .idle_parts import without_idle_parts
from .method import Layer, PlainImage
from .program import FINISH, Program, compile_stack

Pending = Callable[[], Pixels]
_MOST_REMEMBERED = 8  # Each may hold maps as large as the image.


class _MappedColors(NamedTuple):
    """The distinct combinations of a color and the texels of some maps."""

    colors: Distinct
    maps: dict[Picture, Pixels]  # In the order of the colors.


@dataclass(frozen=True, eq=False)
class Source:
    """Colors to recolor. Keep it for all colorways: its distinct colors are found only once.

    Layers go by the maps that they bring, or else by color alone, as they do in a material.
    """

    carries: ClassVar[tuple[str, ...]] = ("color", "alpha")  # The inputs that the pixels are.

    pixels: Pixels
    factor: tuple[float, float, float] = (1.0, 1.0, 1.0)
    # Uniforms and images that come from the mesh instead, by name: raw float pixels of this size.
    varying: Mapping[str, Pixels] = field(default_factory=dict)
    # Uniforms that this source's object sets, by name.
    fixed: Mapping[str, tuple[float, ...]] = field(default_factory=dict)

    @cached_property
    def distinct(self) -> Distinct | None:
        return find_distinct(self.pixels)

    @cached_property
    def _splits(self) -> Recent[_MappedColors | None]:
        return Recent(1)

    def split_by(self, maps: Mapping[Picture, Pixels]) -> _MappedColors | None:
        """The last maps' is remembered."""

        def split() -> _MappedColors | None:
            if not (found := split_colors(self.pixels, [*maps.values()])):
                return None
            places, rows = found
            own, *mapped = (gather(k.reshape(-1, 4), places) for k in (self.pixels, *maps.values()))
            return _MappedColors(Distinct(own, rows), dict(zip(maps, mapped, strict=True)))

        return self._splits.get(None, split, (*maps,))

    def placed(self, layer: Layer, above: Sequence[Layer]) -> Layer:
        """The layer, with any maps that this source can work out for it."""
        return layer

    def recolor(self, layers: Sequence[Layer], kind: DTypeLike | None = None) -> Pixels:
        """New pixels of the same size, and of the same type unless `kind` gives another."""
        return self.run(compile_stack(completed(layers, [self])), kind)

    def incoming(self, layers: Sequence[Layer]) -> Pixels:
        """What a layer after these would get. Not a copy, if that is the texture itself."""
        untouched = self.factor == (1, 1, 1) and not any(layer.enabled for layer in layers)
        return self.pixels if untouched else self.recolor(layers)

    def run(self, program: Program, kind: DTypeLike | None = None) -> Pixels:
        return self.begin(program, kind)()

    def begin(self, program: Program, kind: DTypeLike | None = None) -> Pending:
        """`run`, up to where the distinct colors are laid out. Any thread can do the rest."""
        return _Job(self, program, np.dtype(kind or self.pixels.dtype)).begin()

    def depends_on_place(self, program: Program) -> bool:
        return bool(_Job(self, program, self.pixels.dtype).plan.by_place)

    def effect_of_fixed(self, program: Program) -> bytes:
        """Equal where `fixed` values come to the same, as two numbers that pick one ramp do."""
        job = _Job(self, program, self.pixels.dtype)
        steps = (job.graph.steps[n] for n in job.plan.by_color + job.plan.by_place)
        read = {arg for step in steps for arg in step.args} | {*job.graph.outputs.values()}
        return b"".join(np.asarray(v).tobytes() for n, v in job.constants.items() if n in read)


class ImageSource(Source):
    """A plain image, which works out where a layer's swatches act, once for all colorways."""

    @cached_property
    def _picture(self) -> Picture:
        return MemoryPicture("Original", self.incoming([]))

    @cached_property
    def _memory(self) -> Recent[object]:
        return Recent(_MOST_REMEMBERED)

    def recolor(self, layers: Sequence[Layer], kind: DTypeLike | None = None) -> Pixels:
        return super().recolor(list(map(without_idle_parts, layers)), kind)

    def placed(self, layer: Layer, above: Sequence[Layer]) -> Layer:
        if not layer.enabled:
            return layer
        is_covered = any(each.enabled for each in above)
        texture = PlainImage(self._picture, is_covered, partial(self.incoming, above), self._memory)
        return layer.changed(layer.method.place(layer.values, texture))


@dataclass(frozen=True, eq=False)
class FinishSource(Source):
    """Roughness, metallic and coat, stored as they are in red, green and blue.

    `run` takes a program with `Options(finish=True)`, and gives such pixels again. Where paints go
    by color alone, `varying` or `fixed` must have "color" and "alpha".
    """

    carries = (FINISH,)

    def begin(self, program: Program, kind: DTypeLike | None = None) -> Pending:
        return super().begin(finish_only(program), kind)


def finish_only(program: Program) -> Program:
    """Without the steps and the images that only the color needs."""
    graph = program.graph.only(FINISH)
    sampled = {how.image: program.images[how.image] for how in graph.samplings}
    return program._replace(graph=graph, images=sampled)


def recolor(pixels: Pixels, layers: Sequence[Layer], kind: DTypeLike | None = None) -> Pixels:
    return ImageSource(pixels).recolor(layers, kind)


def completed(layers: Sequence[Layer], sources: Sequence[Source]) -> list[Layer]:
    """The layers, with the maps that a lone source can work out for them."""
    done = list(layers)
    for k, layer in enumerate(done if len(sources) == 1 else ()):
        done[k] = sources[0].placed(layer, done[:k])
    return done


class _Schedule(NamedTuple):
    """Which steps are the same for all texels, which follow the color, and which the place."""

    once: tuple[int, ...]
    by_color: tuple[int, ...]
    by_place: tuple[int, ...]
    handed_on: tuple[int, ...]  # Steps of `by_color` that `by_place` or an output needs.
    tables: tuple[str, ...]  # Those that the steps of `once` read.
    zero: tuple[int, ...]  # Products with a uniform that is 0, such as grain that is turned off.


@lru_cache(maxsize=256)
def _plan(
    graph: Graph,
    carried: tuple[str, ...],
    varying: frozenset[str],
    zeros: frozenset[str],
    maps: frozenset[int],
) -> _Schedule:
    """`maps` are the steps that read a map whose texels are handed in along with the colors."""
    steps, levels, zero = graph.steps, list[int](), list[int]()
    for number, step in enumerate(steps):
        name = step.detail if step.op == "input" else None
        own = 2 if name == "uv" or name in varying else name in carried
        factors = [steps[arg] for arg in step.args if step.op == "multiply" and step.width == 1]
        if any(factor.op == "input" and factor.detail in zeros for factor in factors):
            zero.append(number)
        level = 1 if number in maps else max([own, *(levels[arg] for arg in step.args)])
        levels.append(0 if number in zero else level)
    needed = set(graph.outputs.values())
    for number in reversed(range(len(steps))):
        if number in needed and number not in zero and number not in maps:
            needed.update(steps[number].args)
    once, by_color, by_place = (
        tuple(n for n in sorted(needed - {*zero}) if levels[n] == level) for level in range(3)
    )
    later = {arg for n in by_place for arg in steps[n].args} | {*graph.outputs.values()}
    handed_on = tuple(n for n in by_color if n in later)
    by_color = tuple(n for n in by_color if n not in maps)
    tables = tuple(steps[n].detail for n in once if steps[n].op in ("texel", "nearest"))
    return _Schedule(once, by_color, by_place, handed_on, tables, tuple(zero))


_Frozen = tuple[tuple[str, tuple[int, ...], bytes], ...]  # Named float arrays, and their shapes.


def _frozen(arrays: Mapping[str, Array]) -> _Frozen:
    return tuple((k, v.shape, np.asarray(v, np.float32).tobytes()) for k, v in arrays.items())


def _thawed(arrays: _Frozen) -> dict[str, Array]:
    return {name: np.frombuffer(data, np.float32).reshape(shape) for name, shape, data in arrays}


@lru_cache(maxsize=64)  # All the materials that share a layer have the same, in each colorway.
def _constants(
    graph: Graph, plan: _Schedule, uniforms: _Frozen, tables: _Frozen
) -> Mapping[int, Array]:
    inputs = {name: v[:, None] if len(v) > 1 else v for name, v in _thawed(uniforms).items()}
    known = dict.fromkeys(plan.zero, np.zeros(1, np.float32))
    data = numpy_backend.Data(inputs, _thawed(tables))
    return numpy_backend.run_steps(graph, data, plan.once, known, plan.once + plan.zero)


def _write_values(planes: Array, texels: Pixels) -> None:
    """Stores data (3, n) in `texels` (n, 4), with no color space."""
    top = opaque_value(texels)
    texels[:, :3] = planes.T if texels.dtype.kind == "f" else np.clip(planes.T, 0, 1) * top + 0.5
    texels[:, 3] = top


class _Job:
    def __init__(self, source: Source, program: Program, kind: np.dtype[np.generic]) -> None:
        self.source, self.program, self.kind = source, program, kind
        has_varying = not source.varying.keys().isdisjoint(program.uniforms)
        self.graph = program.graph if has_varying else chosen_last(program.graph)
        self.height, self.width = source.pixels.shape[:2]
        fixed = {**source.fixed, "size": (self.width, self.height, 1)}
        uniforms = _frozen(program.uniforms | {k: np.array(v) for k, v in fixed.items()})
        zeros = frozenset(name for name, _, data in uniforms if not any(data)) - {*source.varying}
        self._planned = partial(_plan, self.graph, source.carries, frozenset(source.varying), zeros)
        self.plan = plan = self._planned(frozenset())
        tables = _frozen({name: program.tables[name] for name in plan.tables})
        self.constants = _constants(self.graph, plan, uniforms, tables)

    def begin(self) -> Pending:
        # Read here, since the workers must not touch Blender's images.
        self.images = {
            name: self.source.varying[name] if name in self.source.varying else picture.pixels()
            for name, picture in self.program.images.items()
        }
        texels = self.source.pixels.reshape(-1, 4)
        maps = self._maps() if texels.dtype == np.uint8 else {}
        pictures = {self.program.images[name]: self.images[name] for name in maps.values()}
        # Where every step needs the texel's place, there is nothing to work out for each color.
        shared = (self.graph.steps[n].op != "input" for n in self.plan.by_color)
        distinct = (
            self.source.distinct if not maps and (any(shared) or not self.plan.by_place) else None
        )
        self.map_texels: dict[int, Pixels] = {}  # By step, and in the order of the distinct colors.
        if maps and (split := self.source.split_by(pictures)):
            distinct = split.colors
            self.map_texels = {n: split.maps[self.program.images[k]] for n, k in maps.items()}
            self.plan = self._planned(frozenset(maps))
        shape = self.source.pixels.shape
        if distinct and not self.plan.by_place:
            colors, rows = self._each(distinct.texels, None), distinct.rows
            return lambda: gather(colors, rows).reshape(shape)
        return partial(self._each(texels, distinct).reshape, shape)

    def _maps(self) -> dict[int, str]:
        """The steps that read an image texel for texel, which has few values for each color."""
        found = {}
        for number, step in enumerate(self.graph.steps):
            if step.op == "sample" and self.graph.steps[step.args[0]].detail == "uv":
                pixels, own = self.images[step.detail.image], self.source.pixels
                fits = pixels.shape == own.shape and pixels.dtype == np.uint8
                if fits and (step.detail.closest or pixels is own or is_mostly_flat(pixels)):
                    found[number] = step.detail.image
        return found

    def _each(self, texels: Pixels, distinct: Distinct | None) -> Pixels:
        result = np.empty(texels.shape, self.kind)
        found = self._by_color(distinct.texels, slice(None)) if distinct else {}
        table = {n: found[n] for n in self.plan.handed_on if distinct}
        # What all colors have alike, as the alpha of an opaque image, need not be looked up.
        alike = {n: v[..., :1] for n, v in table.items() if (v == v[..., :1]).all()}

        def work(part: slice) -> None:
            if distinct:
                index = distinct.rows[part].astype(np.intp)
                varied = table.keys() - alike.keys()
                values = alike | {n: table[n].take(index, -1, mode="wrap") for n in varied}
            else:
                values = self._by_color(texels, part)
            values = self._by_place(part, {**self.constants, **values})
            made = [values[self.graph.outputs[name]] for name in self.source.carries]
            if len(made) > 1:
                write_planes(made[0], made[1], result[part])
            else:
                _write_values(made[0], result[part])

        in_parts(work, len(texels))
        return result

    def _by_color(self, texels: Pixels, part: slice) -> dict[int, Array]:
        planes = to_planes(texels[part], raw=FINISH in self.source.carries)
        if self.source.factor != (1, 1, 1):
            planes[:3] *= np.array(self.source.factor, np.float32)[:, None]
        inputs = dict(zip(self.source.carries, (planes[:3], planes[3]), strict=False))
        known = dict(self.constants)
        for number, mapped in self.map_texels.items():
            known[number] = to_planes(mapped[part], self.graph.steps[number].detail.raw)
        return self._steps(self.plan.by_color, inputs, known, self.plan.handed_on)

    def _by_place(self, part: slice, known: dict[int, Array]) -> dict[int, Array]:
        if not self.plan.by_place:
            return known
        inputs = {"uv": self._uv(part)}
        for name in self.source.varying.keys() & self.graph.inputs.keys():
            planes = to_planes(self.source.varying[name].reshape(-1, 4)[part], raw=True)
            inputs[name] = planes[:3] if self.graph.inputs[name] > 1 else planes[0]
        outputs = tuple(self.graph.outputs.values())
        return self._steps(self.plan.by_place, inputs, known, outputs, part)

    def _uv(self, part: slice) -> Array:
        first, last = part.start // self.width, (part.stop - 1) // self.width
        uv = np.zeros((3, last - first + 1, self.width), np.float32)
        uv[0] = (np.arange(self.width) + 0.5) / self.width
        uv[1] = 1 - (np.arange(first, last + 1)[:, None] + 0.5) / self.height
        skipped = first * self.width
        return uv.reshape(3, -1)[:, part.start - skipped : part.stop - skipped]

    def _sample(self, part: slice, centers: Array | None, how: Sampling, uv: Array) -> Array:
        pixels = self.images[how.image]
        if uv is centers and pixels.shape == self.source.pixels.shape:
            return to_planes(pixels.reshape(-1, 4)[part], how.raw)
        return sample(pixels, uv, how.raw, how.closest)

    def _steps(
        self,
        numbers: tuple[int, ...],
        inputs: dict[str, Array],
        known: dict[int, Array],
        keep: tuple[int, ...],
        part: slice = slice(None),
    ) -> dict[int, Array]:
        sampler = partial(self._sample, part, inputs.get("uv"))
        data = numpy_backend.Data(inputs, self.program.tables, sampler)
        return numpy_backend.run_steps(self.graph, data, numbers, known, keep)
