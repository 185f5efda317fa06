"""Prints the part of a shader that every engine shares, ending in the function `cw_recolor`.

It reads textures through `cw_lookup` and `cw_source`, which each engine's template defines.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from string import Template

import numpy as np

from ..color.spaces import from_srgb, to_srgb
from ..formula.graph import VECTOR
from ..formula.ops import Sampling
from ..formula.shader_text import Dialect, Printer
from ..stack.program import COLORWAY, SOURCE
from .laying import EXTENSIONS
from .plan import BRANCHES, Branch, Floats, ShaderPlan

_TEMPLATES = Path(__file__).parents[2] / "shaders" / "engines"
_GLSL = Dialect(fetch="{table}(int({column}), int({row}))")  # Each table is a function.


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


def common_parts(plan: ShaderPlan, language: Language) -> dict[str, object]:
    """What the templates of all engines ask for."""
    printer = _printer(plan, language)
    conversions = (from_srgb.traced(VECTOR), to_srgb.traced(VECTOR))
    helpers = printer.shared_helpers([branch.graph for branch in plan.branches], *conversions)
    tables = [_table(name, *place, language) for name, place in plan.lookup.places.items()]
    if len(plan.branches) == 1:
        branches = [_branch("cw_recolor", plan.branches[0], plan, language)]
    else:
        branches = [
            _branch(f"cw_branch{k + 1}", branch, plan, language)
            for k, branch in enumerate(plan.branches)
        ]
        branches.append(_chooser(plan, language))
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


def _head(name: str, plan: ShaderPlan, language: Language) -> str:
    parameters = ", ".join(map(" ".join, _parameters(plan, language)))
    return f"{language.dialect.texel} {name}({parameters}) {{"


def _branch(name: str, branch: Branch, plan: ShaderPlan, language: Language) -> str:
    uniforms = {uniform.name for uniform in plan.uniforms}
    lines = [
        f"    const {language.type(value)} {constant} = {language.constant(value)};"
        for constant, value in branch.constants.items()
        if constant not in uniforms and constant not in branch.feeds
    ]
    lines += [f"    float {feed} = {_fed(feed, kind)};" for feed, kind in branch.feeds.items()]
    assign = {"color": "result.rgb = {};", "alpha": "result.a = {};"}
    return "\n".join(
        [
            "// Linear color and straight alpha, in and out. UV counts from the bottom left.",
            _head(name, plan, language),
            *lines,
            f"    {language.dialect.texel} result;",
            _printer(plan, language).statements(branch.graph, assign),
            "    return result;\n}",
        ]
    )


def _fed(name: str, kind: str) -> str:
    if kind == "random":  # Multiples of the golden ratio spread any seeds evenly from 0 to 1.
        return f"float((uint({name}_in) * 40503u) & 65535u) / 65536.0"
    return f"float({name}_in)"


def _chooser(plan: ShaderPlan, language: Language) -> str:
    dialect = language.dialect
    column = f"clamp(number, 0, {len(plan.colorways) - 1})"
    names = (name for _, name in _parameters(plan, language))
    arguments = ", ".join("int(branch.y)" if name == "number" else name for name in names)
    calls = [f"cw_branch{k + 1}({arguments})" for k in range(len(plan.branches))]
    return "\n".join(
        [
            "// These colorways differ in more than their values, so each branch has its own code.",
            _head("cw_recolor", plan, language),
            f"    {dialect.texel} branch = {BRANCHES}({dialect.fetch_argument}{column}, 0);",
            f"    {dialect.texel} result;",
            *(
                f"    {'else ' * (k > 0)}if (branch.x < {k}.5) result = {call};"
                for k, call in enumerate(calls[:-1])
            ),
            f"    else result = {calls[-1]};",
            "    return result;\n}",
        ]
    )
