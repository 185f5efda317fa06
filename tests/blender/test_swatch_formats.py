"""Swatches in files of each saved format. The fixtures are never made again.

Format 1 has stripes of red, green, blue, yellow and red, the last outside the layer's limit. Green
is locked, and blue is keyframed to yellow at frame 10. One colorway has other picks than the rest.

Format 2 has `one_cell_twice` at X = 0 and `three_cells` at 3. Each has a part "Door" on its first
square, which is blue in the colorway "Own" and follows its yellow paint in "Follows".
"""

import shutil
from pathlib import Path

import bpy
import pytest
from colorway.addon.blender.data import owned
from colorway.addon.blender.edit import recipes
from colorway.addon.blender.live import sync
from colorway.addon.color.colors import to_hex
from colorway_scenes import BLUE, GREEN, RED, YELLOW, layer, rendered, switch, update
from test_saved_files import in_new_blender

pytestmark = pytest.mark.usefixtures("blender")
FIXTURES = Path(__file__).parents[1] / "fixtures" / "swatches"
FIRST = {
    "One": [BLUE, GREEN, BLUE, YELLOW, RED],
    "Two": [GREEN, RED, BLUE, YELLOW, RED],
    "Other Picks": [YELLOW, GREEN, BLUE, GREEN, RED],
}


def brought_in(link):
    with bpy.data.libraries.load(str(FIXTURES / "format-1.blend"), link=link) as (_, wanted):
        wanted.objects = ["Stripes"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    update()
    return wanted.objects[0]


@pytest.mark.parametrize("how", ["opened", "saved again", "appended", "made local"])
def test_format_1_is_whole(how, tmp_path):
    if how in ("opened", "saved again"):
        bpy.ops.wm.open_mainfile(filepath=shutil.copy(FIXTURES / "format-1.blend", str(tmp_path)))
    else:
        brought_in(link=how == "made local").make_local().data.make_local().materials[
            0
        ].make_local()
        update()
    if how == "saved again":
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.revert_mainfile()
    obj = bpy.context.scene.objects["Stripes"]
    for name in (*FIRST, "One"):
        switch(obj, name)
        assert rendered(5, 0.5) == FIRST[name]
    assert [to_hex(k.pick) for k in layer(obj).swatches if k.locked] == [GREEN]
    assert [k.name for k in layer(obj).swatches] == ["Red", "Green", "Blue", "Yellow"]
    bpy.context.scene.frame_set(10)
    assert rendered(5, 0.5) == [BLUE, GREEN, YELLOW, YELLOW, RED]
    assert owned.format_of(layer(obj).tree) == owned.FORMAT and not sync.problems


def test_a_linked_material_of_format_1_shows_and_reads_as_it_did():
    obj = brought_in(link=True)
    assert rendered(5, 0.5) == FIRST["One"]
    (two,) = recipes.read_recipe([obj.active_material]).stack("Two")
    assert [to_hex(k.color) for k in two.values["swaps"]] == FIRST["Two"][:4]


def test_format_2_is_whole():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "format-2.blend"))
    objects = list(bpy.context.scene.objects)
    for name, first, second in (("Follows", YELLOW, YELLOW), ("Own", BLUE, RED)):
        for obj in objects:
            switch(obj, name)
        assert rendered(6) == [first, second, GREEN] * 2
    assert all("Door" in [k.name for k in layer(obj).swatches] for obj in objects)


def test_parts_render_without_the_addon():
    in_new_blender(f"""
import bpy, scenes
bpy.ops.wm.open_mainfile(filepath={str(FIXTURES / "format-2.blend")!r})
assert not hasattr(bpy.types.Material, "colorway")
from colorway_scenes import rendered
assert rendered(6) == {[BLUE, RED, GREEN] * 2}
""")
