"""Writes a colorway's glTF material from another colorway's, where only the colors differ.

That spares making a Blender material and running the exporter on it, which is most of the time
that an export of many materials would take.
"""

from collections.abc import Hashable
from copy import deepcopy
from pathlib import Path

import numpy as np

from ..bake.run import Bake, BakedTexture
from ..bake.variants import Variant
from ..data import working_space
from .appearance import ExportMaterial
from .gltf_file import Document, Json


def structure(material: ExportMaterial, bake: Bake) -> Hashable:
    """Equal for materials that differ in nothing but what `recolored` can replace."""
    variant = material.base
    if material.colors or not isinstance(variant, Variant):
        return material
    wiring = [(k.enabled, k.changes_alpha, k.values.get("smooth")) for k in variant.layers]
    results = (_structure_of(bake, variant, input.channel) for input in variant.target.inputs)
    return variant.target, tuple(wiring), tuple(results)


def _structure_of(bake: Bake, variant: Variant, channel: str) -> Hashable:
    result = bake.results[variant, channel]
    if isinstance(result, BakedTexture):
        return result if result.is_tiled or result.is_data else result.format
    is_base = channel == "color" and variant.target.reading.shader_color.role == "color"
    return result[3:] if result and is_base else result


def recolored(
    document: Document, material: Json, old: ExportMaterial, new: ExportMaterial, bake: Bake
) -> Json | None:
    """`material` is `old` as the exporter wrote it. None unless it shows those colors plainly."""
    assert isinstance(old.base, Variant) and isinstance(new.base, Variant)
    material, files = deepcopy(material), list[tuple[Path, Path]]()
    for input in old.base.target.inputs:
        before, after = (bake.results[k, input.channel] for k in (old.base, new.base))
        if isinstance(before, BakedTexture) and isinstance(after, BakedTexture):
            files += [] if before is after else [(_file(before), _file(after))]
        elif before != after:
            assert isinstance(before, tuple) and isinstance(after, tuple)
            pbr = material.setdefault("pbrMetallicRoughness", {})
            *found, alpha = pbr.get("baseColorFactor", (1, 1, 1, 1))
            if not np.allclose(found, _factor(before), atol=1e-6):
                return None
            pbr["baseColorFactor"] = [*_factor(after), alpha]
    return material if document.replace_images(material, files) else None


def _file(texture: BakedTexture) -> Path:
    (file,) = texture.files.values()
    assert isinstance(file, Path)
    return file


def _factor(color: tuple[float, ...]) -> list[float]:
    return [min(max(k, 0.0), 1.0) for k in working_space.scene_color((*color[:3], 1.0))[:3]]
