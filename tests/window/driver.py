"""The `ui` that a scenario receives inside Blender.

A scenario is a generator. `yield` lets Blender handle events and redraw, `yield 2` waits two
seconds, and the methods here that take time are generators too: `yield from ui.click(point)`.
Points are (x, y) in window pixels from the bottom left, as everywhere in Blender.
"""

import importlib
import shutil
import subprocess
import time

import bpy
import numpy as np

PACKAGE = "bl_ext.user_default.colorway"
ROW = 20  # the height of a button, in pixels
STEP = ROW * 3 // 4


class Driver:
    def __init__(self, folder, assets):
        self.folder = folder
        self.assets = assets
        self.mouse = (0, 0)

    def module(self, name):
        """A module of the installed extension, such as "addon.blender.material.stack"."""
        return importlib.import_module(f"{PACKAGE}.{name}")

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    def area(self, kind="VIEW_3D"):
        return next(area for area in self.window.screen.areas if area.type == kind)

    def region(self, area="VIEW_3D", kind="WINDOW"):
        return next(region for region in self.area(area).regions if region.type == kind)

    def inside(self, area="VIEW_3D", kind="WINDOW"):
        """A context for calling operators: `with ui.inside(): bpy.ops...`."""
        return bpy.context.temp_override(
            window=self.window, area=self.area(area), region=self.region(area, kind)
        )

    def split(self, kind="IMAGE_EDITOR", factor=0.4):
        """Turns the left part of the 3D Viewport into another editor."""
        with self.inside():
            bpy.ops.screen.area_split(direction="VERTICAL", factor=factor)
        yield
        halves = [area for area in self.window.screen.areas if area.type == "VIEW_3D"]
        min(halves, key=lambda area: area.x).type = kind
        yield

    def open_tab(self, tab="Colorway", area="VIEW_3D"):
        self.area(area).spaces.active.show_region_ui = True
        sidebar = self.region(area, "UI")
        # Tabs exist only after the sidebar has been drawn once.
        yield from self.until(lambda: sidebar.active_panel_category not in ("", "UNSUPPORTED"))
        sidebar.active_panel_category = tab
        sidebar.tag_redraw()
        yield 0.5  # the sidebar slides in

    def until(self, condition, timeout=60):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, f"still waiting after {timeout} s"
            yield

    def _event(self, kind, value, **details):
        x, y = self.mouse
        self.window.event_simulate(kind, value, x=int(x), y=int(y), **details)

    def move(self, point, pause=None):
        self.mouse = point
        self._event("MOUSEMOVE", "NOTHING")
        yield pause

    def hover(self, point, pause=None):
        """It takes one move to leave a button, and another to wake the next."""
        yield from self.move((point[0] + 1, point[1]), pause)
        yield from self.move(point, pause)

    def press(self, key, **modifiers):
        """A key or mouse button by Blender's name: `ui.press("Z", ctrl=True)`."""
        for value in ("PRESS",) if key.startswith("WHEEL") else ("PRESS", "RELEASE"):
            self._event(key, value, **modifiers)
            yield

    def click(self, point, button="LEFTMOUSE", **modifiers):
        yield from self.hover(point)
        yield from self.press(button, **modifiers)

    def drag(self, start, end, steps=6, release=True):
        """With `release=False` the button stays down until `ui.release()`."""
        yield from self.hover(start)
        self._event("LEFTMOUSE", "PRESS")
        yield
        for point in np.linspace(start, end, steps + 1)[1:]:
            yield from self.move(tuple(point))
        if release:
            yield from self.release()

    def release(self):
        self._event("LEFTMOUSE", "RELEASE")
        yield

    def type(self, text):
        """Types into the field that is being edited. A newline confirms."""
        for letter in text:
            if letter == "\n":
                yield from self.press("RET")
            else:
                self._event("A", "PRESS", unicode=letter)
                self._event("A", "RELEASE")
        yield

    def hovered(self, area="VIEW_3D"):
        """The sidebar button under the mouse, as its operator call or its property's path."""
        with self.inside(area, "UI"):
            if bpy.ops.ui.copy_python_command_button.poll():
                bpy.ops.ui.copy_python_command_button()
                return bpy.context.window_manager.clipboard
            return bpy.context.property[1] if bpy.context.property else ""

    def find(self, text, area="VIEW_3D", columns=(0.5, 0.8, 0.2), start=0, upward=False):
        """The point of the first sidebar button whose `hovered()` contains `text`.

        Blender does not tell where buttons are, so the mouse runs down each of `columns`, or up.
        It skips the first `start` pixels.
        """
        sidebar = self.region(area, "UI")
        seen = {}
        heights = range(sidebar.y + sidebar.height - ROW, sidebar.y, -STEP)
        heights = (heights[::-1] if upward else heights)[start // STEP :]
        for column in columns:
            for y in heights:
                yield from self.hover((sidebar.x + sidebar.width * column, y), pause=0.01)
                name = self.hovered(area)
                if text in name:
                    return self.mouse
                seen[name] = None
        raise AssertionError(f"no button with {text!r} among {list(seen)}")

    def click_on(self, text, area="VIEW_3D", **where):
        yield from self.click((yield from self.find(text, area, **where)))

    def open_panel(self, name):
        """Blender has no call for it, but a panel that is registered anew starts as it says."""
        panel = getattr(bpy.types, f"COLORWAY_PT_{name}_view_3d")
        bpy.utils.unregister_class(panel)
        panel.bl_options, panel.bl_idname = set(), f"COLORWAY_PT_open_{name}"
        bpy.utils.register_class(panel)

    def screenshot(self, name, region=None):
        """Saves NAME.png, and returns the window or one area or region as RGB, top row first."""
        path = self.folder / f"{name}.png"
        window = self.window
        if shutil.which("Xvfb") and shutil.which("import"):
            # Blender's own screenshot is black on a virtual screen.
            crop = f"{window.width}x{window.height}+{window.x}+{window.y}"
            command = ["import", "-silent", "-window", "root", "-crop", crop, "+repage"]
            subprocess.run([*command, "-quality", "10", f"PNG24:{path}"], check=True)
        else:
            with bpy.context.temp_override(window=window):
                bpy.ops.screen.screenshot(filepath=str(path))
        from PIL import Image  # comes with the extension

        pixels = np.asarray(Image.open(path).convert("RGB"))
        if region is None:
            return pixels
        bottom = len(pixels) - region.y
        return pixels[bottom - region.height : bottom, region.x : region.x + region.width]
