"""Brings the images of a glTF document within limits."""

from pathlib import Path

from ...files.shrinking import TextureLimits, TextureUse
from .gltf_file import Document, Json, textures_in
from .shared_work import SharedWork

_WEBP = "EXT_texture_webp"
_NEAREST = 9728
_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".webp": "image/webp"}
_COLORS = ("ColorTexture", "emissiveTexture", "diffuseTexture", "specularGlossinessTexture")
_IN_ALPHA = ("specularTexture", "sheenRoughnessTexture", "diffuseTransmissionTexture")


def shrink_images(document: Document, limits: TextureLimits, work: SharedWork) -> None:
    """Equal images become one, and those that no material shows are dropped."""
    json, textures = document.json, document.json.get("textures", ())
    references = [(m, at[-1], k) for m in document.materials for at, k in textures_in(m)]
    uses: dict[int, TextureUse] = {}
    for material, slot, reference in references:
        texture = textures[reference["index"]]
        use = _use(json, material, slot, texture)
        uses[_source(texture)] = uses.get(_source(texture), use).joined(use)
    entries: dict[Path, Json] = {}
    numbers = {}
    for source, use in uses.items():
        entry = json["images"][source]
        file = work.shrunk(document.images[source].read_bytes(), entry.get("name", ""), use, limits)
        entries.setdefault(file, entry | {"mimeType": _TYPES[file.suffix]})
        numbers[source] = list(entries).index(file)
    document.images, made = list(entries), list[Json]()
    for reference in {id(k): k for _, _, k in references}.values():
        number = numbers[_source(textures[reference["index"]])]
        texture = {k: v for k, v in textures[reference["index"]].items() if k == "sampler"}
        is_webp = document.images[number].suffix == ".webp"
        texture |= {"extensions": {_WEBP: {"source": number}}} if is_webp else {"source": number}
        made += [] if texture in made else [texture]
        reference["index"] = made.index(texture)
    needed = [_WEBP] if any(file.suffix == ".webp" for file in entries) else []
    lists: Json = {"images": list(entries.values()), "textures": made}
    for key in ("extensionsUsed", "extensionsRequired"):
        lists[key] = [k for k in json.get(key, ()) if k != _WEBP] + needed
    # glTF allows no empty list.
    document.json = {k: v for k, v in (json | lists).items() if v != []}


def _source(texture: Json) -> int:
    return int(texture.get("extensions", {}).get(_WEBP, texture)["source"])


def _use(json: Json, material: Json, slot: str, texture: Json) -> TextureUse:
    mode = material.get("alphaMode", "OPAQUE") if slot == "baseColorTexture" else "OPAQUE"
    sampler = json["samplers"][texture["sampler"]] if "sampler" in texture else {}
    return TextureUse(
        is_color=slot.endswith(_COLORS),
        has_alpha=mode != "OPAQUE" or slot in _IN_ALPHA,
        cutoff=material.get("alphaCutoff", 0.5) if mode == "MASK" else 0.0,
        is_pixelated=sampler.get("magFilter") == _NEAREST,
        normal_strength=float(slot.lower().endswith("normaltexture")),
    )
