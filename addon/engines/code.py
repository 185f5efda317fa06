"""Prints the part of a shader that every engine shares, ending in `cw_recolor` and `cw_finish`.

It reads textures through `cw_lookup` and `cw_source`, which each engine's template defines.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

import numpy as np

from ..color.spaces import from_srgb, to_srgb
from ..formula.graph import VECTOR, Graph
from ..formula.ops import Sampling
from ..formula.shader_text import Dialect, Printer, literal
from ..stack.program import COLORWAY, FINISH, SOURCE
from .finishes import MapChannel, finish_textures
from .laying import EXTENSIONS
from .plan import BRANCHES, Branch, Floats, ShaderPlan

_TEMPLATES = Path(__file__).parents[2] / "shaders" / "engines"
_GLSL = Dialect(fetch="{table}(int({column}), int({row}))")  # Each table is a function.
_ASSIGN = {"color": "result.rgb = {};", "alpha": "result.a = {};", FINISH: "result = {};"}
_COLOR_COMMENT = "// Linear color and straight alpha, in and out. UV counts from the bottom left."
_FINISH_COMMENT = "// Roughness, metallic and coat, from the same arguments as the color."


@dataclass(frozen=True)
class Language:
    dialect: Dialect = _GLSL
    # What is not global in this language, and so is handed down: each as a type and a name.
    handed: tuple[tuple[str, str], ...] = ()
    source: str = SOURCE  # The source's sampler.
    source_texel: str = "cw_source({uv})"
    incoming: str = "cw_incoming({})"  # A sample of the source as the first layer gets it.
    sample: str = "texture({image}, cw_flipped({uv}))"
    sample_top: str = "textureLod({image}, cw_flipped({uv}), 0.0)"
    size: str = "vec2(textureSize({image}, 0))"
    extension: str = "{}"  # The number of the source's extension.

    @property
    def types(self) -> dict[str, str]:
        """What the templates that all languages share call the vectors."""
        vector = self.dialect.vector
        return {"vec2": vector.replace("3", "2"), "vec3": vector, "vec4": self.dialect.texel}

    @property
    def arguments(self) -> str:
        return "".join(f"{name}, " for _, name in self.handed)

    def type(self, value: Floats) -> str:
        return "float" if len(value) == 1 else self.dialect.vector

    def constant(self, value: Iterable[float]) -> str:
        parts = [str(np.float32(part)) for part in value]  # The fewest digits that are exact.
        return parts[0] if len(parts) == 1 else f"{self.dialect.vector}({', '.join(parts)})"


def filled(template: str, **parts: object) -> bytes:
    text = Template((_TEMPLATES / template).read_text("utf-8")).substitute(parts)
    while "\n\n\n" in text:  # Left by parts that are empty.
        text = text.replace("\n\n\n", "\n\n")
    return text.encode()


def flag(value: bool) -> str:
    return "true" if value else "false"


def uniform_list(plan: ShaderPlan, language: Language) -> str:
    return "\n".join(
        f"uniform {language.type(value)} {name} = {language.constant(value)};  // {tip}"
        for name, value, tip in plan.uniforms
    )


def source_read(plan: ShaderPlan, language: Language, uv: str) -> str:
    """The color that the first layer gets."""
    if SOURCE in plan.blended:
        return f"cw_source_blended({language.arguments}{uv})"
    if plan.source.filtered:
        return _filtered_source(language, uv)
    return language.source_texel.format(uv=uv)


def _filtered_source(language: Language, uv: str) -> str:
    texel = language.sample.format(image=language.source, uv=f"cw_mirrored({uv})")
    size = language.size.format(image=language.source)
    return f"cw_clipped({language.incoming.format(texel)}, {uv}, {size}, true)"


def each_feed(plan: ShaderPlan, pattern: str, part: str | None = None) -> str:
    """`part` is the pattern for the part's number, where that needs another."""
    patterns = {plan.part: part} if part is not None else {}
    return "".join(
        patterns.get(name, pattern).format(name=name, default=value)
        for name, value in plan.feeds.items()
    )


def part_steps(plan: ShaderPlan, last_step: str) -> str:
    """For a readme. Empty unless the mesh has to carry its parts."""
    carrier = "Second UV Map" if plan.pick == "uv" else "Vertex Color"
    return filled("parts.txt", carrier=carrier, last_step=last_step).decode() if plan.part else ""


