"""Made pixel art, shaded in ramps whose hue turns."""

import numpy as np
from made_art import image, rgb

OUTLINE = "#1c1420"
RAMPS = {
    "water": ("#1c58b8", "#18a8e8", "#50f0e0"),
    "leaf": ("#126060", "#2c9c48", "#a0d850"),
    "gold": ("#c85820", "#f0a020", "#fce860"),
    "skin": ("#b04068", "#e47860", "#f8b090"),
}


def blob(ramp, seed=0):
    """A lumpy ball of 14 pixels, in an outline. Its shades lie in bands around the light."""
    y, x = np.indices((16, 16)) + np.random.default_rng(seed).uniform(-0.7, 0.7, (2, 16, 16))
    shades = 3 - np.digitize(np.hypot(x - 6, y - 6), (2.8, 5.2))
    away = np.hypot(*(np.indices((16, 16)) - 7.5))
    pixels = image(np.array([rgb(k) for k in (OUTLINE, *ramp)])[shades * (away < 6.5)])
    return pixels * (away < 7.6)[..., None]


def blobs(*ramps):
    return np.hstack([blob(ramp, seed) for seed, ramp in enumerate(ramps)])


def having(pixels, colors):
    found = [(pixels[..., :3] == rgb(color)).all(axis=-1) for color in colors]
    return np.any(found, axis=0) & (pixels[..., 3] > 0)
