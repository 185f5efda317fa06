"""Renders as the page holds them: trimmed, and small."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

_QUALITY = 92
_FAINT = 8  # Less alpha than this is not part of the model.


def page_pictures(renders: Sequence[Path]) -> list[bytes]:
    """One view's PNG files as WebP. All lose the same empty margins, so that they line up."""
    from PIL import Image

    boxes = []
    for path in renders:
        with Image.open(path) as image:
            alpha = image.convert("RGBA").getchannel("A")
        boxes.append(alpha.point(lambda a: a > _FAINT).getbbox() or (0, 0, *alpha.size))
    left, top, right, bottom = zip(*boxes, strict=True)
    found = []
    for path in renders:
        stream = BytesIO()
        with Image.open(path) as image:
            trimmed = image.crop((min(left), min(top), max(right), max(bottom)))
        trimmed.save(stream, "WEBP", quality=_QUALITY)
        found.append(stream.getvalue())
    return found
