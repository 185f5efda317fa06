import struct
import zlib

import numpy as np
import pytest
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import encode_image
from colorway.addon.files.layered import Sprite, SpriteLayer, flatten, read_layered
from damage import damaged
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image


def sized(data, layout=">I"):
    return struct.pack(layout, len(data)) + data


def block(key, data):
    return b"8BIM" + key + sized(data + bytes(-len(data) % 4))


def channel(plane, method, big):
    if method == 3:
        plane = np.diff(plane, axis=1, prepend=plane.dtype.type(0))
    rows = [row.astype(row.dtype.newbyteorder(">")).tobytes() for row in plane]
    data = b"".join(rows)
    if method == 1:
        rows = [bytes([len(row) - 1]) + row for row in rows]
        data = b"".join([*(struct.pack(">I" if big else ">H", len(row)) for row in rows), *rows])
    return struct.pack(">H", method) + (zlib.compress(data) if method > 1 else data)


def record(big, method, name, samples=None, at=(0, 0), mask=None, blocks=b"", **options):
    """`samples` are gray or RGB, then alpha. `mask` is left, top, values, outside and flags."""
    planes, box, mask_data = {}, (0, 0, 0, 0), b""
    if samples is not None:
        planes = dict(enumerate(np.roll(samples, 1, axis=2).transpose(2, 0, 1), -1))
        box = (at[1], at[0], at[1] + samples.shape[0], at[0] + samples.shape[1])
    if mask:
        left, top, planes[-2], *rest = mask
        bottom, right = np.add((top, left), planes[-2].shape)
        mask_data = struct.pack(">4iBB2x", top, left, bottom, right, *rest)
    data = {number: channel(plane, method, big) for number, plane in planes.items()}
    unicode = name.encode("utf-16-be")
    blocks += block(b"luni", struct.pack(">I", len(unicode) // 2) + unicode)
    head = struct.pack(">4iH", *box, len(data))
    head += b"".join(struct.pack(">hQ" if big else ">hI", k, len(v)) for k, v in data.items())
    options = {"blend": b"norm", "opacity": 255, "clipped": 0, "hidden": 0} | options
    options["hidden"] *= 2
    head += struct.pack(">4s4sBBBx", b"8BIM", *options.values())
    return head + sized(sized(mask_data) + sized(b"") + b"\1?\0\0" + blocks), b"".join(
        data.values()
    )


def psd(layers, mode=1, depth=8, big=False, method=0, size=(4, 3), merged=None):
    """A file by Adobe's specification. Each layer is a dict of arguments for `record`."""
    length = ">Q" if big else ">I"
    parts = [record(big, method, **layer) for layer in layers]
    info = struct.pack(">h", len(parts)) + b"".join(p[k] for k in (0, 1) for p in parts)
    info += bytes(-len(info) % 4)
    if depth == 16:
        section = sized(b"", length) + sized(b"") + b"8BIMLr16" + sized(info, length)
    else:
        section = sized(info, length) + sized(b"")
    merged = np.zeros((*size[::-1], mode), f"u{depth // 8}") if merged is None else merged
    head = struct.pack(">4sH6xHIIHH", b"8BPS", 1 + big, merged.shape[2], *size[::-1], depth, mode)
    stacked = np.concatenate(merged.transpose(2, 0, 1))
    return (
        head + bytes(8) + sized(section * bool(layers), length) + channel(stacked, method % 2, big)
    )


def gray(name, width=2, value=100, alpha=255, **options):
    return {"name": name, "samples": np.full((1, width, 2), (value, alpha), np.uint8), **options}


def group(name, *layers, **options):
    bottom, top = (block(b"lsct", struct.pack(">I", kind)) for kind in (3, 1))
    return [{"name": "</>", "blocks": bottom}, *layers, {"name": name, "blocks": top, **options}]


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "art.psd").write_bytes(data)
        return read_layered(tmp_path / "art.psd")

    return read


def alphas(sprite):
    return [layer.pixels[0, :, 3].tolist() for layer in sprite.layers]


@pytest.mark.parametrize("method", range(4))
@pytest.mark.parametrize("big", [False, True])
@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize("mode", [1, 3])
def test_every_mode_depth_and_compression(read, mode, depth, big, method):
    samples = np.random.default_rng(1).integers(0, 2**depth, (3, 4, mode + 1), f"u{depth // 8}")
    wanted = samples[..., [0, 0, 0, 1]] if mode == 1 else samples
    layers = [{"name": "髪 🎨", "samples": samples, "at": (-2, 1), "opacity": 51}]
    (layer,) = read(psd(layers, mode, depth, big, method)).layers
    assert (layer.name, layer.left, layer.top, layer.opacity) == ("髪 🎨", -2, 1, 0.2)
    assert layer.pixels.dtype == wanted.dtype and np.array_equal(layer.pixels, wanted)
    (flat,) = read(psd([], mode, depth, big, method, merged=samples)).layers
    assert np.array_equal(flat.pixels[..., :3], wanted[..., :3])
    assert flat.pixels[..., 3].min() == 2**depth - 1


def test_groups_pass_on_visibility_and_opacity(read):
    faded = gray("c", blocks=block(b"iOpa", b"\x33"))
    inner = group("inner", gray("b"), hidden=1)
    sprite = read(
        psd([gray("a"), *group("outer", *inner, faded, opacity=102), gray("d", hidden=1)])
    )
    assert [(k.name, k.visible, round(k.opacity, 6)) for k in sprite.layers] == [
        ("a", True, 1),
        ("b", False, 0.4),
        ("c", True, 0.08),
        ("d", False, 1),
    ]


def test_masks(read):
    values = np.array([[255, 51]], np.uint8)
    layers = [
        gray("hides the rest", 4, mask=(1, 0, values, 0, 0)),
        gray("disabled", 4, mask=(1, 0, values, 0, 2)),
        *group("g", gray("in a group", 4, alpha=100, at=(-1, 0)), mask=(0, 0, values, 255, 0)),
    ]
    assert alphas(read(psd(layers))) == [[0, 255, 51, 0], [255] * 4, [100, 100, 20, 100]]


def test_clipped_layers_show_only_over_their_base(read):
    clipped = [gray(name, 4, clipped=1) for name in "bc"]
    sprite = read(psd([gray("a", alpha=51, at=(1, 0)), *clipped, gray("d", hidden=1), *clipped]))
    assert alphas(sprite)[1:3] == [[0, 51, 51, 0]] * 2
    assert [layer.visible for layer in sprite.layers] == [True] * 3 + [False] * 3


def test_what_cannot_be_shown_is_noted(read):
    sprite = read(
        psd([gray("Shade", blend=b"mul "), {"name": "Up", "blocks": block(b"curv", b"")}])
    )
    assert [layer.name for layer in sprite.layers] == ["Shade"]
    assert [note.split(":")[0] for note in sprite.notes] == ["Shade", "Up"]


def test_bad_files_are_refused_with_the_cause(read):
    good = psd([gray("a")])
    for data, cause in {
        b"": "not a Photoshop file",
        good[:70]: "cut short",
        psd([], mode=4): "CMYK",
        psd([], depth=32): "32-bit",
        good[:14] + struct.pack(">II", 30000, 30000) + good[22:]: "too large",
        good.replace(struct.pack(">4i", 0, 0, 1, 2), struct.pack(">4i", 0, 0, 1, 2**30)): "large",
        psd([gray("a")] * 1025): "too many layers",
    }.items():
        with pytest.raises(ColorwayError, match=rf"art\.psd: .*{cause}"):
            read(data)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", range(4))
def test_fuzzing_gives_layers_or_one_clear_line(read, method):
    masked = gray("b", mask=(1, 0, np.ones((1, 2), np.uint8), 0, 0), clipped=1)
    for data in damaged(psd(group("g", gray("a"), masked), method=method), 400):
        try:
            assert all(layer.pixels.size for layer in read(data).layers)
        except ColorwayError as error:
            assert "art.psd: " in str(error) and "\n" not in str(error)


def test_a_folder_in_natural_order(tmp_path):
    with pytest.raises(ColorwayError, match="no PNG files"):
        read_layered(tmp_path)
    for name in ("10 глаза.png", "2 Hair.PNG", "1 body.png", "2 arm.png"):
        (tmp_path / name).write_bytes(encode_image(np.ones((2, 3, 4), np.uint8)))
    for name in ("._1 body.png", "notes.txt"):
        (tmp_path / name).write_bytes(b"other")
    sprite = read_layered(tmp_path)
    assert [layer.name for layer in sprite.layers] == ["1 body", "2 arm", "2 Hair", "10 глаза"]
    assert (sprite.width, sprite.height, sprite.notes) == (3, 2, ())


@given(st.integers(-9, 9), st.integers(-9, 9), st.integers(0, 99))
def test_flatten_matches_pillow(left, top, seed):
    below, above = np.random.default_rng(seed).integers(1, 256, (2, 6, 7, 4), np.uint8)
    layers = (
        SpriteLayer("below", 0, 0, below),
        SpriteLayer("above", left, top, above),
        SpriteLayer("hidden", 0, 0, above, visible=False),
    )
    placed = Image.new("RGBA", (7, 6))
    placed.paste(Image.fromarray(above), (left, top))
    wanted = np.array(Image.alpha_composite(Image.fromarray(below), placed), int)
    assert np.abs(flatten(Sprite(7, 6, layers)) - wanted).max() <= 1


def test_flatten_keeps_the_greatest_depth_and_applies_opacity():
    black = np.full((600, 500, 4), (0, 0, 0, 255), np.uint8)
    white = np.full((300, 500, 4), 65535, np.uint16)
    layers = (SpriteLayer("a", 0, 0, black), SpriteLayer("b", 0, 250, white, 0.2))
    column = flatten(Sprite(500, 600, layers))[:, 0, 0]
    assert column.tolist() == [0] * 250 + [13107] * 300 + [0] * 50
