"""Layers in a material's node tree."""

import bpy
import numpy as np
import pytest
import scenes
from cases import cases, disagreement, probe_pixels
from colorway.addon import limits
from colorway.addon.blender.data import owned
from colorway.addon.blender.data.links import feed, plug
from colorway.addon.blender.edit import editing
from colorway.addon.blender.live import sync
from colorway.addon.blender.material import ramp_widgets
from colorway.addon.blender.material.layer_nodes import layer_nodes
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_bytes, from_hex
from colorway.addon.color.ramp import HUE_PATHS, INTERPOLATIONS, Ramp
from colorway.addon.errors import ColorwayError
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recolor import Source, recolor

pytestmark = pytest.mark.usefixtures("blender")

CASES = cases()
RED, BLUE = from_hex("#ff0000"), from_hex("#0000ff")
WHITE_TEXELS = scenes.solid((255, 255, 255))


def tint(color):
    return METHODS["tint"].layer({"color": color})


def gradient(*colors):
    return METHODS["gradient"].layer({"ramp": Ramp.even(colors)})


def shown(material, size=(4, 4), engine="cycles"):
    return scenes.rendered_texels([material], size, engine)[0]


def update():
    bpy.context.view_layer.update()


def test_every_layer_reads_back_as_it_was_written():
    _, material = scenes.textured_quad(probe_pixels())
    for name, layer in CASES.items():
        (node,) = editing.add_layer([material], layer)
        got = Source(probe_pixels()).recolor([node.read().without_derived()])
        assert disagreement(got, probe_pixels(), [layer]) <= 1, name
        editing.remove_stack(material)


@pytest.mark.parametrize("setup", ["image", "flat", "cutout", "glowing", "data"])
def test_removing_the_stack_restores_the_material(setup):
    image = scenes.user_image(probe_pixels(), color_space="Non-Color" if setup == "data" else None)
    material = scenes.new_quad(
        scenes.new_material(None if setup == "flat" else image)
    ).active_material
    inputs = scenes.principled(material).inputs
    if setup == "cutout":
        plug(scenes.image_node(material).outputs["Alpha"], [inputs["Alpha"]])
    if setup == "glowing":
        inputs["Emission Strength"].default_value = inputs["Sheen Weight"].default_value = 1
        plug(scenes.image_node(material).outputs["Color"], [inputs["Emission Color"]])
    before = scenes.tree_summary(material), scenes.census()
    for name in ("indexed", "gradient", "gradient_atlas", "palettize-dither-bayer"):
        editing.add_layer([material], CASES[name])
    editing.move_layer(material, Stack(material).layers[0], 2)
    editing.remove_stack(material)
    assert (scenes.tree_summary(material), scenes.census()) == before


def test_order_mute_and_strength():
    _, material = scenes.textured_quad(WHITE_TEXELS)
    (first,) = editing.add_layer([material], gradient(BLUE, BLUE))
    (second,) = editing.add_layer([material], gradient(RED, RED))
    assert shown(material)[0, 0].tolist() == [255, 0, 0, 255]
    editing.move_layer(material, second, -1)
    assert shown(material)[0, 0].tolist() == [0, 0, 255, 255]
    first.socket("strength").default_value = 0.5
    assert shown(material)[0, 0].tolist() == [188, 0, 188, 255]
    first.node.mute = True
    assert shown(material)[0, 0].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize("shader", ["ShaderNodeEmission", "ShaderNodeBsdfDiffuse", None])
def test_other_shaders_and_unlit_materials(shader):
    _, material = scenes.textured_quad(WHITE_TEXELS)
    tree = material.node_tree
    surface = tree.get_output_node("ALL").inputs["Surface"]
    tree.nodes.remove(scenes.principled(material))
    target = surface
    if shader:
        node = tree.nodes.new(shader)
        plug(node.outputs[0], [surface])
        target = node.inputs["Color"]
    plug(scenes.image_node(material).outputs[0], [target])
    (layer,) = editing.add_layer([material], tint(RED))
    assert feed(target) == layer.output("color")
    assert Stack(material).image == scenes.image_node(material).image


