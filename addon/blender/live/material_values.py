"""Keeps two values of a Paint Regions layer in step with the material that has it.

They are its typical finish (`stack/typical_finishes.py`), and the swatch that its tints follow
(`stack/tints.py`).
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...arrays import Array
from ...color.colors import Color
from ...stack import tints
from ...stack.channel_kinds import FINISH_CHANNELS
from ...stack.typical_finishes import FinishSamples, typical_text
from ..data.image_checksums import image_checksum
from ..material.dependence import ImageUse, dependence_of
from ..material.estimates import estimate, is_readable
from ..material.finish_maps import finish_source
from ..material.finish_use import finish_use
from ..material.layer_nodes import LayerNode
from ..material.reading import DARK
from ..material.stack import Stack
from ..material.tracing import End
from .share_images import stamp_of
from .surface_samples import POINTS, SurfaceSamples

_PROBES = np.linspace(0.02, 0.98, 24).reshape(6, 4)  # Texels that tell node setups apart.
_Wanted = tuple[str, Callable[[], str]]  # A stamp of what a value follows from, and how to make it.
_NOTHING: _Wanted = "", str


def refresh(stack: Stack, layer: LayerNode) -> bool:
    """After the layer's maps have been made. Returns whether anything was out of date."""
    samples, is_changed = SurfaceSamples(stack, layer), False
    finish = _typical(samples) if finish_use(stack.material, layer) else _NOTHING
    wanted = {"typical": finish, tints.TINTS_FOLLOW: _leaders(samples)}
    for name, (stamp, make) in wanted.items():
        key = f"colorway_{name}"
        if stamp != layer.tree.get(key, "") or bool(stamp) != bool(getattr(layer.settings, name)):
            layer.write({name: make()})
            layer.tree[key], is_changed = stamp, True
    return is_changed


def typical(stack: Stack, layer: LayerNode) -> str:
    """The layer's `typical`, also before it has a finish."""
    return str(layer.settings.typical) or _typical(SurfaceSamples(stack, layer))[1]()


def _typical(samples: SurfaceSamples) -> _Wanted:
    entries = {name: channel.entry for name, channel in samples.reading.finishes.items()}
    probed = {name: estimate(end, _probe) for name, end in entries.items() if _varies(end)}
    probes = {name: found.round(4).tolist() for name, found in probed.items() if found is not None}
    if not probes:
        return _NOTHING

    def make() -> str:
        finish = np.zeros((POINTS, 3))
        for name in probes:
            finish[:, [FINISH_CHANNELS.index(name)]] = estimate(entries[name], samples.texels_of)
        found = FinishSamples(finish, samples.shares, samples.paint_shares)
        return typical_text(samples.layer.swatches, found, [k in probes for k in FINISH_CHANNELS])

    uses = dependence_of([entries[name] for name in probes]).images
    maps = [(image_checksum(use.image), use.placement) for use in uses]
    return stamp_of(samples.key, probes, maps), make


def _varies(end: End) -> bool:
    """And can be read. Any other input has no detail to keep, and simply gets the new value."""
    return is_readable(end) and not isinstance(finish_source(end), float)


def _probe(use: ImageUse) -> Array:
    return _PROBES


def _leaders(samples: SurfaceSamples) -> _Wanted:
    tint = next(iter(samples.reading.plain_tints.values()), None)
    if not tint or not samples.coating.has_colors:
        return _NOTHING
    velvet = samples.reading.velvet_color
    return stamp_of(samples.key, tint, velvet), partial(_leaders_text, samples, tint, velvet)


def _leaders_text(samples: SurfaceSamples, tint: Color, velvet: Color | None) -> str:
    swatches = samples.layer.swatches
    paints = tints.covering(swatches, samples.paint_shares)
    paint = tints.most_alike(swatches, paints, tint)
    named = tints.named_by(swatches, [velvet or tint, tint])
    # A sheen on black, or on no paint at all, may have a swatch of its own.
    if named is not None and (velvet or paint is None or max(swatches[paint].pick[:3]) < DARK):
        paint = named
    is_whole = bool(velvet) and named is not None
    cover = tints.covering(swatches, samples.shares).items()
    part = next((k for k, share in cover if swatches[k].is_part and share > 0.5), None)
    return tints.leaders_text(swatches, tints.TintLeaders(paint, part, is_whole))
