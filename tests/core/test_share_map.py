"""Which texels a pick takes, and that all others stay as they are."""

import numpy as np
import pytest
from colorway.addon.color.colors import from_bytes, from_hex
from colorway.addon.color.pixels import convert
from colorway.addon.errors import ColorwayError
from colorway.addon.paints.repainting import repaint_pixels
from colorway.addon.paints.share_map import share_map
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from made_art import BLUE, DARK, GREEN, RED, WHITE, YELLOW, blend, discs, image, rgb, stripes
from share_cases import all_cases, ball, grain, knit, off_edges

CASES = all_cases()


def mapped(pixels, *picks, **options):
    return share_map(pixels, [from_hex(pick) for pick in picks], **options)


def swapped(pixels, *swaps):
    shares = mapped(pixels, *(old for old, _ in swaps))
    return repaint_pixels(pixels, shares.texels, [tuple(map(from_hex, swap)) for swap in swaps])


def gap(first, second):
    return abs(first[..., :3].astype(int) - second[..., :3]).max()


@pytest.mark.parametrize("name", CASES)
def test_a_paint_changes_whole_and_alone(name):
    case = CASES[name]
    assert (mapped(case.pixels, *case.picks).share_of(0)[case.take] > 0.9).mean() > 0.99
    result = swapped(case.pixels, (case.picks[0], "#ff00ff"))
    assert (result[case.leave] == case.pixels[case.leave]).all()


@pytest.mark.parametrize("name", ["ball, red", "atlas, yellow", "cape, grainy", "red ramp, flat"])
def test_the_same_holds_where_a_cell_has_many_texels(name):
    case = CASES[name]
    times = 700 // min(case.take.shape)
    pixels, take, leave = (
        each.repeat(times, 0).repeat(times, 1)[:-3, :-5] for each in (case.pixels, *case[2:])
    )
    share = mapped(pixels, *case.picks).share_of(0)
    assert (share[take] > 0.9).mean() > 0.99
    assert not share[leave].any()


def test_the_darkest_shade_of_a_wide_ramp_follows():
    result = swapped(stripes("#5a0a0a", "#aa1919", "#f03c3c"), ("#aa1919", "#2020b0"))[0, ::8]
    assert (result[:, 2] > 2 * result[:, 0].astype(int)).all()
    assert result[0, 2] < result[1, 2] < result[2, 2]


def test_picks_from_one_model_leave_the_colors_of_another():
    trees = stripes(GREEN, "#7a9a3c", "#20602c", "#e0b090")
    assert (swapped(trees, (RED, BLUE), ("#808080", "#a070a0"), (WHITE, YELLOW)) == trees).all()


def test_transparent_texels_follow_their_paint_and_no_other():
    pixels = CASES["cape, grainy"].pixels.copy()
    pixels[:, 6:, 3] = 0
    share = mapped(pixels, RED).share_of(0)
    assert (share[:, :10] == 1).all() and not share[:, 14:].any()


def test_stitches_of_another_picks_color_make_no_specks():
    case = off_edges(knit())
    share = mapped(case.pixels, *case.picks).share_of(0)
    assert share[case.take].min() > 0.9
    assert share[case.leave].max() < 0.1


@pytest.mark.parametrize("swaps", [[(RED, BLUE)], [(RED, BLUE), (YELLOW, GREEN)]])
def test_a_gradient_between_two_paints_stays_smooth(swaps):
    pixels = blend(RED, YELLOW, np.linspace(-0.2, 1.2, 280).clip(0, 1))
    result = swapped(pixels, *swaps).astype(int)
    assert abs(np.diff(result, axis=1)).max() <= 9
    assert gap(result[:, :20], stripes(BLUE, width=20)) == 0
    assert gap(result[:, -20:], stripes(GREEN if swaps[1:] else YELLOW, width=20)) == 0


def test_a_gradient_between_two_picks_is_all_theirs_but_a_flat_color_between_them_is_not():
    gradient = blend(RED, YELLOW, np.linspace(0, 1, 200))
    assert (mapped(gradient, RED, YELLOW).texels[..., 2:].sum(axis=-1) == 255).all()
    assert not mapped(stripes(RED, "#7c3c78", BLUE), RED, BLUE).texels[:, 8:16].any()


