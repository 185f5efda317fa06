"""Krita's .kpl: a zip of swatches in XML and the color profiles that they name."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from ... import limits
from ...color.pixels import LARGEST
from ...color.spaces import from_srgb
from ...errors import ColorwayError
from ..reading import cause
from . import markup
from .entries import Entry, Rows
from .plain import to_number

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_CHANNELS = {"rgb": "rgb", "srgb": "rgb", "gray": "g", "cmyk": "cmyk", "lab": "lab", "xyz": "xyz"}
_GAMMA = re.compile(r"g(\d)(\d)|linear|scrgb", re.I)  # As in "sRGB-elle-V2-g10.icc".
_MOST_PROFILES = 32


def read_kpl(data: bytes) -> Iterator[Entry]:
    """Group by group, in the order of Krita's grid."""
    root = markup.parse(_member(data, "colorset.xml"))

    @cache
    def primaries(space: str) -> Rows | None:
        if primaries.cache_info().currsize >= _MOST_PROFILES:
            raise ColorwayError(f"too many color profiles; the limit is {_MOST_PROFILES}")
        return _primaries(data, space)

    for group in (root, *root.findall("group")):
        for swatch in sorted(group.findall("colorsetentry"), key=_place):
            color = next((child for child in swatch if child.tag in _CHANNELS), None)
            if color is None:
                raise ColorwayError(f"the swatch {swatch.get('name', '')[:40]!r} has no color")
            name, code = swatch.get("name", ""), swatch.get("id", "")
            # Krita fills in the code with a running number.
            is_code = code not in name and not (code.isdigit() and len(code) < 4)
            yield _entry(color, primaries)._replace(name=f"{name} {code}" if is_code else name)


def _member(data: bytes, name: str) -> bytes:
    from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

    try:
        with ZipFile(BytesIO(data)) as archive:
            # Python puts no bound on what the other methods unpack at once.
            if archive.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise ValueError("unknown compression")
            content = archive.open(name).read(limits.SMALL_FILE_BYTES + 1)
    except Exception as error:  # `zipfile` raises many kinds on a damaged file.
        raise ColorwayError(f"not a Krita palette, or damaged: {cause(error)}") from error
    if len(content) > limits.SMALL_FILE_BYTES:
        raise ColorwayError(f"it unpacks to more than {limits.SMALL_FILE_BYTES >> 20} MB")
    return content


def _place(swatch: "Element") -> list[float]:
    position = swatch.find("position")
    return [] if position is None else [to_number(position.get(k, "0")) for k in ("row", "column")]


def _entry(color: "Element", primaries: Callable[[str], Rows | None]) -> Entry:
    model, space = color.tag, color.get("space", "")
    # Some versions wrote numbers with the decimal comma of the user's language.
    values = [to_number(color.get(key, "").replace(",", ".")) for key in _CHANNELS[model]]
    if model == "lab" and values[0] <= 1 and all(0.02 < v <= 1 for v in values[1:]):
        # Before Krita 5, all three ran from 0 to 1.
        return Entry("lab", (values[0] * 100, values[1] * 255 - 128, values[2] * 255 - 128))
    if model in ("lab", "cmyk", "xyz"):
        return Entry(model, values)
    gamma = _GAMMA.search(space)
    matrix = primaries(space) if model == "rgb" else None
    rgb = np.broadcast_to(values, 3).clip(0, LARGEST)
    if gamma is None and matrix is None:
        return Entry("rgb", rgb.tolist())
    if gamma is None:
        linear = from_srgb.on(rgb[None])[0]
    else:
        linear = rgb ** (float(f"{gamma[1]}.{gamma[2]}") if gamma[1] else 1)
    if matrix is None:
        return Entry("linear", linear.tolist())
    return Entry("xyz", (linear @ matrix).tolist())


def _primaries(data: bytes, space: str) -> Rows | None:
    """The red, green and blue of an embedded profile, as rows of XYZ. None for those of sRGB."""
    if not space or re.match(r"sc?rgb", space, re.I):
        return None
    from PIL import ImageCms

    for listed in markup.parse(_member(data, "profiles.xml")):
        if listed.get("name") == space:
            content = _member(data, listed.get("filename", ""))
            try:
                profile = ImageCms.ImageCmsProfile(BytesIO(content)).profile
            except OSError as error:
                raise ColorwayError(f"the color profile {space[:40]!r} is damaged") from error
            corners = (profile.red_colorant, profile.green_colorant, profile.blue_colorant)
            found = [corner[0] for corner in corners if corner]
            return np.array(found) if len(found) == 3 else None
    return None
