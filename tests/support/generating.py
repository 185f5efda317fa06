"""A small made picture of a shoe, and what generated colorways do to it."""

import json
from pathlib import Path

import numpy as np
from coloraide import Color
from colorway.addon.cli import main
from PIL import Image

BRAND = {
    "#e4572e": "Ember 18-1448",
    "#172a46": "Harbor",
    "#f0e8d8": "Bone",
    "#7a9882": "Sage",
    "#e8b448": "Honey",
}
UPPER, SOLE, COLLAR, LOGO = "#808080", "#f0f0f0", "#202020", "#c82828"


def shoe():
    """A gray upper with a red logo in it, between a black collar and a white sole."""
    pixels = np.full((40, 40, 4), 255, np.uint8)
    for rows, color in ((np.s_[:], UPPER), (np.s_[:6], COLLAR), (np.s_[30:], SOLE)):
        pixels[rows, :, :3] = list(bytes.fromhex(color[1:]))
    pixels[14:22, 14:24, :3] = list(bytes.fromhex(LOGO[1:]))
    return pixels


def write_gpl(path, colors=BRAND):
    rows = ("{} {} {}\t{}".format(*bytes.fromhex(k[1:]), name) for k, name in colors.items())
    Path(path).write_text("\n".join(["GIMP Palette", *rows]), "utf-8")
    return str(path)


def oklab(code):
    return np.array(Color(code).convert("oklab")[:3]) * 100


def generated(source, count, *more, model="shoe.png"):
    """Each colorway's swaps, by their `from`."""
    command = ["generate", model, "--from", source, "--count", str(count), *more]
    assert main([*command, "-o", "made.json"]) == 0
    colorways = json.loads(Path("made.json").read_text("utf-8"))["colorways"]
    return {
        name: {swap["from"]: swap for layer in layers.values() for swap in layer["swaps"]}
        for name, layers in colorways.items()
    }


def least_distance():
    """Between any two colorways of the last recipe, on the recolored picture."""
    assert main(["apply", "shoe.png", "--recipe", "made.json", "-o", "out"]) == 0
    pictures = [
        np.array(Image.open(k).convert("RGB")).reshape(-1, 3) for k in Path("out").iterdir()
    ]
    colors, rows = np.unique(np.vstack(pictures), axis=0, return_inverse=True)
    lab = np.array([oklab("#" + bytes(k).hex()) for k in colors])[rows.reshape(len(pictures), -1)]
    gaps = np.linalg.norm(lab[:, None] - lab, axis=3).mean(axis=2)
    return gaps[np.triu_indices(len(lab), 1)].min()
