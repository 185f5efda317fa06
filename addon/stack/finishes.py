"""The ready finishes, and what a swatch's finish is called."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ..color.colors import Color, to_hex
from .channel_kinds import FINISH_CHANNELS
from .swatches import NO_FINISH, WHOLE_FINISH, Finish, Swatch

_SAME_VALUE = 1e-3


class ReadyFinish(NamedTuple):
    id: str
    label: str
    tip: str
    values: Finish
    color: Color | None = None  # A metal's measured reflectance, seen head on.


_READY = (
    ReadyFinish("as_it_is", "As It Is", "The material's own finish", NO_FINISH),
    ReadyFinish("matte", "Matte", "Paint with a faint, wide highlight", (0.75, 0.0, 0.0)),
    ReadyFinish("satin", "Satin", "Paint or plastic with a soft highlight", (0.4, 0.0, 0.0)),
    ReadyFinish("gloss", "Gloss", "Paint or plastic with sharp reflections", (0.12, 0.0, 0.0)),
    ReadyFinish("lacquer", "Lacquer", "Paint under a clear, glossy coat", (0.3, 0.0, 1.0)),
    ReadyFinish("rubber", "Rubber", "No highlight at all", (0.95, 0.0, 0.0)),
    ReadyFinish(
        "metallic_paint", "Metallic Paint", "Tinted metal under a clear coat", (0.4, 0.85, 1.0)
    ),
    ReadyFinish("chrome", "Chrome", "A mirror", (0.06, 1.0, 0.0), (0.55, 0.556, 0.554, 1.0)),
    ReadyFinish("gold", "Gold", "Polished gold", (0.2, 1.0, 0.0), (1.0, 0.766, 0.336, 1.0)),
    ReadyFinish(
        "copper", "Copper", "Polished copper", (0.25, 1.0, 0.0), (0.955, 0.638, 0.538, 1.0)
    ),
)
READY_FINISHES = {finish.id: finish for finish in _READY}


def with_finish(swatch: Swatch, ready: ReadyFinish) -> Swatch:
    """A metal brings its color, and As It Is takes that away again."""
    was = ready_finish(swatch)
    if ready.color or (was and was.color and ready.values == NO_FINISH):
        swatch = replace(swatch, new=ready.color, new_name="")
    return swatch.with_finish(ready.values, WHOLE_FINISH)


def ready_finish(swatch: Swatch) -> ReadyFinish | None:
    """The one that the swatch has. A metal counts only in its own color."""
    alike = (ready for ready in _READY if all(map(_is_same, ready.values, swatch.shown_finish)))
    return next((k for k in alike if not k.color or to_hex(k.color) == to_hex(swatch.color)), None)


def _is_same(a: float | None, b: float | None) -> bool:
    return a is b if a is None or b is None else abs(a - b) < _SAME_VALUE


def finish_name(swatch: Swatch) -> str:
    """Such as "As It Is", "Gold", or "Roughness 0.3, Coat 1"."""
    if ready := ready_finish(swatch):
        return ready.label
    values = zip(FINISH_CHANNELS, swatch.shown_finish, strict=True)
    return ", ".join(f"{name.title()} {round(k, 2):g}" for name, k in values if k is not None)


def as_followed(swatch: Swatch, swatches: Iterable[Swatch]) -> Swatch:
    """A part as it looks: with its paint's color and finish, as far as it follows them.

    A part with a color of its own follows nothing, which is also what protects a logo.
    """
    paint = next((each for each in swatches if each.id == swatch.paint), None)
    if paint is None or swatch.new is not None:
        return swatch
    own, its = swatch.shown_finish, paint.shown_finish
    values = (b if a is None else a for a, b in zip(own, its, strict=True))
    return swatch.with_look(paint).with_finish(values)
