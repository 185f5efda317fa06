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

from .art import texture, textures
from .measure import best, command_line, head, ms, once, row, run, textured_plane, versus


def _magick() -> str | None:
    """Other programs are called `convert` too, but none is called `mogrify`."""
    return shutil.which("magick") or (shutil.which("mogrify") and shutil.which("convert"))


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
    for title, pixels in textures(options):
        pixels = convert(pixels, np.uint8)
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
                title,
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
    sprites = [folder / f"sprite{k}.png" for k in range(4 if options.tiny else 200)]
    for k, path in enumerate(sprites):
        path.write_bytes(encode_image(sheet[k // 16 * 64 :, k % 16 * 64 :][:64, :64].copy()))
    colors = _tints(folder)

    def mogrify() -> None:
        """One call for each tint, which multiplies the channels of all the sprites."""
        for color in colors:
            red, green, blue = (each / 255 for each in bytes.fromhex(color[1:]))
            matrix = f"{red} 0 0 0 {green} 0 0 0 {blue}"
            run("mogrify", "-path", folder / "out", "-color-matrix", matrix, *sprites)

    ours = best(
        partial(
            command_line, "apply", *sprites, "--recipe", folder / "look.json", "-o", folder / "out"
        )
    )
    head("Work", "ImageMagick's mogrify", "colorway apply")
    theirs = best(mogrify) if shutil.which("mogrify") else None
    row(
        f"{len(sprites)} sprites of 64², 8 tints",
        *((ms(theirs), versus(ours, theirs)) if theirs else ("not installed", ms(ours))),
    )


def model_commands(options: Namespace, folder: Path) -> None:
    """These start Blender, which is most of their time."""
    head("Texture, 8 colorways", "bake to a folder", "bake to a .glb", "attach", "export", "find")
    _tints(folder)
    model = folder / "model.blend"
    for side in options.sizes:
        textured_plane(texture("photo", side, options.photo))
        once(partial(bpy.ops.wm.save_as_mainfile, filepath=str(model)))
        jobs = [
            ("bake", "-o", folder / "out"),
            ("bake", "-o", folder / "out.glb"),
            ("attach", "-o", folder / "out.blend"),
            ("export", "-o", folder / "out", "--engine", "godot"),
        ]
        jobs = [(*job, "--recipe", folder / "look.json") for job in jobs]
        jobs.append(("find", "-o", folder / "found.json"))
        times = (once(partial(command_line, job[0], model, *job[1:])) for job in jobs)
        row(f"photo {side}²", *map(ms, times))
