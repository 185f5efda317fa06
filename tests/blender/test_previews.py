"""What the previews draw, off screen. `window/test_previews.py` checks them on screen."""

import re
from collections import Counter

import bpy
import numpy as np
import pytest
import scenes
from cases import SIDE, cases, probe_pixels
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.edit import editing
from colorway.addon.blender.material.stack import Stack
from colorway.addon.blender.preview import (
    meshes,
    model,
    scene_index,
    shaders,
    surfaces,
    textures,
    watch,
)
from colorway.addon.blender.preview.state import state
from colorway.addon.blender.preview.views import SIGNAL, Showing
from colorway.addon.cache import Recent
from colorway.addon.color.colors import from_bytes, from_hex, to_bytes
from colorway.addon.color.pixels import convert
from colorway.addon.color.ramp import Ramp
from colorway.addon.color.vision import VISIONS
from colorway.addon.files.images import encode_image
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.program import Options, compile_stack
from colorway.addon.stack.recolor import Source, recolor
from colorway.addon.ui import preview
from preview_cases import BLUE, GREEN, RED, WARM, WHITE, colors_across, opaque_probe, stacked, tint
from previews import drawn_scene, drawn_texels

pytestmark = [pytest.mark.usefixtures("blender"), pytest.mark.gpu]

CASES = cases()
SIZE = (SIDE, SIDE)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"color_space": "Non-Color"},
        {"color_space": "Linear Rec.709"},
        {"format": "png16"},
        {"format": "exr"},
    ],
    ids=str,
)
def test_every_kind_of_image_is_read_as_the_bake_reads_it(settings):
    kind = {"png16": np.uint16, "exr": np.float32}.get(settings.get("format"), np.uint8)
    _, material, _ = stacked(convert(probe_pixels(), kind), **settings)
    expected = recolor(images.read_pixels(Stack(material).image), [WARM], np.uint8)
    if "color_space" in settings:  # Under both tags, the bytes are linear light.
        expected = recolor(probe_pixels() / np.float32(255), [WARM], np.uint8)
    assert scenes.gap(drawn_texels(material, SIZE), expected) <= 1


@pytest.mark.parametrize("color_space", ["sRGB", "Linear Rec.709"])
def test_unsaved_strokes_and_reloads_show(color_space, tmp_path):
    path = tmp_path / "paint.png"
    path.write_bytes(encode_image(scenes.solid(RED), "png"))
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name = color_space
    material = scenes.new_material(image)  # No object wears it.
    editing.add_layer([material], tint(WHITE))
    assert drawn_texels(material, (1, 1)).tolist() == [[RED]]
    path.write_bytes(encode_image(scenes.solid(WHITE), "png"))
    image.reload()
    assert drawn_texels(material, (1, 1)).tolist() == [[WHITE]]
    for color in (GREEN, BLUE):
        image.pixels = np.tile(color, 16) / 255
        image.update_tag()  # As a brush does.
        assert drawn_texels(material, (1, 1)).tolist() == [[color]]


