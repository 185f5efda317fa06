"""The one color that stands for each swatch in lists and small pictures."""

from functools import lru_cache

import numpy as np

from ..color.colors import Color, as_palette
from ..paints.repainting import repaint_pixels
from .swatches import Swatches


@lru_cache(maxsize=8)
def shown_colors(swatches: Swatches) -> dict[int, Color]:
    """By id, what each swatch's own color in the texture has become."""
    colors = {swatch.id: swatch.color for swatch in swatches}
    changed = {swatch.id: k for k, swatch in enumerate(swatches) if swatch.is_changed}
    led = [(k, changed[k.paint]) for k in swatches if k.new is None and k.paint in changed]
    if led:
        picks = np.array([[part.pick for part, _ in led]], np.float32)
        shares = np.array([[(paint, 0, 255, 0) for _, paint in led]], np.uint8)
        pairs, contrasts = [(k.pick, k.color) for k in swatches], [k.contrast for k in swatches]
        made = as_palette(repaint_pixels(picks, shares, pairs, contrasts)[0])
        colors |= {part.id: color for (part, _), color in zip(led, made, strict=True)}
    return colors
