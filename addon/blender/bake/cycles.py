"""Cycles bakes what reaches some sockets of a material, on copies in a scene of their own."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...color.islands import nearest_used
from ...color.pixels import Pixels
from ...errors import ColorwayError
from ..data import images, working_space
from ..data.links import consumers, feed, plug
from ..data.operators import run_operator
from ..data.slots import slot_numbers
from ..data.temporary import Temporary
from ..live import exact_images
from ..material.layer_nodes import is_layer
from ..material.scene_values import output_value
from .uv_layout import UvLayout

_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
_TARGET_MAP = "Target"


class SocketRef(NamedTuple):
    """An input of a node in the material, by name so that it is found in a copy too."""

    node: str
    number: int

    @classmethod
    def at(cls, socket: Any) -> "SocketRef":
        return cls(socket.node.name, list(socket.node.inputs).index(socket))

    def socket(self, material: Any) -> Any:
        return material.node_tree.nodes[self.node].inputs[self.number]


class CyclesBaker:
    """A copy of the material that emits one ref at a time, as it is on `obj`."""

    def __init__(self, temporary: Temporary, material: Any, obj: Any) -> None:
        self.temporary, self.live, self.obj = temporary, material, obj
        self.material = temporary.block(material.copy())
        self.material.cycles.emission_sampling = "NONE"
        self.nodes = self._own_nodes(self.material.node_tree)
        for node in self.nodes:
            self._stand_in(node)
        nodes = self.material.node_tree.nodes
        for node in [node for node in nodes if node.type == "OUTPUT_MATERIAL"]:
            node.target, node.is_active_output = "EEVEE", False
        self.emission, output = (
            nodes.new("ShaderNodeEmission"),
            nodes.new("ShaderNodeOutputMaterial"),
        )
        output.target, output.is_active_output = "CYCLES", True
        plug(self.emission.outputs[0], [output.inputs["Surface"]])
        self.uv_map = _TARGET_MAP
        self.fill: Any = None

    def _own_nodes(self, tree: Any) -> list[Any]:
        """All nodes, once the groups have been copied so that they can be changed."""
        found = list(tree.nodes)
        for node in tree.nodes:
            if node.type == "GROUP" and node.node_tree and not is_layer(node):
                node.node_tree = self.temporary.block(node.node_tree.copy())
                found += self._own_nodes(node.node_tree)
        return found

    def _stand_in(self, node: Any) -> None:
        if node.type == "TEX_IMAGE" and node.image and images.is_srgb(node.image):
            node.image = exact_images.readable(node.image)  # Cycles darkens what is see-through.
        # The copy that is baked is another object, with another name and so another Random.
        for output in node.outputs if node.type in ("OBJECT_INFO", "ATTRIBUTE") else ():
            if output.is_linked and (value := output_value(self.obj, output)) is not None:
                kind = "ShaderNodeValue" if np.size(value) == 1 else "ShaderNodeRGB"
                constant = node.id_data.nodes.new(kind).outputs[0]
                constant.default_value = value if np.size(value) == 1 else (*value[:3], 1)
                plug(constant, consumers(output))

    def on_square(self, tile: int, smaller: set[Any], size: tuple[int, int]) -> None:
        """To bake in texture space: every image lies once over a square, and few need filtering."""
        for node in (node for node in self.nodes if node.type == "TEX_IMAGE"):
            plug(None, [node.inputs["Vector"]])
            node.projection = "FLAT"
            if node.image and smaller.isdisjoint((node.image, node.image.get("colorway_of"))):
                node.interpolation = "Closest"
        mesh = self.temporary.block(bpy.data.meshes.new("Colorway"))
        mesh.from_pydata([(x, y, 0) for x, y in _CORNERS.tolist()], [], [range(4)])
        offset = np.array(divmod(tile - images.FIRST_TILE, 10)[::-1], np.float32)
        mesh.uv_layers.new().uv.foreach_set("vector", (_CORNERS + offset).ravel())
        mesh.uv_layers.new(name=_TARGET_MAP).uv.foreach_set("vector", _CORNERS.ravel())
        mesh.materials.append(self.material)
        self._enter(self.temporary.block(bpy.data.objects.new("Colorway", mesh)), size)

    def on_mesh(self, uv_map: str, layout: UvLayout | None, size: tuple[int, int]) -> None:
        mesh = self.temporary.block(self.obj.data.copy())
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

    def _blank(self) -> Any:
        """For the other faces: Cycles bakes them too, into their material's active image."""
        material = self.temporary.block(bpy.data.materials.new("Colorway"))
        if bpy.app.version < (5, 0):
            material.use_nodes = True
        self._aim(material, (1, 1))
        return material

    def _shield_other_materials(self, copy: Any, blank: Any) -> None:
        """Geometry nodes can bring in the user's materials, whose images must not be baked on."""
        if not any(modifier.type == "NODES" for modifier in copy.modifiers):
            return
        context: Any = bpy.context
        graph = context.evaluated_depsgraph_get()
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

    def _aim(self, material: Any, size: tuple[int, int]) -> Any:
        image: Any = bpy.data.images.new(
            "Colorway", *size, alpha=True, float_buffer=True, is_data=True
        )
        image.generated_color = 0, 0, 0, 0  # Only where a face lies does the bake make alpha 1.
        nodes = material.node_tree.nodes
        for node in nodes:
            node.select = False
        node = nodes.active = nodes.new("ShaderNodeTexImage")
        node.image, node.select = self.temporary.block(image), True
        return image

    def _enter(self, obj: Any, size: tuple[int, int]) -> None:
        self.image = self._aim(self.material, size)
        scene = self.temporary.scene(obj)
        scene.render.engine = "CYCLES"
        scene.cycles.samples, scene.cycles.use_denoising = 1, False  # More samples blur.

    def bake(self, ref: SocketRef) -> Pixels:
        """Floats, with a number in all three channels. Texels with no face repeat the nearest."""
        socket, nodes = ref.socket(self.material), self.material.node_tree.nodes
        output = feed(socket) or nodes.new("ShaderNodeUVMap").outputs[0]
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
        if socket.type in ("RGBA", "SHADER") and (matrix := working_space.to_rec709()) is not None:
            pixels[..., :3] = pixels[..., :3] @ matrix.T.astype(np.float32)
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


def check_cycles(material: Any) -> None:
    if "cycles" not in material.bl_rna.properties:
        raise ColorwayError(f"Baking '{material.name}' needs Cycles; enable it under Add-ons")
