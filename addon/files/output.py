"""Writing a set of files all at once, or not at all."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from ..errors import ColorwayError
from .file_names import folded
from .reading import cause

_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 2.0)  # Seconds between tries.


class OutputError(ColorwayError):
    """The fault lies with the place to write to, and not with an input."""


class Outputs:
    """Files wait in a hidden folder beside their place until the `with` block ends cleanly."""

    def __init__(self, inputs: Iterable[Path] = ()) -> None:
        # As asked for so far; after a clean exit, every file that was put in place.
        self.paths: list[Path] = []
        self._inputs: set[tuple[int, int]] = set()
        self._stages: dict[tuple[int, int], tuple[Path, Path]] = {}
        self._made: list[Path] = []
        self._claimed: set[Path] = set()
        self._lock = threading.Lock()
        self.protect(inputs)

    def protect(self, paths: Iterable[Path]) -> None:
        """These files are never replaced, under any of their names."""
        for path in paths:
            with suppress(OSError):  # A missing input cannot be harmed.
                self._inputs.add(_identity(path))

    def stage(self, path: Path) -> Path:
        """Where another program should write `path`. What it writes beside that comes along."""
        with self._lock, _writing(path):
            self._check(path)
            self._make_folder(path.parent)
            key = _identity(path.parent)
            if key not in self._stages:
                # Not `mkdtemp`: on Windows, files keep that folder's private permissions.
                hidden = path.parent / f".colorway-{os.urandom(6).hex()}"
                self._make_folder(hidden / "new")
                self._stages[key] = path.parent, hidden
            self.paths.append(path)
            return self._stages[key][1] / "new" / path.name

    def claim(self, path: Path) -> None:
        """Stages a file that no earlier claim may share, on any file system."""
        if (key := path.with_name(folded(path.name))) in self._claimed:
            raise OutputError(f"{path}: two different outputs have this name")
        self._claimed.add(key)
        self.stage(path)

    def write(self, path: Path, data: bytes) -> None:
        staged = self.stage(path)
        with _writing(path):
            try:
                with staged.open("xb") as stream:
                    stream.write(data)
            except FileExistsError:
                if staged.read_bytes() != data:
                    raise OutputError(f"{path}: two different outputs have this name") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        published: list[Path] = []
        try:
            if error is None:
                published = self._publish()
            elif isinstance(error, OSError) and self.paths:
                raise OutputError(f"{self._blamed(error)}: {cause(error)}") from error
        finally:
            self.paths = published
            for _, hidden in self._stages.values():
                # After a failure, an old file that could not be put back is its only copy.
                with suppress(OSError):
                    _patiently(shutil.rmtree, hidden if published else hidden / "new")
            for folder in reversed(self._made):
                with suppress(OSError):  # Only those that stayed empty go.
                    folder.rmdir()

    def _blamed(self, error: OSError) -> str:
        name = str(error.filename or self.paths[-1])
        for folder, hidden in self._stages.values():
            name = name.replace(str(hidden / "new"), str(folder))
        return name

    def _check(self, path: Path) -> None:
        if not path.exists():
            return
        if _identity(path) in self._inputs:
            raise OutputError(f"{path}: this would overwrite an input; choose another name")
        if not path.is_file():
            raise OutputError(f"{path}: cannot be written: it is a folder or a device")
        if not os.access(path, os.W_OK):
            raise OutputError(f"{path}: cannot be written: the file is read-only")

    def _make_folder(self, folder: Path) -> None:
        for part in () if folder.exists() else (*reversed(folder.parents), folder):
            if not part.exists():
                self._made.append(part)
                part.mkdir(exist_ok=True)

    def _publish(self) -> list[Path]:
        moves = {
            folder / staged.relative_to(hidden / "new"): (staged, hidden / f"old-{number}")
            for folder, hidden in self._stages.values()
            for number, staged in enumerate(sorted((hidden / "new").rglob("*")))
            if staged.is_file()
        }
        for path, (staged, _) in moves.items():
            with _writing(path):
                self._check(path)
                if path.exists():  # A power cut must not leave an empty file in its place.
                    _patiently(_flush_to_disk, staged)
        with ExitStack() as undo:
            for path, (staged, backup) in moves.items():
                with _writing(path):
                    self._make_folder(path.parent)
                    # Each undo is noted first, since an interrupt can come between any two lines.
                    if not os.path.lexists(path):
                        undo.callback(_undo, os.unlink, path)
                    elif len(moves) > 1:  # A lone file is replaced in one step.
                        undo.callback(_undo, os.replace, backup, path)
                        _patiently(os.replace, path, backup)
                    _patiently(os.replace, staged, path)
            undo.pop_all()
        return [path for path in dict.fromkeys([*self.paths, *moves]) if path in moves]


def _patiently(action: Callable[..., object], *paths: Path) -> None:
    """On Windows, virus scanners and sync programs hold a new file for a moment."""
    for wait in _WAITS:
        try:
            action(*paths)
            return
        except PermissionError:
            time.sleep(wait)
    action(*paths)


def _undo(action: Callable[..., object], *paths: Path) -> None:
    # The step may not have happened. If this fails, the first error is still the one to report.
    with suppress(OSError):
        _patiently(action, *paths)


def _flush_to_disk(path: Path) -> None:
    with path.open("r+b") as stream:
        os.fsync(stream.fileno())


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    # Some network drives number no files.
    return status.st_dev, status.st_ino or hash(path.resolve())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {cause(error)}") from error
    except UnicodeEncodeError as error:
        raise OutputError(
            f"{path}: cannot be written: this system's file names are {error.encoding}; "
            "use a UTF-8 locale"
        ) from error
