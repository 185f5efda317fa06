"""Palettes that are text: GIMP, JASC, Paint.NET, Lospec JSON and lists of hex codes."""

import json
import math
import re
from collections.abc import Iterator
from io import StringIO
from itertools import chain, islice

from ... import limits
from ...color.colors import Palette, to_bytes, to_hexes
from ...errors import ColorwayError
from .entries import Entry, byte_entry, check_opaque

Lines = Iterator[tuple[int, str]]

_GIMP_FIELD = re.compile(r"#|gimp\s+palette|(name|columns|channels)\s*:", re.I)
_BYTE = re.compile(r"[0-9]{1,3}")
_CODE = re.compile(r"(?:#|0x)?((?:[0-9a-f]{2}){3,4})|#([0-9a-f]{3,4})")
_WORD = re.compile(r"#?\w+")
_COMMENT_LINE = re.compile(r";|//|#(\s|#|$)")
_COMMENT = re.compile(r"(;|\s//)(?!\s*[0-9a-f]{6})")
_LINK = re.compile(r"^https?://\S*/")  # Some sites list a palette's codes in its address.
_LEADING_CODE = re.compile(r"^#[0-9a-f]{6}\s+", re.I)
_AROUND_NAME = " \t,;:=|/*-–—\"'`"
_HEADING = re.compile(r"(?!.*[0-9a-f]{5})[^#]*", re.I)  # With nothing like a code in it.
_MOST_HEADINGS = 4
_MOST_LINES = 4 * limits.PALETTE_FILE_COLORS


def lines(data: bytes) -> Lines:
    """The lines that are not blank, stripped, with their numbers."""
    if b"\0" in data:
        raise ColorwayError("the file is not UTF-8 text")
    if max(data.count(b"\n"), data.count(b"\r")) > _MOST_LINES:
        raise ColorwayError(f"too many lines; the limit is {_MOST_LINES:,}")
    text = StringIO(data.decode("utf-8-sig", "replace"), newline=None)
    return ((number, bare) for number, line in enumerate(text, 1) if (bare := line.strip()))


def bad_line(number: int, line: str, wanted: str) -> ColorwayError:
    return ColorwayError(f"line {number}: {line[:40]!r} is not {wanted}")


def to_number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise ColorwayError(f"{text[:40]!r} is not a number")


def read_text(data: bytes, suffix: str) -> Iterator[Entry]:
    """A header says more than a suffix does."""
    rest = lines(data)
    if not (first := next(rest, None)):
        return iter(())
    header = first[1].lower()
    if header.startswith("jasc-pal"):
        return _jasc(rest)
    if suffix == ".gpl" or header.startswith("gimp"):
        return _gimp(chain([first], rest))
    return hex_codes(chain([first], rest), alpha_first=suffix == ".txt" or "paint.net" in header)


def _numbers(number: int, line: str, count: int) -> Entry:
    words = line.split(maxsplit=count)
    words, name = words[:count], "".join(words[count:])
    if len(words) < count or not all(_BYTE.fullmatch(w) and int(w) < 256 for w in words):
        raise bad_line(number, line, f"a color of {count} numbers from 0 to 255")
    name = _LEADING_CODE.sub("", name)
    return byte_entry([int(word) for word in words])._replace(name=name)


def _gimp(rows: Lines) -> Iterator[Entry]:
    channels = 3
    for number, line in rows:
        if not (field := _GIMP_FIELD.match(line)):
            yield _numbers(number, line, channels)
        elif (field[1] or "").lower() == "channels":  # Aseprite's addition.
            channels = 4 if line.lower().endswith("rgba") else 3


def _jasc(rows: Lines) -> Iterator[Entry]:
    next(rows, None)  # The version.
    number, promised = next(rows, (3, ""))
    if not re.fullmatch(r"[0-9]{1,9}", promised):
        raise bad_line(number, promised, "the number of colors")
    count = 0
    for number, line in rows:
        count += 1
        yield _numbers(number, line, 4 if len(line.split(maxsplit=4)) == 4 else 3)
    if count != int(promised):
        raise ColorwayError(f"the header promises {int(promised)} colors, but there are {count}")