def _wrapped(inner_kind, tree=None, color_input=True):
    """A group around a shader node, or around another such group."""
    group = bpy.data.node_groups.new("Shader", "ShaderNodeTree")
    group.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketShader")
    inner, start, end = map(group.nodes.new, (inner_kind, "NodeGroupInput", "NodeGroupOutput"))
    if tree:
        inner.node_tree = tree
    group.links.new(inner.outputs[0], end.inputs[0])
    if color_input:
        group.interface.new_socket("Albedo", socket_type="NodeSocketColor")
        group.links.new(start.outputs[0], inner.inputs[0])
    return group


@pytest.mark.parametrize("exposed", [True, False])
def test_shader_two_groups_deep_beside_an_empty_slot(exposed):
    obj, material = scenes.textured_quad(WHITE_TEXELS)
    obj.data.materials.append(None)
    material.node_tree.nodes.remove(scenes.principled(material))
    node = material.node_tree.nodes.new("ShaderNodeGroup")
    node.node_tree = _wrapped("ShaderNodeGroup", _wrapped("ShaderNodeBsdfPrincipled"), exposed)
    plug(node.outputs[0], [material.node_tree.get_output_node("ALL").inputs["Surface"]])
    if not exposed:
        with pytest.raises(ColorwayError, match=r"inside node group 'Shader.*color input"):
            editing.add_layer([material], tint(RED))
        return
    plug(scenes.image_node(material).outputs[0], [node.inputs[0]])
    editing.add_layer([material], tint(RED))
    assert bpy.ops.colorway.bake() == {"FINISHED"}
    assert scenes.image_node(obj.active_material).image.pixels[:4] == (1, 0, 0, 1)


@pytest.mark.parametrize(
    "mode", [*INTERPOLATIONS, *(f"{s} {p}" for s in ("hsv", "hsl") for p in HUE_PATHS)]
)
def test_ramps_evaluate_as_blenders_widget_does(mode):
    rng = np.random.RandomState(3)
    settings = (
        dict(zip(("space", "hue_path"), mode.split(), strict=True))
        if " " in mode
        else {"interpolation": mode}
    )
    _, material = scenes.textured_quad(WHITE_TEXELS)
    (layer,) = editing.add_layer([material], gradient(RED, BLUE))
    for count in (1, 2, 3, 6):
        stops = zip(
            np.sort(rng.rand(count)).tolist(),
            from_bytes(rng.randint(0, 256, (count, 4))),
            strict=True,
        )
        ramp = Ramp(tuple(stops), **settings)
        layer.write({"ramp": ramp})
        widget = ramp_widgets.widget(layer.tree, "ramp").color_ramp
        x = np.linspace(0, 1, 101)
        assert ramp.at(x) == pytest.approx(np.array([widget.evaluate(k) for k in x]), abs=2e-4)


def test_dragging_a_stop_rewrites_the_texture_and_no_node():
    _, material = scenes.textured_quad(WHITE_TEXELS)
    (layer,) = editing.add_layer([material], gradient(RED, RED))
    update()
    nodes = [node.as_pointer() for node in layer.tree.nodes]
    ramp_widgets.widget(layer.tree, "ramp").color_ramp.elements[1].color = BLUE
    update()
    assert [node.as_pointer() for node in layer.tree.nodes] == nodes
    assert layer.data.tables[0].image.pixels[-4:] == BLUE
    assert shown(material)[0, 0].tolist() == [0, 0, 255, 255]


def test_a_ramp_with_more_stops_than_the_widget_holds_stays_exact():
    colors = from_bytes(np.random.RandomState(0).randint(0, 256, (100, 3)))
    _, material = scenes.textured_quad(probe_pixels())
    (layer,) = editing.add_layer([material], gradient(*colors))
    assert len(layer.read().values["ramp"].stops) == 100
    assert len(ramp_widgets.widget(layer.tree, "ramp").color_ramp.elements) == limits.WIDGET_STOPS


def test_a_duplicated_material_has_its_own_ramp():
    obj, original = scenes.textured_quad(WHITE_TEXELS)
    editing.add_layer([original], gradient(RED, RED))
    copy = obj.active_material = original.copy()
    update()
    ramp_widgets.widget(Stack(copy).layers[0].tree, "ramp").color_ramp.elements[1].color = BLUE
    update()
    both = scenes.rendered_texels([original, copy], (4, 4))
    assert [each[0, 0, :3].tolist() for each in both] == [[255, 0, 0], [0, 0, 255]]


