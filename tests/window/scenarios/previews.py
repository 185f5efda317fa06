"""Compares the previews on screen with numpy, and drags both splits."""

import time

import bpy
import gpu
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

SIDE = 8
IMAGE, MODEL = "IMAGE_EDITOR", "VIEW_3D"


class Bench:
    def __init__(self, ui):
        self.ui = ui
        self.editing, self.images = (
            ui.module(f"addon.blender.{n}") for n in ("edit.editing", "data.images")
        )
        self.methods = ui.module("addon.methods.registry").METHODS
        self.recolor = ui.module("addon.stack.recolor").recolor
        self.Stack = ui.module("addon.blender.material.stack").Stack
        self.settings = bpy.context.window_manager.colorway_preview
        self.pixels = np.random.RandomState(3).randint(0, 256, (SIDE, SIDE, 4)).astype(np.uint8)
        self.pixels[..., 3], self.pixels[2, 2] = 255, (128, 128, 128, 255)
        self.gaps = {}

    def material(self, layer=None, pixels=None):
        image = self.images.new_image("probe", self.pixels if pixels is None else pixels)
        image.alpha_mode = "STRAIGHT"
        material = bpy.data.materials.new("Probe")
        self.ui.module("addon.blender.edit.material_setup").wire_image(material, image)
        material.node_tree.nodes.active.interpolation = "Closest"
        if layer:
            self.editing.add_layer([material], layer)
        return material

    def tint(self, *color):
        return self.methods["tint"].layer({"color": (*color, 1.0)})

    def showy(self, method):
        source = self.ui.module("addon.stack.recolor").Source(self.pixels)
        return self.ui.module("addon.blender.preview.thumbnails").showy(method, source)

    def expected(self, material):
        stack = self.Stack(material)
        return self.recolor(self.images.read_pixels(stack.image), stack.read())

    def quad(self, material, at):
        with self.ui.inside():
            bpy.ops.mesh.primitive_plane_add(size=1, location=at)
        obj = bpy.context.view_layer.objects.active
        obj.data.materials.append(material)
        obj.select_set(False)
        return obj

    def show(self, material):
        self.ui.area(IMAGE).spaces.active.image = self.Stack(material).image
        with self.ui.inside(IMAGE):
            bpy.ops.image.view_zoom_ratio(ratio=32)

    def points(self, obj=None, within=0.5):
        """A window pixel in each texel of the image or of a quad, top row first."""
        region, view = self.ui.region(MODEL if obj else IMAGE), self.ui.area().spaces.active
        places = [((x + within) / SIDE, 1 - (y + within) / SIDE) for y, x in np.ndindex(SIDE, SIDE)]
        if obj:
            corner = np.array(obj.location) - (0.5, 0.5, 0)
            spots = (corner + np.array([u, v, 0]) for u, v in places)
            found = [location_3d_to_region_2d(region, view.region_3d, spot) for spot in spots]
        else:
            found = [region.view2d.view_to_region(u, v, clip=False) for u, v in places]
        return (np.array(found).astype(int) + np.array([region.x, region.y])).reshape(SIDE, SIDE, 2)

    def sees(self, name, *checks, tolerance=1):
        """Waits until the screen has, for each (points, colors), those colors at those points."""
        deadline = time.monotonic() + 40
        while True:
            yield
            screen = self.ui.screenshot(name)[::-1].astype(int)
            gap = max(
                int(np.abs(screen[at[..., 1], at[..., 0]] - np.array(colors)[..., :3]).max())
                for at, colors in checks
            )
            if gap <= tolerance:
                self.gaps[name] = gap
                return screen
            assert time.monotonic() < deadline, f"{name}: the screen is off by {gap}"

    def split_checks(self, material, obj=None):
        region, at = self.ui.region(MODEL if obj else IMAGE), self.points(obj)
        offset = at[..., 0] - region.x - self.settings.split * region.width
        before, after = offset < -8, offset > 8
        assert before.any() and after.any()
        return (at[before], self.pixels[before]), (at[after], self.expected(material)[after])

    def drag_split(self, area, to):
        region = self.ui.region(area)
        y = region.y + region.height * 0.15
        start, end = (region.x + region.width * share for share in (self.settings.split, to))
        yield from self.ui.drag((start, y), (end, y), steps=3)
        assert abs(self.settings.split - to) < 0.01, self.settings.split


