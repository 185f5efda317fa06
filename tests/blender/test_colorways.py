"""The list of colorways, and colors per object."""

import subprocess
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np
import pytest
import scenes
from cases import probe_pixels
from checkout import python
from colorway.addon.blender.edit import editing, recipes
from colorway.addon.blender.material.colorways import Colorways, stacks_of
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import from_bytes, from_hex, to_hex
from colorway.addon.color.pixels import convert
from colorway.addon.color.ramp import Ramp
from colorway.addon.files.recipes import parse_recipe
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recolor import recolor

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway

TEAMS = {
    "layers": [
        {"id": "ramp", "method": "gradient", "ramp": ["#ffffff"]},
        {"id": "paint", "method": "tint", "color": "#ff0000"},
    ],
    "colorways": {
        "Red": {},
        "Green": {"paint": {"color": "#00ff00"}},
        "Blue": {"paint": {"strength": 0}, "ramp": {"ramp": ["#0000ff"]}},
    },
}
COLORS = {"Red": [255, 0, 0], "Green": [0, 255, 0], "Blue": [0, 0, 255]}


def teams():
    obj, material = scenes.textured_quad(scenes.solid((255, 255, 255)))
    recipes.attach([material], parse_recipe(TEAMS))
    return obj, material, Colorways.of(material)


def shown(material):
    return scenes.rendered_texels([material], (4, 4))[0][0, 0, :3].tolist()


def cell_colors(columns, rows=1, engine="cycles"):
    """At the middle of each unit square, from the bottom left."""
    floats = scenes.render(columns * 5, rows * 5, columns, rows, engine)[::-1][2::5, 2::5]
    return convert(floats.copy(), np.uint8).reshape(-1, 4)[:, :3]


def copies(obj, columns, rows=1):
    made = [obj]
    for k in range(1, columns * rows):
        made.append(obj.copy())
        made[-1].location = k % columns, k // columns, 0
        bpy.context.scene.collection.objects.link(made[-1])
    return made


def test_a_click_switches_and_no_edit_is_lost():
    _, material, colorways = teams()
    Stack(material).layers[1].socket("color").default_value = from_hex("#ffff00")
    for index, color in ((2, COLORS["Blue"]), (1, COLORS["Green"]), (0, [255, 255, 0])):
        colorways.data.active = index
        assert shown(material) == color


def test_add_duplicate_rename_move_and_remove():
    _, material, colorways = teams()
    colorways.data.active = 1
    ops.add_colorway(duplicate=True)
    ops.move_colorway(steps=-2)
    assert colorways.names == ["Red", "Green Copy", "Green", "Blue"]
    colorways.entries[1].name = "Blue"
    assert (
        colorways.names == ["Red", "Blue 2", "Green", "Blue"] and shown(material) == COLORS["Green"]
    )
    ops.remove_colorway()
    assert colorways.active_name == "Red" and shown(material) == COLORS["Red"]


def test_a_new_layer_starts_alike_in_every_colorway():
    _, material, colorways = teams()
    (layer,) = editing.add_layer([material], METHODS["adjust"].layer())
    layer.socket("value").default_value = 0
    colorways.data.active = 1
    assert shown(material) == COLORS["Green"]


def test_lists_of_several_materials_merge_by_name():
    _, first, _ = teams()
    _, second = scenes.textured_quad(scenes.solid((255, 255, 255)))
    other = {**TEAMS, "colorways": {"Gray": {"paint": {"color": "#808080"}}, "Green": {}}}
    recipes.attach([second], parse_recipe(other))
    merged = Colorways.shared_by([first, second])
    assert merged.names == ["Red", "Green", "Blue", "Gray"]
    merged.data.active = 3
    assert shown(second) == [128] * 3
    merged.data.active = 1
    assert (shown(first), shown(second)) == (COLORS["Green"], COLORS["Red"])


def test_a_duplicated_material_has_its_own_list():
    obj, material, colorways = teams()
    copy = obj.active_material = material.copy()
    bpy.context.view_layer.update()
    Colorways.of(copy).data.active = 2
    assert (colorways.active_name, shown(material), shown(copy)) == (
        "Red",
        COLORS["Red"],
        COLORS["Blue"],
    )


def test_a_saved_recipe_reproduces_the_panel(tmp_path):
    objects = [
        scenes.textured_quad(pixels)[0] for pixels in (probe_pixels(), probe_pixels()[::-1].copy())
    ]
    ops.find_colors()
    ops.add_layer(method="gradient")
    ops.generate_colorways(how="random", count=2)

    def results():
        stacks = (stacks_of(o.active_material, Stack(o.active_material).layers) for o in objects)
        return [
            {name: recolor(probe_pixels(), k).tobytes() for name, k in s.items()} for s in stacks
        ]

    before = results()
    ops.save_recipe(filepath=str(tmp_path / "look.json"))
    for obj in objects:
        editing.remove_stack(obj.active_material)
    ops.load_recipe(filepath=str(tmp_path / "look.json"))
    assert results() == before and len(before[0]) == 3
    assert [len(Stack(obj.active_material).layers) for obj in objects] == [1, 2]


def test_copy_stack():
    obj, _, _ = teams()
    _, other = scenes.textured_quad(scenes.solid((9, 9, 9)))
    bpy.context.view_layer.objects.active = obj
    ops.copy_stack()
    assert Colorways.of(other).names == list(COLORS) and shown(other) == COLORS["Red"]


