"""Clicks on a plain image."""

import numpy as np
import pytest
from colorway.addon.color.colors import from_hex, to_hexes
from colorway.addon.errors import ColorwayError
from colorway.addon.methods.regions import METHOD
from colorway.addon.paints.repainting import repaint_pixels
from colorway.addon.paints.share_map import share_map
from colorway.addon.paints.spots import laid_over, spot_shares
from colorway.addon.parts import Clicks
from colorway.addon.stack.recolor import ImageSource
from colorway.addon.stack.swatches import Swatch
from made_art import BLUE, GREEN, RED, WHITE, YELLOW, blend, image, rgb, stripes
from share_cases import X, Y, all_cases, grain

TWO_REDS = stripes(RED, WHITE, RED, GREEN)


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