def steps(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.context.preferences.system.viewport_aa = "FXAA"  # One pass: a virtual screen is slow.
    yield from ui.split()
    space = ui.area().spaces.active
    space.shading.light, space.overlay.show_cursor = "FLAT", False
    space.overlay.show_object_origins = space.show_region_toolbar = False
    view = space.region_3d
    view.view_rotation, view.view_perspective, view.view_distance = (1, 0, 0, 0), "ORTHO", 5
    bench = Bench(ui)
    in_image = gray, image_methods, image_edits, image_alpha, image_edges
    for part in (*in_image, model_methods, model_scene):
        yield from part(ui, bench)
    return {"backend": gpu.platform.backend_type_get(), "gaps": bench.gaps}


def gray(ui, bench):
    """Blender's own picture, and then ours of a stack that takes a detour to the same colors."""
    material = bench.material()
    bench.show(material)
    yield
    at = bench.points()
    own = yield from bench.sees("blender", (at, bench.pixels))
    bench.editing.add_layer([material], bench.tint(0.5, 0.5, 0.5))
    yield from bench.sees("half", (at, bench.expected(material)))
    bench.editing.add_layer([material], bench.tint(2, 2, 2))
    yield from bench.sees("gray", (at[2, 2], own[at[2, 2, 1], at[2, 2, 0]]), tolerance=0)


def image_methods(ui, bench):
    for id, method in bench.methods.items():
        material = bench.material(bench.showy(method))
        bench.show(material)
        expected = bench.expected(material)
        assert np.abs(expected.astype(int) - bench.pixels).max() > 8, id
        # Also near a texel's corner, where any blur would show.
        checks = [(bench.points(within=within), expected) for within in (0.1, 0.5)]
        yield from bench.sees(f"image-{id}", *checks)


def image_edits(ui, bench):
    """No object wears this material, and nothing here asks for a redraw."""
    material = bench.material(bench.tint(1, 0.2, 0.2))
    bench.show(material)
    with ui.inside(IMAGE):
        bpy.ops.image.view_zoom_ratio(ratio=48)
        bpy.ops.image.view_pan(offset=(0.3, -1.2))
    yield
    at = bench.points()
    yield from bench.sees("moved", (at, bench.expected(material)))
    socket = bench.Stack(material).layers[0].socket("color")
    for frame, color in ((1, (0.1, 1, 0.3, 1)), (9, (0, 0, 1, 1))):
        socket.default_value = color
        socket.keyframe_insert("default_value", frame=frame)
        yield from bench.sees("edited", (at, bench.expected(material)))
    bpy.context.scene.frame_set(1)
    yield from bench.sees("keyed", (at, bench.recolor(bench.pixels, [bench.tint(0.1, 1, 0.3)])))

    bench.settings.use_split = True
    yield from bench.sees("image-split", *bench.split_checks(material))
    yield from bench.drag_split(IMAGE, 0.35)
    yield from bench.sees("image-split-dragged", *bench.split_checks(material))
    bench.settings.use_split, bench.settings.split = False, 0.5

    space = ui.area(IMAGE).spaces.active
    space.ui_mode = "PAINT"
    yield 0.3
    yield from ui.drag(at[4, 1], at[4, 6], steps=3)
    space.ui_mode = "VIEW"
    assert (bench.images.read_pixels(space.image) != bench.pixels).any(), "nothing was painted"
    yield from bench.sees("painted", (bench.points(), bench.expected(material)))


def image_alpha(ui, bench):
    """Texels that a layer makes clear show the very checkerboard that clear texels do."""
    clear = bench.pixels * np.array([1, 1, 1, 0], np.uint8)
    clear[0] = bench.pixels[0]
    bench.show(bench.material(pixels=clear))
    yield
    at = bench.points()
    own = yield from bench.sees("clear", (at[0], clear[0]))
    checker = own[at[1:, :, 1], at[1:, :, 0]]
    ramp = ui.module("addon.color.ramp").Ramp.even([(1, 0, 0, 0), (1, 0, 0, 0)])
    bench.show(bench.material(bench.methods["gradient"].layer({"ramp": ramp})))
    yield from bench.sees("erased", (at[1:], checker))
    bench.show(bench.material(bench.methods["channel_tint"].layer({"alpha": (0, 1, 0, 1)}), clear))
    filled = bench.recolor(clear, [bench.methods["channel_tint"].layer({"alpha": (0, 1, 0, 1)})])
    yield from bench.sees("filled", (at, filled))


def image_edges(ui, bench):
    """At any zoom, a stack that changes nothing gives Blender's own picture: no fringes."""
    pixels = bench.pixels.copy()
    pixels[..., 3] = np.random.RandomState(1).choice([0, 128, 255], (SIDE, SIDE))
    material = bench.material(pixels=pixels)
    bench.show(material)
    with ui.inside(IMAGE):
        bpy.ops.image.view_zoom_ratio(ratio=9.37)
    yield
    at = bench.points()
    own = yield from bench.sees(
        "uneven", (at[pixels[..., 3] == 255], pixels[pixels[..., 3] == 255])
    )
    bench.editing.add_layer([material], bench.tint(0, 0, 0))
    yield from bench.sees("black", (at[pixels[..., 3] == 255], (0, 0, 0)))
    bench.Stack(material).layers[0].socket("color").default_value = 1, 1, 1, 1
    around = np.dstack(np.mgrid[-12:80, -12:80]) + at[-1, 0]
    yield from bench.sees("edges", (around, own[around[..., 1], around[..., 0]]))
    ui.area(IMAGE).spaces.active.image = None


def model_methods(ui, bench):
    layers = [bench.showy(method) for method in bench.methods.values()]
    across = int(np.ceil(len(layers) ** 0.5))
    quads = [
        bench.quad(bench.material(layer), (*(np.array(divmod(k, across)) - (across - 1) / 2), 0))
        for k, layer in enumerate(layers)
    ]
    ui.area().spaces.active.region_3d.view_distance = across * 1.6
    yield 0.3
    checks = [(bench.points(obj), bench.expected(obj.active_material)) for obj in quads]
    yield from bench.sees("model-methods", *checks)
    bpy.data.batch_remove(quads)


def model_scene(ui, bench):
    ui.area().spaces.active.region_3d.view_distance = 1.8
    material = bench.material(bench.tint(1, 0.2, 0.2))
    obj = bench.quad(material, (0, 0, 0))
    yield 0.3
    at = bench.points(obj)
    bench.Stack(material).layers[0].socket("color").default_value = 0.2, 0.4, 1, 1
    yield from bench.sees("model-edited", (at, bench.expected(material)))
    bench.settings.use_split = True
    yield from bench.sees("model-split", *bench.split_checks(material, obj))
    yield from bench.drag_split(MODEL, 0.62)
    yield from bench.sees("model-split-dragged", *bench.split_checks(material, obj))
    bench.settings.use_split = False

    # An object with no stack hides the preview from in front, and shows through holes from behind.
    green = bpy.data.materials.new("Green")
    green.diffuse_color = 0, 1, 0, 1
    other = bench.quad(green, (0.5, 0, 0.01))
    expected = bench.expected(material)
    yield from bench.sees("hidden", (at[:, :4], expected[:, :4]), (at[:, 4:], (0, 255, 0)))
    other.location.z = -0.01
    holes = bench.pixels.copy()
    holes[4:, :, 3] = 0
    obj.active_material = cut = bench.material(bench.tint(0.2, 0.4, 1), holes)
    stack = bench.Stack(cut)
    cut.node_tree.links.new(stack.source.node.outputs["Alpha"], stack.shader.inputs["Alpha"])
    yield from bench.sees("holes", (at[:4], expected[:4]), (at[4:, 4:], (0, 255, 0)))
    # The same where Blender has cut the holes itself, and so adds the background on its own.
    space = ui.area().spaces.active
    space.shading.color_type, space.shading.background_type = "TEXTURE", "VIEWPORT"
    space.shading.background_color, space.overlay.show_overlays = (0.2158605,) * 3, False
    for node in cut.node_tree.nodes:
        if node.label == "Exact Texels":
            node.node_tree.nodes["Image Texture"].image.alpha_mode = "STRAIGHT"
    yield from bench.sees("own-holes", (at[:4], expected[:4]), (at[4:, :4], (128, 128, 128)))
    space.shading.color_type, space.overlay.show_overlays = "MATERIAL", True

    obj.active_material = material
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    with ui.inside():
        bpy.ops.colorway.bake()
    yield from ui.until(lambda: obj.active_material != material)
    yield from bench.sees("baked", (at, expected))

    # Edit mode's edges are drawn over the preview.
    with ui.inside():
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.subdivide()
        bpy.ops.mesh.select_all(action="DESELECT")
    screen = yield from bench.sees("edit-mode", (at[::2, ::2], expected[::2, ::2]))
    (left, y), (right, _) = at[1, 3], at[1, 4]
    darkest = screen[y, left:right].sum(axis=1).min()
    assert darkest < expected[1, 3:5, :3].astype(int).sum(axis=1).min() * 0.8
