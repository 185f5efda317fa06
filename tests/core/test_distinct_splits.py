"""Splitting colors by the texels of maps, against numpy's own sorting."""

import numpy as np
import pytest
from colorway.addon.color.distinct import split_by, split_colors


@pytest.mark.parametrize(("count", "values"), [(1, 1), (300, 2), (5000, 256), (300_000, 3)])
def test_texels_share_a_row_just_where_color_and_maps_are_equal(count, values):
    color, *maps = np.random.default_rng(count).integers(0, values, (3, 1, count, 4), np.uint8)
    whole = np.dstack([color, *maps])[0]
    _, by_color = np.unique(color.view("u4").ravel(), return_inverse=True)
    for places, rows in (split_colors(color, maps), split_by(by_color, by_color.max() + 1, maps)):
        assert np.array_equal(whole[places][rows], whole)
        assert len(places) == len(np.unique(whole.view("V12")))


def test_noise_is_not_worth_splitting():
    noise = np.random.default_rng(0).integers(0, 256, (512, 512, 4), np.uint8)
    assert split_colors(noise, [noise]) is None
