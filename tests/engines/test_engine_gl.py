"""The GLSL and HLSL exports, drawn by OpenGL. That has a process of its own, apart from bpy."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from cases import SIDE
from colorway.addon.engines import as_uv, as_vertex_color
from colorway.addon.files.file_names import safe_name
from colorway.addon.files.images import read_image
from engine_cases import AWKWARD, PART_NUMBERS, TOLERANCE, fringe_test, gap, materials, two_codes
from gl_drawing import draw, draw_glsl_exports, glsl_program
from laying_cases import laid_materials

ALL = materials()
LAID = laid_materials()

# The members of Shader Graph's type that the export uses.
HLSL_START = """
#define UNITY_COLORSPACE_GAMMA
struct UnityTexture2D { Texture2D tex; SamplerState samplerstate; };
"""
HLSL_TEXTURE = "Texture2D {0}_texture; SamplerState {0}_sampler;\n"
HLSL_BUILD = "UnityTexture2D {0}; {0}.tex = {0}_texture; {0}.samplerstate = {0}_sampler;\n"
HLSL_MAIN = """
float4 given;
float4 main(float2 uv : TEXCOORD0) : SV_Target {{
    {built}
    float number = given.x, gradient = given.y, alpha;
    float3 color;
    {decode}
    {name}_float({textures}, uv, number{feeds}, color, alpha);
    return float4(color, alpha);
}}
"""
FED = ("object", "random", "parts")
GIVEN = {
    "number": lambda k, n: (k, n, 0, 0),
    "vertex_color": as_vertex_color,
    "uv": lambda *numbers: (*as_uv(*numbers), 0, 0),
}


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def written(material, engine, folder):
    for name, content in material.export(engine).files.items():
        (folder / name).write_bytes(content)
    return (folder / f"{safe_name(material.name)}_readme.txt").read_text("utf-8")


def glsl_job(material, folder, pick="number", version="330 core"):
    return glsl_program(material.export("glsl").files, folder, pick, version)


def compiled_hlsl(material, folder, pick="number"):
    """A pixel shader that calls the node as the export's own instructions say."""
    readme = written(material, "unity", folder)
    name = re.search(r"Name to (\w+)", readme)[1]
    files = dict(re.findall(r"(\w+) \(Texture 2D\): (.+)", readme))
    decode = {
        "number": "",
        "vertex_color": f"{name}FromVertexColor_float(given, number, gradient);",
        "uv": f"{name}FromUV_float(given.xy, number, gradient);",
    }
    if material.name == "parts" and pick != "number":
        node = "UV_float(given.xy" if pick == "uv" else "VertexColor_float(given"
        decode[pick] += f"{name}PartFrom{node}, gradient);"
    main = HLSL_MAIN.format(
        built="".join(map(HLSL_BUILD.format, files)),
        decode=decode[pick],
        name=name,
        textures=", ".join(files),
        feeds=", gradient" * (material.name in FED),
    )
    code = (folder / f"{safe_name(material.name)}.hlsl").read_text("ascii")
    declared = "".join(map(HLSL_TEXTURE.format, files))
    (folder / "main.hlsl").write_text(HLSL_START + code + declared + main)
    options = ["-D", "-V", "-S", "frag", "-e", "main", "--auto-map-bindings"]
    run(tool("glslangValidator"), *options, "-o", folder / "main.spv", folder / "main.hlsl")
    return folder / "main.spv", files


def hlsl_job(material, folder, pick="number"):
    binary, files = compiled_hlsl(material, folder, pick)
    options = ["--version", "330", "--no-420pack-extension", "--glsl-emit-ubo-as-plain-uniforms"]
    options += ["--rename-interface-variable", "in", "0", "place"]
    textures = {}
    for input, file in files.items():
        meta = (folder / f"{file}.meta").read_text()
        sampler = "filterMode: 1" in meta, "wrapU: 0\n    wrapV: 0" in meta
        # Unity puts the bottom row first.
        textures[f"{input}_texture"] = unity_pixels(folder / file)[::-1], *sampler
    return {"shader": run(tool("spirv-cross"), binary, *options), "textures": textures}


def unity_pixels(path):
    if path.suffix == ".png":
        return read_image(path)
    pixels = read_image(path)  # This divides by alpha, which an engine does not.
    pixels[..., :3] *= np.where(pixels[..., 3:] > 0, pixels[..., 3:], 1)
    return pixels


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
