"""Calling Blender's operators without their chatter."""

import ctypes
import io
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from ...errors import ColorwayError


@contextmanager
def quiet() -> Iterator[None]:
    """Drops all that Python and Blender's own code print."""
    with ExitStack() as undo:
        _flush()
        # Log handlers hold on to the real streams. A Windows console's refuses what is written
        # to it while its descriptor points elsewhere, and keeps that text for its next flush.
        undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        nowhere = undo.enter_context(Path(os.devnull).open("wb"))
        for number in (1, 2):
            saved = os.dup(number)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, number)
            os.dup2(nowhere.fileno(), number)
        undo.callback(_flush)
        undo.enter_context(redirect_stdout(io.StringIO()))
        undo.enter_context(redirect_stderr(io.StringIO()))
        yield


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # Text that cannot be printed is no reason to fail.
            stream.flush()
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)


def run_operator(operator: Callable[..., object], failure: str, **options: object) -> None:
    """Quietly. If it fails, the error is `failure` and Blender's reason."""
    try:
        with quiet():
            finished = operator(**options) == {"FINISHED"}
    except RuntimeError as error:
        # The message may be a whole traceback, which ends with the cause and its location.
        lines = [k for k in str(error).splitlines() if k.strip() and not k.startswith("Location")]
        raise ColorwayError(f"{failure}: {lines[-1].removeprefix('Error: ')[:200]}") from error
    if not finished:
        raise ColorwayError(failure)
