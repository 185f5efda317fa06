"""A Godot scene for each layered sprite: one Sprite2D for each layer, all on one material."""

import re
from collections.abc import Iterable
from functools import partial

from ..files.file_names import distinct_names, safe_name
from .code import filled, flag
from .plan import ShaderPlan
from .sprites import PlacedLayer, SpriteLayout

_NEAREST, _LINEAR_WITH_MIPMAPS = 1, 4  # Of CanvasItem.TextureFilter.


def scene_files(plan: ShaderPlan) -> dict[str, bytes]:
    if not plan.sprites:
        return {}
    stem = plan.stem
    found = {f"{stem}_{each}.gd": filled(f"godot_{each}.gd") for each in ("sprite", "layer")}
    for layout, name in zip(plan.sprites, scene_names(plan), strict=True):
        found[name] = _scene(plan, layout)
    return found


def scene_names(plan: ShaderPlan) -> list[str]:
    names = distinct_names([layout.name for layout in plan.sprites])
    return [f"{plan.stem}{'' if name == plan.stem else f'_{name}'}.tscn" for name in names]


def _scene(plan: ShaderPlan, layout: SpriteLayout) -> bytes:
    names = distinct_names([_node_name(layer.name) for layer in layout.layers])
    nodes = map(partial(_layer, plan, layout), layout.layers, names)
    return filled(
        "godot_sprite.tscn",
        stem=plan.stem,
        texture=plan.source.file_name(plan.stem),
        name=_node_name(layout.name),
        filter=_LINEAR_WITH_MIPMAPS if plan.source.filtered else _NEAREST,
        colorway=layout.colorway,
        layers="\n".join(nodes),
    )


def _layer(plan: ShaderPlan, layout: SpriteLayout, layer: PlacedLayer, name: str) -> str:
    height, width = plan.source.pixels.shape[:2]
    left, top, *size = layer.region
    # The shader reads both numbers from how many whole sheets the region is moved by.
    region = left + layout.colorway * width, top + layer.gradient * height, *size
    return filled(
        "godot_layer.tscn",
        name=name,
        visible=flag(layer.visible),
        transform=_numbers((*layer.x_axis, *layer.y_axis, *layer.position)),
        region=_numbers(region),
        gradient=layer.gradient,
    ).decode()


def _node_name(text: str) -> str:
    """A safe name holds no quote or backslash, and Godot gives these others a meaning in paths."""
    return re.sub(r"[.@%]", "_", safe_name(text))


def _numbers(values: Iterable[float]) -> str:
    return ", ".join(map(str, values))