def test_edits_compile_nothing_and_upload_only_tables(monkeypatch):
    obj, material, layer = stacked(convert(opaque_probe(), np.float32), format="exr")
    gradient = editing.add_layer([material], METHODS["gradient"].layer({"strength": 0.5}))[0]
    counts = Counter()
    for module, name in ((shaders, "_create"), (textures, "of_pixels"), (meshes, "upload")):
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *args, name=name, real=real: counts.update([name]) or real(*args)
        )
    # Not `clear`: off screen, a shader made right after the bound one was freed can draw as that.
    earlier, state.shaders = state.shaders, Recent(state.shaders.most)
    pictures = [drawn_scene(*SIZE)]
    earlier.clear()
    assert counts == {"_create": 1, "of_pixels": 1, "upload": 1}
    counts.clear()
    found = scene_index.of(bpy.context.evaluated_depsgraph_get())
    ramps = [
        Ramp.even([from_hex(each) for each in ("#102030", "#ff8000", "#ffffff")[:n]])
        for n in (2, 3)
    ]
    edits = [(layer, {"color": (0.1, 0.5, 1, 1)}), (gradient, {"strength": 0.9})]
    for node, values in edits + [(gradient, {"ramp": ramp}) for ramp in ramps]:
        editing.set_values(material, node, values)
        pictures.append(drawn_scene(*SIZE))
        assert scenes.gap(*pictures[-2:]) > 8
        assert scenes.gap(pictures[-1], recolor(opaque_probe(), Stack(material).read())) <= 1
    assert scene_index.of(bpy.context.evaluated_depsgraph_get()) is found
    obj.location.x = 0.5
    obj.update_tag()
    assert not drawn_scene(*SIZE)[:, : SIDE // 2].any()
    assert not counts


def test_udim_tiles(tmp_path):
    for tile, color in ((1001, (255, 255, 0)), (1002, (0, 255, 255))):
        (tmp_path / f"t.{tile}.png").write_bytes(encode_image(scenes.solid(color), "png"))
    image = bpy.data.images.load(str(tmp_path / "t.1001.png"))
    image.source = "TILED"
    if len(image.tiles) < 2:
        image.tiles.new(1002)
    material = scenes.new_material(image)
    for k in (0, 1):
        scenes.new_quad(material, at=(k, 0), uv_offset=(k, 0))
    editing.add_layer([material], tint((255, 0, 255)))
    assert colors_across(2) == [RED, BLUE]


def test_vertex_colors_show_and_other_nodes_say_why_not():
    obj = scenes.new_quad(scenes.new_material())
    material, nodes = obj.active_material, obj.active_material.node_tree.nodes
    obj.data.color_attributes.new("Paint", "BYTE_COLOR", "POINT").data.foreach_set(
        "color", [1, 1, 0, 1] * 4
    )
    colors = nodes.new("ShaderNodeVertexColor")
    colors.layer_name = "Paint"
    plug(colors.outputs[0], [Stack(material).entry])
    editing.add_layer([material], tint((0, 255, 255)))
    assert colors_across(1) == [GREEN]
    assert not state.file.notes[material.session_uid]
    plug(nodes.new("ShaderNodeTexNoise").outputs[1], [Stack(material).entry])
    assert colors_across(1) == [[0] * 4]
    assert "Material Preview" in state.file.notes[material.session_uid]


def test_a_missing_image_is_named():
    _, material, _ = stacked(scenes.solid(WHITE))
    lost = bpy.data.images.new("lost.png", 1, 1)
    lost.source, lost.filepath = "FILE", "//nowhere/lost.png"
    scenes.image_node(material).image = lost
    assert colors_across(1) == [[0] * 4]
    assert "'lost.png' is missing" in state.file.notes[material.session_uid]


def test_deleting_a_mask_or_the_source():
    mask = images.BlenderPicture(scenes.user_image(scenes.solid((0, 0, 0))))
    _, material, _ = stacked(scenes.solid(WHITE), tint(RED).changed({"limit": mask}))
    assert colors_across(1) == [WHITE]
    bpy.data.images.remove(mask.image)
    assert colors_across(1) == [RED]
    bpy.data.images.remove(Stack(material).image)
    assert colors_across(1) == [[0] * 4]
    assert "has no image" in state.file.notes[material.session_uid]


def test_an_image_too_large_for_the_gpu_says_so(monkeypatch):
    _, material, _ = stacked(scenes.solid(WHITE))
    monkeypatch.setattr(textures.gpu.capabilities, "max_texture_size_get", lambda: 2)
    assert colors_across(1) == [[0] * 4]
    assert "too large" in state.file.notes[material.session_uid]


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="working spaces came with Blender 5")
def test_another_working_space_changes_no_texel():
    _, material, _ = stacked(opaque_probe())
    bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=True)
    assert scenes.gap(drawn_texels(material, SIZE), recolor(opaque_probe(), [WARM])) <= 1


def test_light_shades_without_tinting_also_on_mirrored_objects():
    _, material, _ = stacked(scenes.solid(WHITE), tint(WHITE))
    scenes.new_quad(material, at=(2, 0)).scale.x = -1
    scenes.new_quad(material, at=(2, 0)).rotation_euler.x = 1.2
    lit = drawn_scene(3, 4, 3, light=model.studio_light())[-1].astype(int)
    assert (lit[:, :3] == lit[:, :1]).all()
    assert 230 < lit[0, 0] == lit[1, 0] > lit[2, 0] + 20


