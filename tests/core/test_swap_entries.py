"""The entries of `swaps` in recipes, and the commands that read and write them for images."""

import json
from pathlib import Path

import numpy as np
import pytest
from colorway.addon.cli import main
from colorway.addon.color.colors import from_hex
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import read_image
from colorway.addon.files.recipes import parse_recipe, recipe_document
from colorway.addon.files.swaps import read_swaps, write_swaps
from colorway.addon.parts import Clicks
from colorway.addon.stack.recipe import Recipe
from colorway.addon.stack.recolor import ImageSource, completed
from colorway.addon.stack.swatches import Swatch
from hypothesis import given
from hypothesis import strategies as st
from made_art import BLUE, DARK, GREEN, RED, WHITE, YELLOW, stripes
from PIL import Image

ART = stripes(RED, WHITE, RED, GREEN)
SHOES = {"name": "Shoes", "at": [[0.11, -0.05, 0.03]], "not": [[0.1, 0.0, 0.31]], "to": YELLOW}
COLORS = st.sampled_from([RED, BLUE, GREEN]).map(from_hex)
POINTS = st.lists(st.tuples(*[st.floats(-9, 9)] * 3), min_size=1, max_size=2)
SWATCHES = st.builds(
    Swatch,
    id=st.integers(0, 5),
    old=COLORS,
    name=st.sampled_from(["", 'Hüte "2"']),
    clicks=st.none() | st.builds(Clicks, POINTS, POINTS, st.integers(-2, 2), st.booleans()),
    paint=st.none(),
    softness=st.sampled_from([0.5, 0.25]),
    locked=st.booleans(),
    new=st.none() | COLORS,
    contrast=st.sampled_from([1.0, 0.0]),
    new_name=st.sampled_from(["", "Ember"]),
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(ART).save("art.png")


def document(*swaps, colorways=None, **keys):
    layer = {"id": "paint", "method": "regions", "swaps": list(swaps), **keys}
    looks = {name: {"paint": {"swaps": each}} for name, each in (colorways or {}).items()}
    return {"layers": [layer], **({"colorways": looks} if looks else {})}


def apply(recipe, out="out.png"):
    Path("look.json").write_text(json.dumps(recipe))
    return main(["apply", "art.png", "--recipe", "look.json", "-o", out])


@given(st.lists(SWATCHES, max_size=5, unique_by=lambda swatch: swatch.id))
def test_swatches_are_read_as_they_were_written(swatches):
    assert read_swaps(json.loads(json.dumps(write_swaps(tuple(swatches))))) == tuple(swatches)


def test_pairs_and_objects_are_saved_as_they_were_given():
    swaps = [[RED, BLUE], {**SHOES, "to_name": "Ember 18-1448"}, {"from": GREEN}]
    given = document(*swaps, colorways={"Dark": [[RED, DARK], SHOES, {"from": GREEN}]})
    assert recipe_document(parse_recipe(given), str) == {"format": 2, **given}


def test_a_colorways_entries_are_the_layers_swatches_in_any_order():
    swaps = [{"id": 7, "name": "Hull", "from": RED, "softness": 0.2}, {**SHOES, "paint": 7}]
    looks = {"Copy": [{"at": SHOES["at"], "not": SHOES["not"]}, [RED, BLUE], [GREEN, DARK]]}
    recipe = parse_recipe(document(*swaps, colorways={**looks, "Short": [{"id": 7, "to": BLUE}]}))
    (hull, shoes), copy, short = (
        recipe.stack(k)[0].values["swaps"] for k in (None, "Copy", "Short")
    )
    assert (copy[0], copy[1].plain, copy[1].new) == (shoes.plain, hull, from_hex(BLUE))
    assert copy[2].id not in (hull.id, shoes.id) and short == (copy[1],)


def test_each_colorway_may_have_other_picks():
    looks = {"A": [[RED, BLUE]], "B": [[GREEN, DARK], {"at": [[2, 2]], "to": YELLOW}]}
    assert apply(document([RED, RED], colorways=looks), "out") == 0
    assert np.array_equal(read_image("out/art_A.png"), stripes(BLUE, WHITE, BLUE, GREEN))
    assert np.array_equal(read_image("out/art_B.png"), stripes(YELLOW, WHITE, RED, DARK))


def test_a_recipe_of_format_1_loads_whole():
    Image.fromarray(stripes(RED, "#a02020", "#e07820")).save("art.png")
    old = {"anchors": ["#a02020"], "shades": ["#e07820"], "shade_of": [RED], "locked": [RED]}
    recipe = {"format": 1, **document([RED, BLUE], colorways={"Moss": [[RED, GREEN]]}, **old)}
    assert parse_recipe(recipe).stack("Moss")[0].values["swaps"][0].locked
    again = recipe_document(parse_recipe(recipe), str)
    assert parse_recipe(again).stacks() == parse_recipe(recipe).stacks()
    assert apply(recipe) == 0
    result = read_image("out.png")
    assert np.array_equal(result[:, :16], stripes(GREEN, "#a02020"))
    assert result[0, 16, :3].argmax() == 1


def test_maps_are_never_written():
    layers = completed(parse_recipe(document([RED, BLUE])).stack(), [ImageSource(ART)])
    assert layers[0].values["shares"]
    assert recipe_document(Recipe(tuple(layers)), str)["layers"] == document([RED, BLUE])["layers"]
    with pytest.raises(ColorwayError, match="unknown key 'shares'"):
        parse_recipe(document([RED, BLUE], shares="art.png"))


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        *(({"from": RED, k: 1.2}, f"'{k}'") for k in ("roughness", "metallic", "coat")),
        ({"to": RED}, "needs 'from'"),
        ({"from": RED, "not": [[1, 1]]}, "'not' needs 'at'"),
        ({"at": [[1, 1]], "not": [[1, 1]]}, "is in both 'at' and 'not'"),
        ({"at": []}, "at least one point"),
        ({"at": [[1, 2]], "not": [[1, 2, 3]]}, r"all \[x, y\] on an image"),
        ({"at": [[1]]}, "'at': expected 2 to 3 coordinates"),
        ({"at": [[1, float("nan")]]}, "'at': nan is outside"),
        ({"from": RED, "softness": 2}, "'softness': 2 is outside 0 to 1"),
        ({"from": RED, "name": 3}, "'name': expected text"),
        ({"form": RED}, "did you mean 'from'"),
        ([RED], "expected 2 colors"),
    ],
)
def test_a_wrong_entry_is_named(entry, complaint):
    with pytest.raises(ColorwayError, match=f"layer 1: 'swaps': swap 2: .*{complaint}"):
        parse_recipe(document([RED, BLUE], entry))


