"""Unity: an HLSL include for a Custom Function node of Shader Graph."""

import re
import zlib
from pathlib import Path

import numpy as np

from ..files.images import encode_image
from ..formula.shader_text import Dialect
from .code import Language, common_parts, each_feed, filled, finish_part, part_steps, source_read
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

    def add(input: str, name: str, content: bytes, filtered: bool, repeats: bool) -> None:
        found[name] = content
        found[f"{name}.meta"] = filled(
            "unity.meta",
            guid=_guid(name, plan.destination),
            filtered=int(filtered),
            clamped=int(not repeats),
        )
        inputs.append(f"   {input} (Texture 2D): {name}")

    for texture in plan.textures:
        add(texture.name, *texture.file(plan.stem), texture.filtered, texture.repeats)
    add("lookup", f"{plan.stem}_lookup.png", _packed(plan), False, True)
    function = _identifier(plan.stem)
    parts = _parts(plan, function)
    parts["finish"] = finish_part(plan, "unity_finish.hlsl", parts)
    parts["finish_step"] = finish_part(plan, "unity_finish.txt", parts)
    found[f"{plan.stem}.hlsl"] = filled("unity.hlsl", **parts)
    found[f"{plan.stem}_readme.txt"] = filled(
        "unity.txt",
        stem=plan.stem,
        texture_inputs="\n".join(inputs),
        **parts,
        **_graph_settings(plan),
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
    for key in ("helpers", "recolor", "read", "part_readers"):
        parts[key] = str(parts[key]).replace("cw_", f"{function}_")
    return parts | {
        "name": function,
        "texture_parameters": ", ".join(map(" ".join, textures)),
        "textures": ", ".join(name for _, name in textures),
        "value_parameters": "".join(f", {kind} {name}" for kind, name in values),
        "default_values": "".join(
            f"\n    const {plain.type(value)} {name} = {plain.constant(value)};"
            for name, value, _ in plan.uniforms
        ),
        "values": "".join(f", {name}" for _, name in values),
        "defaults": "".join(f", {plain.constant(value)}" for _, value, _ in plan.uniforms),
        "feed_parameters": each_feed(plan, ", float {name}_number"),
        "feeds": each_feed(plan, ", {name}_number"),
        "whole_feeds": each_feed(plan, ", int(round({name}_number))"),
        "feed_inputs": each_feed(
            plan,
            "\n   {name}_number (Float): the gradient's number",
            "\n   {name}_number (Float): the face's part, as below",
        ),
        "part_steps": part_steps(plan, _part_node(plan, function)),
        "value_inputs": "\n".join(
            f"   {name} ({'Float' if len(value) == 1 else 'Vector 3'}): {plain.constant(value)}"
            for name, value, _ in plan.uniforms
        ),
    }


def _part_node(plan: ShaderPlan, function: str) -> str:
    by_uv = plan.pick == "uv"
    node, given = ("UV", "Vector 2, from UV1") if by_uv else ("VertexColor", "Vector 4")
    return (
        f"Add a node named {function}PartFrom{node} (input: {given}),\n"
        f"   and link its output part (Float) to {plan.part}_number."
    )


def _graph_settings(plan: ShaderPlan) -> dict[str, object]:
    laying = plan.laying
    return {
        "uv_index": laying.uv_index,
        "surface": "Transparent" if plan.blends else "Opaque",
        "faces": "Both" if laying.two_sided else "Front",
        "double_sided": "Flipped Normals" if laying.two_sided else "Disabled",
        "clipping": "on, with Alpha Clip Threshold 0.5" if laying.cutoff > 0 else "off",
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


def _guid(name: str, destination: Path | None) -> str:
    """Unity refers to a file by this id: no two may share one, and exporting again must keep it."""
    from uuid import NAMESPACE_URL, uuid5

    path = destination.resolve() / name if destination else Path(name)
    meta = Path(f"{path}.meta")
    # A project that was moved, or checked out elsewhere, still refers to the id that is there.
    kept = destination and meta.is_file() and re.search(rb"guid: ([0-9a-f]{32})", meta.read_bytes())
    return kept[1].decode() if kept else uuid5(NAMESPACE_URL, f"colorway:{path.as_posix()!a}").hex