def test_a_layer_in_several_materials_is_edited_as_one():
    materials = [scenes.textured_quad(WHITE_TEXELS)[1] for _ in range(2)]
    first, second = editing.add_layer(materials, tint(RED))
    update()
    second.socket("color").default_value = BLUE
    update()
    assert first.read().values["color"] == BLUE
    editing.remove_layer(materials[0], first)
    assert not layer_nodes(materials[1].node_tree)


@pytest.mark.parametrize("engine", scenes.ENGINES)
@pytest.mark.parametrize("smooth", [False, True])
def test_filtering_never_invents_an_index(engine, smooth):
    palette = [RED] * 256
    palette[80], palette[250] = from_hex("#00ff00"), BLUE
    _, material = scenes.textured_quad(np.array([[[80, 0, 0, 255], [250, 0, 0, 255]]], np.uint8))
    editing.add_layer(
        [material], METHODS["indexed"].layer({"palette": tuple(palette), "smooth": smooth})
    )
    row = shown(material, (4, 32), engine)[0]
    assert row[:, 0].max() == 0
    assert (len(np.unique(row[:, 1])) > 2) == smooth


def test_an_index_texture_reads_the_same_however_it_is_tagged():
    codes = np.tile(np.array([[[k, 0, 0, 255] for k in (0, 85, 170, 255)]], np.uint8), (4, 1, 1))
    colors = [[9, 0, 0], [0, 99, 0], [0, 0, 199], [50, 50, 50]]
    for tag in ("sRGB", "Non-Color"):
        _, material = scenes.textured_quad(codes, color_space=tag)
        editing.add_layer([material], METHODS["indexed"].layer({"palette": from_bytes(colors)}))
        assert shown(material)[0, :, :3].tolist() == colors


def test_premultiplied_mask_leaves_no_pale_fringe():
    from colorway.addon.derive.texture_layers import split_by_mask

    pair = np.array([[[0, 0, 0, 255], [255] * 4]], np.uint8)
    base, layer = split_by_mask(pair, pair)
    _, material = scenes.textured_quad(base)
    editing.add_layer([material], layer.changed({"red": RED}))
    with scenes.Showing([material]):
        between = scenes.render(5, 5, engine="eevee")[2, 2, :3]
    assert between == pytest.approx((0.5, 0, 0), abs=0.01)


def test_two_full_palettes_render_in_cycles():
    rng = np.random.RandomState(5)
    layers = [
        METHODS["palettize"].layer({"palette": from_bytes(rng.randint(0, 256, (256, 3)))})
        for _ in range(2)
    ]
    _, material = scenes.textured_quad(probe_pixels()[:16, :16].copy())
    for layer in layers:
        (node,) = editing.add_layer([material], layer)
        assert len(node.tree.nodes) < 60  # Which is what keeps adding one quick.
    assert (
        disagreement(shown(material, (16, 16)), probe_pixels()[:16, :16].copy(), layers, 2e-5) <= 1
    )


def test_keyframed_offset_cycles_in_a_render():
    _, material = scenes.textured_quad(scenes.solid((0, 0, 0)))
    (layer,) = editing.add_layer(
        [material], METHODS["indexed"].layer({"palette": (RED, BLUE, from_hex("#00ff00"))})
    )
    for frame in (1, 2, 3):
        layer.socket("offset").default_value = frame - 1
        layer.socket("offset").keyframe_insert("default_value", frame=frame)
    editing.set_values(material, layer, {"shade": "none", "shift": "clamp"})
    for frame, color in ((2, [0, 0, 255]), (3, [0, 255, 0]), (1, [255, 0, 0])):
        bpy.context.scene.frame_set(frame)
        assert shown(material)[0, 0, :3].tolist() == color


def test_a_node_works_in_the_world():
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        world.use_nodes = True
    layer = editing.add_loose(world, METHODS["gradient"])
    plug(layer.output("color"), [world.node_tree.nodes["Background"].inputs[0]])
    update()
    for stop in ramp_widgets.widget(layer.tree, "ramp").color_ramp.elements:
        stop.color = BLUE
    update()
    assert scenes.render(4, 4)[0, 0, :3] == pytest.approx((0, 0, 1), abs=1e-3)


