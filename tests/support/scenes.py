"""Small scenes in real Blender, and what the renderers make of them."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from colorway.addon.blender.data import images
from colorway.addon.blender.data.links import feed, plug
from colorway.addon.color.pixels import convert
from colorway.addon.files.images import encode_image

EEVEE = "BLENDER_EEVEE_NEXT" if bpy.app.version < (5, 0) else "BLENDER_EEVEE"
ENGINES = {"cycles": "CYCLES", "eevee": EEVEE}


def reset():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def user_image(pixels, name="texture.png", color_space=None, format="png"):
    """As Blender would load it from a file."""
    data = encode_image(pixels, format)
    image = bpy.data.images.new(name, 1, 1)
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"
    if color_space or format == "exr":
        image.colorspace_settings.name = color_space or "Linear Rec.709"
    if format == "exr":
        image.alpha_mode = "PREMUL"
    image.buffers_free()
    return image


def new_material(image=None, name="Paint"):
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    if image:
        node = material.node_tree.nodes.new("ShaderNodeTexImage")
        node.image = image
        plug(node.outputs["Color"], [principled(material).inputs["Base Color"]])
    return material


def principled(material):
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def image_node(material):
    return next(node for node in material.node_tree.nodes if node.type == "TEX_IMAGE")


def new_quad(material=None, name="Quad", at=(0, 0), uv_offset=(0, 0)):
    """A selected, active unit square."""
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(x, y, 0) for x, y in corners], [], [range(4)])
    mesh.uv_layers.new().uv.foreach_set("vector", (np.array(corners, "f4") + uv_offset).ravel())
    if material:
        mesh.materials.append(material)
    obj = bpy.data.objects.new(name, mesh)
    obj.location = (*at, 0)
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    return obj


def textured_quad(pixels, **image_settings):
    obj = new_quad(new_material(user_image(pixels, **image_settings)))
    return obj, obj.active_material


def solid(color, size=(4, 4)):
    return np.tile(np.array([*color, 255][:4], np.uint8), (*size, 1))


def baked_pixels(material, socket="Base Color"):
    return images.read_pixels(feed(principled(material).inputs[socket]).node.image)


def render(width, height, columns=1, rows=1, engine="cycles"):
    """Linear floats of the area from the origin to (columns, rows), one sample at each center."""
    if min(width, height) < 4:  # Blender renders nothing smaller.
        return render(width * 5, height * 5, columns, rows, engine)[2::5, 2::5]
    scene = bpy.context.scene
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", columns
    camera.data.sensor_fit = "HORIZONTAL"
    camera.location = columns / 2, rows / 2, 5
    scene.collection.objects.link(camera)
    scene.camera = camera
    settings = scene.render
    settings.engine, settings.filter_size = ENGINES[engine], 0
    settings.resolution_x, settings.resolution_y = width, height
    settings.image_settings.file_format, settings.image_settings.color_depth = "OPEN_EXR", "32"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    scene.eevee.taa_render_samples = 1
    # Mesa's software renderer blurs even texel centers with this on. It moved in Blender 5.
    for owner in (bpy.context.preferences.system, settings):
        if hasattr(owner, "anisotropic_filter"):
            owner.anisotropic_filter = "FILTER_0"
    with tempfile.TemporaryDirectory() as folder:
        settings.filepath = str(Path(folder, "render.exr"))
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(settings.filepath)
        pixels = images.read_pixels(image)
    bpy.data.batch_remove([image, camera.data, camera])
    return pixels


class Showing:
    """While it lasts, materials emit what reaches an input of their Principled node."""

    def __init__(self, materials, socket="Base Color"):
        self.materials, self.socket, self.undo = materials, socket, []

    def __enter__(self):
        from colorway.addon.blender.data.changes import quietly

        bpy.context.view_layer.update()
        self.quiet = quietly()
        self.quiet.__enter__()
        for material in self.materials:
            nodes, shader = material.node_tree.nodes, principled(material)
            surface = material.node_tree.get_output_node("ALL").inputs["Surface"]
            emission, mix = nodes.new("ShaderNodeEmission"), nodes.new("ShaderNodeMixRGB")
            info = nodes.new("ShaderNodeObjectInfo")
            self.undo.append((surface, feed(surface), [emission, mix, info]))
            # An object with pass index 1 shows the alpha instead.
            plug(info.outputs["Object Index"], [mix.inputs[0]])
            for name, socket in ((self.socket, mix.inputs[1]), ("Alpha", mix.inputs[2])):
                socket.default_value = np.broadcast_to(shader.inputs[name].default_value, 4)
                plug(feed(shader.inputs[name]), [socket])
            plug(mix.outputs[0], [emission.inputs[0]])
            plug(emission.outputs[0], [surface])

    def __exit__(self, *_):
        for surface, output, nodes in self.undo:
            for node in nodes:
                surface.id_data.nodes.remove(node)
            plug(output, [surface])
        self.quiet.__exit__(None, None, None)


def rendered_texels(materials, size, engine="cycles", socket="Base Color", kind=np.uint8):
    """For each material, the bytes of its color and alpha at the texel centers of a unit square."""
    height, width = size
    hidden = [obj for obj in bpy.context.scene.objects if not obj.hide_render]
    active, selected = bpy.context.view_layer.objects.active, list(bpy.context.selected_objects)
    quads = []
    for k, material in enumerate(materials):
        for row in (0, 1):
            quads.append(new_quad(material, at=(k, row * height / width)))
            quads[-1].pass_index, quads[-1].scale.y = row, height / width
    for obj in hidden:
        obj.hide_render = True
    with Showing(set(materials), socket):
        floats = render(
            width * len(materials), height * 2, len(materials), 2 * height / width, engine
        )
    bpy.data.batch_remove([*quads, *(quad.data for quad in quads)])
    for obj in hidden:
        obj.hide_render = False
    bpy.context.view_layer.objects.active = active
    assert list(bpy.context.selected_objects) == selected
    floats[height:, :, 3] = floats[:height, :, 1]
    return np.split(convert(floats[height:].copy(), kind), len(materials), axis=1)


def gap(a, b):
    return int(np.abs(np.asarray(a, int) - np.asarray(b, int)).max())


def tree_summary(material):
    """Everything about a material that a stack could disturb."""
    tree = material.node_tree

    def values(node):
        return [np.ravel(getattr(s, "default_value", 0)).tolist() for s in node.inputs]

    nodes = {node.name: (node.location[:], node.mute, values(node)) for node in tree.nodes}
    ends = (
        (k.from_node.name, k.from_socket.identifier, k.to_node.name, k.to_socket.identifier)
        for k in tree.links
    )
    return nodes, sorted(ends), [key for key in material.keys() if key != "colorway"]  # noqa: SIM118


def census():
    kinds = "materials", "images", "node_groups", "objects", "meshes", "scenes", "actions", "texts"
    found = {kind: sorted(block.name for block in getattr(bpy.data, kind)) for kind in kinds}
    found["images"] = [name for name in found["images"] if name != "Render Result"]
    return found
