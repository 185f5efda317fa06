"""A material's own roughness, metallic and coat, in the form that game shaders read."""

from collections.abc import Hashable, Sequence

import numpy as np
from bpy.types import Object

from ...engines.finishes import MapChannel, OwnFinish, finish_texture
from ...engines.textures import EngineTexture
from ...errors import ColorwayError
from ...stack.channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from ..bake.finish_packing import GRAY_MAP, lies_as, map_pixels
from ..data import images
from ..material.finish_maps import FinishMap, finish_source
from ..material.placement import Placement
from ..material.reading import Reading


def own_finish(reading: Reading, wearers: Sequence[Object]) -> OwnFinish:
    textures: dict[Hashable, EngineTexture] = {}  # So that a packed map ships once.
    found: list[float | MapChannel] = []
    for name in FINISH_CHANNELS:
        end = reading.own_finish(name)
        source = finish_source(end) if end else CHANNEL_KINDS[name].usual
        if isinstance(source, float):
            found.append(source)
        elif source and _lies_as_color(source, reading, wearers):
            key = source.use.image, _needs_graying(source)
            textures[key] = textures.get(key) or _texture(name, source)
            found.append(MapChannel(textures[key], source.channel, source.scale, source.offset))
        else:
            raise ColorwayError(
                f"For a game shader with a finish, the {name} of '{reading.material.name}' must be "
                "a number, or a map that lies as its color does; bake its colorways instead"
            )
    return found


def _lies_as_color(found: FinishMap, reading: Reading, wearers: Sequence[Object]) -> bool:
    texture, use = reading.texture(), found.use
    placement = texture.placement if texture else Placement()
    extension = texture.node.extension if texture else "REPEAT"
    return lies_as(use, placement, extension, wearers) and len(images.tiles(use.image)) == 1


def _needs_graying(found: FinishMap) -> bool:
    return found.is_luminance and not images.is_gray(found.use.image)


def _texture(name: str, found: FinishMap) -> EngineTexture:
    node, pixels = found.use.node, map_pixels(found.use.image)
    if _needs_graying(found):
        gray = GRAY_MAP.values(pixels)
        pixels = np.dstack([gray, gray, gray, pixels[..., 3]])
    return finish_texture(name, pixels, node.interpolation != "Closest", node.extension == "REPEAT")
