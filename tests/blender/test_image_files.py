import struct
import subprocess
import sys
import zlib
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from colorway.addon.color.colors import from_bytes
from colorway.addon.errors import ColorwayError
from colorway.addon.files import oiio
from colorway.addon.files.images import (
    FORMATS,
    FilePicture,
    decode_image,
    encode_animation,
    encode_image,
    encode_indexed,
    format_for,
    read_image,
    read_indexed,
)
from damage import damaged
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageSequence


def noise(height=9, width=7, kind=np.uint8, opaque=False):
    top = np.iinfo(kind).max
    pixels = np.random.default_rng(1).integers(0, top + 1, (height, width, 4), kind)
    pixels[0, 0, 3] = 0
    if opaque:
        pixels[..., 3] = top
    return pixels


def plain_png(width, height, depth, color_type, rows, **chunks):
    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    parts = {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(f">I4s{len(b)}sI", len(b), k.encode(), b, zlib.crc32(k.encode() + b))
        for k, b in parts.items()
    )


def inflated(data):
    """zlib checks the stream's checksum, and this those of the chunks."""
    place, stream = 8, b""
    while place < len(data):
        end = place + 8 + int.from_bytes(data[place : place + 4])
        assert zlib.crc32(data[place + 4 : end]) == int.from_bytes(data[end : end + 4])
        stream += data[place + 8 : end] * (data[place + 4 : place + 8] == b"IDAT")
        place = end + 4
    return zlib.decompress(stream)


def oiio_write(path, samples, format):
    library = oiio._library()
    target = library.ImageOutput.create(str(path))
    assert target.open(
        str(path), library.ImageSpec(*samples.shape[1::-1], samples.shape[2], format)
    )
    assert target.write_image(samples) and target.close()


def test_the_png_suite_reads_as_libpng_reads_it(assets):
    paths = sorted((assets / "images").glob("*.png"))
    assert len(paths) > 30
    for path in paths:
        pixels = read_image(path)
        assert pixels.dtype == (np.uint16 if path.stem.endswith("16") else np.uint8), path
        assert np.array_equal(pixels, oiio.read(path, path.name)), path
        assert (pixels[..., 3].min() == 0) == (path.name[0] == "t" or path.name[5] == "a"), path


@pytest.mark.parametrize(
    ("depth", "color_type", "row", "chunks", "wanted"),
    [
        (1, 0, b"\x40", {"tRNS": b"\0\1"}, [[0, 0, 0, 255], [255, 255, 255, 0]]),
        (4, 0, b"\x3f", {"tRNS": b"\0\3"}, [[51, 51, 51, 0], [255, 255, 255, 255]]),
        (8, 2, b"\1\2\3\1\2\4", {"tRNS": b"\0\1\0\2\0\3"}, [[1, 2, 3, 0], [1, 2, 4, 255]]),
        (
            8,
            3,
            b"\1\0",
            {"PLTE": b"abcdef", "tRNS": b"\7"},
            [[100, 101, 102, 255], [97, 98, 99, 7]],
        ),
        (16, 0, b"\1\2\1\3", {"tRNS": b"\1\2"}, [[258, 258, 258, 0], [259, 259, 259, 65535]]),
        (16, 4, b"\1\2\0\5\1\3\2\0", {}, [[258, 258, 258, 5], [259, 259, 259, 512]]),
        (
            16,
            2,
            struct.pack(">6H", 1, 2, 300, 1, 2, 301),
            {"tRNS": struct.pack(">3H", 1, 2, 301)},
            [[1, 2, 300, 65535], [1, 2, 301, 0]],
        ),
    ],
)
def test_kinds_of_png(depth, color_type, row, chunks, wanted):
    data = plain_png(2, 1, depth, color_type, [row], **chunks)
    assert decode_image(data, "a.png").tolist() == [wanted]


@given(
    arrays(
        st.sampled_from([np.dtype(np.uint8), np.dtype(np.uint16)]),
        st.tuples(st.integers(1, 12), st.integers(1, 12), st.just(4)),
    )
)
def test_any_pixels_survive_png(pixels):
    data = encode_image(pixels, format_for(Path("a.png"), pixels))
    assert inflated(data)
    assert np.array_equal(decode_image(data, "a.png"), pixels)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
