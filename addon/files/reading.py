"""Opening the files that users name, with errors that they can act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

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


def read_small(path: Path) -> bytes:
    """A whole recipe, palette or gradient file."""
    with opened(path) as stream:
        data = stream.read(limits.SMALL_FILE_BYTES + 1)
    if len(data) > limits.SMALL_FILE_BYTES:
        raise ColorwayError(
            f"{path}: the file is too large; the limit is {limits.SMALL_FILE_BYTES >> 20} MB"
        )
    return data
