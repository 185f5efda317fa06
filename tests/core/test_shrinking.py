"""Textures for small files: lossy where nobody sees it, and exact where they would."""

import numpy as np
import pytest
from colorway.addon.files.images import decode_image, encode_image
from colorway.addon.files.shrinking import TextureLimits, TextureUse, shrunk
from paintings import painting

WEB = TextureLimits(("webp", "jpeg"), 2048, 75)
AR = TextureLimits(("jpeg",), 2048, 75)
DATA, NORMAL = TextureUse(is_color=False), TextureUse(is_color=False, normal_strength=1.0)


def result(pixels, use=TextureUse(), limits=WEB, format="png"):
    data, kind = shrunk(encode_image(pixels, format), "texture", use, limits)
    return decode_image(data, "result"), kind, len(data)


@pytest.mark.parametrize("limits, format", [(WEB, "webp"), (AR, "jpeg")])
def test_a_painting_gets_much_smaller_and_looks_the_same(limits, format):
    pixels, kind, size = result(painting(), limits=limits)
    assert kind == format and size < len(encode_image(painting())) / 4
    assert np.abs(pixels.astype(int) - painting()).mean() < 2.5


def test_the_size_is_a_limit_and_never_enlarges():
    wide = painting()[:128]
    assert result(wide, limits=WEB._replace(size=100))[0].shape == (50, 100, 4)
    assert result(wide)[0].shape == wide.shape


def test_a_palette_of_gradients_stays_exact():
    cells = np.random.default_rng(0).integers(60, 200, (4, 8, 4)).repeat(128, 0).repeat(64, 1)
    atlas = (cells + np.arange(512)[:, None, None] % 128 // 3).astype(np.uint8)
    atlas[..., 3] = 255
    assert np.array_equal(result(atlas)[0], atlas)


@pytest.mark.parametrize("size", [2048, 100])
def test_pixel_art_gets_no_new_color(size):
    random = np.random.default_rng(1)
    palette = random.integers(0, 256, (16, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    pixels, kind, _ = result(
        palette[random.integers(0, 16, (256, 256))], limits=WEB._replace(size=size)
    )
    assert kind == "png" and set(map(bytes, pixels.reshape(-1, 4))) == set(map(bytes, palette))


@pytest.mark.parametrize("limits", [WEB, AR])
def test_alpha_stays_exact_and_so_does_not_go_into_a_jpeg(limits):
    leaf = painting()
    leaf[..., 3] = np.random.default_rng(2).integers(0, 2, (32, 32)).repeat(8, 0).repeat(8, 1) * 255
    pixels, kind, _ = result(leaf, TextureUse(has_alpha=True, cutoff=0.5), limits)
    assert kind != "jpeg" and np.array_equal(pixels[..., 3], leaf[..., 3])
    assert np.abs(pixels.astype(int) - leaf)[leaf[..., 3] == 0].mean() < 2.5
    assert result(leaf, limits=limits)[0][..., 3].min() == 255  # Where nothing reads it.


def test_thin_twigs_are_not_lost_in_a_smaller_cutout():
    twigs = painting(512)
    twigs[..., 3] = (np.random.default_rng(3).random((512, 512)) < 0.2) * 255
    pixels = result(twigs, TextureUse(has_alpha=True, cutoff=0.5), WEB._replace(size=128))[0]
    assert (pixels[..., 3] >= 127.5).mean() == pytest.approx(0.2, abs=0.02)


def test_data_is_averaged_as_numbers_and_color_as_light():
    stripes = painting()
    stripes[::2, :, 0], stripes[1::2, :, 0] = 0, 255
    limits = TextureLimits(size=64)
    assert result(stripes, DATA, limits)[0][32, 32, 0] == pytest.approx(128, abs=1)
    assert result(stripes, limits=limits)[0][32, 32, 0] == pytest.approx(188, abs=1)


def test_a_smaller_normal_map_has_unit_normals():
    slopes = np.random.default_rng(4).normal(0, 0.6, (256, 256, 2))
    normals = np.dstack([slopes, np.ones((256, 256))])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    bumps = (np.dstack([normals, np.ones((256, 256))]) * 127.5 + 128).astype(np.uint8)
    pixels = result(bumps, NORMAL, WEB._replace(size=64))[0]
    assert np.abs(np.linalg.norm(pixels[..., :3] / 127.5 - 1, axis=2) - 1).max() < 0.01


def test_fine_metal_does_not_run_into_roughness():
    packed = painting()
    packed[..., 2] = np.arange(256) // 3 % 2 * 255
    pixels = result(packed, DATA)[0]
    assert np.quantile(np.abs(pixels.astype(int) - packed), 0.99) < 20


def test_without_limits_only_what_the_reader_lacks_is_converted():
    jpeg = encode_image(painting(), "jpeg")
    assert shrunk(jpeg, "", TextureUse(), TextureLimits()) == (jpeg, "jpeg")
    for format in ("webp", "tga"):
        pixels, kind, _ = result(painting(), limits=TextureLimits(), format=format)
        assert kind == "png" and np.array_equal(pixels, painting())


def test_pixel_art_is_enlarged_for_a_reader_that_always_filters():
    sprite, limits = painting(16), AR._replace(size=100, always_filters=True)
    pixels = result(sprite, TextureUse(is_pixelated=True), limits)[0]
    assert np.array_equal(pixels, sprite.repeat(6, 0).repeat(6, 1))
