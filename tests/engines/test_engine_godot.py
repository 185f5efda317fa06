"""Exports imported into a real Godot project and drawn there, all in one run."""

import base64
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from cases import SIDE
from colorway.addon.choices import PICKS
from colorway.addon.color.pixels import convert
from colorway.addon.engines import Laying, as_uv, as_vertex_color
from colorway.addon.engines.plan import make_plan
from colorway.addon.engines.sprites import PlacedLayer, SpriteLayout
from colorway.addon.files.file_names import safe_name
from colorway.addon.files.images import encode_image
from colorway.addon.stack.recolor import Source
from engine_cases import (
    AWKWARD,
    PART_NUMBERS,
    TOLERANCE,
    fringe_test,
    gap,
    materials,
    two_codes,
    with_parts,
)
from engine_finish_cases import finished_materials
from laying_cases import laid_materials

pytestmark = pytest.mark.window

HERE = Path(__file__).resolve().parent
VIRTUAL_SCREEN = HERE.parents[2] / "shared" / "tools" / "blender-gui"
RENDERER = os.environ.get("COLORWAY_GODOT_RENDERER", "gl_compatibility")
FOLDER = "some/nested folder"
ALL = materials()
LAID = laid_materials()
FINISHED = finished_materials()
ON_SCREEN = ("palettize", "stack", "cycling", "parts")
NUMBERS = [(0, 3), (1, 0), (1, 7), (0, 255)]  # Each a colorway and a gradient.
CROWD = 300
TEAM = {"colorway": 1, "layer1_index_number": 2}
TINTS = [(0.5, 0.5, 0.5, 1), (0, 1, 0.5, 1)]


class Drawn(NamedTuple):
    pictures: list
    draw_calls: int
    textures: dict


class Project:
    def __init__(self, root):
        self.root, self.shots = root, {}
        (root / FOLDER).mkdir(parents=True)
        (root / "out").mkdir()
        (root / "project.godot").write_text("config_version=5\n")
        shutil.copy(HERE / "engine_draw.gd", root)

    def shoot(self, key, material, use, /, instances=None, size=None, **more):
        stem = safe_name(material.name)
        if not (self.root / FOLDER / f"{stem}_3d.tres").exists():
            for name, content in material.export("godot").files.items():
                (self.root / FOLDER / name).write_bytes(content)
        kind = "png" if material.source.pixels.dtype == np.uint8 else "exr"
        # A viewport is at least two pixels a side.
        height, width = size or np.maximum(material.source.pixels.shape[:2], 2).tolist()
        self.shots[key] = {
            "use": use,
            "material": f"res://{FOLDER}/{stem}_{use}.tres",
            "texture": f"res://{FOLDER}/{stem}_source.{kind}",
            "width": width,
            "height": height,
            "instances": instances
            or [{"set": {"colorway": k}} for k in range(len(material.stacks))],
            "parameters": {},
            "inspect": [],
            **more,
        }

    def picture(self, name, pixels):
        """A PNG that is imported as an export's source is."""
        (self.root / name).write_bytes(encode_image(pixels))
        shutil.copy(self.root / FOLDER / "indexed_source.png.import", self.root / f"{name}.import")
        return f"res://{name}"

    def draw(self, godot):
        (self.root / "shots.json").write_text(json.dumps(list(self.shots.values())))
        self._run(godot, "--headless", "--import")
        options = ["--rendering-method", RENDERER, "--audio-driver", "Dummy"]
        self._run(godot, *options, "--script", "engine_draw.gd")
        facts = json.loads((self.root / "out" / "facts.json").read_text())
        return {
            key: Drawn(self._pictures(number, shot), **facts[number])
            for number, (key, shot) in enumerate(self.shots.items())
        }

    def _run(self, godot, *arguments):
        done = subprocess.run(
            [*godot, "--path", ".", *arguments],
            cwd=self.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=1200,
        )
        # Godot only prints a shader's errors, and carries on.
        assert done.returncode == 0 and "ERROR" not in done.stdout, done.stdout[-6000:]

    def _pictures(self, number, shot):
        kind = np.float32 if shot["parameters"].get("hdr_2d") else np.uint8
        pixels = np.fromfile(self.root / "out" / str(number), kind).reshape(shot["height"], -1, 4)
        return np.hsplit(convert(pixels, np.uint8), len(shot["instances"]))


