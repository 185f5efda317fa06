"""The ways of reading that only large meshes and textures take, tried on small ones."""

import bpy
import numpy as np
import pytest
from colorway.addon.blender.data import images, rest_mesh
from colorway.addon.blender.live import share_images
from colorway.addon.blender.material.stack import Stack
from colorway.addon.color.colors import to_hex
from colorway_scenes import BLUE, GREEN, RED, YELLOW, layer, ops, rendered
from PIL import Image
from tiled_models import atlas, recolor, remove_swatch, tiles

pytestmark = pytest.mark.usefixtures("blender")


def test_the_nearest_point_is_found_among_runs_of_triangles(monkeypatch):
    monkeypatch.setattr(rest_mesh, "_RUN", 16)
    bpy.ops.mesh.primitive_monkey_add()
    rest = rest_mesh.RestMesh.of(bpy.context.object)
    for point in np.random.default_rng(0).uniform(-1.5, 1.5, (40, 3)):
        triangle, found = rest.nearest(point)
        expected = bpy.context.object.closest_point_on_mesh(point)[1]
        gaps = np.linalg.norm([found - point, np.subtract(expected, point)], axis=1)
        weights = rest_mesh.corner_weights(rest.positions[rest.triangles[[triangle]]], found)
        assert gaps[0] == pytest.approx(gaps[1], abs=1e-5) and weights.min() > -1e-3


@pytest.mark.parametrize("mode", ["RGBA", "RGB", "L", "P"])
@pytest.mark.parametrize("then", ["", "pack", "no alpha", "paint", "delete", "resize"])
def test_a_large_texture_reads_as_blender_has_it(mode, then, monkeypatch, tmp_path):
    path, pixels = tmp_path / "a.png", np.random.default_rng(0).integers(0, 256, (6, 9, 4), "u1")
    Image.fromarray(pixels).convert(mode).save(path)
    image = bpy.data.images.load(str(path))
    image.alpha_mode = "NONE" if then == "no alpha" else "STRAIGHT"
    if then == "paint":
        image.pixels[0] = 1 - image.pixels[0]
    if then == "pack":
        image.pack()
    expected = images.read_pixels(image)
    if then == "delete":
        path.unlink()
    if then == "resize":
        Image.new("RGB", (3, 3)).save(path)
    monkeypatch.setattr(images, "_LARGE", 0)
    assert np.array_equal(images.read_pixels(image), expected)


def test_paints_keep_their_map_when_a_part_before_them_goes(monkeypatch):
    obj = tiles(atlas(GREEN, RED, RED), (0, 1, 2), 3)
    ops.find_colors()
    stack, found = Stack(obj.active_material), layer(obj).swatches
    assert found[1].is_part and not all(k.is_part for k in found[2:])
    monkeypatch.setattr(share_images, "_paint_map", lambda *_: pytest.fail("Made again"))
    share_images._paint_maps.clear()  # As after many other materials.
    remove_swatch(stack, found[1].id)
    for swatch in (k for k in layer(obj).swatches if not k.is_part):
        recolor(obj, swatch.id, BLUE if to_hex(swatch.pick) == GREEN else YELLOW)
    assert rendered(3) == [BLUE, YELLOW, YELLOW]
