"""Ramps of pixel art whose hue turns from shade to shade."""

import json

import colorway
import numpy as np
import pytest
from colorway.addon.cli import main
from colorway.addon.color.colors import from_hex, to_hexes
from colorway.addon.methods import regions
from colorway.addon.paints.pixel_ramps import PixelRamps, without_ramps
from colorway.addon.paints.share_map import share_map
from colorway.addon.parts.spots import ClickedImage
from colorway.addon.stack.swatch_maps import paint_map
from hypothesis import given
from hypothesis import strategies as st
from made_art import image, read, rgb, stripes
from PIL import Image
from pixel_blobs import OUTLINE, RAMPS, blob, blobs, having


def changed(pixels, pick, **more):
    layer = {"method": "regions", "swaps": [{"from": pick, "to": "#c030c0", **more}]}
    result = colorway.recolor(pixels, colorway.parse_recipe({"layers": [layer]}).layers)
    return (result != pixels).any(axis=-1) & (pixels[..., 3] > 0)


@pytest.mark.parametrize("scale", [1, 3])
@pytest.mark.parametrize("shade", range(3))
@pytest.mark.parametrize("name", RAMPS)
def test_one_pick_takes_its_whole_ramp_and_no_other(name, shade, scale):
    pixels = blobs(*RAMPS.values()).repeat(scale, axis=0).repeat(scale, axis=1)
    assert np.array_equal(changed(pixels, RAMPS[name][shade]), having(pixels, RAMPS[name]))


def test_without_softness_a_pick_keeps_to_its_own_hue():
    pixels, middle = blobs(RAMPS["water"]), RAMPS["water"][1]
    assert np.array_equal(changed(pixels, middle, softness=0), having(pixels, [middle]))


def test_two_picks_divide_a_ramp():
    pixels, (dark, _, light) = blobs(RAMPS["gold"]), RAMPS["gold"]
    shares = share_map(pixels, [from_hex(dark), from_hex(light)])
    for number, pick in enumerate((dark, light)):
        assert (shares.share_of(number)[having(pixels, [pick])] == 1).all()
    assert (shares.texels[having(pixels, RAMPS["gold"]), 2:].sum(axis=-1) == 255).all()


@pytest.mark.parametrize("width", [1, 2, 3])
def test_stripes_and_the_cells_of_an_atlas_are_no_ramp(width):
    colors = np.array([[rgb(k) for k in ramp] for ramp in RAMPS.values()])
    atlas = image(colors.repeat(width, axis=0).repeat(width, axis=1))
    for pixels in (atlas, stripes(*RAMPS["water"] * 6, width=width)):
        assert not changed(pixels, RAMPS["water"][1])[having(pixels, RAMPS["water"][2:])].any()


@pytest.mark.parametrize("cell", [1, 2, 16])
@pytest.mark.parametrize("filler", ["#ffffff", "#000000", "#ff00ff"])
@pytest.mark.parametrize("rows", [1, 4])
def test_nor_are_a_few_cells_in_a_mostly_empty_atlas(cell, filler, rows):
    atlas = np.tile(rgb(filler), (17, 16, 1))
    cells = np.array([rgb(k) for ramp in RAMPS.values() for k in ramp]).reshape(rows, -1, 3)
    atlas[2 : 2 + rows, 2 : 2 + cells.shape[1]] = cells
    pixels = image(atlas.repeat(cell, axis=0).repeat(cell, axis=1))[1:]
    assert without_ramps(pixels) is pixels
    assert not changed(pixels, RAMPS["water"][1])[having(pixels, RAMPS["water"][2:])].any()


def test_soft_edges_do_not_join_two_paints():
    y, x = np.indices((96, 96)) / 4
    cover = (np.sin(x * 0.9) * np.cos(y * 0.8 + x / 5) > 0).reshape(24, 4, 24, 4).mean(axis=(1, 3))
    teal, green, _ = RAMPS["leaf"]
    pixels = image(rgb(green) + cover[..., None] * (rgb(teal) - rgb(green)))
    assert np.array_equal(changed(pixels, green)[cover % 1 == 0], cover[cover % 1 == 0] == 0)


def test_find_colors_gives_each_ramp_one_swatch():
    pixels = blobs(*RAMPS.values())
    values = regions.find_colors([pixels])
    picks, shares = to_hexes([k.pick[:3] for k in values["swaps"]]), paint_map(pixels, values)
    assert len(picks) == len(RAMPS) + 1
    for colors in (*RAMPS.values(), (OUTLINE,)):
        (number,) = (k for k, pick in enumerate(picks) if pick in colors)
        assert (shares.share_of(number)[having(pixels, colors)] == 1).all()


