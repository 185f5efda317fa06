"""Keeps the inside of a layer's group, and its lookup textures, in step with the layer's values."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from bpy.types import Image, NodeSocket, NodeTree

from ...formula.graph import Graph
from ...formula.ops import Sampling
from ...stack.channel_kinds import FINISH_CHANNELS
from ...stack.method import Layer
from ...stack.program import FINISH, OWN_FINISH, SOURCE, Options, Program, compile_colorways, prefix
from ..data import working_space
from ..data.changes import set_changed
from ..data.images import as_image
from ..data.links import feed
from ..material import ramp_widgets
from ..material.channels import options_for
from ..material.finish_use import FinishUse, holding
from ..material.layer_nodes import LayerNode
from ..material.layer_sockets import ORIGINAL, socket_key
from ..material.reading import Reading
from ..material.sources import Texture
from ..material.stack import Stack
from ..material.tracing import is_layer
from . import exact_images, tables, twins
from .node_backend import READS, Builder, as_nodes, reading_name
from .node_reuse import Wire

NO_IMAGE_SIZE = (1024, 1024)  # How fine dithering is on a color that has no texels of its own.
_SIGNATURE = "colorway_signature"


class Surroundings(NamedTuple):
    """What a layer's group needs to know about the place where it is used."""

    source: Image | None = None
    is_first: bool = False
    # The layer in each colorway that objects can pick by number, from 1. For the active one, it is
    # the very object that `formulas` gets as its values.
    colorways: Sequence[Layer] = ()
    extension: str = "REPEAT"  # How the source goes on past its edges, and so its maps too.
    plain_tints: tuple[str, ...] = ()
    finishes: FinishUse = MappingProxyType({})

    @classmethod
    def of(cls, stack: Stack, is_first: bool = False) -> "Surroundings":
        source, tints = stack.source, tuple(Reading(stack).plain_tints)
        if not isinstance(source, Texture):
            return cls(plain_tints=tints)
        return cls(source.node.image, is_first, (), source.node.extension, tints)


class Formulas(NamedTuple):
    program: Program
    graphs: dict[str, Graph]  # For each channel that is in use.
    around: Surroundings


def formulas(layer: LayerNode, values: Layer, around: Surroundings = Surroundings()) -> Formulas:
    """What the layer's group should work out. Nothing is changed yet."""
    live = (0, *(row for row, each in enumerate(around.colorways, 1) if each is values))
    # Muting is Blender's job, so the group is built as if the layer were on.
    values = values.changed({"enabled": True})
    linked = [channel for channel in layer.channels[2:] if layer.output(channel).is_linked]
    options = Options(
        filtered=around.is_first and around.source is not None,
        finish=any(channel in linked for channel in FINISH_CHANNELS),
        refinished=any(_gets_original(layer, channel) for channel in FINISH_CHANNELS),
    )
    stacks = [[holding(each, around.finishes)] for each in (values, *around.colorways)]
    program = compile_colorways(stacks, options, live)
    graphs = {"color": program.graph}
    for channel in linked:
        if channel.removeprefix(ORIGINAL) not in FINISH_CHANNELS:
            options = options_for(channel, channel in around.plain_tints)
            further = compile_colorways(stacks, options, live)
            graphs[channel], program = further.graph, program.with_data_of(further)
    return Formulas(program, graphs, around)


def _gets_original(layer: LayerNode, channel: str) -> bool:
    """Whether a layer above has already changed that part of the finish."""
    before = ORIGINAL + channel in layer.threaded and feed(layer.input(channel))
    return bool(before and is_layer(before.node))


def refresh(layer: LayerNode, wanted: Formulas) -> None:
    """Cheap when nothing changed. A new ramp or palette rewrites a texture and no node."""
    ramp_widgets.follow_active(layer.tree)
    contents = _Contents(layer, *wanted)
    twins.take_nodes(layer, contents.has_nodes)
    if not contents.has_nodes(layer.tree):
        contents.build()
    contents.set_images()
    _hide_unused(layer, wanted)


def _hide_unused(layer: LayerNode, wanted: Formulas) -> None:
    read = {name for graph in wanted.graphs.values() for name in graph.inputs}
    for name, socket in layer.parameter_sockets():
        set_changed(socket, "hide", prefix(0) + name not in read and not socket.is_linked)


def _table_images(layer: LayerNode, program: Program) -> dict[str, Image]:
    kept = layer.data.tables
    for name in [entry.name for entry in kept if entry.name not in program.tables]:
        kept.remove(kept.find(name))
    for name, table in program.tables.items():
        if name not in kept:
            kept.add().name = name
        title = f".Colorway {name.removeprefix(prefix(0)).replace('_', ' ').title()}"
        set_changed(kept[name], "image", tables.update(kept[name].image, table, title))
    return {entry.name: entry.image for entry in kept if entry.image}


