"""Opening the files that users name, with errors that they can act on."""

import re
import struct
from collections.abc import Container, Iterator
from contextlib import contextmanager
from io import SEEK_END
from pathlib import Path
from typing import Any, BinaryIO

from .. import limits
from ..errors import ColorwayError


def cause(error: BaseException) -> str:
    """A library's error as a few words on one line."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())[:200]


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise ColorwayError(f"{path}: cannot be read: {cause(error)}") from error


def read_whole(path: Path) -> bytes:
    with opened(path) as stream:
        return stream.read()


def files_in(folder: Path, suffixes: Container[str]) -> list[Path]:
    """By name, with 2 before 10."""
    try:
        paths = [p for p in folder.iterdir() if p.suffix.lower() in suffixes and p.is_file()]
    except OSError as error:
        raise ColorwayError(f"{folder}: cannot be read: {cause(error)}") from error
    # macOS leaves a hidden "._name.png" beside each file on other systems' disks.
    return sorted((path for path in paths if not path.name.startswith(".")), key=_natural_order)


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if k % 2 else part for k, part in enumerate(parts)], path.name


def read_small(path: Path) -> bytes:
    """A whole recipe, palette or gradient file."""
    with opened(path) as stream:
        data = stream.read(limits.SMALL_FILE_BYTES + 1)
    if len(data) > limits.SMALL_FILE_BYTES:
        raise ColorwayError(
            f"{path}: the file is too large; the limit is {limits.SMALL_FILE_BYTES >> 20} MB"
        )
    return data


@contextmanager
def about(name: object) -> Iterator[None]:
    """Puts a file's name, or a line's number, before the message of any error inside."""
    try:
        yield
    except ColorwayError as error:
        raise ColorwayError(f"{name}: {error}") from error


class Cursor:
    """Reads a stretch of a binary file. No length that the file claims can lead past its end."""

    def __init__(self, stream: BinaryIO, start: int = 0, end: int | None = None) -> None:
        self._stream = stream
        self._place = start
        self._end = stream.seek(0, SEEK_END) if end is None else end

    @property
    def left(self) -> int:
        return self._end - self._place

    def part(self, length: int) -> "Cursor":
        """The next bytes, to be read later or never."""
        if not 0 <= length <= self.left:
            raise ColorwayError("the file is damaged or cut short")
        self._place += length
        return Cursor(self._stream, self._place - length, self._place)

    def take(self, length: int) -> bytes:
        self._stream.seek(self.part(length)._place)
        return self._stream.read(length)

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def number(self, layout: str) -> int:
        return int(self.unpack(layout)[0])
