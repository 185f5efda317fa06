"""What users choose about Render All."""

from dataclasses import dataclass

from ...errors import ColorwayError

STUDIO_SIZE, STUDIO_SAMPLES = 1024, 32
SMALLEST, LARGEST = 4, 8192


@dataclass(frozen=True)
class RenderOptions:
    size: int | None = None  # Of the longer side. None is the scene's own, or the studio's.
    samples: int | None = None  # Likewise.
    studio: bool | None = None  # None uses it only for what the scene lacks.
    true_colors: bool = True  # False goes by the scene's view transform, also if that fades colors.
    title: str | None = None  # Of a line sheet. None is the model's name.
    viewer: bool = False  # Whether a line sheet also has the model to turn.

    def __post_init__(self) -> None:
        if self.size is not None and not SMALLEST <= self.size <= LARGEST:
            raise ColorwayError(f"A render's size must be from {SMALLEST} to {LARGEST:,} pixels")
        if self.samples is not None and not 1 <= self.samples <= 1 << 24:
            raise ColorwayError(f"A render takes from 1 to {1 << 24:,} samples")
