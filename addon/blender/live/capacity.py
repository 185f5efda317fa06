"""What a material can hold. Past EEVEE's limits, Blender shows magenta and says nothing."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from bpy.types import Material, Node, ShaderNodeTexImage

from ... import limits
from ...errors import ColorwayError
from ...formula.graph import FLOAT, Graph
from ...stack.method import Layer
from ...stack.params import ColorSocket, Number, Values
from ...stack.program import Options, Program, compile_stack
from ..data.links import group_of, within
from ..material.layer_nodes import LayerNode
from ..material.owners import Owner
from ..material.reading import Reading
from ..material.stack import Stack
from .layer_groups import Formulas
from .node_backend import as_nodes

# EEVEE makes a uniform of every input that has no link, even one that the node does not use.
_SOCKET_BYTES = {"VALUE": 4, "INT": 4, "BOOLEAN": 4, "VECTOR": 16, "RGBA": 16}
# For an operation on numbers and on vectors, the bytes of all the inputs of its nodes.
_MATH_BYTES = (12, 52)
_MIX_BYTES = 92
_NO_NODE = ("constant", "input", "component", "color", "alpha", "sample", "nearest", "call")
_SOCKETS = Number | ColorSocket
_BYTES_PER_COLOR = 48  # That a search tries.


def check_room(stack: Stack, layers: Sequence[Layer], replacing: bool = False) -> None:
    """Before the layers are added to the stack, or take the place of its own."""
    name, kept = stack.material.name, [] if replacing else stack.layers
    if len(kept) + len(layers) > limits.LAYERS:
        raise ColorwayError(f"'{name}' would have more than {limits.LAYERS} layers, the limit")
    check_values(stack, [*(layer.read() for layer in kept), *layers])


def check_change(owner: Owner, layer: LayerNode, values: Values) -> None:
    """Before a layer gets other values. A new number or color takes no more room."""
    params = layer.method.params
    if not isinstance(owner, Material) or all(isinstance(params[k], _SOCKETS) for k in values):
        return
    try:
        stack = Stack(owner)
    except ColorwayError:  # The layer is a loose node.
        return
    if layer in stack.layers:
        check_values(stack, [k.read().changed(values if k == layer else {}) for k in stack.layers])


def check_values(stack: Stack, layers: Sequence[Layer]) -> None:
    """Whether the material would render with just these layers."""
    for layer in layers:
        layer.method.check_nodes(layer.values)
    options = Options(finish=True)
    programs = [compile_stack([layer.changed({"enabled": True})], options) for layer in layers]
    further = len(Reading(stack).channels) - 1
    _check(stack, [(k, [k.graph, *[k.graph.only("color", "alpha")] * further]) for k in programs])


def check_formulas(stack: Stack, formulas: Iterable[Formulas]) -> None:
    """Before the stack's groups are rebuilt."""
    _check(stack, [(each.program, list(each.graphs.values())) for each in formulas])


def _check(stack: Stack, needs: Sequence[tuple[Program, list[Graph]]]) -> None:
    ours = {layer.node for layer in stack.layers}
    others = [node for node in stack.tree.nodes if node not in ours]
    _check_images(stack.material, others, [program for program, _ in needs])
    needed = sum(uniform_bytes(graph, program) for program, graphs in needs for graph in graphs)
    # Counting the material's own nodes takes time, and they matter only near the limit.
    if needed > limits.EEVEE_UNIFORM_BYTES // 4:
        needed += node_bytes(others)
    if needed > limits.EEVEE_UNIFORM_BYTES:
        raise ColorwayError(
            f"'{stack.material.name}' needs {needed // 1024} KB of values for this and EEVEE "
            f"allows {limits.EEVEE_UNIFORM_BYTES // 1024}; use fewer colors or layers"
        )


def _check_images(material: Material, nodes: Iterable[Node], programs: Sequence[Program]) -> None:
    textures = (node for node in within(nodes) if isinstance(node, ShaderNodeTexImage))
    used = {(node.image, node.interpolation) for node in textures}
    pictures = {picture for program in programs for picture in program.images.values()}
    count = len(used) + len(pictures) + sum(len(program.tables) for program in programs)
    is_blended = material.surface_render_method == "BLENDED"
    most = limits.EEVEE_BLENDED_IMAGES if is_blended else limits.EEVEE_IMAGES
    if count > most:
        raise ColorwayError(
            f"'{material.name}' needs {count} textures for this and EEVEE allows {most}; "
            "remove a layer, or bake first"
        )


def uniform_bytes(graph: Graph, program: Program) -> int:
    fixed, searches = _costs(graph, frozenset(program.uniforms))
    return fixed + _BYTES_PER_COLOR * sum(program.tables[name].shape[1] + 8 for name in searches)


@lru_cache(maxsize=1024)
def _costs(graph: Graph, unlinked: frozenset[str]) -> tuple[int, tuple[str, ...]]:
    """The bytes of all but the searches, and the table of each search."""
    total, steps = 0, as_nodes(graph).steps
    is_linked = [
        k.op != "constant" and (k.op != "input" or k.detail not in unlinked) for k in steps
    ]
    for step in steps:
        if step.op == "call":
            names = zip(step.detail.parameters, step.args, strict=True)
            inner, _ = _costs(step.detail.graph, frozenset(n for n, k in names if not is_linked[k]))
            total += inner
        elif step.op not in _NO_NODE:
            is_wide = step.op in ("dot", "texel") or (step.width != FLOAT and step.op != "vector")
            sizes = [16 if is_wide else 4] * 3
            if step.op == "mix" and steps[step.args[2]].width == FLOAT:
                sizes[2] = 4
            total += _MIX_BYTES if step.op == "mix" else _MATH_BYTES[is_wide]
            total -= sum(size for size, k in zip(sizes, step.args, strict=False) if is_linked[k])
    return total, tuple(step.detail for step in steps if step.op == "nearest")


def node_bytes(nodes: Iterable[Node]) -> int:
    """Of nodes that exist. A group counts each time that it is used."""
    total = 0
    for node in nodes:
        total += sum(_SOCKET_BYTES.get(k.type, 0) for k in node.inputs if not k.is_linked)
        total += node_bytes(group.nodes) if (group := group_of(node)) else 0
    return total
