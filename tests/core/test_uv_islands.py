"""Which texels the faces cover, and how the others are filled."""

import numpy as np
from colorway.addon.color.islands import holds_a_bake, nearest_used
from colorway.addon.color.triangles import layer_counts
from hypothesis import given
from hypothesis import strategies as st

_points = st.tuples(*[st.floats(0, 1, width=32)] * 2)


@given(st.lists(st.tuples(_points, _points, _points), min_size=1, max_size=4))
def test_layer_counts_agree_with_a_test_of_every_center(triangles):
    uv = np.array(triangles)
    y, x = (np.indices((16, 16)) + 0.5) / 16
    sides = np.array(
        [
            [
                (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])
                for a, b in zip(t, np.roll(t, 1, 0), strict=True)
            ]
            for t in uv
        ]
    )
    inside = (sides > 0).all(axis=1) | (sides < 0).all(axis=1)
    clear = (abs(sides) > 1e-6).all(axis=(0, 1))
    assert np.array_equal(layer_counts(uv, 16)[clear], inside.sum(axis=0)[clear])


@given(st.sets(st.tuples(st.integers(0, 19), st.integers(0, 29)), min_size=1, max_size=12))
def test_every_texel_is_filled_from_a_used_one_and_a_neighbor_from_next_door(places):
    used = np.zeros((20, 30), bool)
    used[tuple(np.array(list(places)).T)] = True
    index = nearest_used(used)
    assert used.ravel()[index].all() and index.min() >= 0
    far = abs(np.array(np.divmod(index, 30)) - np.indices(used.shape)).max(axis=0)
    assert not far[used].any()
    for row, column in places:
        assert far[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].max() <= 1


def test_which_layouts_hold_a_bake():
    square = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]], float)
    area = np.ones(2)
    assert holds_a_bake(square, area) and holds_a_bake(1 - square / 2, area)
    assert not holds_a_bake(square + 0.5, area)
    assert not holds_a_bake(square * [[[1]], [[0]]], area)
    assert not holds_a_bake(square / 2 + [[[0, 0.01]], [[0, 0]]], area)
