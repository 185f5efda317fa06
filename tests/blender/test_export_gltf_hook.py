"""File > Export > glTF, Blender's own exporter."""

import sys

import bpy
import pytest
import scenes
from colorway.addon.blender.edit import editing
from colorway.addon.blender.export.loading import load_model
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_hex
from colorway.addon.color.ramp import Ramp
from colorway.addon.methods.registry import METHODS
from exports import BLUE, RED, WHITE, linked_copy, plain_export, scatter
from models import (
    bake,
    node,
    paint,
    state,
    tints,
    validate,
)

pytestmark = pytest.mark.usefixtures("blender")


@pytest.mark.parametrize("apply", [False, True])
def test_plain_export_has_what_each_object_shows(quad, tmp_path, apply):
    quad.modifiers.new("Fine", "SUBSURF")
    other = linked_copy(quad, "Other")
    Colorways.of(quad.active_material).data.per_object = "assigned"
    other["colorway"] = 3
    before = state()
    file = plain_export(tmp_path / "out.glb", export_apply=apply)
    assert (file.colors("Quad"), file.colors("Other")) == ([RED], [BLUE])
    assert state() == before
    validate(file.path)


def test_plain_export_has_the_recolored_texture_and_not_the_ramp(tmp_path):
    _, live = scenes.textured_quad(WHITE)
    ramp = Ramp.even([from_hex("#201040"), from_hex("#ffc040")])
    (layer,) = editing.add_layer([live], METHODS["gradient"].layer({"ramp": ramp}))
    file = plain_export(tmp_path / "out.gltf", export_format="GLTF_SEPARATE")
    assert file.colors() == [(0xFF, 0xC0, 0x40)] and len(file.json["images"]) == 1
    layer.node.mute = True
    assert plain_export(tmp_path / "out.glb").colors() == [(255, 255, 255)]


def test_plain_export_leaves_a_baked_material_as_it_is(quad, tmp_path):
    live = quad.active_material
    # The bake then goes on the object, where the exporter does not look once it applies modifiers.
    linked_copy(quad, "Other").select_set(False)
    quad.modifiers.new("Fine", "SUBSURF")
    bake([quad])
    Colorways.of(live).data.active = 2
    assert plain_export(tmp_path / "o.glb", use_selection=True, export_apply=True).colors() == [RED]


def test_a_failed_plain_export_leaves_the_live_materials_also_in_a_saved_file(quad, tmp_path):
    (tmp_path / "file").write_bytes(b"")
    before = state()
    with pytest.raises(RuntimeError):
        plain_export(tmp_path / "file" / "folder" / "out.glb")
    assert state() == before
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "saved.blend"))
    (obj,) = load_model(tmp_path / "saved.blend")
    assert Stack(obj.active_material).layers and len(bpy.data.materials) == 1
    assert plain_export(tmp_path / "out.glb").colors() == [RED]


def test_plain_export_warns_of_a_material_that_cannot_be_baked(quad, tmp_path, capfd):
    rim = scenes.new_material(name="Rim")
    paint(rim, node(rim, "Fresnel").outputs[0])
    scenes.new_quad(rim, "Other")
    editing.add_layer([rim], METHODS["tint"].layer())
    assert plain_export(tmp_path / "out.glb").colors("Quad") == [RED]
    assert "'Rim' is exported without its layers" in "".join(capfd.readouterr())


def test_plain_export_warns_that_instances_share_one_colorway(quad, tmp_path, capfd):
    Colorways.of(quad.active_material).data.per_object = "random"
    scatter(quad)
    plain_export(tmp_path / "out.glb", export_apply=True)
    assert "use Colorway's Export Model" in "".join(capfd.readouterr())


def test_plain_export_works_after_the_factory_settings_were_loaded(tmp_path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    tints([scenes.textured_quad(WHITE)[0]])
    assert plain_export(tmp_path / "out.glb").colors() == [RED]


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_an_export_that_another_add_on_or_ctrl_c_stops_leaves_the_scene(quad, tmp_path, error):
    worn = []

    def stop(settings):
        worn.append(quad.active_material.name)
        raise error

    other = sys.modules["other_add_on"] = type(sys)("other_add_on")
    other.glTF2_pre_export_callback = stop
    add_ons = bpy.context.preferences.addons
    add_ons.new().module = "other_add_on"
    before, hook = state(), sys.excepthook
    try:
        with pytest.raises(RuntimeError):
            plain_export(tmp_path / "out.glb")
    finally:
        add_ons.remove(add_ons["other_add_on"])
        del sys.modules["other_add_on"]
    assert worn == ["Paint Red"] and state() == before and sys.excepthook is hook


def test_a_material_that_colorway_never_touched_is_left_to_blender(quad, tmp_path):
    other = scenes.new_material(name="Noise")
    paint(other, node(other, "TexNoise").outputs["Color"])
    scenes.new_quad(other, "Other")
    assert len(plain_export(tmp_path / "out.glb").json["images"]) == 1
