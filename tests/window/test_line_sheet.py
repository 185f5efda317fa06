"""A line sheet in headless Chromium: clicked through, with its library and without, and printed."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import bpy
import colorway
import numpy as np
import pytest
import scenes
from colorway.addon.blender.render.job import RenderJob
from colorway.addon.blender.render.options import RenderOptions
from colorway.addon.files.line_sheet.page import VIEWER_URL
from line_sheets import middle, picture

pytestmark = pytest.mark.window
MODULES = os.environ.get("COLORWAY_BROWSER_MODULES")
TITLE = "Spring </title><b>"
# Each is strongest in another channel.
COLORS = {"Forêt": "#28a03c", '</script>"=1': "#2846c8", "18-1448": "#d03020"}
FILLERS = {f"Filler{number}": "#808080" for number in range(9)}  # Enough for a second page.


def make_sheet(path):
    bpy.ops.mesh.primitive_cube_add()
    cube, material = (
        bpy.context.object,
        scenes.new_material(scenes.user_image(scenes.solid((9, 99, 99)))),
    )
    cube.data.materials.append(material)
    swap = {"name": "Shell", "from": "#096363"}
    colorways = {k: {"p": {"swaps": [swap | {"to": v}]}} for k, v in (COLORS | FILLERS).items()}
    layers = [{"id": "p", "method": "regions", "swaps": [swap]}]
    colorway.attach([material], colorway.parse_recipe({"layers": layers, "colorways": colorways}))
    RenderJob([cube], "cube", path, RenderOptions(32, 2, title=TITLE, viewer=True)).run()


def output(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(
    not (MODULES and shutil.which("chromium") and shutil.which("pdftoppm")),
    reason="needs Chromium, Poppler and $COLORWAY_BROWSER_MODULES; see tools/dev.py",
)
def test_a_client_turns_clicks_and_prints(blender, tmp_path):
    make_sheet(sheet := tmp_path / "sheet.html")
    script = Path(__file__).with_name("line_sheet_visit.js")
    arguments = MODULES, shutil.which("chromium"), sheet, tmp_path, VIEWER_URL, str(len(COLORS))
    visits = json.loads(output("node", script, *arguments))
    for name, seen in visits.items():
        assert seen == {
            "requests": [VIEWER_URL],
            "errors": [],
            "shown": list(COLORS),
            "title": TITLE,
            "isLoaded": name == "online",
        }
        stages = [picture(tmp_path / f"{name}-{number}.png") for number in range(len(COLORS))]
        assert [middle(stage).argmax() for stage in stages] == [1, 2, 0]

    pdf = tmp_path / "sheet.pdf"
    pages = output("pdftotext", pdf, "-").split("\f")[:-1]
    assert len(pages) > 1 and TITLE in pages[0] and "Drag" not in pages[0]
    assert all(name in pages[0] and code.upper() in pages[0] for name, code in COLORS.items())
    for number, text in enumerate(pages, 1):  # Each card's picture, name and chip are together.
        listing = output("pdfimages", "-list", "-f", str(number), "-l", str(number), pdf)
        names = sum(name in text for name in COLORS | FILLERS)
        assert (
            [row.split()[2] for row in listing.splitlines()[2:]].count("image")
            == names
            == text.count("Shell")
            > 0
        )
    output("pdftoppm", "-r", "50", "-png", "-singlefile", pdf, tmp_path / "printed")
    printed = picture(tmp_path / "printed.png")[..., :3]
    for code in COLORS.values():
        assert np.all(printed == list(bytes.fromhex(code[1:])), axis=2).sum() > 60
