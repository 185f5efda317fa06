"""Builds a graph as shader nodes. Only nodes that Blender 4.5 has are used."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import cast

import bpy
import numpy as np
from bpy.types import Image, Node, NodeOutputs, NodeSocket, NodeTree

from ...arrays import Array
from ...formula import numpy_backend
from ...formula.fusing import FUSED, fused
from ...formula.graph import FLOAT, VECTOR, Function, Graph, Step, Value
from ...formula.ops import Sampling, dot, shared, vector
from ..data import owned, working_space
from ..data.changes import set_changed
from .node_layout import arrange
from .node_reuse import OldNodes, Wire

_SAME_NAME = ("add", "subtract", "multiply", "multiply_add", "divide", "floor", "power")
_OTHER_NAME = {"min": "MINIMUM", "max": "MAXIMUM", "abs": "ABSOLUTE"}
_BOTH = {op: op.upper() for op in _SAME_NAME} | _OTHER_NAME
_VECTOR_MATH = _BOTH | {"fract": "FRACTION"}
_MATH = _BOTH | {"fract": "FRACT", "sqrt": "SQRT", "less": "LESS_THAN"}
_SOCKETS = {FLOAT: "NodeSocketFloat", VECTOR: "NodeSocketVector"}
# Palette colors in a nested group. Flat trees of hundreds of nodes take seconds to build.
_BLOCK = 8
READS = "colorway_reads"  # On an image node: the name of its table, or a `reading_name`.


def as_nodes(graph: Graph) -> Graph:
    """Cycles works out once what follows from sockets alone. EEVEE does so only from Blender 5."""
    return fused(graph, bpy.app.version >= (5, 0))


def reading_name(how: Sampling) -> str:
    return f"{how.image} {'raw' if how.raw else 'color'}"


@shared
def change_primaries(color: Value, red: Value, green: Value, blue: Value) -> Value:
    """Converts between the file's working space and Rec.709."""
    return vector(dot(color, red), dot(color, green), dot(color, blue))


