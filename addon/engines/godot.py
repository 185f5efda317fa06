"""Godot 4: an include with the formulas, and a shader and a material for 3D, 2D and the screen."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..choices import PICKS
from ..files.oiio import encode_plain_exr
from .code import (
    Language,
    common_parts,
    each_feed,
    filled,
    flag,
    part_steps,
    source_read,
    uniform_list,
)
from .godot_scenes import scene_files, scene_names
from .laying import EXTENSIONS
from .plan import ShaderPlan
from .textures import EngineTexture


def _naming(image: str, encoded: str) -> Language:
    """The shaders each have their own source, so they hand it to the include."""
    return Language(
        handed=(("sampler2D", image), ("bool", encoded)),
        source=image,
        source_texel=f"cw_source({image}, {encoded}, {{uv}})",
        incoming=f"cw_incoming({{}}, {encoded})",
        extension="CW_EXTENSION",
    )


_LANGUAGE = _naming("image", "encoded")
# The mipmap goes by UV as it was, before its whole part was taken off.
_SPRITE = "textureGrad({image}, place, dFdx(UV), dFdy(UV))"
_PART_FROM_MESH = (
    "\n    {name}_number = CW_PICK == 2 ? cw_part_from_uv(UV2) : cw_part_from_vertex_color(COLOR);"
)
_PLAIN_FINISH = """\
uniform float roughness : hint_range(0.0, 1.0) = 1.0;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;"""
_USES = ("3d", "2d", "screen")


def files(plan: ShaderPlan) -> dict[str, bytes]:
    stem, screen = plan.stem, plan.by_color()
    found = _shaders(plan, "", _USES if screen is plan else _USES[:2], plan.textures)
    if screen is not plan:
        found |= _shaders(screen, ".screen", _USES[2:], screen.images)
    source = plan.source.file_name(stem)
    steps = part_steps(plan, "Import that file, and give its mesh the 3D material.")
    scenes = filled("godot_layers.txt", scenes=" or ".join(scene_names(plan))).decode()
    found[f"{stem}_readme.txt"] = filled(
        "godot.txt",
        source=source,
        part_steps=steps,
        scenes=scenes if plan.sprites else "",
        **_parts(plan),
    )
    return found | scene_files(plan)


def _shaders(
    plan: ShaderPlan, mark: str, uses: Sequence[str], textures: Sequence[EngineTexture]
) -> dict[str, bytes]:
    """An include, the shaders that use it, and what they read. `mark` keeps their names apart."""
    stem, own = plan.stem, plan.stem + mark
    found: dict[str, bytes] = {}
    paths: dict[str, str] = {}

    def add(uniform: str, name: str, content: bytes, mipmaps: bool) -> None:
        found[name], paths[uniform] = content, name
        found[f"{name}.import"] = filled("godot.import", mipmaps=flag(mipmaps))

    for texture in textures:
        add(texture.name, *texture.file(own), texture.filtered)
    add("lookup", f"{own}_lookup.exr", encode_plain_exr(plan.lookup.texels), False)
    parts = _parts(plan) | {"include": f"{own}.gdshaderinc"}
    found[f"{own}.gdshaderinc"] = filled("godot.gdshaderinc", **parts)
    for use in uses:
        found[f"{stem}_{use}.gdshader"] = filled(f"godot_{use}.gdshader", **parts)
        # A sprite brings its own texture.
        bound = {name: path for name, path in paths.items() if name != "source" or use == "3d"}
        found[f"{stem}_{use}.tres"] = _material(f"{stem}_{use}.gdshader", bound)
    return found


def _parts(plan: ShaderPlan) -> dict[str, object]:
    # The inspector splits its list at commas and colons.
    labels = (re.sub(r"[^\w .()+-]", "_", name) for name in plan.colorways)
    names = ", ".join(f'"{k} {label}"' for k, label in enumerate(labels))
    numbers = f"uniform int colorway : hint_enum({names}) = 0;\n"
    numbers += each_feed(plan, "uniform int {name}_number = {default};\n", "")
    common = common_parts(plan, _LANGUAGE)
    return common | {
        "stem": plan.stem,
        "numbers": numbers,
        "instance_uniforms": re.sub(r"(?m)^uniform", "instance uniform", numbers),
        "pick": list(PICKS).index(plan.pick),
        "sprite_pick": list(PICKS).index(_sprite_pick(plan)),
        "colorway_names": names,
        "uniforms": uniform_list(plan, _LANGUAGE),
        "images": "\n".join(map(_sampler, plan.images)),
        "source_sampler": _sampler(plan.source),
        "read_3d": source_read(plan, _naming("source", flag(plan.source.encoded)), "uv.xy"),
        "read_2d": source_read(
            plan, replace(_naming("TEXTURE", "encoded"), sample=_SPRITE), "uv.xy"
        ),
        "feed_variables": each_feed(plan, "\n    int {name}_number = int(numbers.y);", ""),
        "feed_varyings": each_feed(plan, "varying flat int {name}_number;\n", ""),
        "part_varying": each_feed(plan, "", "varying flat int {name}_number;\n"),
        "part_from_mesh": each_feed(plan, "", _PART_FROM_MESH),
        "sprite_feeds": each_feed(plan, ", {name}_number", ", 0"),
        "feeds": each_feed(plan, ", {name}_number"),
        "feeds_from_mesh": each_feed(plan, "\n    {name}_number = int(numbers.y);", ""),
        "extension": EXTENSIONS.index(plan.laying.extension),
        "mesh_uv": ("UV", "UV2")[plan.laying.uv_index],
        "render_mode": _render_mode(plan),
        "set_alpha": _set_alpha(plan, common["alpha"]),
        "finish_uniforms": "" if plan.finish else _PLAIN_FINISH,
        "set_finish": _set_finish(plan),
    }


def _sprite_pick(plan: ShaderPlan) -> str:
    """Never the vertex color, which Godot multiplies by every ancestor's modulate."""
    return "uv" if plan.sprites or plan.pick == "uv" else "instance"


