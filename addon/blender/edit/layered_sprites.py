"""Layered art as planes that share one material, one texture and one gradient atlas."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Context, Image, Material, Object, ShaderNodeTexImage
from mathutils import Matrix, Vector

from ...color.colors import BLACK, WHITE
from ...color.histogram import histogram
from ...color.packing import packed
from ...color.palette_tools import COLORFUL, chroma, ramp_from_textures
from ...color.pixels import Pixels, convert
from ...color.ramp import Ramp
from ...errors import ColorwayError
from ...files.layered import Sprite, SpriteLayer, flatten
from ...methods.registry import METHODS
from ..bake.plan import plan
from ..bake.variants import Variant
from ..data import images
from ..data.links import plug
from ..data.uv_faces import mesh_of
from . import editing
from .material_setup import wire_image

CANVAS = "colorway_canvas"  # On the root: the canvas's width and height.
CELL = "colorway_cell"  # On a plane: its left, top, width and height on the sheet.
_ATTRIBUTE = "gradient"
_SIZE = 2.0  # Of the canvas's longer side, in meters.
_DEPTH = 0.002  # Between layers.


def import_sprite(context: Context, sprite: Sprite, name: str) -> Object:
    """Returns the empty that holds the planes. They face the front view."""
    layers = [replace(layer, pixels=_with_opacity(layer)) for layer in sprite.layers]
    if not layers:
        raise ColorwayError(f"{name}: it has no layer with pixels")
    kind = max((layer.pixels.dtype for layer in layers), key=lambda each: each.itemsize)
    sheet, places = packed([convert(layer.pixels, kind) for layer in layers], name)
    material = _material(images.new_image(name, sheet))
    ramps = tuple(replace(_own_ramp(layer.pixels), name=layer.name) for layer in layers)
    values = {"ramps": ramps, "index_from": "object", "attribute": _ATTRIBUTE}
    editing.add_layer([material], METHODS["gradient_atlas"].layer(values))
    root = bpy.data.objects.new(name, None)
    root[CANVAS] = sprite.width, sprite.height
    context.collection.objects.link(root)
    for obj in context.selected_objects:
        obj.select_set(False)
    for number, (layer, place) in enumerate(zip(layers, places, strict=True)):
        plane = _plane(root, layer, place, sheet.shape[1::-1])
        plane.location.y, plane[_ATTRIBUTE] = -number * _DEPTH, number
        mesh_of(plane).materials.append(material)
        context.collection.objects.link(plane)
        plane.hide_render = not layer.visible
        plane.hide_set(not layer.visible)
        if layer.visible:
            plane.select_set(True)
            context.view_layer.objects.active = plane
    return root


def _with_opacity(layer: SpriteLayer) -> Pixels:
    pixels = layer.pixels.copy() if layer.pixels.size else np.zeros((1, 1, 4), np.uint8)
    pixels[..., 3] = pixels[..., 3] * layer.opacity + (pixels.dtype.kind != "f") / 2
    return pixels


def _own_ramp(pixels: Pixels) -> Ramp:
    """One that leaves a gray layer as it is, and comes near a colored one."""
    if chroma(histogram([pixels]).colors).max() < COLORFUL / 3:
        return Ramp.even([BLACK, WHITE], space="srgb")
    return ramp_from_textures([pixels])


def _material(image: Image) -> Material:
    """Unlit, as sprites are."""
    material = bpy.data.materials.new(image.name)
    wire_image(material, image)
    assert material.node_tree
    nodes = material.node_tree.nodes
    texture, output = nodes.active, material.node_tree.get_output_node("ALL")
    assert isinstance(texture, ShaderNodeTexImage) and output
    nodes.remove(next(node for node in nodes if node.type == "BSDF_PRINCIPLED"))
    kinds = "ShaderNodeBsdfTransparent", "ShaderNodeEmission", "ShaderNodeMixShader"
    clear, emission, mix = map(nodes.new, kinds)
    for node, place in ((clear, (-360, 60)), (emission, (-360, -40)), (mix, (-180, 0))):
        node.location = output.location.x + place[0], output.location.y + place[1]
    texture.location.x, texture.extension = emission.location.x - 320, "EXTEND"
    plug(texture.outputs["Color"], [emission.inputs["Color"]])
    for source, socket in zip(
        (texture.outputs["Alpha"], clear.outputs[0], emission.outputs[0]), mix.inputs, strict=True
    ):
        plug(source, [socket])
    plug(mix.outputs[0], [output.inputs["Surface"]])
    material.surface_render_method = "BLENDED"
    return material


def _scale(root: Object) -> float:
    return float(_SIZE / max(root[CANVAS]))


def canvas_to_root(root: Object) -> Matrix:
    """From pixels, counted from the canvas's top left corner and away from the viewer."""
    (width, height), scale = root[CANVAS], _scale(root)
    rows = (1, 0, 0, -width / 2), (0, 0, 1, 0), (0, -1, 0, height), (0, 0, 0, 1)
    return Matrix.Scale(scale, 4) @ Matrix(rows)


def is_plane(obj: Object) -> bool:
    return CELL in obj


def _plane(
    root: Object, layer: SpriteLayer, place: tuple[int, int], sheet_size: tuple[int, ...]
) -> Object:
    """Its origin is its top left corner."""
    size = np.array(layer.pixels.shape[1::-1])
    corners = np.array([(0, 1), (1, 1), (1, 0), (0, 0)]) * size
    mesh = bpy.data.meshes.new(layer.name)
    mesh.from_pydata([(x, 0, -y) for x, y in corners * _scale(root)], [], [range(4)])
    uv = (corners + place) / sheet_size * (1, -1) + (0, 1)
    mesh.uv_layers.new().uv.foreach_set("vector", uv.astype("f4").ravel())
    plane = bpy.data.objects.new(layer.name, mesh)
    plane.parent = root
    plane.location = canvas_to_root(root) @ Vector((layer.left, layer.top, 0))
    plane[CELL] = *place, *size.tolist()
    return plane


def _colored(plane: Object, variant: Variant) -> Pixels:
    input = variant.target.inputs[0]
    program = variant.program(input)
    source = input.source(images.FIRST_TILE, None, program)
    x, y, width, height = plane[CELL]
    cell = np.s_[y : y + height, x : x + width]
    if source.depends_on_place(program):  # Grain and masks lie on the whole sheet.
        return source.run(program)[cell]
    return replace(source, pixels=source.pixels[cell]).run(program)


def flatten_sprite(root: Object) -> Image:
    """One image of the visible planes as they are colored, ordered and moved now."""
    planes = [each for each in root.children if is_plane(each) and each.visible_get()]
    if not planes:
        raise ColorwayError(f"All layers of '{root.name}' are hidden")
    variants = {
        obj: variant for variant in plan(planes, every_colorway=False) for obj in variant.shown_on
    }
    width, height = root[CANVAS]
    layers = []
    for plane in sorted(variants, key=lambda each: -each.location.y):
        left, top, _ = map(round, canvas_to_root(root).inverted() @ plane.location)
        layers.append(SpriteLayer(plane.name, left, top, _colored(plane, variants[plane])))
    image = images.new_image(f"{root.name} Flat", flatten(Sprite(width, height, tuple(layers))))
    image.use_fake_user = True
    return image
