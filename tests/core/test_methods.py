"""The methods against values that were worked out without them."""

import colorsys

import numpy as np
import pytest
from cases import cases, probe_pixels
from coloraide import Color
from colorway.addon.color import spaces
from colorway.addon.color.colors import BLACK, WHITE, from_bytes, from_hex
from colorway.addon.color.patterns import blue_noise
from colorway.addon.color.pixels import MemoryPicture, convert
from colorway.addon.color.ramp import Ramp
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.program import compile_colorways, compile_stack
from colorway.addon.stack.recolor import Source, recolor
from hypothesis import given
from hypothesis import strategies as st

RED, GREEN, BLUE = (from_hex(code) for code in ("#ff0000", "#00ff00", "#0000ff"))
CASES = cases()
BYTES = st.tuples(*[st.integers(0, 255)] * 3)


def run(method, color, /, **values):
    """Floats are linear and give floats; whole numbers are bytes and give bytes."""
    is_bytes = isinstance(color[0], int)
    texel = np.array(
        [[[*color, 255 if is_bytes else 1.0][:4]]], np.uint8 if is_bytes else np.float32
    )
    layer = METHODS[method].layer({name.rstrip("_"): value for name, value in values.items()})
    return recolor(texel, [layer])[0, 0].tolist()


def test_color_space_check_values():
    assert from_hex("#808080")[0] == pytest.approx(0.2158605, abs=1e-7)
    assert spaces.gray.on(from_hex("#808080")[:3]) == pytest.approx(128 / 255)
    expected = [
        (0.627955, 0.224863, 0.125846),
        (0.866440, -0.233888, 0.179498),
        (0.452014, -0.032457, -0.311528),
    ]
    assert spaces.to_oklab.on(np.eye(3)) == pytest.approx(np.array(expected), abs=1e-6)


@given(BYTES)
def test_color_spaces_agree_with_other_libraries_and_invert(color):
    encoded = np.array(color) / 255
    linear = spaces.from_srgb.on(encoded)
    assert linear == pytest.approx(Color("srgb", encoded).convert("srgb-linear")[:3], abs=1e-7)
    assert spaces.to_oklab.on(linear) == pytest.approx(
        Color("srgb", encoded).convert("oklab")[:3], abs=2e-4
    )
    assert spaces.from_oklab.on(spaces.to_oklab.on(linear)) == pytest.approx(linear, abs=1e-6)
    assert spaces.to_hsv.on(encoded) == pytest.approx(colorsys.rgb_to_hsv(*encoded), abs=1e-6)
    assert spaces.from_hsv.on(spaces.to_hsv.on(encoded)) == pytest.approx(encoded, abs=1e-6)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_every_stored_value_survives_decoding(kind):
    values = np.arange(np.iinfo(kind).max + 1, dtype=kind).repeat(4).reshape(-1, 16, 4)
    assert np.array_equal(convert(convert(values, np.float32), kind), values)


def test_bytes_are_rounded_as_the_srgb_standard_says():
    linear = np.random.RandomState(0).uniform(-0.1, 1.1, (1, 100_000, 4)).astype(np.float32) ** 3
    exact = linear[..., :3].astype(float).clip(0, 1)
    encoded = np.where(exact <= 0.0031308, 12.92 * exact, 1.055 * exact ** (1 / 2.4) - 0.055)
    assert np.abs(convert(linear, np.uint8)[..., :3] - encoded * 255).max() < 0.50001


BLENDS = {
    "burn": (-0.6, 0.125),
    "darken": (0.25, 0.3),
    "difference": (0.35, 0.5),
    "dodge": (0.625, 1.142857),
    "divide": (0.416667, 2.666667),
    "exclusion": (0.55, 0.62),
    "hard_light": (0.4, 0.48),
    "hard_mix": (0, 1),
    "lighten": (0.6, 0.8),
    "linear_burn": (-0.15, 0.1),
    "linear_dodge": (0.85, 1.1),
    "linear_light": (0.45, 0.4),
    "linear_light_add_sub": (0.1, 0.9),
    "multiply": (0.15, 0.24),
    "negation": (0.85, 0.9),
    "overlay": (0.3, 0.72),
    "pin_light": (0.6, 0.3),
    "screen": (0.7, 0.86),
    "soft_light": (0.3, 0.736),
    "subtract": (-0.35, 0.5),
    "vivid_light": (0.2, 0.75),
    "overwrite": (0.6, 0.3),
    "color_burn": (-0.25, 0.333333),
}