def _as_screen(material):
    """Opaque and larger: the Compatibility renderer cannot read back a very small viewport."""
    pixels = np.tile(ALL["tint"].source.pixels, (2, 2, 1))
    pixels[..., 3] = 255
    pixels[:4] = ALL["parts"].source.pixels[:4]
    by_color = {name: [k.without_derived() for k in v] for name, v in material.stacks.items()}
    return replace(material, source=Source(pixels), stacks=by_color)


def _picking(pick):
    return replace(ALL["object"], name=pick, options={"pick": pick})


def _laid(name, **laying):
    return replace(ALL["tint"], name=name, options={"laying": Laying(**laying)})


def _set_up_layings(project):
    for name, case in LAID.items():
        project.shoot(("laid", name), case.material, "3d", [{}], case.expected.shape[:2])
    project.shoot("laid sprite", _laid("sprite", mapping=((2, 0, 0.3), (0, 3, 0))), "2d", [{}])
    project.shoot("second map", _laid("second map", uv_index=1), "3d", [{"turned_uv2": True}])
    for sides in (False, True):
        material = _laid(f"two-sided {sides}", two_sided=sides)
        project.shoot(material.name, material, "3d", [{}, {"from_behind": True}])


def _set_up_parts(project):
    colors = [{"color": as_vertex_color(1, 9, k), "set": {"colorway": 1}} for k in PART_NUMBERS]
    uvs = [{"uv": as_uv(1, 9, k)} for k in PART_NUMBERS]
    for pick, meshes in (("instance", colors), ("vertex_color", colors), ("uv", uvs)):
        project.shoot(("parts", pick), with_parts(f"parts by {pick}", pick=pick), "3d", meshes)


def _set_up_2d_nodes(project):
    for pick in PICKS:
        sprite = {"region": (1, 2)} if pick == "uv" else {"set": TEAM}
        sprites = [sprite | {"parent_modulate": tint} for tint in TINTS]
        project.shoot(("tinted", pick), _picking(pick), "2d", sprites)
    large = replace(_as_screen(ALL["object"]), name="large")
    project.shoot("grouped", large, "2d", [{"set": TEAM, "grouped": True}])
    tiles = {"material": f"res://{FOLDER}/parts_2d.tres", "parameters": {"material_colorway": 1}}
    project.shoot("tiles", ALL["parts"], "tiles", [{}], **tiles)


def _set_up_layered_sprite(project):
    """Three layers from the corners of the sheet: one hidden, and one mirrored. Names clash."""
    layers = (
        PlacedLayer(AWKWARD, (0, 0, 4, 3), (1, 2), (1, 0), (0, 1), 3, True),
        PlacedLayer("a.b", (0, 0, 8, 8), (0, 0), (1, 0), (0, 1), 0, False),
        PlacedLayer("a@b", (5, 6, 2, 4), (8, 0), (-1, 0), (0, 1), 1, True),
    )
    layouts = [SpriteLayout(AWKWARD, (8, 8), 1, layers)]
    material = replace(ALL["object"], name="moth", options={"sprites": layouts})
    (scene,) = (name for name in material.export("godot").files if name.endswith(".tscn"))
    more = {"scene": f"res://{FOLDER}/{scene}", "material": f"res://{FOLDER}/moth_2d.tres"}
    project.shoot(
        "layered", material, "scene", [{}, {"colorway": 0, "gradient": 2}], (8, 8), **more
    )
    project.shoot("dimmed", material, "scene", [{"parent_modulate": TINTS[0]}], (8, 8), **more)


