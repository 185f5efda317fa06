"""Parts, faces and stacked layers in the regions formula, and what is worked out only once."""

from dataclasses import replace

import numpy as np
import pytest
from colorway.addon.color.colors import from_hex
from colorway.addon.color.pixels import MemoryPicture, convert
from colorway.addon.formula import numpy_backend
from colorway.addon.formula.choosing import choose
from colorway.addon.formula.graph import FLOAT, record, variable
from colorway.addon.methods.regions import METHOD
from colorway.addon.methods.registry import METHODS
from colorway.addon.parts import Clicks
from colorway.addon.stack import swatch_maps, variations
from colorway.addon.stack.params import socket_values, with_socket_values
from colorway.addon.stack.program import COLORWAY, Options, compile_colorways, compile_stack
from colorway.addon.stack.recolor import ImageSource, Source, completed, recolor
from colorway.addon.stack.swatches import Swatch
from hypothesis import given
from hypothesis import strategies as st
from made_art import BLUE, DARK, GREEN, RED, WHITE, YELLOW, blend, discs, image, stripes, swapping

ART = stripes(RED, WHITE, RED, GREEN)


def paint(id, old, new=None, **more):
    return Swatch(id, from_hex(old), new=new and from_hex(new), **more)


def part(id, at, new=None, old=None, **more):
    colors = {"old": old and from_hex(old), "new": new and from_hex(new)}
    return Swatch(id, clicks=Clicks([at]), **colors, **more)


def layer(*swatches, **values):
    return METHOD.layer({"swaps": swatches, **values})


def placed(pixels, *swatches):
    return completed([layer(*swatches)], [ImageSource(pixels)])[0]


