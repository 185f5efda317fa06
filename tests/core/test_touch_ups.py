"""A bare click on an image that only corrects a shade of a paint."""

from dataclasses import replace

import numpy as np
import pytest
from colorway.addon.color.colors import from_bytes, from_hex
from colorway.addon.color.pixels import convert
from colorway.addon.methods.regions import METHOD
from colorway.addon.parts import Clicks
from colorway.addon.stack.recolor import ImageSource
from colorway.addon.stack.swatches import Swatch
from made_art import GREEN, YELLOW, image, rgb

OLD, NEW = "#1c4b83", "#b4b4b4"
LIGHT = np.linspace(0.6, 1.4, 41)[:, None, None]  # Row 20 is the pick itself.
LEFT, MIDDLE, RIGHT = np.s_[:, :10], np.s_[:, 14:18], np.s_[:, 22:]


def two_doors(color):
    colors = np.tile(rgb(color) * LIGHT, (1, 32, 1))
    colors[:, 12:20] = rgb(GREEN)
    return image(colors)


ART, WANTED = two_doors(OLD), two_doors(NEW)
PAINT = Swatch(0, from_hex(OLD), new=from_hex(NEW))
CLICK = Swatch(1, clicks=Clicks([(4, 40)]), new=from_bytes([WANTED[40, 4, :3]])[0])


def shown(*swatches, source=None):
    result = (source or ImageSource(ART)).recolor([METHOD.layer({"swaps": swatches})])
    return convert(result, np.uint8).astype(int)


@pytest.mark.parametrize("kind", [np.uint8, np.float32])
def test_it_corrects_that_shade_everywhere_and_leaves_the_pick_and_other_paints(kind):
    before, after = shown(PAINT), shown(PAINT, CLICK, source=ImageSource(convert(ART, kind)))
    assert abs(before - WANTED)[RIGHT].max() > 20
    assert abs(after - WANTED)[RIGHT].max() <= 6
    assert (after[40, 4] == WANTED[40, 4]).all()
    assert (after[:21] == before[:21]).all() and (after[MIDDLE] == ART[MIDDLE]).all()


@pytest.mark.parametrize(
    "change",
    [
        {"new": from_hex(YELLOW)},
        {"name": "Left door"},
        {"old": from_bytes([ART[40, 4, :3]])[0]},
        {"clicks": Clicks([(4, 40)], alike=False)},
        {"clicks": Clicks([(4, 40), (5, 39)])},
        {"clicks": Clicks([(4, 20)]), "new": from_hex("#a0a0a0")},
    ],
)
def test_any_other_click_is_a_part_in_one_place(change):
    before, after = shown(PAINT), shown(PAINT, replace(CLICK, **change))
    assert (after[RIGHT] == before[RIGHT]).all()
    assert abs(after - before)[LEFT].max() > 15


def test_a_paint_that_is_not_changed_is_not_touched_up():
    after = shown(replace(PAINT, new=None), replace(CLICK, new=from_hex("#3070c0")))
    assert (after[RIGHT] == ART[RIGHT]).all() and (after[40, 4, :3] == rgb("#3070c0")).all()


def test_a_touch_up_leaves_a_part_of_the_same_paint():
    door = Swatch(2, clicks=Clicks([(26, 20)]), new=from_hex(YELLOW))
    for swatches in ((PAINT, door, CLICK), (PAINT, CLICK, door)):
        after = shown(*swatches)
        assert (after[RIGHT] == shown(PAINT, door)[RIGHT]).all()
        assert (after[40, 4] == WANTED[40, 4]).all()


def test_one_click_may_be_a_touch_up_in_one_colorway_and_a_part_in_the_next():
    source, part = ImageSource(ART), replace(CLICK, new=from_hex(YELLOW))
    for click in (CLICK, part, CLICK):
        assert (shown(PAINT, click, source=source) == shown(PAINT, click)).all()
