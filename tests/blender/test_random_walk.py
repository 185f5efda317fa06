"""Whatever a user does, in whatever order: nothing raises or leaks, and the bake matches."""

import random

import bpy
import numpy as np
import pytest
import scenes
from cases import disagreement, probe_pixels
from colorway.addon.blender.data import images, owned
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.material import ramp_widgets
from colorway.addon.blender.material.colorways import Colorways
from colorway.addon.blender.material.layer_nodes import layer_nodes
from colorway.addon.blender.material.stack import Stack
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recolor import recolor

ops = bpy.ops.colorway
PIXELS = probe_pixels()[12:20, :8].copy()


def press(operator, **fields):
    """A refusal is fine. A Python error inside the operator is not."""
    try:
        operator(**fields)
    except RuntimeError as error:
        assert "Traceback" not in str(error)


class User:
    def __init__(self, seed, folder):
        self.dice, self.folder, self.history, self.future = random.Random(seed), folder, 0, 0

    @property
    def obj(self):
        return bpy.data.objects["Quad"]

    @property
    def material(self):
        material = self.obj.active_material
        return material.colorway.live or material

    def some_layer(self):
        layers = [] if self.material.library else layer_nodes(self.material.node_tree)
        return self.dice.choice(layers) if layers else None

    def add(self):
        press(ops.add_layer, method=self.dice.choice(list(METHODS)))

    add_more = add_another = add

    def remove(self):
        press(ops.select_layer, index=self.dice.randrange(3))
        press(ops.remove_layer)

    def reorder(self):
        press(ops.move_layer, steps=self.dice.choice([-1, 1]))

    def edit(self):
        if layer := self.some_layer():
            layer.socket("strength").default_value = self.dice.random()
            for widget in filter(ramp_widgets.is_widget, layer.tree.nodes):
                widget.color_ramp.elements[0].color = [self.dice.random() for _ in range(4)]

    def mute(self):
        if layer := self.some_layer():
            layer.node.mute ^= True

    def colorway(self):
        press(self.dice.choice([ops.add_colorway, ops.add_colorway, ops.remove_colorway]))
        if (
            (colorways := Colorways.of(self.material))
            and colorways.entries
            and not self.material.library
        ):
            colorways.data.active = self.dice.randrange(len(colorways.entries))

    def duplicate_material(self):
        self.obj.active_material = self.material.copy()

    def duplicate_node(self):
        if layer := self.some_layer():
            self.material.node_tree.nodes.new("ShaderNodeGroup").node_tree = layer.tree

    def delete_node(self):
        if layer := self.some_layer():
            self.material.node_tree.nodes.remove(layer.node)
            self.rewire()

    def rewire(self):
        if not self.material.library:
            layer = self.some_layer()
            target = layer.input("color") if layer else Stack(self.material).target
            plug(scenes.image_node(self.material).outputs[0], [target])
            if layer:
                plug(layer.output("color"), [Stack(self.material).target])

    def rename(self):
        local = [block for block in (*bpy.data.node_groups, *bpy.data.images) if not block.library]
        self.dice.choice(
            [*local, (self.some_layer() and self.some_layer().node) or local[0]]
        ).name = "x"

    def undo(self):
        if self.history:
            bpy.ops.ed.undo()
            self.history, self.future = self.history - 1, self.future + 1

    def redo(self):
        if self.future:
            bpy.ops.ed.redo()
            self.history, self.future = self.history + 1, self.future - 1

    def append_or_link(self):
        path, name = str(self.folder / f"{self.dice.random()}.blend"), self.material.name
        if not self.material.library:
            bpy.data.libraries.write(path, {self.material})
            with bpy.data.libraries.load(path, link=self.dice.random() < 0.3) as (_, wanted):
                wanted.materials = [name]
            self.obj.active_material = wanted.materials[0]
        else:
            self.obj.active_material = self.material.make_local()

    def purge(self):
        bpy.data.orphans_purge(do_recursive=True)

    def save_and_reload(self):
        bpy.ops.wm.save_mainfile(filepath=str(self.folder / "walk.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "walk.blend"))
        self.history = -1

    def bake(self):
        press(self.dice.choice([ops.bake, ops.bake, ops.back_to_live]))

    def step(self):
        actions = [name for name, value in vars(User).items() if callable(value)]
        name = self.dice.choice([a for a in actions if a not in ("__init__", "step", "some_layer")])
        print(name)
        getattr(self, name)()
        bpy.context.view_layer.update()
        if name not in ("undo", "redo"):
            bpy.ops.ed.undo_push()
            self.history, self.future = min(self.history + 1, 8), 0


def check_bake_equals_live(user):
    press(ops.back_to_live)
    live = user.material
    stack = Stack(live)
    (shown,) = scenes.rendered_texels([live], PIXELS.shape[:2])
    if not stack.enabled or stack.image is None:
        return
    expected = recolor(PIXELS, stack.read())
    if not scenes.principled(live).inputs["Alpha"].is_linked:
        shown[..., 3] = PIXELS[..., 3]
    assert disagreement(shown, PIXELS, stack.read()) <= 1
    if not live.library and not any(layer.tree.library for layer in stack.layers):
        ops.bake()
        assert np.array_equal(scenes.baked_pixels(user.obj.active_material), expected)


@pytest.mark.parametrize("seed", range(6))
def test_random_walk(blender, tmp_path, capfd, seed):
    scenes.textured_quad(PIXELS)[1].node_tree.nodes.active = None
    bpy.data.images[0]["is_source"] = True
    bpy.ops.ed.undo_push()
    user = User(seed, tmp_path)
    for _ in range(3):
        for _ in range(20):
            user.step()
        check_bake_equals_live(user)
        bpy.ops.ed.undo_push()
        user.history = user.future = 0
    for image in bpy.data.images:
        if image.get("is_source") and not owned.kind(image):
            assert (
                np.array_equal(images.read_pixels(image), PIXELS) and image.alpha_mode == "STRAIGHT"
            )
    assert "Traceback" not in "".join(capfd.readouterr())
    user.obj.active_material = None
    bpy.data.batch_remove(list(bpy.data.materials))
    owned.sweep()
    assert [tree.name for tree in bpy.data.node_groups if not tree.library] == []
    assert not list(owned.images(owned.TABLE))
