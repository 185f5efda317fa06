"""Finishes in numpy: the value that a swatch gets, the detail that stays, and who follows whom."""

from dataclasses import replace

import numpy as np
import pytest
from colorway.addon.color.colors import from_hex, to_hex
from colorway.addon.color.pixels import MemoryPicture, convert
from colorway.addon.files.swaps import read_swaps, write_swaps
from colorway.addon.methods import regions
from colorway.addon.parts.clicks import Clicks
from colorway.addon.stack.finishes import READY_FINISHES, as_followed, finish_name, with_finish
from colorway.addon.stack.program import Options, compile_colorways, compile_stack
from colorway.addon.stack.recolor import FinishSource
from colorway.addon.stack.swatches import Swatch
from colorway.addon.stack.typical_finishes import FinishSamples, typical_text
from hypothesis import given
from hypothesis import strategies as st

RED, BLUE = from_hex("#c03020"), from_hex("#2040c0")
PAINT, OTHER = Swatch(0, RED), Swatch(1, BLUE)
PART = Swatch(2, RED, clicks=Clicks(((0, 0),)), paint=0)
FINISH = Options(finish=True)
FACTORS = st.one_of(st.sampled_from([0.0, 1.0]), st.floats(0, 1, width=32))


def solid(position, count=1):
    return [(position, 0, 255, 0)] * count


def layer_on(swatches, finish, shares, paints=None, mapped=(True, True, True), **values):
    """A layer on one row of texels."""
    whole, under = (np.array([each], np.uint8) for each in (shares, paints or shares))
    samples = FinishSamples(np.array(finish, np.float32), whole[0], under[0])
    maps = {"shares": MemoryPicture("A", whole), "paint_shares": MemoryPicture("B", under)}
    typical = typical_text(swatches, samples, mapped)
    return regions.METHOD.layer({"swaps": swatches, "typical": typical, **maps, **values})


def run(program, finish, **fixed):
    pixels = np.array([[(*each, 1) for each in finish]], np.float32)
    return FinishSource(pixels, fixed=fixed).run(program)[0, :, :3]


def refinish(swatches, finish, *maps, **values):
    return run(compile_stack([layer_on(swatches, finish, *maps, **values)], FINISH), finish)


def rough(*values):
    return [(value, 0.25, 0.5) for value in values]


def test_the_typical_value_becomes_the_new_one_and_the_detail_stays():
    swatches = (replace(PAINT, roughness=0.8), OTHER)
    result = refinish(swatches, rough(0.3, 0.4, 0.4, 0.5, 1.0, 0.1), solid(0, 5) + solid(1))
    # Downward there is room for the whole step. Upward, 0.6 of room is squeezed into 0.2.
    eased = 0.8 + 0.1 / (1 + 0.1 * (1 / 0.2 - 1 / 0.6))
    assert result == pytest.approx(np.array(rough(0.7, 0.8, 0.8, eased, 1.0, 0.1)), abs=1e-5)


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ([1, 1, 0.98, 1, 0], 0, [0, 0, 0, 0, 0]),  # Metal with dirt on it, painted.
        ([0, 0, 0, 0, 1], 0, [0, 0, 0, 0, 1]),  # Paint stays chipped.
        ([0, 0, 0.02, 0, 1], 1, [1, 1, 1, 1, 1]),
        ([1, 1, 1, 1, 0], 1, [1, 1, 1, 1, 0]),  # Dirt stays on the metal.
        ([1, 1, 1, 0, 0, 0], 1, [1] * 6),  # Half of a swatch is no wear.
        ([1, 1, 1, 0, 0, 0], 0, [0] * 6),
    ],
)
def test_metal_maps(before, new, after):
    finish = [(0.5, value, 0) for value in before]
    result = refinish((replace(PAINT, metallic=new),), finish, solid(0, len(before)))
    assert result[:, 1] == pytest.approx(after, abs=1e-3)


def test_a_soft_edge_leaves_no_seam_of_metal():
    finish = [(0.2, 1, 0), (0.2, 1, 0), (0.4, 0.5, 0), (0.6, 0, 0), (0.6, 0, 0)]
    shares = [*solid(0, 2), (0, 1, 128, 127), *solid(1, 2)]
    result = refinish((replace(PAINT, roughness=0.9, metallic=0), OTHER), finish, shares)
    assert result[2] == pytest.approx([(0.9 + 0.6) / 2, 0, 0], abs=0.005)


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (PART, (0.9, 0, 0)),  # It follows, though its own finish is not its paint's.
        (replace(PART, metallic=1.0), (0.9, 1, 0)),
        (replace(PART, roughness=0.1, finish_amounts=(0.25, 1, 1)), (0.7, 0, 0)),
        (replace(PART, new=RED), (0.2, 1, 0)),  # Protected.
        (replace(PART, new=BLUE, coat=1.0), (0.2, 1, 1)),
    ],
)
def test_a_part_and_its_paint(part, expected):
    finish = [(0.6, 0, 0)] * 3 + [(0.2, 1, 0)]
    swatches = (replace(PAINT, roughness=0.9, metallic=0), OTHER, part)
    result = refinish(swatches, finish, solid(0, 3) + solid(2), solid(0, 4))
    assert result == pytest.approx(np.array([(0.9, 0, 0)] * 3 + [expected]), abs=1e-3)


