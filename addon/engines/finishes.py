"""A material's own roughness, metallic and coat, which a game shader's finishes start from."""

from collections.abc import Sequence
from typing import NamedTuple

from ..color.pixels import Pixels
from ..stack.channel_kinds import CHANNEL_KINDS, FINISH_CHANNELS
from .textures import EngineTexture


class MapChannel(NamedTuple):
    """A stored value of a map that lies as the source does, times `scale`, plus `offset`."""

    texture: EngineTexture
    channel: int
    scale: float = 1.0
    offset: float = 0.0


OwnFinish = Sequence[float | MapChannel]  # In the order of `FINISH_CHANNELS`.
USUAL_FINISH: OwnFinish = tuple(CHANNEL_KINDS[name].usual for name in FINISH_CHANNELS)


def finish_texture(name: str, pixels: Pixels, is_smooth: bool, repeats: bool) -> EngineTexture:
    return EngineTexture(f"{name}_map", pixels, is_smooth, repeats, follows_source=True)


def finish_textures(finish: OwnFinish) -> list[EngineTexture]:
    """A packed map is there once."""
    return list(dict.fromkeys(each.texture for each in finish if isinstance(each, MapChannel)))
