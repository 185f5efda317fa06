"""Materials whose finish comes in the usual ways. The left half is red, and the right green."""

from dataclasses import replace

import bpy
import numpy as np
import scenes
from colorway.addon.blender.data.changes import quietly
from colorway.addon.blender.data.links import feed
from colorway.addon.blender.edit import editing
from colorway.addon.color.colors import from_bytes
from colorway.addon.methods import regions
from colorway.addon.stack.swatches import Swatch
from materials import GREEN, RED, SIDE, Case, add

INPUTS = "Roughness", "Metallic", "Coat Weight"
LEFT, RIGHT = np.s_[:, : SIDE // 2], np.s_[:, SIDE // 2 :]
SWATCHES = tuple(map(Swatch, range(2), from_bytes([RED, GREEN])))
SETUPS = {}


def worn():
    """Bytes. Red is metal with a rough scratch and a smooth spot, and green is plastic."""
    finish = np.zeros((SIDE, SIDE, 3), np.uint8)
    finish[LEFT], finish[RIGHT] = (102, 255, 0), (153, 0, 0)
    finish[3, :, 0], finish[3, :, 1], finish[9, 2:6, 0] = 204, 0, 51
    return finish


def data_map(case, *planes):
    pixels = np.dstack([*(planes * 3)[:3], np.full_like(planes[0], 255)])
    node = case.picture(pixels, color_space="Non-Color")
    node.interpolation = "Closest"
    return node.outputs["Color"]


def setup(build):
    """`build` returns the finish that it gave the material."""
    SETUPS[build.__name__] = build
    return build


@setup
def packed(case):
    """As the glTF importer makes it."""
    roughness, metallic, _ = worn().transpose(2, 0, 1)
    parts = case.add("SeparateColor", data_map(case, roughness // 3, roughness, metallic)).outputs
    case.set(case.add("Math", parts[1], 0.75, operation="MULTIPLY").outputs[0], "Roughness")
    case.set(parts[2], "Metallic")
    return worn() / 255 * (0.75, 1, 1)


@setup
def separate(case):
    for k, name in enumerate(INPUTS[:2]):
        case.set(data_map(case, worn()[..., k]), name)
    return worn() / 255


@setup
def plain(case):
    for name, value in zip(INPUTS, (0.3, 1.0, 0.25), strict=True):
        case.set(value, name)
    return np.tile((0.3, 1.0, 0.25), (SIDE, SIDE, 1))


@setup
def smoothness(case):
    case.set(case.add("Invert", 1.0, data_map(case, 255 - worn()[..., 0])).outputs[0], "Roughness")
    return worn() / 255 * (1, 0, 0)


@setup
def remapped(case):
    scaled = case.add("MapRange", data_map(case, worn()[..., 0]), 0.0, 1.0, 0.25, 0.75)
    case.set(scaled.outputs[0], "Roughness")
    return worn() / 255 * (0.5, 0, 0) + (0.25, 0, 0)


def made(name):
    """The case, and its own finish."""
    case = Case()
    case.texture.interpolation = "Closest"
    return case, SETUPS[name](case)


def swaps(red=(), green=()):
    """Each is roughness, metallic and coat."""
    looks = ((*each, None, None, None)[:3] for each in (red, green))
    return {"swaps": tuple(map(Swatch.with_finish, SWATCHES, looks))}


def add_finish(materials, red=(), green=(), **values):
    layer = regions.METHOD.layer({**swaps(red, green), **values})
    return editing.add_layer(materials, replace(layer, id="paint"))[0]


def rendered_finishes(materials, engine="cycles", render=None):
    """What reaches the three inputs, for each material. `render` may take another picture."""
    bpy.context.view_layer.update()
    with quietly():
        nodes = []
        for material in materials:
            inputs = scenes.principled(material).inputs
            values = [feed(inputs[name]) or inputs[name].default_value for name in INPUTS]
            nodes.append(add(material.node_tree, "CombineXYZ", *values))
            material.node_tree.links.new(nodes[-1].outputs[0], inputs["Coat Tint"])
        if render:
            with scenes.Showing(materials, "Coat Tint"):
                found = render()
        else:
            found = scenes.rendered_texels(materials, (SIDE, SIDE), engine, "Coat Tint", np.float32)
        for node in nodes:
            node.id_data.nodes.remove(node)
    return [each[..., :3] for each in found]