@pytest.mark.parametrize("ground", [GREEN, WHITE, DARK, YELLOW])
@pytest.mark.parametrize("side", [64, 600])
def test_a_soft_edge_against_an_unpicked_color_leaves_no_fringe(ground, side):
    y, x = np.indices((side, side))
    cover = np.clip((side / 3 - np.hypot(x - side / 2, y - side / 2)) / 1.5, 0, 1)[..., None]
    before, after = (image(rgb(paint) * cover + rgb(ground) * (1 - cover)) for paint in (RED, BLUE))
    assert gap(swapped(before, (RED, BLUE)), after) <= 8


def test_all_paints_can_be_picked_and_one_changed():
    paints = (WHITE, RED, BLUE, YELLOW, DARK)
    pixels, pure = discs(*paints)
    shares = mapped(pixels, *paints)
    for number in range(len(paints)):
        assert shares.share_of(number)[pure == number].mean() > 0.98
    result = swapped(pixels, *((paint, GREEN if paint == RED else paint) for paint in paints))
    far = shares.share_of(1) == 0
    assert (result[far] == pixels[far]).all() and far.mean() > 0.8


def test_softness_widens_what_a_pick_takes():
    pixels = stripes(RED, "#c84c28", "#c86428", "#c87828", "#c89628", GREEN)
    taken = [mapped(pixels, RED, softness=[each]).share_of(0).sum() for each in (0, 0.5, 1)]
    assert 0 < taken[0] <= taken[1] < taken[2] < pixels[..., 0].size


@pytest.mark.parametrize("kind", [np.uint16, np.float32])
def test_deeper_pixels_get_the_same_map(kind):
    pixels = ball(RED, GREEN).pixels
    assert (mapped(convert(pixels, kind), RED).texels == mapped(pixels, RED).texels).all()


def test_colors_past_white_and_broken_ones_are_no_trouble():
    pixels = convert(stripes("#ff2828", GREEN), np.float32)
    pixels[:, :4, :3] *= 5
    pixels[0, -1, :3] = np.nan, np.inf, -1
    share = mapped(pixels, "#ff2828").share_of(0)
    assert (share[:, :8] == 1).all() and not share[:, 8:].any()


def test_a_thin_line_in_a_large_texture_is_found():
    colors = rgb(GREEN) + grain(2, (1024, 1024, 1))
    colors[:, 501] += rgb(RED) - rgb(GREEN)
    share = mapped(image(colors), RED).share_of(0)
    assert share[:, 501].min() > 0.9 and not share[:, :498].any()


@given(arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(4))))
def test_picks_get_their_own_colors_and_shares_never_pass_one(pixels):
    colors = np.unique(pixels[..., :3].reshape(-1, 3), axis=0)[:64]
    shares = share_map(pixels, from_bytes(colors))
    assert shares.texels[..., 2:].sum(axis=-1).max() <= 255
    assert shares.texels[..., :2].max() < len(colors)
    for number, color in enumerate(colors):
        assert (shares.share_of(number)[(pixels[..., :3] == color).all(axis=-1)] == 1).all()


@pytest.mark.parametrize(
    ("picks", "options", "message"),
    [
        ([RED] * 65, {}, "the limit is 64"),
        ([RED], {"softness": [2]}, "from 0 to 1"),
        ([RED], {"softness": []}, "one softness"),
    ],
)
def test_bad_input_is_named(picks, options, message):
    with pytest.raises(ColorwayError, match=message):
        mapped(stripes(RED), *picks, **options)


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 1), (17, 16384), (513, 769)])
def test_any_shape_is_mapped_to_its_last_texel(shape):
    share = mapped(image(rgb(RED) + grain(2, (*shape, 1))), GREEN, RED).share_of(1)
    assert share.shape == shape and share.min() == 1


@pytest.mark.parametrize("picks", [["#4e1818"], ["#4e1818", "#bdba6d"]])
def test_lettering_as_fine_as_a_cell_follows_its_paint(picks):
    y, x = np.indices((768, 768))
    ink = (x < 200) & (y < 90) & (x % 4 < 2)
    pixels = image(
        np.where(ink[..., None], rgb("#5c0f0b"), rgb("#bdba6d")) + grain(1, (768, 768, 3))
    )
    share = share_map(pixels, [from_hex(each) for each in picks]).share_of(0)
    assert share[ink].min() > 0.95 and share[~ink].max() < 0.05 and not share[:, 204:].any()
