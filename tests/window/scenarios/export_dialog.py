"""The Export dialog: destinations set the format, it remembers them, and a pack runs in steps."""

from pathlib import Path

import bpy


def _browser():
    areas = bpy.context.window_manager.windows[0].screen.areas
    return next((area for area in areas if area.type == "FILE_BROWSER"), None)


def _open(ui):
    """From a menu, since Blender remembers no settings for a script's call."""

    def draw(menu, _):
        menu.layout.operator_context = "INVOKE_DEFAULT"
        menu.layout.operator("colorway.export_model")

    yield from ui.hover((ui.area().x + 400, ui.area().y + 600))
    with ui.inside():
        bpy.context.window_manager.popup_menu(draw)
    yield 0.3
    yield from ui.press("E")
    yield from ui.until(_browser)
    yield 0.5
    space = _browser().spaces.active
    space.params.directory = bytes(Path.cwd())
    yield 0.3
    return space.active_operator, space.params


def _choose(ui, row, column):
    options = ui.region("FILE_BROWSER", "TOOL_PROPS")
    x = options.x + options.width * (column + 0.5) / 3
    yield from ui.click((x, options.y + options.height - 45 - 22 * row))
    yield 0.3


def _export(ui):
    with bpy.context.temp_override(window=ui.window, area=_browser()):
        bpy.ops.file.execute()
    yield from ui.until(lambda: not _browser())
    yield 0.3


def steps(ui):
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    cube = bpy.data.objects["Cube"]
    looks = {"Red": {"tint": {"color": "#ff0000"}}, "Blue": {"tint": {"color": "#0000ff"}}}
    recipe = {"layers": [{"id": "tint", "method": "tint"}], "colorways": looks}
    recipe = ui.module("addon.files.recipes").parse_recipe(recipe)
    ui.module("addon.blender.edit.recipes").attach([cube.active_material], recipe)

    options, params = yield from _open(ui)
    assert (options.destination, options.size, params.filename) == ("web", 2048, "Cube.glb")
    yield from _choose(ui, 1, 0)
    assert (options.destination, options.size, params.filename) == ("unity", 0, "Cube.fbx")
    yield from _choose(ui, 0, 1)
    assert (options.destination, options.size, params.filename) == ("ar", 2048, "Cube.usdz")
    ui.screenshot("ar")
    options.size = 512
    yield from ui.click((_browser().x + _browser().width / 2, _browser().y + 20))
    yield from ui.press("A", ctrl=True)
    yield from ui.type("Box.glb\n")
    yield 0.3
    assert (options.destination, options.kind, params.filename) == ("ar", "glb", "Box.glb")
    yield from _export(ui)
    assert Path("Box_Red.glb").exists()
    ui.screenshot("report")

    crate = cube.copy()
    crate.name, crate.location.x = "Crate", 4
    cube.users_collection[0].objects.link(crate)
    with ui.inside():
        bpy.ops.object.select_all(action="DESELECT")
    Path("Crate_Red.glb").write_bytes(b"older")
    options, params = yield from _open(ui)
    assert (options.destination, options.size, options.models) == ("ar", 512, "collection")
    yield from _choose(ui, 0, 2)
    ui.screenshot("pack")
    yield from _export(ui)
    ui.screenshot("replace")
    assert not Path("Cube_Red.glb").exists()
    yield from ui.press("R")
    yield from ui.until(Path("Cube_Red.glb").exists)
    written = {path.name for path in Path().glob("C*.glb") if path.read_bytes().startswith(b"glTF")}
    assert written == {"Cube_Red.glb", "Cube_Blue.glb", "Crate_Red.glb", "Crate_Blue.glb"}
    assert crate.matrix_world.translation.x == 4
