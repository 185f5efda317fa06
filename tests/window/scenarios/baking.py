"""A bake that needs Cycles and a new UV map, and exports, in a modal operator in Edit Mode."""

import json
import struct
from pathlib import Path

import bpy


def _color_uvs(path):
    """The values of the UV set that a .glb's one material lays its color by."""
    data = Path(path).read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    document = json.loads(data[20:end])
    (material,) = document["materials"]
    number = material["pbrMetallicRoughness"]["baseColorTexture"].get("texCoord", 0)
    attributes = document["meshes"][0]["primitives"][0]["attributes"]
    accessor = document["accessors"][attributes[f"TEXCOORD_{number}"]]
    start = end + 8 + document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
    return struct.unpack_from(f"<{2 * accessor['count']}f", data, start)


def _run_modal(ui, work):
    done = []

    def invoke(self, context, event):
        self.timer = context.window_manager.event_timer_add(0.05, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context, event):
        context.window_manager.event_timer_remove(self.timer)
        done.append(work())
        return {"FINISHED"}

    members = {"bl_idname": "probe.modal", "bl_label": "Probe", "invoke": invoke, "modal": modal}
    bpy.utils.register_class(type("PROBE_OT_modal", (bpy.types.Operator,), members))
    with bpy.context.temp_override(window=ui.window, area=ui.area()):
        bpy.ops.probe.modal("INVOKE_DEFAULT")
    yield from ui.until(lambda: done)
    return done[0]


def steps(ui):
    cube, scene = bpy.data.objects["Cube"], bpy.context.scene
    live = cube.active_material
    nodes = live.node_tree.nodes
    noise = nodes.new("ShaderNodeTexNoise")
    live.node_tree.links.new(noise.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    cube.data.uv_layers[0].uv.foreach_set("vector", [0.0] * 48)
    tint = ui.module("addon.methods.registry").METHODS["tint"]
    ui.module("addon.blender.edit.editing").add_layer([live], tint.layer({"color": (1, 0, 0, 1)}))
    plan, run, materials = (
        ui.module(f"addon.blender.bake.{k}") for k in ("plan", "run", "materials")
    )
    yield from ui.hover((ui.area().x + ui.area().width // 2, ui.area().y + ui.area().height // 2))
    yield from ui.press("TAB")
    assert cube.mode == "EDIT"

    def work():
        ui.module("addon.blender.export.model_export").export_model(
            [cube], Path("model.glb").resolve()
        )
        assert cube.mode == "EDIT" and len(cube.data.uv_layers) == 1
        bpy.ops.export_scene.gltf(filepath=str(Path("plain.glb").resolve()))
        assert cube.active_material == live and len(cube.data.uv_layers) == 1
        bpy.ops.object.mode_set(mode="EDIT")  # Blender's own export leaves it.
        return materials.put_on_model(run.Bake(plan.plan([cube], False)).run())

    (baked,) = yield from _run_modal(ui, work)
    assert cube.mode == "EDIT" and cube.active_material == baked
    assert list(bpy.data.scenes) == [scene] == [ui.window.scene]
    assert [layer.name for layer in cube.data.uv_layers] == ["UVMap", "Colorway"]
    for name in ("model.glb", "plain.glb"):
        assert len(set(_color_uvs(name))) > 4  # The cube's own UVs all lie on one point.
    ui.area().spaces.active.shading.color_type = "TEXTURE"
    yield from ui.press("TAB")
    assert cube.mode == "OBJECT"
    ui.screenshot("baked")
    yield from _bake_again(ui, cube)


def _bake_again(ui, cube):
    """Showing a bake in the editors, or in Texture Paint, is no edit. Changing it is."""

    def bake():
        before = cube.active_material.session_uid
        with bpy.context.temp_override(window=ui.window, area=ui.area()):
            bpy.ops.colorway.bake("INVOKE_DEFAULT")
        yield from ui.until(lambda: cube.active_material.session_uid != before)

    def names():
        return sorted(block.name for block in (*bpy.data.materials, *bpy.data.images))

    bpy.context.scene.colorway_bake.size = 64
    before = names()
    yield from ui.split()
    editor = ui.area("IMAGE_EDITOR").spaces.active
    editor.image = cube.active_material.node_tree.nodes.active.image
    ui.area("DOPESHEET_EDITOR").ui_type = "ShaderNodeTree"
    ui.area("PROPERTIES").spaces.active.context = "MATERIAL"
    for mode in ("TEXTURE_PAINT", "OBJECT"):
        with bpy.context.temp_override(window=ui.window, area=ui.area()):
            bpy.ops.object.mode_set(mode=mode)
        yield 0.5
    yield from bake()
    assert names() == before and editor.image == cube.active_material.node_tree.nodes.active.image
    edited = cube.active_material
    edited.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.1
    yield from bake()
    assert edited.use_fake_user and cube.active_material != edited
    yield 0.5
    ui.screenshot("kept")