def test_keyframes_play_in_a_material_that_no_object_wears():
    material = scenes.new_material(scenes.user_image(scenes.solid((0, 0, 0))))
    layer = METHODS["indexed"].layer({"palette": from_bytes([RED, GREEN, BLUE])})
    socket = editing.add_layer([material], layer)[0].socket("offset")
    for frame, socket.default_value in ((1, 1), (5, 2)):
        socket.keyframe_insert("default_value", frame=frame)
    watch.animate_unworn(bpy.context.evaluated_depsgraph_get(), 1)
    assert drawn_texels(material, (1, 1)).tolist() == [[GREEN]]


@pytest.mark.parametrize("vision", VISIONS)
def test_vision(vision):
    _, material, _ = stacked(opaque_probe())
    linear = recolor(opaque_probe(), [WARM], np.float32)
    linear[..., :3] = VISIONS[vision].on(linear[..., :3])
    assert scenes.gap(drawn_texels(material, SIZE, Showing(vision)), convert(linear, np.uint8)) <= 1


@pytest.mark.parametrize("name", ["regions", "hue_zones", "indexed", "limit-and-strength"])
def test_guides(name):
    _, material, layer = stacked(opaque_probe(), CASES[name].changed({"strength": 1.0}))
    editing.add_layer([material], WARM)
    drawn = drawn_texels(material, SIZE, Showing(layer=surfaces.mark_of(layer), guide=True))
    program = compile_stack([layer.read()], Options(guide=True))
    assert scenes.gap(drawn, Source(opaque_probe()).run(program)) <= 1


def test_highlight_marks_one_paint_until_a_swatch_changes():
    paints = np.array([[(200, 40, 40, 255), (40, 60, 200, 255)]], np.uint8)
    swaps = tuple((paint, paint) for paint in from_bytes(paints[0]))
    _, _, layer = stacked(paints, METHODS["regions"].layer({"swaps": swaps, "anchors": ()}))
    settings = bpy.context.window_manager.colorway_preview
    for expected in (1, -1, 1):
        bpy.ops.colorway.highlight_swatch(index=1)
        assert settings.highlight == expected
    other, marked = drawn_scene(2, 1, showing=preview._showing(bpy.context))[0]
    assert scenes.gap(marked, to_bytes([SIGNAL])[0]) <= 1
    assert np.ptp(other[:3]) <= 1 and other[0] < 80
    layer.socket("swaps_1").default_value = 0, 1, 0, 1
    bpy.context.view_layer.update()
    assert settings.highlight == -1
    with pytest.raises(RuntimeError, match="no swatch 2"):
        bpy.ops.colorway.highlight_swatch(index=2)


# Words that Metal's language or Blender's translation to it keeps for itself.
METAL_WORDS = """
    vertex fragment kernel half constant device thread threadgroup sampler texture2d template
    typename class namespace using private public new delete this operator auto long short char
    signed unsigned static register union enum extern virtual friend inline and or not xor select
    saturate metal access array packed_float3 float2 float3 float4 int2 input output filter sample
"""


def test_shader_text_keeps_to_the_rules_for_metal():
    graphs = [
        compile_stack([layer], options).graph
        for layer in CASES.values()
        for options in (Options(filtered=True), Options(guide=True))
    ]
    stages = "surface.vert", "cover.vert", "cover.frag", "hatch.vert", "hatch.frag"
    texts = [shaders.stage(name) for name in stages]
    texts += [
        shaders.fragment_text(graph) + " ".join(shaders.field_names(graph)) for graph in graphs
    ]
    code = re.sub(r"//.*", "", "\n".join(texts))
    assert code.isascii()
    assert not set(re.findall(r"\w+", code)) & set(METAL_WORDS.split())
    assert not re.search(r"\bmat[234]\s*\(|\w\[\d*\]\s*\(|\b(in)?out\b", code)
