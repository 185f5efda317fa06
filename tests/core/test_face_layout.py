"""Faces that share texels get copies, and each then shows its own texels in its own look."""

import numpy as np
import pytest
from colorway.addon.color.triangles import texels_at
from colorway.addon.derive.face_layout import GroupedFaces, face_layout
from colorway.addon.derive.texel_copies import TexelCopies
from hypothesis import given, settings
from hypothesis import strategies as st

TRIANGLE = np.array([(0, 0), (1, 0), (0, 1)])


def always(texels, own, other):
    return np.ones(len(texels), bool)


def faces(uv, groups):
    uv = np.array(uv, float)
    return GroupedFaces(uv, np.arange(len(uv)), np.array(groups))


def points(*places):
    return [[place] * 3 for place in places]


def numbered(size):
    """A texture whose texels all differ."""
    words = np.arange(size[0] * size[1], dtype="<u4")
    return words.view(np.uint8).reshape(size[1], size[0], 4)


def assert_shows_own(given, size, layout, beside=0):
    """Also that many texels beside each point, where a filter reads."""
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), 20)
    old, growth = numbered(size), layout.copies.growth
    new = layout.copies.applied(old)
    assert new.shape[1::-1] == (size[0] * growth[0], size[1] * growth[1])
    offsets = 0 if layout.offsets is None else layout.offsets[given.faces, None]
    for step in ((0, 0), (beside, beside), (-beside, -beside)):
        before = (weights @ given.uv + np.divide(step, size)).reshape(-1, 2)
        after = ((weights @ given.uv + np.divide(step, size) + offsets) / growth).reshape(-1, 2)
        assert np.array_equal(texels_at(new, after), texels_at(old, before))
    after = ((weights @ given.uv + offsets) / growth).reshape(-1, 2)
    looks = texels_at(layout.groups[::-1], after).reshape(len(given.uv), -1)
    assert (looks == given.groups[:, None]).mean() > 0.995


def test_parts_on_one_cell_are_copied_into_free_space():
    given = faces(points(*[(0.3, 0.3)] * 33), range(33))
    layout = face_layout(given, (512, 512), always)
    assert layout.copies.growth == (1, 1) and not layout.offsets[0].any()
    assert_shows_own(given, (512, 512), layout, beside=3)


def test_a_full_palette_of_single_texels_only_doubles():
    centers = [((x + 0.5) / 8, (y + 0.5) / 8) for x in range(8) for y in range(8)]
    given = faces(points(*centers, *centers[:32]), [0] * 64 + list(range(1, 33)))
    layout = face_layout(given, (8, 8), always)
    assert np.prod(layout.copies.growth) == 2
    assert_shows_own(given, (8, 8), layout)


def test_a_mirrored_half_doubles_a_full_texture():
    half = [TRIANGLE * 0.9 + 0.05, 0.95 - TRIANGLE * 0.9]
    given = faces(half * 2, [0, 0, 1, 1])
    layout = face_layout(given, (1024, 512), always)
    assert layout.copies.growth == (1, 2)
    assert_shows_own(given, (1024, 512), layout, beside=2)


def test_a_part_with_texels_of_its_own_is_painted_where_it_lies():
    given = faces(points((0.1, 0.1), (0.6, 0.6)), [0, 5])
    layout = face_layout(given, (64, 64), always)
    assert layout.offsets is None and layout.copies.growth == (1, 1)
    assert_shows_own(given, (64, 64), layout)


def test_parts_that_look_the_same_are_not_copied():
    given = faces(points(*[(0.3, 0.3)] * 3), [0, 1, 2])
    layout = face_layout(given, (64, 64), lambda texels, own, other: own == 2)
    assert layout.offsets.any(axis=1).tolist() == [False, False, True]
    assert face_layout(given, (64, 64), lambda texels, own, other: own < 0).offsets is None


@pytest.mark.parametrize("repeats", [True, False])
def test_a_face_over_many_repeats_cannot_be_copied(repeats):
    assert face_layout(faces([TRIANGLE * 9] * 2, [0, 1]), (64, 64), always, repeats) is None


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.integers(0, 1000),
    st.sampled_from([(16, 16), (100, 60), (256, 256), (512, 1024), (1000, 700)]),
    st.sampled_from([0.0, 0.02, 0.3]),
)
def test_any_faces_show_their_own_texels(seed, size, extent):
    random = np.random.default_rng(seed)
    places = random.uniform(-2, 2, (5, 1, 2))[random.integers(0, 5, 14)]
    given = faces(places + random.uniform(0, extent, (14, 3, 2)), random.integers(0, 4, 14))
    layout = face_layout(given, size, always)
    assert_shows_own(given, size, layout, beside=0.5)
    again = TexelCopies.from_text(layout.copies.text())
    assert np.array_equal(again.applied(numbered(size)), layout.copies.applied(numbered(size)))
