"""The command line, file to file, against G'MIC and ImageMagick."""

import json
import shutil
from argparse import Namespace
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from colorway.addon.color.colors import to_hexes
from colorway.addon.color.pixels import convert
from colorway.addon.color.ramp import Ramp, ramp_rows
from colorway.addon.files.images import encode_image
from colorway.addon.files.palettes import encode_palette
from colorway.addon.paints.finding import main_colors

from .art import texture
from .measure import best, command_line, head, ms, row, run, textured_plane, versus


def _magick() -> str | None:
    return shutil.which("magick") or shutil.which("convert")


def _peers(method: str, source: Path, table: Path, out: Path) -> dict[str, list[object]]:
    """Their quickest form of the job, with their own default PNG settings."""
    if method == "palettize":
        gmic, magick = "index.. .,0,1", [source, "-dither", "None", "-remap", table]
    else:
        gmic, magick = (
            "luminance.. round.. map.. .",
            [source, "-grayscale", "Rec709Luma", "-type", "TrueColor", table, "-clut"],
        )
    found: dict[str, list[object]] = {}
    if shutil.which("gmic"):
        found["G'MIC"] = ["gmic", source, table, *gmic.split(), "output..", out]
    if _magick():
        found["ImageMagick"] = [_magick(), *magick, out]
    return found


def against_image_tools(options: Namespace, folder: Path) -> None:
    head("Texture", "Method", "Peers", "colorway apply, against the faster")
    source, table, recipe, out = (
        folder / n for n in ("in.png", "table.png", "look.json", "out.png")
    )
    for side, kind in (
        (side, kind) for side in (2048, 4096) for kind in options.art if kind != "float"
    ):
        pixels = texture(kind, side, options.photo)
        source.write_bytes(encode_image(pixels))
        palette = main_colors([pixels], 16)
        ramp = convert(ramp_rows([Ramp.even(palette[:4])], 256), np.uint8)
        for method, values, strip in (
            ("palettize", {"palette": to_hexes(palette)}, encode_palette(palette, ".png")),
            ("gradient", {"ramp": to_hexes(palette[:4])}, encode_image(ramp)),
        ):
            table.write_bytes(strip)
            recipe.write_text(json.dumps({"layers": [{"method": method, **values}]}))
            peers = {
                name: best(partial(run, *c))
                for name, c in _peers(method, source, table, out).items()
            }
            ours = best(partial(command_line, "apply", source, "--recipe", recipe, "-o", out))
            listed = ", ".join(f"{name} {ms(seconds)}" for name, seconds in peers.items())
            row(
                f"{kind} {side}²",
                method,
                listed or "none installed",
                versus(ours, min(peers.values())) if peers else ms(ours),
            )


def _tints(folder: Path) -> list[str]:
    colors = [f"#{k * 0x1F3B57 + 0x204060:06x}" for k in range(8)]
    colorways = {f"c{k}": {"tint": {"color": color}} for k, color in enumerate(colors)}
    recipe = {"layers": [{"id": "tint", "method": "tint"}], "colorways": colorways}
    (folder / "look.json").write_text(json.dumps(recipe))
    return colors


def many_sprites(options: Namespace, folder: Path) -> None:
    sheet = texture("photo", 1024, options.photo)
    sprites = [folder / f"sprite{k}.png" for k in range(200)]
    for k, path in enumerate(sprites):
        path.write_bytes(encode_image(sheet[k // 16 * 64 :, k % 16 * 64 :][:64, :64].copy()))
    colors = _tints(folder)

    def per_file() -> None:
        for path, color in ((path, color) for path in sprites for color in colors):
            run(
                _magick(),
                path,
                "(",
                "+clone",
                "-fill",
                color,
                "-colorize",
                "100",
                ")",
                "-compose",
                "multiply",
                "-composite",
                folder / "out.png",
            )

    ours = best(
        partial(
            command_line, "apply", *sprites, "--recipe", folder / "look.json", "-o", folder / "out"
        )
    )
    head("Work", "ImageMagick, called for each", "colorway apply")
    theirs = best(per_file, runs=1) if _magick() else None
    row(
        "200 sprites of 64², 8 tints",
        *((ms(theirs), versus(ours, theirs)) if theirs else ("not installed", ms(ours))),
    )


def model_commands(options: Namespace, folder: Path) -> None:
    """These start Blender, which is most of their time."""
    head("Texture, 8 colorways", "bake to a folder", "bake to a .glb", "attach", "export")
    _tints(folder)
    model = folder / "model.blend"
    for side in options.sizes:
        textured_plane(texture("photo", side, options.photo))
        best(partial(bpy.ops.wm.save_as_mainfile, filepath=str(model)), runs=1)
        jobs = [
            ("bake", "-o", folder / "out"),
            ("bake", "-o", folder / "out.glb"),
            ("attach", "-o", folder / "out.blend"),
            ("export", "-o", folder / "out", "--engine", "godot"),
        ]
        times = (
            best(partial(command_line, *job, model, "--recipe", folder / "look.json"))
            for job in jobs
        )
        row(f"photo {side}²", *map(ms, times))