def hex_codes(rows: Lines, alpha_first: bool = False) -> Iterator[Entry]:
    """On a line whose codes start with #, other words are labels. A lone code is named by them."""
    for number, line in _without_headings(rows):
        codes = list(_codes_in(number, _without_comment(line.lower(), alpha_first)))
        name = _label(line, codes[0][0]) if len(codes) == 1 else ""
        yield from (_hex_entry(code, alpha_first)._replace(name=name) for code in codes)


def _without_headings(rows: Lines) -> Lines:
    """A title or a table's heading may stand above codes that start with #."""
    first = list(islice(rows, _MOST_HEADINGS + 1))
    count = next((k for k, (_, line) in enumerate(first) if not _HEADING.fullmatch(line)), 0)
    is_labeled = bool(first) and bool(re.search(r"#\w", first[count][1]))
    return chain(first[count if is_labeled else 0 :], rows)


def _codes_in(number: int, text: str) -> Iterator[re.Match[str]]:
    labeled = re.search(r"#\w", text)
    is_single = len(re.findall(r"#\w", text)) == 1
    for match in _WORD.finditer(text):
        word = match[0]
        if code := _CODE.fullmatch(word):
            is_key = word.isalpha() and text.startswith(":", match.end())
            # In "Facade 181448 #e4572e", only the last is a color.
            if not (labeled and (is_key or (is_single and (word.isalpha() or word.isdigit())))):
                yield code
        elif word.startswith("#") or not labeled:
            raise bad_line(number, word, "a hex color such as #ff8800")


def _label(line: str, code: str) -> str:
    """What stands before and after the code, without the marks that part them."""
    sides = re.split(rf"\(?{code}\b\)?", line, maxsplit=1, flags=re.I)
    return " ".join(side.strip(_AROUND_NAME) for side in sides)


def _without_comment(line: str, paint_net: bool) -> str:
    """A semicolon starts a comment unless codes follow it. In Paint.NET it always does."""
    if _COMMENT_LINE.match(line):
        return ""
    if paint_net and not line.startswith("#"):
        return line.partition(";")[0]
    comment = _COMMENT.search(line, line.rfind("#") + 1)
    return _LINK.sub("", line[: comment.start()] if comment else line)


def _hex_entry(code: re.Match[str], alpha_first: bool = False) -> Entry:
    values = bytes.fromhex(code[1] or "".join(digit * 2 for digit in code[2]))
    if alpha_first and len(values) == 4 and not code[0].startswith("#"):
        values = values[1:] + values[:1]
    return byte_entry(values)


def read_json(data: bytes) -> Iterator[Entry]:
    """Lospec's object with `colors`, or just the list. A color may be an object with a `name`."""
    try:
        colors = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ColorwayError(f"not valid JSON: {error}") from error
    if isinstance(colors, dict):
        colors = next((v for key, v in colors.items() if key.lower() == "colors"), None)
    if not isinstance(colors, list):
        raise ColorwayError('not a palette: there is no list of "colors"')
    for number, entry in enumerate(colors, 1):
        given = {k.lower(): v for k, v in entry.items()} if isinstance(entry, dict) else {}
        color = given.get("hex") or given.get("color") or entry
        if not (code := isinstance(color, str) and _CODE.fullmatch(color.strip().lower())):
            raise ColorwayError(f"color {number} is not a hex code such as ff8800")
        name = " ".join(str(given[key]) for key in ("name", "code") if given.get(key))
        yield _hex_entry(code)._replace(name=name)


def write_gimp(palette: Palette, name: str) -> bytes:
    rows = to_bytes(palette)
    channels = 3 if rows[:, 3].min() == 255 else 4
    title = " ".join(name.replace("\0", " ").split()) or "Colorway"
    header = ["GIMP Palette", *["Channels: RGBA"] * (channels == 4), f"Name: {title}", "#"]
    colors = (
        " ".join(f"{value:3}" for value in row[:channels]) + f"\t{code}"
        for row, code in zip(rows.tolist(), to_hexes(palette), strict=True)
    )
    return "\n".join([*header, *colors, ""]).encode(errors="replace")


def write_jasc(palette: Palette, name: str) -> bytes:
    check_opaque(palette, ".pal")
    colors = (f"{r} {g} {b}" for r, g, b, _ in to_bytes(palette).tolist())
    return "\r\n".join(["JASC-PAL", "0100", str(len(palette)), *colors, ""]).encode()


def write_hex(palette: Palette, name: str) -> bytes:
    return "".join(f"{code[1:]}\n" for code in to_hexes(palette)).encode()