def test_the_shades_that_were_found_follow_where_they_lie_apart(tmp_path):
    Image.fromarray(blobs(RAMPS["water"])).save(tmp_path / "a.png")
    assert main(["find", str(tmp_path / "a.png"), "-o", str(tmp_path / "a.json")]) == 0
    recipe = json.loads((tmp_path / "a.json").read_text())
    next(k for k in recipe["layers"][0]["swaps"] if k["from"] in RAMPS["water"])["to"] = "#e02020"
    result = colorway.recolor(stripes(*RAMPS["water"]), colorway.parse_recipe(recipe).layers)
    assert (result[..., :3].argmax(axis=-1) == 0).all()


def test_gray_fur_in_a_black_outline_is_not_left_without_a_swatch():
    fur = ("#383838", "#484848", "#686868")
    pixels = blobs(fur, RAMPS["leaf"])
    pixels[having(pixels, [OUTLINE]), :3] = 0
    shares = paint_map(pixels, regions.find_colors([pixels])).texels[pixels[..., 3] > 0]
    assert (shares[:, 2:].sum(axis=-1) == 255).all()


def test_a_ramp_follows_in_a_frame_that_shows_too_little_of_it(tmp_path):
    frames = [blob(RAMPS["water"], seed) for seed in range(3)]
    frames.append(np.zeros_like(frames[0]))
    frames[-1][8, 4:12:3] = stripes(*RAMPS["water"], width=1)[0]  # Three drops.
    paths = [tmp_path / f"walk_{k}.png" for k in range(len(frames))]
    for frame, path in zip(frames, paths, strict=True):
        Image.fromarray(frame).save(path)
    swap = f"--swap={RAMPS['water'][1]}=#e02020"
    assert main(["apply", *map(str, paths), swap, "-o", str(tmp_path / "out")]) == 0
    (last,) = (tmp_path / "out").glob("walk_3*")
    assert (read(last)[8, 4:12:3, :3].argmax(axis=-1) == 0).all()


@pytest.mark.parametrize("name", RAMPS)
def test_a_click_takes_the_whole_ramp(name):
    pixels = blobs(*RAMPS.values(), *RAMPS.values())
    wanted = having(pixels, RAMPS[name]) & (np.arange(128) < 64)
    y, x = np.argwhere(having(pixels, RAMPS[name][1:2]) & wanted)[0].tolist()
    assert np.array_equal(ClickedImage(pixels).spot([(x, y)]).shares > 0, wanted)


@given(st.integers(0, 2**32 - 1), st.integers(2, 30))
def test_ramps_do_not_depend_on_how_the_art_is_turned(seed, count):
    dice = np.random.default_rng(seed)
    colors = np.vstack([[rgb(k) for k in RAMPS["leaf"]], dice.integers(0, 256, (count, 3))])
    pixels = image(colors[(dice.random((20, 24)) ** 4 * len(colors)).astype(int)])
    one, other = (PixelRamps.of([k]).numbers for k in (pixels, np.rot90(pixels)))
    assert np.array_equal(one[:, None] == one, other[:, None] == other)


@given(st.integers(0, 2**32 - 1), st.integers(1, 40), st.integers(2, 120), st.integers(1, 90))
def test_in_any_dithering_the_picks_that_are_found_keep_their_own_texels(seed, side, count, spread):
    dice = np.random.default_rng(seed)
    colors = (
        dice.integers(256, size=3)
        + dice.normal(0, spread, (count, 1))
        + dice.random((count, 3)) * 9
    )
    pixels = image(colors[dice.integers(count, size=(side, 24))])
    values = regions.find_colors([pixels])
    shares = paint_map(pixels, values)
    for number, pick in enumerate(to_hexes([k.pick[:3] for k in values["swaps"]])):
        assert (shares.share_of(number)[having(pixels, [pick])] == 1).all()
    assert np.array_equal(without_ramps(pixels)[..., 3], pixels[..., 3])


def test_slight_noise_is_no_pixel_art():
    pixels = image(rgb(RAMPS["leaf"][1]) + np.random.default_rng(0).integers(0, 4, (32, 32, 3)))
    assert without_ramps(pixels) is pixels
