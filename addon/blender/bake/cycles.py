"""Cycles bakes what reaches some sockets of a material, on copies in a scene of their own."""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import (
    Image,
    Material,
    Node,
    NodeGroupOutput,
    NodeSocket,
    NodeTree,
    Object,
    ShaderNodeEmission,
    ShaderNodeGroup,
    ShaderNodeOutputMaterial,
    ShaderNodeTexImage,
    ShaderNodeUVMap,
)

from ...arrays import Array
from ...color.islands import nearest_used
from ...color.pixels import Pixels
from ...errors import ColorwayError
from ..data import images, working_space
from ..data.links import consumers, feed, group_of, new_node, plug, with_nodes
from ..data.operators import run_operator
from ..data.slots import slot_numbers
from ..data.temporary import Temporary
from ..data.uv_faces import mesh_of
from ..live import exact_images
from ..live.holding import hold_colorway
from ..material.layer_nodes import LayerNode
from ..material.scene_values import output_value
from ..material.shaders import shader_tree
from ..material.tracing import End, constant, group_output, is_layer
from .stand_ins import stand_in_object
from .uv_layout import UvLayout

_TARGET_MAP = "Target"


class SocketRef(NamedTuple):
    """An input of a node in the material, by name so that it is found in a copy too."""

    groups: tuple[str, ...]
    node: str
    identifier: str

    @classmethod
    def at(cls, end: End) -> "SocketRef":
        socket, groups = end
        return cls(tuple(group.name for group in groups), socket.node.name, socket.identifier)

    def find(self, material: Material) -> End:
        tree, groups = shader_tree(material), list[Node]()
        for name in self.groups:
            groups.append(tree.nodes[name])
            tree = group_of(groups[-1]) or tree
        inputs = tree.nodes[self.node].inputs
        return End(next(k for k in inputs if k.identifier == self.identifier), tuple(groups))