def finish_part(plan: ShaderPlan, template: str, parts: Mapping[str, object]) -> str:
    """Empty unless a swatch sets a finish."""
    return filled(template, **parts).decode() if plan.finish else ""


def common_parts(plan: ShaderPlan, language: Language) -> dict[str, object]:
    """What the templates of all engines ask for."""
    printer = _printer(plan, language)
    conversions = (from_srgb.traced(VECTOR), to_srgb.traced(VECTOR))
    colors = [branch.graph for branch in plan.branches]
    finishes = [branch.finish for branch in plan.branches if branch.finish]
    helpers = printer.shared_helpers(colors + finishes, *conversions)
    tables = [_table(name, *place, language) for name, place in plan.lookup.places.items()]
    branches = _formula("cw_recolor", colors, plan, language)
    branches += _formula("cw_finish", finishes, plan, language) if finishes else []
    width = plan.lookup.texels.shape[1]
    return {
        # In quotes and ASCII, so that no name can end the comment or trouble a compiler.
        "colorways": "\n".join(f"//   {k}: {json.dumps(n)}" for k, n in enumerate(plan.colorways)),
        "helpers": "\n\n".join([*tables, helpers, _laying(plan, language)]),
        "recolor": "\n\n".join([*(_blended(name, language) for name in plan.blended), *branches]),
        "lookup_place": f"index & {width - 1}, index >> {width.bit_length() - 1}",
        "encoded": flag(plan.source.encoded),
        "factor": language.constant(plan.factor),
        "alpha": _alpha(plan, language),
        "part_readers": filled("part_readers.txt", **language.types).decode(),
        "layers": filled("layers.txt", stem=plan.stem).decode() if plan.sprites else "",
        "uv_map": ("first", "second")[plan.laying.uv_index],
    }


def _laying(plan: ShaderPlan, language: Language) -> str:
    first, second = map(language.constant, plan.laying.mapping)
    extension = language.extension.format(EXTENSIONS.index(plan.laying.extension))
    return filled(
        "laying.txt", first_row=first, second_row=second, extension=extension, **language.types
    ).decode()


def _alpha(plan: ShaderPlan, language: Language) -> str:
    """The surface's alpha, from the last layer's `result`."""
    if plan.laying.cutoff > 0:
        return f"step({language.constant([plan.laying.cutoff])}, result.a)"
    return "clamp(result.a, 0.0, 1.0)" if plan.blends else "1.0"


def _printer(plan: ShaderPlan, language: Language) -> Printer:
    images = {texture.name: texture for texture in plan.images}

    def sample(how: Sampling, uv: str) -> str:
        if how.image == SOURCE:
            return language.source_texel.format(uv=f"{uv}.xy")
        place = f"cw_mirrored({uv}.xy)" if images[how.image].follows_source else f"{uv}.xy"
        texel = language.sample.format(image=how.image, uv=place)
        if how.raw or not images[how.image].encoded:
            return texel
        if how.image in plan.blended:
            return f"cw_{how.image}_blended({language.arguments}{place})"
        return f"cw_decoded({texel})"

    names = {"color": "texel.rgb", "alpha": "texel.a", COLORWAY: "float(number)"}
    return Printer(lambda name: names.get(name, name), sample, language.dialect)


def _blended(name: str, language: Language) -> str:
    pair = language.types["vec2"]
    corners = ("low", f"{pair}(high.x, low.y)", f"{pair}(low.x, high.y)", "high")
    if name == SOURCE:
        image, far = language.source, _filtered_source(language, "uv")
        texels = [language.source_texel.format(uv=uv) for uv in corners]
    else:
        image, far = name, f"cw_decoded({language.sample.format(image=name, uv='uv')})"
        texels = [f"cw_decoded({language.sample_top.format(image=name, uv=uv)})" for uv in corners]
    return filled(
        "blended.txt",
        name=f"cw_{name}_blended",
        parameters="".join(f"{kind} {each}, " for kind, each in language.handed),
        mix=language.dialect.mix,
        size=language.size.format(image=image),
        far=far,
        **language.types,
        **dict(zip("abcd", texels, strict=True)),
    ).decode()


