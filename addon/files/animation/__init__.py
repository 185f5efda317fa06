"""Animated GIF, PNG and WebP files, in and out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Array
from ...color.flipbook import Flipbook, check_frames, laid_out
from ...color.pixels import Pixels, convert
from ...derive.frames import FrameSource, SharedPaints
from ...derive.indexing import IndexedArt
from ...errors import ColorwayError
from ...stack.method import Layer
from .. import decoding
from ..profiles import in_srgb
from ..reading import read_whole
from .apng import read_apng, write_apng
from .gif import read_gif, write_gif
from .patches import Patch, Reel, in_ticks, played
from .webp import write_webp

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

# The formats that hold frames, and their suffixes.
ANIMATED = {"gif": ".gif", "png": ".png", "png16": ".png", "png_indexed": ".png", "webp": ".webp"}
SUFFIXES = tuple(dict.fromkeys(ANIMATED.values()))


@dataclass(frozen=True, eq=False)
class Animation:
    frames: Pixels  # (count, height, width, 4)
    durations: tuple[float, ...]  # In milliseconds.
    plays: int = 0  # 0 is forever.
    _paints: list[SharedPaints] = field(default_factory=list, init=False, repr=False)

    def recolor(self, layers: Sequence[Layer]) -> "Animation":
        """With one analysis for all frames, which is kept for the next colorway."""
        if not self._paints:
            self._paints.append(SharedPaints(self.frames.view))
        source = FrameSource(laid_out(self.frames), count=len(self.frames), paints=self._paints[0])
        frames = source.recolor(layers).reshape(self.frames.shape)
        return Animation(frames, self.durations, self.plays)

    def encode(self, format: str = "png") -> bytes:
        if len(self.durations) != len(self.frames) or min(*self.durations, self.plays, 0) < 0:
            raise ColorwayError("An animation needs a duration for each frame, and none below 0")
        return encode_frames(self.frames, None, Flipbook(tuple(self.durations), self.plays), format)


def read_animation(path: Path | str) -> Animation:
    """The frames as a viewer shows them. A still image is one frame."""
    if not decoding.is_animated(Path(path)):
        return Animation(decoding.read_image(path, as_shown=True)[None], (0.0,), 1)
    animation, _, profile = decode_animation(read_whole(Path(path)), str(path))
    return Animation(in_srgb(animation.frames, profile), animation.durations, animation.plays)


def decode_animation(data: bytes, name: str) -> tuple[Animation, IndexedArt | None, bytes | None]:
    """The stored frames, their indices if they have one table, and their color profile."""
    with decoding.header(BytesIO(data), name) as image:
        reader = {"GIF": read_gif, "PNG": read_apng}.get(image.format or "")
        reel = reader(data, name) if reader else _whole_frames(image)
        check_frames(reel.length, reel.width, reel.height, name)
        frames, art = played(reel)
        animation = Animation(frames, tuple(reel.durations), reel.plays)
        return animation, art, image.info.get("icc_profile")


def _whole_frames(image: "ImageFile") -> Reel:
    """For WebP and AVIF, whose libraries put the frames together."""
    count, durations = getattr(image, "n_frames", 1), list[float]()

    def patches() -> Iterator[Patch]:
        for number in range(count):
            image.seek(number)
            pixels = np.asarray(image.convert("RGBA"))
            durations.append(float(image.info["duration"]))
            yield Patch(0, 0, pixels, None, False, "keep")

    return Reel(*image.size, durations, count, image.info.get("loop", 0), patches())


def encode_frames(frames: Array, table: Pixels | None, flipbook: Flipbook, format: str) -> bytes:
    """`frames` are indices into `table`, or pixels."""
    if format not in ANIMATED:
        raise ColorwayError(f"An animation is saved as gif, png or webp, not as {format}")
    if table is None:
        frames = convert(frames, np.uint16 if format == "png16" else np.uint8)
    if table is None and format == "png_indexed":
        frames, table = IndexedArt.of(frames)
    if format == "webp":
        return write_webp(frames, flipbook)
    return (write_gif if format == "gif" else write_apng)(frames, table, flipbook)


def encode_animation(frames: Sequence[Pixels], suffix: str, fps: float) -> bytes:
    """A looping .gif, .png or .webp."""
    if not frames or not 0.02 <= fps <= 1000:
        raise ColorwayError("An animation needs a frame, and from 0.02 to 1,000 frames a second")
    durations = tuple(map(float, in_ticks((1000 / fps,) * len(frames), 1)))
    return Animation(np.stack(frames), durations).encode(suffix.lower().lstrip("."))
