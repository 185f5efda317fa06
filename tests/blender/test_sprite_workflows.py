"""Index order, animations and lookup textures, through the panel's buttons."""

import bpy
import colorway
import numpy as np
import pytest
from animation_files import DURATIONS, RED, by_pillow, shown, walk
from colorway.addon.blender.data import images
from colorway.addon.blender.edit import derived_materials, editing, recipes
from colorway.addon.blender.live import sync
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_bytes, from_hex, to_bytes, to_hexes
from colorway.addon.color.ramp import Ramp
from colorway.addon.files.animation import Animation
from colorway.addon.files.images import read_image
from colorway.addon.methods.registry import METHODS
from indexed_files import encode_indexed, read_indexed
from mathutils import Vector
from pixel_blobs import RAMPS, blobs, having
from scenes import (
    Showing,
    gap,
    image_node,
    new_material,
    new_quad,
    render,
    rendered_texels,
    textured_quad,
    user_image,
)

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway
DEEP, MUD, SEA, GRASS, FOAM, SAND = COLORS = [
    [20, 40, 120, 255],
    [90, 50, 20, 255],
    [60, 110, 200, 255],
    [60, 150, 60, 255],
    [150, 200, 255, 255],
    [230, 200, 120, 255],
]
ART = np.array([COLORS, COLORS[::-1]], np.uint8)


def stack():
    return Stack(bpy.context.object.active_material)


def values():
    return stack().layers[0].read().values


def change(**new):
    editing.set_values(stack().material, stack().layers[0], new)


def palette():
    return to_bytes(values()["palette"]).tolist()


def pictures(folder):
    """Of every colorway."""
    ops.save_image(filepath=str(folder / "out" / "a.png"), every_colorway=True, replace=True)
    return np.array([read_image(path) for path in sorted((folder / "out").iterdir())])


def indexed_file(folder):
    bpy.context.scene.colorway_bake.format = "png_indexed"
    ops.save_image(filepath=str(folder / "indexed.png"), replace=True)
    indices, table = read_indexed((folder / "indexed.png").read_bytes())
    return indices.tolist(), to_bytes(table).tolist()


