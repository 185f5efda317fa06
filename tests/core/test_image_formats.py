"""Image files that need no Blender."""

import subprocess
import sys
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from colorway.addon.color.colors import from_bytes
from colorway.addon.errors import ColorwayError
from colorway.addon.files.animation import encode_animation
from colorway.addon.files.images import FORMATS, FilePicture, decode_image, encode_image, format_for
from damage import damaged
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from image_samples import drawings, inflated, noise, plain_png
from indexed_files import encode_indexed, read_indexed
from PIL import Image, ImageSequence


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
    ],
)
def test_kinds_of_png(depth, color_type, row, chunks, wanted):
    data = plain_png(2, 1, depth, color_type, [row], **chunks)
    assert decode_image(data, "a.png").tolist() == [wanted]


@given(
    arrays(
        np.uint8,
        st.tuples(st.integers(1, 12), st.integers(1, 12), st.just(4)),
    )
)
def test_any_pixels_survive_png(pixels):
    data = encode_image(pixels, format_for(Path("a.png"), pixels))
    assert inflated(data)
    assert np.array_equal(decode_image(data, "a.png"), pixels)


@pytest.mark.parametrize("format", ["png", "png_indexed", "webp", "tga"])
@pytest.mark.parametrize("opaque", [False, True])
def test_lossless_formats(format, opaque):
    pixels = noise(opaque=opaque)
    data = encode_image(pixels, format)
    assert np.array_equal(decode_image(data, "a"), pixels)
    assert Image.open(BytesIO(data)).has_transparency_data != opaque


@pytest.mark.parametrize(
    ("alpha", "cutout", "wanted"),
    [
        (0, True, (255, 255, 255)),
        (51, True, (244, 222, 206)),
        (255, True, (200, 90, 9)),
        (0, False, (200, 90, 9)),
    ],
)
def test_jpeg_shows_only_the_colors_that_showed(alpha, cutout, wanted):
    data = encode_image(np.full((8, 8, 4), (200, 90, 9, alpha), "u1"), "jpeg", cutout)
    assert np.abs(decode_image(data, "a") - np.array([*wanted, 255])).max() <= 1


def test_indexed_png_keeps_its_order_and_duplicates():
    palette = from_bytes([[9, 9, 9, 255], [1, 2, 3, 40], [9, 9, 9, 255], [7, 7, 7, 255]])
    indices = np.array([[2, 0], [1, 2]])
    found, table = read_indexed(encode_indexed(indices, palette))
    assert np.array_equal(found, indices) and table == palette
    assert read_indexed(encode_image(noise())) is None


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


@pytest.mark.parametrize("format", ["png", "png_indexed", "jpeg", "webp"])
def test_damaged_images_give_clear_errors(format):
    data = encode_image(noise(), format)
    for broken in (b"", b"hello", data[: len(data) // 2]):
        with pytest.raises(ColorwayError, match=r"^a\.img: [^\n]+$"):
            decode_image(broken, "a.img")


def test_fuzzed_png():
    for data in damaged(encode_image(noise(), "png_indexed"), 300):
        try:
            assert decode_image(data, "a.png").shape == (9, 7, 4)
            assert read_indexed(data)[0].shape == (9, 7)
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
        "for f in ('png', 'jpeg'): decode_image(encode_image(numpy.ones((2, 2, 4), 'u1'), f), f)\n"
        "assert 'bpy' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
    assert done.returncode == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", ["PNG", "JPEG", "BMP", "GIF", "WEBP", "TGA", "DDS", "AVIF"])
def test_pillows_own_size_limit_neither_changes_nor_applies(monkeypatch, format):
    stream = BytesIO()
    Image.fromarray(noise()[..., :3]).save(stream, format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert decode_image(stream.getvalue(), "a").shape == (9, 7, 4)
    with pytest.raises(ColorwayError):
        decode_image(b"hello", "a")
    assert Image.MAX_IMAGE_PIXELS == 10