class CyclesBaker:
    """A copy of the material that emits what reaches one input at a time, as it is on `obj`."""

    def __init__(
        self,
        temporary: Temporary,
        material: Material,
        obj: Object,
        colorway: str,
        layers: list[str],
    ) -> None:
        """The layer nodes with these names are baked as they are in the colorway."""
        self.temporary, self.live, self.obj = temporary, material, obj
        self.material = temporary.block(material.copy())
        self.tree = shader_tree(self.material)
        if layers:
            hold_colorway(self.material, material, colorway, layers)
        self.material.cycles.emission_sampling = "NONE"  # type: ignore[attr-defined]
        self.nodes = self._own_nodes(self.tree)
        for node in self.nodes:
            self._stand_in(node)
        self.emission = new_node(self.tree, ShaderNodeEmission)
        output = new_node(self.tree, ShaderNodeOutputMaterial)
        output.target, output.is_active_output = "CYCLES", True
        plug(self.emission.outputs[0], [output.inputs["Surface"]])
        self.uv_map = _TARGET_MAP
        self.fill: Array | None = None

    def _own_nodes(self, tree: NodeTree) -> list[Node]:
        """All nodes, once the groups have been copied so that they can be changed."""
        found = list(tree.nodes)
        for node in tree.nodes:
            if isinstance(node, ShaderNodeGroup) and node.node_tree and not is_layer(node):
                node.node_tree = group = self.temporary.block(node.node_tree.copy())
                found += self._own_nodes(group)
        return found

    def _stand_in(self, node: Node) -> None:
        if isinstance(node, ShaderNodeOutputMaterial):
            node.target, node.is_active_output = "EEVEE", False
        if isinstance(node, ShaderNodeTexImage) and node.image and images.is_srgb(node.image):
            node.image = exact_images.readable(node.image)  # Cycles darkens what is see-through.
        # The copy that is baked is another object, with another name and so another Random.
        for output in node.outputs if node.type in ("OBJECT_INFO", "ATTRIBUTE") else ():
            if output.is_linked and (value := output_value(self.obj, output)) is not None:
                plug(_stating(node.id_data, value), consumers(output))

    def on_square(self, tile: int, smaller: set[Image], size: tuple[int, int]) -> None:
        """To bake in texture space: every image lies once over a square, and few need filtering."""
        for node in (node for node in self.nodes if isinstance(node, ShaderNodeTexImage)):
            plug(None, [node.inputs["Vector"]])
            node.projection = "FLAT"
            if node.image and smaller.isdisjoint((node.image, node.image.get("colorway_of"))):
                node.interpolation = "Closest"
        for layer in map(LayerNode, filter(is_layer, self.nodes)):
            self._lay_once(layer.input("uv"))
        maps = {"UVMap": tile, _TARGET_MAP: images.FIRST_TILE}
        self._enter(stand_in_object(self.temporary, self.material, maps), size)

    def _lay_once(self, uv: NodeSocket) -> None:
        """For a layer's share maps. Its group goes by the mesh's UVs only if nothing is linked."""
        if uv.is_linked:
            plug(new_node(uv.id_data, ShaderNodeUVMap).outputs[0], [uv])

    def on_mesh(self, uv_map: str, layout: UvLayout | None, size: tuple[int, int]) -> None:
        mesh = self.temporary.block(mesh_of(self.obj).copy())
        copy = self.temporary.block(self.obj.copy())
        copy.data, copy.is_holdout, self.uv_map = mesh, False, uv_map
        if not mesh.uv_layers:  # Nodes that read UVs must go on reading zero.
            mesh.uv_layers.new().uv.foreach_set("vector", np.zeros(len(mesh.loops) * 2, "f4"))
        if layout:
            layout.write(mesh)
        mine, blank = slot_numbers(self.obj, self.live), self._blank()
        for number, slot in enumerate(copy.material_slots):
            slot.link = "DATA"
            slot.material = self.material if number in mine else blank
        for modifier in copy.modifiers:  # The bake has to be of what the check below looks at.
            modifier.show_viewport = modifier.show_render
        self._enter(copy, size)
        self._shield_other_materials(copy, blank)

    def _blank(self) -> Material:
        """For the other faces: Cycles bakes them too, into their material's active image."""
        material = self.temporary.block(bpy.data.materials.new("Colorway"))
        with_nodes(material)
        self._aim(material, (1, 1))
        return material

    def _shield_other_materials(self, copy: Object, blank: Material) -> None:
        """Geometry nodes can bring in the user's materials, whose images must not be baked on."""
        if not any(modifier.type == "NODES" for modifier in copy.modifiers):
            return
        graph = bpy.context.evaluated_depsgraph_get()
        made = bpy.data.meshes.new_from_object(
            copy.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
        )
        self.temporary.set(copy, "data", self.temporary.block(made))
        copy.modifiers.clear()
        for number, each in enumerate(made.materials):
            made.materials[number] = self.material if each in (self.material, self.live) else blank
        if self.uv_map not in made.uv_layers or self.material.name not in made.materials:
            raise ColorwayError(
                f"The geometry nodes of '{self.obj.name}' replace its faces, so the color of "
                f"'{self.live.name}' has no UVs to be baked on; apply the modifier first"
            )

    def _aim(self, material: Material, size: tuple[int, int]) -> Image:
        image = bpy.data.images.new("Colorway", *size, alpha=True, float_buffer=True, is_data=True)
        image.generated_color = 0, 0, 0, 0  # Only where a face lies does the bake make alpha 1.
        tree = shader_tree(material)
        for each in tree.nodes:
            each.select = False
        node = tree.nodes.active = new_node(tree, ShaderNodeTexImage)
        node.image, node.select = self.temporary.block(image), True
        return image

    def _enter(self, obj: Object, size: tuple[int, int]) -> None:
        self.image = self._aim(self.material, size)
        scene = self.temporary.scene(obj)
        scene.render.engine = "CYCLES"  # type: ignore[assignment]
        scene.cycles.samples, scene.cycles.use_denoising = 1, False  # More samples blur.

    def _output_for(self, end: End) -> NodeSocket:
        """An output in the material's own tree that gives what the input gets."""
        socket, groups = end
        tree, output = socket.id_data, feed(socket)
        if output is None and socket.type == "VECTOR":
            output = new_node(tree, ShaderNodeUVMap).outputs[0]
        output = output or _stating(tree, constant(end) or 0.0)
        for group in reversed(groups):
            kind = "NodeSocketFloat" if output.type == "VALUE" else "NodeSocketColor"
            output.id_data.interface.new_socket("Baked", in_out="OUTPUT", socket_type=kind)
            exit = group_output(output.id_data) or new_node(output.id_data, NodeGroupOutput)
            plug(output, [exit.inputs[len(group.outputs) - 1]])
            output = group.outputs[-1]
        return output

    def bake(self, ref: SocketRef) -> Pixels:
        """Floats, with a number in all three channels. Texels with no face repeat the nearest."""
        end, nodes = ref.find(self.material), self.tree.nodes
        socket, output = end.socket, self._output_for(end)
        if socket.type in ("VALUE", "INT"):
            number = nodes.new("ShaderNodeMath")
            number.inputs[1].default_value = 0
            plug(output, [number.inputs[0]])
            output = number.outputs[0]
        plug(output, [self.emission.inputs["Color"]])
        pixels = self._run()
        if self.fill is None:
            self.fill = nearest_used(pixels[..., 3] > 0.5)
        pixels = pixels.reshape(-1, 4).take(self.fill, axis=0)
        if socket.type in ("RGBA", "SHADER"):
            working_space.make_rec709(pixels)
        pixels[..., 3] = 1
        return pixels

    def _run(self) -> Pixels:
        failure = f"Cycles could not bake '{self.live.name}' on '{self.obj.name}'"
        run_operator(
            bpy.ops.object.bake,
            failure,
            type="EMIT",
            margin=0,
            use_clear=False,
            uv_layer=self.uv_map,
        )
        return images.read_pixels(self.image)


def _stating(tree: NodeTree, value: float | tuple[float, ...]) -> NodeSocket:
    """The output of a new node that gives a number or a color."""
    parts = np.ravel(value).tolist()
    output = tree.nodes.new("ShaderNodeValue" if len(parts) == 1 else "ShaderNodeRGB").outputs[0]
    output.default_value = parts[0] if len(parts) == 1 else (*parts[:3], 1)
    return output


def check_cycles(material: Material) -> None:
    if "cycles" not in material.bl_rna.properties:
        raise ColorwayError(f"Baking '{material.name}' needs Cycles; enable it under Add-ons")
