"""A material's roughness, metallic and coat before any layer, as the Solid preview reads them."""

from typing import NamedTuple

import numpy as np
from bpy.types import Image

from ...color.spaces import LUMINANCE
from ...stack.channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from ..data import images
from ..data.saved import live_of
from ..material.estimates import estimate, is_readable
from ..material.finish_maps import FinishMap, finish_source
from ..material.finish_use import finish_use
from ..material.layer_nodes import layer_nodes
from ..material.reading import Reading

Rows = tuple[tuple[float, ...], ...]  # Two rows, times (u, v, 1).
UNMOVED: Rows = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))


class ShownInput(NamedTuple):
    """The value is `offset`, plus a texel times `weights`."""

    offset: float
    image: Image | None = None
    weights: tuple[float, ...] = (0, 0, 0, 0)
    mapping: Rows = UNMOVED  # From the UVs of the color texture.
    is_exact: bool = True


def shown_finish(reading: Reading, uv_map: str, mapping: Rows) -> tuple[ShownInput, ...]:
    """Empty unless some colorway has a finish: until then, colors show best without gloss."""
    live = live_of(reading.material)
    if not any(finish_use(live, layer) for layer in layer_nodes(live.node_tree)):
        return ()
    return tuple(_input(reading, name, uv_map, mapping) for name in FINISH_CHANNELS)


def _input(reading: Reading, name: str, uv_map: str, mapping: Rows) -> ShownInput:
    usual, end = CHANNEL_KINDS[name].usual, reading.own_finish(name)
    if not end or reading.shader_color.shader.type != "BSDF_PRINCIPLED" or not is_readable(end):
        return ShownInput(usual)
    found = finish_source(end)
    if isinstance(found, float):
        return ShownInput(found)
    if found and (rows := _rows(found, uv_map, mapping)):
        weights = (*LUMINANCE, 0) if found.is_luminance else np.eye(4)[found.channel]
        scaled = tuple(float(weight * found.scale) for weight in weights)
        return ShownInput(found.offset, found.use.image, scaled, rows)
    guess = estimate(end, lambda use: np.full((1, 4), 0.5))
    return ShownInput(usual if guess is None else float(guess[0, 0]), is_exact=False)


def _rows(found: FinishMap, uv_map: str, mapping: Rows) -> Rows | None:
    """None unless the map is one picture on the UV map that the preview has."""
    own = found.use.mapping
    if not own or own.uv_map != uv_map or len(images.tiles(found.use.image)) > 1:
        return None
    rows = np.array(own.rows) @ np.linalg.pinv([*mapping, (0, 0, 1)])
    return tuple(map(tuple, rows.tolist()))