def _table(name: str, start: int, columns: int, language: Language) -> str:
    dialect = language.dialect
    return (
        f"{dialect.texel} {name}({dialect.fetch_parameter}int column, int row) {{\n"
        f"    return cw_lookup({dialect.fetch_argument}{start} + row * {columns} + column);\n}}"
    )


def _parameters(plan: ShaderPlan, language: Language) -> list[tuple[str, str]]:
    vector, texel = language.dialect.vector, language.dialect.texel
    own = [(texel, "texel"), (vector, "uv"), (vector, "size"), ("int", "number")]
    return [*language.handed, *own, *(("int", f"{name}_in") for name in plan.feeds)]


def _head(name: str, result: str, plan: ShaderPlan, language: Language) -> str:
    parameters = ", ".join(map(" ".join, _parameters(plan, language)))
    return f"{result} {name}({parameters}) {{"


def _formula(name: str, graphs: Sequence[Graph], plan: ShaderPlan, language: Language) -> list[str]:
    """The function `name`, from one graph for each branch."""
    is_finish = FINISH in graphs[0].outputs
    result = language.dialect.vector if is_finish else language.dialect.texel
    names = [f"{name}_{k + 1}" for k in range(len(graphs))] if graphs[1:] else [name]
    functions = [
        "\n".join(
            [
                _FINISH_COMMENT if is_finish else _COLOR_COMMENT,
                _head(each, result, plan, language),
                *_locals(branch, graph, plan, language),
                f"    {result} result;",
                _printer(plan, language).statements(graph, _ASSIGN),
                "    return result;\n}",
            ]
        )
        for each, branch, graph in zip(names, plan.branches, graphs, strict=True)
    ]
    return [*functions, _chooser(name, result, names, plan, language)] if graphs[1:] else functions


def _locals(branch: Branch, graph: Graph, plan: ShaderPlan, language: Language) -> list[str]:
    given = {*(uniform.name for uniform in plan.uniforms), *branch.feeds}
    lines = [
        f"    const {language.type(value)} {name} = {language.constant(value)};"
        for name, value in branch.constants.items()
        if name in graph.inputs and name not in given
    ]
    lines += [f"    float {feed} = {_fed(feed, kind)};" for feed, kind in branch.feeds.items()]
    return lines + (_own_finish(plan, language) if FINISH in graph.inputs else [])


def _own_finish(plan: ShaderPlan, language: Language) -> list[str]:
    def value(own: float | MapChannel) -> str:
        if not isinstance(own, MapChannel):
            return literal(own)
        stored = f"{own.texture.name}_texel.{'rgba'[own.channel]}"
        is_plain = (own.scale, own.offset) == (1, 0)
        return stored if is_plain else f"{stored} * {literal(own.scale)} + {literal(own.offset)}"

    vector, lines = language.dialect.vector, []
    for texture in finish_textures(plan.finish):
        sample = language.sample.format(image=texture.name, uv="cw_mirrored(uv.xy)")
        lines.append(f"    {language.dialect.texel} {texture.name}_texel = {sample};")
    return [*lines, f"    {vector} {FINISH} = {vector}({', '.join(map(value, plan.finish))});"]


def _fed(name: str, kind: str) -> str:
    if kind == "random":  # Multiples of the golden ratio spread any seeds evenly from 0 to 1.
        return f"float((uint({name}_in) * 40503u) & 65535u) / 65536.0"
    return f"float({name}_in)"


def _chooser(
    name: str, result: str, branches: Sequence[str], plan: ShaderPlan, language: Language
) -> str:
    dialect = language.dialect
    column = f"clamp(number, 0, {len(plan.colorways) - 1})"
    given = (each for _, each in _parameters(plan, language))
    arguments = ", ".join("int(branch.y)" if each == "number" else each for each in given)
    calls = [f"{branch}({arguments})" for branch in branches]
    return "\n".join(
        [
            "// These colorways differ in more than their values, so each branch has its own code.",
            _head(name, result, plan, language),
            f"    {dialect.texel} branch = {BRANCHES}({dialect.fetch_argument}{column}, 0);",
            f"    {result} result;",
            *(
                f"    {'else ' * (k > 0)}if (branch.x < {k}.5) result = {call};"
                for k, call in enumerate(calls[:-1])
            ),
            f"    else result = {calls[-1]};",
            "    return result;\n}",
        ]
    )
