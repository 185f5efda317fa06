import json
import struct
import zipfile
from io import BytesIO

import numpy as np
import pytest
from coloraide import Color
from colorway.addon import limits
from colorway.addon.color.colors import from_bytes, to_bytes, to_hexes
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import encode_image
from colorway.addon.files.palettes import (
    WRITE_SUFFIXES,
    encode_palette,
    parse_hex_codes,
    read_palette,
    read_ramps,
)
from damage import damaged
from hypothesis import given
from hypothesis import strategies as st
from indexed_files import encode_indexed
from PIL import GimpGradientFile, GimpPaletteFile


def ase(*swatches, promised=None):
    blocks = [struct.pack(f">HH4s{len(v)}fH", 1, 0, model, *v, 2) for model, *v in swatches]
    head = struct.pack(">4sHHI", b"ASEF", 1, 0, promised or len(blocks))
    return head + b"".join(struct.pack(">HI", 1, len(block)) + block for block in blocks)


def aco(version, *swatches):
    name = struct.pack(">I4s", 2, b"\0a\0\0") * (version == 2)
    rows = (struct.pack(">5H", *(v % 65536 for v in swatch)) + name for swatch in swatches)
    return struct.pack(">HH", version, len(swatches)) + b"".join(rows)


def kpl(body, method=zipfile.ZIP_DEFLATED, **more):
    stream = BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in {"colorset.xml": f"<ColorSet>{body}</ColorSet>", **more}.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return stream.getvalue()


def swatch(color, row=0, column=0):
    return f'<ColorSetEntry><{color}/><Position row="{row}" column="{column}"/></ColorSetEntry>'


def ggr(*segments):
    return "\n".join(["GIMP Gradient", "Name: Dusk", str(len(segments)), *segments]).encode()


