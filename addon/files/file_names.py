"""Users' text as file names that are safe on every system."""

import re
import unicodedata
from collections.abc import Sequence

# Two such names, a number and a suffix fit in the 255 bytes that file systems allow.
NAME_BYTES = 100

# Separators, quotes, control characters, lone surrogates and marks that reorder text.
_UNSAFE = re.compile(
    r"""[/\\:*?"'`<>|\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]|\.{2,}"""
)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.I)


def safe_name(text: str) -> str:
    """One part of a path: never empty, hidden, or taken for a command's option."""
    name = _UNSAFE.sub("_", unicodedata.normalize("NFC", text)).lstrip(" .-")
    name = _cut(name) or "unnamed"
    return _cut("_" + name) if _WINDOWS_DEVICE.match(name) else name


def distinct_names(names: Sequence[str]) -> list[str]:
    """Safe file stems, numbered where a file system would take two for the same."""
    stems = [safe_name(name) for name in names]
    wanted = {folded(stem) for stem in stems}  # A number never takes another's own name.
    given: set[str] = set()
    result = []
    for stem in stems:
        choice, number = stem, 1
        while folded(choice) in given or (number > 1 and folded(choice) in wanted):
            number += 1
            choice = f"{stem}_{number}"
        given.add(folded(choice))
        result.append(choice)
    return result


def _cut(name: str) -> str:
    return name.encode()[:NAME_BYTES].decode(errors="ignore").rstrip(" .")


def folded(name: str) -> str:
    """Windows compares in upper case, and macOS folded and decomposed."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())
