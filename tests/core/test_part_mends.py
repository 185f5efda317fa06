"""Which patches of a paint on a part are blotches, on share maps that the tests draw."""

import numpy as np
import pytest
from colorway.addon import parts
from colorway.addon.color.colors import from_hex
from colorway.addon.color.triangles import texels_at
from colorway.addon.paints.likeness import Picks
from colorway.addon.paints.share_map import ShareMap
from hypothesis import given, settings
from hypothesis import strategies as st
from made_art import image, rgb
from made_models import part_maps, sheet

SIDE = 128
Y, X = np.indices((SIDE, 2 * SIDE)) / SIDE
BROWN, DARK_BROWN = "#8a6440", "#5c422a"
WAVES = 0.5 + 0.5 * np.sin(X * 17) * np.sin(Y * 13)
IS_PART = X < 1
INNER = np.s_[4:-4, 4 : SIDE - 4]


def mixed(first, second, share):
    return rgb(first) * (1 - share[..., None]) + rgb(second) * share[..., None]


def share_texels(second):
    """Paint 1 has this share of each texel, and paint 0 the rest."""
    second = np.round(second * 255)
    is_first = second < 128
    planes = (
        ~is_first,
        is_first & (second > 0),
        np.maximum(second, 255 - second),
        np.minimum(second, 255 - second),
    )
    return np.dstack(planes).astype(np.uint8)


def squares(texture, *places):
    """Each shows the texture from one U to another."""
    pieces = []
    for k, (start, end) in enumerate(places):
        piece = sheet(
            np.array([3.0 * k, 0, 0]), (2 * (end - start), 0, 0), (0, 1, 0), 4, texture=texture
        )
        piece.uv[..., 0] = start + piece.uv[..., 0] * (end - start)
        pieces.append(piece)
    return pieces


def mend(colors, second, color=BROWN, places=((0, 0.5), (0.5, 1)), softness=(0.5, 0.5)):
    """Paint 1's share afterwards. The part is where the first square shows the left half."""
    analysis, texels = (
        parts.analyze(parts.Model(squares(image(colors), *places))),
        share_texels(second),
    )
    probes, samples = parts.PaintProbes.of(analysis), analysis.samples
    labels = ((samples.pieces == 0) & (samples.spots.uv[samples.middles, 0] < 0.5)).astype(np.uint8)
    claims = parts.PaintClaims(analysis, texels_at(texels, probes.uv), probes.areas > 0, softness)
    mends = list(claims.mends(labels, {1: from_hex(color)}))
    before = texels.copy()
    result = parts.mended(texels, (0, 1), part_maps(analysis, labels, 0), claims, mends)
    assert (texels == before).all()
    return ShareMap(texels if result is None else result).share_of(1)


def shaded():
    """Paint 1 has the part's shadows, and all of the right half."""
    return mixed(BROWN, DARK_BROWN, np.where(IS_PART, WAVES, 1)), 1.0 * (~IS_PART | (WAVES > 0.7))


def test_shadows_go_to_the_parts_own_paint_and_nothing_else_moves():
    share = mend(*shaded())
    assert not share[INNER].any() and share[:, SIDE + 4 :].all()


def test_a_stripe_with_an_edge_keeps_its_paint():
    stripe = 1.0 * (~IS_PART | (Y % 0.25 < 0.07))
    assert (mend(mixed(BROWN, DARK_BROWN, stripe) + 4 * WAVES[..., None], stripe) == stripe).all()


def test_a_soft_pattern_of_two_hues_keeps_both():
    green = np.where(IS_PART, WAVES, 1)
    second = 1.0 * (green > 0.6)
    assert (mend(mixed("#6a5830", "#305c28", green), second, "#585a2c") == second).all()


def test_a_paint_that_lies_nowhere_else_keeps_what_it_has():
    colors, second = shaded()
    colors[~IS_PART] = rgb("#3050c0")
    assert (mend(colors, second * IS_PART) == second * IS_PART).all()


def test_texels_that_other_faces_show_too_are_left():
    colors, second = shaded()
    assert (mend(colors, second, places=((0, 0.5), (0.5, 1), (0.1, 0.4))) == second).all()


@pytest.mark.parametrize("softness", [(0.4, 0.5), (0.5, 0.6)])
def test_paints_that_the_user_made_narrower_or_wider_stay_so(softness):
    colors, second = shaded()
    assert (mend(colors, second, softness=softness) == second).all()


def test_a_soft_border_with_the_next_paint_stays_soft():
    fade = ((X - 0.8) / 0.4).clip(0, 1)
    shadows = 0.6 * WAVES * (X < 0.6)
    colors = mixed(BROWN, "#b09070", fade) * (1 - 0.4 * shadows[..., None])
    share = mend(colors, np.maximum(fade, shadows > 0.4), places=((0, 1),))
    assert not share[4:-4, 4:76].any()
    assert abs(np.diff(share[4:-4, 80:], axis=1)).max() < 0.1


@settings(max_examples=6)
@given(st.floats(7, 30), st.floats(7, 30), st.floats(0.6, 0.85))
def test_any_shading_is_mended(across, down, level):
    waves = np.where(IS_PART, 0.5 + 0.5 * np.sin(X * across) * np.cos(Y * down), 1)
    share = mend(mixed(BROWN, DARK_BROWN, waves), ((waves - level) * 20).clip(0, 1))
    assert not share[INNER].any() and (share[:, SIDE + 4 :] == 1).all()


@pytest.mark.parametrize(
    ("main", "streak", "is_shading"),
    [("#2c6068", "#60a8b0", True), ("#b08361", "#4a4e30", False), ("#06081a", "#2b428b", False)],
    ids=["highlights", "hair on skin", "a color on near black"],
)
def test_only_streaks_that_their_paint_can_stand_for_are_mere_shading(main, streak, is_shading):
    streaks = (X * 14 % 1) ** 1.3
    analysis = parts.analyze(parts.Model(squares(image(mixed(main, streak, streaks)), (0, 1))))
    probes = parts.PaintProbes.of(analysis)
    texels = texels_at(share_texels(1.0 * (streaks > 0.65)), probes.uv)
    claims = parts.PaintClaims(analysis, texels, probes.areas > 0, (0.5, 0.5))
    found = list(claims.mere_shading(Picks.of([from_hex(main), from_hex(streak)])))
    assert found == [(1, 0)] * is_shading
