"""Opening the model that a command is to export."""

import json

import bpy
import pytest
import scenes
from colorway.addon.blender.export.loading import load_model, model_files
from colorway.addon.blender.export.model_export import export_model
from colorway.addon.errors import ColorwayError
from exports import (
    BLUE,
    plain_export,
)
from models import Gltf, tints

pytestmark = pytest.mark.usefixtures("blender")


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".gltf", ".fbx", ".obj", ".stl"])
@pytest.mark.parametrize("content", [None, b"", b"glTF{ this is no model \xff" * 9])
def test_a_bad_model_gets_one_line_and_no_chatter(tmp_path, capfd, suffix, content):
    path = tmp_path / f"bad{suffix}"
    if content is not None:
        path.write_bytes(content)
    capfd.readouterr()
    with pytest.raises(ColorwayError) as caught:
        load_model(path)
    assert str(caught.value).startswith(f"{path}: ") and "\n" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


def test_a_blend_file_loads_with_its_stack(quad, tmp_path, capfd):
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "a.blend"))
    path = (tmp_path / "a.blend").rename(tmp_path / "A.BLEND")
    scenes.reset()
    capfd.readouterr()
    report = export_model(load_model(path), tmp_path / "out.glb", protected=model_files(path))
    assert capfd.readouterr() == ("", "")
    assert Gltf(report.paths[0]).colors(variant="Blue") == [BLUE]


def changed_gltf(quad, folder, change):
    path = export_model([quad], folder / "model.gltf").paths[0]
    document = json.loads(path.read_bytes())
    change(document)
    path.write_text(json.dumps(document))
    return path


@pytest.mark.parametrize("kind", ["Draco", "meshopt", "KTX2"])
def test_a_compressed_model_that_cannot_be_read_is_called_that(quad, tmp_path, kind):
    def compress(document):
        if kind == "Draco":
            name, holder = "KHR_draco_mesh_compression", document["meshes"][0]["primitives"][0]
            data = {"bufferView": 99, "attributes": {"POSITION": 0}}
        elif kind == "meshopt":
            name, holder = "EXT_meshopt_compression", document["bufferViews"][0]
            data = {"buffer": 9, "byteLength": 4, "byteStride": 12, "count": 4, "mode": "INDICES"}
        else:
            name, holder = "KHR_texture_basisu", document["textures"][0]
            data = {"source": holder.pop("source")}
        holder["extensions"] = {name: data}
        document["extensionsUsed"].append(name)
        document["extensionsRequired"] = [name]

    with pytest.raises(ColorwayError, match=f"model.gltf: it is compressed with {kind},"):
        load_model(changed_gltf(quad, tmp_path, compress))


@pytest.mark.parametrize("suffix", [".glb", ".obj"])
def test_extensions_that_blender_does_not_know_are_named(quad, tmp_path, suffix):
    def make_vrm(document):
        document["extensionsUsed"] += ["VRMC_vrm", "KHR_texture_transform"]
        document["extensions"]["VRMC_vrm"] = {"specVersion": "1.0"}

    objects = load_model(changed_gltf(quad, tmp_path, make_vrm))
    tints(objects, {"Warm": (1, 0.5, 0)})
    notes = export_model(objects, tmp_path / f"out{suffix}").notes
    assert notes[0] == "These glTF extensions of the model are left out: VRMC_vrm"


def test_a_gltfs_own_cameras_and_lights_survive(quad, tmp_path):
    bpy.ops.object.camera_add()
    bpy.ops.object.light_add(type="SUN")
    source = plain_export(tmp_path / "source.glb", export_cameras=True, export_lights=True).json
    objects = load_model(tmp_path / "source.glb")
    tints(objects)
    report = export_model(objects, tmp_path / "out.glb")
    written, lights = Gltf(tmp_path / "out.glb").json, "KHR_lights_punctual"
    (before,), (after,) = (each["extensions"][lights]["lights"] for each in (source, written))
    assert after["intensity"] == pytest.approx(before["intensity"])
    assert len(written["cameras"]) == 1 and not report.notes
