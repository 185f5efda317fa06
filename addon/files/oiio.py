"""EXR, HDR, 16-bit PNG and other deep images, through the OpenImageIO that comes with Blender."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..color.pixels import Pixels, check_size, is_opaque, opaque_value
from ..errors import ColorwayError

_KINDS = {"uint8": "uint8", "half": "float", "float": "float", "double": "float"}


def read_tagged(path: Path, name: str) -> tuple[Pixels, int, bytes | None]:
    """For a viewer: the pixels, their EXIF orientation and their color profile."""
    with _input(path, name) as source:
        spec, format = source.spec(), source.format_name()
        orientation = spec.get_int_attribute("Orientation", 1)
        profile = spec.getattribute("ICCProfile")
    pixels = read(path, name)
    if format == "bmp" and not pixels[..., 3].any():  # To a viewer, that byte is only padding.
        pixels[..., 3] = 255
    return pixels, orientation, None if profile is None else bytes(profile)


def holds_floats(path: Path, name: str) -> bool:
    with _input(path, name) as source:
        return _KINDS.get(str(source.spec().format)) == "float"


def read(path: Path, name: str) -> Pixels:
    with _input(path, name) as source:
        spec = source.spec()
        check_size(spec.width, spec.height, name)
        channels = min(spec.nchannels, 4)
        samples = source.read_image(0, 0, 0, channels, _KINDS.get(str(spec.format), "uint16"))
        if samples is None or samples.ndim != 3:
            raise ColorwayError(f"{name}: the image is damaged or cut short")
        # The fourth channel of a render may be depth; that of a layer is named "Layer.A".
        has_alpha = channels in (2, 4) and spec.channelnames[channels - 1].endswith(("A", "Alpha"))
        straight = spec.get_int_attribute("oiio:UnassociatedAlpha") or source.format_name() == "bmp"
    pixels = np.empty((*samples.shape[:2], 4), samples.dtype)
    pixels[..., :3] = samples[..., : 3 if channels > 2 else 1]
    pixels[..., 3] = samples[..., -1] if has_alpha else opaque_value(pixels)
    if has_alpha and not straight:
        color = pixels[..., :3] / _alpha_factor(pixels)
        rounded = pixels.dtype.kind != "f"
        pixels[..., :3] = np.minimum(color + 0.5, opaque_value(pixels)) if rounded else color
    return pixels


def encode_exr(pixels: Pixels) -> bytes:
    """Full floats, multiplied by alpha as the format demands."""
    samples = pixels[..., :3].copy() if is_opaque(pixels) else pixels.copy()
    if samples.shape[2] == 4:
        samples[..., :3] *= _alpha_factor(pixels)
    return encode_plain_exr(samples)


def encode_plain_exr(values: NDArray[np.float16] | NDArray[np.float32]) -> bytes:
    """RGB or RGBA halves or floats, bit for bit: the color is not multiplied by alpha."""
    from tempfile import TemporaryDirectory

    library = _library()
    height, width, channels = values.shape
    kind = "half" if values.dtype == np.float16 else "float"
    spec = library.ImageSpec(width, height, channels, kind)
    spec.attribute("compression", "zip")
    spec.attribute("DateTime", "")  # The same pixels should give the same file.
    with TemporaryDirectory() as folder:  # The Python binding cannot write to memory.
        path = Path(folder, "image.exr")
        target = library.ImageOutput.create(str(path))
        written = target.open(str(path), spec) and target.write_image(np.ascontiguousarray(values))
        if not (target.close() and written):
            reason = " ".join(target.geterror().split())
            raise ColorwayError(f"The EXR image cannot be written: {reason}")
        return path.read_bytes()


def _alpha_factor(pixels: Pixels) -> Pixels:
    """As in Blender, the color under alpha 0 is left as it is."""
    alpha = pixels[..., 3:] / np.float32(opaque_value(pixels))
    return np.where(np.isfinite(alpha) & (alpha > 0), alpha, np.float32(1))


@contextmanager
def _input(path: Path, name: str) -> Iterator[Any]:
    library = _library()
    wishes = library.ImageSpec()
    wishes.attribute("oiio:UnassociatedAlpha", 1)
    source = library.ImageInput.open(str(path), wishes)
    if source is None:
        library.geterror()  # One that nobody collects is printed at exit.
        raise ColorwayError(f"{name}: the image is damaged or cut short")
    try:
        yield source
    finally:
        source.geterror()
        source.close()


def _library() -> ModuleType:
    try:
        return import_module("OpenImageIO")
    except ImportError:  # Blender as a Python module keeps it off the path until asked.
        import_module("bpy").utils.expose_bundled_modules()
        return import_module("OpenImageIO")