@pytest.mark.parametrize("mode", BLENDS)
def test_blend_check_values(mode):
    got = run("blend", (0.25, 0.8, 0.25), mode=mode, color=(0.6, 0.3, 0.6, 1))
    assert got[:2] == pytest.approx(BLENDS[mode], abs=2e-6)


@pytest.mark.parametrize(
    ("mode", "taken"), [("hue", "h"), ("saturation", "s"), ("color", "hs"), ("value", "v")]
)
def test_painters_blend_modes(mode, taken):
    base, top = (0.8, 0.3, 0.1), (0.2, 0.25, 0.5)
    parts = zip("hsv", colorsys.rgb_to_hsv(*base), colorsys.rgb_to_hsv(*top), strict=True)
    expected = colorsys.hsv_to_rgb(*(new if part in taken else old for part, old, new in parts))
    assert run("blend", base, mode=mode, color=(*top, 1))[:3] == pytest.approx(expected, abs=1e-6)


def test_opacity_is_not_clamped():
    assert run("blend", (0.2,) * 3, mode="overwrite", color=(0.4,) * 4, opacity=2)[
        0
    ] == pytest.approx(0.6)


def test_tints():
    assert run("tint", (0.5, 0.25, 1.0, 0.5), color=(4, 2, 0.5, 1)) == [2, 0.5, 0.5, 0.5]
    colors = {"red": (1, 1, 0, 1), "green": (0, 1, 1, 1), "blue": BLACK}
    assert run("channel_tint", (0.5, 0.25, 1.0), **colors) == [0.5, 0.75, 0.25, 1]
    assert run("channel_tint", (0.5, 0.25, 1.0), combine="max", **colors) == [0.5, 0.5, 0.25, 1]
    assert run("channel_tint", (0.0, 0.0, 0.0, 0.25), alpha=RED) == [0.75, 0, 0, 1]


def test_plain_masks_and_limits_are_raw_and_premultiplied_masks_are_color():
    mask = MemoryPicture("mask", np.array([[[51, 0, 0, 255]]], np.uint8))
    assert run("mask_tint", (1.0,) * 3, mask=mask, red=BLUE, premultiplied=False) == pytest.approx(
        [0.8, 0.8, 1, 1]
    )
    assert run("mask_tint", (0, 0, 0), mask=mask, red=BLUE) == [0, 0, 51, 255]
    limit = MemoryPicture("limit", np.array([[[51, 51, 51, 255]]], np.uint8))
    assert run("tint", (1.0,) * 3, color=BLACK, limit=limit, strength=0.5)[0] == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("space", "path", "expected"),
    [
        ("linear", "near", (187, 0, 188)),
        ("srgb", "near", (127, 0, 128)),
        ("oklab", "near", (140, 83, 163)),
        ("hsv", "near", (254, 0, 255)),
        ("hsv", "down", (254, 0, 255)),
        ("hsv", "far", (0, 255, 2)),
        ("hsv", "up", (0, 255, 2)),
    ],
)
def test_lerp(space, path, expected):
    assert run("lerp", (128,) * 3, from_=RED, to=BLUE, space=space, hue_path=path) == [
        *expected,
        255,
    ]


def test_replace_and_color_mask():
    settings = {"range": 0.1, "fuzziness": 0.4}
    assert run("replace", (0.7, 0.0, 0.0), from_=RED, to=BLUE, **settings) == pytest.approx(
        [0.35, 0, 0.5, 1], abs=1e-4
    )
    assert run("color_mask", (0.8, 0.0, 0.0), color=RED, **settings)[0] == pytest.approx(
        0.75, abs=1e-4
    )
    assert run("replace", (10, 20, 30), from_=from_hex("#0a141e"), to=BLUE) == [0, 0, 255, 255]
    assert run("replace", (11, 20, 30), from_=from_hex("#0a141e"), to=BLUE) == [11, 20, 30, 255]


