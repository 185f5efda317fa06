"""Unity's export as a job for `gl_drawing.draw`, by way of glslang and SPIRV-Cross."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from colorway.addon.files.file_names import safe_name
from colorway.addon.files.images import read_image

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
    {call}
    return float4(color, alpha);
}}
"""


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


def compiled_hlsl(material, folder, pick="number", finish=False):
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
    inputs = f"{', '.join(files)}, uv, number" + ", gradient" * ("_number (Float)" in readme)
    call = f"{name}_float({inputs}, color, alpha);"
    if finish:
        call += f"{name}Finish_float({inputs}, color.r, color.g, color.b); color.r = 1 - color.r;"
    main = HLSL_MAIN.format(
        built="".join(map(HLSL_BUILD.format, files)),
        decode=decode[pick],
        call=call,
    )
    code = (folder / f"{safe_name(material.name)}.hlsl").read_text("ascii")
    declared = "".join(map(HLSL_TEXTURE.format, files))
    (folder / "main.hlsl").write_text(HLSL_START + code + declared + main)
    options = ["-D", "-V", "-S", "frag", "-e", "main", "--auto-map-bindings"]
    run(tool("glslangValidator"), *options, "-o", folder / "main.spv", folder / "main.hlsl")
    return folder / "main.spv", files


def hlsl_job(material, folder, pick="number", finish=False):
    binary, files = compiled_hlsl(material, folder, pick, finish)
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
