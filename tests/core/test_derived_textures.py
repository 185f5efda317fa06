"""The tools that prepare textures, and those that make ramps and palettes."""

import numpy as np
import pytest
from colorway.addon.color import palette_tools
from colorway.addon.color.colors import from_bytes, from_hex, to_bytes, to_hexes
from colorway.addon.color.packing import packed
from colorway.addon.color.ramp import INTERPOLATIONS, Ramp
from colorway.addon.color.resample import resized
from colorway.addon.color.triangles import covered
from colorway.addon.derive import texture_layers, textures
from colorway.addon.derive.cycling import cycle_frames, sprite_sheet
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import decode_image, read_image
from colorway.addon.paints.reducing import WAYS, reduced
from colorway.addon.stack.recolor import Source, recolor
from hypothesis import given
from hypothesis import strategies as st
from indexed_files import encode_indexed, read_indexed

RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]


def row(*texels):
    return np.array([texels], np.uint8)


def test_index_then_look_up_returns_the_source_for_every_palette_size():
    rng = np.random.RandomState(0)
    for count in range(1, 257):
        art = rng.randint(0, 256, (1, count, 4)).astype(np.uint8)
        art[..., 0] = np.arange(count)
        (texture,), layer, was_reduced = texture_layers.index_images([art])
        assert len(layer.values["palette"]) == count and not was_reduced
        assert np.array_equal(recolor(texture, [layer]), art), count
        assert np.array_equal(recolor(texture, [layer.changed({"step": 0})]), art), count


def test_index_then_look_up_returns_real_pixel_art(assets):
    folder = assets / "sprites"
    names = (
        "coin.png",
        "gabe-idle-run.png",
        "lpc_vegetables.png",
        "pairs/slime/*",
        "pairs/lpc_body/*",
    )
    for path in (path for name in names for path in folder.glob(name)):
        art = read_image(path)
        (texture,), layer, _ = texture_layers.index_images([art], [read_indexed(path.read_bytes())])
        assert np.array_equal(recolor(texture, [layer]), art), path


def test_sheets_indexed_together_share_indices():
    (first, second), _, _ = texture_layers.index_images([row(RED, BLUE), row(BLUE, RED)])
    assert first[0, 0, 0] == second[0, 1, 0] != second[0, 0, 0]


def test_an_indexed_png_keeps_its_order():
    palette = from_bytes([[255, 255, 255], [9, 9, 9], [200, 0, 0], [9, 9, 9]])
    data = encode_indexed(np.array([[3, 0, 2, 1]], np.uint8), palette)
    (texture,), layer, _ = texture_layers.index_images(
        [decode_image(data, "art")], [read_indexed(data)]
    )
    assert layer.values["palette"] == palette
    assert texture[0, :, 0].tolist() == [255, 0, 170, 85]


def test_too_many_colors_are_reduced_and_reported():
    art = np.random.RandomState(0).randint(0, 256, (40, 40, 4)).astype(np.uint8)
    (texture,), layer, was_reduced = texture_layers.index_images([art])
    assert was_reduced and len(layer.values["palette"]) <= 256
    assert np.abs(recolor(texture, [layer]).astype(int) - art).mean() < 12


def test_cycle_frames_and_sheet():
    (texture,), layer, _ = texture_layers.index_images([row(RED, BLUE, [0, 0, 0, 0])])
    sheet = sprite_sheet(cycle_frames(Source(texture), [layer]))
    assert sheet.tolist() == [[RED, BLUE, [0, 0, 0, 0], BLUE, RED, [0, 0, 0, 0]]]


def test_a_split_pair_tints_as_the_plain_mask_does():
    gray = np.linspace(0, 255, 16).astype(np.uint8)
    texture = np.dstack([*[np.tile(gray, (16, 1))] * 3, np.full((16, 16), 255, np.uint8)])
    mask = texture.transpose(1, 0, 2).copy()
    base, layer = texture_layers.split_by_mask(texture, mask)
    from colorway.addon.color.pixels import MemoryPicture

    color = {"red": from_hex("#e03020")}
    plain = layer.changed({**color, "mask": MemoryPicture("", mask), "premultiplied": False})
    assert (
        np.abs(recolor(base, [layer.changed(color)]).astype(int) - recolor(texture, [plain])).max()
        <= 2
    )
    assert base[-1, :, :3].max() == 0 and layer.values["green"] is None


