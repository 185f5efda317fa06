"""The textures of an export, and the files that carry them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..color.pixels import Pixels, to_planes
from ..files.images import encode_image
from ..files.oiio import encode_plain_exr


@dataclass(frozen=True, eq=False)
class EngineTexture:
    """A picture. Engines import its stored values, and the shader decodes them."""

    name: str
    pixels: Pixels
    filtered: bool  # Otherwise it has no mipmaps either.
    repeats: bool = True  # Otherwise its sampler stops at the edge.
    follows_source: bool = False  # Past its edges it goes on as the source does. Masks repeat.

    @property
    def encoded(self) -> bool:
        return bool(self.pixels.dtype.kind != "f")

    @property
    def deep(self) -> bool:
        return bool(self.pixels.dtype != np.uint8)

    @property
    def memory(self) -> int:
        """Bytes on the GPU, uncompressed. Mipmaps add a third."""
        plain = self.pixels.size * (2 if self.deep else 1)
        return int(plain + (plain // 3 if self.filtered and self.pixels.size > 4 else 0))

    def halves(self) -> NDArray[np.float16]:
        values = to_planes(self.pixels.reshape(-1, 4), raw=True).T.reshape(self.pixels.shape)
        top = np.finfo(np.float16).max
        return np.asarray(np.clip(values, -top, top), np.float16)

    def file_name(self, stem: str) -> str:
        """Not 16-bit PNG for deep pictures, since engines cut that down to 8 bits."""
        return f"{stem}_{self.name}.{'exr' if self.deep else 'png'}"

    def file(self, stem: str) -> tuple[str, bytes]:
        content = encode_plain_exr(self.halves()) if self.deep else encode_image(self.pixels)
        return self.file_name(stem), content
