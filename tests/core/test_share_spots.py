"""Clicks on a plain image."""

import weakref

import numpy as np
import pytest
from colorway.addon.color.colors import from_hex, to_hexes
from colorway.addon.errors import ColorwayError
from colorway.addon.methods.regions import METHOD
from colorway.addon.paints.overlays import laid_over
from colorway.addon.paints.repainting import repaint_pixels
from colorway.addon.paints.share_map import share_map
from colorway.addon.parts import Clicks, ImageParts
from colorway.addon.parts.spots import ClickedImage
from colorway.addon.stack.recolor import ImageSource
from colorway.addon.stack.swatches import Swatch
from hypothesis import given
from hypothesis import strategies as st
from made_art import BLUE, GREEN, RED, WHITE, YELLOW, blend, image, rgb, stripes
from share_cases import X, Y, all_cases, grain

TWO_REDS = stripes(RED, WHITE, RED, GREEN)


def spot_shares(pixels, *clicks, **more):
    return ClickedImage(pixels).spot(*clicks, **more)


def taken(pixels, at, not_at=()):
    return (spot_shares(pixels, at, not_at).shares[0, 4::8] / 255).tolist()


def test_a_click_takes_one_place_and_a_second_adds_another():
    assert taken(TWO_REDS, [(3, 3)]) == [1, 0, 0, 0]
    assert taken(TWO_REDS, [(3, 3), (27.5, 3)]) == [1, 0, 0, 1]
    assert to_hexes([spot_shares(TWO_REDS, [(3, 3)]).color]) == [RED]


def test_a_click_outside_takes_away():
    pixels = blend(RED, "#a02020", np.linspace(0, 1, 32))
    assert taken(pixels, [(2, 2)]) == [1, 1, 1, 1]
    assert taken(pixels, [(2, 2)], [(29, 2)])[::3] == [1, 0]


@pytest.mark.parametrize(
    ("name", "click"), [("atlas, yellow", (48, 40)), ("cloth, green", (30, 2))]
)
def test_a_click_takes_the_shading_too(name, click):
    case = all_cases()[name]
    shares = spot_shares(case.pixels, [click]).shares
    assert (shares[case.take] > 230).mean() > 0.95 and not shares[case.leave].any()


def test_a_part_wins_over_its_paint_up_to_its_soft_edge():
    cover = np.array([1] * 8 + [0.5] + [0] * 8 + [1] * 8)[None, :, None].repeat(8, 0)
    pixels = image(rgb(RED) * cover + rgb(WHITE) * (1 - cover))
    spot = spot_shares(pixels, [(2, 2)])
    shares = laid_over(share_map(pixels, [from_hex(RED)]), 1, spot.shares)
    swaps = [(from_hex(RED), from_hex(YELLOW)), (spot.color, from_hex(BLUE))]
    wanted = [rgb(BLUE), (rgb(BLUE) + rgb(WHITE)) / 2, rgb(WHITE), rgb(YELLOW)]
    assert (
        abs(repaint_pixels(pixels, shares.texels, swaps)[0, [0, 8, 12, 20], :3] - wanted).max() <= 2
    )


def test_one_texel_can_be_clicked():
    assert spot_shares(TWO_REDS[:1, :1], [(0, 0)]).shares.tolist() == [[255]]


@pytest.mark.parametrize("at", [[], [(32, 0)], [(-1, 0)], [(0, float("nan"))]])
def test_a_point_off_the_image_is_refused(at):
    with pytest.raises(ColorwayError, match="point"):
        spot_shares(TWO_REDS, at)


def test_a_click_takes_all_of_a_rough_area_and_not_its_twin():
    light = 1 + 0.35 * np.sin(X / 3 + np.sin(Y / 7) * 2) * np.sin(Y / 11) + grain(0.06)[..., 0]
    cloth = abs(X - 70) > 4
    colors = np.where(cloth[..., None], rgb("#2c6a30") * light[..., None], rgb("#b08050"))
    shares = spot_shares(image(colors), [(10, 10)]).shares
    assert (shares[:, :63] > 230).mean() > 0.99 and not shares[:, 68:].any()


