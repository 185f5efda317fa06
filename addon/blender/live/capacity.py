"""What a material can hold before a renderer fails on it."""

from collections.abc import Sequence
from typing import Any

from ... import limits
from ...errors import ColorwayError
from ...stack.method import Layer
from ...stack.program import compile_stack
from ..data.links import within
from ..material.stack import Stack


def check_renderable(name: str, nodes: Any, more_images: int = 0) -> None:
    used = {(n.image, n.interpolation) for n in within(nodes) if n.type == "TEX_IMAGE"}
    if len(used) + more_images > limits.EEVEE_IMAGES:
        raise ColorwayError(
            f"'{name}' needs {len(used) + more_images} textures for this and EEVEE allows "
            f"{limits.EEVEE_IMAGES}; remove a layer, or bake first"
        )


def check_room(stack: Stack, layers: Sequence[Layer], replacing: bool = False) -> None:
    name, kept = stack.material.name, [] if replacing else stack.layers
    if len(kept) + len(layers) > limits.LAYERS:
        raise ColorwayError(f"'{name}' would have more than {limits.LAYERS} layers, the limit")
    for layer in layers:
        layer.method.check_nodes(layer.values)
    program = compile_stack([layer.changed({"enabled": True}) for layer in layers])
    leaving = {layer.node for layer in stack.layers if layer not in kept}
    nodes = [node for node in stack.tree.nodes if node not in leaving]
    check_renderable(name, nodes, len(program.tables) + len(program.images))