def _set_up_finishes(project):
    """The shots are unlit, so each shader shows what it hands to the lighting as its color."""
    shown = "ALBEDO = vec3(ROUGHNESS, METALLIC, CLEARCOAT); METALLIC = 0.0; CLEARCOAT = 0.0;"
    shown += "ALBEDO = OUTPUT_IS_SRGB ? cw_for_compatibility(ALBEDO) : cw_from_srgb_3(ALBEDO);"
    for name, (material, _) in FINISHED.items():
        project.shoot(("finish", name), material, "3d")
        shader = project.root / FOLDER / f"{material.name}_3d.gdshader"
        shader.write_text(shader.read_text().rstrip().removesuffix("}") + shown + "}")
    project.shoot("finished sprite", material, "2d")


def _set_up(project):
    _set_up_finishes(project)
    _set_up_2d_nodes(project)
    _set_up_layered_sprite(project)
    _set_up_parts(project)
    _set_up_layings(project)
    for name, material in ALL.items():
        for use in ("2d", "3d"):
            project.shoot((name, use), material, use)
    backdrop = project.picture("backdrop.png", _as_screen(ALL["tint"]).source.pixels)
    for name in ON_SCREEN:
        for k in range(2):
            more = {"texture": backdrop, "parameters": {"colorway": k}}
            project.shoot(
                (name, "screen", k), ALL[name], "screen", [{}], (2 * SIDE, 2 * SIDE), **more
            )
    fed = [{"set": {"colorway": k, "layer1_index_number": n}} for k, n in NUMBERS]
    colors = [{"color": as_vertex_color(*numbers)} for numbers in NUMBERS]
    for use in ("2d", "3d"):
        project.shoot(("instance", use), ALL["object"], use, fed)
        project.shoot(("offset", use), ALL["cycling"], use, parameters={"layer1_offset": 4.0})
        for material in (two_codes(False), two_codes(True), fringe_test()):
            project.shoot((material.name, use), material, use, size=(2, 17))
    flipped = [{"uv": (u, 1 - v)} for u, v in (as_uv(*numbers) for numbers in NUMBERS)]
    project.shoot(("uv", "3d"), _picking("uv"), "3d", flipped)
    project.shoot(("vertex_color", "3d"), _picking("vertex_color"), "3d", colors)
    crowd = [{"region": numbers} for numbers in NUMBERS] * (CROWD // len(NUMBERS))
    project.shoot(("uv", "2d"), _picking("uv"), "2d", crowd)
    seeds = [{"set": {"layer1_index_number": 1000003 * k}} for k in range(20)]
    project.shoot("seeds", ALL["random"], "2d", seeds)
    project.shoot("hdr", ALL["tint"], "2d", parameters={"hdr_2d": True})
    project.shoot("tinted", ALL["tint"], "2d", [{"modulate": (1, 0.5, 0, 1)}])
    project.shoot("uncorrected", ALL["tint"], "3d", [{}], parameters={"correct_darks": False})
    baked = project.picture("baked.png", ALL["tint"].baked(0))
    project.shoot("standard", ALL["tint"], "3d", [{}], material="", texture=baked)
    paths = [f"res://{FOLDER}/cycling_{end}" for end in ("source.png", "lookup.exr")]
    project.shoot("imported", ALL["cycling"], "3d", inspect=paths)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    if os.environ.get("COLORWAY_GODOT"):
        godot = [os.environ["COLORWAY_GODOT"]]
    elif VIRTUAL_SCREEN.exists():
        godot = [VIRTUAL_SCREEN, "--exec", "godot"]
    else:
        pytest.skip("no Godot: set COLORWAY_GODOT to its executable")
    project = Project(tmp_path_factory.mktemp("godot"))
    _set_up(project)
    return project.draw(godot)


def over_black(material, colorway, use, **fixed):
    """What blending leaves. Godot's other renderers blend 3D in linear light, not in sRGB."""
    return blended(material.baked(colorway, np.float32, **fixed).clip(0, 1), use)


def blended(result, use):
    alpha = result[..., 3:].copy()
    if use == "3d":
        result[..., 3] = 1
    if use == "3d" and RENDERER != "gl_compatibility":
        result[..., :3] *= alpha
        return convert(result, np.uint8)
    result = convert(result, np.uint8)
    result[..., :3] = (result[..., :3] * alpha).round()
    return result


def assert_drawn(picture, expected):
    assert gap(picture, np.broadcast_to(expected, picture.shape)) <= TOLERANCE


@pytest.mark.parametrize("use", ["2d", "3d"])
@pytest.mark.parametrize("name", ALL)
def test_every_colorway_matches_the_bake(drawn, name, use):
    for k, picture in enumerate(drawn[name, use].pictures):
        assert_drawn(picture, over_black(ALL[name], k, use))


@pytest.mark.parametrize("name", LAID)
def test_the_texture_lies_as_it_does_in_blender(drawn, name):
    expected = blended(convert(LAID[name].expected, np.float32), "3d")
    assert_drawn(drawn["laid", name].pictures[0], expected)


def test_a_sprite_is_not_mapped(drawn):
    assert_drawn(drawn["laid sprite"].pictures[0], over_black(ALL["tint"], 0, "2d"))


def test_a_texture_can_lie_on_the_second_uv_map(drawn):
    assert_drawn(drawn["second map"].pictures[0], over_black(ALL["tint"], 0, "3d")[::-1, ::-1])


@pytest.mark.parametrize("sides", [False, True])
def test_only_a_two_sided_material_shows_from_behind(drawn, sides):
    front, back = drawn[f"two-sided {sides}"].pictures
    expected = over_black(ALL["tint"], 0, "3d")
    assert_drawn(front, expected)
    assert_drawn(back, expected[:, ::-1] if sides else np.uint8([0, 0, 0, 255]))


@pytest.mark.parametrize("name", ON_SCREEN)
def test_the_screen_shader_recolors_what_is_behind_it(drawn, name):
    backdrop = _as_screen(ALL[name]).source.pixels
    for k in range(2):
        baked = _as_screen(ALL[name]).baked(k)
        expected = backdrop + (baked - backdrop.astype(float)) * (baked[..., 3:] / 255)
        assert (
            gap(drawn[name, "screen", k].pictures[0][..., :3], expected[..., :3].round())
            <= TOLERANCE
        )


@pytest.mark.parametrize(
    ("pick", "use"),
    [
        ("instance", "2d"),
        ("instance", "3d"),
        ("vertex_color", "3d"),
        ("uv", "2d"),
        ("uv", "3d"),
    ],
)
def test_each_node_has_its_own_colorway_and_gradient(drawn, pick, use):
    for picture, (k, n) in zip(drawn[pick, use].pictures[-4:], NUMBERS, strict=True):
        assert_drawn(picture, over_black(ALL["object"], k, use, layer1_index=n))


@pytest.mark.parametrize("pick", ["instance", "vertex_color", "uv"])
def test_parts_that_share_texels_differ(drawn, pick):
    for picture, part in zip(drawn["parts", pick].pictures, PART_NUMBERS, strict=True):
        assert_drawn(picture, over_black(ALL["parts"], 1, "3d", layer1_face=part))


@pytest.mark.parametrize("name", FINISHED)
def test_each_colorway_has_its_finish(drawn, name):
    for picture, expected in zip(drawn["finish", name].pictures, FINISHED[name][1], strict=True):
        assert gap(picture[..., :3], expected) <= TOLERANCE


def test_a_finish_leaves_a_sprite_as_it_is(drawn):
    assert_drawn(drawn["finished sprite"].pictures[1], over_black(ALL["parts"], 0, "2d"))


def test_sprites_in_different_colorways_are_one_draw_call(drawn):
    assert drawn["blend", "2d"].draw_calls == 1
    assert len(drawn["uv", "2d"].pictures) == CROWD
    assert drawn["uv", "2d"].draw_calls == 1


def test_seeds_reach_every_gradient(drawn):
    options = [over_black(ALL["object"], 0, "2d", layer1_index=n) for n in range(5)]
    gaps = np.array([[gap(picture, o) for o in options] for picture in drawn["seeds"].pictures])
    assert gaps.min(axis=1).max() <= TOLERANCE
    assert set(gaps.argmin(axis=1)) == set(range(5))


@pytest.mark.parametrize("use", ["2d", "3d"])
def test_a_game_can_set_the_offset(drawn, use):
    for k, picture in enumerate(drawn["offset", use].pictures):
        assert_drawn(picture, over_black(ALL["cycling"], k, use, layer1_offset=4))


@pytest.mark.parametrize("use", ["2d", "3d"])
def test_enlarged_codes_show_no_false_color(drawn, use):
    crisp, smooth = (drawn[f"codes {each}", use].pictures[0][0, :, :3] for each in (False, True))
    assert gap(crisp[:8], np.tile([255, 0, 0], (8, 1))) <= TOLERANCE
    assert gap(crisp[9:], np.tile([0, 0, 255], (8, 1))) <= TOLERANCE
    assert smooth[:, 1].max() <= TOLERANCE
    assert gap(smooth[8], np.array([188, 0, 188])) <= TOLERANCE


@pytest.mark.parametrize("use", ["2d", "3d"])
def test_a_filtered_mask_leaves_no_fringe(drawn, use):
    assert gap(drawn["fringe", use].pictures[0][0, 8, :3], np.array([188, 0, 188])) <= TOLERANCE


@pytest.mark.skipif(RENDERER == "gl_compatibility", reason="this renderer has no linear canvas")
def test_a_linear_canvas(drawn):
    expected = ALL["tint"].baked(0)
    solid = expected[..., 3] == 255
    assert gap(drawn["hdr"].pictures[0][solid], expected[solid]) <= TOLERANCE


def test_modulate_still_tints_a_sprite(drawn):
    assert_drawn(drawn["tinted"].pictures[0], over_black(ALL["tint"], 0, "2d") * [1, 0.5, 0, 1])


@pytest.mark.parametrize("pick", PICKS)
def test_a_parents_modulate_tints_a_sprite_and_keeps_its_colorway(drawn, pick):
    for picture, tint in zip(drawn["tinted", pick].pictures, TINTS, strict=True):
        assert_drawn(picture, over_black(ALL["object"], 1, "2d", layer1_index=2) * tint)


def test_tiles_go_by_the_materials_colorway(drawn):
    assert_drawn(drawn["tiles"].pictures[0], over_black(ALL["parts"], 1, "2d"))


def test_a_sprite_in_a_canvas_group_keeps_its_colorway(drawn):
    expected = over_black(_as_screen(ALL["object"]), 1, "2d", layer1_index=2)
    solid = expected[..., 3] == 255
    assert_drawn(drawn["grouped"].pictures[0][solid], expected[solid])


def test_a_layered_sprite_is_a_ready_scene_on_one_material(drawn):
    def expected(colorway, gradient):
        first, last = (
            over_black(ALL["object"], colorway, "2d", layer1_index=n) for n in (gradient, 1)
        )
        picture = np.zeros((8, 8, 4))
        picture[2:5, 1:5], picture[:4, 6:] = first[:3, :4], last[6:10, 6:4:-1]
        return picture

    as_exported, changed = drawn["layered"].pictures
    assert_drawn(as_exported, expected(1, 3))
    assert_drawn(changed, expected(0, 2))
    assert_drawn(drawn["dimmed"].pictures[0], expected(1, 3) * TINTS[0])
    assert drawn["layered"].draw_calls == 1


def test_uncorrected_darks_look_like_a_baked_texture_in_godot(drawn):
    assert gap(drawn["uncorrected"].pictures[0], drawn["standard"].pictures[0]) <= TOLERANCE


def test_importing_keeps_codes_and_tables_exact(drawn):
    material = ALL["cycling"]
    lookup = make_plan("", material.source, material.stacks, "instance", False, False).lookup
    found = {
        Path(path).stem: (mipmaps, np.frombuffer(base64.b64decode(data), np.float32))
        for path, (mipmaps, data) in drawn["imported"].textures.items()
    }
    assert not found["cycling_source"][0] and not found["cycling_lookup"][0]
    assert np.array_equal(
        (found["cycling_source"][1] * 255).round(), material.source.pixels.ravel()
    )
    assert np.array_equal(found["cycling_lookup"][1], lookup.texels.ravel())
