"""A bake or an export of many materials holds few sources at once, and runs the exporter once."""

import threading
import time
import weakref

import pytest
import scenes
from colorway.addon.blender.bake import cycles, run
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake
from colorway.addon.blender.data import images
from colorway.addon.blender.export import gltf
from colorway.addon.errors import ColorwayError
from exports import BYTES, WHITE, exported
from models import Gltf, tints, validate
from node_colors import noisy

pytestmark = pytest.mark.usefixtures("blender")


def test_sources_are_read_once_when_they_are_needed_and_let_go(monkeypatch):
    objects = [scenes.textured_quad(WHITE)[0] for _ in range(8)]
    tints(objects)
    read, alive, read_pixels = [], [], images.read_pixels

    def noting(*args):
        alive.append(sum(each() is not None for each in read))
        read.append(weakref.ref(pixels := read_pixels(*args)))
        return pixels

    monkeypatch.setattr(images, "read_pixels", noting)
    bake = Bake(plan(objects, every_colorway=True))
    assert not read
    bake.run()
    assert len(read) == 8 and max(alive) <= 4


def test_variants_that_differ_only_in_color_need_no_run_of_the_exporter(monkeypatch, tmp_path):
    flat = scenes.new_material(name="Flat")
    scenes.principled(flat).inputs["Base Color"].default_value = 1, 1, 1, 1
    objects = [scenes.new_quad(flat, "Flat"), *(scenes.textured_quad(WHITE)[0] for _ in range(3))]
    tints(objects)
    runs, run_operator = [], gltf.run_operator
    monkeypatch.setattr(gltf, "run_operator", lambda *a, **k: runs.append(run_operator(*a, **k)))
    document = Gltf(exported(objects, tmp_path / "model.glb").paths[0])
    assert len(runs) == 1
    for name, color in BYTES.items():
        assert document.colors("Quad", name) == [color] * 3
        material = document.material(document.primitives("Flat")[0], name)
        assert material["name"] == f"Flat {name}"
        factor = material["pbrMetallicRoughness"]["baseColorFactor"]
        assert factor == pytest.approx([*(k / 255 for k in color), 1], abs=1e-4)
    validate(document.path)


def test_a_file_that_fails_beside_later_work_leaves_no_file_and_no_thread(monkeypatch, tmp_path):
    objects = [scenes.textured_quad(WHITE)[0] for _ in range(2)]
    tints(objects)
    calls, threads, encode = [], threading.active_count(), run.encode_image

    def failing_third(*args, **options):
        calls.append(1)
        if len(calls) == 3:
            raise ColorwayError("No room")
        return encode(*args, **options)

    monkeypatch.setattr(run, "encode_image", failing_third)
    with pytest.raises(ColorwayError, match="No room"):
        Bake(plan(objects, every_colorway=True), run.BakeSettings(tmp_path / "out")).run()
    assert (len(calls), threading.active_count(), [*tmp_path.iterdir()]) == (3, threads, [])


def test_no_encoder_runs_beside_cycles_since_that_can_crash_blender(monkeypatch):
    objects = [scenes.new_quad(noisy(name)) for name in "AB"]
    tints(objects)
    encoded, before_cycles, encode, render = [], [], run.encode_image, cycles.run_operator

    def slow(*args, **options):
        time.sleep(0.1)
        encoded.append(encode(*args, **options))
        return encoded[-1]

    def noting(*args, **options):
        before_cycles.append(len(encoded))
        render(*args, **options)

    monkeypatch.setattr(run, "encode_image", slow)
    monkeypatch.setattr(cycles, "run_operator", noting)
    Bake(plan(objects, every_colorway=True), run.BakeSettings(size=32)).run()
    assert set(before_cycles) == {0, len(encoded) // 2}
