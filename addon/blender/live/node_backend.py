"""Builds a graph as shader nodes. Only nodes that Blender 4.5 has are used."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...formula import numpy_backend
from ...formula.graph import FLOAT, VECTOR, Function, Graph, Step, Value, record, variable
from ...formula.ops import Sampling, Table, dot, minimum, select, shared, vector
from ..data import owned, working_space
from .node_layout import arrange

# An output socket, or a constant: a float or an array of shape (1,) or (3, 1).
Wire = Any

_ARITHMETIC = {op: op.upper() for op in ("add", "subtract", "multiply", "divide", "floor")}
_VECTOR_MATH = _ARITHMETIC | {
    "min": "MINIMUM",
    "max": "MAXIMUM",
    "abs": "ABSOLUTE",
    "power": "POWER",
}
_MATH = _VECTOR_MATH | {"sqrt": "SQRT", "less": "LESS_THAN"}
_SOCKETS = {FLOAT: "NodeSocketFloat", VECTOR: "NodeSocketVector"}
_BLOCK = (
    8  # Palette colors in a nested group. Flat trees of hundreds of nodes take seconds to build.
)


@shared
def texel_center(column: Value, row: Value, size: Value) -> Value:
    """Where to sample a lookup texture so that no neighboring texel bleeds in."""
    return (vector(column, row, 0.0) + 0.5) / size


@shared
def change_primaries(color: Value, red: Value, green: Value, blue: Value) -> Value:
    """Converts between the file's working space and Rec.709."""
    return vector(dot(color, red), dot(color, green), dot(color, blue))


def _search_step(table: str) -> Graph:
    """Tries one more palette color. The state is (least distance, its column, the next column).

    Carrying the column makes each lookup wait for the one before. Cycles would otherwise hold them
    all on its stack at once, overflow it, and render black.
    """
    point, state, row = variable("point", VECTOR), variable("state", VECTOR), variable("row", FLOAT)
    gap = Table(table, row, row).at(state.z, row).color - point
    closer = dot(gap, gap) < state.x
    least = minimum(dot(gap, gap), state.x)
    return record({"result": vector(least, select(closer, state.z, state.y), state.z + 1)})


