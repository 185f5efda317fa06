"""Turns a render's light into display colors, so that a lit surface shows its own color.

The curve has the form of Khronos PBR Neutral. That one takes away a reflection of 4%, which is
more than matte paint has in Cycles, and so makes dark colors darker than their swatch.
"""

import numpy as np

from .pixels import Pixels

_REFLECTION = 0.024  # The white that paint facing the camera reflects on top of its color.
_MOST_TAKEN = 0.7  # Of the darkest colors, so that a black model keeps its shading.
_KNEE = 0.85  # Brighter colors are compressed, to leave room for highlights.
_WHITENING = 0.15  # How soon highlights lose their color.


def true_to_color(light: Pixels) -> Pixels:
    """From and to linear floats with straight alpha."""
    color = light[..., :3].clip(0)
    least = (_MOST_TAKEN * color.min(axis=-1, keepdims=True)).clip(max=2 * _REFLECTION)
    color -= least - least**2 / (4 * _REFLECTION)
    peak = color.max(axis=-1, keepdims=True).clip(_KNEE)
    lowered = 1 - (1 - _KNEE) ** 2 / (peak + 1 - 2 * _KNEE)
    kept = 1 / (_WHITENING * (peak - lowered) + 1)
    color = lowered * (color / peak * kept + 1 - kept)
    return np.concatenate([color, light[..., 3:]], axis=-1, dtype=np.float32)
