"""A texture, its artist's other colorway, and how far Paint Regions is from that."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from colorway.addon.color.colors import Color, from_bytes, from_hex
from colorway.addon.color.spaces import from_srgb, to_oklab
from colorway.addon.paints import repainting
from colorway.addon.paints.likeness import Bytes, Floats, Mask
from colorway.addon.paints.share_map import ShareMap, share_map
from PIL import Image, ImageFilter

# The starts of the names of the families that nothing is fitted to.
HELD_OUT = ("arena_penguin", "glest_mage", "plane_cub", "alien_dragoon", "megaglest", "ufoai")
CHANGED = 2.5  # A texel that moves this far has been repainted.
Swaps = list[tuple[Color, Color]]


@dataclass(frozen=True)
class Case:
    folder: str
    name: str
    source: Bytes
    target: Bytes
    counted: Mask
    swaps: Swaps

    @property
    def held_out(self) -> bool:
        return self.name.startswith(HELD_OUT)

    def mapped(self) -> ShareMap:
        return share_map(self.source, [old for old, _ in self.swaps])

    def errors(self, shares: ShareMap, swaps: Swaps) -> Floats:
        result = repainting.repaint_pixels(self.source, shares.texels, swaps)
        return np.asarray(gaps(result, self.target) * self.counted)

    def quick_score(self, shares: ShareMap) -> float:
        """On a few thousand texels."""
        at = np.flatnonzero(self.counted)
        at = at[:: len(at) // 5000 | 1]
        source, mapped, target = (
            each.reshape(-1, 4)[at] for each in (self.source, shares.texels, self.target)
        )
        return float(gaps(repainting.repaint_pixels(source, mapped, self.swaps), target).mean())

    def raggedness(self, shares: ShareMap) -> float:
        """The length of the borders in the map where the artist has none, for each texel."""
        total = shares.texels[..., 2] / np.float32(255) + shares.texels[..., 3] / np.float32(255)
        changed = self.changed
        even = (changed[1:] == changed[:-1]) & self.counted[1:] & self.counted[:-1]
        return float(abs(np.diff(total, axis=0))[even].mean()) * len(total) / 256

    @cached_property
    def changed(self) -> Mask:
        return np.asarray(gaps(self.source, self.target) > 1.5)

    def backward(self) -> "Case":
        swaps = [(new, old) for old, new in self.swaps]
        return replace(self, source=self.target, target=self.source, swaps=swaps)

    def shrunk(self, side: int = 256) -> "Case":
        """To about so many texels a side, which is many times quicker to tune on."""
        times = round(self.counted.size**0.5 / side)
        if times <= 1 or len(np.unique(self.source[::4, ::4].copy().view("<u4"))) < 64:
            return self
        source, target = (reduced(each, times) for each in (self.source, self.target))
        counted = reduced(self.counted[..., None] * np.uint8(255), times)[..., 0] > 127
        return replace(self, source=source, target=target, counted=counted)


def read(path: Path) -> Bytes:
    return np.array(Image.open(path).convert("RGBA"))


def reduced(texels: Bytes, times: int) -> Bytes:
    """Channel by channel, since an alpha that is no transparency must not darken the color."""
    return np.dstack([Image.fromarray(plane).reduce(times) for plane in np.moveaxis(texels, 2, 0)])


def load(folder: Path) -> list[Case]:
    cases = []
    for entry in json.loads((folder / "swaps.json").read_text()):
        source, target = (folder / entry[key] for key in ("source", "target"))
        wanted = read(target)
        counted = wanted[..., 3] >= 128
        if (used := source.with_name("used.png")).exists():
            counted &= read(used)[..., 0] > 0
        swaps = [(from_hex(old), from_hex(new)) for old, new in entry["picks"]]
        name = f"{source.parent.name} {source.stem} to {target.stem}"
        cases.append(Case(folder.name, name, read(source), wanted, counted, swaps))
    return cases


def lab(texels: Bytes) -> Floats:
    return np.asarray(100 * to_oklab.on(from_srgb.on(texels[..., :3] / np.float32(255))))


def gaps(first: Bytes, second: Bytes) -> Floats:
    return np.asarray(np.linalg.norm(lab(first) - lab(second), axis=-1))


def worst(errors: Floats, counted: Mask, spared: list[tuple[int, int]]) -> tuple[int, int]:
    """The middle of the largest mistake, at a texel that is typical of it."""
    radius = max(errors.shape) / 40
    picture = Image.fromarray((errors * 4).clip(0, 255).astype(np.uint8))
    around = np.asarray(picture.filter(ImageFilter.GaussianBlur(radius))) / 4
    merit = np.where(counted, np.minimum(around, errors) - 0.01 * abs(errors - around), -9)
    rows, columns = np.indices(errors.shape)
    for y, x in spared:
        merit[np.hypot(rows - y, columns - x) < 4 * radius] = -9
    return divmod(int(merit.argmax()), errors.shape[1])


def changed_texels(case: Case, most: int) -> tuple[Bytes, Bytes]:
    """Some texels that the artist repainted, before and after."""
    at = np.flatnonzero(case.counted)
    source, target = (
        each.reshape(-1, 4)[at[:: len(at) // most | 1]] for each in (case.source, case.target)
    )
    changed = gaps(source, target) > CHANGED
    return source[changed], target[changed]


def swaps_at(source: Bytes, target: Bytes, places: list[int]) -> Swaps:
    olds, news = (from_bytes(each[places, :3]) for each in (source, target))
    return list(dict(zip(olds, news, strict=True)).items())


def typical_swaps(case: Case, count: int, random: np.random.Generator) -> tuple[Swaps, float]:
    """The medians of `count` clusters of changes, and how far a change lies from them."""
    source, target = changed_texels(case, 4000)
    changes = np.hstack([lab(source), lab(target)]) * np.tile((0.6, 1, 1), 2)
    tries = []
    for _ in range(3):
        middles = random.choice(changes, count)
        for _ in range(8):
            apart = np.linalg.norm(changes[:, None] - middles, axis=2)
            for k in np.unique(nearest := apart.argmin(axis=1)):
                middles[k] = np.median(changes[nearest == k], axis=0)
        tries.append((float(apart.min(axis=1).mean()), apart.argmin(axis=0).tolist()))
    miss, places = min(tries)
    return swaps_at(source, target, places), miss
