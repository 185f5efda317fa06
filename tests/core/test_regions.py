"""The regions method: what changes, what stays, and how close it comes to artists' own work."""

import json

import numpy as np
import pytest
from colorway.addon.color.colors import from_hex, to_bytes
from colorway.addon.color.pixels import convert
from colorway.addon.errors import ColorwayError
from colorway.addon.methods import regions
from colorway.addon.stack.program import Options, compile_stack
from colorway.addon.stack.recolor import ImageSource, Source, completed, recolor
from hypothesis import given
from hypothesis import strategies as st
from made_art import (
    BLUE,
    DARK,
    GREEN,
    RED,
    WHITE,
    YELLOW,
    blend,
    discs,
    image,
    mean_error,
    oklab,
    read,
    rgb,
    stripes,
    swapping,
)

BYTES = st.one_of(st.sampled_from([0, 1, 128, 254, 255]), st.integers(0, 255))
HEXES = st.tuples(BYTES, BYTES, BYTES).map(lambda color: "#" + bytes(color).hex())
SWAPS = st.lists(st.tuples(HEXES, HEXES), min_size=1, max_size=20, unique_by=lambda pair: pair[0])
NOISE = np.random.default_rng(4).integers(0, 256, (32, 32, 4), np.uint8)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.float32])
def test_unchanged_swatches_give_the_source(kind):
    pixels = convert(NOISE, kind)
    if kind is np.float32:
        pixels[:8, :, :3] *= 5
    layer = regions.METHOD.layer(regions.find_colors([pixels]))
    assert np.array_equal(recolor(pixels, [layer]), pixels)


@given(SWAPS, st.lists(HEXES, max_size=4))
def test_each_pick_lands_on_its_target(swaps, anchors):
    old, new = zip(*swaps, strict=True)
    result = recolor(stripes(*old), [swapping(*swaps, anchors=tuple(map(from_hex, anchors)))])
    assert abs(result.astype(int) - stripes(*new)).max() <= 1


@given(SWAPS)
def test_any_swaps_give_finite_colors_and_keep_alpha(swaps):
    pixels = convert(NOISE, np.float32)
    pixels[0, :3, :3] = [(0, 0, 0), (1, 1, 1), (40, -0.1, 2)]
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        result = recolor(pixels, [swapping(*swaps, anchors=())])
    assert np.isfinite(result).all()
    assert np.array_equal(result[..., 3], pixels[..., 3])


def test_an_anchor_protects_a_shade_as_an_unchanged_swap_does():
    pixels, wanted = stripes(RED, "#a02020", GREEN), stripes(BLUE, "#a02020", GREEN)
    anchored = swapping((RED, BLUE), anchors=(from_hex("#a02020"),))
    assert not np.array_equal(recolor(pixels, [swapping((RED, BLUE))]), wanted)
    for layer in (anchored, swapping((RED, BLUE), ("#a02020", "#a02020"))):
        assert np.array_equal(recolor(pixels, [layer]), wanted)


def test_a_layer_without_swaps_does_nothing():
    assert np.array_equal(recolor(NOISE, [swapping()]), NOISE)


def test_shades_must_pair_up():
    with pytest.raises(ColorwayError, match="must pair up"):
        regions.check(swapping((RED, BLUE), shades=(from_hex(DARK),)).values)


@pytest.mark.parametrize("gamma", [1.0, 2.2])
@pytest.mark.parametrize("width", [2, 16, 128, 255])
def test_a_soft_edge_keeps_no_red(width, gamma):
    edge = blend("#ff0000", "#ffffff", ((np.arange(256) - 127.5) / width + 0.5).clip(0, 1), gamma)
    result = recolor(edge, [swapping(("#ff0000", "#0000ff"))])
    assert abs(result.astype(int) - edge[..., [2, 1, 0, 3]]).max() <= 8
    assert (result[..., 0].astype(int) - result[..., 1]).max() <= 1


@pytest.mark.parametrize(
    ("ends", "swap"),
    [
        ((RED, GREEN), (RED, BLUE)),
        ((RED, "#000000"), (RED, YELLOW)),
        (("#000000", "#ffffff"), ("#808080", RED)),
        (("#200404", "#ff4040"), ("#902222", BLUE)),
    ],
)
def test_a_gradient_stays_smooth(ends, swap):
    result = recolor(blend(*ends, np.linspace(0, 1, 256)), [swapping(swap)])
    assert abs(np.diff(result[0].astype(int), axis=0)).max() <= 4


@pytest.mark.parametrize(
    ("old", "new"),
    [(RED, BLUE), (RED, WHITE), (RED, DARK), (WHITE, RED), (DARK, YELLOW), ("#909090", BLUE)],
)
def test_one_paint_changes_with_its_shading_and_the_others_stay(old, new):
    (before, paints), (wanted, _) = (discs(paint, GREEN, "#8c46aa") for paint in (old, new))
    result = recolor(before, [swapping((old, new))])
    assert np.percentile(abs(result.astype(int) - before)[paints > 0].max(axis=1), 99) <= 1
    if old == DARK:  # Near black, shading cannot be told from noise, and is not blown up in full.
        spreads = [oklab(pixels[paints == 0])[:, 0].std() for pixels in (result, wanted)]
        assert spreads[1] / 3 < spreads[0] < spreads[1]
    else:
        assert mean_error(result[paints == 0], wanted[paints == 0]) < 2  # Just visible.
    lightness = [oklab(pixels[paints == 0])[:, 0] for pixels in (before, result)]
    assert np.corrcoef(lightness)[0, 1] > 0.98


