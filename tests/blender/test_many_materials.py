"""Work that many materials have in common is done once, and each still gets its own result."""

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.data import images, owned
from colorway.addon.blender.edit import editing
from colorway.addon.blender.live import layer_groups, share_images
from colorway.addon.blender.material import own_values
from colorway.addon.blender.material.colorways import shown_colorway
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack import swatch_maps
from colorway_scenes import (
    GREEN,
    RED,
    green_and_blue,
    layer,
    rendered,
    select,
    square,
    swatches,
    switch,
    update,
)

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway


def calls_of(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(args) or real(*args))
    return calls


def found_maps(monkeypatch):
    """Each material's map of paints, and how many were worked out."""
    scenes.reset()
    share_images._paint_maps.clear()
    share_images._aside.clear()
    dice = np.random.default_rng(19)
    for k in range(12):
        pixels = scenes.solid((200, 40, 30), (32, 32))
        pixels[:, 14 + k :, :3] = 40, 80, 200
        pixels[..., :3] += dice.integers(0, 4, (32, 32, 3), np.uint8)
        add = bpy.ops.mesh.primitive_cube_add if k % 2 else bpy.ops.mesh.primitive_uv_sphere_add
        add(location=(3 * k, 0, 0))
        bpy.context.object.data.materials.append(scenes.new_material(scenes.user_image(pixels)))
    select(*(objects := bpy.context.scene.objects))
    made = calls_of(monkeypatch, swatch_maps, "share_map")
    ops.find_colors()
    return [images.read_pixels(layer(obj).settings.paint_shares) for obj in objects], len(made)


def test_find_colors_makes_each_share_map_once_also_where_few_fit_in_memory(monkeypatch):
    roomy, count = found_maps(monkeypatch)
    assert count == 12
    monkeypatch.setattr(share_images._paint_maps, "most", 2 * roomy[0].nbytes / (1 << 24))
    tight, count = found_maps(monkeypatch)
    assert count == 12
    assert np.array_equal(tight, roomy)


def test_a_map_that_is_read_before_blender_loads_it_has_the_texels_that_blender_gets(monkeypatch):
    found_maps(monkeypatch)
    maps = list(owned.images(owned.SHARES))
    assert len(maps) > 12
    for image in maps:
        texels = images.read_pixels(image)
        assert not image.has_data
        loaded = np.reshape(image.pixels[:], texels.shape)[::-1]
        assert np.array_equal(texels, np.round(loaded * 255))
    maps[0].pixels[:4] = 0, 1, 0, 1
    assert images.read_pixels(maps[0])[-1, 0].tolist() == [0, 255, 0, 255]


def look(obj):
    node = layer(obj).node
    sockets = [(k.name, k.is_linked, k.hide) for k in node.inputs if k.name != "Colorway"]
    return layer(obj).read().values, swatches(obj), sockets


def test_shared_layers_are_built_once_and_keep_all_that_is_their_own(monkeypatch):
    squares = [square(x, (RED, GREEN) if x % 2 else (GREEN, RED)) for x in range(4)]
    green_and_blue(*squares)
    layer(squares[2]).socket("strength").keyframe_insert("default_value")
    before, places = list(map(look, squares)), [0.1 if x % 2 else 0.7 for x in range(4)]
    expected = {}
    for name in ("Green", "Blue"):
        switch(squares[0], name)
        expected[name] = [rendered(4, across)[x] for x, across in enumerate(places)]
    built = calls_of(monkeypatch, layer_groups._Contents, "build")
    ops.scatter_colorways()
    assert len(built) == 1
    assert list(map(look, squares)) == before
    assert len(list(owned.groups(owned.LAYER))) == 4
    assert own_values.keyed_parts(layer(squares[2])) == {"strength"}
    shown = [shown_colorway(obj.active_material, obj) for obj in squares]
    both = {across: rendered(4, across) for across in set(places)}
    for x, name in enumerate(shown):
        assert name not in expected or both[places[x]][x] == expected[name][x]
    assert {"Green", "Blue"} <= set(shown)


def test_a_handler_replaces_no_group_since_a_field_of_one_may_be_dragged():
    squares = [square(x) for x in range(3)]
    editing.add_method([obj.active_material for obj in squares], METHODS["blend"])
    before = [(layer(obj).tree, layer(obj).tree["colorway_signature"]) for obj in squares]
    layer(squares[1]).settings.mode = "screen"
    update()
    for obj, (tree, signature) in zip(squares, before, strict=True):
        assert layer(obj).tree == tree
        assert tree["colorway_signature"] != signature


def test_each_packed_bake_unpacks_to_a_file_of_its_own(tmp_path):
    green_and_blue(square(0), square(1, (RED, GREEN)))
    ops.bake_all()
    baked = {image: images.stored_bytes(image) for image in owned.images(owned.BAKED)}
    assert len(set(baked.values())) > 3
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    for image in baked:
        assert images.is_srgb(image) and image.alpha_mode == "CHANNEL_PACKED"
        image.unpack(method="WRITE_LOCAL")
    assert {image: images.file_path(image).read_bytes() for image in baked} == baked
