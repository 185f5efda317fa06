"""Recipe files."""

import json

import numpy as np
import pytest
from cases import cases, probe_pixels
from colorway.addon.color.colors import from_hex
from colorway.addon.errors import ColorwayError
from colorway.addon.files.output import Outputs
from colorway.addon.files.recipes import load_recipe, parse_recipe, recipe_document, save_recipe
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recipe import Recipe
from colorway.addon.stack.recolor import recolor
from hypothesis import given, settings
from hypothesis import strategies as st

EXAMPLE = {
    "format": 1,
    "layers": [
        {"id": "paint", "method": "tint", "color": "#34b7f0", "materials": ["Hull*"]},
        {
            "id": "mood",
            "method": "gradient",
            "ramp": ["#1a1c2c", "#ef7d57", "#f4f4f4"],
            "strength": 0.3,
        },
    ],
    "colorways": {
        "Red Team": {},
        "Green Team": {"paint": {"color": [0, 2, 0]}, "mood": {"strength": 0}},
    },
}


def test_colorways_override_by_id_and_materials_match_by_pattern():
    recipe = parse_recipe(EXAMPLE)
    red, green = recipe.stacks().values()
    assert red[0].values["color"] == from_hex("#34b7f0") and green[0].values["color"] == (
        0,
        2,
        0,
        1,
    )
    assert [len(recipe.for_material(name).layers) for name in ("Hull.001", "Glass")] == [2, 1]


def test_every_case_survives_saving(tmp_path):
    for name, layer in cases().items():
        with Outputs() as outputs:
            save_recipe(Recipe((layer,)), tmp_path / "look.json", outputs)
        again = load_recipe(tmp_path / "look.json").stack()
        assert np.array_equal(recolor(probe_pixels(), again), recolor(probe_pixels(), [layer])), (
            name
        )


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace('"paint": {', '" Paint": {').encode(),
        lambda text: ("\r\n\r\n  " + text.replace("\n", "  \r\n\r\n")).encode(),
        lambda text: (
            text.replace("#34b7f0", " #34B7F0 ")
            .replace("tint", "Tint ")
            .replace("method", "METHOD")
            .encode()
        ),
    ],
)
def test_files_as_people_save_them(tmp_path, resave):
    (tmp_path / "look.json").write_bytes(resave(json.dumps(EXAMPLE, indent=2)))
    assert load_recipe(tmp_path / "look.json") == parse_recipe(EXAMPLE)


def test_paths_count_from_the_recipe(tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "gray.hex").write_text("808080\nffffff\n")
    layers = [
        {"method": "gradient", "ramp": "art\\gray.hex"},
        {"method": "palettize", "palette": "art/gray.hex"},
    ]
    (tmp_path / "look.json").write_text(json.dumps({"layers": layers}))
    gradient, palettize = load_recipe(tmp_path / "look.json").layers
    assert gradient.values["ramp"].colors[0][0] == pytest.approx(0.21586, abs=1e-5)
    assert len(palettize.values["palette"]) == 2


@pytest.mark.parametrize(
    ("document", "complaint"),
    [
        ({"layer": []}, "unknown key 'layer'; did you mean 'layers'"),
        ({"format": 3, "novelty": 1}, "format 3; update Colorway"),
        (
            {"layers": [{"method": "gradeint"}]},
            "layer 1: unknown method 'gradeint'; did you mean 'gradient'",
        ),
        ({"layers": [{"method": "tint", "colour": "#fff000"}]}, "did you mean 'color'"),
        ({"layers": [{"method": "tint", "color": "red"}]}, "'color': 'red' is not a color"),
        ({"layers": [{"method": "tint", "strength": 2}]}, "'strength': 2 is outside 0 to 1"),
        ({"layers": [{"method": "tint", "limit": "gone.png"}]}, "gone.png"),
        ({"layers": [{"method": "palettize"}]}, "palettize needs 'palette'"),
        (
            {"layers": [{"method": "palettize", "palette": ["#000000"] * 257}]},
            "1 to 256 colors, not 257",
        ),
        (
            {"layers": [{"method": "palette_swap", "from": ["#000000"] * 2, "to": ["#000000"]}]},
            "pair up",
        ),
        ({"layers": [{"method": "tint", "id": "a"}] * 2}, "already has the id 'a'"),
        ({"layers": [{"method": "tint"}] * 257}, "layers, not 257"),
        (
            {**EXAMPLE, "colorways": {"A": {"pain": {}}}},
            "colorway 'A': unknown layer id 'pain'; did you mean 'paint'",
        ),
        ({**EXAMPLE, "colorways": {str(k): {} for k in range(257)}}, "the limit is 256"),
    ],
)
def test_mistakes_are_named(document, complaint):
    with pytest.raises(ColorwayError, match=complaint):
        parse_recipe(document)


@pytest.mark.parametrize(
    "text", ["", "{", "[" * 100000, '{"layers": [], "layers": []}', '{"format": NaN}']
)
def test_broken_files_are_named(tmp_path, text):
    (tmp_path / "look.json").write_text(text)
    with pytest.raises(ColorwayError, match=r"look\.json: "):
        load_recipe(tmp_path / "look.json")


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "#a0b0c0", "none", "hue", "\0", "x.gpl"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["stops", "space", "name"]), inner)
    ),
    max_leaves=8,
)


@settings(max_examples=400)
@given(st.data())
def test_any_value_works_or_is_refused_clearly(data):
    method = data.draw(st.sampled_from(list(METHODS.values())))
    usable = {"palette": ["#000000"], "ramp": ["#000000"], "ramps": [["#000000"]], "swaps": []}
    layer = {name: value for name, value in usable.items() if name in method.params}
    layer |= {
        "method": method.id,
        data.draw(st.sampled_from(["id", "materials", *method.params])): data.draw(JSON),
    }
    try:
        recipe = parse_recipe({"layers": [layer]})
    except ColorwayError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(recolor(np.full((2, 2, 4), 0.5, np.float32), recipe.stack())).all()


def test_locks_and_the_per_object_mode_are_saved_and_checked():
    layer = {"id": "p", "method": "regions", "swaps": [["#ff0000", "#0000ff"]]}
    document = {"format": 1, "layers": [{**layer, "locked": ["#ff0000"]}], "per_object": "random"}
    recipe = parse_recipe(document)
    assert (recipe.layers[0].values["swaps"][0].locked, recipe.per_object) == (True, "random")
    saved = {**layer, "swaps": [{"from": "#ff0000", "to": "#0000ff", "locked": True}]}
    assert recipe_document(recipe, str) == {**document, "format": 2, "layers": [saved]}
    for wrong, cause in (
        ({"layers": [{**layer, "locked": ["#0000ff"]}]}, "'locked' has #0000ff"),
        ({"layers": [{"method": "tint", "locked": []}]}, "unknown key 'locked'"),
        ({"layers": [], "per_object": "randm"}, "did you mean 'random'"),
    ):
        with pytest.raises(ColorwayError, match=cause):
            parse_recipe(wrong)