@pytest.mark.parametrize(("old", "new"), [("#000000", RED), ("#ffffff", RED), (RED, "#000000")])
def test_pure_black_and_white_keep_shading(old, new):
    shaded = blend(old, "#ffffff" if old == RED else "#808080", np.linspace(0, 0.3, 32))
    result = recolor(shaded, [swapping((old, new), anchors=())])
    source, lightness = (oklab(pixels[0])[:, 0] for pixels in (shaded, result))
    assert np.ptp(lightness) > 3
    assert np.corrcoef(source, lightness)[0, 1] > 0.9


def test_picks_of_one_paint_steer_the_shades_between_them():
    ramp = stripes("#502818", "#683620", "#804428", BLUE)
    result = recolor(ramp, [swapping(("#502818", "#185028"), ("#804428", "#80c040"))])
    assert abs(result[0, 8, :3] - (rgb("#185028") + rgb("#80c040")) / 2).max() < 8
    assert np.array_equal(result[:, 24:], ramp[:, 24:])


def test_a_flat_shade_that_looks_like_a_blend_stays_with_its_paint():
    pixels = stripes("#ffffff", "#d0d0d0", "#000000")
    result = recolor(pixels, [swapping(("#000000", RED))])
    assert np.array_equal(result, stripes("#ffffff", "#d0d0d0", RED))


def test_a_tiny_paint_stays_too():
    pixels = image(np.tile(rgb(BLUE), (64, 64, 1)))
    pixels[9:11, 9:11, :3] = rgb(YELLOW)
    assert np.array_equal(recolor(pixels, [swapping((BLUE, RED))])[9:11, 9:11], pixels[9:11, 9:11])


def test_a_merged_swatch_follows_the_other():
    pixels = stripes(RED, "#e07820", BLUE)
    layer = swapping((RED, GREEN), ("#e07820", "#e07820"), (BLUE, BLUE), anchors=())
    result = recolor(pixels, [layer.changed(regions.merged(layer.values, 1, 0))])
    assert result[0, 8, :3].argmax() == 1 and result[0, 8, 1] > result[0, 0, 1]
    assert np.array_equal(result[:, 16:], pixels[:, 16:])


def test_the_guide_shows_each_region_in_its_flat_color():
    pixels, paints = discs(RED, BLUE, WHITE)
    layers = completed([swapping((RED, RED), (BLUE, GREEN))], [Source(pixels)])
    shown = Source(pixels).run(compile_stack(layers, Options(guide=True)), np.float32)
    for paint, color in enumerate([regions.guide_color(0), regions.guide_color(1), (0, 0, 0)]):
        assert abs(shown[paints == paint][:, :3] - color).max() < 0.02


def test_editing_a_swatch_keeps_the_graph():
    layer = regions.METHOD.layer(regions.find_colors([discs(RED, BLUE, WHITE)[0]]))
    edited = layer.changed(
        {"swaps": tuple((old, from_hex(GREEN)) for old, _ in layer.values["swaps"])}
    )
    assert compile_stack([edited]).graph is compile_stack([layer]).graph
    assert (
        to_bytes([compile_stack([edited]).uniforms["layer1_swaps_0"]])[0, :3] == rgb(GREEN)
    ).all()


def test_it_comes_close_to_the_artists_own_colorways(assets):
    folder = assets / "sprites/pairs"
    errors = []
    for case in json.loads((folder / "swaps.json").read_text()):
        before, after = (read(folder / case[side]) for side in ("source", "target"))
        result = recolor(before, [swapping(*case["picks"])])
        errors.append(mean_error(result, after))
    assert np.mean(errors) <= 1.15


@pytest.mark.parametrize("ground", [WHITE, GREEN, "#000000"])
@pytest.mark.parametrize("side", [128, 700])
def test_a_glow_fades_into_its_ground_as_it_did(ground, side):
    y, x = np.indices((side, side)) / side
    cover = np.clip((0.4 - np.hypot(x - 0.5, y - 0.5)) / 0.25, 0, 1)[..., None]
    before, after = (image(rgb(paint) * cover + rgb(ground) * (1 - cover)) for paint in (RED, BLUE))
    result = recolor(before, [swapping((RED, BLUE))])
    assert abs(result.astype(int) - after).max() <= 10
    assert np.array_equal(result[:8], before[:8])


@pytest.mark.parametrize("source", [Source, ImageSource])
def test_a_wide_ramp_follows_and_the_rest_of_an_atlas_stays(source):
    pixels = stripes("#e63c3c", "#a02828", "#501414", YELLOW, BLUE, GREEN, WHITE, DARK)
    result = source(pixels).recolor([swapping(("#a02828", BLUE))])
    assert (result[:, :24, 2] > result[:, :24, 0]).all()
    assert np.array_equal(result[:, 24:], pixels[:, 24:])


@pytest.mark.parametrize("other", [GREEN, WHITE, DARK, YELLOW])
def test_blended_vertex_colors_keep_no_band_of_the_old_paint(other):
    def faded(paint):
        ends, along = np.array([from_hex(paint), from_hex(other)]), np.linspace(0, 1, 64)[:, None]
        return (ends[0] * (1 - along) + ends[1] * along)[None].astype(np.float32)

    others = [(color, color) for color in (GREEN, WHITE, DARK, YELLOW)]
    result = Source(faded(RED)).recolor([swapping((RED, BLUE), *others, blended=True)])
    # Any blend of the two new colors will do, in linear light or as a paint program makes it.
    blends = oklab(np.hstack([blend(BLUE, other, np.linspace(0, 1, 99), k)[:1] for k in (1, 2.2)]))
    gaps = np.linalg.norm(oklab(result)[:, None] - blends, axis=2).min(axis=1)
    assert gaps.max() < 4
    assert np.array_equal(result[:, -1], faded(RED)[:, -1])