def test_paint_strokes_reach_the_stack_of_a_see_through_image():
    _, material = scenes.textured_quad(scenes.solid((255, 255, 255, 128)))
    editing.add_layer([material], tint((1, 1, 1, 1)))
    update()
    image = scenes.image_node(material).image
    image.pixels = [0, 1, 0, 0.5] * 16
    image.update_tag()
    update()
    assert shown(material)[0, 0, :3].tolist() == [0, 255, 0]
    assert image.alpha_mode == "STRAIGHT"


def test_layer_limit_and_texture_limit_are_refused():
    _, material = scenes.textured_quad(WHITE_TEXELS)
    for _ in range(limits.LAYERS):
        editing.add_layer([material], tint(RED))
    with pytest.raises(ColorwayError, match="more than 16 layers"):
        editing.add_layer([material], tint(RED))
    editing.remove_stack(material)
    with pytest.raises(ColorwayError, match="EEVEE allows 30"):
        for _ in range(limits.LAYERS):
            editing.add_layer([material], CASES["palettize-dither-bayer"])


def test_the_longest_stack_does_not_overflow_cycles(monkeypatch):
    # Heavier than any stack that EEVEE's limit lets in.
    monkeypatch.setattr(limits, "EEVEE_UNIFORM_BYTES", 1 << 20)
    pixels = probe_pixels()[:16].copy()
    _, material = scenes.textured_quad(pixels)
    colors = from_bytes(np.random.RandomState(2).randint(0, 256, (2 * limits.SWATCHES, 3)))
    swaps = tuple(zip(colors[::2], colors[1::2], strict=True))
    heavy = METHODS["regions"].layer({"swaps": swaps, "anchors": (), "strength": 0.1})
    light = CASES["lerp-space-hsv"].changed({"strength": 0.1})
    layers = [heavy, light] * 6 + [light] * (limits.LAYERS - 12)
    for layer in layers:
        editing.add_layer([material], layer)
    assert scenes.gap(shown(material, (16, 24)), recolor(pixels, layers)) <= 1


def test_the_most_paints_render_and_one_more_is_refused():
    pixels = probe_pixels()[:16].copy()
    _, material = scenes.textured_quad(pixels)
    dice = np.random.RandomState(1)
    paints, targets = (from_bytes(dice.randint(0, 256, (limits.SWATCHES + 1, 3))) for _ in range(2))
    layer = METHODS["regions"].layer({"swaps": tuple(zip(paints, targets, strict=True))})
    with pytest.raises(ColorwayError, match="a material holds 32"):
        editing.add_layer([material], layer)
    layer = layer.changed({"swaps": layer.values["swaps"][1:]})
    editing.add_layer([material], layer)
    assert scenes.gap(shown(material, (16, 24)), recolor(pixels, [layer])) <= 1


def test_a_layer_from_a_newer_version_is_refused_and_left_alone():
    _, material = scenes.textured_quad(WHITE_TEXELS)
    (layer,) = editing.add_layer([material], gradient(RED, BLUE))
    layer.tree["colorway_format"] = owned.FORMAT + 1
    layer.tree["colorway_signature"] = "theirs"
    sync.sync([material])
    assert "newer Colorway" in sync.problems[material.session_uid]
    with pytest.raises(RuntimeError, match="newer Colorway"):
        bpy.ops.colorway.bake()
    assert layer.tree["colorway_signature"] == "theirs"


def test_a_linked_material_is_refused(tmp_path):
    _, material = scenes.textured_quad(WHITE_TEXELS)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {material})
    scenes.reset()
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.materials = ["Paint"]
    scenes.new_quad(wanted.materials[0])
    before = scenes.census()
    with pytest.raises(RuntimeError, match=r"linked from library\.blend; make it local"):
        bpy.ops.colorway.add_layer(method="tint")
    assert scenes.census() == before


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="working spaces came with Blender 5")
@pytest.mark.parametrize("space", ["Linear Rec.2020", "ACEScg"])
def test_other_working_spaces(space):
    obj, material = scenes.textured_quad(WHITE_TEXELS)
    editing.add_layer([material], gradient(BLUE, from_hex("#ffff00")))
    bpy.ops.wm.set_working_color_space(working_space=space)
    editing.add_layer([material], tint(RED))
    assert scenes.gap(shown(material)[0, 0], [255, 0, 0, 255]) <= 1
    bpy.ops.colorway.bake()
    assert scenes.baked_pixels(obj.active_material)[0, 0].tolist() == [255, 0, 0, 255]
