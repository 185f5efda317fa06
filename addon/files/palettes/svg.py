"""The gradients of an SVG file."""

import colorsys
import re
from itertools import accumulate
from typing import TYPE_CHECKING

from ... import limits
from ...color.ramp import Ramp
from ...errors import ColorwayError
from . import markup
from .entries import Entry, byte_entry, check_count, to_palette
from .plain import to_number

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Style = dict[str, str]

_FUNCTION = re.compile(r"(rgb|hsl)a?\(([^()]{0,200})\)")
_PROPERTIES = ("stop-color", "stop-opacity", "color", "color-interpolation")


def read_svg(data: bytes) -> tuple[Ramp, ...]:
    """One that only refers to another's stops is no new gradient, and is left out."""
    root = markup.parse(data)
    gradients = [
        element
        for element in root.iter()
        if element.tag in ("lineargradient", "radialgradient") and element.find("stop") is not None
    ]
    if not gradients:
        raise ColorwayError("the file has no gradient")
    if len(gradients) > limits.ATLAS_RAMPS:
        raise ColorwayError(f"too many gradients; the limit is {limits.ATLAS_RAMPS:,}")
    check_count(sum(len(gradient) for gradient in gradients))
    sheet = _style_sheet(root)
    return tuple(_ramp(gradient, sheet, _style(root, sheet)) for gradient in gradients)


def _ramp(gradient: "Element", sheet: dict[str, Style], inherited: Style) -> Ramp:
    own = inherited | _style(gradient, sheet)
    stops = gradient.findall("stop")
    offsets = accumulate((_share(stop.get("offset", "0")) for stop in stops), max)
    colors = to_palette(_stop_color(_style(stop, sheet), own) for stop in stops)
    return Ramp(
        tuple(zip(offsets, colors, strict=True)),
        space="linear" if own.get("color-interpolation") == "linearrgb" else "srgb",
        name=gradient.get("label") or gradient.get("id", ""),
    )


def _style_sheet(root: "Element") -> dict[str, Style]:
    """Rules by selector. Only a lone tag, class or id is ever looked up."""
    sheet: dict[str, Style] = {}
    for element in root.iter("style"):
        for rule in re.sub(r"/\*.*?(\*/|$)", "", element.text or "", flags=re.S).split("}"):
            selectors, _, body = rule.partition("{")
            if style := _declarations(body):
                for selector in selectors.split(","):
                    sheet.setdefault(selector.strip(), {}).update(style)
    return sheet


def _declarations(text: str) -> Style:
    pairs = (part.partition(":") for part in text.lower().replace("!important", "").split(";"))
    return {key.strip(): value.strip() for key, _, value in pairs if key.strip() in _PROPERTIES}


def _style(element: "Element", sheet: dict[str, Style]) -> Style:
    style = {key: value.lower() for key, value in element.items() if key in _PROPERTIES}
    classes = (f".{name}" for name in element.get("class", "").split())
    for selector in (element.tag, *classes, f"#{element.get('id')}"):
        style |= sheet.get(selector, {})
    return style | _declarations(element.get("style", ""))


def _stop_color(style: Style, parent: Style) -> Entry:
    def value(key: str, default: str) -> str:
        found = style.get(key) or default
        return parent.get(key, default) if found == "inherit" else found

    text = value("stop-color", "black")
    color = _color(value("color", parent.get("color", "black")) if text == "currentcolor" else text)
    return color._replace(alpha=color.alpha * _share(value("stop-opacity", "1")))


def _color(text: str) -> Entry:
    from PIL import ImageColor

    if text in ("transparent", "none"):
        return Entry("rgb", (0, 0, 0), 0)
    # Pillow reads neither fractions nor alpha as CSS writes them.
    call = _FUNCTION.fullmatch(text)
    if call and len(parts := re.findall(r"[^\s,/]+", call[2])) in (3, 4):
        alpha = _share(parts[3]) if parts[3:] else 1
        if call[1] == "rgb":
            return Entry("rgb", [_share(part, 255) for part in parts[:3]], alpha)
        hue = to_number(parts[0].removesuffix("deg")) / 360 % 1
        saturation, lightness = (_share(part, 100) for part in parts[1:3])
        return Entry("rgb", colorsys.hls_to_rgb(hue, lightness, saturation), alpha)
    try:
        return byte_entry(ImageColor.getrgb(text.partition(" icc-color")[0]))
    except ValueError:
        raise ColorwayError(f"the stop color {text[:40]!r} is not known") from None


def _share(text: str, whole: float = 1) -> float:
    """A number or a percentage, from 0 to 1."""
    share = to_number(text.removesuffix("%")) / (100 if text.endswith("%") else whole)
    return min(max(share, 0.0), 1.0)
