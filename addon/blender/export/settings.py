"""How a model is to be exported."""

from dataclasses import dataclass
from pathlib import Path

from ...choices import (
    DESTINATIONS,
    EXPORT_SUFFIXES,
    GLTF_SUFFIXES,
    SMALL_QUALITY,
    SMALL_SIZE,
    USD_SUFFIXES,
    Destination,
    listed,
)
from ...color.pixels import check_size
from ...errors import ColorwayError
from ...files.images import FORMATS
from ...files.json_data import known
from ...files.shrinking import TextureLimits
from .swapping import PORTABLE_FORMATS
from .usd_hook import has_usd

# What a small file may hold, by the format that was asked for. WebP is never a default, since in
# glTF it needs an extension that some viewers and shops refuse.
_SMALL_FORMATS = {"jpeg": ("jpeg",), "webp": ("webp", "jpeg"), "png": ("png",)}


@dataclass(frozen=True)
class ExportSettings:
    one_file: bool = True  # All colorways as variants, where format and destination have them.
    apply_modifiers: bool = True
    format: str | None = None  # Of the textures: a key of FORMATS. None is the destination's best.
    # Of the baked textures' longer side; in a small file, the most for any map.
    size: int | None = None
    destination: str = "other"  # A key of DESTINATIONS.
    quality: int | None = None  # Makes a small file for any destination.

    def __post_init__(self) -> None:
        object.__setattr__(self, "format", self.format and known(self.format, FORMATS, "format"))
        object.__setattr__(
            self, "destination", known(self.destination, DESTINATIONS, "destination")
        )

    @property
    def place(self) -> Destination:
        return DESTINATIONS[self.destination]

    @property
    def is_small(self) -> bool:
        return self.place.is_small or self.quality is not None

    @property
    def for_bake(self) -> tuple[str | None, int | None]:
        """Format and size. The textures of a small file are baked exactly, and shrunk later."""
        return (None, None) if self.is_small else (self.format, self.size)

    def has_variants(self, suffix: str) -> bool:
        return self.one_file and suffix in self.place.with_variants

    def formats(self, suffix: str) -> list[str]:
        """Those for textures that file and destination both take. No suffix is loose textures."""
        held = tuple(FORMATS)
        if suffix in GLTF_SUFFIXES:
            held = PORTABLE_FORMATS
        elif suffix in USD_SUFFIXES or (suffix and self.is_small):
            held = tuple(k for k in PORTABLE_FORMATS if k != "webp")
        usable = (k for k in self.place.formats if k in held)
        return [k for k in usable if k in _SMALL_FORMATS or not self.is_small]

    def limits(self, suffix: str) -> TextureLimits:
        usual = TextureLimits(tuple(self.formats(suffix)), always_filters=suffix in USD_SUFFIXES)
        if not self.is_small:
            return usual
        return usual._replace(
            formats=_SMALL_FORMATS[self.format or "jpeg"],
            size=self.size or (SMALL_SIZE if self.place.is_small else None),
            quality=None if self.format == "png" else self.quality or SMALL_QUALITY,
        )

    def check(self, path: Path, suffix: str) -> None:
        """`path` is for messages."""
        place, formats = self.place, self.formats(suffix)
        if suffix and suffix not in EXPORT_SUFFIXES:
            raise ColorwayError(f"{path}: the name must end in one of {', '.join(EXPORT_SUFFIXES)}")
        if suffix and suffix not in place.suffixes:
            raise ColorwayError(f"{path}: for {place.label}, write {listed(place.suffixes)}")
        if suffix in USD_SUFFIXES and not has_usd():
            raise ColorwayError(f"{path}: this build of Blender cannot write USD")
        if self.quality is not None and not 1 <= self.quality <= 100:
            raise ColorwayError(f"The quality must be from 1 to 100, not {self.quality}")
        if self.size is not None and self.size < 1:
            raise ColorwayError(f"The size must be above 0, not {self.size}")
        check_size(self.size or 1, self.size or 1, "The size")
        if self.format and self.format not in formats:
            kind = "glTF" if suffix in GLTF_SUFFIXES else suffix or "a folder"
            kind += "" if self.destination == "other" else f" for {place.label}"
            labels = tuple(FORMATS[k].label for k in ("png", "jpeg", "webp") if k in formats)
            raise ColorwayError(
                f"{path}: {kind} cannot hold {FORMATS[self.format].label} textures; "
                f"use {listed(labels)}"
            )
