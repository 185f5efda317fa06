"""`colorway generate` on a picture, and the generator's guesses about a model."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from colorway.addon import parts
from colorway.addon.choices import GENERATE_SOURCES
from colorway.addon.cli import main
from colorway.addon.color.colors import from_hex, to_hex
from colorway.addon.generate import coverage
from colorway.addon.generate.proposing import Brief, propose
from colorway.addon.generate.ready_lists import ready_list
from colorway.addon.generate.sources import ColorSource, read_colors
from colorway.addon.generate.subjects import Subject
from colorway.addon.methods import regions
from colorway.addon.stack.swatches import Swatch
from generating import (
    BRAND,
    COLLAR,
    LOGO,
    SOLE,
    UPPER,
    generated,
    least_distance,
    oklab,
    shoe,
    write_gpl,
)
from made_models import box
from PIL import Image


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(shoe()).save("shoe.png")
    write_gpl("brand.gpl")


def look(**by_color):
    swaps = [{"from": k, **by_color.get(name, {})} for name, k in SWATCHES.items()]
    Path("look.json").write_text(
        json.dumps({"layers": [{"id": "a", "method": "regions", "swaps": swaps}]})
    )
    return "--recipe", "look.json"


SWATCHES = {"upper": UPPER, "sole": SOLE, "collar": COLLAR, "logo": LOGO}


def test_a_palette_gives_only_its_colors_with_their_names():
    made = generated("brand.gpl", 5)
    assert sorted(made) == sorted(BRAND.values())  # Each is on the gray upper once.
    for name, swaps in made.items():
        assert swaps[UPPER]["to_name"] == name
        assert all(BRAND[swap["to"]] == swap["to_name"] for swap in swaps.values())


@pytest.mark.parametrize("source", ["brand.gpl", *GENERATE_SOURCES])
def test_colorways_are_far_apart_and_the_logo_reads(source):
    made = generated(source, 16)
    assert len(made) == 16 and least_distance() > 4
    assert (
        min(np.linalg.norm(oklab(k[LOGO]["to"]) - oklab(k[UPPER]["to"])) for k in made.values())
        > 12
    )


def test_the_seed_decides():
    first, again, other = (generated("random", 3, "--seed", k) for k in ("7", "7", "-8"))
    assert first == again != other


@pytest.mark.parametrize(
    ("source", "turns"), [("tonal", [0]), ("complementary", [0, 180]), ("triad", [0, 120, 240])]
)
def test_a_harmony_keeps_to_its_hues(source, turns):
    for swaps in generated(source, 6).values():
        tints = [complex(*oklab(swap["to"])[1:]) for swap in swaps.values()]
        first, *others = (tint for tint in tints if abs(tint) > 4)
        for tint in others:
            assert min(abs(np.angle(tint / first / np.exp(1j * np.radians(turns)), deg=True))) < 25


def test_hues_go_all_around():
    hues = [
        np.angle(complex(*oklab(k[UPPER]["to"])[1:]), deg=True)
        for k in generated("hues", 6).values()
    ]
    assert np.allclose(np.diff(hues) % 360, 60, atol=20)


def test_each_choice_is_kept_to():
    listed = ["#000080", {"color": "#ffff00", "name": "Sun"}]
    given = look(sole={"locked": True}, collar={"choice": {"same_as": 3}}, logo={"choice": listed})
    made = generated("random", 8, *given).values()
    assert all("to" not in k[SOLE] and k[COLLAR]["to"] == k[LOGO]["to"] for k in made)
    assert {(k[LOGO]["to"], k[LOGO].get("to_name")) for k in made} == {
        ("#000080", None),
        ("#ffff00", "Sun"),
    }
    woods = {to_hex(each.color) for each in ready_list("wood")}
    assert {
        k[SOLE]["to"] for k in generated("brand.gpl", 4, *look(sole={"choice": "wood"})).values()
    } <= woods


def test_with_all_else_locked_the_logo_alone_varies():
    given = look(**{name: {"locked": True} for name in ("upper", "sole", "collar")})
    assert len({k[LOGO]["to"] for k in generated("brand.gpl", 3, *given).values()}) == 3


def test_a_looks_own_colorways_stay():
    first = generated("brand.gpl", 2)
    Path("made.json").rename("first.json")
    both = generated("brand.gpl", 2, "--recipe", "first.json")
    assert len(both) == 4 and list(both.items())[:2] == list(first.items()) and least_distance() > 4


def test_one_color_gives_what_it_can_and_says_so(capsys):
    made = generated(write_gpl("one.gpl", {"#e4572e": "Ember"}), 16)
    assert 1 < len(made) < 16 and least_distance() > 4
    assert {swap.get("to") for k in made.values() for swap in k.values()} == {"#e4572e", None}
    assert f"Made {len(made)} of 16" in capsys.readouterr().err


def test_a_palette_color_near_the_textures_own_is_still_offered():
    Image.new("RGB", (8, 8), "#e8e8e8").save("shoe.png")
    assert sorted(generated("brand.gpl", 5)) == sorted(BRAND.values())


def test_a_color_book():
    codes = np.random.default_rng(1).choice(1 << 24, 5000, replace=False)
    book = {f"#{code:06x}": f"Ink {k}-C" for k, code in enumerate(codes)}
    made = generated(write_gpl("book.gpl", book), 20).values()
    assert len(made) == 20 and all(book[s["to"]] == s["to_name"] for k in made for s in k.values())


def test_a_photo_gives_its_large_colors_and_its_small_bright_one():
    photo = np.zeros((300, 400, 3))
    photo[:150], photo[150:], photo[200:220, 50:80] = (120, 160, 200), (60, 80, 50), (240, 60, 30)
    photo += np.random.default_rng(0).normal(0, 5, photo.shape)
    Image.fromarray(photo.clip(0, 255).astype(np.uint8)).save("photo.jpg")
    found = np.array([oklab(to_hex(each.color)) for each in read_colors(Path("photo.jpg"))])
    for wanted in ("#78a0c8", "#3c5032", "#f03c1e"):
        assert np.linalg.norm(found - oklab(wanted), axis=1).min() < 4
    assert len(generated("photo.jpg", 4)) == 4


def test_a_sheet_of_many_swatches_is_no_photo():
    cells = np.random.default_rng(0).integers(0, 256, (10, 12, 3), np.uint8)
    Image.fromarray(cells.repeat(5, 0).repeat(5, 1)).save("sheet.png")
    found = [to_hex(each.color) for each in read_colors(Path("sheet.png"))]
    assert found == ["#" + bytes(cell).hex() for cell in cells.reshape(-1, 3)]


@pytest.mark.parametrize(
    "lay_out", [lambda k: k, lambda k: k.swapaxes(0, 1).repeat(4, 0).repeat(3, 1)]
)
def test_a_key_row_gives_a_colorway_for_each_other_row(lay_out):
    rows = [[LOGO, UPPER, SOLE], ["#000000", "#1b2c52", SOLE], ["#ffffff", "#cf2a27", "#101010"]]
    cells = np.array([[list(bytes.fromhex(k[1:])) for k in row] for row in rows], np.uint8)
    Image.fromarray(lay_out(cells)).save("rows.png")
    assert main(["generate", "shoe.png", "--from", "rows.png", "-o", "made.json"]) == 0
    recipe = json.loads(Path("made.json").read_text())
    assert recipe["layers"][0]["from"] == rows[0]
    assert recipe["colorways"] == {
        "Navy": {"palette": {"to": rows[1]}},
        "Red": {"palette": {"to": rows[2]}},
    }


def test_a_layer_without_swatches_takes_the_colors():
    Path("look.json").write_text('{"layers": [{"id": "a", "method": "tint", "color": "#ff00ff"}]}')
    assert (
        main(
            [
                "generate",
                "shoe.png",
                "--recipe",
                "look.json",
                "--from",
                "brand.gpl",
                "--count",
                "5",
                "-o",
                "a.json",
            ]
        )
        == 0
    )
    colorways = json.loads(Path("a.json").read_text())["colorways"]
    assert {each["a"]["color"]: name for name, each in colorways.items()} == BRAND


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--from", "triads"], "give a palette file, a photo, random"),
        (["--from", "none.gpl"], "none.gpl: cannot be read"),
        (["--from", "hues", "--count", "999"], "the limit is 256"),
        (["--from", "hues", "--recipe", "look.json"], "all swatches are locked"),
    ],
)
def test_a_refusal_names_the_cause(more, message, capsys):
    look(**{name: {"locked": True} for name in SWATCHES})
    assert main(["generate", "shoe.png", *more, "-o", "made.json"]) == 1
    assert message in capsys.readouterr().err and not Path("made.json").exists()


def test_the_palette_is_never_replaced():
    Path("brand.json").write_text('["#e4572e", "#172a46"]')
    assert main(["generate", "shoe.png", "--from", "brand.json", "-o", "brand.json"]) == 1
    assert Path("brand.json").read_text() == '["#e4572e", "#172a46"]'


def boxes(*rows):
    """A subject from (object's name, color, center, size), with a paint for each."""
    pieces = [
        box(
            np.array(center),
            size,
            factor=from_hex(color)[:3],
            object_name=name,
            object_number=k,
            material_number=k,
        )
        for k, (name, color, center, size) in enumerate(rows)
    ]
    layer = regions.METHOD.layer(
        {"swaps": [Swatch(k, from_hex(row[1])) for k, row in enumerate(rows)]}
    )
    analysis = parts.analyze(parts.Model(pieces))
    return Subject(
        layer, coverage.of_model(analysis, layer.values, np.zeros(len(analysis.samples.keys)), {})
    )


def colors_of(subject, brief):
    return [
        [k.new and to_hex(k.new) for k in each.values[0]["swaps"]]
        for each in propose([subject], brief)
    ]


def test_a_gray_sofa_changes_and_its_wooden_feet_stay():
    sofa = boxes(
        ("A", "#8a5a30", (0, 0, 0.1), (0.4, 0.4, 0.2)), ("B", "#909090", (0, 0, 0.7), (2, 1, 1))
    )
    assert sofa.coverage.contacts[0, 1] > 0 and sofa.coverage.areas[1] > 0.9
    feet, seats = zip(*colors_of(sofa, Brief(ColorSource("random"), 6)), strict=True)
    assert set(feet) == {None} and len(set(seats) - {None}) == 6


def test_a_crowd_has_natural_skin_and_hair_and_its_own_eyes():
    person = boxes(
        ("Shirt", "#4f6f86", (0, 0, 1), (1, 0.6, 2)),
        ("Head", "#f6c09c", (0, 0, 2.3), (0.6, 0.6, 0.6)),
        ("Hair", "#3060ff", (0, 0, 2.7), (0.7, 0.7, 0.2)),
        ("Dots", "#101010", (0, -0.3, 2.4), (0.3, 0.05, 0.1)),
    )
    shirts, skins, hair, eyes = map(
        set, zip(*colors_of(person, Brief(ColorSource("random"), 20, crowd=True)), strict=True)
    )
    assert len(shirts) == 20 and eyes == {None}
    for found, kind in ((skins, "skin"), (hair, "hair")):
        assert len(found) > 4 and found <= {to_hex(each.color) for each in ready_list(kind)}
    assert {row[1] for row in colors_of(person, Brief(ColorSource("random"), 4))} == {None}


def test_a_locked_part_stays_when_its_paint_changes():
    paint, clicks = Swatch(0, from_hex(LOGO)), parts.Clicks(((0, 0),))
    part = Swatch(1, from_hex(LOGO), clicks=clicks, paint=0)
    for swatches, wanted in (
        ((paint, replace(part, locked=True)), LOGO),
        ((replace(paint, locked=True), part, Swatch(2, from_hex(UPPER))), None),
    ):
        subject = Subject(regions.METHOD.layer({"swaps": swatches}))
        assert {row[1] for row in colors_of(subject, Brief(ColorSource("random"), 3))} == {wanted}
