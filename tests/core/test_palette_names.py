"""The names and codes that palette files give their colors."""

import struct
from zipfile import ZipFile

import pytest
from colorway.addon.color.colors import to_hex
from colorway.addon.files.palettes import parse_named_codes, read_named_colors

EMBER = ("#e4572e", "Ember 18-1448")


def pairs(colors):
    return [(to_hex(color), name) for color, name in colors]


def _text(layout):
    return struct.pack(layout, 14) + "Ember 18-1448\0".encode("utf-16-be")


_ACO = struct.pack(">5H", 0, 228 * 257, 87 * 257, 46 * 257, 0)
_ASE = _text(">H") + struct.pack(">4s3fH", b"RGB ", 228 / 255, 87 / 255, 46 / 255, 2)
FILES = {
    "a.gpl": b"\xef\xbb\xbfGIMP Palette\r\n228  87  46\tEmber 18-1448 \r\n",
    "b.gpl": b"GIMP Palette\n228 87 46 #E4572E Ember 18-1448",
    "a.json": b'{"colors": [{"Name": "Ember", "code": "18-1448", "hex": "#E4572E"}]}',
    "a.ase": struct.pack(">4sHHIHI", b"ASEF", 1, 0, 1, 1, len(_ASE)) + _ASE,
    "a.aco": struct.pack(">HH", 1, 1) + _ACO + struct.pack(">HH", 2, 1) + _ACO + _text(">I"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_names(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    assert pairs(read_named_colors(tmp_path / name)) == [EMBER]


def test_krita_gives_a_name_and_a_code(tmp_path):
    color = f'<sRGB r="{228 / 255}" g="{87 / 255}" b="{46 / 255}"/>'
    entries = (
        f'<ColorSetEntry name="Ember" id="{k}">{color}</ColorSetEntry>' for k in ("18-1448", 2)
    )
    with ZipFile(tmp_path / "a.kpl", "w") as archive:
        archive.writestr("colorset.xml", f"<Colorset>{''.join(entries)}</Colorset>")
    assert pairs(read_named_colors(tmp_path / "a.kpl")) == [EMBER, ("#e4572e", "Ember")]


@pytest.mark.parametrize(
    "text",
    [
        "Ember 18-1448: #e4572e",
        "#E4572E Ember 18-1448",
        "e4572e ; Ember 18-1448",
        '"Ember 18-1448","#e4572e"',
        "Spring 2027\nName\tHex\nEmber 18-1448\t#e4572e",
        "- Ember 18-1448 (#E4572E)",
        "Ember\u00a018-1448\t#e4572e\r\n",
    ],
)
def test_words_beside_a_pasted_code_are_its_name(text):
    assert pairs(parse_named_codes(text)) == [EMBER]


def test_a_name_that_looks_like_a_code_is_no_color():
    assert pairs(parse_named_codes("Facade 181448 #e4572e")) == [("#e4572e", "Facade 181448")]


@pytest.mark.parametrize("name", ["Untitled", "e4572e", "#E4572E", "Index 12", "R=228 G=87 B=46"])
def test_what_a_program_filled_in_is_no_name(name, tmp_path):
    (tmp_path / "a.gpl").write_text(f"GIMP Palette\n228 87 46\t{name}")
    assert pairs(read_named_colors(tmp_path / "a.gpl")) == [("#e4572e", "")]