def _render_mode(plan: ShaderPlan) -> str:
    modes = ["cull_disabled" if plan.laying.two_sided else "cull_back"]
    if plan.blends:
        modes.append("depth_prepass_alpha")
    return ", ".join(modes)


def _set_alpha(plan: ShaderPlan, alpha: object) -> str:
    """Godot sorts and blends every material that so much as mentions ALPHA without a threshold."""
    if plan.laying.cutoff > 0:
        return f"\n    ALPHA = {alpha};\n    ALPHA_SCISSOR_THRESHOLD = 0.5;"
    return f"\n    ALPHA = {alpha};" * plan.blends


def _set_finish(plan: ShaderPlan) -> str:
    if not plan.finish:
        return "    ROUGHNESS = roughness;\n    METALLIC = metallic;"
    arguments = f"source, {flag(plan.source.encoded)}, texel, uv, size, colorway"
    lines = [f"vec3 finish = cw_finish({arguments}{each_feed(plan, ', {name}_number')});"]
    lines += ["ROUGHNESS = finish.x;", "METALLIC = finish.y;"]
    # Any mention of a coat costs a second highlight. Its roughness is Blender's usual one.
    lines += ["CLEARCOAT = finish.z;", "CLEARCOAT_ROUGHNESS = 0.03;"] * plan.has_coat
    return "\n".join(f"    {line}" for line in lines)


def _sampler(texture: EngineTexture) -> str:
    hint = "filter_linear_mipmap" if texture.filtered else "filter_nearest"
    repeat = "repeat_enable" if texture.repeats else "repeat_disable"
    return f"uniform sampler2D {texture.name} : {hint}, {repeat};"


def _material(shader: str, textures: dict[str, str]) -> bytes:
    """Paths are relative, so the folder works anywhere. Safe names hold no quote or backslash."""
    lines = ['[gd_resource type="ShaderMaterial" format=3]', ""]
    lines.append(f'[ext_resource type="Shader" path="{shader}" id="shader"]')
    lines += [f'[ext_resource type="Texture2D" path="{p}" id="{n}"]' for n, p in textures.items()]
    lines += ["", "[resource]", 'shader = ExtResource("shader")']
    lines += [f'shader_parameter/{name} = ExtResource("{name}")' for name in textures]
    return "\n".join([*lines, ""]).encode()