def test_adjust_and_posterize():
    assert run("adjust", (200, 100, 0), hue=1 / 3) == [0, 200, 100, 255]
    assert run("adjust", (200, 100, 0), saturation=0.5, value=0.5) == [100, 75, 50, 255]
    assert run("posterize", (42, 43, 200), levels=4) == [0, 85, 170, 255]


def test_gradient_ends_middle_and_bands():
    ramp = Ramp.even([RED, (0, 0, 1, 0.5)])
    assert run("gradient", (0, 0, 0), ramp=ramp) == [255, 0, 0, 255]
    assert run("gradient", (255, 255, 255, 100), ramp=ramp) == [0, 0, 255, 50]
    assert run("gradient", (128,) * 3, ramp=ramp)[:3] == [187, 0, 188]
    assert run("gradient", (127,) * 3, ramp=ramp, resolution=2, smooth=False) == [255, 0, 0, 255]
    assert run("gradient", (0, 255, 0), ramp=ramp, input="red") == [255, 0, 0, 255]


def test_atlas_index_wraps():
    ramps = tuple(Ramp.even([color]) for color in (RED, GREEN, BLUE))
    for index, color in ((1, [0, 255, 0]), (3, [255, 0, 0]), (-1, [0, 0, 255])):
        assert run("gradient_atlas", (99,) * 3, ramps=ramps, index=index)[:3] == color


def test_hue_zones():
    ramps = tuple(
        Ramp.even([BLACK, from_bytes([[40 * k, 0, 0]])[0]], space="srgb") for k in range(6)
    )
    assert run("hue_zones", (0, 255, 255), ramps=ramps) == [60, 0, 0, 255]
    assert run("hue_zones", (255, 0, 10), ramps=ramps) == [0, 0, 0, 255]
    assert run("hue_zones", (100, 102, 100), ramps=ramps) == [100, 102, 100, 255]
    assert run("hue_zones", (100,) * 3, brightness=0.2) == [151, 151, 151, 255]
    assert run("hue_zones", (100,) * 3, gray_ramp=Ramp.even([BLUE])) == [0, 0, 255, 255]
    assert run("hue_zones", (0, 80, 80)) == [0, 80, 80, 255]


ELEVEN = from_bytes([[k, 0, 0] for k in range(11)])


@pytest.mark.parametrize("offset", range(-15, 16))
def test_index_offsets_wrap_and_clamp(offset):
    assert (
        run("indexed", (75, 0, 0), palette=ELEVEN, step=25, offset=offset)[0] == (3 + offset) % 11
    )
    clamped = run("indexed", (75, 0, 0), palette=ELEVEN, step=25, offset=offset, shift="clamp")
    assert clamped[0] == min(max(3 + offset, 0), 10)
    cycled = [
        run("indexed", (k, 0, 0), palette=ELEVEN, step=1, offset=offset, cycle=(2, 4))[0]
        for k in (1, 3)
    ]
    assert cycled == [1, 2 + (1 + offset) % 3]


def test_index_options():
    assert run("indexed", (11, 0, 0), palette=ELEVEN, step=1, shift="none")[3] == 0
    assert run("indexed", (38, 0, 0), palette=ELEVEN, step=12.5, shift="none", offset=2) == [
        3,
        0,
        0,
        255,
    ]
    wide = (*[BLACK] * 258, BLUE)
    assert run("indexed", (2, 1, 0), palette=wide, wide=True) == [0, 0, 255, 255]
    assert run("indexed", (0, 128, 0), palette=(RED,), shade="multiply") == [188, 0, 0, 255]
    assert run("indexed", (0, 255, 0), palette=(RED,), shade="shadow", shadows=(BLUE,)) == [
        0,
        0,
        255,
        255,
    ]


def test_palette_swap_is_exact_unless_told_otherwise():
    pair = {"from_": from_bytes([[10, 20, 30]]), "to": (RED,)}
    assert run("palette_swap", (10, 20, 30), **pair) == [255, 0, 0, 255]
    assert run("palette_swap", (11, 20, 30), **pair) == [11, 20, 30, 255]
    assert run("palette_swap", (11, 20, 30), tolerance=0.01, **pair) == [255, 0, 0, 255]