@pytest.mark.parametrize("opaque", [False, True])
def test_strips_with_different_filters_join_into_one_png(tmp_path, kind, opaque):
    pixels = noise(1300, 901, kind, opaque)
    pixels[300:700] = pixels[300]
    pixels[700:1100] = pixels[700:1100, :1]
    pixels = pixels[::-1]
    path = tmp_path / "a.png"
    path.write_bytes(encode_image(pixels, format_for(path, pixels)))
    assert len(inflated(path.read_bytes())) == 1300 * (1 + 901 * (4 - opaque) * pixels.itemsize)
    assert np.array_equal(oiio.read(path, path.name), pixels)


def drawings():
    y, x = np.mgrid[:768, :768]
    radius = np.hypot(x - 300, y - 400)
    grain = noise(32, 32, opaque=True)
    yield np.dstack([radius < 300, radius < 100, x // 64, x * 0 + 1]).astype(np.uint8) * 255
    yield np.dstack([x // 3, y // 3, radius // 3, x * 0 + 255]).astype(np.uint8)
    yield np.array(Image.fromarray(grain).resize((768, 768), Image.Resampling.BICUBIC))
    yield np.tile(grain, (24, 24, 1))


def assert_near_blenders_size(pixels, folder):
    import bpy

    image = bpy.data.images.new("size", *pixels.shape[1::-1], alpha=False)
    image.pixels.foreach_set((pixels[::-1] / np.float32(255)).ravel())
    image.save(filepath=str(folder / "blender.png"))
    bpy.data.images.remove(image)
    assert len(encode_image(pixels)) <= 1.5 * (folder / "blender.png").stat().st_size


def test_png_size_on_flat_smooth_and_tiled_art(tmp_path):
    for pixels in drawings():
        assert_near_blenders_size(pixels, tmp_path)


def test_png_size_on_real_images(tmp_path, assets):
    for name in ("photos/coffee.png", "models/variants_shoe/diffuseMidnight.jpg"):
        assert_near_blenders_size(read_image(assets / name), tmp_path)


@pytest.mark.parametrize("format", ["png", "png_indexed", "webp", "tga"])
@pytest.mark.parametrize("opaque", [False, True])
def test_lossless_formats(format, opaque):
    pixels = noise(opaque=opaque)
    data = encode_image(pixels, format)
    assert np.array_equal(decode_image(data, "a"), pixels)
    assert Image.open(BytesIO(data)).has_transparency_data != opaque


def test_jpeg_drops_alpha_and_keeps_the_color():
    pixels = decode_image(encode_image(np.full((8, 8, 4), (200, 90, 9, 0), "u1"), "jpeg"), "a")
    assert np.abs(pixels - np.array([200, 90, 9, 255])).max() <= 1


def test_exr_is_premultiplied_on_disk_and_straight_in_memory(tmp_path):
    pixels = np.array([[[8, 0.1234567, -1, 1], [4, 1, 0.5, 0.25], [0.3, 0.2, 0.1, 0]]], "f4")
    path = tmp_path / "色.exr"
    path.write_bytes(encode_image(pixels, "exr"))
    stored = oiio._library().ImageBuf(str(path)).get_pixels()
    assert stored[0, 1].tolist() == [1, 0.25, 0.125, 0.25]
    assert np.array_equal(read_image(path), pixels)
    assert np.array_equal(decode_image(path.read_bytes(), "packed"), pixels)


def test_depths_are_converted_through_srgb():
    gray = np.full((1, 1, 4), (128, 128, 128, 255), np.uint8)
    assert decode_image(encode_image(gray, "exr"), "a")[0, 0, 0] == pytest.approx(0.21586, abs=1e-5)
    assert decode_image(encode_image(gray, "png16"), "a")[0, 0, 0] == 128 * 257


@pytest.mark.parametrize(
    ("name", "format", "values"),
    [
        ("a.tif", "uint16", np.array([1, 300, 65000], "u2")),
        ("a.tif", "uint16", np.array([300], "u2")),
        ("a.tif", "uint8", np.array([1, 30, 250], "u1")),
        ("a.tif", "float", np.array([0.1, 2, 300], "f4")),
        ("a.hdr", "float", np.array([1, 2, 4], "f4")),
        ("a.exr", "half", np.array([2.5], "f4")),
    ],
)
def test_deep_formats_keep_their_precision(tmp_path, name, format, values):
    oiio_write(tmp_path / name, np.tile(values, (2, 3, 1)), format)
    pixels = read_image(tmp_path / name)
    assert (pixels.shape, pixels.dtype) == ((2, 3, 4), values.dtype)
    # Radiance files share one exponent, and read back from the middle of a step.
    assert np.allclose(pixels[..., :3], values, rtol=0, atol=1 / 64 if name == "a.hdr" else 0)


def test_indexed_png_keeps_its_order_and_duplicates():
    palette = from_bytes([[9, 9, 9, 255], [1, 2, 3, 40], [9, 9, 9, 255], [7, 7, 7, 255]])
    indices = np.array([[2, 0], [1, 2]])
    found, table = read_indexed(encode_indexed(indices, palette))
    assert np.array_equal(found, indices) and table == palette
    assert read_indexed(encode_image(noise())) is None
    with pytest.raises(ColorwayError, match="outside the palette"):
        encode_indexed(indices + 2, palette)


@pytest.mark.parametrize("side", [17, 300])
def test_indexed_png_refuses_more_than_256_colors(side):
    with pytest.raises(ColorwayError, match="at most 256 colors"):
        encode_image(noise(side, side), "png_indexed")


def test_the_suffix_picks_the_format():
    for key, format in FORMATS.items():
        if key != "png_indexed":
            path = Path("a" + format.suffix.upper())
            assert format_for(path, np.zeros((1, 1, 4), format.kind)) == key
    assert format_for(Path("a.Jpeg"), noise()) == "jpeg"
    with pytest.raises(ColorwayError, match=r"a\.xyz.*\.png"):
        format_for(Path("a.xyz"), noise())


@pytest.mark.parametrize("suffix", [".gif", ".png", ".WEBP"])
def test_animations_keep_frames_alpha_and_time(suffix):
    first = noise(opaque=True)
    first[:3] = 0
    frames = [np.roll(first, k, axis=0) for k in (0, 2, 4)]
    total = 0
    movie = Image.open(BytesIO(encode_animation(frames, suffix, 12)))
    for frame, wanted in zip(ImageSequence.Iterator(movie), frames, strict=True):
        found = np.array(frame.convert("RGBA"))
        assert np.array_equal(found * (found[..., 3:] > 0), wanted)
        total += frame.info["duration"]
    assert total == 250 and movie.info["loop"] == 0


def test_a_gif_of_many_colors_is_reduced():
    pixels = list(drawings())[1][::8, ::8]
    found = decode_image(encode_animation([pixels], ".gif", 10), "a.gif")
    assert np.abs(found.astype(int) - pixels).mean() < 5


@pytest.mark.parametrize("size", [(40000, 1), (20000, 20000), (2**31 - 1, 2**31 - 1)])
def test_a_huge_image_is_refused_from_its_header(size):
    with pytest.raises(ColorwayError, match=r"big\.png: .* is too large"):
        decode_image(plain_png(*size, 8, 6, []), "big.png")


@pytest.mark.parametrize("format", ["png", "png16", "png_indexed", "jpeg", "webp", "exr"])
def test_damaged_images_give_clear_errors(format):
    data = encode_image(noise(), format)
    for broken in (b"", b"hello", data[: len(data) // 2]):
        with pytest.raises(ColorwayError, match=r"^a\.img: [^\n]+$"):
            decode_image(broken, "a.img")


def test_fuzzed_png():
    for data in damaged(encode_image(noise(), "png_indexed"), 300):
        try:
            assert decode_image(data, "a.png").shape == (9, 7, 4)
            assert read_indexed(data, "a.png")[0].shape == (9, 7)
        except ColorwayError as error:
            assert str(error).startswith("a.png: ")


def test_a_file_picture_reads_once_and_late(tmp_path):
    picture = FilePicture(tmp_path / "a.png")
    with pytest.raises(ColorwayError, match="No such file"):
        picture.pixels()
    picture.path.write_bytes(encode_image(noise()))
    assert picture.pixels() is picture.pixels()
    assert picture.name == "a.png" and picture == FilePicture(picture.path)


def test_png_needs_no_blender():
    script = (
        "import sys, numpy; from addon.files.images import *\n"
        "assert not {'PIL', 'isal'} & set(sys.modules)\n"
        "for f in ('png', 'png16'): decode_image(encode_image(numpy.ones((2, 2, 4), 'u1'), f), f)\n"
        "assert 'bpy' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
    assert done.returncode == 0
