"""The panel's buttons, called as a script would."""

import json

import bpy
import numpy as np
import pytest
import scenes
from cases import probe_pixels
from colorway.addon.blender.data import images
from colorway.addon.blender.edit import editing, eyedropper
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex, to_hexes
from colorway.addon.derive.presets import SUMMARIES
from colorway.addon.files.images import encode_image, read_image
from colorway.addon.files.layered import flatten, read_layered
from colorway.addon.files.palettes import read_palette
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recolor import recolor
from mathutils import Vector

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway

RED, GREEN, BLUE = (220, 30, 30), (30, 170, 60), (30, 60, 220)
FLAG = np.hstack(
    [scenes.solid(color, (16, width)) for color, width in ((RED, 16), (GREEN, 10), (BLUE, 6))]
)


def material():
    return bpy.context.object.active_material


def layer():
    return editing.selected(Stack(material()))


def result():
    stack = Stack(material())
    return recolor(images.read_pixels(stack.image), stack.read())


def picks():
    return to_hexes([old for old, _ in layer().read().values["swaps"]])


def test_every_operator_has_a_tooltip():
    for name in dir(ops):
        assert len(getattr(ops, name).get_rna_type().description) > 12, name


@pytest.mark.parametrize("name", ["find_colors", "add_layer", "bake", "bake_all", "export_model"])
def test_with_no_selection_buttons_say_why(name):
    with pytest.raises(RuntimeError, match="Select a model first"):
        getattr(ops, name)()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "pixels", [FLAG, scenes.solid((0, 0, 0, 0)), None], ids=["flag", "empty", "flat"]
)
def test_every_method_can_be_added_and_baked(method, pixels):
    scenes.new_quad(scenes.new_material(None if pixels is None else scenes.user_image(pixels)))
    ops.add_layer(method=method)
    assert layer().method.id == method
    assert ops.bake() == {"FINISHED"} and material().name == "Paint Baked"


@pytest.mark.parametrize("look", SUMMARIES)
def test_looks(look):
    scenes.textured_quad(FLAG)
    ops.add_look(look=look)
    assert scenes.gap(result(), FLAG) > 20


def test_set_up_makes_a_material_and_wires_an_idle_image(tmp_path):
    scenes.new_quad()
    with pytest.raises(RuntimeError, match="press Set Up Material"):
        ops.find_colors()
    ops.set_up_material()
    node = material().node_tree.nodes.new("ShaderNodeTexImage")
    node.image = scenes.user_image(FLAG)
    ops.set_up_material()
    assert Stack(material()).image == node.image
    (tmp_path / "broken.png").write_bytes(b"not a picture")
    before = scenes.census()
    with pytest.raises(RuntimeError, match=r"broken\.png"):
        ops.open_texture(filepath=str(tmp_path / "broken.png"))
    assert scenes.census() == before


def test_a_broken_recipe_changes_nothing(tmp_path):
    scenes.textured_quad(FLAG)
    ops.find_colors()
    before = scenes.census(), scenes.tree_summary(material())
    for layers in (
        [{"method": "tnit"}],
        [{"method": "tint"}] * 17,
        [{"method": "tint", "materials": ["X"]}],
    ):
        (tmp_path / "look.json").write_text(json.dumps({"layers": layers}))
        with pytest.raises(RuntimeError):
            ops.load_recipe(filepath=str(tmp_path / "look.json"))
    assert (scenes.census(), scenes.tree_summary(material())) == before


def test_find_colors_counts_only_the_texels_in_use():
    obj, _ = scenes.textured_quad(FLAG)
    ops.find_colors()
    assert picks() == ["#dc1e1e", "#1eaa3c", "#1e3cdc"] and np.array_equal(result(), FLAG)
    obj.data.uv_layers[0].uv.foreach_set("vector", [0.95, 0.5] * 4)
    ops.find_colors()
    assert picks() == ["#1e3cdc"] and len(Stack(material()).layers) == 1


def test_selecting_a_rig_or_an_empty_is_enough():
    obj, paint = scenes.textured_quad(FLAG)
    obj.select_set(False)
    bpy.ops.object.empty_add()
    obj.parent = bpy.context.object
    ops.find_colors()
    ops.add_colorway()
    ops.bake()
    assert obj.active_material.colorway.live == paint


