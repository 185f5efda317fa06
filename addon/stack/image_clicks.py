"""What the clicks of a Paint Regions layer mean on a plain image: parts, or touch-ups."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..color.colors import from_bytes
from ..color.pixels import Pixels
from ..paints.cells import stored_bytes
from ..paints.likeness import SOFTNESS, Bytes
from ..paints.repainting import CONTRAST, repaint_pixels
from ..paints.share_map import ShareMap
from ..paints.spots import first_color, laid_over, spot_shares, texel_at
from ..paints.touch_ups import is_touch_up, touched_up
from ..parts.clicks import Clicks
from .swatches import Swatch, Swatches

# For each touch-up its position in `swaps`, and those of the swatches that it corrects.
TouchUps = tuple[tuple[int, tuple[int, ...]], ...]


def is_on_image(swatch: Swatch) -> bool:
    clicks = swatch.clicks
    return not clicks or all(len(point) == 2 for point in (*clicks.at, *clicks.not_at))


@dataclass(frozen=True, eq=False)
class ClickedImage:
    """An image and the map of a layer's paints. One serves all the layer's colorways."""

    pixels: Pixels
    paints: ShareMap
    _spots: dict[int, Bytes] = field(default_factory=dict)

    def with_picks(self, swaps: Swatches) -> Swatches:
        """A part that was only clicked gets the color under its first click."""
        found = list(swaps)
        for position, clicks in _clicked(swaps).items():
            color = first_color(self.pixels, clicks.at)
            found[position] = replace(swaps[position], old=swaps[position].old or color)
        return tuple(found)

    def touch_ups(self, swaps: Swatches) -> TouchUps:
        """Tries the clicks in order, on the clicked texels alone."""
        clicked, whole = _clicked(swaps), self.with_picks(swaps)
        if not any(_is_bare_click(swaps[position]) for position in clicked):
            return ()
        at = tuple(np.array([[texel_at(self.pixels, k.at[0]) for k in clicked.values()]]).T)
        colors, shares = stored_bytes(self.pixels[at]), ShareMap(self.paints.texels[at])
        found = []
        for row, position in enumerate(clicked):
            bare = _is_bare_click(swaps[position])
            if bare and (under := _corrected(whole, position, colors[row], shares.texels[row])):
                found.append((position, under))
                shares = _touched(colors, shares, whole, position, under)
            else:
                shares = laid_over(shares, position, self._spot(swaps, position)[at])
        return tuple(found)

    def whole(self, swaps: Swatches) -> ShareMap:
        """The map with all parts and touch-ups on it. Without any, it is `paints` itself."""
        shares, corrected, whole = self.paints, dict(self.touch_ups(swaps)), self.with_picks(swaps)
        for position in _clicked(swaps):
            if position in corrected:
                shares = _touched(self.pixels, shares, whole, position, corrected[position])
            else:
                shares = laid_over(shares, position, self._spot(swaps, position))
        return shares

    def _spot(self, swaps: Swatches, position: int) -> Bytes:
        if position not in self._spots:
            clicks, softness = _clicked(swaps)[position], swaps[position].softness
            self._spots[position] = spot_shares(self.pixels, *clicks[:2], softness).shares
        return self._spots[position]


def _clicked(swaps: Swatches) -> dict[int, Clicks]:
    return {k: each.clicks for k, each in enumerate(swaps) if each.clicks and is_on_image(each)}


def _is_bare_click(swatch: Swatch) -> bool:
    """Whether it is one point and a new color. Anything more describes a part."""
    clicks = swatch.clicks
    if not clicks or clicks != Clicks(clicks.at[:1]) or swatch.has_finish:
        return False
    is_plain = (swatch.softness, swatch.contrast) == (SOFTNESS, CONTRAST)
    return is_plain and swatch.new is not None and not (swatch.old or swatch.name)


def _corrected(swaps: Swatches, position: int, color: Bytes, shares: Bytes) -> tuple[int, ...]:
    """The swatches that a click touches up, if it does. The arrays hold the clicked texel."""
    under = tuple(shares[0, :2][shares[0, 2:] > 0].tolist())
    if shares[0, 2:].sum() < 255 or not any(swaps[k].is_changed for k in under):
        return ()
    pairs, contrasts = [(k.pick, k.color) for k in swaps], [k.contrast for k in swaps]
    (shown,) = from_bytes(repaint_pixels(color, shares, pairs, contrasts)[:, :3])
    click, picks = swaps[position], [swaps[k].pick for k in under]
    return under if is_touch_up(click.pick, picks, shown, click.color) else ()


def _touched(
    pixels: Pixels, shares: ShareMap, swaps: Swatches, position: int, under: tuple[int, ...]
) -> ShareMap:
    picks = {k: swaps[k].pick for k in under}
    return touched_up(pixels, shares, position, swaps[position].pick, picks)
