"""What engine exports hold. test_engine_gl.py and test_engine_godot.py draw them."""

import re

import numpy as np
import pytest
from colorway.addon.choices import ENGINES
from colorway.addon.color.pixels import MemoryPicture
from colorway.addon.color.ramp import Ramp
from colorway.addon.engines import as_uv, as_vertex_color, export_engine
from colorway.addon.errors import ColorwayError
from colorway.addon.files.file_names import safe_name
from colorway.addon.files.images import read_image
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.lookup_texture import Lookup
from colorway.addon.stack.recolor import Source
from engine_cases import with_parts
from hypothesis import given
from hypothesis import strategies as st

RED, BLUE = (1.0, 0.0, 0.0, 1.0), (0.0, 0.0, 1.0, 1.0)
GRAY = Source(np.full((8, 8, 4), (128, 128, 128, 255), np.uint8))
TINTS = {str(c): [METHODS["tint"].layer({"color": c})] for c in (RED, BLUE)}


def godot(stacks, source=GRAY, **options):
    files = export_engine("godot", "m", source, stacks, **options).files
    return {name: content.decode("latin-1") for name, content in files.items()}


@pytest.mark.parametrize("engine", ENGINES)
def test_exports_can_share_a_folder(engine):
    names = ("m", "m_2d", "m_source", "../m 2")
    exports = [export_engine(engine, name, GRAY, TINTS).files for name in names]
    assert len(set().union(*exports)) == sum(map(len, exports))
    for name, files in zip(names, exports, strict=True):
        assert all(file.startswith(safe_name(name)) and "/" not in file for file in files)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_source_ships_once_and_unchanged(engine, tmp_path):
    pixels = np.random.RandomState(1).randint(0, 256, (9, 7, 4)).astype(np.uint8)
    pixels[0, :, 3] = 0
    files = export_engine(engine, "m", Source(pixels, (0.5, 0.5, 0.5)), TINTS).files
    (tmp_path / "m.png").write_bytes(files["m_source.png"])
    assert np.array_equal(read_image(tmp_path / "m.png"), pixels)
    assert files == export_engine(engine, "m", Source(pixels, (0.5, 0.5, 0.5)), TINTS).files


def test_a_mask_that_several_looks_read_ships_once():
    blend = METHODS["blend"].layer({"limit": MemoryPicture("mask", GRAY.pixels)})
    files = godot({mode: [blend.changed({"mode": mode})] for mode in ("burn", "screen")})
    assert sum(name.endswith(".png") for name in files) == 2


@given(st.text(), st.sampled_from(list(ENGINES)))
def test_a_colorways_name_changes_only_comments_and_labels(name, engine):
    def code(name):
        files = export_engine(engine, "m", GRAY, {name: TINTS[str(RED)]}).files
        text = b"".join(c for n, c in files.items() if not n.endswith((".png", ".exr", ".bin")))
        assert b"\\\n" not in text
        return re.sub(r'(?m)^//   0: "[ -~]*"$|hint_enum\("0 [^"\\,:\n]*"\)', "", text.decode())

    assert code(name) == code("plain")


def test_shared_sockets_are_uniforms_and_others_are_not():
    layer = METHODS["indexed"].layer({"offset": 3.0})
    text = godot({"a": [layer], "b": [layer.changed({"step": 25.0})]})["m.gdshaderinc"]
    assert "uniform float layer1_offset = 3.0;" in text
    assert "uniform float layer1_step" not in text


def test_a_socket_is_a_uniform_even_if_a_colorway_lacks_its_layer():
    layer = METHODS["indexed"].layer({"offset": 3.0})
    text = godot({"plain": [], "a": [layer]})["m.gdshaderinc"]
    assert "uniform float layer1_offset = 3.0;" in text


def test_layers_that_are_off_may_differ_in_anything():
    burn, screen = (METHODS["blend"].layer({"mode": mode}) for mode in ("burn", "screen"))
    off = {"enabled": False}
    stacks = {"a": [burn.changed(off)], "b": [screen.changed(off)], "c": [burn]}
    assert "cw_recolor_2" in godot(stacks)["m.gdshaderinc"]


def test_only_a_source_of_codes_or_crisp_pixels_goes_without_mipmaps():
    codes = {"a": [METHODS["indexed"].layer()]}
    for files, mipmaps in (
        (godot(TINTS), "true"),
        (godot(codes), "false"),
        (godot(TINTS, pixelated=True), "false"),
    ):
        assert f"mipmaps/generate={mipmaps}" in files["m_source.png.import"]
        assert "mipmaps/generate=false" in files["m_lookup.exr.import"]
        assert "detect_3d/compress_to=0" in files["m_lookup.exr.import"]


