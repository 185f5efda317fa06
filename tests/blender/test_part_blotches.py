"""A part follows its own paint whole, and no other paint in patches."""

import bpy
import numpy as np
import pytest
import scenes
from colorway import parse_recipe
from colorway.addon.blender.data import images, owned
from colorway.addon.blender.edit import editing, recipes, swatches
from colorway.addon.blender.live import part_model, sync
from colorway.addon.blender.material.stack import Stack
from colorway.addon.paints.finding import find_paints
from colorway_scenes import BLUE, layer, ops, select, update
from made_art import image, rgb
from share_cases import grain
from tiled_models import click, recolor, tiles

pytestmark = pytest.mark.usefixtures("blender")
SIDE = 128
Y, X = np.indices((SIDE, SIDE))[..., None] / SIDE
LEATHER, RUBBER, WHITE, NAVY = "#4d3f36", "#434232", "#f0f0ee", "#202c60"
INNER = slice(8, -8)


def plain(color):
    return rgb(color) + grain(2, Y.shape, seed=0)


def mixed(first, second, share):
    return rgb(first) * (1 - share) + rgb(second) * share + grain(2, Y.shape, seed=1)


def hose():
    """Rubber that has turned nearly leather brown in places."""
    return mixed(RUBBER, LEATHER, (0.3 + 1.1 * np.sin(X * 13) * np.sin(Y * 11)).clip(0, 1))


def model(*textures):
    """A square for each texture, all on one material."""
    quad, material = scenes.textured_quad(image(np.hstack(textures)))
    bpy.data.meshes.remove(quad.data)
    obj = tiles(material, range(len(textures)), len(textures))
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    uv = [(corners * 0.94 + 0.03 + (k, 0)) / (len(textures), 1) for k in range(len(textures))]
    obj.data.uv_layers[0].uv.foreach_set("vector", np.ravel(uv))
    update()
    return obj


def attach(obj, *swaps):
    recipe = parse_recipe({"layers": [{"id": "p", "method": "regions", "swaps": list(swaps)}]})
    recipes.attach([obj.active_material], recipe, [obj])


def on(obj, square):
    return [np.mean([obj.data.vertices[4 * square + k].co for k in range(4)], axis=0).tolist()]


def texture_node(obj):
    nodes = obj.active_material.node_tree.nodes
    return next(k for k in nodes if k.type == "TEX_IMAGE" and not owned.kind(k.image))


def changed(obj):
    """For each square, which texels a bake changes."""
    before = images.read_pixels(texture_node(obj).image).astype(int)
    ops.bake()
    gaps = abs(scenes.baked_pixels(obj.active_material) - before).max(axis=2)
    ops.back_to_live()
    return [each[INNER, INNER] > 0 for each in np.hsplit(gaps, gaps.shape[1] // SIDE)]


def helmet(**leather):
    obj = model(plain(LEATHER), hose())
    attach(obj, {"from": LEATHER, "to": BLUE, **leather}, {"at": on(obj, 1)})
    return obj


def test_without_its_part_the_hose_does_change_in_patches():
    obj = model(plain(LEATHER), hose())
    attach(obj, {"from": LEATHER, "to": BLUE})
    assert 0.1 < changed(obj)[1].mean() < 0.5


def test_a_part_of_no_paint_stays_as_it_is():
    leather, rubber = changed(helmet())
    assert leather.all() and not rubber.any() and not sync.problems


def test_the_live_material_shows_the_same():
    obj = helmet()
    with scenes.Showing({obj.active_material}):
        live = scenes.render(64, 32, 2)[15:30]
    assert (live[:, 2:23, 2] > 2 * live[:, 2:23, 0]).all()
    assert (live[:, 34:55, 2] < live[:, 34:55, 0]).all()


def test_a_softness_that_the_user_raised_still_counts():
    assert changed(helmet(softness=0.52))[1].any()


def test_it_holds_after_save_as_and_an_edit_and_leaves_no_maps_behind(tmp_path):
    name = helmet().name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "helmet.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "helmet.blend"))
    part_model.forget()
    obj = bpy.data.objects[name]
    assert not changed(obj)[1].any()
    recolor(obj, click(0.4), "#c82828")
    assert not changed(obj)[1].any() and len(list(owned.images(owned.SHARES))) == 3
    editing.remove_layers(Stack(obj.active_material), [layer(obj)])
    assert not list(owned.images(owned.SHARES))


def shirt():
    """White, with folds that are darker than a white pick reaches, and a red badge."""
    colors = mixed(WHITE, "#aaaab0", abs((X * 3 + Y * 0.8) % 1 * 2 - 1))
    colors[40:44, 40:44] = rgb("#c82828")
    return colors


def test_without_its_part_a_shirt_does_keep_its_folds():
    obj = model(plain(NAVY), shirt())
    attach(obj, {"from": NAVY}, {"from": WHITE, "to": BLUE})
    assert changed(obj)[1].mean() < 0.9


def test_a_shirts_folds_follow_its_paint_and_its_badge_does_not():
    obj = model(plain(NAVY), shirt())
    attach(obj, {"from": NAVY}, {"from": WHITE, "to": BLUE}, {"at": on(obj, 1)})
    navy, white = changed(obj)
    assert not navy.any() and white.mean() > 0.99 and not white[32:36, 32:36].any()


def test_find_colors_gives_a_thing_one_swatch_that_changes_all_of_it():
    streaks = mixed("#1c4046", "#70b8c4", (0.5 + 0.5 * np.sin(X * 150 + Y * 3)) ** 3)
    obj = model(streaks, plain("#a06c50"))
    assert len(find_paints([images.read_pixels(texture_node(obj).image)])) == 3
    ops.find_colors()
    found = layer(obj).swatches
    hair = [k for k in found if not k.is_part and k.pick[2] > k.pick[0]]
    assert len(hair) == 1
    ops.find_colors()
    assert layer(obj).swatches == found
    recolor(obj, hair[0].id, "#c82828")
    assert changed(obj)[0].mean() > 0.99 and not changed(obj)[1].any()
    swatches.find_again(Stack(obj.active_material), layer(obj), [obj], len(found) + 1)
    assert layer(obj).swatches[-1].pick[2] > 0.4  # More gives the highlights a swatch.


def test_it_holds_on_a_texture_that_takes_the_place_of_the_first():
    obj = model(plain(LEATHER), plain("#3050c0"))
    attach(obj, {"from": LEATHER, "to": BLUE}, {"at": on(obj, 1)})
    texture_node(obj).image = scenes.user_image(image(np.hstack([plain(LEATHER), hose()])))
    update()
    leather, rubber = changed(obj)
    assert leather.all() and not rubber.any()


def test_a_duplicate_that_is_not_selected_for_a_click_looks_the_same():
    obj = helmet()
    copy = obj.copy()
    copy.location.y = 3
    bpy.context.scene.collection.objects.link(copy)
    select(obj)
    recolor(obj, click(0.4), "#c82828")
    select(copy)
    leather, rubber = changed(copy)
    assert leather.all() and not rubber.any()