def test_a_click_stops_at_an_outline_between_two_areas_of_one_gray():
    away = np.maximum(abs(X - 48), abs(Y - 48))
    levels = np.where(away == 24, 150, 170 + X / 2)
    shares = spot_shares(image(levels[..., None] + np.zeros(3)), [(48, 48)]).shares
    assert (shares[away < 23] == 255).all() and not shares[away > 25].any()


@pytest.mark.parametrize(("ground", "own"), [("#f8cc00", "#c08040"), ("#2850c8", "#4878d8")])
def test_a_click_on_a_like_color_does_not_flood_the_paint_around_it(ground, own):
    away = np.maximum(abs(X - 48), abs(Y - 48))
    cover = np.clip((24 - away) / 3 + 0.5, 0, 1)[..., None]
    pixels = image(rgb(ground) * (1 - cover) + rgb(own) * cover + grain(1.5))
    shares = spot_shares(pixels, [(48, 48)]).shares
    assert (shares[away < 20] > 230).all() and not shares[away > 28].any()


@pytest.mark.parametrize("wanted", ["#fcfcfc", "#e6e6e6", YELLOW])
def test_a_click_changes_only_its_own_place_whatever_its_new_color(wanted):
    colors = np.tile(rgb("#1c4b83") * np.linspace(0.6, 1.4, 41)[:, None, None], (1, 32, 1))
    colors[:, 12:20] = rgb(GREEN)
    paint = Swatch(0, from_hex("#1c4b83"), new=from_hex("#b4b4b4"))
    click = Swatch(1, clicks=Clicks([(4, 40)]), new=from_hex(wanted))
    before, after = (
        ImageSource(image(colors)).recolor([METHOD.layer({"swaps": swaps})])
        for swaps in ((paint,), (paint, click))
    )
    assert (after[40, 4, :3] == rgb(wanted)).all()
    assert (after[:, 14:] == before[:, 14:]).all()


def test_a_click_crosses_folds_and_stops_at_a_seam():
    is_line = X == 48
    light = 1 + 0.2 * np.sin(X / 4 + Y / 5) + grain(0.02)[..., 0] - 0.7 * is_line
    shares = spot_shares(image(rgb("#5878a8") * light[..., None]), [(20, 20)]).shares
    assert (shares[:, :44] > 230).mean() > 0.99 and not shares[:, 53:].any()


