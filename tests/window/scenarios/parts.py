"""Clicking parts with the mouse, on three tiles that two palette cells color."""

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

RED, GRAY, BLUE = (200, 40, 30), (90, 90, 90), (0, 80, 255)
TILES = {"Roof": (0, 0.25), "Door": (1.5, 0.25), "Wall": (3, 0.75)}
REDS = ["Roof", "Door"]  # One thing, until a click parts them.


def _add_tiles():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    image = bpy.data.images.new("Palette", 16, 8)
    image.pixels = np.tile(np.repeat([(*RED, 255), (*GRAY, 255)], 8, axis=0), (8, 1)).ravel() / 255
    image.pack()
    material = bpy.data.materials.new("Palette")
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    for k, (name, (x, u)) in enumerate(TILES.items()):
        bpy.ops.mesh.primitive_plane_add(size=1, location=(x, 0, 0))
        obj = bpy.context.object
        obj.name, obj.scale.y = name, 1 + k
        obj.data.uv_layers[0].uv.foreach_set("vector", [u, 0.5] * 4)
        obj.data.materials.append(material)
    for name in TILES:
        bpy.data.objects[name].select_set(True)


def _layer(ui):
    return ui.module("addon.blender.material.stack").Stack(bpy.data.materials["Palette"]).layers[0]


def _selected(ui):
    wanted = ui.module("addon.blender.edit.parts").selected_swatch(_layer(ui))
    return next(swatch for swatch in _layer(ui).read().values["swaps"] if swatch.id == wanted)


def _on(ui, name):
    region = ui.region()
    x, y = location_3d_to_region_2d(region, region.data, bpy.data.objects[name].location)
    return round(region.x + x), round(region.y + y + 12)


def _patch(ui, picture, name):
    x, y = _on(ui, name)
    return picture[-y - 8 : -y + 8, x - 8 : x + 8].reshape(-1, 3).astype(int)


def _blue_tiles(ui, name):
    """With the pointer off the model, where nothing is hatched."""
    yield from ui.hover(_beside(ui))
    yield 0.3
    picture = ui.screenshot(name)
    return [k for k in TILES if np.abs(_patch(ui, picture, k) - BLUE).max() <= 2]


def _beside(ui):
    return ui.region().x + 200, ui.region().y + 60


def _is_running(ui):
    return "COLORWAY_OT_click_parts" in ui.window.modal_operators


def clicking(ui):
    with ui.inside():
        _add_tiles()
        bpy.context.space_data.shading.light = "FLAT"
        bpy.context.space_data.overlay.show_overlays = False
        bpy.context.scene.view_settings.view_transform = "Standard"
        bpy.ops.view3d.view_axis(type="TOP")
        bpy.ops.view3d.view_selected()
        bpy.context.region_data.view_distance *= 1.5
        bpy.ops.colorway.find_colors("EXEC_DEFAULT", True)
    yield from ui.open_tab()
    yield from ui.click_on("click_parts", columns=(0.7,))
    assert _is_running(ui)

    yield from ui.hover(_on(ui, "Roof"))
    yield 0.3
    picture = ui.screenshot("hovering")
    assert [k for k in TILES if np.ptp(_patch(ui, picture, k), axis=0).max() > 50] == REDS

    yield from ui.click(_on(ui, "Roof"))
    assert _selected(ui).is_part
    yield from ui.click((yield from ui.find(_hex_path(ui), columns=(0.2,))))
    yield from ui.type("0050ff\n")
    assert (yield from _blue_tiles(ui, "clicked")) == REDS
    yield from ui.click(_on(ui, "Door"), ctrl=True)
    assert (yield from _blue_tiles(ui, "taken")) == ["Roof"]
    yield from ui.click(_on(ui, "Door"), shift=True)
    assert (yield from _blue_tiles(ui, "added")) == REDS
    for tiles in (["Roof"], REDS):
        yield from ui.press("Z", ctrl=True)
        assert (yield from _blue_tiles(ui, "undone")) == tiles

    distance = ui.region().data.view_distance
    yield from ui.hover(_on(ui, "Roof"))
    yield from ui.press("WHEELDOWNMOUSE")
    assert _selected(ui).clicks.size == -1 and ui.region().data.view_distance == distance
    yield from ui.hover(_beside(ui))
    yield from ui.press("WHEELUPMOUSE")
    assert _selected(ui).clicks.size == -1 and ui.region().data.view_distance < distance

    yield from ui.click(_beside(ui))
    assert _is_running(ui) and len(bpy.context.view_layer.objects.selected) == len(TILES)
    yield from ui.press("ESC")
    assert not _is_running(ui)


def _hex_path(ui):
    return f"{_layer(ui).socket(f'swaps_{_selected(ui).id}').path_from_id()}.colorway_hex"