def _two_paints():
    _, material = scenes.textured_quad(
        np.hstack([scenes.solid((255, 0, 0), (8, 12)), scenes.solid((0, 255, 0), (8, 8))])
    )
    ops.find_colors()
    (layer,) = Stack(material).layers

    def targets():
        variants = Colorways.of(material).variants(layer)
        return {
            name: [to_hex(new) for _, new in each.values["swaps"]]
            for name, each in variants.items()
        }

    return layer, targets


def test_generate_hues_leaves_locked_swatches():
    layer, targets = _two_paints()
    layer.settings.swaps[1].locked = True
    ops.generate_colorways(how="hues", count=2)
    assert targets() == {
        "Original": ["#ff0000", "#00ff00"],
        "Green": ["#00ff00", "#00ff00"],
        "Blue": ["#0000ff", "#00ff00"],
    }


def test_generate_from_a_palette_file(tmp_path):
    _, targets = _two_paints()
    (tmp_path / "range.hex").write_text("8040c0\nffffff\n")
    ops.colorways_from_file(filepath=str(tmp_path / "range.hex"))
    assert list(targets().items())[1:] == [
        ("Purple", ["#8040c0", "#00ff00"]),
        ("White", ["#ffffff", "#00ff00"]),
    ]


def test_random_variation_follows_its_seed():
    _, targets = _two_paints()
    for seed in (1, 1, 2):
        ops.generate_colorways(how="random", count=1, seed=seed)
    _, first, again, other = targets().values()
    assert first == again != other


def test_objects_show_their_own_colorway_and_bake_as_they_look():
    obj, material, colorways = teams()
    objects = copies(obj, 4)
    for each, index in zip(objects, (2, 1, 0), strict=False):
        bpy.ops.object.select_all(action="DESELECT")
        each.select_set(True)
        colorways.data.active = index
        ops.assign_colorway()
    colorways.move(2, 0)
    colorways.data.active = 2
    expected = [COLORS[name] for name in ("Blue", "Green", "Red", "Green")]
    with scenes.Showing([material]):
        assert cell_colors(4).tolist() == expected
    bpy.ops.object.select_all(action="SELECT")
    ops.bake()
    assert [
        scenes.baked_pixels(each.active_material)[0, 0, :3].tolist() for each in objects
    ] == expected


def test_random_colorways_bake_as_they_render():
    obj, material, colorways = teams()
    objects = copies(obj, 12)
    colorways.data.per_object = "random"
    with scenes.Showing([material]):
        rendered = cell_colors(12).tolist()
    bpy.ops.object.select_all(action="SELECT")
    ops.bake()
    assert [
        scenes.baked_pixels(each.active_material)[0, 0, :3].tolist() for each in objects
    ] == rendered
    assert len({tuple(color) for color in rendered}) == 3


def test_colorways_that_one_material_cannot_hold_are_refused():
    _, material = scenes.textured_quad(probe_pixels())
    modes = {
        "layers": [{"id": "b", "method": "blend"}],
        "colorways": {"A": {}, "B": {"b": {"mode": "burn"}}},
    }
    recipes.attach([material], parse_recipe(modes))
    with pytest.raises(RuntimeError, match="differ in 'mode'"):
        ops.scatter_colorways()
    assert Colorways.of(material).data.per_object == "off"


@pytest.mark.gpu
def test_a_thousand_objects_show_128_gradients_without_the_addon(tmp_path):
    colors = np.random.RandomState(0).randint(0, 256, (128, 3))
    obj, material = scenes.textured_quad(scenes.solid((99, 99, 99)))
    ramps = tuple(Ramp.even([color]) for color in from_bytes(colors))
    editing.add_layer(
        [material], METHODS["gradient_atlas"].layer({"ramps": ramps, "index_from": "object"})
    )
    for k, each in enumerate(copies(obj, 40, 25)):
        each["gradient"] = k % 128
    with scenes.Showing([material]):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"))
    code = f"""
sys.path.insert(0, {str(Path(__file__).parent)!r})
import bpy, numpy, test_colorways
bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "crowd.blend")!r})
assert not hasattr(bpy.types.Material, "colorway")
seen = [test_colorways.cell_colors(40, 25, engine) for engine in ("cycles", "eevee")]
numpy.save({str(tmp_path / "seen.npy")!r}, seen)
"""
    subprocess.run(python(code), check=True, capture_output=True)
    for seen in np.load(tmp_path / "seen.npy"):
        assert scenes.gap(seen, colors[np.arange(1000) % 128]) <= 1


@pytest.mark.parametrize("source", ["face", "instance"])
def test_atlas_index_from_faces_and_instances(source):
    obj, material = scenes.textured_quad(scenes.solid((99, 99, 99)))
    ramps = tuple(Ramp.even([color]) for color in from_bytes(list(COLORS.values())))
    values = {"ramps": ramps, "index_from": "face" if source == "face" else "object"}
    (layer,) = editing.add_layer([material], METHODS["gradient_atlas"].layer(values))
    if source == "face":
        layer.settings.ramps.active = 2
        ops.assign_gradient()
    else:
        tree = bpy.data.node_groups.new("Instances", "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        kinds = (
            "NodeGroupInput",
            "GeometryNodeGeometryToInstance",
            "GeometryNodeStoreNamedAttribute",
            "NodeGroupOutput",
        )
        nodes = [tree.nodes.new(kind) for kind in kinds]
        nodes[2].domain = "INSTANCE"
        nodes[2].inputs["Name"].default_value, nodes[2].inputs["Value"].default_value = (
            "gradient",
            2,
        )
        for before, after in pairwise(nodes):
            tree.links.new(before.outputs[0], after.inputs[0])
        obj.modifiers.new("Instances", "NODES").node_group = tree
    with scenes.Showing([material]):
        assert cell_colors(1).tolist() == [COLORS["Blue"]]
