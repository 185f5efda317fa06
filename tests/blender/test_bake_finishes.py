"""Roughness, metallic and coat through Bake and the exports, against values worked out by hand."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.bake import run
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake, BakeSettings
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import feed, plug, upstream
from colorway.addon.blender.edit import eyedropper, parts, recipes
from colorway.addon.blender.export.model_export import ExportSettings
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.stack import Stack
from colorway.addon.cli import main
from colorway.addon.errors import ColorwayError
from colorway.addon.files.images import encode_image, read_image
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recipe import Recipe
from colorway.addon.stack.swatches import Swatch
from exports import exported, linked_copy, plain_export
from materials import BLUE, GREEN, RED, SIDE, Case, add, halves, linear
from mathutils import Vector
from models import Gltf, show_variant, state, validate
from node_colors import counted_passes

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.colorway
SOCKETS = ("Roughness", "Metallic", "Coat Weight")
MATTE = {"roughness": 0.8, "metallic": 0.0, "coat": 0.6}
LOOKS = {"Matte": MATTE, "Own": {}, "Blue": {**MATTE, "new": linear(BLUE)}}
# Each is the red half, its scratch, and the green half, for each of the sockets.
OWN = [(0.4, 0.2, 0.6), (1, 1, 1), (0, 0, 0)]
CHANGED = [(0.8, 0.6, 0.6), (0, 0, 1), (0.6, 0.6, 0)]
PLAIN_OWN = [(0.4, 0.4, 0.4), *OWN[1:]]
PLAIN_CHANGED = [(0.8, 0.8, 0.4), *CHANGED[1:]]


@pytest.fixture(autouse=True)
def passes(monkeypatch):
    return counted_passes(monkeypatch)


def roughness(side=SIDE):
    plane = np.full((side, side), 153, np.uint8)
    plane[:, : side // 2] = 102
    plane[: side // 4, : side // 2] = 51
    return plane


def orm(side=SIDE):
    occlusion, height = np.random.default_rng(0).integers(0, 256, (2, side, side), np.uint8)
    return np.dstack([occlusion, roughness(side), np.full_like(height, 255), height])


def gray(plane):
    return np.dstack([plane] * 3 + [np.full_like(plane, np.iinfo(plane.dtype).max)])


def data_map(c, pixels, name, **settings):
    image = scenes.user_image(pixels, name, **{"color_space": "Non-Color", **settings})
    image.alpha_mode = "CHANNEL_PACKED"
    return c.add("TexImage", image=image)


def packed(c, side=SIDE):
    node = data_map(c, orm(side), "orm.png")
    planes = c.add("SeparateColor", node.outputs[0]).outputs
    c.set(planes[1], "Roughness")
    c.set(planes[2], "Metallic")
    # As the glTF importer wires occlusion: from a node of its own.
    group = bpy.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
    group.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")
    again = c.add("TexImage", image=node.image).outputs[0]
    c.add("Group", c.add("SeparateColor", again).outputs[0], node_tree=group, name="Occlusion")
    return planes


def finer(c):
    packed(c, SIDE * 3)


def coarser(c):
    packed(c, SIDE // 2)


def with_a_factor(c):
    planes = packed(c)
    pixels = orm()
    pixels[..., 1] = pixels[..., 1] * 1.25 + 0.5
    for node in (k for k in c.tree.nodes if k.type == "TEX_IMAGE" and k != c.texture):
        node.image = bpy.data.images.get("more") or scenes.user_image(pixels, "more", "Non-Color")
    c.set(c.add("Math", planes[1], 0.8, operation="MULTIPLY").outputs[0], "Roughness")


def separate(c):
    c.set(data_map(c, gray(roughness()), "rough.png").outputs[0], "Roughness")
    c.set(data_map(c, scenes.solid((255, 255, 255)), "metal.png").outputs[0], "Metallic")


def deep(c):
    pixels = gray(roughness().astype(np.uint16) * 257)
    c.set(data_map(c, pixels, "rough.png", format="png16").outputs[0], "Roughness")


def tagged_as_color(c):
    stored = (1.055 * (roughness() / 255) ** (1 / 2.4) - 0.055) * 255 + 0.5
    node = data_map(c, gray(stored.astype(np.uint8)), "rough.png", color_space="sRGB")
    c.set(node.outputs[0], "Roughness")


def smoothness(c):
    node = data_map(c, gray(255 - roughness()), "smooth.png")
    c.set(c.add("Invert", 1, node.outputs[0]).outputs[0], "Roughness")


def smoothness_in_a_mask_map(c):
    node = data_map(c, np.dstack([orm()[..., [2, 0, 3]], 255 - roughness()]), "mask.png")
    c.set(c.add("SeparateColor", node.outputs[0]).outputs[0], "Metallic")
    c.set(c.add("Math", 1, node.outputs[1], operation="SUBTRACT").outputs[0], "Roughness")


def plain(c):
    pass


def color_behind_nodes(c):
    packed(c)
    c.set(c.add("Gamma", c.color, 1).outputs[0])


def vertex_colors(c):
    packed(c)
    c.set(c.vertex_colors())


def nodes_after_the_layer(c):
    packed(c)
    c.after_layers = lambda layer: c.set(c.add("Gamma", layer.output("color"), 1.5).outputs[0])


def in_the_colors_alpha(c):
    c.texture.image = scenes.user_image(np.dstack([halves()[..., :3], 255 - roughness()]))
    c.texture.image.alpha_mode = "CHANNEL_PACKED"
    c.set(c.add("Invert", 1, c.texture.outputs["Alpha"]).outputs[0], "Roughness")


def behind_a_curve(c):
    node = data_map(c, gray((np.sqrt(roughness() / 255) * 255 + 0.5).astype(np.uint8)), "rough.png")
    c.set(c.add("Math", node.outputs[0], 2, operation="POWER").outputs[0], "Roughness")


def lying_otherwise(c):
    node = data_map(c, gray(np.roll(roughness(), SIDE // 2, axis=1)), "rough.png")
    plug(c.add("Mapping", c.add("TexCoord").outputs["UV"], (0.5, 0, 0)).outputs[0], node.inputs)
    c.set(node.outputs[0], "Roughness")


FROM_TEXELS = [
    *(packed, finer, coarser, with_a_factor, separate, deep, tagged_as_color),
    *(smoothness, smoothness_in_a_mask_map, in_the_colors_alpha, plain),
]
WITH_CYCLES = [
    color_behind_nodes,
    vertex_colors,
    nodes_after_the_layer,
    behind_a_curve,
    lying_otherwise,
]


def finished(build, looks=LOOKS):
    """The red half has each of the looks in one colorway."""
    case = Case()
    case.set(0.4, "Roughness")
    case.set(1, "Metallic")
    build(case)
    red, green = Swatch(0, linear(RED)), Swatch(1, linear(GREEN))
    swaps = {name: (replace(red, **look), green) for name, look in looks.items()}
    layer = METHODS["regions"].layer({"swaps": next(iter(swaps.values()))}, "paint")
    changes = {name: {"paint": {"swaps": each}} for name, each in swaps.items()}
    recipes.attach([case.material], Recipe((layer,), changes))
    case.after_layers(Stack(case.material).layers[0])
    bpy.context.view_layer.update()
    return case


def seen(columns=1):
    """As `OWN` has it."""
    materials, found = [m for m in bpy.data.materials if m.users], []
    for socket in SOCKETS:
        with scenes.Showing(materials, socket):
            picture = scenes.render(SIDE * columns, SIDE, columns)[..., 0]
        found.append(picture[[10, 1, 10], np.add([3, 3, 12], SIDE * (columns - 1))])
    return np.array(found)


def about(values):
    return pytest.approx(np.array(values), abs=1.6 / 255)


def show(case, name):
    colorways = Colorways.of(case.material)
    colorways.switch(colorways.names.index(name))


def map_at(material, socket):
    nodes = upstream([socket if not isinstance(socket, str) else shader_input(material, socket)])
    return next(node.image for node in nodes if node.type == "TEX_IMAGE")


def shader_input(material, name):
    return scenes.principled(material).inputs[name]


def import_glb(path):
    scenes.reset()
    bpy.ops.import_scene.gltf(filepath=str(path))


def to_folder(folder):
    settings = bpy.context.scene.colorway_bake
    settings.to, settings.folder = "folder", str(folder)


def names_in(folder):
    return sorted(path.stem for path in folder.iterdir())


@pytest.mark.parametrize("build", FROM_TEXELS + WITH_CYCLES)
def test_every_output_has_the_finish(build, tmp_path, passes):
    own, changed = (PLAIN_OWN, PLAIN_CHANGED) if build is plain else (OWN, CHANGED)
    case = finished(build)
    assert seen() == about(changed), "live"
    size = 64 if build in (vertex_colors, lying_otherwise) else None  # These are baked on the mesh.
    bpy.context.scene.colorway_bake.size = size or 0
    exported([case.obj], tmp_path / "model.glb", ExportSettings(size=size))
    assert ops.bake() == {"FINISHED"} and seen() == about(changed), "baked"
    baked = case.obj.active_material
    assert not Stack(baked).layers and all(
        k.type != "GROUP" or k.name == "Occlusion" for k in baked.node_tree.nodes
    )
    assert all(map_at(baked, socket).colorspace_settings.is_data for socket in SOCKETS)
    assert bool(passes) == (build in WITH_CYCLES)
    import_glb(tmp_path / "model.glb")
    assert seen() == about(changed), ".glb"
    show_variant(1)
    assert seen() == about(own), "the variant with no finish"
    show_variant(2)
    assert seen() == about(changed), "the variant in another color"
    if build in (packed, smoothness, plain, lying_otherwise):
        validate(tmp_path / "model.glb")


@pytest.mark.parametrize(("build", "times"), [(packed, 1), (coarser, 2), (color_behind_nodes, 1)])
def test_a_packed_map_stays_packed_and_keeps_its_other_planes(build, times, tmp_path):
    case = finished(build)
    report = exported([case.obj], tmp_path / "model.gltf")
    ops.bake()
    baked = case.obj.active_material
    sockets = "Roughness", "Metallic", baked.node_tree.nodes["Occlusion"].inputs[0]
    (image,) = {map_at(baked, socket) for socket in sockets}
    before = orm(SIDE // times).repeat(times, 0).repeat(times, 1)
    (file,) = (path for path in report.paths if path.stem == "orm_Matte")
    for after in (images.read_pixels(image), read_image(file)):
        assert np.array_equal(after[..., [0, 3]], before[..., [0, 3]])
        assert np.array_equal(after[:, SIDE // 2 :], before[:, SIDE // 2 :])
    assert bpy.data.images["orm.png"] not in [getattr(k, "image", 0) for k in baked.node_tree.nodes]
    document = Gltf(report.paths[0])
    matte, own, blue = (document.material(document.primitives("")[0], name) for name in LOOKS)
    rough = [k["pbrMetallicRoughness"]["metallicRoughnessTexture"] for k in (matte, own, blue)]
    sources = [
        document.json["textures"][k["index"]]["source"] for k in (*rough, matte["occlusionTexture"])
    ]
    assert sources[0] == sources[2] == sources[3] != sources[1]
    assert "KHR_materials_clearcoat" not in own.get("extensions", {})
    (kept,) = (path for path in report.paths if path.stem == "orm")
    assert kept.read_bytes() == images.stored_bytes(bpy.data.images["orm.png"])


@pytest.mark.parametrize(
    ("build", "maps"),
    [
        (packed, ["orm"]),
        (separate, ["metal", "rough"]),
        (smoothness, ["smooth", "texture_metallic"]),
        (plain, ["texture_metallic", "texture_roughness"]),
    ],
)
def test_colorways_with_one_finish_share_its_maps(build, maps, tmp_path):
    finished(build)
    to_folder(tmp_path)
    for _ in range(2):
        ops.bake_all()
        wanted = [f"{name}_Matte" for name in (*maps, "texture_coat")]
        assert names_in(tmp_path) == sorted([*wanted, *(f"texture_{name}" for name in LOOKS)])
    if build is smoothness:
        assert read_image(tmp_path / "smooth_Matte.png")[[10, 1, 10], [3, 3, 12], 0].tolist() == [
            51,
            102,
            102,
        ]


def test_a_finish_that_changes_nothing_keeps_the_materials_own_maps():
    case = finished(packed, {"Same": {"roughness": 0.4, "metallic": 1.0, "coat": 0.0}})
    before = set(bpy.data.images)
    ops.bake()
    assert [image.name for image in set(bpy.data.images) - before] == ["texture_Same"]
    assert map_at(case.obj.active_material, "Roughness").name == "orm.png"
    assert seen() == about(OWN)


def test_a_material_with_no_texture_gets_plain_values(tmp_path):
    case = finished(lambda c: c.set(linear(RED)))
    document = Gltf(exported([case.obj], tmp_path / "model.glb").paths[0])
    matte, own, blue = (document.material(document.primitives("")[0], name) for name in LOOKS)
    assert "images" not in document.json
    for material, wanted in ((matte, (0.8, 0, 0.6)), (own, (0.4, 1, 0)), (blue, (0.8, 0, 0.6))):
        pbr, coat = (
            material["pbrMetallicRoughness"],
            material.get("extensions", {}).get("KHR_materials_clearcoat", {}),
        )
        found = pbr["roughnessFactor"], pbr.get("metallicFactor", 1), coat.get("clearcoatFactor", 0)
        assert found == pytest.approx(wanted, abs=1e-4)
    assert blue["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx(linear(BLUE), abs=1e-3)
    ops.bake()
    sockets = [shader_input(case.obj.active_material, name) for name in SOCKETS]
    assert [k.default_value for k in sockets] == pytest.approx([0.8, 0, 0.6], abs=1e-4)
    assert not any(map(feed, sockets))


def test_a_flat_color_keeps_its_roughness_maps_detail(passes):
    def build(c):
        c.set(linear(RED))
        plane = np.where(roughness() == 51, 51, 102).astype(np.uint8)
        c.set(data_map(c, gray(plane), "rough.png").outputs[0], "Roughness")

    case = finished(build)
    ops.bake()
    assert seen() == about([(0.8, 0.6, 0.8), (0, 0, 0), (0.6, 0.6, 0.6)]) and not passes
    assert not shader_input(case.obj.active_material, "Base Color").is_linked


def two_faces_on_one_cell(c):
    mesh = c.obj.data
    mesh.clear_geometry()
    square = [(0, 0), (0.45, 0), (0.45, 1), (0, 1)]
    points = [(left + x, y, 0) for left in (0, 0.55) for x, y in square]
    mesh.from_pydata(points, [], [(0, 1, 2, 3), (4, 5, 6, 7)])
    mesh.uv_layers.new().uv.foreach_set("vector", np.tile(np.float32([0.25, 0.25]), 8))


@pytest.mark.parametrize("build", [packed, plain, lambda c: c.set(linear(RED))])
def test_parts_on_shared_texels_differ_in_finish_alone(build, tmp_path, passes):
    case = finished(lambda c: (build(c), two_faces_on_one_cell(c)), {"Matte": {}, "Own": {}})
    stack, left, right = Stack(case.material), Vector((0.2, 0.5, 0)), Vector((0.8, 0.5, 0))
    part = parts.click(stack, [case.obj], eyedropper.Hit(case.obj, 0, left))
    parts.click(stack, [case.obj], eyedropper.Hit(case.obj, 1, right), "remove", part)
    layer = Stack(case.material).layers[0]
    swaps = [replace(k, **MATTE) if k.id == part else k for k in layer.read().values["swaps"]]
    Colorways.of(case.material).write(layer, {"swaps": tuple(swaps)})
    wanted = np.array([(0.8, 0.8, 0.4), (0, 0, 1), (0.6, 0.6, 0)])
    assert seen() == about(wanted)
    show(case, "Own")  # The default material then lacks maps that a variant has.
    for suffix in ("glb", "fbx"):
        exported([case.obj], tmp_path / f"model.{suffix}")
    show(case, "Matte")
    ops.bake()
    assert seen() == about(wanted) and not passes
    assert len(case.obj.data.uv_layers) == 2
    ops.back_to_live()
    assert len(case.obj.data.uv_layers) == 1 and seen() == about(wanted)
    import_glb(tmp_path / "model.glb")
    assert seen() == about(PLAIN_OWN)
    show_variant(0)
    assert seen() == about(wanted)
    assert "texCoord" not in str(Gltf(tmp_path / "model.glb").json["materials"])
    scenes.reset()
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "model_Matte.fbx"))
    assert seen()[:2] == about(wanted[:2])


def test_a_mask_limits_the_baked_finish(passes):
    case = finished(packed)
    mask = scenes.user_image(gray(np.where(roughness(32) == 51, 0, 255).astype("u1")), "mask")
    layer = Stack(case.material).layers[0]
    Colorways.of(case.material).write(layer, {"limit": images.BlenderPicture(mask)})
    ops.bake()
    assert seen() == about([(0.8, 0.2, 0.6), (0, 1, 1), (0.6, 0, 0)]) and not passes


def test_a_shader_inside_a_group_is_baked_and_exported(tmp_path):
    def build(c):
        def shader(tree, given):
            node = add(tree, "BsdfPrincipled", given["Color"], 1, given["Alpha"])
            tree.interface.items_tree["Alpha"].name = "Rough"
            return node.outputs[0]

        rough = data_map(c, gray(roughness()), "rough.png").outputs[0]
        c.tree.nodes.remove(c.shader)
        c.group({"Color": c.color, "Alpha": rough}, shader)

    case = finished(build)
    exported([case.obj], tmp_path / "model.glb")
    ops.bake()
    (group,) = (node for node in case.obj.active_material.node_tree.nodes if node.type == "GROUP")
    assert images.read_pixels(map_at(None, group.inputs[1]))[10, [3, 12], 0].tolist() == [204, 153]
    import_glb(tmp_path / "model.glb")
    assert seen() == about([CHANGED[0], *OWN[1:]])


def tiled(folder, name, *tiles):
    for number, pixels in enumerate(tiles, 1001):
        (folder / f"{name}.{number}.png").write_bytes(encode_image(pixels))
    image = bpy.data.images.load(str(folder / f"{name}.1001.png"))
    image.source, image.name = "TILED", name
    return image


def on_two_tiles(folder, c, stored=lambda plane: plane):
    """Returns the output of its roughness map. The usual texels are on the second tile."""
    c.texture.image = tiled(folder, "color", halves(GREEN, GREEN), halves())
    planes = np.full((SIDE, SIDE), 153, "u1"), roughness()
    node = c.add("TexImage", image=tiled(folder, "rough", *(gray(stored(k)) for k in planes)))
    node.image.colorspace_settings.is_data = True
    scenes.new_quad(c.material, at=(1, 0), uv_offset=(1, 0))
    return node.outputs[0]


@pytest.mark.parametrize(("is_inverted", "is_baked"), [(True, False), (False, True)])
def test_tiled_maps_are_exported_also_if_inverted_or_packed(is_inverted, is_baked, tmp_path):
    def build(c):
        stored = on_two_tiles(tmp_path, c, np.invert if is_inverted else np.array)
        c.set(c.add("Invert", int(is_inverted), stored).outputs[0], "Roughness")

    finished(build)
    live = seen(2)
    if is_baked:
        ops.bake()
    exported(list(bpy.context.scene.objects), tmp_path / "model.glb")
    import_glb(tmp_path / "model.glb")
    for number, wanted in enumerate((live, OWN)):
        show_variant(number)
        assert seen(2) == about(wanted)


def test_a_smoothness_map_inside_a_group_is_exported_as_roughness(tmp_path):
    def build(c):
        def inverted(tree, given):
            image = scenes.user_image(gray(255 - roughness()), "smooth.png", "Non-Color")
            return add(tree, "Invert", 1, add(tree, "TexImage", image=image).outputs[0]).outputs[0]

        node = c.group({}, inverted, has_output=False)
        node.node_tree.interface.items_tree["Shader"].socket_type = "NodeSocketFloat"
        c.set(node.outputs[0], "Roughness")

    exported([finished(build, {"Own": {}}).obj], tmp_path / "model.glb")
    import_glb(tmp_path / "model.glb")
    assert seen() == about(OWN)


def test_bake_all_names_the_one_map_that_two_colorways_share():
    case = finished(separate, {"Matte": MATTE, "Gloss": {**MATTE, "roughness": 0.1, "coat": 0}})
    notes = Bake(plan([case.obj], every_colorway=True)).run().notes
    assert notes == ["'Gloss' shares the metallic map of 'Matte': metal_Matte"]


@pytest.mark.parametrize("form", ["zones", "masked"])
@pytest.mark.parametrize("look", [MATTE, {"new": linear(BLUE)}])
def test_converting_says_when_it_leaves_finishes_behind(form, look, capfd):
    finished(plain, {"Own": {}, "Other": look})
    ops.convert_regions(form=form)
    assert ("The finishes stay with the original" in capfd.readouterr().out) == (look is MATTE)


def test_each_udim_tile_gets_its_finish(tmp_path):
    def build(c):
        c.set(on_two_tiles(tmp_path, c), "Roughness")

    finished(build)
    live = seen(2)
    to_folder(tmp_path / "out")
    ops.bake_all()
    assert [k for k in names_in(tmp_path / "out") if "rough" in k] == [
        "rough_Matte.1001",
        "rough_Matte.1002",
    ]
    ops.bake()
    assert seen(2) == about(live) and live == about(CHANGED)


def test_the_bottle_goes_out_matte_white_and_with_a_gold_cap(assets, tmp_path):
    source = assets / "parts/water_bottle/model.glb"
    body, cap = {"at": [[0.0, -0.3, 0.9]]}, {"at": [[0.01, 0.0, 1.6]]}
    white, gold = (
        {"to": "#f2f2f2", "roughness": 0.75, "metallic": 0},
        {"roughness": 0.2, "metallic": 1},
    )
    looks = {"White": [body | white, cap], "Gold": [body, cap | gold | {"to": "#ffe39d"}]}
    recipe = {
        "layers": [{"id": "paint", "method": "regions", "swaps": [body, cap]}],
        "colorways": {name: {"paint": {"swaps": swaps}} for name, swaps in looks.items()},
    }
    (tmp_path / "look.json").write_text(json.dumps(recipe))
    out = tmp_path / "bottle.gltf"
    assert main(["bake", str(source), "--recipe", str(tmp_path / "look.json"), "-o", str(out)]) == 0
    import_glb(source)
    color, own = (
        images.read_pixels(k).astype(int) for k in sorted(bpy.data.images, key=lambda k: k.name)
    )
    own = own.repeat(2, 0).repeat(2, 1)
    white, gold = (
        read_image(tmp_path / f"bottle_textures/BottleMat_rough_metal_{k}.png") for k in looks
    )
    is_brass = (abs(color[..., :3] - (189, 186, 109)).max(axis=2) < 8) & (own[..., 2] > 250)
    is_red = abs(color[..., :3] - (78, 24, 24)).max(axis=2) < 12
    assert np.median(white[is_brass], axis=0)[1:3] == pytest.approx([191, 0], abs=3)
    assert np.array_equal(gold[is_brass], own[is_brass])
    assert (white[is_red] == own[is_red]).all(axis=1).mean() > 0.99
    # The cap and the logo have one paint. Only the cap turns to metal.
    is_cap = gold[is_red][:, 2] > 200
    assert 0.3 < is_cap.mean() < 0.95
    assert (gold[is_red] == own[is_red]).all(axis=1)[~is_cap].mean() > 0.9
    assert all(np.array_equal(each[..., 0], own[..., 0]) for each in (white, gold))
    validate(out)


def test_each_object_is_baked_in_its_own_colorway():
    case = finished(packed)
    other = linked_copy(case.obj, "Other")
    other.location.x = 1
    other.select_set(True)
    colorways = Colorways.of(case.material)
    colorways.data.per_object = "assigned"
    case.obj["colorway"], other["colorway"] = colorways.number("Matte"), colorways.number("Own")
    ops.bake()
    assert seen() == about(CHANGED) and seen(2) == about(OWN)
    assert map_at(other.active_material, "Roughness").name == "orm.png"


@pytest.mark.parametrize("in_folder", [False, True])
def test_a_new_bake_replaces_the_maps_of_the_last(in_folder, tmp_path):
    case = finished(packed)
    if in_folder:
        to_folder(tmp_path)
    live = scenes.tree_summary(case.material)
    ops.bake()
    once = scenes.census()
    ops.bake()
    assert scenes.census() == once
    ops.back_to_live()
    assert scenes.tree_summary(case.material) == live
    show(case, "Own")
    ops.bake()
    assert seen() == about(OWN)
    assert not [image for image in bpy.data.images if "Matte" in image.name]


def test_bake_all_gives_a_worn_bake_its_new_finish(tmp_path):
    case = finished(packed)
    to_folder(tmp_path)
    show(case, "Blue")
    ops.bake()
    layer = Stack(case.material).layers[0]
    red, green = layer.read().values["swaps"]
    Colorways.of(case.material).write(layer, {"swaps": (replace(red, roughness=1.0), green)})
    ops.bake_all()
    assert seen()[0, 0] == about(1)


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize(("build", "worn"), [(packed, "Own"), (smoothness, "Matte")])
def test_a_worn_bake_goes_out_with_the_finish_of_each_colorway(build, worn, is_edited, tmp_path):
    case = finished(build)
    show(case, worn)
    ops.bake()
    if is_edited:
        shader_input(case.obj.active_material, "IOR").default_value = 1.25
    document = Gltf(exported([case.obj], tmp_path / "model.glb").paths[0])
    import_glb(document.path)
    for number, wanted in enumerate((CHANGED, OWN)):
        show_variant(number)
        assert seen() == about(wanted)


@pytest.mark.parametrize("is_baked", [False, True])
def test_blenders_own_gltf_export_has_the_finish(is_baked, tmp_path):
    finished(smoothness)
    if is_baked:
        ops.bake()
    before = state()
    plain_export(tmp_path / "model.glb")
    assert state() == before
    import_glb(tmp_path / "model.glb")
    assert seen() == about(CHANGED)


@pytest.mark.parametrize("suffix", [".fbx", ".obj"])
def test_fbx_and_obj_get_a_gray_map_for_each_channel(suffix, tmp_path):
    report = exported([finished(packed).obj], tmp_path / f"model{suffix}")
    assert report.notes == ["The coat is left out: FBX and OBJ have none"]
    for path, wanted in zip(report.paths, (CHANGED, OWN), strict=False):
        scenes.reset()
        (bpy.ops.wm.obj_import if suffix == ".obj" else bpy.ops.import_scene.fbx)(
            filepath=str(path)
        )
        for socket in SOCKETS[:2]:  # The OBJ importer takes every map for a color.
            map_at(bpy.data.materials[0], socket).colorspace_settings.is_data = True
        assert seen()[:2] == about(wanted[:2])


def test_size_and_format_do_not_bend_the_data(tmp_path):
    case = finished(separate)
    Bake(plan([case.obj], False), BakeSettings(tmp_path, format="jpeg", size=SIDE // 2)).run()
    pixels = read_image(tmp_path / "rough_Matte.png")
    assert pixels.shape == (SIDE // 2, SIDE // 2, 4) and pixels[6, [1, 6], 0].tolist() == [204, 153]
    Bake(plan([case.obj], False), BakeSettings(tmp_path, format="png16")).run(remember=False)
    assert read_image(tmp_path / "rough_Matte.png")[10, 3, 0] == 204 * 257


def test_a_failure_at_the_last_map_leaves_all_as_it_was(tmp_path, monkeypatch):
    finished(packed)
    to_folder(tmp_path)
    before, calls, encode = state(), [], run.encode_image

    def failing(*args, **more):
        calls.append(1)
        if len(calls) == 3:
            raise ColorwayError("The disk is full")
        return encode(*args, **more)

    monkeypatch.setattr(run, "encode_image", failing)
    with pytest.raises(RuntimeError, match="disk is full"):
        ops.bake()
    assert state() == before and not names_in(tmp_path)


def test_a_missing_map_is_named(tmp_path):
    case = finished(separate)
    image = map_at(case.material, Stack(case.material).layers[0].input("roughness"))
    image.filepath_raw = str(tmp_path / "gone.png")
    image.unpack(method="REMOVE")
    image.reload()
    with pytest.raises(RuntimeError, match=r"'rough\.png' is missing"):
        ops.bake()
