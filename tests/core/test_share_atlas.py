"""A gradient of a palette atlas follows one pick whole, or none."""

import io

import numpy as np
import pytest
from colorway.addon.color.colors import from_hex
from colorway.addon.paints.share_map import share_map
from hypothesis import given, settings
from hypothesis import strategies as st
from made_art import blend, rgb
from made_atlases import gradient_atlas, random_stops
from PIL import Image

SKIN = ("#f9cfae", "#f6c09c", "#f0a47a")
BEARD = ("#a9a5a1", "#958b82", "#685c58")
FUR = ("#87766a", "#675950", "#4d423b")
CAPE = ("#f47272", "#d8232a", "#661a44")
STEEL = ("#c3cdf8", "#9ca4c4", "#767b93")
GLASS = ("#ffffff", "#dcdce9", "#b9b9d3")
GRAYS = ("#ffffff", "#909090", "#202020")
RAINBOW = ("#e02020", "#30c040", "#2040e0")


def atlas_of(*cells, **options):
    return gradient_atlas([list(map(rgb, cell)) for cell in cells], len(cells), **options)


def mapped(atlas, *picks):
    return share_map(atlas.pixels, [from_hex(pick) for pick in picks])


@pytest.mark.parametrize("is_turned", [False, True])
@pytest.mark.parametrize("size", [(96, 96), (256, 512), (701, 999)])
def test_no_gradient_is_shared_between_the_picks_of_two_others(size, is_turned):
    atlas = atlas_of(SKIN, BEARD, FUR, STEEL, GLASS, size=size)
    atlas = atlas.turned() if is_turned else atlas
    found = mapped(atlas, SKIN[1], FUR[1], STEEL[1], GLASS[1])
    for number, cell in enumerate((0, 2, 3, 4)):
        assert (found.share_of(number)[atlas.cells == cell] == 1).all()
    assert len(np.unique(found.texels[atlas.cells == 1], axis=0)) == 1
    assert not found.share_of(0)[atlas.cells > 0].any()


@pytest.mark.parametrize("down", [0.03, 0.5, 0.97])
@pytest.mark.parametrize("cell", [1, 2])
def test_a_pick_takes_its_gradient_from_end_to_end(cell, down):
    atlas = atlas_of(SKIN, CAPE, GRAYS, ("#5cc98a", "#38a474", "#1b8266"), margin=0.02)
    share = mapped(atlas, atlas.pick(cell, down)).share_of(0)
    assert (share[atlas.cells == cell] == 1).all()
    assert not share[atlas.cells == 3].any()


def test_a_gradient_that_only_passes_near_a_pick_gets_no_stripe():
    atlas = atlas_of(("#aebbc2", "#7b858a", "#565e60"), GRAYS, SKIN, CAPE)
    assert not mapped(atlas, "#7b858a").share_of(0)[atlas.cells > 0].any()


def test_white_does_not_take_every_gradient_that_starts_in_it():
    atlas = atlas_of(("#ffffff",) * 3, ("#ffffff", "#e8c8a0", "#c88c48"), CAPE, FUR)
    share = mapped(atlas, "#ffffff").share_of(0)
    assert share[atlas.cells == 0].all() and not share[atlas.cells > 0].any()


def test_a_bar_drawn_on_a_gradient_does_not_cut_off_its_ends():
    atlas = atlas_of(SKIN, CAPE, FUR, STEEL, margin=0.02)
    atlas.pixels[24:-24, 116:128, :3] = rgb(CAPE[1])
    assert (mapped(atlas, CAPE[1]).share_of(0)[atlas.cells == 1] == 1).all()


@pytest.mark.parametrize("kind", ["JPEG", "WEBP"])
def test_a_compressed_atlas_changes_cell_by_cell_too(kind):
    stops = [list(map(rgb, cell)) for cell in (SKIN, BEARD, FUR, CAPE, STEEL, GLASS, GRAYS, FUR)]
    atlas, file = gradient_atlas(stops, 4, (512, 512)), io.BytesIO()
    Image.fromarray(atlas.pixels[..., :3]).save(file, kind, quality=90)
    atlas = atlas._replace(pixels=np.array(Image.open(file).convert("RGBA")))
    found = mapped(atlas, SKIN[1], FUR[1], CAPE[1], STEEL[1], GLASS[1])
    for number, cell in enumerate((0, 2, 3, 4, 5)):
        assert (found.share_of(number)[atlas.cells == cell] == 1).all()


def test_two_picks_on_one_gradient_still_blend():
    atlas = atlas_of(("#f0c832", "#dc782d", "#c82828"), STEEL, GRAYS, GLASS)
    share = mapped(atlas, atlas.pick(0, 0.1), atlas.pick(0, 0.9)).share_of(0)[:, 30]
    assert share[20] == 1 and share[-20] == 0 and abs(np.diff(share)).max() < 0.05


def test_a_pick_does_not_take_a_whole_rainbow():
    atlas = atlas_of(RAINBOW, STEEL, GRAYS, GLASS)
    share = mapped(atlas, atlas.pick(0, 0.1)).share_of(0)[:, 30]
    assert share[26] > 0.5 and not share[160:].any()


def test_a_gradient_that_decals_cut_into_boxes_is_no_atlas():
    pixels = blend("#5050e8", "#9898e8", np.linspace(0, 1, 256)).repeat(16, axis=0)
    for top, left in (20, 60), (70, 170), (120, 110), (170, 40), (215, 190):
        pixels[top : top + 24, left : left + 20, :3] = 255
    share = share_map(pixels, [from_hex("#5050e8"), from_hex("#9898e8")]).share_of(0)
    is_body = (pixels[..., 0] < 255) & (pixels[:1, :, 0] < 255)
    assert abs(share - share[:1])[is_body].max() < 0.25


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(4, 12), st.integers(1, 4), st.integers(250, 520))
def test_any_atlas_changes_cell_by_cell(seed, columns, rows, side):
    rng = np.random.default_rng(seed)
    stops = [random_stops(rng) for _ in range(columns * rows)]
    atlas = gradient_atlas(stops, columns, (side, side), margin=0.15)
    picked = rng.integers(len(stops))
    share = mapped(atlas, atlas.pick(picked, rng.uniform(0.2, 0.8))).share_of(0)
    means = np.array([share[atlas.cells == cell].mean() for cell in range(len(stops))])
    assert means[picked] == 1
    # A texel of the pick's very color is always its own, so a cell may lose a row to it.
    assert (np.minimum(means, 1 - means) < 0.03).all()