def test_packed_channels_tint_back_to_their_grays():
    grays = [row([k, k, k, 255]) for k in (10, 100, 200)]
    texture, _ = texture_layers.pack_channels(grays)
    assert texture.tolist() == [[[10, 100, 200, 255]]]
    texture, layer = texture_layers.pack_channels([None, None, None, grays[2]])
    assert recolor(texture, [layer]).tolist() == grays[2].tolist()
    with pytest.raises(ColorwayError, match="1 × 1 and 2 × 1"):
        texture_layers.pack_channels([row(RED), row(RED, RED)])


def test_grayscale_uses_the_full_range_and_its_ramp_restores_the_colors():
    art = row([60, 20, 80, 255], [150, 60, 70, 255], [220, 140, 90, 255], [240, 200, 150, 255])
    gray, layer = texture_layers.to_grayscale(art)
    assert (gray[0, 0, 0], gray[0, -1, 0]) == (0, 255)
    assert np.array_equal(recolor(gray, [layer]), art)


def test_128_gradients_fill_16_by_16():
    atlas = textures.compact_atlas(
        [Ramp.even(from_bytes([[k, 0, 0], [0, k, 0]])) for k in range(128)]
    )
    assert atlas.shape == (16, 16, 4)
    assert atlas[1, 2:4].tolist() == [[9, 0, 0, 255], [0, 9, 0, 255]]


@given(
    st.lists(st.tuples(*[st.integers(0, 255)] * 3), min_size=1, max_size=8),
    st.sampled_from(INTERPOLATIONS),
)
def test_a_reversed_ramp_reads_backward(colors, interpolation):
    ramp, x = (
        Ramp.even(from_bytes(colors), interpolation=interpolation),
        np.linspace(0.013, 0.977, 9),
    )
    assert ramp.reversed().at(1 - x) == pytest.approx(ramp.at(x), abs=1e-6)


def test_sorting_and_reducing_palettes():
    palette = tuple(map(from_hex, ["#ffffff", "#0000ff", "#ff0000", "#000000"]))
    assert to_hexes(palette_tools.sorted_palette(palette, "lightness")) == [
        "#000000",
        "#0000ff",
        "#ff0000",
        "#ffffff",
    ]
    assert to_hexes(palette_tools.sorted_palette(palette, "hue")) == [
        "#000000",
        "#ffffff",
        "#ff0000",
        "#0000ff",
    ]
    long = from_bytes([[k % 256, k // 256 * 80, 0] for k in range(700)])
    assert [len(reduced(long, 256, way)) for way in WAYS] == [256] * 3
    assert to_bytes(reduced(long, 2, "spread"))[-1].tolist() == [187, 160, 0, 255]


def test_shrinking_mixes_light_and_ignores_hidden_color():
    assert resized(row([0, 0, 0, 255], [255] * 4), 1, 1).tolist() == [[[188, 188, 188, 255]]]
    assert resized(row(RED, [0, 255, 0, 0]), 1, 1).tolist() == [[[255, 0, 0, 128]]]


def test_triangles_cover_their_texels_also_without_area_and_outside_the_square():
    quad = np.array([[(0, 0), (0.5, 0), (0.5, 1)], [(0, 0), (0.5, 1), (0, 1)]])
    assert covered(quad + (3, -2), 4, 2).tolist() == [[True, True, False, False]] * 2
    assert np.argwhere(covered(np.full((1, 3, 2), 0.9), 4, 2)).tolist() == [[0, 3]]


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1, max_size=9))
def test_packed_images_do_not_overlap(sizes):
    images = [np.full((*size, 4), k + 1, np.uint8) for k, size in enumerate(sizes)]
    sheet, places = packed(images, "sheet")
    for image, (x, y) in zip(images, places, strict=True):
        assert np.array_equal(sheet[y : y + len(image), x : x + image.shape[1]], image)
