"""Whether another .blend reads a file. The open one cannot know what was copied from it."""

import ctypes
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import cast

import bpy
from bpy.types import BlendData

from ..data.images import file_path, tiles
from ..data.operators import quiet

_Load = Callable[..., AbstractContextManager[tuple[SimpleNamespace, SimpleNamespace]]]
_CLOCK_STEP = 2  # Seconds. Some file systems keep times no finer.


def used_elsewhere(path: Path, written: float) -> bool:
    """Only a .blend that was saved since the time `written` can have seen the file as it is."""
    for blend in _neighbors(path.parent):
        with suppress(OSError):  # It is gone, or no .blend that Blender can open.
            status = blend.stat()
            if status.st_mtime >= written - _CLOCK_STEP:
                read = _files_read_by(blend, status.st_mtime_ns, status.st_size)
                if identity(path) in read:
                    return True
    return False


def identity(path: Path) -> str:
    """The same for all the names of a file, which need not exist."""
    return os.path.realpath(os.path.normpath(path)).casefold()


def _neighbors(folder: Path) -> set[Path]:
    """Those around the open .blend and the bake's folder, and those under File > Open Recent."""
    own = Path(bpy.data.filepath)
    found = {*folder.glob("*.blend"), *folder.parent.glob("*.blend")}
    if bpy.data.is_saved:
        found.update(own.parent.glob("*.blend"), own.parent.glob("*/*.blend"))
    with suppress(OSError):
        recent = Path(bpy.utils.user_resource("CONFIG"), "recent-files.txt").read_bytes()
        found.update(Path(os.fsdecode(line)) for line in recent.splitlines() if line)
    return {blend for blend in found if identity(blend) != identity(own)}


@lru_cache(maxsize=256)
def _files_read_by(blend: Path, *version: int) -> frozenset[str]:
    with quiet(), cast("AbstractContextManager[BlendData]", bpy.data.temp_data()) as scratch:
        # Blender 4.5 hands this out without counting the reference, and would free it twice.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(scratch))
        load = cast(_Load, scratch.libraries.load)
        with load(str(blend.absolute()), link=True) as (held, wanted):
            wanted.images = held.images
        on_disk = (image for image in scratch.images if not image.packed_file)
        return frozenset(identity(file_path(k, tile)) for k in on_disk for tile in tiles(k))
