"""Where things are kept, and how set-up commands are run."""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
IMPORTABLE = ROOT / "tools" / "importable"


class SetupError(Exception):
    """A step failed. The message says which, and what to do about it."""


def cache() -> Path:
    if sys.platform == "win32":
        base = Path(os.environ["LOCALAPPDATA"])
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Caches"
    else:
        base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = base / "colorway"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: str | Path) -> str:
    """What the command prints. It stays off the terminal unless the command fails."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SetupError(f"`{' '.join(words)}` failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout.strip()


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Makes commands that were started side by side take turns at one set-up step."""
    with (cache() / f"{name}.lock").open("w") as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def import_folder() -> Path:
    """A folder in which this checkout is called `colorway`, whatever its own name is, for mypy."""
    folder = cache() / "checkouts" / hashlib.sha256(os.fsencode(ROOT)).hexdigest()[:12]
    link = folder / "colorway"
    with locked("checkouts"):
        if not link.exists():
            folder.mkdir(parents=True, exist_ok=True)
            if sys.platform == "win32":
                import _winapi

                _winapi.CreateJunction(str(ROOT), str(link))  # a symlink needs special rights
            else:
                link.symlink_to(ROOT)
    return folder


def checkout_importable(*others: Path) -> dict[str, str]:
    """Variables for a child process. Nothing is installed, so checkouts can share environments."""
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (IMPORTABLE, *others)))}
