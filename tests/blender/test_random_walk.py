"""Whatever a user does, in whatever order: nothing raises, leaks or changes unasked.

For a longer search, set COLORWAY_WALKS to a range of seeds, such as 100-400.
"""

import os
import random
import re
from pathlib import Path

import bpy
import numpy as np
import pytest
import scenes
from cases import disagreement, probe_pixels
from colorway.addon.blender.data import images, owned
from colorway.addon.blender.data.links import plug
from colorway.addon.blender.data.saved import live_of
from colorway.addon.blender.material import ramp_widgets
from colorway.addon.blender.material.colorways import Colorways, own_stacks, shown_colorway
from colorway.addon.blender.material.layer_nodes import layer_nodes
from colorway.addon.blender.material.stack import Stack
from colorway.addon.files.images import encode_image
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.recolor import recolor

ops = bpy.ops.colorway
PIXELS = probe_pixels()[12:20, :8].copy()
SEEDS = range(*map(int, os.environ.get("COLORWAY_WALKS", "0-4").split("-")))
ROUNDS, STEPS = 2, 40
MOST_REFUSED = 0.35  # A walk on which nothing happens proves nothing.

# What a step may change. All else is checked.
NOTHING = "nothing"
SLOTS = "what the selected objects wear"
BAKE = "the bake that the active object wears"
VALUES = "the active colorway of the selected objects' materials"
LIST = "which colorways those have, and which is active"
LAYERS = "which layers those have"
ANYTHING = "anything but files"
ACTIONS = []


def action(may_change, weight=1):
    def note(method):
        ACTIONS.extend([(method, may_change)] * weight)
        return method

    return note


class RefusedError(Exception):
    """There was nothing to act on, or the add-on said why not."""


def press(operator, **fields):
    """A refusal is fine. A Python error inside the operator is not."""
    try:
        operator(**fields)
    except RuntimeError as error:
        assert "Traceback" not in str(error)
        raise RefusedError(str(error)) from None


def need(thing):
    if not thing:
        raise RefusedError
    return thing


def is_bake(material):
    return live_of(material) != material