class Builder:
    """Fills one node group. `tables` and `image` give the images that lookups read."""

    def __init__(
        self,
        tree: Any,
        tables: Mapping[str, Any] | None = None,
        image: Callable[[Sampling], Any] | None = None,
    ) -> None:
        self.tree, self.tables, self.image = tree, tables or {}, image
        self._nodes: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._feeds: dict[int, set[int]] = defaultdict(set)
        self._parts: dict[Any, Any] = {}
        self._searches: dict[str, Any] = {}
        self.inputs = self.node("NodeGroupInput").outputs

    def node(
        self, kind: str, wires: Mapping[int, Wire] | Sequence[Wire] = (), **settings: Any
    ) -> Any:
        node = self.tree.nodes.new(kind)
        node.select = False
        for name, value in settings.items():
            setattr(node, name, value)
        self._numbers[node] = len(self._nodes)
        self._nodes.append(node)
        for index, wire in wires.items() if isinstance(wires, Mapping) else enumerate(wires):
            self._plug(wire, node.inputs[index])
        return node

    def _plug(self, wire: Wire, socket: Any) -> None:
        if not _is_constant(wire):
            self.tree.links.new(wire, socket, verify_limits=False)
            self._feeds[self._numbers[wire.node]].add(len(self._nodes) - 1)
        elif socket.type == "VALUE":
            socket.default_value = float(np.ravel(wire)[0])
        else:
            socket.default_value[:3] = np.broadcast_to(np.ravel(wire), 3).tolist()

    def finish(self, outputs: Mapping[int, Wire] | Sequence[Wire]) -> None:
        self.node("NodeGroupOutput", outputs)
        arrange(self._nodes, self._feeds)

    def build(self, graph: Graph, read: Callable[[str], Wire]) -> dict[str, Wire]:
        wires: list[Wire] = []
        for step in graph.steps:
            args = [wires[arg] for arg in step.args]
            wires.append(read(step.detail) if step.op == "input" else self._step(step, args, graph))
        return {name: wires[number] for name, number in graph.outputs.items()}

    def to_rec709(self, color: Wire) -> Wire:
        return self._converted(color, working_space.to_rec709())

    def from_rec709(self, color: Wire) -> Wire:
        return self._converted(color, working_space.from_rec709())

    def _converted(self, color: Wire, matrix: Any) -> Wire:
        if matrix is None:
            return color
        return self._call(change_primaries.traced(*[VECTOR] * 4), [color, *matrix[:, :, None]])

    def _step(self, step: Step, args: list[Wire], graph: Graph) -> Wire:
        match step.op:
            case "texel":
                return self._texel(self.tables[step.detail], *args)
            case "sample":
                return self._sample(step.detail, args[0])
            case "nearest":
                return self._nearest(step.detail, args[0], args[1])
            case _ if all(map(_is_constant, args)):
                return numpy_backend.run_step(step, args, numpy_backend.Data({}))
            case "color" | "alpha":
                return args[0][step.op == "alpha"]
            case "call":
                return self._call(step.detail, args)
            case "component":
                return self._component(args[0], step.detail)
            case "vector" if len(set(step.args)) == 1:
                return args[0]  # Blender spreads a float by itself.
            case "vector":
                return self.node("ShaderNodeCombineXYZ", args).outputs[0]
            case "dot":
                return self.node("ShaderNodeVectorMath", args, operation="DOT_PRODUCT").outputs[1]
            case "mix":
                return self._mix(step.width, graph.steps[step.args[2]].width, *args)
        return self._math(step.op, step.width, args)

    def _math(self, op: str, width: int, args: list[Wire]) -> Wire:
        if width == FLOAT:
            return self.node("ShaderNodeMath", args, operation=_MATH[op]).outputs[0]
        if op in _VECTOR_MATH:
            return self.node("ShaderNodeVectorMath", args, operation=_VECTOR_MATH[op]).outputs[0]
        parts = [self._math(op, FLOAT, [self._component(a, k) for a in args]) for k in range(3)]
        return self.node("ShaderNodeCombineXYZ", parts).outputs[0]

    def _component(self, wire: Wire, index: int) -> Wire:
        if _is_constant(wire):
            return np.broadcast_to(np.ravel(wire), 3)[index : index + 1]
        if wire.type in ("VALUE", "INT"):
            return wire
        if wire not in self._parts:
            self._parts[wire] = self.node("ShaderNodeSeparateXYZ", [wire]).outputs
        return self._parts[wire][index]

    def _mix(self, width: int, share_width: int, a: Wire, b: Wire, share: Wire) -> Wire:
        # The Mix node has sockets for every type at once, which only their numbers tell apart.
        wide, each = width == VECTOR, share_width == VECTOR
        return self.node(
            "ShaderNodeMix",
            {int(each): share, 2 + 2 * wide: a, 3 + 2 * wide: b},
            data_type="VECTOR" if wide else "FLOAT",
            factor_mode="NON_UNIFORM" if each else "UNIFORM",
            clamp_factor=False,
        ).outputs[int(wide)]

    def _call(self, function: Function, args: Sequence[Wire]) -> Wire:
        return self._use(_math_group(function), args, _title(function.name))

    def _use(self, group: Any, args: Sequence[Wire], label: str) -> Wire:
        settings = {"node_tree": group, "label": label, "show_options": False, "width": 160}
        return self.node("ShaderNodeGroup", args, **settings).outputs[0]

    def _texel(self, image: Any, column: Wire, row: Wire) -> tuple[Wire, Wire]:
        size = np.array([*image["colorway_size"], 1], np.float32)[:, None]
        # Through a node even if constant: an image with nothing plugged in would use the UV map.
        place = self._call(texel_center.traced(FLOAT, FLOAT, VECTOR), [column, row, size])
        return self._texture(image, place, interpolation="Closest", extension="EXTEND")

    def _sample(self, how: Sampling, uv: Wire) -> tuple[Wire, Wire]:
        assert self.image
        interpolation = "Closest" if how.closest else "Linear"
        color, alpha = self._texture(self.image(how), uv, interpolation=interpolation)
        return color if how.raw else self.to_rec709(color), alpha

    def _texture(self, image: Any, place: Wire, **settings: Any) -> tuple[Wire, Wire]:
        node = self.node(
            "ShaderNodeTexImage", [place], image=image, hide=True, width=160, **settings
        )
        return node.outputs[0], node.outputs[1]

    def _nearest(self, table: str, point: Wire, row: Wire) -> Wire:
        if table not in self._searches:
            self._searches[table] = self._search_block(table)
        blocks = -(-self.tables[table]["colorway_size"][0] // _BLOCK)
        start = np.array([[1e30], [0], [0]], np.float32)
        return self._component(self._repeat(self._searches[table], blocks, point, start, row), 1)

    def _repeat(self, group: Any, times: int, point: Wire, state: Wire, row: Wire) -> Wire:
        for _ in range(times):
            state = self._use(group, [point, state, row], group.description)
        return state

    def _search_block(self, table: str) -> Any:
        """A group that tries several colors. Past the palette's end it sees the last one again."""
        sockets = {"point": VECTOR, "state": VECTOR, "row": FLOAT}
        step = _new_group("Try Color", owned.SEARCH, "Try a Color", sockets, VECTOR)
        _fill(step, _search_step(table), list(sockets), self.tables)
        block = _new_group("Try Colors", owned.SEARCH, f"Try {_BLOCK} Colors", sockets, VECTOR)
        builder = Builder(block)
        builder.finish([builder._repeat(step, _BLOCK, *builder.inputs[:3])])
        return block


def _is_constant(wire: Wire) -> bool:
    return isinstance(wire, float | np.ndarray | np.floating)


def _title(name: str) -> str:
    title = name.replace("_", " ").title()
    return title.replace("Srgb", "sRGB").replace("Oklab", "OKLab").replace("Hsv", "HSV")


def _new_group(name: str, kind: str, summary: str, inputs: Mapping[str, int], width: int) -> Any:
    group = owned.new_group(f".Colorway {name}", kind)  # The dot keeps it out of Add > Group.
    group.description = summary.rstrip(".")
    group.interface.new_socket("Result", in_out="OUTPUT", socket_type=_SOCKETS[width])
    for parameter, parameter_width in inputs.items():
        group.interface.new_socket(_title(parameter), socket_type=_SOCKETS[parameter_width])
    return group


def _fill(
    group: Any, graph: Graph, names: list[str], tables: Mapping[str, Any] | None = None
) -> None:
    builder = Builder(group, tables)
    builder.finish([builder.build(graph, lambda name: builder.inputs[names.index(name)])["result"]])


def _math_group(function: Function) -> Any:
    signature = f"{function!r}{list(function.parameters.items())}"
    for group in owned.groups(owned.MATH):
        if group.get("colorway_signature") == signature:
            return group
    name = _title(function.name)
    group = _new_group(name, owned.MATH, function.summary, function.parameters, function.width)
    _fill(group, function.graph, list(function.parameters))
    group["colorway_signature"] = signature
    return group
