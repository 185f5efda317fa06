"""Draws exported shaders with OpenGL. That has a process of its own, apart from bpy."""

import pickle
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from colorway.addon.files.images import read_image

NO_CONTEXT = 3
MAIN = """
uniform vec4 given;
in vec2 place;
out vec4 fragment;
void main() {
    ivec2 numbers = %s;
    fragment = colorway_encoded(colorway_color(vec2(place.x, 1.0 - place.y), numbers.x%s));
}
"""
NUMBERS = {
    "number": "ivec2(given.xy)",
    "vertex_color": "colorway_from_vertex_color(given)",
    "uv": "colorway_from_uv(given.xy)",
}
PARTS = {
    "number": "numbers.y",
    "vertex_color": "colorway_part_from_vertex_color(given)",
    "uv": "colorway_part_from_uv(given.xy)",
}


def draw_glsl_exports(exports, size, colorway=0, given=None, finish=False):
    """Each export's files, drawn on a quad with UV from 0 to 1. `size` is (width, height).

    The pictures are sRGB bytes with straight alpha, top row first. What is discarded is all zeros.
    `given` is a vertex color that carries the numbers instead. With `finish`, the pictures hold
    roughness, metallic and coat.
    """
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shot = {"size": size, "given": [given or (colorway, 0, 0, 0)]}
        pick = "vertex_color" if given else "number"
        jobs = {
            k: glsl_program(files, folder, pick, finish=finish) | shot
            for k, files in enumerate(exports)
        }
        return [pictures[0] for pictures in draw(jobs, folder).values()]


def glsl_program(files, folder, pick="number", version="330 core", finish=False):
    """Loads the textures, and calls the function, as the export's own instructions say."""
    (stem,) = (name.removesuffix(".glsl") for name in files if name.endswith(".glsl"))
    readme = files[f"{stem}_readme.txt"].decode()
    rows = re.findall(r"(\w+): (.+), (\d+) x (\d+), GL_(\w+), GL_(\w+), GL_(\w+)", readme)
    textures = {}
    for sampler, file, width, height, kind, filter, wrap in rows:
        if kind == "RGBA8":
            (folder / file).write_bytes(files[file])
            pixels = read_image(folder / file)
        else:
            pixels = np.frombuffer(files[file], {"RGBA16F": "<f2", "RGBA32F": "<f4"}[kind])
        pixels = pixels.reshape(int(height), int(width), 4)
        textures[sampler] = pixels, filter != "NEAREST", wrap == "REPEAT"
    feeds = re.search(r"colorway_color\(uv, colorway(.*)\)\);", readme)[1].split(", ")[1:]
    values = (PARTS[pick] if feed.endswith("_face") else "numbers.y" for feed in feeds)
    main = MAIN % (NUMBERS[pick], "".join(f", {value}" for value in values))
    if finish:
        main = main.replace("colorway_color", "colorway_finish")
        main = re.sub(r"colorway_encoded\((.*)\);", r"vec4(\1, 1.0);", main)
    code = files[f"{stem}.glsl"].decode("ascii")
    return {"shader": f"#version {version}\n{code}{main}", "textures": textures}


def draw(jobs, folder):
    """The pictures of each job, by its key. A job is the arguments of `gl_process.draw`."""
    pytest.importorskip("moderngl")
    (folder / "jobs").write_bytes(pickle.dumps(jobs))
    command = [sys.executable, Path(__file__).with_name("gl_process.py"), folder / "jobs"]
    done = subprocess.run(command, capture_output=True)
    if done.returncode == NO_CONTEXT:
        pytest.skip("no OpenGL context through EGL")
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)