def test_softness_grows_and_shrinks_a_click():
    away = np.maximum(abs(X - 48), abs(Y - 48))
    pixels = image(rgb("#5878a8") * (1.2 - away // 12 * 0.13)[..., None] + grain(1))
    sizes = [np.sum(spot_shares(pixels, [(48, 48)], softness=k / 4).shares > 0) for k in range(5)]
    assert sizes == sorted(sizes) and sizes[0] * 4 < sizes[-1]


def test_a_small_thing_on_a_large_texture_is_taken_to_the_texel():
    """Its strokes are thinner than a cell, and its twin is nearer than one."""
    colors = rgb(WHITE) + grain(2, (1536, 1536, 1)).repeat(3, axis=2)
    comb = np.zeros((1536, 1536), bool)
    comb[700:712, 700:740] = comb[712:730, 700:740:8] = comb[712:730, 701:740:8] = True
    colors[comb] = colors[700:730, 743:760] = rgb(RED)
    shares = spot_shares(image(colors), [(710, 705)]).shares
    assert np.array_equal(shares > 127, comb)


FIGURE = """
..####..
.#hHHh#.
.#hHhh#.
.#sSSs#.
.#sSSs#.
..#cC#S#
.#cCCc#.
#S#cc#..
.#hh#h#.
..##.#..
"""
INKS = {"#": "#181420", "h": "#6a2c1c", "H": "#96462a", "s": "#d8a078", "S": "#f4c8a0"}
INKS |= {"c": "#1c5c9c", "C": "#3c8cd8", ".": "#000000"}
LETTERS = np.array([[*line] for line in FIGURE.split()])


def sheet(rows, columns, scale=1):
    pixels = image(np.array([[rgb(INKS[k]) for k in line] for line in LETTERS]))
    pixels[LETTERS == ".", 3] = 0
    return np.tile(pixels, (rows, columns, 1)).repeat(scale, axis=0).repeat(scale, axis=1)


@pytest.mark.parametrize(("frames", "scale"), [(2, 1), (2, 5), (90, 1), (40, 3)])
@pytest.mark.parametrize(
    ("click", "inks", "rows"), [((3, 1), "hH", 3), ((3, 3), "sS", 5), ((4, 6), "cC", 8)]
)
def test_a_click_on_pixel_art_takes_its_own_ramp_in_one_frame(frames, scale, click, inks, rows):
    """Not the outline, the boots that are as brown as the hair, or the hand across a corner."""
    pixels, wanted = sheet(frames, frames, scale), np.zeros((frames * 10, frames * 8), bool)
    wanted[10 : 10 + rows, 8:16] = np.isin(LETTERS, [*inks])[:rows]
    point = (click[0] + 8) * scale, (click[1] + 10) * scale
    found = spot_shares(pixels, [point]).shares
    assert np.array_equal(found, np.kron(wanted, np.full((scale, scale), 255)))
    assert np.array_equal(ImageParts(pixels).cells(Clicks([point])), wanted)


def test_a_long_thing_in_pixel_art_is_followed_to_its_end():
    pixels = sheet(4, 60)
    pixels[20, :], pixels[21, ::2] = (*rgb(GREEN), 255), (*rgb(GREEN) * 0.7, 255)
    shares = spot_shares(pixels, [(3, 20)]).shares
    assert shares[20].all() and shares[21, ::2].all() and (shares > 0).sum() == 480 + 240


@given(st.integers(0, 2**32 - 1), st.integers(1, 40), st.integers(1, 40), st.integers(2, 400))
def test_any_click_takes_its_own_texel_and_nothing_of_one_outside(seed, height, width, count):
    dice = np.random.default_rng(seed)
    pixels = dice.integers(0, 256, (count, 4), np.uint8)[dice.integers(count, size=(height, width))]
    at, not_at = (tuple(k) for k in dice.integers((width, height), size=(2, 2)).tolist())
    alone, less = (spot_shares(pixels, [at], k).shares for k in ([], [not_at]))
    assert alone[at[::-1]] == 255 and less[not_at[::-1]] == 0
    assert less[at[::-1]] == 255 or at == not_at


def test_a_click_takes_deep_crevices_and_leaves_white_lettering():
    colors = rgb("#3c5aa0") + grain(2, (512, 512, 1))
    colors[100:400:9, 100:400:9], colors[450, 100:400] = rgb("#060a16"), 245
    shares = spot_shares(image(colors), [(20, 20)]).shares
    assert (shares[:440] > 230).all() and not shares[450, 104:396].any()


@pytest.mark.parametrize(("first", "second"), [(RED, YELLOW), (BLUE, WHITE), (GREEN, RED)])
def test_a_click_fades_out_along_a_gradient_into_another_color(first, second):
    pixels = blend(first, second, np.linspace(-0.3, 1.3, 300).clip(0, 1)).repeat(10, axis=0)
    shares = spot_shares(pixels, [(10, 80)]).shares[80].astype(int)
    assert (shares[:50] == 255).all() and not shares[250:].any()
    assert abs(np.diff(shares)).max() < 32


@pytest.mark.parametrize("line", ["#0c0c0c", WHITE, GREEN])
def test_a_click_leaves_no_specks_beyond_a_line_that_is_one_texel_wide(line):
    colors = rgb("#b03ae3") * (1 + grain(0.05))
    colors[:, 48] = rgb(line)
    shares = spot_shares(image(colors), [(20, 20)]).shares
    assert (shares[:, :47] > 230).mean() > 0.99 and not shares[:, 49:].any()


def test_a_click_on_flat_art_takes_one_of_two_like_colors_that_touch():
    colors = np.tile(rgb(WHITE), (64, 64, 1))
    colors[8:32, 16:48], colors[32:56, 16:48] = rgb("#8c5a32"), rgb("#64401e")
    shares = spot_shares(image(colors), [(20, 20)]).shares
    assert (shares[8:32, 16:48] == 255).all() and (shares > 0).sum() == 24 * 32


def test_a_clicked_image_is_freed_as_soon_as_it_is_let_go():
    clicked = ClickedImage(sheet(2, 2))
    clicked.spot([(3, 1)])
    held = weakref.ref(clicked)
    del clicked
    assert held() is None
