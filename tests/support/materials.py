"""Unusual materials, each on a unit square. Most show RED on the left and GREEN on the right."""

import bpy
import numpy as np
import scenes
from colorway.addon.blender.data.links import plug

RED, GREEN, BLUE, GRAY = (200, 40, 40), (40, 180, 60), (40, 70, 200), (188, 188, 188)
SIDE = 16
MATERIALS = {}


def linear(color):
    stored = np.array(color[:3]) / 255
    return (*np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4), 1.0)


def halves(left=RED, right=GREEN):
    pixels = scenes.solid(right, (SIDE, SIDE))
    pixels[:, : SIDE // 2] = scenes.solid(left, (1, 1))
    return pixels


def add(tree, kind, *inputs, **settings):
    """A node. Each of `inputs` is an output, a value or None."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for socket, value in zip([k for k in node.inputs if k.enabled], inputs, strict=False):
        give(socket, value)
    return node


def give(socket, value):
    if isinstance(value, bpy.types.NodeSocket):
        plug(value, [socket])
    elif value is not None:
        plug(None, [socket])
        socket.default_value = value


def times(tree, a, b):
    return add(tree, "MixRGB", 1, a, b, blend_type="MULTIPLY").outputs[0]


class Case:
    """Starts as a Principled BSDF with no gloss, whose color is the image."""

    def __init__(self):
        self.obj, self.material = scenes.textured_quad(halves())
        self.tree, self.shader = self.material.node_tree, scenes.principled(self.material)
        self.texture = scenes.image_node(self.material)
        self.color, self.output = self.texture.outputs[0], self.tree.get_output_node("ALL")
        self.shader.inputs["Specular IOR Level"].default_value = 0
        self.after_layers = lambda layer: None

    def add(self, kind, *inputs, **settings):
        return add(self.tree, kind, *inputs, **settings)

    def picture(self, pixels, **settings):
        return self.add("TexImage", image=scenes.user_image(pixels, "other.png", **settings))

    def set(self, value, name="Base Color"):
        give(self.shader.inputs[name], value)

    def surface(self, output):
        plug(output, [self.output.inputs["Surface"]])

    def group(self, inputs, build, has_output=True):
        """`build(tree, given)` returns the group's shader."""
        tree = bpy.data.node_groups.new("Shader", "ShaderNodeTree")
        for name in inputs:
            kind = "NodeSocketFloat" if name == "Alpha" else "NodeSocketColor"
            tree.interface.new_socket(name, socket_type=kind)
        tree.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        shader = build(tree, tree.nodes.new("NodeGroupInput").outputs)
        plug(shader, tree.nodes.new("NodeGroupOutput").inputs[:1])
        node = self.add("Group", *inputs.values(), node_tree=tree)
        if has_output:
            self.surface(node.outputs[0])
        return node

    def vertex_colors(self, left=RED, right=GREEN):
        mesh = self.obj.data
        mesh.clear_geometry()
        points = [(x / 2, y, 0) for y in (0, 1) for x in range(3)]
        mesh.from_pydata(points, [], [(0, 1, 4, 3), (1, 2, 5, 4)])
        uv = [points[loop.vertex_index][:2] for loop in mesh.loops]
        mesh.uv_layers.new().uv.foreach_set("vector", np.ravel(uv))
        colors = mesh.color_attributes.new("Col", "FLOAT_COLOR", "CORNER")
        colors.data.foreach_set("color", linear(left) * 4 + linear(right) * 4)
        return self.add("VertexColor", layer_name="Col").outputs[0]

    def ramp(self, factor):
        node = self.add("ValToRGB", factor)
        node.color_ramp.interpolation = "CONSTANT"
        first, second = node.color_ramp.elements
        first.color, second.color, second.position = linear(RED), linear(GREEN), 0.5
        return node.outputs[0]


def case(refused=(), shows=(BLUE, GREEN), found=(RED, GREEN)):
    """`found` are the paints. `shows` is both halves, once the first of those is made blue."""

    def register(build):
        MATERIALS[build.__name__] = build, set(refused), shows, found
        return build

    return register


def shaded(*colors, by):
    light = np.array([linear(color)[:3] for color in colors]) * by
    return tuple(map(tuple, (1.055 * light ** (1 / 2.4) - 0.055) * 255))


@case()
def plain(c):
    pass


@case()
def rerouted_and_muted(c):
    reroute, muted = c.tree.nodes.new("NodeReroute"), c.add("Invert", mute=True)
    plug(c.color, reroute.inputs)
    plug(reroute.outputs[0], [muted.inputs["Color"]])
    c.set(muted.outputs[0])


@case(refused=["image"], shows=(BLUE, BLUE), found=[RED])
def flat(c):
    c.set(linear(RED))


@case(refused=["image"], shows=(BLUE, BLUE), found=[RED])
def flat_with_keyframes(c):
    c.set(linear(RED))
    c.shader.inputs["Base Color"].keyframe_insert("default_value", frame=1)


@case(refused=["image"], shows=(BLUE, BLUE), found=[RED])
def flat_diffuse(c):
    c.surface(c.add("BsdfDiffuse", linear(RED)).outputs[0])


@case()
def diffuse(c):
    c.surface(c.add("BsdfDiffuse", c.color).outputs[0])


@case()
def toon(c):
    # At its widest, one gives back half of the light from straight above.
    toons = (c.add("BsdfToon", c.color, 1, 0).outputs[0] for _ in range(2))
    c.surface(c.add("AddShader", *toons).outputs[0])


@case()
def emission_shader(c):
    c.surface(c.add("Emission", c.color).outputs[0])


@case()
def color_as_shader(c):
    c.surface(c.color)


@case()
def emission_alone(c):
    c.set((0, 0, 0, 1))
    c.set(c.color, "Emission Color")
    c.set(1, "Emission Strength")


@case()
def two_mixed_shaders(c):
    other = c.add("BsdfDiffuse", c.color)
    c.surface(c.add("MixShader", 0.5, c.shader.outputs[0], other.outputs[0]).outputs[0])


@case()
def two_nodes_of_one_image(c):
    other = c.add("BsdfDiffuse", c.add("TexImage", image=c.texture.image).outputs[0])
    c.surface(c.add("MixShader", 0.5, c.shader.outputs[0], other.outputs[0]).outputs[0])


@case()
def mixed_away_shader(c):
    other = c.add("BsdfDiffuse", c.picture(halves(GRAY, GRAY)).outputs[0])
    c.surface(c.add("MixShader", 1, other.outputs[0], c.shader.outputs[0]).outputs[0])


@case()
def an_output_for_each_engine(c):
    c.output.target = "EEVEE"
    c.add("OutputMaterial", c.add("BsdfDiffuse", c.color).outputs[0], target="CYCLES")


@case()
def outputs_inside_a_group(c):
    def build(tree, given):
        glow = add(tree, "Emission", given["Lit"]).outputs[0]
        for engine in ("EEVEE", "CYCLES"):
            add(tree, "OutputMaterial", glow, target=engine)
        return glow

    c.set(c.picture(halves(GRAY, GRAY)).outputs[0])
    c.group({"Lit": c.color}, build, has_output=False)


@case()
def toon_group_with_lit_and_shade(c):
    def build(tree, given):
        facing = add(tree, "LayerWeight", 0.9).outputs["Fresnel"]
        mixed = add(tree, "MixRGB", facing, given["Shade Color"], given["Lit Color"])
        return add(tree, "Emission", mixed.outputs[0]).outputs[0]

    shade = c.add("TexImage", image=c.texture.image).outputs[0]
    c.group({"Shade Color": shade, "Lit Color": c.color}, build)


def _with_occlusion(c, names, **settings):
    def build(tree, given):
        return add(tree, "BsdfDiffuse", times(tree, given[0], given[1])).outputs[0]

    occlusion = c.picture(halves(GRAY, GRAY), **settings).outputs[0]
    c.group(dict(zip(names, (occlusion, c.color), strict=True)), build)


@case(shows=shaded(BLUE, GREEN, by=188 / 255))
def group_with_occlusion_first(c):
    _with_occlusion(c, ("AO", "Albedo"), color_space="Non-Color")


@case(shows=shaded(BLUE, GREEN, by=linear(GRAY)[0]))
def group_with_nameless_occlusion(c):
    _with_occlusion(c, ("A", "B"))


@case(shows=shaded(BLUE, GREEN, by=0.5))
def principled_in_a_group_with_a_factor(c):
    def build(tree, given):
        shader = add(tree, "BsdfPrincipled", times(tree, given["Factor"], given["Texture"]))
        shader.inputs["Specular IOR Level"].default_value = 0
        return shader.outputs[0]

    c.group({"Factor": (0.5, 0.5, 0.5, 1), "Texture": c.color}, build)


@case(refused=["preview", "shader"], shows=shaded(BLUE, GREEN, by=0.5))
def group_that_adjusts_its_color(c):
    def build(tree, given):
        darker = add(tree, "HueSaturation", 0.5, 1, 0.5, 1, given["Color"])
        return add(tree, "BsdfDiffuse", darker.outputs[0]).outputs[0]

    c.group({"Color": c.color}, build)


@case(refused=["shader"])
def vertex_colors(c):
    c.set(c.vertex_colors())


@case(refused=["shader", "image"])
def vertex_colors_without_uvs_or_material(c):
    c.vertex_colors()
    c.obj.data.uv_layers.remove(c.obj.data.uv_layers[0])
    c.obj.data.materials.clear()
    bpy.ops.colorway.set_up_material()
    c.material = c.obj.active_material
    scenes.principled(c.material).inputs["Specular IOR Level"].default_value = 0


@case(refused=["shader"])
def image_times_vertex_colors(c):
    c.texture.image = scenes.user_image(halves(RED, (255, 255, 255)))
    c.set(times(c.tree, c.color, c.vertex_colors((255, 255, 255), GREEN)))


@case(refused=["shader"])
def gray_image_behind_a_ramp(c):
    c.texture.image = scenes.user_image(halves((0, 0, 0), (255, 255, 255)))
    c.set(c.ramp(c.color))


@case(refused=["shader"])
def image_behind_an_invert(c):
    c.texture.image = scenes.user_image(
        np.float32((1, 1, 1, 2)) - np.apply_along_axis(linear, 2, halves()).astype("f4"),
        format="exr",
    )
    c.set(c.add("Invert", 1, c.color).outputs[0])


@case(refused=["shader"])
def procedural(c):
    c.set(c.ramp(c.add("TexGradient").outputs[1]))


@case(shows=(GREEN, BLUE))
def mapped(c):
    uv = c.add("TexCoord").outputs["UV"]
    plug(c.add("Mapping", uv, (0.5, 0, 0)).outputs[0], c.texture.inputs)


@case(shows=(GREEN, GREEN))
def extended(c):
    uv = c.add("TexCoord").outputs["UV"]
    plug(c.add("Mapping", uv, (0, 0, 0), (0, 0, 0), (5, 1, 1)).outputs[0], c.texture.inputs)
    c.texture.extension = "EXTEND"


@case()
def smoothness_in_alpha(c):
    c.texture.image = scenes.user_image(halves((*RED, 20), GREEN))
    c.texture.image.alpha_mode = "CHANNEL_PACKED"
    c.set(c.texture.outputs["Alpha"], "Roughness")


@case()
def non_color_image(c):
    stored = [[round(part * 255) for part in linear(color)[:3]] for color in (RED, GREEN)]
    c.texture.image = scenes.user_image(halves(*stored), color_space="Non-Color")


@case()
def display_p3_image(c):
    # RED and GREEN in Display P3, by ColorAide.
    c.texture.image = scenes.user_image(
        halves((184, 56, 49), (88, 177, 77)), color_space="Display P3"
    )


@case(shows=shaded(BLUE, GREEN, by=linear(GRAY)[0]))
def occlusion_after_the_stack(c):
    occlusion = c.picture(halves(GRAY, GRAY)).outputs[0]
    c.after_layers = lambda layer: c.set(times(c.tree, layer.output("color"), occlusion))


@case(refused=["preview", "shader"], shows=shaded(BLUE, GREEN, by=0.5))
def node_after_the_stack(c):
    def wire(layer):
        c.set(c.add("HueSaturation", 0.5, 1, 0.5, 1, layer.output("color")).outputs[0])

    c.after_layers = wire


@case()
def color_node_in_a_swatch(c):
    def wire(layer):
        node = c.add("RGB")
        node.outputs[0].default_value = linear(BLUE)
        for name, socket in layer.parameter_sockets():
            if name != "strength" and np.allclose(socket.default_value, linear(BLUE)):
                socket.default_value = linear(RED)
                plug(node.outputs[0], [socket])

    c.after_layers = wire


@case(refused=["preview", "shader"], shows=(RED, GREEN))
def image_in_a_layers_strength(c):
    mask = c.picture(halves((0, 0, 0), (255, 255, 255))).outputs[0]
    c.after_layers = lambda layer: plug(mask, [layer.socket("strength")])