def test_not_takes_away_from_a_part():
    shaded = np.linspace(1, 0.8, 64)[None, :, None] * np.array([200, 40, 40])
    Image.fromarray(shaded.repeat(16, 0).astype(np.uint8)).save("art.png")
    assert apply(document({"at": [[4, 8]], "not": [[60, 8]], "to": BLUE})) == 0
    result = read_image("out.png")
    assert np.array_equal(result[8, 4], stripes(BLUE)[0, 0])
    assert np.array_equal(result[:, 56:], read_image("art.png")[:, 56:])


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"at": [[32, 0]], "to": BLUE}, "The point [32, 0] is not on the 32 × 16 image"),
        ({"at": [[1, 1]], "not": [[-1, 3]]}, "The point [-1, 3] is not on"),
        (SHOES, "'Shoes' is a part of a model"),
    ],
)
def test_a_point_that_is_not_on_the_image_stops_the_command(capsys, entry, complaint):
    assert apply(document(entry)) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"colorway: art.png: {complaint}")
    assert not Path("out.png").exists()


def test_a_models_recipe_suits_its_texture_while_its_parts_follow_their_paints():
    assert apply(document([RED, BLUE], {"from": RED, "at": SHOES["at"], "paint": 0})) == 0
    assert np.array_equal(read_image("out.png"), stripes(BLUE, WHITE, BLUE, GREEN))


def test_find_writes_named_paints_that_change_nothing_until_they_get_a_color():
    assert main(["find", "art.png", "-o", "found.json"]) == 0
    found = json.loads(Path("found.json").read_text())
    (layer,) = found["layers"]
    assert layer["id"] and layer["swaps"][0] == {"name": "Red", "from": RED}
    assert {swap["from"] for swap in layer["swaps"]} == {RED, WHITE, GREEN}
    assert apply(found) == 0 and np.array_equal(read_image("out.png"), ART)
    layer["swaps"][0]["to"] = BLUE
    assert apply(found) == 0
    assert np.array_equal(read_image("out.png"), stripes(BLUE, WHITE, BLUE, GREEN))
    assert main(["find", "art.png", "--colors", "1", "-o", "found.json"]) == 0
    assert len(json.loads(Path("found.json").read_text())["layers"][0]["swaps"]) == 1


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["art.png", "-o", "art.png"], "must end in .json"),
        (["art.png", "--colors", "33", "-o", "a.json"], "holds 32 swatches"),
        (["gone.png", "-o", "a.json"], "gone.png"),
    ],
)
def test_find_names_what_is_wrong(capsys, words, complaint):
    assert main(["find", *words]) == 1
    assert complaint in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["art.png"]