def test_steering_swatches_keeps_edits():
    scenes.textured_quad(FLAG)
    ops.find_colors()
    layer().socket("swaps_0").default_value = from_hex("#ffcc00")
    ops.add_colorway()
    ops.change_color_count(by=-1)
    assert len(picks()) == 2 and result()[0, 0].tolist() == [255, 204, 0, 255]
    ops.change_color_count(by=1)
    ops.remove_swatch(index=1)
    assert picks() == ["#dc1e1e", "#1e3cdc"] and tuple(result()[0, 20, :3]) == GREEN
    ops.pick_color(uv=(0.6, 0.5))
    assert picks()[-1] == "#1eaa3c"
    ops.merge_swatch(index=1, into=0)
    assert len(picks()) == 2 and tuple(result()[0, -1, :3]) != BLUE
    ops.reset_swatch()
    assert np.array_equal(result(), FLAG)


def test_the_eyedropper_reads_the_texel_of_a_lit_and_recolored_model():
    scenes.textured_quad(FLAG)
    ops.add_layer(method="tint")
    stack, place = eyedropper.surface_hit(bpy.context, Vector((0.6, 0.3, 5)), Vector((0, 0, -1)))
    assert place.point[:2] == pytest.approx((0.6, 0.3), abs=1e-5)
    assert to_hexes([eyedropper.texel_color(stack, 0, place)]) == ["#1eaa3c"]


@pytest.mark.parametrize("in_edit_mode", [False, True])
def test_one_pick_and_one_limit_turn_three_reds_blue_in_one_half(in_edit_mode):
    reds = np.vstack(
        [scenes.solid(color, (8, 32)) for color in ((230, 40, 40), (180, 30, 30), (120, 20, 20))]
    )
    obj, _ = scenes.textured_quad(reds)
    corners = [(x, y, 0) for x in (0, 0.5, 1) for y in (0, 1)]
    obj.data.clear_geometry()
    obj.data.from_pydata(corners, [], [(0, 2, 3, 1), (2, 4, 5, 3)])
    uv = [corners[loop.vertex_index][k] for loop in obj.data.loops for k in (0, 1)]
    obj.data.uv_layers.new().uv.foreach_set("vector", uv)
    bpy.context.tool_settings.mesh_select_mode = False, False, True
    obj.data.polygons.foreach_set("select", [True, False])
    swaps = ((from_hex("#b41e1e"), from_hex("#1e1eb4")),)
    editing.add_layer([material()], METHODS["regions"].layer({"swaps": swaps, "anchors": ()}))
    if in_edit_mode:
        bpy.ops.object.mode_set(mode="EDIT")
    ops.limit_to_faces()
    made = result().astype(int)
    assert np.array_equal(made[:, 16:], reds[:, 16:])
    assert (made[:, :16, 2] > 2 * made[:, :16, 0]).all() and len(np.unique(made[:, 0, 2])) == 3


def test_painting_a_limit_cannot_land_on_the_source_and_is_saved(tmp_path):
    scenes.textured_quad(FLAG)
    ops.add_layer(method="tint")
    ops.paint_limit()
    assert bpy.context.tool_settings.image_paint.canvas == layer().settings.limit
    assert np.array_equal(result(), FLAG)
    layer().settings.limit.pixels = [1.0] * FLAG.size
    painted = result()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "painted.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "painted.blend"))
    assert np.array_equal(result(), painted) and not np.array_equal(painted, FLAG)


def test_palette_tools(tmp_path):
    scenes.textured_quad(FLAG)
    (tmp_path / "long.hex").write_text("\n".join(f"{k * 997:06x}" for k in range(300)))
    ops.load_palette(filepath=str(tmp_path / "long.hex"), reduce="first")
    assert layer().method.id == "palettize" and len(layer().settings.palette) == 256
    ops.palette_from_texture(count=3)
    ops.sort_palette(by="hue")
    ops.palette_to_blender()
    ops.resize_palette(by=-1)
    assert len(layer().settings.palette) == 2
    ops.palette_from_blender(palette=bpy.data.palettes[0].name)
    ops.save_palette(filepath=str(tmp_path / "flag.gpl"))
    assert to_hexes(read_palette(tmp_path / "flag.gpl")) == ["#dc1e1e", "#1eaa3c", "#1e3cdc"]