@pytest.mark.parametrize(("new", "shown"), [(YELLOW, YELLOW), (None, BLUE), (RED, RED)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_part_wins_follows_or_protects(new, shown, order):
    swatches = (paint(4, RED, BLUE), part(9, (20, 8), new))[::order]
    assert np.array_equal(recolor(ART, [layer(*swatches)]), stripes(BLUE, WHITE, shown, GREEN))


def test_a_part_needs_no_paint():
    result = recolor(ART, [layer(part(0, (2, 2), BLUE))])
    assert np.array_equal(result, stripes(BLUE, WHITE, RED, GREEN))


@given(st.lists(st.tuples(st.integers(0, 47), st.integers(0, 47)), min_size=1, max_size=4))
def test_following_parts_change_no_byte_of_what_the_paints_give(clicks):
    pixels = discs(WHITE, RED, GREEN, RED, side=48)[0]
    paints = paint(0, RED, BLUE), paint(1, WHITE, YELLOW, contrast=0.5)
    parts = (part(2 + k, at, contrast=2.0) for k, at in enumerate(clicks))
    assert np.array_equal(
        recolor(pixels, [layer(*parts, *paints)]), recolor(pixels, [layer(*paints)])
    )


def test_a_parts_soft_edge_has_none_of_its_paints_new_color():
    pixels = blend(RED, WHITE, [0] * 20 + [0.2, 0.4, 0.7] + [1] * 20)
    swatches = paint(0, RED, GREEN), paint(1, WHITE), part(2, (5, 8), BLUE)
    wanted = blend(BLUE, WHITE, [0] * 20 + [0.2, 0.4, 0.7] + [1] * 20)
    assert abs(recolor(pixels, [layer(*swatches)]).astype(int) - wanted).max() <= 4


def test_editing_a_following_parts_socket_is_enough():
    program = compile_stack([placed(ART, paint(0, RED, BLUE), part(5, (20, 8)))])
    source = Source(ART, fixed={"layer1_swaps_5": from_hex(YELLOW)[:3]})
    assert np.array_equal(source.run(program), stripes(BLUE, WHITE, YELLOW, GREEN))


@pytest.mark.parametrize(
    ("face", "shown"),
    [
        (0, (BLUE, WHITE, YELLOW, GREEN)),
        (-1, (BLUE, WHITE, BLUE, GREEN)),
        (3, (BLUE, WHITE, BLUE, GREEN)),  # That part follows its paint.
        (9, (BLUE, WHITE, BLUE, GREEN)),  # There is no such part.
    ],
)
def test_a_face_overrules_the_map(face, shown):
    made = placed(ART, paint(0, RED, BLUE), part(1, (20, 8), YELLOW), part(2, (28, 8)))
    made = made.changed({"face": float(face), "face_attribute": "part"})
    assert METHOD.feeds(made.values) == {"face": ("face", "part")}
    assert np.array_equal(Source(ART).recolor([made]), stripes(*shown))


def test_a_face_is_a_part_without_any_map():
    made = layer(paint(0, RED, BLUE), part(1, (0, 0, 0), YELLOW, RED), face_attribute="part")
    for face, shown in ((0.0, BLUE), (2.0, YELLOW)):
        result = Source(stripes(RED)).recolor([made.changed({"face": face})])
        assert np.array_equal(result, stripes(shown))


@pytest.mark.parametrize("live", [False, True])
def test_one_program_shows_each_colorway_and_shares_what_they_share(live):
    pixels = discs(WHITE, RED, GREEN, RED, side=48)[0]
    looks = [(BLUE, None, 1.0), (DARK, YELLOW, 0.3), (None, RED, 1.0)]
    source = ImageSource(pixels)
    stacks = [
        completed(
            [layer(part(5, (32, 34), own), paint(0, RED, new, contrast=k), paint(1, GREEN, BLUE))],
            [source],
        )
        for new, own, k in looks
    ]
    program = compile_colorways(stacks, live=(0,) * live)
    assert ("layer1_swaps_0" in program.uniforms, "layer1_swaps_1" in program.uniforms) == (
        live,
        True,
    )
    for number, layers in enumerate(stacks):
        shown = Source(pixels, fixed={COLORWAY: (number,)}).run(program)
        assert np.array_equal(shown, source.recolor(layers))


def test_further_channels_go_by_color_and_not_by_the_maps():
    made = placed(ART, paint(0, RED, BLUE), part(1, (20, 8), YELLOW))
    glow = Source(stripes(GREEN, RED, RED, WHITE))
    program = compile_stack([made], Options(by_color=True))
    assert np.array_equal(glow.run(program), stripes(GREEN, BLUE, BLUE, WHITE))
    both = compile_stack([made]).with_data_of(program)
    assert np.array_equal(glow.run(both._replace(graph=program.graph)), glow.run(program))


@pytest.mark.parametrize("source", [Source, ImageSource])
def test_anchors_and_shades_hold_by_color_and_by_map(source):
    pixels = stripes(RED, "#a02020", "#e07820", GREEN)
    old = {"anchors": ("#a02020",), "shades": ("#e07820",), "shade_of": (RED,)}
    made = swapping(
        (GREEN, GREEN), (RED, BLUE), **{k: tuple(map(from_hex, v)) for k, v in old.items()}
    )
    result = source(pixels).recolor([made])
    assert np.array_equal(result[:, :16], stripes(BLUE, "#a02020"))
    assert result[0, 16, :3].argmax() == 2
    assert np.array_equal(result[:, 24:], pixels[:, 24:])


@pytest.mark.parametrize("first", [BLUE, DARK, GREEN, RED])
def test_a_second_layer_lands_whatever_the_first_does(first):
    layers = [swapping((RED, first), (WHITE, RED)), swapping((RED, YELLOW), (WHITE, WHITE))]
    assert np.array_equal(recolor(ART, layers), stripes(YELLOW, RED, YELLOW, GREEN))


def test_a_pick_of_what_a_layer_above_makes_is_still_found():
    layers = [swapping((RED, BLUE)), swapping((BLUE, YELLOW))]
    assert np.array_equal(recolor(ART, layers), stripes(YELLOW, WHITE, YELLOW, GREEN))


def test_the_map_is_worked_out_once_for_all_colorways(monkeypatch):
    calls, real = [], swatch_maps.share_map
    monkeypatch.setattr(swatch_maps, "share_map", lambda *args: calls.append(1) or real(*args))
    source = ImageSource(ART)
    for new in (BLUE, YELLOW, DARK):
        result = source.recolor([swapping((RED, new), (GREEN, WHITE))])
        assert np.array_equal(result, stripes(new, WHITE, new, WHITE))
    assert len(calls) == 1


@given(st.integers(0, 2**32 - 1), st.booleans())
def test_distinct_texels_give_what_every_texel_does(seed, with_limit):
    rng = np.random.default_rng(seed)
    pixels = image(rng.integers(0, 256, (5, 3))[rng.integers(5, size=(12, 12))])
    maps = [MemoryPicture("map", rng.integers(0, 3, (12, 12, 4), np.uint8)) for _ in range(2)]
    for each in maps:
        each.array[..., 2:] *= 60
    swatches = paint(0, RED, BLUE), part(1, (0, 0), YELLOW, GREEN), paint(2, WHITE, DARK)
    made = layer(*swatches, shares=maps[0], paint_shares=maps[1])
    made = made.changed({"limit": MemoryPicture("limit", pixels)} if with_limit else {})
    each_texel = Source(convert(pixels, np.float32)).recolor([made], np.uint8)
    assert np.array_equal(Source(pixels).recolor([made]), each_texel)


@pytest.mark.parametrize("varies", [False, True])
def test_choosing_takes_the_nearest_option(varies):
    graph = record({"out": choose(variable("k", FLOAT), [variable(n, FLOAT) for n in "abc"])})
    index = np.array([-3, 0, 0.4, 0.6, 1.99, 7], np.float32)
    options = {n: np.full(6 if varies else 1, k, np.float32) for k, n in enumerate("abc", 10)}
    result = numpy_backend.run(graph, numpy_backend.Data({"k": index, **options}))["out"]
    assert result.tolist() == [10, 10, 10, 11, 12, 12]


def test_swatches_survive_their_sockets():
    swatches = (paint(3, RED), paint(0, GREEN, BLUE, contrast=0.5))
    swatches += (part(7, (1, 1), old=RED), part(8, (2, 2), RED, RED))
    param = METHOD.params["swaps"]
    sockets = socket_values(param, swatches)
    assert (sockets["swaps_7_own"], sockets["swaps_8_own"]) == (0, 1)
    assert with_socket_values(param, swatches, sockets) == swatches
    edited = with_socket_values(param, swatches, {"swaps_7": from_hex(BLUE)})
    assert edited[2].new == from_hex(BLUE)


def test_pairs_change_the_swatches_that_they_name():
    before = layer(paint(5, RED, name="Hull"), paint(2, GREEN, name="Fins"))
    pairs = [(from_hex(old), from_hex(BLUE)) for old in (GREEN, WHITE)]
    after = before.changed({"swaps": pairs}).values["swaps"]
    assert after == (paint(2, GREEN, BLUE, name="Fins"), paint(6, WHITE, BLUE))


def test_generated_colorways_leave_locked_following_and_protected_swatches():
    own = part(4, (3, 3), GREEN, RED, new_name="Moss")
    staying = paint(1, GREEN, locked=True), part(2, (1, 1), old=RED), part(3, (2, 2), RED, RED)
    made = layer(paint(0, RED), own, *staying, anchors=(from_hex(BLUE),))
    values = variations.varied(made, lambda colors, name: (from_hex(YELLOW),))
    changed = paint(0, RED, YELLOW), replace(own, new=from_hex(YELLOW), new_name="")
    assert values == {"swaps": (*changed, *staying)}


def test_another_method_above_keeps_its_effect_beside_the_paint():
    darker = METHODS["tint"].layer({"color": (0.5, 0.5, 0.5, 1)})
    result = recolor(ART, [darker, swapping((RED, BLUE))])
    assert np.array_equal(result[:, :8], stripes(BLUE))
    assert np.array_equal(result[:, 24:], recolor(ART, [darker])[:, 24:])
