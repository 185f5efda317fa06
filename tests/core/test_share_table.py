"""Shares by color alone, read from the table by the formula."""

import numpy as np
import pytest
from colorway.addon.color.colors import from_bytes, from_hex
from colorway.addon.formula import numpy_backend
from colorway.addon.formula.graph import VECTOR, lift, record, variable
from colorway.addon.formula.ops import Table
from colorway.addon.paints.share_table import SIDE, looked_up, share_table
from hypothesis import given, settings
from hypothesis import strategies as st
from made_art import BLUE, GREEN, RED, WHITE, YELLOW, rgb


def linear(colors):
    return np.array(from_bytes(colors), np.float32)[:, :3]


def shares(colors, picks, blended=False):
    """Of each pick (rows) in each of the colors, which are sRGB bytes."""
    picks = [from_hex(pick) if isinstance(pick, str) else pick for pick in picks]
    table = share_table(picks, blended=blended) / np.float32(255)
    first, second = looked_up(Table("t", lift(SIDE**2), lift(SIDE + 1)), variable("c", VECTOR))
    graph = record(dict(zip("abcd", (*first, *second), strict=True)))
    got = numpy_backend.run(graph, numpy_backend.Data({"c": linear(colors).T}, {"t": table}))
    numbers = np.arange(len(picks))[:, None]
    return (got["a"] == numbers) * got["b"] + (got["c"] == numbers) * got["d"]


@settings(max_examples=20, deadline=None)
@given(st.lists(st.tuples(*[st.integers(0, 255)] * 3), min_size=1, max_size=2, unique=True))
def test_a_picks_color_is_wholly_its_own(colors):
    assert (shares(colors, from_bytes(colors)) == np.eye(len(colors))).all()


def test_picks_one_byte_apart_are_told_apart():
    colors = [(200, 40, 40), (201, 40, 40)]
    assert (shares(colors, from_bytes(colors)) == np.eye(2)).all()


@pytest.mark.parametrize("blended", [True, False])
def test_shades_follow_and_other_colors_are_nobodys(blended):
    colors = [rgb(RED) * 0.6, rgb(RED) * 1.15, *map(rgb, (GREEN, BLUE, WHITE, YELLOW, "#808080"))]
    found = shares(colors, [RED], blended)[0]
    assert found[:2].min() > 0.99 and not found[2:].any()


@pytest.mark.parametrize("picks", [[RED], [RED, YELLOW]])
def test_a_gradient_has_no_steps(picks):
    along = np.linspace(0, 1, 400)[:, None]
    ends = (rgb(RED) ** 2.2, rgb(YELLOW) ** 2.2)
    found = shares((ends[0] * (1 - along) + ends[1] * along) ** (1 / 2.2), picks, blended=True)
    assert abs(np.diff(found)).max() < 0.04
    assert found[0, 0] == 1 and found[0, -1] == 0
    assert len(picks) == 1 or found.sum(axis=0).min() > 0.97
