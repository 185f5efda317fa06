"""A body that dark lines cut into panels, or that is worn in places, is still one part."""

import numpy as np
import pytest
from colorway.addon import parts
from colorway.addon.color.colors import to_bytes
from colorway.addon.parts import Clicks, Model, analyze
from made_models import BLACK, RED, paints_on, picture, sheet

# Of different widths, so that no two are twins by shape.
PANELS = [(0, 40), (48, 118), (126, 240), (248, 400)]
MIDDLES = [(start + end) / 2 for start, end in PANELS]
STAIN = 180, 32


def at(x, z=50):
    return (x / 100, 0, z / 100)


@pytest.fixture(scope="module", params=[(225, 205, 215, 235), (120, 110, 115, 125)])
def body(request):
    texture = picture(400, 140, BLACK)
    for (start, end), level in zip(PANELS, request.param, strict=True):
        texture[40:, start:end, :3] = level
    texture[106:110, 178:182, :3] = 20
    return analyze(Model([sheet(np.zeros(3), (4, 0, 0), (0, 0, 1.4), texture=texture)]))


def taken(body, clicks, points):
    inside = parts.hover(body, clicks)
    return [bool(inside[parts.sample_at(body, point)]) for point in points]


@pytest.mark.parametrize("middle", MIDDLES[:2])
def test_a_click_takes_every_panel_and_not_the_trim(body, middle):
    points = [*map(at, MIDDLES), at(200, 120), at(122)]
    assert taken(body, Clicks([at(middle)]), points) == [True] * 4 + [False] * 2


def test_the_body_and_its_trim_are_two_swatches(body):
    swatches = parts.found(body, paints_on(body))
    light, dark = to_bytes([each.color for each in swatches if not each.clicks])[:, :3]
    assert light.min() >= 110 and tuple(dark) == BLACK


def test_a_click_outside_takes_one_panel_away_and_leaves_the_others(body):
    clicks = Clicks([at(MIDDLES[0])], [at(MIDDLES[2])])
    assert taken(body, clicks, map(at, MIDDLES)) == [True, True, False, True]


def test_a_click_outside_on_a_stain_takes_away_the_stain_and_not_its_panel(body):
    points = [at(*STAIN), *map(at, MIDDLES)]
    assert all(taken(body, Clicks([at(MIDDLES[0])]), points))
    assert taken(body, Clicks([at(MIDDLES[0])], [at(*STAIN)]), points) == [False] + [True] * 4


@pytest.mark.parametrize(("rows", "whole"), [(4, True), (100, False)])
def test_a_rough_rim_is_wear_but_a_rough_half_is_another_part(rows, whole):
    rough = np.full((200, 200), 0.15, np.float32)
    rough[-rows:] = 0.8
    wall = sheet(np.zeros(3), (2, 0, 0), (0, 0, 2), texture=picture(200, 200, RED), roughness=rough)
    assert parts.hover(analyze(Model([wall])), Clicks([at(100, 150)])).all() == whole


def test_a_fainter_stain_is_a_detail_once_a_like_one_was_clicked():
    texture = picture(400, 140, BLACK)
    for start, end in PANELS:
        texture[40:, start:end, :3] = 225
    texture[106:110, 178:182, :3], texture[106:110, 318:322, :3] = 130, 160
    body = analyze(Model([sheet(np.zeros(3), (4, 0, 0), (0, 0, 1.4), texture=texture)]))
    stains = [at(*STAIN), at(320, 32)]
    clicks = Clicks([at(MIDDLES[0])], stains)
    assert taken(body, clicks, [*stains, *map(at, MIDDLES)]) == [False] * 2 + [True] * 4
