"""Saving the open file as a command's output."""

import os
from contextlib import ExitStack
from pathlib import Path

import bpy

from ..blender.data import images
from ..blender.data.operators import run_operator
from ..errors import ColorwayError
from ..files.output import Outputs

_ZSTD_END = b"\xb1\xea\x92\x8f"  # Closes the table that a compressed .blend ends with.
_LAST_BLOCK_SIZES = (24, 32)  # Before Blender 5, and since.


def save_blend(path: Path, outputs: Outputs) -> None:
    """Paths that are relative stay so, and those of images become so."""
    staged, folder = outputs.stage(path), path.absolute().parent
    _make_images_relative(Path(bpy.data.filepath).parent if bpy.data.is_saved else folder)
    # Blender makes paths relative to where it saves, so it cannot save where outputs wait.
    beside = folder / f".colorway-{os.urandom(6).hex()}.blend"
    failure = f"{path}: cannot be written"
    with ExitStack() as cleanup:
        for leftover in (beside, beside.with_suffix(".blend@")):
            cleanup.callback(leftover.unlink, missing_ok=True)
        options = {"filepath": str(beside), "copy": True, "relative_remap": bpy.data.is_saved}
        run_operator(bpy.ops.wm.save_as_mainfile, failure, **options)
        if not _is_whole(beside):
            raise ColorwayError(f"{failure}: it was cut short; is the disk full?")
        beside.replace(staged)


def _make_images_relative(start: Path) -> None:
    for image in bpy.data.images:
        if image.library or image.packed_file or image.filepath_raw.startswith("//"):
            continue
        if images.file_path(image).anchor == start.anchor:
            image.filepath_raw = bpy.path.relpath(image.filepath_raw, start=str(start))


def _is_whole(path: Path) -> bool:
    """Blender does not notice when its last write fails."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - max(_LAST_BLOCK_SIZES)))
        end = stream.read()
    return end.endswith(_ZSTD_END) or any(end[-k:].startswith(b"ENDB") for k in _LAST_BLOCK_SIZES)