def test_sorting_moving_and_gathering_keep_every_colorways_picture(tmp_path):
    textured_quad(ART)
    ops.index_image()
    colorways = Colorways.shared_by([stack().material])
    colorways.add("Day")
    colorways.add("Short", lambda layer: {"palette": from_bytes(COLORS[:4])})
    colorways.add("Shifted", lambda layer: {"offset": 2.0, "cycle": (1, 4)})
    colorways.add("Dark", lambda layer: {"shade": "none", "palette": from_bytes(ART[1] // 2)})
    before, count = pictures(tmp_path), len(bpy.data.images)
    random = np.random.default_rng(0)
    for by in ("hue", "reverse", "saturation"):
        ops.sort_palette(by=by)
        assert np.array_equal(pictures(tmp_path), before), by
        index, to = random.choice(6, 2, replace=False).tolist()
        color = palette()[index]
        ops.move_palette_entry(index=index, to=to)
        assert palette()[to] == color and np.array_equal(pictures(tmp_path), before), by
    ops.gather_palette_entries(indices="5, 0 2")
    assert values()["cycle"] == (0, 2) and np.array_equal(pictures(tmp_path), before)
    assert gap(rendered_texels([stack().material], ART.shape[:2])[0], ART) <= 1
    assert len([k for k in bpy.data.images if not k.name.startswith(".")]) <= count
    assert stack().image.name == "texture_indexed"


def test_gathered_water_cycles_and_the_shore_stays(tmp_path):
    textured_quad(ART)
    ops.index_image()
    ops.gather_palette_entries(indices=" ".join(str(palette().index(k)) for k in (DEEP, SEA, FOAM)))
    ops.sort_palette(by="lightness")  # It must not scatter the run.
    ops.save_image(filepath=str(tmp_path / "a.gif"), cycle="animation")
    assert by_pillow(tmp_path / "a.gif")[0][:, 0].tolist() == [
        [DEEP, MUD, SEA, GRASS, FOAM, SAND],
        [SEA, MUD, FOAM, GRASS, DEEP, SAND],
        [FOAM, MUD, DEEP, GRASS, SEA, SAND],
    ]
    ops.move_palette_entry(index=5, to=1)
    assert values()["cycle"] == (0, 3)
    ops.move_palette_entry(index=1, to=5)
    assert values()["cycle"] == (0, 2)


def test_the_users_own_index_texture_is_never_changed(tmp_path):
    own = np.array([[[0, 255, 9, 255], [25, 128, 9, 90], [75, 0, 9, 255]]], np.uint8)
    _, material = textured_quad(own)
    image = image_node(material).image
    settings = {"step": 25.0, "shade": "shadow", "shadows": from_bytes(COLORS[3:5])}
    layer = METHODS["indexed"].layer({"palette": from_bytes(COLORS[:3]), **settings})
    editing.add_layer([material], layer)
    before = pictures(tmp_path)
    ops.sort_palette(by="reverse")
    assert np.array_equal(pictures(tmp_path), before)
    assert np.array_equal(images.read_pixels(image), own) and image.use_fake_user
    change(shift="clamp", offset=1.0)
    with pytest.raises(RuntimeError, match="Set Offset to 0"):
        ops.sort_palette(by="reverse")
    assert palette()[:3] == COLORS[2::-1]


def test_sheets_that_share_a_palette_are_reordered_together(tmp_path):
    first, _ = textured_quad(ART[:1])
    textured_quad(ART[1:, :4])
    ops.index_image()
    ops.resize_palette()  # Its index lies past the last red value.
    ops.sort_palette(by="reverse")
    assert np.array_equal(pictures(tmp_path)[0], ART[1:, :4])
    bpy.context.view_layer.objects.active = first
    assert np.array_equal(pictures(tmp_path)[0], ART[:1])


def test_indices_are_written_in_the_steps_that_a_game_reads(tmp_path):
    textured_quad(ART)
    ops.index_image(step=25)
    assert images.read_pixels(stack().image)[0, :, 0].tolist() == [0, 25, 50, 75, 100, 125]
    assert np.array_equal(pictures(tmp_path)[0], ART)


def test_art_is_indexed_to_a_palette_and_saved_in_its_order(tmp_path):
    art = ART[:1].copy()
    art[0, 0, 0], art[0, 5] = 22, 0
    table = [[255, 0, 255, 0], FOAM, SAND, DEEP, GRASS, FOAM, MUD, SEA]
    (tmp_path / "p.hex").write_text("\n".join(bytes(row).hex() for row in table))
    textured_quad(art)
    for _ in range(2):
        ops.index_to_palette(filepath=str(tmp_path / "p.hex"))
        assert indexed_file(tmp_path) == ([[3, 6, 7, 4, 1, 0]], table)
        assert len(stack().layers) == 1


@pytest.mark.parametrize("clear", [0, 4])
@pytest.mark.parametrize("how", ["swap", "index"])
def test_an_indexed_png_keeps_its_indices_when_saved_or_baked(tmp_path, how, clear):
    table, indices = np.array([SAND, SEA, MUD, SEA, FOAM]), [[3, 1, 2, 0]]
    table[clear, 3] = 0
    (tmp_path / "art.png").write_bytes(encode_indexed(np.array(indices), from_bytes(table)))
    new_quad(new_material(bpy.data.images.load(str(tmp_path / "art.png"))))
    table[2] = RED
    if how == "index":
        ops.index_image()
        change(palette=(*values()["palette"][:2], *from_bytes([RED]), *values()["palette"][3:]))
    else:
        swap = {"from": from_bytes([MUD]), "to": from_bytes([RED])}
        editing.add_layer([stack().material], METHODS["palette_swap"].layer(swap))
    assert indexed_file(tmp_path) == (indices, table.tolist())
    settings = bpy.context.scene.colorway_bake
    settings.to, settings.folder = "folder", str(tmp_path / "baked")
    ops.bake_all()
    (baked,) = (tmp_path / "baked").glob("*.png")
    assert baked.read_bytes() == (tmp_path / "indexed.png").read_bytes()


def walk_image(folder, format):
    (folder / f"walk.{format}").write_bytes(Animation(walk(), DURATIONS, 1).encode(format))
    return bpy.data.images.load(str(folder / f"walk.{format}"))


def green_walk():
    return np.where((walk() == RED).all(axis=-1, keepdims=True), np.uint8(GRASS), walk())


@pytest.mark.parametrize("format", ["gif", "png", "webp"])
def test_an_animation_is_edited_as_a_sheet_and_saved_as_it_played(tmp_path, format):
    new_quad(derived_materials.sprite_material(walk_image(tmp_path, format)))
    ops.index_image()
    ops.sort_palette(by="reverse")
    change(palette=from_bytes([GRASS if k == list(RED) else k for k in palette()]))
    ops.save_image(filepath=str(tmp_path / "out.webp"))
    frames, *timing = by_pillow(tmp_path / "out.webp")
    assert np.array_equal(frames, green_walk()) and timing == [DURATIONS, 1]
    ops.save_image(filepath=str(tmp_path / "sheet.png"), cycle="sheet")
    assert np.array_equal(shown(read_image(tmp_path / "sheet.png")), np.hstack(list(green_walk())))
    with pytest.raises(RuntimeError, match="An animation is saved as"):
        ops.save_image(filepath=str(tmp_path / "out.jpg"))


def test_an_animation_on_a_model_keeps_its_frames_in_save_image(tmp_path):
    new_quad(new_material(walk_image(tmp_path, "png")))
    swaps = [(from_hex("#c82828"), from_hex("#3c963c"))]
    editing.add_layer([stack().material], METHODS["regions"].layer({"swaps": swaps}))
    ops.save_image(filepath=str(tmp_path / "out.gif"))
    frames, durations, _ = by_pillow(tmp_path / "out.gif")
    assert (frames[(walk() == RED).all(axis=-1)] == GRASS).all() and durations == DURATIONS
    with pytest.raises(RuntimeError, match="is an animation"):
        ops.index_image()


@pytest.mark.parametrize(("count", "compact"), [(128, True), (16, False), (6, False)])
def test_saved_gradient_textures_load_back(tmp_path, count, compact):
    ends = [[(2 * k, 0, 0, 255), (0, 2 * k, 255, 255)] for k in range(count)]
    ramps = tuple(Ramp.even(from_bytes(pair)) for pair in ends)
    layer = METHODS["gradient_atlas"].layer({"ramps": ramps, "resolution": 16})
    editing.add_layer([textured_quad(ART)[1]], layer)
    ops.save_lookup(filepath=str(tmp_path / "a.png"), compact=compact)
    change(ramps=(Ramp(),))
    ops.load_ramp(filepath=str(tmp_path / "a.png"), whole=True)
    assert np.array_equal([to_bytes(ramp.at([0, 1])) for ramp in values()["ramps"]], ends)


def test_loading_a_texture_keeps_the_gradients_names_and_blending(tmp_path):
    ramps = tuple(Ramp.even(from_bytes([DEEP, k]), space="srgb", name=str(k)) for k in (SEA, SAND))
    editing.add_layer([textured_quad(ART)[1]], METHODS["hue_zones"].layer({"ramps": ramps}))
    before = pictures(tmp_path)
    ops.save_lookup(filepath=str(tmp_path / "a.png"), compact=True, param="ramps")
    ops.load_ramp(filepath=str(tmp_path / "a.png"), whole=True, param="ramps")
    assert [ramp.name for ramp in values()["ramps"]] == [str(SEA), str(SAND)]
    assert np.array_equal(pictures(tmp_path), before)


def test_packed_channels_keep_a_sprites_outline(tmp_path):
    hull = user_image(np.array([[(200, 200, 200, 255), (90, 90, 90, 60), (7, 7, 7, 0)]], np.uint8))
    new_quad(derived_materials.sprite_material(hull))
    ops.pack_channels(red=hull.name)
    assert pictures(tmp_path)[0, 0].tolist() == [[200, 0, 0, 255], [90, 0, 0, 60], [0, 0, 0, 0]]


@pytest.mark.parametrize(("extension", "blue"), [("EXTEND", 0), ("MIRROR", 0), ("REPEAT", 0.375)])
def test_smooth_goes_by_the_images_extension(extension, blue):
    _, material = textured_quad(np.array([[(0, 0, 0, 255), (255, 0, 0, 255)]], np.uint8))
    image_node(material).extension = extension
    colors = {"palette": (from_hex("#ff0000"), from_hex("#0000ff")), "smooth": True}
    editing.add_layer([material], METHODS["indexed"].layer(colors))
    with Showing({material}, "Base Color"):
        assert render(8, 8)[4, 0, :3] == pytest.approx((1 - blue, 0, blue), abs=0.01)


def test_a_ramp_on_a_model_is_one_swatch_that_more_can_divide():
    art = blobs(RAMPS["water"], RAMPS["gold"])
    _, material = textured_quad(art)
    ops.find_colors()

    def paints():
        listed = (k for k in stack().layers[0].swatches if not k.is_part)
        return {to_hexes([k.pick[:3]])[0]: k.id for k in listed}

    def changed_by(id, color):
        before = colorway.recolor(art, stack().read())
        stack().layers[0].socket(f"swaps_{id}").default_value = from_hex(color)
        sync.sync([material])
        return (colorway.recolor(art, stack().read()) != before).any(axis=-1)

    (water,) = (id for pick, id in paints().items() if pick in RAMPS["water"])
    assert np.array_equal(changed_by(water, "#e02020"), having(art, RAMPS["water"]))
    while (light := RAMPS["water"][2]) not in paints():
        ops.change_color_count(by=1)
    assert np.array_equal(changed_by(paints()[light], "#ffffff"), having(art, [light]))


@pytest.mark.parametrize("shade", range(3))
def test_a_part_on_a_model_is_a_whole_ramp_and_its_pick_lands(shade):
    art, pick = blobs(RAMPS["water"], RAMPS["gold"]), RAMPS["water"][shade]
    obj, material = textured_quad(art)
    y, x = (np.argwhere(having(art, [pick]))[0] + 0.5) / art.shape[:2]
    low, high = np.array(obj.bound_box).min(axis=0), np.array(obj.bound_box).max(axis=0)
    point = obj.matrix_world @ Vector(low + (high - low) * (x, 1 - y, 0))
    swap = {"from": pick, "at": [[*point]], "to": "#e02020"}
    recipe = colorway.parse_recipe({"layers": [{"method": "regions", "swaps": [swap]}]})
    recipes.attach([material], recipe)
    result = colorway.recolor(art, stack().read())
    assert np.array_equal((result != art).any(axis=-1), having(art, RAMPS["water"]))
    assert gap(result[having(art, [pick])][:, :3], (224, 32, 32)) <= 1