def test_share_maps_go_out_as_they_are(tmp_path):
    material = with_parts("m")
    files = {engine: material.export(engine).files for engine in ENGINES}
    for name, picture in material.stacks["First"][0].pictures.items():
        file = f"m_layer1_{name}.png"
        (tmp_path / file).write_bytes(files["godot"][file])
        assert np.array_equal(read_image(tmp_path / file), picture.pixels())
        assert b"mipmaps/generate=false" in files["godot"][f"{file}.import"]
        assert f"layer1_{name} : filter_nearest".encode() in files["godot"]["m.gdshaderinc"]
        assert b"filterMode: 0" in files["unity"][f"{file}.meta"]
        assert f"{file}, 48 x 48, GL_RGBA8, GL_NEAREST".encode() in files["glsl"]["m_readme.txt"]
    assert b"shares" not in files["godot"]["m_screen.tres"]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_readme_says_how_parts_reach_the_game(engine):
    readme = with_parts("m", pick="uv").export(engine).files["m_readme.txt"]
    assert b"Store in Mesh > Second UV Map" in readme
    assert b"Store in Mesh" not in export_engine(engine, "m", GRAY, TINTS).files["m_readme.txt"]


def test_a_mesh_carries_the_parts_of_only_one_layer():
    material = with_parts()
    with pytest.raises(ColorwayError, match="bake its colorways"):
        export_engine("godot", "m", material.source, {"A": material.stacks["First"] * 2})


def test_a_3d_material_is_transparent_only_where_it_must_be():
    clear = Source(np.zeros((2, 2, 4), np.uint8))
    fading = {"a": [METHODS["gradient"].layer({"ramp": Ramp.even([(0, 0, 0, 0), RED])})]}
    found = (godot(TINTS), godot(TINTS, clear, opaque=True), godot(TINTS, clear), godot(fading))
    assert ["ALPHA =" in files["m_3d.gdshader"] for files in found] == [False, False, True, True]


def test_the_summary_counts_texture_memory():
    source = Source(np.zeros((1024, 1024, 4), np.uint8))
    ramps = (Ramp.even([(k / 8, 0, 0, 1), RED]) for k in range(8))
    stacks = {str(k): [METHODS["gradient"].layer({"ramp": r})] for k, r in enumerate(ramps)}
    # 4 MiB and a third for mipmaps, once or eight times, and nine rows of 4 KiB.
    assert export_engine("godot", "m", source, stacks).summary == (
        "8 colorways in 5.4 MiB of texture memory, against 42.7 MiB baked: saves 37.3 MiB"
    )
    assert export_engine("glsl", "m", GRAY, {"a": stacks["0"]}).summary.endswith("is smaller")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"engine": "unreal"}, "Unknown engine 'unreal'"),
        ({"pick": "luck"}, "Unknown pick"),
        ({"stacks": {}}, "1 to 256 colorways, not 0"),
        ({"stacks": {str(k): [] for k in range(257)}}, "not 257"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(ColorwayError, match=message):
        export_engine(
            **{"engine": "godot", "name": "m", "source": GRAY, "stacks": TINTS} | arguments
        )


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 700), st.integers(0, 2)), max_size=6))
def test_every_table_can_be_read_back_from_the_lookup(shapes):
    tables = {
        str(k): np.random.RandomState(seed).randn(rows, columns, 4).astype(np.float32)
        for k, (rows, columns, seed) in enumerate(shapes)
    }
    lookup = Lookup.of(tables)
    assert lookup.texels.shape[1].bit_count() == 1 and len(lookup.texels) >= 1
    for name, (start, columns) in lookup.places.items():
        texels = lookup.texels.reshape(-1, 4)[start : start + tables[name].size // 4]
        assert np.array_equal(texels.reshape(-1, columns, 4), tables[name])


def test_a_large_lookup_stays_inside_every_gpus_limit():
    assert Lookup.of({"atlas": np.zeros((4100, 256, 4), np.float32)}).texels.shape[:2] == (
        2050,
        512,
    )
    with pytest.raises(ColorwayError, match="fewer colorways"):
        Lookup.of({"atlas": np.broadcast_to(np.float32(0), (65537, 256, 4))})


def test_numbers_survive_what_engines_do_to_a_mesh():
    for number in range(256):
        scaled = np.float32(as_vertex_color(number, 255 - number)[:2]) * 255
        assert scaled.astype(int).tolist() == scaled.round().tolist() == [number, 255 - number]
    assert as_uv(3, 7) == (3.0, 7.5)
    for encode, numbers in (
        (as_vertex_color, (256, 0)),
        (as_vertex_color, (0, -1)),
        (as_uv, (0, -1)),
    ):
        with pytest.raises(ColorwayError):
            encode(*numbers)
