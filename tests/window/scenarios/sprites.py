"""Palette cycling of ordinary RGB art, in the Image Editor."""

import bpy
import numpy as np
from PIL import Image

EDITOR = "IMAGE_EDITOR"
WATER = [(20, 40, 120), (60, 110, 200), (150, 200, 255)]
SHORE = [(90, 50, 20), (60, 150, 60), (230, 200, 120)]


def cycling(ui):
    art = np.array([[color for pair in zip(WATER, SHORE, strict=True) for color in pair]], np.uint8)
    Image.fromarray(art).save(ui.folder / "lake.png")
    ui.area().type = EDITOR
    yield
    space = ui.area(EDITOR).spaces.active
    space.image = bpy.data.images.load(str(ui.folder / "lake.png"))
    yield from ui.open_tab(area=EDITOR)
    with ui.inside(EDITOR):
        space.zoom_percentage = 200
        bpy.ops.colorway.recolor_image()
        bpy.ops.colorway.index_image()
        bpy.ops.ed.undo_push()
    yield 0.3
    assert (space.image.name, round(space.zoom_percentage)) == ("lake_indexed", 200)

    area = ui.area(EDITOR)
    yield from ui.hover((area.x + 300, area.y + 200))
    before = ui.screenshot("indexed").astype(int)
    with ui.inside(EDITOR):
        bpy.ops.colorway.gather_palette_entries("INVOKE_DEFAULT")
    yield 0.5
    dialog = ui.screenshot("dialog").astype(int)
    for color in WATER:
        is_swatch = (abs(dialog - color).max(axis=2) < 3) & (dialog != before).any(axis=2)
        y, x = np.median(np.argwhere(is_swatch), axis=0)
        yield from ui.click((x, len(dialog) - y))
    ui.screenshot("chosen")
    yield from ui.press("RET")
    yield 0.3

    with ui.inside(EDITOR):
        bpy.ops.colorway.save_image(
            filepath=str(ui.folder / "out.png"), cycle="sheet", replace=True
        )
    frames = np.array(Image.open(ui.folder / "out.png")).reshape(3, 6, 3)
    assert np.array_equal(frames[:, 0], WATER) and (frames[:, 1::2] == SHORE).all()
    assert round(space.zoom_percentage) == 200

    yield from ui.hover((area.x + 300, area.y + 200))
    for is_redo in (False, True):
        yield from ui.press("Z", ctrl=True, shift=is_redo)
        yield 0.3
        with ui.inside(EDITOR):
            bpy.ops.colorway.save_image(filepath=str(ui.folder / "out.png"), replace=True)
            layer = ui.module("addon.ui.context").need_layer(bpy.context)[1]
        assert np.array_equal(Image.open(ui.folder / "out.png"), art)
        assert layer.read().values["cycle"] == ((0, 2) if is_redo else None)