class Builder:
    """Fills one node group. `tables` and `image` give the images that lookups read."""

    def __init__(
        self,
        tree: NodeTree,
        tables: Mapping[str, Image] | None = None,
        image: Callable[[Sampling], Image] | None = None,
        extensions: Mapping[str, str] | None = None,
        old: Sequence[Node] = (),  # Of an earlier build. They are used again, or removed.
    ) -> None:
        self._old = OldNodes(tree, old)
        self.extensions = extensions or {}  # By the image's name in the formula.
        self.tree, self.tables, self.image = tree, tables or {}, image
        self._nodes: list[Node] = []
        self._numbers: dict[Node, int] = {}
        self._feeds: dict[int, set[int]] = defaultdict(set)
        self._parts: dict[NodeSocket, NodeOutputs] = {}
        self._alphas: dict[NodeSocket, NodeSocket] = {}  # By the color of the same lookup.
        self._searches: dict[str, NodeTree] = {}
        self.inputs = self.node("NodeGroupInput").outputs

    def node(
        self, kind: str, wires: Mapping[int, Wire] | Sequence[Wire] = (), **settings: object
    ) -> Node:
        wires = wires if isinstance(wires, Mapping) else dict(enumerate(wires))
        node = self._old.take(kind, wires, settings) or self.tree.nodes.new(kind)
        for name, value in {"select": False, **settings}.items():
            set_changed(node, name, value)
        self._numbers[node] = len(self._nodes)
        self._nodes.append(node)
        for index, wire in wires.items():
            self._plug(wire, node.inputs[index])
        return node

    def _plug(self, wire: Wire, socket: NodeSocket) -> None:
        if isinstance(wire, NodeSocket):
            self._feeds[self._numbers[wire.node]].add(len(self._nodes) - 1)
        if self._old.keeps(socket, wire):
            return
        if isinstance(wire, NodeSocket):
            self.tree.links.new(wire, socket, verify_limits=False)
        elif socket.type == "VALUE":
            socket.default_value = float(np.ravel(wire)[0])
        else:
            socket.default_value[:3] = np.broadcast_to(np.ravel(wire), 3).tolist()

    def finish(self, outputs: Mapping[int, Wire] | Sequence[Wire]) -> None:
        self.node("NodeGroupOutput", outputs)
        self._old.remove_rest()
        arrange(self.tree, self._nodes, self._feeds)

    def build(self, graph: Graph, read: Callable[[str], Wire]) -> dict[str, Wire]:
        graph, wires = as_nodes(graph), list[Wire]()
        for step in graph.steps:
            args = [wires[arg] for arg in step.args]
            wires.append(read(step.detail) if step.op == "input" else self._step(step, args, graph))
        return {name: wires[number] for name, number in graph.outputs.items()}

    def to_rec709(self, color: Wire) -> Wire:
        return self._converted(color, working_space.to_rec709())

    def from_rec709(self, color: Wire) -> Wire:
        return self._converted(color, working_space.from_rec709())

    def after(self, first: Wire, vector: Wire) -> Wire:
        """The vector, which Cycles cannot work out before `first`."""
        return self._math("multiply_add", VECTOR, [first, 1e-30, vector])

    def _converted(self, color: Wire, matrix: Array | None) -> Wire:
        if matrix is None:
            return color
        return self._call(change_primaries.traced(*[VECTOR] * 4), [color, *matrix[:, :, None]])

    def _step(self, step: Step, args: list[Wire], graph: Graph) -> Wire:
        match step.op:
            case "texel":
                return self._texel(step.detail, *args)
            case "sample":
                return self._sample(step.detail, args[0])
            case "nearest":
                return self._nearest(step.detail, args[0], args[1])
            case op if op not in FUSED and all(map(_is_constant, args)):
                constants = cast("list[Array]", args)
                return cast("Wire", numpy_backend.run_step(step, constants, numpy_backend.Data({})))
            case "color" | "alpha":
                assert isinstance(args[0], NodeSocket)
                return self._alphas[args[0]] if step.op == "alpha" else args[0]
            case "call":
                return self._call(step.detail, args)
            case "component":
                return self.component(args[0], step.detail)
            case "vector" if len(set(step.args)) == 1:
                return args[0]  # Blender spreads a float by itself.
            case "vector":
                return self.node("ShaderNodeCombineXYZ", args).outputs[0]
            case "dot":
                return self.node("ShaderNodeVectorMath", args, operation="DOT_PRODUCT").outputs[1]
            case "clamp":
                return self.node("ShaderNodeClamp", args).outputs[0]
            case "mix":
                return self._mix(step.width, graph.steps[step.args[2]].width, *args)
        return self._math(step.op, step.width, args)

    def _math(self, op: str, width: int, args: list[Wire]) -> Wire:
        if width == FLOAT:
            return self.node("ShaderNodeMath", args, operation=_MATH[op]).outputs[0]
        if op in _VECTOR_MATH:
            return self.node("ShaderNodeVectorMath", args, operation=_VECTOR_MATH[op]).outputs[0]
        parts = [self._math(op, FLOAT, [self.component(a, k) for a in args]) for k in range(3)]
        return self.node("ShaderNodeCombineXYZ", parts).outputs[0]

    def component(self, wire: Wire, index: int) -> Wire:
        if not isinstance(wire, NodeSocket):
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

    def _use(self, group: NodeTree, args: Sequence[Wire], label: str) -> Wire:
        settings = {"node_tree": group, "label": label, "show_options": False, "width": 160}
        return self.node("ShaderNodeGroup", args, **settings).outputs[0]

    def _texel(self, table: str, column: Wire, row: Wire) -> NodeSocket:
        """At the texel's center, so that no neighbor bleeds in."""
        image = self.tables[table]
        steps = np.diag([*1 / np.array(image["colorway_size"], np.float32), 0])[:2, :, None]
        pairs = list(zip((column, row), steps, strict=True))
        known = (step * k for k, step in pairs if not isinstance(k, NodeSocket))
        place: Wire = sum(known, steps.sum(axis=0) / 2)
        # Through a node even if constant: an image with nothing plugged in would use the UV map.
        for number, step in [each for each in pairs if not _is_constant(each[0])] or [(0.0, 0.0)]:
            place = self._math("multiply_add", VECTOR, [number, step, place])
        texel = self._texture(image, place, interpolation="Closest", extension="EXTEND")
        texel.node[READS] = table
        return texel

    def _sample(self, how: Sampling, uv: Wire) -> NodeSocket:
        assert self.image
        interpolation = "Closest" if how.closest else "Linear"
        extension = self.extensions.get(how.image, "REPEAT")
        texel = self._texture(self.image(how), uv, interpolation=interpolation, extension=extension)
        texel.node[READS] = reading_name(how)
        color = texel if how.raw else self.to_rec709(texel)
        assert isinstance(color, NodeSocket)
        self._alphas[color] = self._alphas[texel]
        return color

    def _texture(self, image: Image, place: Wire, **settings: object) -> NodeSocket:
        node = self.node(
            "ShaderNodeTexImage", [place], image=image, hide=True, width=160, **settings
        )
        self._alphas[node.outputs[0]] = node.outputs[1]
        return node.outputs[0]

    def _nearest(self, table: str, point: Wire, row: Wire) -> Wire:
        image = self.tables[table]
        columns, rows = image["colorway_size"]
        if table not in self._searches:
            self._searches[table] = _search_block(image)
        height = self._math("divide", FLOAT, [self._math("add", FLOAT, [row, 0.5]), float(rows)])
        state: Wire = np.array([[1e30], [0], [0.5 / columns]], np.float32)
        state = self.repeat(self._searches[table], -(-columns // _BLOCK), point, state, height)
        column = self._math("multiply", FLOAT, [self.component(state, 1), float(columns)])
        return self._math("floor", FLOAT, [column])

    def repeat(self, group: NodeTree, times: int, point: Wire, state: Wire, height: Wire) -> Wire:
        for _ in range(times):
            state = self._use(group, [point, state, height], group.description)
        return state

    def try_color(self, image: Image, point: Wire, state: Wire, height: Wire) -> Wire:
        """One step of a search. The state is (least distance, its U, the next U).

        Carrying the U makes each lookup wait for the one before. Cycles would otherwise hold them
        all on its stack at once, overflow it, and render black. And these nodes have the fewest
        unlinked inputs, each of which takes room among EEVEE's uniforms.
        """
        least, best, u = (self.component(state, k) for k in range(3))
        place = self.node("ShaderNodeCombineXYZ", [u, height, least]).outputs[0]
        color = self._texture(image, place, interpolation="Closest", extension="EXTEND")
        gap = self.node("ShaderNodeVectorMath", [color, point], operation="DISTANCE").outputs[1]
        found = self._math("multiply", FLOAT, [self._math("less", FLOAT, [gap, least]), u])
        wires = [
            self._math("min", FLOAT, [gap, least]),
            self._math("max", FLOAT, [found, best]),
            self._math("add", FLOAT, [u, 1 / image["colorway_size"][0]]),
        ]
        return self.node("ShaderNodeCombineXYZ", wires).outputs[0]


def _search_block(image: Image) -> NodeTree:
    """A group that tries several colors. Past the palette's end it sees the last one again."""
    sockets = {"point": VECTOR, "state": VECTOR, "height": FLOAT}
    step = _new_group("Try Color", owned.SEARCH, "Try a Color", sockets, VECTOR)
    builder = Builder(step)
    builder.finish([builder.try_color(image, *builder.inputs[:3])])
    block = _new_group("Try Colors", owned.SEARCH, f"Try {_BLOCK} Colors", sockets, VECTOR)
    builder = Builder(block)
    builder.finish([builder.repeat(step, _BLOCK, *builder.inputs[:3])])
    return block


def _is_constant(wire: Wire) -> bool:
    return not isinstance(wire, NodeSocket)


def _title(name: str) -> str:
    title = name.replace("_", " ").title()
    return title.replace("Srgb", "sRGB").replace("Oklab", "OKLab").replace("Hsv", "HSV")


def _new_group(
    name: str, kind: str, summary: str, inputs: Mapping[str, int], width: int
) -> NodeTree:
    group = owned.new_group(f".Colorway {name}", kind)  # The dot keeps it out of Add > Group.
    group.description = summary.rstrip(".")
    group.interface.new_socket("Result", in_out="OUTPUT", socket_type=_SOCKETS[width])
    for parameter, parameter_width in inputs.items():
        group.interface.new_socket(_title(parameter), socket_type=_SOCKETS[parameter_width])
    return group


def _math_group(function: Function) -> NodeTree:
    signature = f"{function!r}{list(function.parameters.items())}"
    for group in owned.groups(owned.MATH):
        if group.get("colorway_signature") == signature:
            return group
    name = _title(function.name)
    group = _new_group(name, owned.MATH, function.summary, function.parameters, function.width)
    builder, names = Builder(group), list(function.parameters)
    made = builder.build(function.graph, lambda each: builder.inputs[names.index(each)])
    builder.finish([made["result"]])
    group["colorway_signature"] = signature
    return group
