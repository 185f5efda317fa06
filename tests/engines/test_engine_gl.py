"""The GLSL and HLSL exports, drawn by OpenGL. That has a process of its own, apart from bpy."""

import numpy as np
import pytest
from cases import SIDE
from colorway.addon.engines import as_uv, as_vertex_color
from colorway.addon.files.file_names import safe_name
from engine_cases import AWKWARD, PART_NUMBERS, TOLERANCE, fringe_test, gap, materials, two_codes
from gl_drawing import draw, draw_glsl_exports, glsl_program
from hlsl_drawing import HLSL_START, compiled_hlsl, hlsl_job, run, tool
from laying_cases import laid_materials

ALL = materials()
LAID = laid_materials()

GIVEN = {
    "number": lambda k, n: (k, n, 0, 0),
    "vertex_color": as_vertex_color,
    "uv": lambda *numbers: (*as_uv(*numbers), 0, 0),
}


def glsl_job(material, folder, pick="number", version="330 core"):
    return glsl_program(material.export("glsl").files, folder, pick, version)


def drawn_by(job_of, folder):
    def job(material, given, pick="number", **more):
        size = material.source.pixels.shape[1::-1]
        return {**job_of(material, folder, pick), "size": size, "given": given, **more}

    jobs = {
        name: job(material, [(k, 0, 0, 0) for k in range(len(material.stacks))])
        for name, material in ALL.items()
    }
    jobs |= {pick: job(ALL["object"], [GIVEN[pick](1, 3)], pick) for pick in GIVEN}
    for pick, given in GIVEN.items():
        numbers = [(1, k, 0, 0) if pick == "number" else given(1, 9, k) for k in PART_NUMBERS]
        jobs["parts", pick] = job(ALL["parts"], numbers, pick)
    for material in (fringe_test(), two_codes(True), two_codes(False)):
        jobs[material.name] = job(material, [(0, 0, 0, 0)], size=(17, 2))
    for name, case in LAID.items():
        jobs["laid", name] = job(case.material, [(0, 0, 0, 0)], size=case.expected.shape[1::-1])
    jobs["outside"] = job(ALL["stack"], [(-4, 0, 0, 0), (99, 0, 0, 0)])
    return draw(jobs, folder)


@pytest.fixture(scope="module", params=[glsl_job, hlsl_job], ids=["glsl", "hlsl"])
def drawn(request, tmp_path_factory):
    return drawn_by(request.param, tmp_path_factory.mktemp("gl"))


@pytest.mark.parametrize("name", ALL)
def test_every_colorway_matches_the_bake(drawn, name):
    assert len(drawn[name]) == len(ALL[name].stacks)
    for k, picture in enumerate(drawn[name]):
        assert gap(picture, ALL[name].baked(k)) <= TOLERANCE, list(ALL[name].stacks)[k]


@pytest.mark.parametrize("pick", GIVEN)
def test_the_numbers_of_an_instance_or_a_mesh(drawn, pick):
    assert gap(drawn[pick][0], ALL["object"].baked(1, layer1_index=3)) <= TOLERANCE


@pytest.mark.parametrize("pick", GIVEN)
def test_parts_that_share_texels_differ(drawn, pick):
    for picture, part in zip(drawn["parts", pick], PART_NUMBERS, strict=True):
        assert gap(picture, ALL["parts"].baked(1, layer1_face=part)) <= TOLERANCE
    assert len({picture.tobytes() for picture in drawn["parts", pick]}) == len(PART_NUMBERS)


@pytest.mark.parametrize("name", LAID)
def test_the_texture_lies_as_it_does_in_blender(drawn, name):
    picture, expected = drawn["laid", name][0], LAID[name].expected
    # GLSL discards what is cut off, and Unity leaves that to Alpha Clipping.
    shown = expected[..., 3] >= (LAID[name].laying.cutoff > 0)
    assert gap(picture[shown], expected[shown]) <= TOLERANCE
    assert not picture[~shown, 3].any()


def test_several_exports_are_drawn_from_their_files_alone():
    cutout = LAID["cutoff"]
    exports = [each.export("glsl").files for each in (cutout.material, ALL["object"])]
    first, second = draw_glsl_exports(exports, (SIDE, SIDE))
    assert gap(first, cutout.expected * (cutout.expected[..., 3:] > 0)) <= TOLERANCE
    assert gap(second, ALL["object"].baked(0)) <= TOLERANCE


def test_a_number_out_of_range_takes_the_nearest_colorway(drawn):
    for picture, k in zip(drawn["outside"], (0, -1), strict=True):
        assert gap(picture, ALL["stack"].baked(k)) <= TOLERANCE


@pytest.mark.parametrize("name", ["fringe", "codes True"])
def test_red_and_blue_texels_blend_in_linear_light_with_no_third_color(drawn, name):
    assert gap(drawn[name][0][0, 8], np.array([188, 0, 188, 255])) <= TOLERANCE


def test_codes_are_not_filtered(drawn):
    assert set(map(tuple, drawn["codes False"][0][0])) == {(255, 0, 0, 255), (0, 0, 255, 255)}


def test_a_game_can_set_the_offset(tmp_path):
    material = ALL["cycling"]
    job = glsl_job(material, tmp_path) | {"size": (24, 24), "given": [(1, 0, 0, 0)]}
    pictures = draw({"": job | {"uniforms": {"layer1_offset": 4.0}}}, tmp_path)[""]
    assert gap(pictures[0], material.baked(1, layer1_offset=4)) <= TOLERANCE


@pytest.mark.parametrize("name", [*ALL, "cutoff"])
def test_the_glsl_compiles_for_opengl_es(name, tmp_path):
    material = ALL.get(name) or LAID[name].material
    (tmp_path / "main.frag").write_text(glsl_job(material, tmp_path, version="300 es")["shader"])
    assert "WARNING" not in run(tool("glslangValidator"), tmp_path / "main.frag")


@pytest.mark.parametrize("name", ALL)
def test_the_hlsl_compiles(name, tmp_path):
    assert compiled_hlsl(ALL[name], tmp_path)[0].stat().st_size


def test_one_graph_can_hold_several_exports(tmp_path):
    names = ("tint", "stack", AWKWARD)
    texts = [ALL[name].export("unity").files[f"{safe_name(name)}.hlsl"].decode() for name in names]
    main = "float4 main() : SV_Target { return 0; }"
    (tmp_path / "main.hlsl").write_text(HLSL_START + "".join(texts * 2) + main)
    options = ["-D", "-V", "-S", "frag", "-e", "main", "-o", tmp_path / "main.spv"]
    assert "ERROR" not in run(tool("glslangValidator"), *options, tmp_path / "main.hlsl")
