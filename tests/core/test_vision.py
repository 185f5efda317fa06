"""Color-vision simulation, and colorways that are hard to tell apart."""

import numpy as np
import pytest
from coloraide import Color
from colorway.addon.color.colors import from_hex, to_bytes
from colorway.addon.color.vision import VISIONS, Confusion, confusions
from hypothesis import given
from hypothesis import strategies as st

RGB = st.tuples(*[st.floats(0, 1)] * 3)
METHOD = {"protan": "machado", "deutan": "machado", "tritan": "brettel"}


@pytest.mark.parametrize("vision", VISIONS)
@given(rgb=RGB)
def test_equals_coloraide(vision, rgb):
    expected = Color("srgb-linear", rgb).filter(vision, method=METHOD[vision])[:3]
    assert VISIONS[vision].on(np.array(rgb)) == pytest.approx(np.clip(expected, 0, 1), abs=2e-4)


def test_deutan_red():
    assert to_bytes([VISIONS["deutan"].on([1.0, 0.0, 0.0])]).tolist() == [[163, 144, 0, 255]]


@pytest.mark.parametrize("vision", VISIONS)
@given(level=st.floats(0, 1))
def test_grays_stay(vision, level):
    assert VISIONS[vision].on([level] * 3) == pytest.approx([level] * 3, abs=1e-4)


def team(paint, share=1.0):
    colors = np.full((100, 3), 0.3)
    colors[: round(100 * share)] = from_hex(paint)[:3]
    return colors


@pytest.mark.parametrize("share", [1.0, 0.02])
def test_red_and_green_of_one_lightness_are_flagged_however_small(share):
    paints = {"Red": "#c83c32", "Blue": "#2850e6", "Green": "#648c28"}
    found = confusions({name: team(paint, share) for name, paint in paints.items()})
    assert found == [Confusion("Red", "Green", ("deutan",))]


def test_blue_and_green_are_flagged_for_tritans():
    found = confusions({"Blue": team("#3c96e6"), "Green": team("#1eaa78")})
    assert found == [Confusion("Blue", "Green", ("tritan",))]


def test_a_difference_in_lightness_is_enough():
    assert confusions({"Red": team("#781414"), "Green": team("#96e664")}) == []


def test_colorways_that_look_alike_to_everyone_are_not_a_matter_of_vision():
    assert confusions({"A": team("#c83c32"), "B": team("#c83c32"), "C": team("#c63e32")}) == []
    assert confusions({"A": team("#c83c32")}) == confusions({}) == []


@given(a=RGB, b=RGB)
def test_order_does_not_matter(a, b):
    one, other = ({"a": np.array([p]), "b": np.array([q])} for p, q in ((a, b), (b, a)))
    assert confusions(one) == confusions(other)