def test_sorting_the_colors_to_look_for_keeps_the_swap():
    scenes.textured_quad(FLAG)
    ops.add_layer(method="palette_swap")
    ops.sort_palette(by="reverse")
    swapped = result()
    ops.sort_palette(param="from", by="hue")
    assert np.array_equal(result(), swapped) and not np.array_equal(swapped, FLAG)


def test_ramp_tools(tmp_path):
    scenes.textured_quad(FLAG)
    (tmp_path / "two.hex").write_text("808080\nff0000\n")
    ops.load_ramp(filepath=str(tmp_path / "two.hex"))
    widget = next(node for node in layer().tree.nodes if node.type == "VALTORGB").color_ramp
    assert widget.elements[0].color[0] == pytest.approx(0.21586, abs=1e-5)
    ops.edit_ramp(tool="reverse")
    ops.save_lookup(filepath=str(tmp_path / "ramp.png"))
    row = read_image(tmp_path / "ramp.png")
    assert row.shape == (1, 256, 4) and row[0, [0, -1], :3].tolist() == [[255, 0, 0], [128] * 3]
    ops.edit_ramp(tool="texture")
    assert scenes.gap(result(), FLAG) <= 8
    ops.ramp_to_palette(count=4)
    ops.ramp_from_palette(palette=bpy.data.palettes[0].name)
    assert len(widget.elements) == 4


def test_an_atlas_keeps_each_gradients_edits_and_can_be_swapped(tmp_path):
    scenes.textured_quad(FLAG)
    ops.add_layer(method="gradient_atlas")
    widget = next(node for node in layer().tree.nodes if node.type == "VALTORGB").color_ramp
    widget.elements[0].color = 0, 1, 0, 1
    ops.resize_ramps(by=1)
    ops.edit_ramp(tool="reverse")
    ramps = layer().read().values["ramps"]
    assert len(ramps) == 7 and ramps[0].colors[0] == ramps[6].colors[-1] == (0, 1, 0, 1)
    ops.save_lookup(filepath=str(tmp_path / "atlas.png"))
    ops.resize_ramps(by=-1)
    ops.load_ramp(filepath=str(tmp_path / "atlas.png"), whole=True)
    assert len(layer().read().values["ramps"]) == 7
    ops.make_lookup(compact=True)
    assert bpy.data.images["Gradient Atlas Ramps"].size[:] == (16, 16)


@pytest.mark.parametrize(
    "name", ["index_image", "to_grayscale", "zones", "masked", "split_by_mask"]
)
def test_encoders_keep_the_look_and_the_original(name):
    art = FLAG if name != "split_by_mask" else scenes.solid((200, 200, 200))
    _, original = scenes.textured_quad(art)
    if name in ("zones", "masked"):
        ops.find_colors()
        layer().socket("swaps_0").default_value = from_hex("#ffcc00")
    before, look = scenes.tree_summary(original), result()
    if name in ("zones", "masked"):
        ops.convert_regions(form=name)
    elif name == "split_by_mask":
        ops.split_by_mask(mask=scenes.user_image(scenes.solid((255, 255, 255)), "mask").name)
    else:
        getattr(ops, name)()
    assert material() != original and len(Stack(material()).layers) == 1
    assert not np.array_equal(images.read_pixels(Stack(material()).image), art)
    assert scenes.gap(result(), look) <= 2
    assert scenes.gap(scenes.rendered_texels([material()], art.shape[:2])[0], look) <= 2
    assert original.use_fake_user and scenes.tree_summary(original)[:2] == before[:2]


def test_pack_channels():
    scenes.new_quad(scenes.new_material())
    ops.pack_channels(green=scenes.user_image(scenes.solid((77, 77, 77))).name)
    assert result()[0, 0].tolist() == [0, 77, 0, 255]


def test_match_example(tmp_path):
    scenes.textured_quad(FLAG)
    example = FLAG[..., [2, 0, 1, 3]].copy()
    (tmp_path / "example.png").write_bytes(encode_image(example))
    ops.match_example(filepath=str(tmp_path / "example.png"))
    assert np.array_equal(result(), example)


