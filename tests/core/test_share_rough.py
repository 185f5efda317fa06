"""Rough surfaces, where the network corrects the rules. It was fitted to none of these textures."""

import json

import numpy as np
import pytest
from colorway.addon.color.colors import from_hex
from colorway.addon.paints.cells import CellGrid
from colorway.addon.paints.likeness import Picks
from colorway.addon.paints.rules import CellDistances
from colorway.addon.paints.share_map import share_map
from colorway.addon.paints.weighing import weighed_distances
from colorway.addon.parts.spots import ClickedImage
from colorway.addon.stack.recolor import recolor
from hypothesis import given, settings
from hypothesis import strategies as st
from made_art import BLUE, RED, WHITE, image, mean_error, read, rgb, swapping
from PIL import Image
from share_cases import SIDE, X, Y, all_cases, grain

INSIDE = np.maximum(abs(X - 48), abs(Y - 48)) < 24
CORE, AWAY = (np.maximum(abs(X - 48), abs(Y - 48)) < 20), np.maximum(abs(X - 48), abs(Y - 48)) > 28


def clouds(amount, seed):
    coarse = np.random.default_rng(seed).normal(0, amount, (3, 12, 12)).astype(np.float32)
    return np.dstack([Image.fromarray(each).resize((SIDE, SIDE), 3) for each in coarse])


def share(pixels, *picks, **options):
    return share_map(pixels, [from_hex(pick) for pick in picks], **options).share_of(0)


@pytest.mark.parametrize("seed", range(3))
def test_the_network_takes_more_of_a_mottled_gray_and_nothing_beside_it(seed):
    cloth = rgb("#575752") + clouds(5, seed) + grain(5, seed=seed)
    grid = CellGrid.of(image(np.where(INSIDE[..., None], cloth, rgb("#e0a090"))))
    rules = CellDistances.of(grid, Picks.of([from_hex("#575752")]))
    before, after = (
        k.reshape(SIDE, SIDE) < 1 for k in (rules.result, weighed_distances(grid, rules))
    )
    assert after[CORE].mean() > before[CORE].mean() and not after[AWAY].any()


@pytest.mark.parametrize("others", [[], ["#383838"], ["#383838", BLUE, "#909090"]])
def test_a_grainy_white_changes_whole_whatever_else_is_picked(others):
    sole = rgb(WHITE) * (1 - Y / 2000)[..., None] + grain(1.5)
    found = share(image(np.where(INSIDE[..., None], rgb("#383838"), sole)), WHITE, *others)
    assert found[AWAY].min() > 0.9 and not found[CORE].any()


@pytest.mark.parametrize("side", [256, 1024])
@pytest.mark.parametrize("paint", ["#787878", "#6e7868", "#c0c0c0"])
def test_the_glints_and_pits_of_a_coarse_surface_follow_it(paint, side):
    pixels = image(rgb(paint) + grain(30, (side, side, 1)))
    assert (share(pixels, paint) > 0.9).mean() > 0.99
    assert (ClickedImage(pixels).spot([(40, 40)]).shares > 230).mean() > 0.9


@pytest.mark.parametrize("amount", [0, 2, 4])
@pytest.mark.parametrize(("paint", "ink"), [("#505050", WHITE), (WHITE, "#383838")])
def test_fine_print_is_not_taken_for_grain(paint, ink, amount):
    y, x = np.mgrid[:1024, :1024]
    is_ink = (y % 24 < 12) & ((x % 10 == 0) | (y % 24 == 5) & (x % 20 < 10))
    colors = np.where(is_ink[..., None], rgb(ink), rgb(paint)) + grain(amount, (1024, 1024, 1))
    found = share(image(colors), paint)
    # Right beside an edge, grain cannot be told from a slight blend.
    assert found[is_ink].max() <= amount / 20 and found[(y + 4) % 24 > 19].min() > 0.9


def test_softness_widens_what_a_pick_takes():
    colors = rgb(RED) + (rgb("#c8a028") - rgb(RED)) * (X / SIDE)[..., None] + grain(5)
    taken = [share(image(colors), RED, softness=[k]).mean() for k in (0, 0.25, 0.5, 0.75, 1)]
    assert (np.diff(taken) > 0.03).all()


@pytest.mark.parametrize("name", ["atlas, yellow", "atlas, slate", "fade, red to yellow"])
def test_clean_art_goes_by_the_rules_alone(name):
    case = all_cases()[name]
    grid = CellGrid.of(case.pixels)
    rules = CellDistances.of(grid, Picks.of([from_hex(case.picks[0])]))
    assert np.array_equal(weighed_distances(grid, rules), rules.result)


@settings(max_examples=30)
@given(st.integers(0, 1000), st.floats(0, 12))
def test_no_grain_lets_a_pick_take_the_opposite_hue(seed, amount):
    colors = np.where(INSIDE[..., None], rgb(RED), rgb("#28b4b4")) + grain(amount, seed=seed)
    found = share(image(colors), RED)
    assert not found[AWAY].any() and found[CORE].mean() > 0.99


def test_it_comes_close_to_the_artists_of_textures_that_were_left_out(assets):
    folder, errors = assets / "textures", []
    for case in json.loads((folder / "swaps.json").read_text()):
        if case["source"].startswith(("arena_penguin", "glest_mage", "plane_cub", "alien")):
            before, after = (read(folder / case[side]) for side in ("source", "target"))
            after[..., 3] = read((folder / case["source"]).with_name("used.png"))[..., 0]
            errors.append(mean_error(recolor(before, [swapping(*case["picks"])]), after))
    assert len(errors) == 6 and np.mean(errors) <= 2.9


def test_a_planes_wood_stays_though_it_blurs_into_the_yellow(assets):
    before = read(assets / "textures/plane_cub/yellow.png")
    after = recolor(before, [swapping(("#f8cc00", "#e92a2a"), ("#e1ba04", "#c41313"))])
    wood = np.s_[560:720, 875:945]
    assert (after[wood] == before[wood]).all(axis=-1).mean() > 0.95
