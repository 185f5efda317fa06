"""Image files that need Blender or its OpenImageIO."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from coloraide import Color
from colorway.addon.cli import main
from colorway.addon.errors import ColorwayError
from colorway.addon.files import oiio
from colorway.addon.files.images import decode_image, encode_image, format_for, read_image
from damage import damaged
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from image_samples import P3, REC709, UPRIGHT, drawings, inflated, noise, plain_png, profile, turned
from PIL import Image


def oiio_write(path, samples, format, **attributes):
    library = oiio._library()
    spec = library.ImageSpec(*samples.shape[1::-1], samples.shape[2], format)
    for attribute in attributes.items():
        spec.attribute(*attribute)
    target = library.ImageOutput.create(str(path))
    assert target.open(str(path), spec) and target.write_image(samples) and target.close()


def test_the_png_suite_reads_as_libpng_reads_it(assets):
    paths = sorted((assets / "images").glob("*.png"))
    assert len(paths) > 30
    for path in paths:
        pixels = read_image(path)
        assert pixels.dtype == (np.uint16 if path.stem.endswith("16") else np.uint8), path
        assert np.array_equal(pixels, oiio.read(path, path.name)), path
        assert (pixels[..., 3].min() == 0) == (path.name[0] == "t" or path.name[5] == "a"), path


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


@pytest.mark.parametrize(
    ("depth", "color_type", "row", "chunks", "wanted"),
    [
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
def test_kinds_of_16_bit_png(depth, color_type, row, chunks, wanted):
    data = plain_png(2, 1, depth, color_type, [row], **chunks)
    assert decode_image(data, "a.png").tolist() == [wanted]


@given(
    arrays(
        np.uint16,
        st.tuples(st.integers(1, 12), st.integers(1, 12), st.just(4)),
    )
)
def test_any_16_bit_pixels_survive_png(pixels):
    data = encode_image(pixels, format_for(Path("a.png"), pixels))
    assert inflated(data)
    assert np.array_equal(decode_image(data, "a.png"), pixels)


@pytest.mark.parametrize("format", ["png16", "exr"])
def test_damaged_images_give_clear_errors(format):
    data = encode_image(noise(), format)
    for broken in (b"", b"hello", data[: len(data) // 2]):
        with pytest.raises(ColorwayError, match=r"^a\.img: [^\n]+$"):
            decode_image(broken, "a.img")


@pytest.mark.parametrize("kind", ["2", "4"])
def test_a_plain_exr_keeps_every_bit(tmp_path, kind):
    bits = noise(37, 20, f"u{kind}")[::-1]
    (tmp_path / "a.exr").write_bytes(oiio.encode_plain_exr(bits.view(f"f{kind}")))
    image = oiio._library().ImageBuf(str(tmp_path / "a.exr"))
    assert np.array_equal(image.get_pixels(image.spec().format).view(bits.dtype), bits)


def test_fuzzed_16_bit_png():
    for data in damaged(encode_image(noise(kind=np.uint16), "png16"), 100):
        try:
            assert decode_image(data, "a.png").shape == (9, 7, 4)
        except ColorwayError as error:
            assert str(error).startswith("a.png: ")


def test_a_tiff_past_pillows_size_limit(tmp_path, monkeypatch):
    Image.fromarray(noise()).save(tmp_path / "a.tif")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert np.array_equal(read_image(tmp_path / "a.tif"), noise())


@pytest.mark.parametrize("name", ["a.tif", "a.jpg", "a.png", "a.webp", "a.bmp"])
@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_a_texture_is_read_as_blender_reads_it(tmp_path, name, orientation):
    import bpy

    image = Image.fromarray(noise()[..., :3] if name == "a.jpg" else noise())
    image.save(tmp_path / name, exif=turned(orientation), icc_profile=profile(P3))
    loaded = bpy.data.images.load(str(tmp_path / name))
    wanted = np.rint(np.reshape(loaded.pixels[:], (9, 7, 4))[::-1] * 255)
    bpy.data.images.remove(loaded)
    shows = wanted[..., 3:] > 0
    assert np.array_equal(read_image(tmp_path / name) * shows, wanted * shows)


@pytest.mark.parametrize(("name", "kind"), [("a.tif", "u1"), ("a.tif", "u2"), ("a.png", "u2")])
@pytest.mark.parametrize("orientation", UPRIGHT)
def test_deep_images_are_shown_upright(tmp_path, name, kind, orientation):
    pixels = noise(kind=kind, opaque=True)
    oiio_write(tmp_path / name, pixels[..., :3].copy(), pixels.dtype.name, Orientation=orientation)
    assert np.array_equal(read_image(tmp_path / name, as_shown=True), UPRIGHT[orientation](pixels))


def test_a_16_bit_linear_image_keeps_its_fine_shadows(tmp_path):
    levels = np.arange(0, 65536, 16, "u2")
    rows = [levels.repeat(3).astype(">u2").tobytes()]
    chunk = b"linear\0\0" + zlib.compress(profile(REC709, gamma=1))
    (tmp_path / "a.png").write_bytes(plain_png(len(levels), 1, 16, 2, rows, iCCP=chunk))
    found = read_image(tmp_path / "a.png", as_shown=True)[0, :, 1] / 257
    wanted = [Color("srgb-linear", [k / 65535] * 3).convert("srgb")[0] * 255 for k in levels]
    assert np.abs(found - wanted).max() < 1 and len(np.unique(found)) > 1000


def test_a_bmp_whose_fourth_byte_is_padding_is_shown_opaque(tmp_path):
    Image.fromarray(noise() * np.array([1, 1, 1, 0], "u1")).save(tmp_path / "a.bmp")
    assert np.array_equal(read_image(tmp_path / "a.bmp", as_shown=True), noise(opaque=True))


def test_apply_keeps_what_is_brighter_than_white(tmp_path):
    source = tmp_path / "sky.exr"
    source.write_bytes(encode_image(np.full((2, 2, 4), (8, 4, 2, 1), "f4"), "exr"))
    assert main(["apply", str(source), "--swap", "#00ff00=#00ff00", "-o", str(tmp_path)]) == 0
    assert read_image(tmp_path / "sky_recolored.exr")[0, 0].tolist() == [8, 4, 2, 1]
