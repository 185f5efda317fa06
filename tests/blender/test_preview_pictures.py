"""Thumbnails, contact sheets and the check for confusable colorways."""

import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import previews
import pytest
import scenes
from cases import probe_pixels
from colorway.addon.blender.data import images
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.blender.preview import confusions, sheet, small, thumbnails
from colorway.addon.blender.preview.state import state
from colorway.addon.cache import Recent
from colorway.addon.color import contact_sheet as layout
from colorway.addon.color.colors import from_hex
from colorway.addon.color.ramp import Ramp
from colorway.addon.files.images import encode_image, read_image
from colorway.addon.methods.registry import METHODS
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Quaternion

TEAMS = {"Red": "#c83c32", "青チーム": "#2850e6", "Green": "#648c28"}


@pytest.fixture
def teams(blender):
    _, material = scenes.textured_quad(scenes.solid((255, 255, 255)))
    editing.add_layer([material], METHODS["tint"].layer())
    colorways = Colorways.shared_by([material])
    for name, paint in TEAMS.items():
        colorways.add(name, lambda layer, paint=paint: {"color": from_hex(paint)})
    return material


def newest_icon():
    """Without a window, icons have pixels but no ids."""
    preview = list(state.pictures.icons.store.values())[-1]
    return (np.reshape(preview.image_pixels_float, (small.SIDE, small.SIDE, 4))[::-1] * 255).round()


def test_colorway_icons_follow_edits_and_are_made_once(teams, monkeypatch):
    for name, paint in TEAMS.items():
        thumbnails.colorway_icon(Stack(teams), name)
        assert (newest_icon()[..., :3] == list(bytes.fromhex(paint[1:]))).all()
    Stack(teams).layers[0].socket("color").default_value = 0, 1, 1, 1
    thumbnails.colorway_icon(Stack(teams), "Red")
    assert (newest_icon() == (0, 255, 255, 255)).all()
    image = Stack(teams).image
    image.pixels = [0, 1, 0, 1] * 16
    image.update_tag()
    bpy.context.view_layer.update()
    thumbnails.colorway_icon(Stack(teams), "Red")
    assert (newest_icon() == (0, 255, 0, 255)).all()
    monkeypatch.setattr(small, "recolored", lambda *_: pytest.fail("the icon was made again"))
    thumbnails.colorway_icon(Stack(teams), "Red")
    assert thumbnails.colorway_icon(Stack(teams), "No Such") == 0


def test_every_method_has_a_thumbnail_of_its_own(blender):
    _, material = scenes.textured_quad(probe_pixels())
    pictures = [thumbnails.method_picture(Stack(material), method) for method in METHODS.values()]
    assert len({picture.tobytes() for picture in (probe_pixels(), *pictures)}) == len(METHODS) + 1


def test_a_missing_image_gives_no_icon(blender):
    image = bpy.data.images.new("lost.png", 1, 1)
    image.source, image.filepath = "FILE", "//nowhere/lost.png"
    assert thumbnails.method_icon(Stack(scenes.new_material(image)), METHODS["tint"]) == 0