class _Contents:
    def __init__(
        self, layer: LayerNode, program: Program, graphs: dict[str, Graph], around: Surroundings
    ) -> None:
        self.layer, self.graphs = layer, graphs
        self.tables = _table_images(layer, program)
        samplings = (how for graph in graphs.values() for how in graph.samplings)
        self.images = {how: self._image(how, program, around) for how in samplings}
        derived = [prefix(0) + name for name, param in layer.method.params.items() if param.derived]
        self.extensions = dict.fromkeys((SOURCE, *derived), around.extension)
        sockets = {prefix(0) + name for name in layer.parameter_names()}
        self.constants: dict[str, Wire] = {
            name: value[:, None] if len(value) > 1 else value
            for name, value in program.uniforms.items()
            if name not in sockets
        }
        if "size" in program.graph.inputs:
            size = around.source.size[:] if around.source else (0, 0)
            self.constants["size"] = np.array(
                [[*size, 1] if all(size) else [*NO_IMAGE_SIZE, 1]], "f4"
            ).T
        # Cycles would look up all layers' maps first, and overflow its stack with what they give.
        self.waits = not around.is_first and not program.images.keys().isdisjoint(derived)
        self.waits &= "uv" in program.graph.inputs
        self.own_uv = "uv" in program.graph.inputs and not layer.input("uv").is_linked
        # For the formula's two vectors, the channels that they are made of.
        own = [ORIGINAL + k if _gets_original(layer, k) else k for k in FINISH_CHANNELS]
        self.finish_inputs = {
            name: [key if key in layer.threaded else None for key in keys]
            for name, keys in ((FINISH, FINISH_CHANNELS), (OWN_FINISH, own))
            if name in program.graph.inputs
        }

    @staticmethod
    def _image(how: Sampling, program: Program, around: Surroundings) -> Image:
        image = around.source if how.image == SOURCE else as_image(program.images[how.image])
        assert image
        return exact_images.readable(image, how.raw)

    @staticmethod
    def _key(name: str) -> str:
        return socket_key(name.removeprefix(prefix(0))) if name.startswith(prefix(0)) else name

    @cached_property
    def signature(self) -> str:
        """Of the nodes, whichever images they read."""
        matrix = working_space.from_rec709()
        steps = (step for graph in self.graphs.values() for step in graph.steps)
        parts = (
            {channel: as_nodes(graph).signature for channel, graph in self.graphs.items()},
            b"".join(np.asarray(value).tobytes() for value in self.constants.values()).hex(),
            [image["colorway_size"][:] for image in self.tables.values()],
            # A search has its image in groups of its own.
            [self.tables[step.detail].name for step in steps if step.op == "nearest"],
            self.own_uv,
            self.waits,
            self.extensions,
            self.layer.channels,
            None if matrix is None else matrix.round(4).tolist(),
            *self.finish_inputs.values(),
        )
        return hashlib.sha1(repr(parts).encode()).hexdigest()

    def has_nodes(self, tree: NodeTree) -> bool:
        """Counting them mends a group from which the user has deleted some."""
        return bool(tree.get(_SIGNATURE) == f"{self.signature} {len(tree.nodes)}")

    def set_images(self) -> None:
        images = self.tables | {reading_name(how): image for how, image in self.images.items()}
        for node in self.layer.tree.nodes:
            if node.type == "TEX_IMAGE" and READS in node:
                set_changed(node, "image", images[node[READS]])

    def build(self) -> None:
        tree = self.layer.tree
        old = [node for node in tree.nodes if not ramp_widgets.is_widget(node)]
        builder = Builder(tree, self.tables, self.images.__getitem__, self.extensions, old)
        wires: dict[str, Wire] = dict(self.constants)
        outputs: dict[str, Wire] = {k: self._input(builder, k) for k in self.layer.channels}
        for channel, graph in self.graphs.items():
            wires["color"] = builder.to_rec709(outputs[channel])
            for name in graph.inputs.keys() - wires.keys():
                wires[name] = self._wire(builder, name)
            if channel == "color" and self.waits:
                wires["uv"] = builder.after(wires["color"], wires["uv"])
            made = builder.build(graph, wires.__getitem__)
            outputs[channel] = builder.from_rec709(made["color"])
            if channel == "color":
                outputs["alpha"] = made["alpha"]
            for k, key in enumerate(self.finish_inputs[FINISH] if FINISH in made else ()):
                if key:
                    outputs[key] = builder.component(made[FINISH], k)
        builder.finish(list(outputs.values()))
        tree[_SIGNATURE] = f"{self.signature} {len(tree.nodes)}"

    def _input(self, builder: Builder, key: str) -> NodeSocket:
        return builder.inputs[list(self.layer.node.inputs).index(self.layer.input(key))]

    def _wire(self, builder: Builder, name: str) -> Wire:
        if name == "uv" and self.own_uv:
            return builder.node("ShaderNodeUVMap").outputs[0]
        if keys := self.finish_inputs.get(name):
            parts = [self._input(builder, key) if key else 0.0 for key in keys]
            return builder.node("ShaderNodeCombineXYZ", parts).outputs[0]
        socket = self._input(builder, self._key(name))
        return builder.to_rec709(socket) if socket.type == "RGBA" else socket