ORANGE_BLUE = ["#ff8000", "#0000ff"]
SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink">
<style>/* { */ .end, .other { stop-color: Blue }</style>
<linearGradient id="one"><stop style="stop-color:#ff8000"/><stop offset="100%" class="end"/>
</linearGradient></svg>"""
SAMPLES = {
    "a.gpl": b"GIMP Palette\nName: 7 Up\nColumns: 2\n# 1 2 3\n255 128   0\t12 Sun\n0 0 255",
    "rgba.gpl": b"GIMP Palette\nChannels: RGBA\n255 128 0 255 Sun\n0 0 255 255",
    "headless.gpl": b"255 128 0\n0 0 255\n",
    "a.hex": b"ff8000\n0000ff\n",
    "a.txt": b"; paint.net Palette File\n;Colors: 2\nffff8000 ; was #ff8000\nff0000ff\n",
    "codes.txt": b"#ff8000ff\n#0000ff\n",
    "jasc.pal": b"JASC-PAL\n0100\n2\n255 128 0\n0 0 255\n",
    "a.json": b'{"name": "A",\n"colors": ["ff8000",\n"0000ff"]}',
    "a.svg": SVG,
    "riff.pal": b"RIFF\x22\0\0\0PAL note\1\0\0\0x\0data\x0c\0\0\0\0\3\2\0\xff\x80\0\4\0\0\xff\0",
    "a.act": b"\xff\x80\0\0\0\xff".ljust(768, b"\0") + b"\0\2\xff\xff",
    "a.ase": ase((b"RGB ", 1, 128 / 255, 0), (b"CMYK", 1, 1, 0, 0)),
    "a.aco": aco(1, (0, 65535, 32896, 0, 0), (1, 43690, 65535, 65535, 0)) + aco(2, (0,) * 5),
    "named.aco": aco(2, (0, 65535, 32896, 0, 0), (2, 0, 0, 65535, 65535)),
    "a.kpl": kpl(
        f"""<Group>{swatch('sRGB r="0" g="0" b="1"')}</Group>"""
        + swatch('RGB r="1" g="0.21586" b="0" space="sRGB-elle-V2-g10.icc"', 5)
    ),
}
TEXTS = [name for name in SAMPLES if name.endswith(("gpl", "hex", "txt", "c.pal", "json"))]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("palettes")

    def save(name, data):
        (folder / name).write_bytes(data)
        return folder / name

    return save


@pytest.fixture(scope="module")
def codes(saved):
    return lambda name, data: to_hexes(read_palette(saved(name, data)))


def test_real_files(assets):
    expected = json.loads((assets / "palettes/expected.json").read_text())
    del expected["_method"], expected["asepriteFormat.ase"]
    for name, facts in expected.items():
        found = to_hexes(read_palette(assets / "palettes" / name))
        assert facts["count"] in (None, len(found)), name
        for key, place in (("first", 0), ("second", 1), ("last", -1)):
            if key in facts:
                color = facts[key] or facts[f"{key}_raw"]["approx_srgb_d50_bradford"]
                alpha = facts.get(f"{key}_alpha", 255)
                assert found[place] == color + f"{alpha:02x}" * (alpha < 255), name
    with pytest.raises(ColorwayError, match="Aseprite sprite"):
        read_palette(assets / "palettes/asepriteFormat.ase")


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format(codes, name):
    assert codes(name, SAMPLES[name]) == ORANGE_BLUE


@pytest.mark.parametrize("name", TEXTS)
def test_text_as_people_save_it(codes, name):
    clean = SAMPLES[name]
    for data in (
        b"\xef\xbb\xbf" + clean,
        clean.replace(b"\n", b"\r\n"),
        clean.replace(b"\n", b"\r"),
        b"\n " + clean.replace(b"\n", b" \t\n\n  ") + b"\n\n",
        clean.upper(),
        clean.lower(),
    ):
        assert codes(name.upper(), data) == ORANGE_BLUE


def test_colors_are_linear(saved):
    assert read_palette(saved("a.hex", b"808080"))[0][0] == pytest.approx(0.21586, abs=1e-5)


def test_where_alpha_stands(codes):
    assert codes("a.txt", b"80112233") == codes("a.hex", b"11223380") == ["#11223380"]
    assert codes("a.act", bytes(768) + b"\0\2\0\1") == ["#000000", "#00000000"]


@pytest.mark.parametrize("lab", [(58, -44, 48), (3, 2, -2), (100, 0, 0), (50, 120, -120)])
def test_lab_is_d50(saved, lab):
    wanted = Color("lab", lab).convert("srgb-linear").clip()[:3]
    for name, data in {
        "a.ase": ase((b"LAB ", lab[0] / 100, *lab[1:])),
        "a.aco": aco(1, (7, *(v * 100 for v in lab), 0)),
        "a.kpl": kpl(swatch('Lab L="{}" a="{}" b="{}"'.format(*lab))),
    }.items():
        assert read_palette(saved(name, data))[0][:3] == pytest.approx(wanted, abs=1e-4)


def test_gray_and_ink(codes):
    assert codes("a.ase", ase((b"Gray", 0.2), (b"CMYK", 0.5, 0, 1, 0.2))) == ["#333333", "#66cc00"]
    assert codes("a.aco", aco(1, (8, 8000, 0, 0, 0), (9, 5000, 0, 10000, 2000))) == [
        "#333333",
        "#66cc00",
    ]


def test_krita_grid_order_and_embedded_profile(codes):
    from PIL import ImageCms

    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, green = profile.index(b"rXYZ"), profile.index(b"gXYZ")
    profile[red], profile[green] = profile[green], profile[red]
    files = {"profiles.xml": '<P><Profile name="Swapped" filename="s"/></P>', "s": bytes(profile)}
    body = swatch('Gray g="0,2"', 1, 0) + swatch('RGB r="1" g="0.6" b="0.2" space="Swapped"', 0, 10)
    assert codes("a.kpl", kpl(body, **files)) == ["#99ff33", "#333333"]


@pytest.mark.parametrize(
    "text",
    [
        "#FF8000, #00f",
        "ff8000;0000ff",
        '["0xff8000", "0x0000FF"]',
        "https://example.com/palette/ff8000-0000ff",
        "# Two colors\nSun: #ff8000 // warm\nFacade: #0000ff",
        "--sun: #ff8000; --sea: #0000ff;",
    ],
)
def test_pasted_codes(text):
    assert to_hexes(parse_hex_codes(text)) == ORANGE_BLUE


byte = st.integers(0, 255)


@pytest.mark.parametrize("suffix", WRITE_SUFFIXES)
@given(
    rows=st.lists(st.tuples(byte, byte, byte, byte), min_size=1, max_size=20),
    name=st.text(max_size=10),
    opaque=st.booleans(),
)
def test_written_files_read_back(saved, suffix, rows, name, opaque):
    palette = from_bytes([row[:3] for row in rows] if opaque else rows)
    if suffix in (".ase", ".pal") and any(color[3] < 1 for color in palette):
        with pytest.raises(ColorwayError, match="cannot hold alpha"):
            encode_palette(palette, suffix)
    else:
        path = saved("a" + suffix, encode_palette(palette, suffix.upper(), name))
        assert read_palette(path) == palette


def test_pillow_reads_our_gimp_palette():
    data = encode_palette(parse_hex_codes("ff8000 0000ff"), ".gpl", "Two\nlines")
    assert GimpPaletteFile.GimpPaletteFile(BytesIO(data)).getpalette()[0] == b"\xff\x80\0\0\0\xff"


COLORS = np.array([[k * 40, 9, 250 - k, 255] for k in (0, 1, 1, 2, 3, 0)], np.uint8)


@pytest.mark.parametrize("shape", [(1, 6), (6, 1), (2, 3)])
@pytest.mark.parametrize("scale", [(1, 1), (8, 8), (32, 32), (100, 32)])
def test_palette_images_at_any_scale(saved, shape, scale):
    pixels = COLORS.reshape(*shape, 4).repeat(scale[0], axis=0).repeat(scale[1], axis=1)
    path = saved("a.png", encode_image(pixels))
    assert read_palette(path) == read_ramps(path)[0].colors == from_bytes(COLORS)


def test_a_strip_enlarged_by_a_fraction(saved):
    pixels = COLORS[None, np.arange(100) * 6 // 100].repeat(17, axis=0)
    assert read_palette(saved("a.png", encode_image(pixels))) == from_bytes(COLORS)


def test_other_art_gives_its_table_or_its_colors(saved):
    indices = np.random.default_rng(1).integers(0, 4, (20, 20))
    indices[0, :4] = 3, 0, 1, 2
    table = from_bytes(COLORS)
    assert read_palette(saved("a.png", encode_indexed(indices, table))) == table
    found = read_palette(saved("a.png", encode_image(COLORS[indices])))
    assert found == (table[3], table[0], table[1])


def gradient(width):
    x = np.linspace(0, 1, width)
    return np.rint(np.column_stack([x**2, x, 1 - x, x * 0 + 1]) * 255).astype(np.uint8)


@pytest.mark.parametrize("width", [256, 700, 4096])
@pytest.mark.parametrize(("format", "error"), [("png", 1), ("jpeg", 3)])
@pytest.mark.parametrize("upright", [False, True])
def test_gradient_images(saved, width, format, error, upright):
    pixels = gradient(width)[None].repeat(20, axis=0)
    data = encode_image(pixels.swapaxes(0, 1) if upright else pixels, format)
    (ramp,) = read_ramps(saved(f"sky.{format}", data))
    assert ramp.name == "sky" and len(ramp.stops) <= limits.RAMP_STOPS
    found = to_bytes(ramp.at(np.linspace(0, 1, 50)))
    assert np.abs(found.astype(int) - gradient(50)).max() <= error


def test_an_image_with_a_gradient_in_each_row(saved):
    rows = np.stack([gradient(64), gradient(64)[::-1]])
    ramps = read_ramps(saved("set.png", encode_image(rows.repeat(4, axis=0))))
    assert [ramp.name for ramp in ramps] == ["set 1", "set 2"]
    assert [ramp.colors for ramp in ramps] == [from_bytes(row) for row in rows]


@pytest.mark.parametrize("kind", range(5))
def test_gimp_curves_match_pillow(saved, kind):
    data = ggr(
        f"0 0.1 0.41 1 0 0.2 1 0 1 0.6 0.5 {kind} 0", f"0.41 0.9 1 0 0 0 1 1 1 1 1 {kind} 0 0 0"
    )
    wanted = np.frombuffer(GimpGradientFile.GimpGradientFile(BytesIO(data)).getpalette()[0], "u1")
    (ramp,) = read_ramps(saved("a.ggr", data))
    assert np.abs(to_bytes(ramp.at(np.linspace(0, 1, 256))).ravel() - wanted.astype(int)).max() <= 1
    assert ramp.name == "Dusk" and len(ramp.stops) < 100


@pytest.mark.parametrize(
    ("segment", "at", "wanted"),
    [
        ("0 0.3 1 1 0 0 1 0 0 1 1 5 0", [0.29, 0.31], ["#ff0000", "#0000ff"]),
        ("0 0.5 1 1 0 0 1 0 0 1 1 0 1", [0.5], ["#00ff00"]),
        ("0 0.5 1 1 0 0 1 0 0 1 1 0 2", [0.5], ["#ff00ff"]),
        ("0 0.5 1 1 0 0 1 0 0 1 1 0 0 1 2", [0, 1], ["#ff0000", "#0000ff00"]),
    ],
)
def test_gimp_steps_hues_and_ends(saved, segment, at, wanted):
    assert to_hexes(read_ramps(saved("a.ggr", ggr(segment)))[0].at(at)) == wanted


def test_every_gradient_of_an_svg(saved):
    more = b"""<linearGradient id="use" xlink:href="#one"/>
    <radialGradient id="two" color="lime" color-interpolation="linearRGB">
    <stop offset="-1" stop-color="rgba(100%, 0%, 20%, .5)" stop-opacity="40%"/>
    <stop offset=".6" stop-color="hsl(240deg 100% 50%)"/>
    <stop offset=".2" stop-color="currentColor"/><stop offset="7"/></radialGradient></svg>"""
    one, two = read_ramps(saved("a.svg", SVG.replace(b"</svg>", more)))
    assert (one.name, one.space, two.name, two.space) == ("one", "srgb", "two", "linear")
    assert [position for position, _ in two.stops] == [0, 0.6, 0.6, 1]
    assert to_hexes(two.colors) == ["#ff003333", "#0000ff", "#00ff00", "#000000"]


def test_a_long_palette_loads_and_makes_a_ramp(saved):
    path = saved("long.hex", b"".join(b"%06x\n" % k for k in range(5000)))
    assert len(read_palette(path)) == 5000
    colors = to_hexes(read_ramps(path)[0].colors)
    assert (len(colors), colors[0], colors[-1]) == (limits.RAMP_STOPS, "#000000", "#001387")


LAUGHS = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(10))
REFUSED = [
    ("a.gpl", b"GIMP Palette\n\n1 2 300", "line 3: '1 2 300'"),
    ("a.gpl", b"", "no colors"),
    ("a.hex", b"#ff0000\n#ff00g0", "line 2: '#ff00g0'"),
    ("a.hex", "ff0000".encode("utf-16"), "not UTF-8"),
    ("a.hex", b"ff0000\n" * 70000, "the limit is 65,536"),
    ("a.hex", b";\n" * 300000, "too many lines"),
    ("a.hex", b"a" + b" //" * 500000 + b"#", "line 1: 'a'"),
    ("a.pal", b"JASC-PAL\n0100\n3\n1 2 3", "promises 3 colors"),
    ("a.pal", b"RIFF\0\0\0\0WAVE", "not a palette"),
    ("a.json", b"[" * 100000, "not valid JSON"),
    ("a.act", bytes(100), "768 or 772"),
    ("a.ase", b"\0\0\0\0\xe0\xa5", "Aseprite sprite"),
    ("a.ase", ase((b"Gray", 1), promised=2**32 - 1), "cut short"),
    ("a.ase", ase((b"Gray", float("nan"))), "not a number"),
    ("a.aco", aco(1, (3, 0, 0, 0, 0)), "color book"),
    ("a.kpl", kpl(" " * limits.SMALL_FILE_BYTES), "unpacks to more than 16 MB"),
    ("a.svg", b"<svg/>", "no gradient"),
    ("a.svg", f'<!DOCTYPE s [<!ENTITY e0 "ha">{LAUGHS}]><s>&e10;</s>'.encode(), "not valid XML"),
    ("a.ggr", b"GIMP Gradient\n99999999", "from 1 to 1,024"),
    ("a.doc", b"ff0000", "not a known kind"),
]


@pytest.mark.parametrize(("name", "data", "cause"), REFUSED, ids=[row[2] for row in REFUSED])
def test_bad_files_are_refused_with_the_cause(saved, name, data, cause):
    path = saved(name, data)
    with pytest.raises(ColorwayError, match=cause) as caught:
        read_palette(path)
    assert str(caught.value).startswith(f"{path}: ")


FUZZED = SAMPLES | {
    "a.ggr": ggr("0 0.1 0.4 1 0 0.2 1 0 1 0.6 0.5 1 1", "0.4 0.9 1 0 0 0 1 1 1 1 1 3 0 0 0"),
    "a.png": encode_image(COLORS[None], "png_indexed"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FUZZED)
def test_fuzzing_gives_colors_or_one_clear_line(saved, name):
    for data in damaged(FUZZED[name], 250):
        path = saved(name, data)
        try:
            ramp = read_ramps(path)[0]
        except ColorwayError as error:
            assert str(error).startswith(f"{path}: ") and "\n" not in str(error)
        else:
            positions = [position for position, _ in ramp.stops]
            assert positions == sorted(positions) and 0 <= positions[0] <= positions[-1] <= 1
            assert np.isfinite(ramp.colors).all() and np.min(ramp.colors) >= 0
