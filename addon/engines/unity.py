"""Unity: an HLSL include for a Custom Function node of Shader Graph."""

import re
import zlib

import numpy as np

from ..files.images import encode_image
from ..formula.shader_text import Dialect
from .code import Language, common_parts, each_feed, filled, source_read
from .plan import ShaderPlan

_HLSL = Dialect(
    vector="float3",
    texel="float4",
    mix="lerp",
    spread="((float3)({}))",
    fetch="{table}(lookup, int({column}), int({row}))",
    fetch_parameter="UnityTexture2D lookup, ",
    fetch_argument="lookup, ",
)


def files(plan: ShaderPlan) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    inputs = []

    def add(input: str, name: str, content: bytes, filtered: bool) -> None:
        found[name] = content
        found[f"{name}.meta"] = _meta(name, filtered)
        inputs.append(f"   {input} (Texture 2D): {name}")

    for texture in plan.textures:
        add(texture.name, *texture.file(plan.stem), texture.filtered)
    add("lookup", f"{plan.stem}_lookup.png", _packed(plan), False)
    function = _identifier(plan.stem)
    parts = _parts(plan, function)
    found[f"{plan.stem}.hlsl"] = filled("unity.hlsl", **parts)
    found[f"{plan.stem}_readme.txt"] = filled(
        "unity.txt", stem=plan.stem, texture_inputs="\n".join(inputs), **parts
    )
    return found


def _parts(plan: ShaderPlan, function: str) -> dict[str, object]:
    plain = Language(_HLSL)
    textures = [("UnityTexture2D", n) for n in (*(t.name for t in plan.textures), "lookup")]
    values = [(plain.type(value), name) for name, value, _ in plan.uniforms]
    language = Language(
        _HLSL,
        (*textures, *values),
        source_texel="cw_source(source, {uv})",
        sample="{image}.tex.Sample({image}.samplerstate, {uv})",
        sample_top="{image}.tex.SampleLevel({image}.samplerstate, {uv}, 0.0)",
        size="cw_size({image})",
    )
    parts = common_parts(plan, language) | {"read": source_read(plan, language, "uv")}
    # One graph may hold several exports, so each has its own names.
    for key in ("helpers", "recolor", "read"):
        parts[key] = str(parts[key]).replace("cw_", f"{function}_")
    return parts | {
        "name": function,
        "texture_parameters": ", ".join(map(" ".join, textures)),
        "textures": ", ".join(name for _, name in textures),
        "value_parameters": "".join(f", {kind} {name}" for kind, name in values),
        "values": "".join(f", {name}" for _, name in values),
        "defaults": "".join(f", {plain.constant(value)}" for _, value, _ in plan.uniforms),
        "feed_parameters": each_feed(plan, ", float {name}_number"),
        "feeds": each_feed(plan, ", {name}_number"),
        "whole_feeds": each_feed(plan, ", int(round({name}_number))"),
        "feed_inputs": each_feed(plan, "\n   {name}_number (Float): the gradient's number"),
        "value_inputs": "\n".join(
            f"   {name} ({'Float' if len(value) == 1 else 'Vector 3'}): {plain.constant(value)}"
            for name, value, _ in plan.uniforms
        ),
    }


def _packed(plan: ShaderPlan) -> bytes:
    """Each float as the four bytes of a pixel. Unity would round an EXR to half floats."""
    texels = plan.lookup.texels
    # Unity counts rows from the bottom.
    return encode_image(texels[::-1].copy().view(np.uint8).reshape(len(texels), -1, 4))


def _identifier(stem: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9]+", "", stem)
    # Names that differ only in what was dropped must still differ.
    return f"Colorway{plain}" + (f"{zlib.crc32(stem.encode()):08X}"[:4] if plain != stem else "")


def _meta(name: str, filtered: bool) -> bytes:
    from uuid import NAMESPACE_URL, uuid5

    # The same name gives the same id, so that exporting again keeps a project's references.
    guid = uuid5(NAMESPACE_URL, f"colorway:{name}").hex
    return filled("unity.meta", guid=guid, filtered=int(filtered))