def test_icons_are_bounded(blender, monkeypatch):
    monkeypatch.setattr(state.pictures.icons.names, "most", 5)
    for k in range(8):
        thumbnails.ramp_icon(Ramp.even([(0, 0, 0, 1), (k / 7, 0, 0, 1)]))
    assert len(state.pictures.icons.store) == 5
    assert newest_icon()[small.SIDE // 2, [0, -1]].tolist() == [[0, 0, 0, 255], [255, 0, 0, 255]]


@given(keys=st.lists(st.integers(0, 6)))
def test_the_cache_keeps_the_most_recent_and_drops_each_other_once(keys):
    made, dropped = [], []
    cache = Recent(3, dropped.append)
    for key in keys:
        assert cache.get(key, lambda key=key: made.append(key) or key) == key
    kept = list(dict.fromkeys(reversed(keys)))[:3]
    assert sorted(made) == sorted(dropped + kept)


@given(height=st.integers(1, 400), width=st.integers(1, 400))
def test_small_copies_have_only_the_textures_own_colors(height, width):
    pixels = np.random.RandomState(1).choice([80, 250], (height, width, 4)).astype(np.uint8)
    copy = small.shrunk(pixels)
    assert max(copy.shape[:2]) == min(max(height, width), small.SIDE)
    assert set(np.unique(thumbnails.squared(copy, 32))) <= {0, 80, 250}


def test_confusions_follow_edits(teams):
    assert confusions.among(Colorways.of(teams)) == [("Red", "Green", ("deutan",))]
    Stack(teams).layers[0].socket("color").default_value = 1, 1, 1, 1
    assert confusions.among(Colorways.of(teams)) == []


@given(count=st.integers(1, 30), height=st.integers(1, 40), width=st.integers(1, 40))
def test_a_sheet_has_each_picture_whole_and_each_name_once(count, height, width):
    pictures = {f"{k}": scenes.solid((200, k, 0), (height, width)) for k in range(count)}
    names = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout, "cell_side", lambda count: 72)
        made = layout.contact_sheet(pictures, lambda s, w, h: names.append(s) or np.zeros((h, w)))
    areas = np.bincount(made[made[..., 0] == 200][:, 1])
    assert names == list(pictures) and (made[..., 3] == 255).all()
    assert len(areas) == count and set(areas) == {height * width * (66 // max(height, width)) ** 2}


def test_names_in_any_script_get_letters_of_their_own(blender):
    names = ["赤", "青", "Я", "Ж", "ก", "ข", "क", "ख", "ا", "ب", "한", "글", "A" * 300]
    strips = [sheet.lettering(name, 120, 40) for name in names]
    assert len({strip.tobytes() for strip in strips}) == len(names)
    assert all(strip.max() > 0.5 and not strip[:, [0, -1]].any() for strip in strips)


def paints_from_left(pixels):
    row = pixels[pixels.shape[0] // 3, :, :3].astype(int)
    return list(dict.fromkeys("#" + bytes(rgb.tolist()).hex() for rgb in row[np.ptp(row, 1) > 60]))


def test_the_sheet_is_kept_once_and_saved(teams, tmp_path):
    for name in ("first.png", "second.png"):
        bpy.ops.colorway.contact_sheet(subject="texture", filepath=str(tmp_path / name))
    (image,) = (image for image in bpy.data.images if "Contact Sheet" in image.name)
    assert paints_from_left(images.read_pixels(image)) == list(TEAMS.values())
    bpy.ops.colorway.save_contact_sheet(filepath=str(tmp_path / "third.png"))
    for name in ("second.png", "third.png"):
        assert np.array_equal(read_image(tmp_path / name), images.read_pixels(image))


def test_the_sheet_never_replaces_a_texture(teams, tmp_path):
    path, data = tmp_path / "skin.png", encode_image(probe_pixels(), "png")
    path.write_bytes(data)
    scenes.image_node(teams).image = bpy.data.images.load(str(path))
    bpy.context.view_layer.update()
    before = scenes.census()
    with pytest.raises(RuntimeError, match="overwrite an input"):
        bpy.ops.colorway.contact_sheet(subject="texture", filepath=str(path))
    assert path.read_bytes() == data and scenes.census() == before


@pytest.mark.parametrize("baked", [False, True])
@pytest.mark.gpu
def test_the_sheet_shows_the_model_in_each_colorway(teams, baked):
    previews.start_gpu()
    obj = bpy.context.active_object
    obj.scale.x = 2
    if baked:
        bpy.ops.colorway.bake()
    pixels = sheet.of_model(teams, [obj], Quaternion())
    side = pixels.shape[1] // 3
    for k, paint in enumerate(TEAMS.values()):
        lit = np.array(from_hex(paint)[:3]) * 0.85
        seen = from_hex(bytes(pixels[pixels.shape[0] // 3, side * k + side // 2, :3]).hex())
        assert seen[:3] == pytest.approx(lit, abs=0.01)
    assert pixels.shape[0] < side * 0.8  # The quad is twice as wide as high.


def test_all_else_works_without_a_gpu(tmp_path):
    script = f"""
import runpy, sys
sys.path.insert(0, {str(Path(__file__).parents[1] / "support")!r})
runpy.run_path({str(Path(__file__).parents[1] / "conftest.py")!r})
import bpy, colorway, scenes
from cases import probe_pixels
from colorway.addon.ui import preview
colorway.register()
try:
    scenes.reset()
    scenes.textured_quad(probe_pixels())
    bpy.ops.colorway.find_colors()
    bpy.ops.colorway.highlight_swatch(index=0)
    bpy.ops.colorway.contact_sheet(filepath="sheet.png")
    bpy.ops.colorway.bake()
    print(preview._problem(bpy.context))
finally:
    colorway.unregister()
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert b"Previews need a GPU" in done.stdout
    assert read_image(tmp_path / "sheet.png").shape[0] > 400
