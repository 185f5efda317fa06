"""What an export leaves to the engine's own settings, and the ids of Unity's files."""

import re
from pathlib import Path

import numpy as np
import pytest
from colorway.addon.engines import Laying, export_engine
from colorway.addon.errors import ColorwayError
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recolor import Source

GRAY = Source(np.full((8, 8, 4), (128, 128, 128, 255), np.uint8))
LEAF = Laying(uv_index=1, two_sided=True, cutoff=0.4)


def export(engine, color=(1.0, 0.0, 0.0, 1.0), **options):
    stacks = {"A": [METHODS["tint"].layer({"color": color})]}
    return export_engine(engine, "Material", GRAY, stacks, **options).files


def guids(files):
    metas = (content for name, content in files.items() if name.endswith(".meta"))
    return [re.search(rb"(?m)^guid: ([0-9a-f]{32})$", meta)[1] for meta in metas]


@pytest.mark.parametrize(
    ("engine", "laying", "lines"),
    [
        ("unity", Laying(), ["UV0", "Type: Opaque", "Face: Front", "Clipping: off"]),
        ("unity", LEAF, ["UV1. ", "Type: Opaque", "Face: Both", "Clipping: on"]),
        ("unity", Laying(extension="CLIP"), ["Type: Transparent"]),
        ("glsl", Laying(), ["first UV", "glEnable(GL_CULL_FACE)", "glDisable(GL_BLEND)"]),
        ("glsl", LEAF, ["second UV", "glDisable(GL_CULL_FACE)", "glDisable(GL_BLEND)"]),
        ("glsl", Laying(extension="CLIP"), ["glEnable(GL_BLEND)"]),
    ],
)
def test_the_readme_has_what_a_function_cannot_set(engine, laying, lines):
    readme = export(engine, laying=laying)["Material_readme.txt"].decode()
    assert [line for line in lines if line not in readme] == []


@pytest.mark.parametrize(
    ("laying", "pick", "message"),
    [
        (Laying(uv_index=1), "uv", "second UV map, which cannot also carry"),
        (Laying(uv_index=2), "instance", "uses UV map 3"),
        (Laying(extension="WRAP"), "instance", "Unknown extension 'WRAP'"),
        (Laying(((np.inf, 0, 0), (0, 1, 0))), "instance", "not a finite number"),
    ],
)
def test_what_no_shader_can_hold_is_refused(laying, pick, message):
    with pytest.raises(ColorwayError, match=message):
        export("godot", laying=laying, pick=pick)


def test_exports_of_one_name_share_no_guid(tmp_path):
    car, boat = (guids(export("unity", destination=tmp_path / name)) for name in ("car", "boat"))
    assert len({*car, *boat}) == 4


def test_exporting_again_keeps_the_guids(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = export("unity", destination=tmp_path / "car")
    again = export("unity", (0.0, 1.0, 0.0, 1.0), destination=Path("car"))
    assert guids(again) == guids(first)


def test_a_project_that_was_moved_keeps_its_guids(tmp_path):
    first = export("unity", destination=tmp_path / "elsewhere")
    for name, content in first.items():
        (tmp_path / name).write_bytes(content.replace(b"\n", b"\r\n"))
    assert guids(export("unity", destination=tmp_path)) == guids(first)
