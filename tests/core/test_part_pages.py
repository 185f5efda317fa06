"""Pages reuse the work of earlier clicks."""

import numpy as np
import pytest
from colorway.addon.parts import Clicks, Model, analyze, locate
from made_models import BLACK, BLUE, RED, WHITE, part_maps


@pytest.mark.parametrize("seed", range(2))
def test_a_page_is_the_same_whatever_was_clicked_before(seed):
    dice = np.random.default_rng(seed)
    colors = np.array([(*color, 255) for color in (RED, BLUE, BLACK, WHITE)], float)
    sharp = colors[dice.integers(4, size=(5, 5))].repeat(61, axis=0).repeat(59, axis=1)
    pixels = ((sharp + np.roll(sharp, 1, (0, 1))) / 2).astype(np.uint8)
    used, fresh = (analyze(Model.of_image(pixels)) for _ in range(2))
    clicks = [Clicks([(x * 59 + 30, y * 61 + 30)]) for x, y in dice.integers(5, size=(4, 2))]
    for some in (clicks[:1], clicks[:3], clicks[2:], clicks[:3], clicks):
        page = part_maps(used, locate(used, some), 0).page()
    assert 0 < (page[..., 1] % 255 > 0).sum() < page[..., 1].size / 10
    assert np.array_equal(page, part_maps(fresh, locate(fresh, clicks), 0).page())
