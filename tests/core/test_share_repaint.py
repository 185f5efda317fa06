"""The formula that repaints a texel from its shares."""

import numpy as np
import pytest
from colorway.addon.color.colors import from_bytes, from_hex
from colorway.addon.color.pixels import convert
from colorway.addon.paints.repainting import repaint_pixels
from hypothesis import given
from hypothesis import strategies as st
from made_art import BLUE, RED, image, rgb
from share_cases import grain

BYTES = st.tuples(*[st.integers(0, 255)] * 3)


def painted(pixels, old, new, contrast=1.0, share=255):
    shares = np.zeros(pixels.shape, np.uint8)
    shares[..., 2] = share
    old, new = (from_hex(c) if isinstance(c, str) else from_bytes([c])[0] for c in (old, new))
    return repaint_pixels(pixels, shares, [(old, new)], [contrast])


def shades(color, *factors):
    return image(np.outer(factors, rgb(color))[None])


@given(BYTES, BYTES, st.floats(0, 2))
def test_the_pick_lands_on_its_target(old, new, contrast):
    assert tuple(painted(image(np.array([[old]])), old, new, contrast)[0, 0, :3]) == new


@given(BYTES, BYTES, BYTES, st.integers(0, 255))
def test_no_change_returns_the_very_color(color, old, new, share):
    pixels = convert(image(np.array([[color]])), np.float32) * np.float32(1.7)
    assert (painted(pixels, old, old, share=share) == pixels).all()
    assert (painted(pixels, old, new, share=0) == pixels).all()
    assert np.isfinite(painted(pixels, old, new, share=share)).all()


def test_a_slight_change_of_the_target_changes_shades_slightly():
    pixels = image(rgb(RED) + grain(20, (20, 20, 3)))
    assert abs(painted(pixels, RED, "#c92828").astype(int) - pixels).max() <= 3


@pytest.mark.parametrize(("old", "new"), [("#1c4b83", "#bababa"), ("#bababa", "#1c4b83")])
def test_shading_is_carried_over_a_large_change_of_lightness(old, new):
    factors = (0.3, 0.55, 0.8, 1, 1.15)
    result = painted(shades(old, *factors), old, new).astype(int)
    assert abs(result - shades(new, *factors)).max() <= 14


@pytest.mark.parametrize("new", ["#ffffff", "#e0e0e0", "#e02020", "#f0d020"])
def test_a_dark_textures_noise_is_not_blown_up(new):
    pixels = image(rgb("#141414") + grain(2, (64, 64, 3)))
    assert painted(pixels, "#141414", new)[..., :3].std(axis=(0, 1)).max() < 5


@pytest.mark.parametrize("new", ["#ffffff", "#f0f0f0", "#000000", "#141414"])
def test_folds_survive_on_white_and_black(new):
    levels = painted(shades(RED, 0.5, 0.75, 1, 1.25), RED, new)[0, :, 1].astype(int)
    assert (np.diff(levels) >= 0).all() and np.ptp(levels) >= 8


def test_contrast_says_how_much_shading_is_kept():
    pixels = shades(RED, 0.7, 1, 1.15)
    spans = [np.ptp(painted(pixels, RED, BLUE, each)[0, :, 2]) for each in (0, 0.5, 1, 1.5)]
    assert spans[0] == 0 and (np.diff(np.array(spans, int)) > 8).all()
    assert np.ptp(painted(pixels, RED, RED, 0.0)[0, :, 0]) == 0


def test_part_of_a_texel_is_repainted_and_the_rest_stays():
    other = rgb("#30a060") * 0.6
    result = painted(image((rgb(RED) * 0.4 + other)[None, None]), RED, BLUE, share=102)
    assert abs(result[0, 0, :3] - (rgb(BLUE) * 0.4 + other)).max() <= 1
