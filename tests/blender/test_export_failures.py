"""An export that fails or is refused leaves files and scene as they were."""

import os
import tracemalloc

import bpy
import numpy as np
import pytest
import scenes
from colorway.addon.blender.bake.plan import plan
from colorway.addon.blender.bake.run import Bake, BakeSettings
from colorway.addon.blender.export.loading import load_model, model_files
from colorway.addon.blender.export.model_export import ExportSettings, export_model
from colorway.addon.errors import ColorwayError
from exports import (
    APPLY,
    files,
)
from models import (
    state,
    tints,
)

pytestmark = pytest.mark.usefixtures("blender")


def test_canceling_a_bake_leaves_no_file(quad, tmp_path):
    before = state()
    steps = Bake(plan([quad], True), BakeSettings(tmp_path / "new")).steps()
    assert [next(steps) for _ in range(3)] == pytest.approx([0, 1 / 3, 2 / 3])
    steps.close()
    assert not list(tmp_path.iterdir()) and state() == before


def jobs(obj):
    yield lambda folder: Bake(plan([obj], True), BakeSettings(folder)).run()
    for suffix in (".glb", ".gltf", ".fbx", ".obj"):
        yield lambda folder, suffix=suffix: export_model([obj], folder / f"out{suffix}")


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_disk_that_fills_up_leaves_the_old_files_and_the_scene(tmp_path):
    import resource

    rng = np.random.RandomState(1)
    obj, _ = scenes.textured_quad(rng.randint(0, 256, (64, 64, 4)).astype(np.uint8))
    tints([obj], {"Black": (0, 0, 0), "White": (1, 1, 1)})
    (tmp_path / "out.glb").write_bytes(b"old")
    before, limits = state(), resource.getrlimit(resource.RLIMIT_FSIZE)
    for job in jobs(obj):
        # The system itself then refuses to let a file grow, as it does on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, limits[1]))
        try:
            with pytest.raises(ColorwayError, match="too large"):
                job(tmp_path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert [(k.name, k.read_bytes()) for k in tmp_path.iterdir()] == [("out.glb", b"old")]
        assert state() == before


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".obj"])
def test_a_disk_that_fills_up_while_blender_writes_is_noticed(quad, tmp_path, suffix):
    import resource

    quad.modifiers.new("Fine", "SUBSURF").levels = 6
    before, limits = state(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limits[1]))
    try:
        with pytest.raises(ColorwayError, match="out"):
            export_model([quad], tmp_path / f"out{suffix}", APPLY)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir()) and state() == before


@pytest.mark.parametrize("why", ["a file", "read-only"])
def test_a_folder_that_cannot_be_written_is_named(quad, tmp_path, why):
    folder = tmp_path / "locked"
    folder.write_bytes(b"") if why == "a file" else folder.mkdir(0o500)
    if why == "read-only" and os.access(folder, os.W_OK):
        pytest.skip("this user may write anywhere")
    before = state()
    for job in jobs(quad):
        with pytest.raises(ColorwayError, match=r"locked.*cannot be written"):
            job(folder)
        assert list(tmp_path.rglob("*")) == [folder] and state() == before


def test_an_export_never_replaces_what_the_model_was_read_from(quad, tmp_path):
    export_model([quad], tmp_path / "model.gltf")
    (tmp_path / "model.gltf").rename(tmp_path / "source.gltf")
    objects = load_model(tmp_path / "source.gltf")
    tints(objects)
    inputs, there = model_files(tmp_path / "source.gltf"), files(tmp_path)
    assert set(inputs) == there
    with pytest.raises(ColorwayError, match="would overwrite an input"):
        export_model(objects, tmp_path / "model.gltf", protected=inputs)
    assert files(tmp_path) == there


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [("out.stl", {}, "must end in one of"), ("out.glb", {"format": "exr"}, "cannot hold OpenEXR")],
)
def test_an_impossible_export_is_refused(quad, tmp_path, name, settings, message):
    with pytest.raises(ColorwayError, match=message):
        export_model([quad], tmp_path / name, ExportSettings(**settings))
    assert not files(tmp_path)


def test_memory_does_not_grow_with_the_colorways_written_to_disk(tmp_path, monkeypatch):
    # With several threads, the peak depends on how their tiles happen to overlap.
    monkeypatch.setattr("colorway.addon.parallel.WORKERS", 1)
    noise = np.random.RandomState(1).randint(0, 256, (512, 512, 4)).astype(np.uint8)
    obj, _ = scenes.textured_quad(noise)

    def peak(count):
        tints([obj], {str(k): (1, 1, 1 - k / 99) for k in range(count)})
        tracemalloc.start()
        Bake(plan([obj], True), BakeSettings(tmp_path)).run()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert len(files(tmp_path)) == count and len(bpy.data.images) <= 2
        return most

    peak(2)  # Fills the caches.
    few = peak(2)
    assert peak(24) - few < noise.nbytes * 3