@given(BYTES, st.lists(BYTES, min_size=1, max_size=20))
def test_palettize_picks_the_nearest_and_the_first_on_a_tie(color, palette):
    nearest = min(
        palette, key=lambda each: sum((a - b) ** 2 for a, b in zip(each, color, strict=True))
    )
    assert run("palettize", color, palette=from_bytes(palette), metric="srgb")[:3] == list(nearest)

    def distance(each):
        return Color("srgb", np.array(color) / 255).distance(
            Color("srgb", np.array(each) / 255), space="oklab"
        )

    got = run("palettize", color, palette=from_bytes(palette))[:3]
    assert distance(got) <= min(map(distance, palette)) + 2e-4


def test_palettize_tie_and_keep():
    grays = from_bytes([[102] * 3, [100] * 3])
    assert run("palettize", (101,) * 3, palette=grays, metric="srgb")[0] == 102
    assert run("palettize", (100, 0, 0), palette=(BLUE,), keep=("value",)) == [0, 0, 100, 255]
    assert run("palettize", (90,) * 3, palette=(BLUE,), keep=("hue",)) == [0, 0, 255, 255]
    assert run("palettize", (0, 200, 0), palette=(WHITE,), keep=("saturation",)) == [0, 255, 0, 255]


@pytest.mark.parametrize("dither", ["bayer", "blue_noise"])
@pytest.mark.parametrize("level", [0, 30, 128, 220, 255])
def test_dithering_keeps_the_average_and_leaves_palette_colors_clean(dither, level):
    flat = np.full((64, 64, 4), level, np.uint8)
    for method, values in (("palettize", {"metric": "srgb"}), ("posterize", {"levels": 2})):
        result = recolor(flat, [METHODS[method].layer({"dither": dither, **values})])[..., 0]
        assert result.mean() == pytest.approx(level, abs=2 if 0 < level < 255 else 0)


def test_blue_noise_has_no_clumps():
    power = np.abs(np.fft.fft2(blue_noise()[..., 0] - 0.5)) ** 2
    assert power[:5, :5].mean() < power.mean() / 20


@pytest.mark.parametrize("method", METHODS)
def test_strength_zero_and_disabled_change_nothing(method):
    for off in ({"strength": 0.0}, {"enabled": False}):
        assert np.array_equal(recolor(probe_pixels(), [CASES[method].changed(off)]), probe_pixels())


@pytest.mark.parametrize("name", CASES)
def test_no_input_gives_nan(name):
    values = [0.0, 1.0, -1.0, 1e-30, 6e4, np.nan, np.inf]
    pixels = np.array([[(r, g, b, 1) for r in values for g in values for b in values]], np.float32)
    assert np.isfinite(recolor(pixels, [CASES[name]])).all()


@pytest.mark.parametrize("alphas", [1, 3])
@pytest.mark.parametrize(
    "name", ["gradient-input-alpha", "palettize-dither-bayer", "limit-and-strength"]
)
def test_the_path_through_distinct_colors_equals_the_plain_one(name, alphas):
    rng = np.random.RandomState(0)
    pixels = probe_pixels().reshape(-1, 4)[rng.randint(0, 300, (301, 299))]
    pixels[..., 3] = 255 - 100 * rng.randint(0, alphas, pixels.shape[:2])
    assert Source(pixels).distinct is not None
    plain = recolor(convert(pixels, np.float32), [CASES[name]], np.uint8)
    assert np.array_equal(recolor(pixels, [CASES[name]]), plain)


def test_new_values_reuse_the_graph():
    layer = CASES["gradient"]
    edited = layer.changed({"ramp": Ramp(), "strength": 0.5, "resolution": 16})
    assert compile_stack([layer]).graph is compile_stack([edited]).graph


def test_one_program_holds_several_colorways():
    palettes = [(RED,), (GREEN, BLUE, BLACK), (WHITE, RED)]
    stacks = [
        [
            CASES["tint"].changed({"color": color}),
            CASES["palettize"].changed({"palette": palette, "strength": 0.5}),
        ]
        for color, palette in zip((RED, WHITE, BLUE), palettes, strict=True)
    ]
    program = compile_colorways(stacks)
    for number, layers in enumerate(stacks):
        got = Source(probe_pixels(), fixed={"colorway": (number,)}).run(program)
        assert np.array_equal(got, recolor(probe_pixels(), layers))
