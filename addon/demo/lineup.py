"""Renders side by side, on a pale backdrop."""

from collections.abc import Sequence

import numpy as np

from ..color.pixels import Pixels

BACKDROP = ("#fdfbf7", "#dfe4ee")  # its middle and its corners
SHADOW = "#3b3f58"
_MARGIN = 0.09  # of a picture's height


def lineup(renders: Sequence[Pixels]) -> Pixels:
    """Each has a transparent background, and shows something that stands on the floor."""
    from PIL import Image, ImageDraw, ImageFilter, ImageOps

    models = [(whole := Image.fromarray(each)).crop(whole.getbbox()) for each in renders]
    width, height = np.max([model.size for model in models], axis=0).tolist()
    margin = round(height * _MARGIN)
    size = len(models) * (width + margin) + margin, height + 2 * margin
    lefts = range(margin, size[0], width + margin)
    shadow = Image.new("L", size)
    for left in lefts:
        floor = left + margin, height - margin / 2, left + width - margin, height + margin / 2
        ImageDraw.Draw(shadow).ellipse(floor, 90)
    glow = Image.radial_gradient("L").resize(size, Image.Resampling.BILINEAR)
    picture = ImageOps.colorize(glow, *BACKDROP).convert("RGBA")
    picture.paste(SHADOW, mask=shadow.filter(ImageFilter.GaussianBlur(margin / 2)))
    for left, model in zip(lefts, models, strict=True):
        picture.alpha_composite(model, (left, margin))
    return np.array(picture)
