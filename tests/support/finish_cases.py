"""Materials whose roughness, metallic and coat are known, made in each way that artists do."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.data.links import plug, upstream
from colorway.addon.blender.edit import recipes
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.files.images import encode_image
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recipe import Recipe
from colorway.addon.stack.swatches import Swatch
from materials import BLUE, GREEN, RED, SIDE, Case, halves, linear

SOCKETS = ("Roughness", "Metallic", "Coat Weight")
MATTE = {"roughness": 0.8, "metallic": 0.0, "coat": 0.6}
LOOKS = {"Matte": MATTE, "Own": {}, "Blue": {**MATTE, "new": linear(BLUE)}}
# Each is the red half, its scratch, and the green half, for each of the sockets.
OWN = [(0.4, 0.2, 0.6), (1, 1, 1), (0, 0, 0)]
CHANGED = [(0.8, 0.6, 0.6), (0, 0, 1), (0.6, 0.6, 0)]
PLAIN_OWN = [(0.4, 0.4, 0.4), *OWN[1:]]
PLAIN_CHANGED = [(0.8, 0.8, 0.4), *CHANGED[1:]]


def roughness(side=SIDE):
    plane = np.full((side, side), 153, np.uint8)
    plane[:, : side // 2] = 102
    plane[: side // 4, : side // 2] = 51
    return plane


def orm(side=SIDE):
    occlusion, height = np.random.default_rng(0).integers(0, 256, (2, side, side), np.uint8)
    return np.dstack([occlusion, roughness(side), np.full_like(height, 255), height])


def gray(plane):
    return np.dstack([plane] * 3 + [np.full_like(plane, np.iinfo(plane.dtype).max)])


def data_map(c, pixels, name, **settings):
    image = scenes.user_image(pixels, name, **{"color_space": "Non-Color", **settings})
    image.alpha_mode = "CHANNEL_PACKED"
    return c.add("TexImage", image=image)


def packed(c, side=SIDE):
    node = data_map(c, orm(side), "orm.png")
    planes = c.add("SeparateColor", node.outputs[0]).outputs
    c.set(planes[1], "Roughness")
    c.set(planes[2], "Metallic")
    # As the glTF importer wires occlusion: from a node of its own.
    group = bpy.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
    group.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")
    again = c.add("TexImage", image=node.image).outputs[0]
    c.add("Group", c.add("SeparateColor", again).outputs[0], node_tree=group, name="Occlusion")
    return planes


def finer(c):
    packed(c, SIDE * 3)


def coarser(c):
    packed(c, SIDE // 2)


def with_a_factor(c):
    planes = packed(c)
    pixels = orm()
    pixels[..., 1] = pixels[..., 1] * 1.25 + 0.5
    for node in (k for k in c.tree.nodes if k.type == "TEX_IMAGE" and k != c.texture):
        node.image = bpy.data.images.get("more") or scenes.user_image(pixels, "more", "Non-Color")
    c.set(c.add("Math", planes[1], 0.8, operation="MULTIPLY").outputs[0], "Roughness")


def separate(c):
    c.set(data_map(c, gray(roughness()), "rough.png").outputs[0], "Roughness")
    c.set(data_map(c, scenes.solid((255, 255, 255)), "metal.png").outputs[0], "Metallic")


def deep(c):
    pixels = gray(roughness().astype(np.uint16) * 257)
    c.set(data_map(c, pixels, "rough.png", format="png16").outputs[0], "Roughness")


def tagged_as_color(c):
    stored = (1.055 * (roughness() / 255) ** (1 / 2.4) - 0.055) * 255 + 0.5
    node = data_map(c, gray(stored.astype(np.uint8)), "rough.png", color_space="sRGB")
    c.set(node.outputs[0], "Roughness")


def smoothness(c):
    node = data_map(c, gray(255 - roughness()), "smooth.png")
    c.set(c.add("Invert", 1, node.outputs[0]).outputs[0], "Roughness")


def smoothness_in_a_mask_map(c):
    node = data_map(c, np.dstack([orm()[..., [2, 0, 3]], 255 - roughness()]), "mask.png")
    c.set(c.add("SeparateColor", node.outputs[0]).outputs[0], "Metallic")
    c.set(c.add("Math", 1, node.outputs[1], operation="SUBTRACT").outputs[0], "Roughness")


def plain(c):
    pass


def color_behind_nodes(c):
    packed(c)
    c.set(c.add("Gamma", c.color, 1).outputs[0])


def vertex_colors(c):
    packed(c)
    c.set(c.vertex_colors())


def nodes_after_the_layer(c):
    packed(c)
    c.after_layers = lambda layer: c.set(c.add("Gamma", layer.output("color"), 1.5).outputs[0])


def in_the_colors_alpha(c):
    c.texture.image = scenes.user_image(np.dstack([halves()[..., :3], 255 - roughness()]))
    c.texture.image.alpha_mode = "CHANNEL_PACKED"
    c.set(c.add("Invert", 1, c.texture.outputs["Alpha"]).outputs[0], "Roughness")


def behind_a_curve(c):
    node = data_map(c, gray((np.sqrt(roughness() / 255) * 255 + 0.5).astype(np.uint8)), "rough.png")
    c.set(c.add("Math", node.outputs[0], 2, operation="POWER").outputs[0], "Roughness")


def lying_otherwise(c):
    node = data_map(c, gray(np.roll(roughness(), SIDE // 2, axis=1)), "rough.png")
    plug(c.add("Mapping", c.add("TexCoord").outputs["UV"], (0.5, 0, 0)).outputs[0], node.inputs)
    c.set(node.outputs[0], "Roughness")


FROM_TEXELS = [
    *(packed, finer, coarser, with_a_factor, separate, deep, tagged_as_color),
    *(smoothness, smoothness_in_a_mask_map, in_the_colors_alpha, plain),
]
WITH_CYCLES = [
    color_behind_nodes,
    vertex_colors,
    nodes_after_the_layer,
    behind_a_curve,
    lying_otherwise,
]


def finished(build, looks=LOOKS):
    """The red half has each of the looks in one colorway."""
    case = Case()
    case.set(0.4, "Roughness")
    case.set(1, "Metallic")
    build(case)
    red, green = Swatch(0, linear(RED)), Swatch(1, linear(GREEN))
    swaps = {name: (replace(red, **look), green) for name, look in looks.items()}
    layer = METHODS["regions"].layer({"swaps": next(iter(swaps.values()))}, "paint")
    changes = {name: {"paint": {"swaps": each}} for name, each in swaps.items()}
    recipes.attach([case.material], Recipe((layer,), changes))
    case.after_layers(Stack(case.material).layers[0])
    bpy.context.view_layer.update()
    return case


def seen(columns=1):
    """As `OWN` has it."""
    materials, found = [m for m in bpy.data.materials if m.users], []
    for socket in SOCKETS:
        with scenes.Showing(materials, socket):
            picture = scenes.render(SIDE * columns, SIDE, columns)[..., 0]
        found.append(picture[[10, 1, 10], np.add([3, 3, 12], SIDE * (columns - 1))])
    return np.array(found)


def about(values):
    return pytest.approx(np.array(values), abs=1.6 / 255)


def show(case, name):
    colorways = Colorways.of(case.material)
    colorways.switch(colorways.names.index(name))


def map_at(material, socket):
    nodes = upstream([socket if not isinstance(socket, str) else shader_input(material, socket)])
    return next(node.image for node in nodes if node.type == "TEX_IMAGE")


def shader_input(material, name):
    return scenes.principled(material).inputs[name]


def import_glb(path):
    scenes.reset()
    bpy.ops.import_scene.gltf(filepath=str(path))


def to_folder(folder):
    settings = bpy.context.scene.colorway_bake
    settings.to, settings.folder = "folder", str(folder)


def names_in(folder):
    return sorted(path.stem for path in folder.iterdir())


def two_faces_on_one_cell(c, uv=(0.25, 0.25)):
    mesh = c.obj.data
    mesh.clear_geometry()
    square = [(0, 0), (0.45, 0), (0.45, 1), (0, 1)]
    points = [(left + x, y, 0) for left in (0, 0.55) for x, y in square]
    mesh.from_pydata(points, [], [(0, 1, 2, 3), (4, 5, 6, 7)])
    mesh.uv_layers.new().uv.foreach_set("vector", np.tile(np.float32(uv), 8))


def tiled(folder, name, *tiles):
    for number, pixels in enumerate(tiles, 1001):
        (folder / f"{name}.{number}.png").write_bytes(encode_image(pixels))
    image = bpy.data.images.load(str(folder / f"{name}.1001.png"))
    image.source, image.name = "TILED", name
    return image


def on_two_tiles(folder, c, stored=lambda plane: plane):
    """Returns the output of its roughness map. The usual texels are on the second tile."""
    c.texture.image = tiled(folder, "color", halves(GREEN, GREEN), halves())
    planes = np.full((SIDE, SIDE), 153, "u1"), roughness()
    node = c.add("TexImage", image=tiled(folder, "rough", *(gray(stored(k)) for k in planes)))
    node.image.colorspace_settings.is_data = True
    scenes.new_quad(c.material, at=(1, 0), uv_offset=(1, 0))
    return node.outputs[0]
