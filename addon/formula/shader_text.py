"""Prints a graph as shader source. A `Dialect` holds all that differs between languages."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .graph import FLOAT, TEXEL, VECTOR, Function, Graph, Step
from .ops import Sampling


@dataclass(frozen=True)
class Dialect:
    vector: str = "vec3"
    texel: str = "vec4"
    mix: str = "mix"
    spread: str = "vec3({})"
    fetch: str = "texelFetch({table}, ivec2(int({column}), int({row})), 0)"
    # What a function that fetches must declare and be given first, where textures are not global.
    fetch_parameter: str = ""
    fetch_argument: str = ""


GLSL = Dialect()
_INFIX = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
_BUILT_IN = {"power": "pow"} | {op: op for op in ("min", "max", "abs", "floor", "sqrt", "dot")}
_LONGEST_INLINE = 56


@dataclass(frozen=True)
class Printer:
    """`read` spells an input of the graph, and `sample` an image's RGBA at a uv expression."""

    read: Callable[[str], str]
    sample: Callable[[Sampling, str], str]
    dialect: Dialect = GLSL

    def helpers(self, graph: Graph, *extra: Function) -> str:
        """The functions that `statements` calls, and `extra` ones, each before its first use."""
        return self.shared_helpers([graph], *extra)

    def shared_helpers(self, graphs: Sequence[Graph], *extra: Function) -> str:
        """The same, for several graphs in one shader."""
        functions = [f for graph in graphs for f in _called(graph)]
        functions += [f for e in extra for f in (*_called(e.graph), e)]
        tables = dict.fromkeys(s.detail for g in graphs for s in g.steps if s.op == "nearest")
        texts = [*map(self._function, dict.fromkeys(functions)), *map(self._nearest, tables)]
        return "\n\n".join(texts)

    def statements(self, graph: Graph, assign: Mapping[str, str]) -> str:
        """The body of a function. `assign` gives each output's statement, with {} for its value."""
        uses = Counter(arg for step in graph.steps for arg in step.args)
        texts: list[str] = []
        lines: list[str] = []
        for number, step in enumerate(graph.steps):
            text = self._expression(step, [(texts[a], graph.steps[a]) for a in step.args])
            trivial = step.op in ("constant", "input") or "(" not in text
            # Outputs get names too, so that assigning one cannot change another.
            output = number in graph.outputs.values() and len(graph.outputs) > 1
            if output or (not trivial and (uses[number] > 1 or len(text) > _LONGEST_INLINE)):
                lines.append(f"{self._type(step.width)} t{len(lines)} = {_bare(step, text)};")
                text = f"t{len(lines) - 1}"
            texts.append(text)
        lines += [assign[name].format(texts[number]) for name, number in graph.outputs.items()]
        return "\n".join(f"    {line}" for line in lines)

    def _type(self, width: int) -> str:
        return {FLOAT: "float", VECTOR: self.dialect.vector, TEXEL: self.dialect.texel}[width]

    def _function(self, function: Function) -> str:
        # The suffix keeps a parameter clear of every language's keywords.
        inner = Printer(lambda name: f"{name}_in", self.sample, self.dialect)
        head = ", ".join(f"{self._type(w)} {name}_in" for name, w in function.parameters.items())
        body = inner.statements(function.graph, {"result": "return {};"})
        summary = function.summary.encode("ascii", "ignore").decode()
        return (f"// {summary}\n" if summary else "") + (
            f"{self._type(function.width)} {function_name(function)}({head}) {{\n{body}\n}}"
        )

    def _nearest(self, table: str) -> str:
        vector = self.dialect.vector
        key = self.dialect.fetch.format(table=table, column="i", row="row")
        return f"""\
// The column whose color lies nearest; the lowest on a tie.
float nearest_{table}({self.dialect.fetch_parameter}{vector} wanted, float row, float count) {{
    float best = 0.0;
    float least = 1e30;
    for (int i = 0; i < int(count + 0.5); i++) {{
        {vector} gap = {key}.rgb - wanted;
        if (dot(gap, gap) < least) {{
            least = dot(gap, gap);
            best = float(i);
        }}
    }}
    return best;
}}"""

    def _expression(self, step: Step, args: list[tuple[str, Step]]) -> str:
        closed = [text for text, _ in args]
        plain = [_bare(arg, text) for text, arg in args]
        wide = [
            text if arg.width >= step.width else self.dialect.spread.format(text)
            for text, (_, arg) in zip(plain, args, strict=True)
        ]
        if step.op in _INFIX:
            return f"({f' {_INFIX[step.op]} '.join(closed)})"
        if step.op in _BUILT_IN:
            return _call(_BUILT_IN[step.op], wide)
        match step.op:
            case "constant" if step.width == FLOAT:
                return literal(step.detail)
            case "constant":
                return _call(self.dialect.vector, [literal(part) for part in step.detail])
            case "input":
                return self.read(step.detail)
            case "component":
                return f"{closed[0].removesuffix('.rgb')}.{'xyz'[step.detail]}"
            case "color" | "alpha":
                return f"{closed[0]}.{'rgb' if step.op == 'color' else 'a'}"
            case "vector":
                return _call(self.dialect.vector, plain)
            case "less":
                return f"(1.0 - step({wide[1]}, {wide[0]}))"
            case "mix":
                return _call(self.dialect.mix, wide)
            case "call":
                return _call(function_name(step.detail), plain)
            case "texel":
                return self.dialect.fetch.format(table=step.detail, column=plain[0], row=plain[1])
            case "nearest":
                return f"nearest_{step.detail}({self.dialect.fetch_argument}{', '.join(plain)})"
        return self.sample(step.detail, closed[0])


def function_name(function: Function) -> str:
    """Not every language has overloads, so the argument widths are part of the name."""
    return f"cw_{function.name}_{''.join(map(str, function.parameters.values()))}"


def literal(number: float) -> str:
    text = f"{number:.9g}"
    text = text if "." in text or "e" in text else f"{text}.0"
    return f"({text})" if number < 0 else text


def _call(name: str, args: list[str]) -> str:
    return f"{name}({', '.join(args)})"


def _bare(step: Step, text: str) -> str:
    """Without the parentheses around it, unless it has been given a name."""
    return text[1:-1] if (step.op in _INFIX or step.op == "less") and text[0] == "(" else text


def _called(graph: Graph) -> Iterator[Function]:
    for step in graph.steps:
        if step.op == "call":
            yield from _called(step.detail.graph)
            yield step.detail
