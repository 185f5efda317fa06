"""Match Example, and the game-ready forms of a regions layer."""

import colorsys
import json

import numpy as np
import pytest
from colorway.addon.color.colors import from_hex
from colorway.addon.color.pixels import MemoryPicture
from colorway.addon.derive.convert import to_mask_pair, to_zones
from colorway.addon.derive.convert_colorways import all_to_mask_pair, all_to_zones
from colorway.addon.derive.example import match_example
from colorway.addon.errors import ColorwayError
from colorway.addon.parts import Clicks
from colorway.addon.stack.recolor import Source, completed, recolor
from colorway.addon.stack.swatches import Swatch
from hypothesis import given
from hypothesis import strategies as st
from made_art import (
    BLUE,
    DARK,
    GREEN,
    RED,
    WHITE,
    YELLOW,
    discs,
    mean_error,
    read,
    stripes,
    swapping,
)

FORMS = [to_zones, to_mask_pair]


def complete(pixels, *swaps, **values):
    return completed([swapping(*swaps, **values)], [Source(pixels)])[0]


@given(st.integers(0, 2**32 - 1), st.integers(1, 256))
def test_a_palette_swap_is_matched_exactly(seed, count):
    rng = np.random.default_rng(seed)
    palettes = np.full((2, count, 4), 255, np.uint8)
    for palette in palettes:
        palette[:, :3] = rng.choice(1 << 24, count, replace=False)[:, None] >> [0, 8, 16] & 255
    before, after = palettes[:, rng.integers(count, size=(24, 24))]
    layer = match_example(before, after)
    assert layer.method.id == "palette_swap"
    assert np.array_equal(recolor(before, [layer]), after)


@pytest.mark.parametrize("name", ["lpc_body", "slime"])
def test_the_artists_palette_swaps_are_matched_exactly(assets, name):
    before, *copies = map(read, sorted((assets / "sprites/pairs" / name).iterdir()))
    for after in copies:
        visible = after[..., 3] > 0
        result = recolor(before, [match_example(before, after)])
        assert np.array_equal(result[visible], after[visible])


def test_a_shaded_example_carries_over_to_another_image():
    layer = match_example(discs(WHITE, RED, GREEN)[0], discs(WHITE, BLUE, GREEN)[0])
    assert layer.method.id == "regions"
    assert (
        mean_error(recolor(discs(RED, GREEN, WHITE)[0], [layer]), discs(BLUE, GREEN, WHITE)[0])
        < 0.5
    )


def test_examples_must_have_one_size_and_differ():
    with pytest.raises(ColorwayError, match=r"8 × 16 .* 16 × 16; they must be the same size"):
        match_example(stripes(RED), stripes(RED, BLUE))
    with pytest.raises(ColorwayError, match="no visible color that differs"):
        match_example(stripes(RED), stripes(RED))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("strength", [1.0, 0.5])
@pytest.mark.parametrize("new", [BLUE, "#000000", "#ffffff"])
def test_a_converted_form_looks_like_the_layer(form, strength, new):
    pixels = discs(WHITE, RED, GREEN, DARK, side=48)[0]
    pixels[:4, :, 3] = np.array([[0], [60], [128], [200]])
    layer = complete(pixels, (RED, new), (GREEN, YELLOW), strength=strength)
    texture, converted = form(pixels, layer)
    result = recolor(texture, [converted])
    assert mean_error(result, recolor(pixels, [layer])) < 2
    assert np.array_equal(result[..., 3], pixels[..., 3])


@pytest.mark.parametrize("form", FORMS)
def test_the_ship_and_the_shoe_convert_closely(assets, form):
    folder = assets / "sprites/pairs"
    for case in json.loads((folder / "swaps.json").read_text()):
        if step := {"kenney_ship": 1, "shoe": 8}.get(case["source"].split("/")[0]):
            pixels = read(folder / case["source"], step)
            layer = complete(pixels, *case["picks"])
            texture, converted = form(pixels, layer)
            assert mean_error(recolor(texture, [converted]), recolor(pixels, [layer])) < 2


@pytest.mark.parametrize("count", [3, 8])
def test_zones_are_pure_hues_in_the_swatches_order(count):
    paints = [RED, BLUE, GREEN, "#000000", "#ffffff", YELLOW, "#8c46aa", "#808080"][:count]
    pixels = stripes(*paints, width=1)
    texture, layer = to_zones(pixels, swapping(*zip(paints, paints, strict=True), anchors=()))
    hues = [colorsys.rgb_to_hls(*texel[:3] / 255)[0] for texel in texture[0]]
    assert np.allclose(np.array(hues) * max(count, 6), range(count), atol=0.1)
    assert abs(recolor(texture, [layer]).astype(int) - pixels).max() <= 8


def test_the_base_is_black_under_the_mask_and_changed_swatches_come_first():
    paints = (WHITE, GREEN, YELLOW, RED)
    swaps = zip(paints, (*paints[:3], BLUE), strict=True)
    base, layer = to_mask_pair(stripes(*paints, width=1), swapping(*swaps, anchors=()))
    mask = layer.values["mask"].pixels()[0, :, :3]
    assert mask.tolist() == [[0, 255, 0], [0, 0, 255], [0, 0, 0], [255, 0, 0]]
    assert np.array_equal(base, stripes("#000000", "#000000", YELLOW, "#000000", width=1))


@pytest.mark.parametrize("form", FORMS)
def test_what_cannot_be_converted_says_why(form):
    pixels = stripes(RED)
    with pytest.raises(ColorwayError, match="no swatches"):
        form(pixels, swapping())
    with pytest.raises(ColorwayError, match="remove the limit"):
        form(pixels, swapping((RED, BLUE), limit=MemoryPicture("limit", pixels)))


@pytest.mark.parametrize("form", [all_to_zones, all_to_mask_pair])
def test_parts_are_converted_in_every_colorway(form):
    pixels, looks = stripes(RED, WHITE, RED, GREEN), [(BLUE, None), (BLUE, YELLOW), (DARK, GREEN)]
    layers = []
    for paint, own in looks:
        layer = swapping((RED, paint))
        shoes = Swatch(1, clicks=Clicks([(20, 8)]), paint=0, new=own and from_hex(own))
        idle = Swatch(2, clicks=Clicks([(28, 8)]))
        layers.append(layer.changed({"swaps": (*layer.values["swaps"], shoes, idle)}))
    texture, converted = form(pixels, layers)
    for (paint, own), layer in zip(looks, converted, strict=True):
        wanted = stripes(paint, WHITE, own or paint, GREEN)
        assert mean_error(recolor(texture, [layer]), wanted) < 1