def test_strength_and_a_second_layer():
    finish, shares = rough(0.3, 0.4, 0.5), solid(0, 3)
    half = layer_on((replace(PAINT, roughness=0.6),), finish, shares, strength=0.5)
    assert run(compile_stack([half], FINISH), finish)[1, 0] == pytest.approx(0.5)
    again = layer_on((replace(PAINT, roughness=0.2),), finish, shares)
    assert run(compile_stack([half, again], FINISH), finish)[1:, 0] == pytest.approx([0.2, 0.3])


def test_without_maps_paints_go_by_color():
    colors = np.array([[(192, 48, 32, 255), (32, 64, 192, 255)]], np.uint8)
    layer = regions.METHOD.layer({"swaps": (PAINT, replace(OTHER, roughness=1.0))})
    source = FinishSource(
        np.full((1, 2, 4), 51, np.uint8), varying={"color": convert(colors, np.float32)}
    )
    result = source.run(compile_stack([layer], FINISH))
    assert result.tolist() == [[[51, 51, 51, 255], [255, 51, 51, 255]]]


def test_a_finish_changes_no_color_graph():
    plain, gold = ((k, OTHER) for k in (PAINT, replace(PAINT, metallic=1.0)))
    one, other = (compile_stack([layer_on(k, rough(0.5), solid(0))]) for k in (plain, gold))
    assert one.graph is other.graph


FINISHES = st.tuples(*[st.none() | FACTORS] * 3)


@given(st.lists(st.tuples(FINISHES, FINISHES, FINISHES), min_size=2, max_size=3), st.booleans())
def test_one_program_for_all_colorways_gives_what_each_would(looks, live):
    rng = np.random.default_rng(3)
    finish = rng.random((9, 3))
    maps = (
        solid(0, 3) + solid(1, 3) + [(2, 0, 200, 55)] * 3,
        solid(0, 3) + solid(1, 3) + solid(0, 3),
    )
    lists = [tuple(map(Swatch.with_finish, (PAINT, OTHER, PART), look)) for look in looks]
    layer = layer_on(lists[0], finish, *maps)
    stacks = [[layer.changed({"swaps": swatches})] for swatches in lists]
    program = compile_colorways(stacks, FINISH, (0,) * live)
    for row, stack in enumerate(stacks):
        expected = run(compile_stack(stack, FINISH), finish)
        assert run(program, finish, colorway=(row,)) == pytest.approx(expected, abs=2e-3)


@given(st.lists(FACTORS, min_size=1, max_size=7), FACTORS)
def test_order_is_kept_and_the_middle_lands_on_the_value(values, new):
    before = sorted(values + values[1:])  # An odd number, so that one is in the middle.
    after = refinish((replace(PAINT, roughness=new),), rough(*before), solid(0, len(before)))[:, 0]
    assert after[len(after) // 2] == pytest.approx(new, abs=1e-4)
    assert after.min() > -1e-6 and after.max() < 1 + 1e-6
    steps, old_steps = np.diff(after), np.diff(before)
    assert (steps > -1e-5).all() and (steps < old_steps + 1e-5).all()
    assert not 0.05 < new < 0.95 or (steps[old_steps > 0.05] > 0).all()


def test_names():
    for ready in READY_FINISHES.values():
        assert finish_name(with_finish(PAINT, ready)) == ready.label
    gold = with_finish(PAINT, READY_FINISHES["gold"])
    assert to_hex(gold.color) == "#ffe39d"
    assert finish_name(replace(gold, new=BLUE)) == "Roughness 0.2, Metallic 1, Coat 0"
    assert with_finish(gold, READY_FINISHES["as_it_is"]) == PAINT
    assert finish_name(as_followed(PART, [gold, PART])) == "Gold"
    assert finish_name(as_followed(replace(PART, new=RED), [gold])) == "As It Is"


def test_recipes_and_sockets_keep_a_finish():
    entries = [{"from": "#c03020", "roughness": 0.2, "metallic": 0}]
    (swatch,) = read_swaps(entries)
    assert swatch.finish == (0.2, 0, None)
    assert write_swaps((swatch,)) == entries
    for each in (swatch, swatch.plain, replace(swatch, finish_amounts=(0.0, 0.5, 1.0))):
        assert PAINT.with_finish((1, 1, 1)).with_sockets(each.finish_sockets()) == each