def test_saving_an_image_never_replaces_its_source(tmp_path):
    source = tmp_path / "flag.png"
    source.write_bytes(encode_image(FLAG))
    scenes.new_quad(scenes.new_material(bpy.data.images.load(str(source))))
    ops.add_layer(method="tint")
    ops.generate_colorways(count=1)
    with pytest.raises(RuntimeError, match=r"flag\.png"):
        ops.save_image(filepath=str(source))
    ops.save_image(filepath=str(tmp_path / "new.png"), every_colorway=True)
    assert np.array_equal(read_image(tmp_path / "new_Original.png"), result())
    assert np.array_equal(read_image(source), FLAG) and len(list(tmp_path.iterdir())) == 3


def test_bake_all_asks_before_replacing_someone_elses_file(tmp_path):
    scenes.textured_quad(probe_pixels())
    ops.add_layer(method="tint")
    ops.generate_colorways(count=2)
    ops.bake_all()
    ops.bake_all()
    assert sum(image.use_fake_user for image in bpy.data.images) == 3
    settings = bpy.context.scene.colorway_bake
    settings.to, settings.folder, settings.format = "folder", str(tmp_path), "tga"
    (tmp_path / "texture_Original.tga").write_bytes(b"mine")
    with pytest.raises(RuntimeError, match="would be replaced"):
        ops.bake_all()
    ops.bake_all(replace=True)
    ops.bake_all()
    assert np.array_equal(read_image(tmp_path / "texture_Original.tga"), result())


def test_exports_and_numbers_in_meshes(tmp_path):
    obj, _ = scenes.textured_quad(FLAG)
    ops.find_colors()
    ops.generate_colorways(count=2)
    material().colorway.record.colorway_list.active = 2
    ops.write_picks(pick="uv")
    assert obj.data.uv_layers[1].uv[0].vector[:] == (2, 0.5) and obj.data.uv_layers[0].active_render
    ops.export_shader(directory=str(tmp_path), engine="unity")
    ops.export_model(filepath=str(tmp_path / "flag.glb"))
    assert {".hlsl", ".glb"} <= {path.suffix for path in tmp_path.iterdir()}
    with pytest.raises(RuntimeError, match="would be replaced"):
        ops.export_shader(directory=str(tmp_path), engine="unity")


def _check_import(path):
    sprite = read_layered(path)
    ops.import_layered(filepath=str(path))
    planes = sorted(bpy.context.object.parent.children, key=lambda plane: -plane.location.y)
    assert [(p.name, p.visible_get()) for p in planes] == [
        (k.name, k.visible) for k in sprite.layers
    ]
    assert len({plane.active_material for plane in planes}) == 1
    sheet = images.read_pixels(Stack(material()).image)
    for plane, each in zip(planes, sprite.layers, strict=True):
        x, y, width, height = plane["colorway_cell"]
        assert np.array_equal(sheet[y : y + height, x : x + width], each.pixels)
    return sprite


def _flattened():
    ops.flatten_sprite()
    return images.read_pixels(next(image for image in bpy.data.images if "Flat" in image.name))


def test_a_folder_of_gray_layers_imports_colors_and_flattens(tmp_path):
    top = scenes.solid((200, 200, 200, 0))
    top[:2, :2, 3] = 255
    for name, pixels in (("1 фон", scenes.solid((90, 90, 90))), ("2 目", top)):
        (tmp_path / f"{name}.png").write_bytes(encode_image(pixels))
    _check_import(tmp_path)
    layer().settings.ramps.active = 1
    ops.edit_ramp(tool="reverse")
    assert _flattened()[[0, 3], [0, 3], 0].tolist() == [55, 90]


@pytest.mark.parametrize("name", ["2layers.psb", "hidden-layer.psd", "semi-transparent-layers.psd"])
def test_real_layered_files_land_in_place(assets, name):
    sprite = _check_import(assets / "layered" / name)
    ops.add_layer(method="tint")
    editing.set_values(material(), layer(), {"strength": 0})
    Stack(material()).layers[0].node.mute = True
    assert scenes.gap(_flattened(), flatten(sprite)) <= 1


def test_the_demo_has_colorways():
    ops.load_demo()
    assert len(material().colorway.record.colorway_list.colorways) == 4 and len(picks()) == 7