def images_in(material):
    return [node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE"]


def content(material):
    """A plain material's nodes, and its images as they would be after the file is reopened."""
    stored = [
        images.stored_bytes(k) or images.file_path(k).read_bytes() for k in images_in(material)
    ]
    return scenes.tree_summary(material)[:2], stored


class LayerValues:
    """Equal but for rounding: sockets and stored colorways keep numbers in different ways."""

    def __init__(self, layer):
        self.text = repr(
            (layer.method.id, sorted(layer.with_pictures(lambda _: None).values.items()))
        )
        parts = re.split(r"(-?\d+(?:\.\d+)?(?:e-?\d+)?)", self.text)
        self.words, self.numbers = parts[::2], np.array(parts[1::2], float)

    def __eq__(self, other):
        return self.words == other.words and np.allclose(self.numbers, other.numbers, atol=1e-5)

    def __repr__(self):
        return self.text


def colorway_values(material):
    """By colorway and layer."""
    stacks = own_stacks(material, Stack(material).layers)
    return {name: {k.id: LayerValues(k) for k in layers} for name, layers in stacks.items()}


def look(obj):
    material = obj.active_material
    if is_bake(material):
        return content(material)
    return list(colorway_values(material)[shown_colorway(material, obj)].values())


def related(materials):
    """With those that are edited as one with them: by their list, or by a layer that they share."""

    def ties(material):
        shares = {layer.data.share for layer in layer_nodes(material.node_tree)}
        return {material, Colorways.of(material), *shares} - {None, ""}

    tied = set().union(*map(ties, materials))
    return {each for each in bpy.data.materials if not is_bake(each) and ties(each) & tied}


class Before:
    """What there was before a step. It holds only names, since a step may reopen the file."""

    def __init__(self, user):
        objects, selected = bpy.context.scene.objects, bpy.context.selected_objects
        worn = {live_of(obj.active_material) for obj in objects}
        edited = related({live_of(obj.active_material) for obj in selected})
        self.looks = {obj.name: look(obj) for obj in objects}
        self.values = {each.name_full: colorway_values(each) for each in worn}
        self.active = {m.name_full: k.active_name for m in worn if (k := Colorways.of(m))}
        self.edited = {each.name_full for each in edited}
        live = {obj.name for obj in objects if obj.active_material in edited}
        alike = {obj.name for obj in objects if obj.active_material == user.obj.active_material}
        self.free = {
            NOTHING: set(),
            SLOTS: {obj.name for obj in selected},
            BAKE: {k.name for k in objects if k.name in alike or user.shares_a_baked_image(k)},
            **dict.fromkeys((VALUES, LIST, LAYERS), live),
        }

    def check(self, may_change):
        for name in self.looks.keys() - self.free[may_change]:
            assert look(bpy.data.objects[name]) == self.looks[name], f"{name} changed"
        for material in bpy.data.materials:
            if (name := material.name_full) in self.values:
                allowed = may_change if name in self.edited else NOTHING
                self._check_colorways(name, colorway_values(material), allowed)

    def _check_colorways(self, name, now, may_change):
        for colorway, layers in self.values[name].items():
            if colorway not in now:
                assert may_change in (LIST, LAYERS), f"{name} lost {colorway}"
            elif may_change == LAYERS:
                both = layers.keys() & now[colorway].keys()
                assert all(layers[k] == now[colorway][k] for k in both), f"{name}: {colorway}"
            elif may_change != VALUES or colorway != self.active.get(name, colorway):
                assert now[colorway] == layers, f"{name}: {colorway}"


class User:
    def __init__(self, seed, folder):
        self.dice, self.folder, self.history = random.Random(seed), folder, 0
        self.refused = 0
        self.own_materials = {}  # Edited bakes and copies of bakes, by name: their content.
        self.files = {None: {k: k.read_bytes() for k in folder.rglob("*.png")}}  # By their .blend.

    @property
    def obj(self):
        return bpy.context.object

    @property
    def material(self):
        return live_of(self.obj.active_material)

    def shares_a_baked_image(self, obj):
        mine = {k for k in images_in(self.obj.active_material) if owned.kind(k) == owned.BAKED}
        return not mine.isdisjoint(images_in(obj.active_material))

    def some_layer(self):
        return self.dice.choice(need(not self.material.library and Stack(self.material).layers))

    def wear(self, material):
        """A bake that the user takes off by hand is no longer the add-on's to keep."""
        self.own_materials.pop(self.obj.active_material.name, None)
        if self.obj.data.users > 1:
            self.obj.material_slots[0].link = "OBJECT"
        self.obj.active_material = material

    # Layers and colorways.

    @action(LAYERS, 5)
    def add(self):
        method = self.dice.choice(list(METHODS))
        press(ops.add_layer, method=method, all_materials=self.dice.random() < 0.3)

    @action(LAYERS)
    def remove(self):
        press(ops.select_layer, index=self.dice.randrange(3))
        press(ops.remove_stack if self.dice.random() < 0.2 else ops.remove_layer)

    @action(LAYERS)
    def reorder(self):
        press(ops.move_layer, steps=self.dice.choice([-1, 1]))

    @action(VALUES, 3)
    def edit(self):
        layer = self.some_layer()
        layer.socket("strength").default_value = self.dice.random()
        for widget in filter(ramp_widgets.is_widget, layer.tree.nodes):
            widget.color_ramp.elements[0].color = [self.dice.random() for _ in range(4)]

    @action(VALUES)
    def mute(self):
        self.some_layer().node.mute ^= True

    @action(LIST, 2)
    def add_colorway(self):
        press(ops.remove_colorway if self.dice.random() < 0.2 else ops.add_colorway)

    @action(LIST)
    def switch(self):
        colorways = need(not self.material.library and Colorways.of(self.material))
        colorways.data.active = self.dice.randrange(len(need(colorways.entries)))

    @action(NOTHING)
    def duplicate_node(self):
        tree = self.some_layer().tree
        self.material.node_tree.nodes.new("ShaderNodeGroup").node_tree = tree

    @action(LAYERS)
    def delete_node(self):
        node = self.some_layer().node
        self.material.node_tree.nodes.remove(node)
        plug(scenes.image_node(self.material).outputs[0], [Stack(self.material).entry])

    @action(LAYERS)
    def rewire(self):
        layer = self.dice.choice(
            need(not self.material.library and layer_nodes(self.material.node_tree))
        )
        plug(scenes.image_node(self.material).outputs[0], [layer.input("color")])
        plug(layer.output("color"), [Stack(self.material).target])

    # Objects and materials.

    @action(NOTHING, 4)
    def select(self):
        objects = sorted(bpy.context.scene.objects, key=lambda obj: obj.name)
        chosen = self.dice.sample(objects, self.dice.choice([1, 1, 2]))
        for obj in objects:
            obj.select_set(obj in chosen)
        bpy.context.view_layer.objects.active = chosen[0]

    @action(NOTHING, 2)
    def duplicate(self):
        bpy.ops.object.duplicate(linked=self.dice.random() < 0.5)

    @action(SLOTS)
    def duplicate_material(self):
        copy = self.obj.active_material.copy()
        self.wear(copy)
        if is_bake(copy):
            self.own_materials[copy.name] = content(copy)

    @action(ANYTHING)
    def append_or_link(self):
        path, name = str(self.folder / f"{self.dice.random()}.blend"), self.material.name
        if self.material.library:
            self.wear(self.material.make_local())
            return
        bpy.data.libraries.write(path, {self.material})
        with bpy.data.libraries.load(path, link=self.dice.random() < 0.2) as (_, wanted):
            wanted.materials = [name]
        self.wear(wanted.materials[0])

    @action(NOTHING)
    def rename(self):
        local = [block for block in (*bpy.data.node_groups, *bpy.data.images) if not block.library]
        self.dice.choice(local).name = "x"

    @action(NOTHING)
    def purge(self):
        bpy.data.orphans_purge(do_recursive=True)

    # Bakes.

    @action(SLOTS, 6)
    def bake(self):
        if self.dice.random() < 0.3:
            bpy.context.scene.colorway_bake.to = self.dice.choice(["pack", "folder"])
        # With leave to replace, so that only ownership protects a file.
        press(ops.bake_all if self.dice.random() < 0.2 else ops.bake, replace=True)

    @action(SLOTS)
    def back_to_live(self):
        press(ops.back_to_live)

    @action(BAKE, 2)
    def edit_bake(self):
        material = self.obj.active_material
        need(is_bake(material))
        baked = [image for image in images_in(material) if owned.kind(image) == owned.BAKED]
        if baked and self.dice.random() < 0.5:
            baked[0].pixels[:4] = [self.dice.random() for _ in range(4)]
            baked[0].pack() if baked[0].packed_file else baked[0].save()
            for files in self.files.values():
                files.pop(images.file_path(baked[0]), None)
        else:
            scenes.principled(material).inputs["Roughness"].default_value = self.dice.random()
        names = {*self.own_materials, material.name}
        self.own_materials = {name: content(bpy.data.materials[name]) for name in names}

    # Files.

    def save(self, path):
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
        on_disk = (k for k in bpy.data.images if k.users and k.filepath and not k.packed_file)
        self.files[path] = {k: k.read_bytes() for k in map(images.file_path, on_disk)}

    @action(NOTHING)
    def save_as(self):
        self.save(Path(bpy.data.filepath))
        self.save(self.folder / f"version {len(self.files)}.blend")

    @action(NOTHING, 2)
    def reopen(self):
        self.save(Path(bpy.data.filepath))
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        self.history = -1

    @action(ANYTHING)
    def open_another_version(self):
        self.save(Path(bpy.data.filepath))
        bpy.ops.wm.open_mainfile(filepath=str(self.dice.choice(sorted(filter(None, self.files)))))
        self.history, self.own_materials = -1, {}

    @action(ANYTHING)
    def undo(self):
        need(self.history)
        bpy.ops.ed.undo()
        self.history, self.own_materials = self.history - 1, {}
        if self.dice.random() < 0.5:
            bpy.ops.ed.redo()
            self.history += 1

    def step(self):
        method, may_change = self.dice.choice(ACTIONS)
        if self.dice.random() < 0.5:  # Like a person, this one does what a refusal asks for.
            if self.material.library:
                method, may_change = User.append_or_link, ANYTHING
            elif not Stack(self.material).layers:
                method, may_change = User.add, LAYERS
        print(method.__name__, [obj.name for obj in bpy.context.selected_objects])
        before = Before(self)
        try:
            method(self)
        except RefusedError as refusal:
            print("  refused", refusal)
            self.refused += 1
            may_change = NOTHING
        bpy.context.view_layer.update()
        if may_change != ANYTHING:
            before.check(may_change)
        self.check_own_work()
        if method is not User.undo:
            bpy.ops.ed.undo_push()
            self.history = min(self.history + 1, 8)

    def check_own_work(self):
        for name, made in self.own_materials.items():
            assert content(bpy.data.materials[name]) == made, f"{name} changed"
        for blend, files in self.files.items():
            for path, data in files.items() if blend != Path(bpy.data.filepath) else ():
                assert path.read_bytes() == data, f"{path.name} of {blend} changed"
        assert content(bpy.data.materials["Unrelated"])[1] == [encode_image(PIXELS)]
        bakes = [k for k in bpy.data.images if owned.kind(k) == owned.BAKED and not k.library]
        assert len({images.file_path(image) for image in bakes}) == len(bakes)


def check_bake_equals_live(user):
    for obj in bpy.context.selected_objects:
        obj.select_set(obj == user.obj)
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
        ops.bake(replace=True)
        assert np.array_equal(scenes.baked_pixels(user.obj.active_material), expected)


def start(seed, folder):
    """Two objects with their own materials of one image file, which a third material uses too."""
    (folder / "source.png").write_bytes(encode_image(PIXELS))
    image = bpy.data.images.load(str(folder / "source.png"))
    image["is_source"] = True
    scenes.new_material(image, "Unrelated").use_fake_user = True
    for name in "AB":
        scenes.new_quad(scenes.new_material(image, name), name)
        ops.add_layer(method="tint")
    bpy.context.scene.colorway_bake.to = "folder" if seed % 2 else "pack"
    user = User(seed, folder)
    user.save(folder / "walk.blend")
    bpy.ops.ed.undo_push()
    return user


@pytest.mark.parametrize("seed", SEEDS)
def test_random_walk(blender, tmp_path, capfd, seed):
    user = start(seed, tmp_path)
    for _ in range(ROUNDS):
        for _ in range(STEPS):
            user.step()
        check_bake_equals_live(user)
        user.check_own_work()
        bpy.ops.ed.undo_push()
        user.history = 0
    assert user.refused <= MOST_REFUSED * ROUNDS * STEPS
    for image in bpy.data.images:
        if image.get("is_source") and not owned.kind(image):
            assert (
                np.array_equal(images.read_pixels(image), PIXELS) and image.alpha_mode == "STRAIGHT"
            )
    assert "Traceback" not in "".join(capfd.readouterr())
    bpy.data.batch_remove(list(bpy.data.materials))
    owned.sweep()
    assert [tree.name for tree in bpy.data.node_groups if not tree.library] == []
    assert not list(owned.images(owned.TABLE))
