"""Draws a pickled dict of jobs with OpenGL, and prints each one's pictures, pickled too."""

import pickle
import re
import sys
from pathlib import Path

import moderngl
import numpy as np

VERTEX = """#version 330 core
out vec2 place;
void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(place * 2.0 - 1.0, 0.0, 1.0);
}
"""


def bind(context, program, unit, name, pixels, filtered, repeats):
    texture = context.texture(pixels.shape[1::-1], 4, pixels.tobytes(), dtype=f"f{pixels.itemsize}")
    if filtered:
        texture.build_mipmaps()
    else:
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
    texture.repeat_x = texture.repeat_y = repeats
    texture.use(unit)
    for uniform in program:  # A translation from HLSL joins the names of texture and sampler.
        if re.match(f"{name}$|SPIRV_Cross_Combined{name}", uniform):
            program[uniform] = unit


def draw(context, shader, textures, size, given, uniforms=None):
    program = context.program(vertex_shader=VERTEX, fragment_shader=shader)
    for unit, (name, texture) in enumerate(textures.items()):
        bind(context, program, unit, name, *texture)
    for name, value in (uniforms or {}).items():
        program[name] = value
    target = context.simple_framebuffer(size)
    target.use()
    for numbers in given:
        for name in program:
            if name.endswith("given"):
                program[name] = numbers
        target.clear()
        context.vertex_array(program, []).render(vertices=3)
        yield np.frombuffer(target.read(components=4), np.uint8).reshape(*size[::-1], 4)[::-1]


def main():
    try:
        context = moderngl.create_context(standalone=True, backend="egl")
    except Exception:  # moderngl raises nothing more exact.
        sys.exit(3)
    jobs = pickle.loads(Path(sys.argv[1]).read_bytes())
    pickle.dump({key: list(draw(context, **job)) for key, job in jobs.items()}, sys.stdout.buffer)


if __name__ == "__main__":
    main()
