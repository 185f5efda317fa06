"""Plain GLSL: functions to paste into a fragment shader of OpenGL 3.3 or OpenGL ES 3.0."""

from .code import Language, common_parts, each_feed, filled, finish_part, part_steps, source_read
from .plan import ShaderPlan
from .textures import EngineTexture

_LANGUAGE = Language()


def files(plan: ShaderPlan) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    rows = []
    for texture in plan.textures:
        name, content = _file(texture, plan.stem)
        found[name] = content
        filter = "LINEAR_MIPMAP_LINEAR" if texture.filtered else "NEAREST"
        kind = "RGBA16F" if texture.deep else "RGBA8"
        wrap = "REPEAT" if texture.repeats else "CLAMP_TO_EDGE"
        rows.append(_row(texture.name, name, texture.pixels.shape, kind, filter, wrap))
    name = f"{plan.stem}_lookup.bin"
    found[name] = plan.lookup.texels.tobytes()
    rows.append(_row("lookup", name, plan.lookup.texels.shape, "RGBA32F", "NEAREST", "REPEAT"))
    cuts = plan.laying.cutoff > 0
    parts = common_parts(plan, _LANGUAGE) | {
        "stem": plan.stem,
        "textures": "\n".join(rows),
        "images": "\n".join(f"uniform sampler2D {texture.name};" for texture in plan.images),
        "uniforms": "\n".join(
            f"COLORWAY_VALUE({_LANGUAGE.type(value)}, {name}, {_LANGUAGE.constant(value)});"
            f"  // {tip}"
            for name, value, tip in plan.uniforms
        ),
        "read": source_read(plan, _LANGUAGE, "place.xy"),
        "feed_parameters": each_feed(plan, ", int {name}"),
        "feeds": each_feed(plan, ", {name}"),
        "part_steps": part_steps(
            plan,
            f"Pass colorway_part_from_{'uv' if plan.pick == 'uv' else 'vertex_color'} of it, "
            f"as a flat value, for {plan.part}.",
        ),
        "discard": "\n    if (result.a < 0.5) discard;" * cuts,
        "culling": "glDisable" if plan.laying.two_sided else "glEnable",
        "blending": "glEnable" if plan.blends else "glDisable",
    }
    parts["part_readers"] = str(parts["part_readers"]).replace("cw_", "colorway_")
    parts["finish"] = finish_part(plan, "plain_finish.glsl", parts)
    parts["finish_step"] = finish_part(plan, "plain_finish.txt", parts)
    found[f"{plan.stem}.glsl"] = filled("plain.glsl", **parts)
    found[f"{plan.stem}_readme.txt"] = filled("plain.txt", **parts)
    return found


def _file(texture: EngineTexture, stem: str) -> tuple[str, bytes]:
    """Floats go as bare bytes, which `glTexImage2D` takes with no image library."""
    if texture.deep:
        return f"{stem}_{texture.name}.bin", texture.halves().tobytes()
    return texture.file(stem)


def _row(sampler: str, file: str, shape: tuple[int, ...], *settings: str) -> str:
    names = ", ".join(f"GL_{setting}" for setting in settings)
    return f"   {sampler}: {file}, {shape[1]} x {shape[0]}, {names}"
