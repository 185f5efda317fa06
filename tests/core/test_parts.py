"""Finding parts, clicking them, and the maps that say where they are."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from colorway.addon import parts
from colorway.addon.color.colors import to_bytes
from colorway.addon.color.pixels import convert
from colorway.addon.errors import ColorwayError
from colorway.addon.parts import FOLLOW_MAP, Clicks, Model, analyze, locate
from colorway.addon.parts.arrays import components
from colorway.addon.parts.names import short_names
from hypothesis import given, settings
from hypothesis import strategies as st
from made_models import BLACK, BLUE, RED, WHITE, box, paints_on, part_maps, picture, sheet, truck

WHEELS = [(x, y, 0.4) for x in (-1.4, 1.4) for y in (-1.3, 1.3)]
ROOF = (0, 0, 1.8)
X, Z = np.array([1.0, 0, 0]), np.array([0, 0, 1.0])


@pytest.fixture(scope="module")
def lorry():
    return analyze(Model(truck()))


def on_pieces(analysis, *clicks):
    """The one label that each piece shows, read through the maps."""
    maps = part_maps(analysis, locate(analysis, clicks), 0)
    found = []
    for k, piece in enumerate(analysis.model.pieces):
        faces = np.arange(len(piece.triangles))
        uv = np.zeros((len(faces), 2)) if piece.uv is None else piece.uv.mean(axis=1)
        (label,) = set(maps.at(k, faces, uv)[0].tolist())
        found.append(label)
    return found


def page_of(pixels, *clicks):
    analysis = analyze(Model.of_image(pixels))
    maps = part_maps(analysis, locate(analysis, clicks), 0)
    assert (maps.faces[0] == FOLLOW_MAP).all()
    return maps.page()


def face_labels(analysis, labels):
    """For each piece, the label that has most of each triangle."""
    return np.split(parts.Labeling(analysis, labels).commonest, analysis.faces.starts[1:-1])


def listed(analysis, count=None):
    return parts.found(analysis, paints_on(analysis), count)


def test_a_click_takes_all_four_wheels_and_not_the_rack_on_the_same_texels(lorry):
    assert on_pieces(lorry, Clicks([WHEELS[0]])) == [0, 1, 1, 1, 1, 0]


@pytest.mark.parametrize("more", [{"not_at": [WHEELS[3]]}, {"size": -1}, {"alike": False}])
def test_one_wheel_alone_takes_one_more_step(lorry, more):
    assert on_pieces(lorry, Clicks([WHEELS[0]], **more)) == [0, 1, 0, 0, 0, 0]


def test_later_clicks_add(lorry):
    assert on_pieces(lorry, Clicks([WHEELS[0], ROOF])) == [0, 1, 1, 1, 1, 1]
    assert on_pieces(lorry, Clicks(WHEELS[:2], [WHEELS[3]])) == [0, 1, 1, 0, 0, 0]


def test_a_new_part_on_one_wheel_leaves_the_old_part_the_others(lorry):
    assert on_pieces(lorry, Clicks([WHEELS[0]]), Clicks([WHEELS[2]])) == [0, 1, 1, 2, 1, 0]


def test_the_wheel_only_grows_one_way_and_shrinks_the_other(lorry):
    taken = [parts.hover(lorry, Clicks([WHEELS[0]], size=size)) for size in range(-4, 3)]
    for smaller, larger in pairwise(taken):
        assert 0 < smaller.sum() <= larger.sum()
        assert larger[smaller].all()
    assert taken[0].sum() < taken[3].sum() < taken[4].sum() < taken[5].sum()


def test_what_a_hover_takes_can_be_drawn_by_triangle(lorry):
    faces = face_labels(lorry, parts.hover(lorry, Clicks([ROOF])))
    assert [each.tolist() for each in faces] == [[0] * 12] * 5 + [[1] * 12]


def test_the_list_has_paints_and_the_parts_that_share_one(lorry):
    swatches = listed(lorry)
    assert {s.name for s in swatches if not s.clicks} == {"Red", "Black"}
    under = {s.name: s for s in swatches if s.clicks}
    assert set(under) == {"Wheel", "Rack"}
    black = next(s for s in swatches if s.name == "Black")
    for part in under.values():
        assert part.paint == black.paint
        assert swatches.index(part) > swatches.index(black)
        assert tuple(to_bytes([part.color])[0, :3]) == BLACK


def test_more_and_fewer_keep_the_earlier_entries(lorry):
    whole = listed(lorry, 32)
    for count in range(1, 6):
        assert listed(lorry, count) == whole[:count]


def test_found_parts_survive_json_and_a_small_edit(lorry):
    saved = json.dumps({s.name: s.clicks for s in listed(lorry) if s.clicks})
    clicks = {name: Clicks(*values) for name, values in json.loads(saved).items()}
    edited = analyze(Model(truck(shift=(0.02, -0.01, 0.015))[::-1]))
    assert on_pieces(edited, clicks["Wheel"], clicks["Rack"]) == [2, 1, 1, 1, 1, 0]


def test_the_same_model_gives_the_same_list(lorry):
    assert listed(analyze(Model(truck()))) == listed(lorry)


@pytest.mark.parametrize(
    ("point", "words"),
    [((9, 9, 9), "not on the model's surface"), ((1, 2), "x, y, z"), ((np.nan, 0, 0), "not on")],
)
def test_a_point_off_the_surface_is_refused(lorry, point, words):
    for clicks in (Clicks([point]), Clicks([ROOF], [point])):
        with pytest.raises(ColorwayError, match=words):
            locate(lorry, [clicks])


def test_a_point_off_the_image_or_in_a_hole_is_refused():
    pixels = picture(40, 20, RED)
    pixels[:, 20:, 3] = 0
    analysis = analyze(Model.of_image(pixels))
    for point, words in [((40, 3), "40 × 20"), ((-1, 3), "outside"), ((30, 9), "transparent")]:
        with pytest.raises(ColorwayError, match=words):
            locate(analysis, [Clicks([point])])


def test_models_with_nothing_to_see_are_refused():
    flat = box(np.zeros(3), (1, 0, 0))
    for model in (Model([]), Model([flat]), Model.of_image(np.zeros((4, 4, 4), np.uint8))):
        with pytest.raises(ColorwayError):
            analyze(model)


def test_a_mesh_without_uvs_is_told_apart_by_vertex_colors():
    wall = sheet(0 * X, 2 * X, Z, cuts=4, uv=None)
    is_left = wall.positions[wall.triangles].mean(axis=1)[:, 0] < 1
    colors = np.where(is_left[:, None, None], (0.8, 0.1, 0.1), np.full((1, 3, 3), 0.6))
    analysis = analyze(Model([replace(wall, vertex_colors=colors)]))
    maps = part_maps(analysis, locate(analysis, [Clicks([(0.3, 0, 0.5)])]), 0)
    assert not maps.has_page
    assert maps.faces[0].tolist() == is_left.tolist()


def test_metal_is_another_part_than_paint_of_the_same_color():
    metallic = np.zeros((64, 64), np.uint8)
    metallic[:16] = 255
    wall = sheet(0 * X, X, Z, texture=picture(64, 64, RED), metallic=metallic)
    analysis = analyze(Model([wall]))
    page = part_maps(analysis, locate(analysis, [Clicks([(0.5, 0, 0.9)])]), 0).page()
    assert (page[:15] == (1, 255)).all()
    assert not page[17:].any()


def test_each_material_has_its_own_maps():
    pieces = [
        sheet(k * X, X, Z, texture=picture(side, side, color), material_number=k)
        for k, (side, color) in enumerate([(16, RED), (32, BLUE)])
    ]
    analysis = analyze(Model(pieces))
    labels = locate(analysis, [Clicks([(1.5, 0, 0.5)])])
    first, second = (part_maps(analysis, labels, k) for k in (0, 1))
    assert (list(first.faces), list(second.faces)) == ([0], [1])
    assert np.array_equal(first.page(), np.zeros((16, 16, 2)))
    assert np.array_equal(second.page(), np.full((32, 32, 2), (1, 255)))


@pytest.mark.parametrize("offset", [(0, 0), (3, -2)])
def test_mirrored_halves_can_differ(offset):
    texture = picture(128, 128, RED)
    texture[32:96, 32:96, :3] = WHITE
    halves = [sheet(side * X, side * X, Z, texture=texture) for side in (-1, 1)]
    analysis = analyze(Model([replace(half, uv=half.uv + offset) for half in halves]))
    doors = [Clicks([(x, 0, 0.1)], alike=False) for x in (-1.5, 1.5)]
    maps = part_maps(analysis, locate(analysis, doors), 0)
    uv = np.array([[0.5, 0.1], [0.5, 0.9], [0.6, 0.5]]) + offset
    found = [maps.at(k, np.array([0, 1, 0]), uv)[0].tolist() for k in (0, 1)]
    assert [each[:2] for each in found] == [[1, 1], [2, 2]]
    assert 0 in (found[0][2], found[1][2])  # One half has the page, and with it the window.
    both = part_maps(analysis, locate(analysis, [Clicks([(1.5, 0, 0.1)])]), 0)
    assert all((faces == FOLLOW_MAP).all() for faces in both.faces.values())


def test_labels_reach_a_little_past_an_island_and_no_farther():
    wall = sheet(0 * X, X, Z, texture=picture(64, 64, RED))
    analysis = analyze(Model([replace(wall, uv=wall.uv / 4 + 0.25)]))
    page = part_maps(analysis, locate(analysis, [Clicks([(0.5, 0, 0.5)])]), 0).page()
    expected = np.zeros((64, 64, 2))
    expected[28:52, 12:36] = 1, 255
    assert np.array_equal(page, expected)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.float32])
def test_an_edge_is_as_soft_and_as_fine_as_the_texture(kind):
    y, x = np.indices((1101, 1203))
    cover = np.clip((300 - np.hypot(x - 500, y - 600)) / 2, 0, 1)
    pixels = picture(1203, 1101, WHITE)
    pixels[..., :3] = np.round(WHITE + cover[..., None] * np.subtract(BLUE, WHITE))
    page = page_of(convert(pixels, kind), Clicks([(500, 600)]))
    assert abs(page[..., 1] / 255 - cover).max() < 0.25
    assert (page[cover == 1] == (1, 255)).all()
    assert not page[cover == 0].any()


def test_two_parts_side_by_side_leave_no_line_between_them():
    pixels = picture(400, 300, RED)
    pixels[:, 200:], pixels[:, 200, :3] = (*BLUE, 255), np.add(RED, BLUE) // 2
    page = page_of(pixels, Clicks([(50, 50)]), Clicks([(350, 50)]))
    assert (page[..., 1] == 255).all()
    assert (page[:, :200, 0] == 1).all()
    assert (page[:, 201:, 0] == 2).all()


def test_shading_and_grain_stay_in_their_part():
    light = np.linspace(0.45, 1, 256)[:, None, None]
    colors = np.where(np.arange(256)[:, None] < 128, RED, BLUE) * light
    pixels = picture(256, 256, RED)
    pixels[..., :3] = colors * np.random.default_rng(1).uniform(0.85, 1.15, (256, 256, 1))
    page = page_of(pixels, Clicks([(30, 220)]))
    assert (page[:, :128, 1] > 200).all()
    assert not page[:, 128:].any()


def test_a_click_outside_divides_one_flat_color():
    page = page_of(picture(300, 100, RED), Clicks([(20, 50)], [(280, 50)]))
    assert (page[:, :120, 0] == 1).all()
    assert not page[:, 180:].any()


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 6), st.integers(1, 6))
def test_every_click_is_obeyed_on_pixel_art(seed, width, height):
    random = np.random.default_rng(seed)
    colors = np.array([(*color, 255) for color in (RED, BLUE, BLACK, WHITE)], np.uint8)
    pixels = colors[random.integers(4, size=(height, width))].repeat(4, axis=0).repeat(4, axis=1)
    spots = [divmod(int(k), height * 4) for k in random.permutation(width * height * 16)[:6]]
    page = page_of(pixels, Clicks(spots[:3], spots[3:]))
    assert [page[y, x, 1] > 127 for x, y in spots] == [True] * 3 + [False] * 3


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=14))
def test_components_are_what_paths_connect(pairs):
    first, second = np.array(pairs, int).reshape(-1, 2).T
    reach = np.eye(12)
    reach[first, second] = reach[second, first] = 1
    numbers = components(12, first, second)
    assert np.array_equal(numbers[:, None] == numbers, np.linalg.matrix_power(reach, 12) > 0)


def test_names_keep_only_the_words_that_say_something():
    names = ["Knight_ArmLeft", "Knight_Helmet.001", "Knight_Gürtel", "Cube.004", "phong1SG", "帽子"]
    assert short_names(names) == ["Arm", "Helmet", "Gürtel", "", "", "帽子"]


def test_a_color_runs_into_fine_gaps_but_does_not_jump_to_an_enclosed_mark():
    pixels = picture(1024, 1024, WHITE)
    pixels[400:600, 400:600, :3] = BLACK
    pixels[400:428, 450:452, :3] = pixels[416:430, 540:542, :3] = WHITE
    page = page_of(pixels, Clicks([(50, 50)]))
    expected = pixels[..., 0] == WHITE[0]
    expected[416:430, 540:542] = False
    assert np.array_equal(page[..., 1], expected * 255)


@pytest.mark.parametrize("repeats", [3, 40, 1e4, np.nan])
def test_a_part_stays_on_its_object_however_the_texture_repeats(repeats):
    walls = [sheet(3 * k * X, X, Z, texture=picture(32, 32, RED)) for k in (0, 1)]
    analysis = analyze(Model([replace(wall, uv=wall.uv * repeats) for wall in walls]))
    maps = part_maps(analysis, locate(analysis, [Clicks([(0.5, 0, 0.5)], alike=False)]), 0)
    uv = np.array([[0.7, 0.2], [0.2, 0.7]])
    assert [maps.at(k, np.arange(2), uv)[0].tolist() for k in (0, 1)] == [[1, 1], [0, 0]]


def test_an_empty_piece_is_passed_over():
    pieces = truck()
    empty = replace(pieces[0], triangles=pieces[0].triangles[:0], uv=pieces[0].uv[:0])
    analysis = analyze(Model([empty, *pieces]))
    faces = face_labels(analysis, locate(analysis, [Clicks([ROOF])]))
    assert [each.sum() for each in faces] == [0, 0, 0, 0, 0, 0, 12]


def test_an_image_of_one_pixel_has_one_part():
    assert page_of(picture(1, 1, RED), Clicks([(0, 0)])).tolist() == [[[1, 255]]]


def test_parts_without_a_telling_name_are_named_by_color_and_place():
    places = {"Black Top": (0, 0, 3), "Black Front": (0, -3, 0), "Black Bottom": (0, 0, -3)}
    centers = [*places.values(), (0, 3, 0)]
    shared = {"uv": (0.5, 0.5), "texture": picture(4, 4, BLACK), "object_name": "Cube.001"}
    analysis = analyze(Model([box(np.array(k), (1, 1, 1), **shared) for k in centers]))
    color = parts.typical_color(analysis, analysis.samples.pieces == 0)
    names = [parts.name_of(analysis, analysis.samples.pieces == k, color) for k in range(3)]
    assert names == list(places)
    assert parts.name_of(analysis, analysis.samples.pieces == 0, color, names) == "Black Top 2"
