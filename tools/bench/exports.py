"""Export Model in each format, against Blender's own exporter run once for each colorway."""

from argparse import Namespace
from functools import partial
from pathlib import Path

import bpy

from .colorways import add_colorways, shoe_with_parts
from .measure import best, head, ms, once, row, times
from .parts import shoe

_COLORWAYS = 4


def every_format(options: Namespace, folder: Path) -> None:
    """Blender's exporters get the plain shoe, and so have no texture to bake or encode."""
    gltf, usd = bpy.ops.export_scene.gltf, bpy.ops.wm.usd_export
    fbx = partial(bpy.ops.export_scene.fbx, path_mode="COPY", embed_textures=True)
    exporters = {".glb": gltf, ".usdz": usd, ".fbx": fbx, ".obj": bpy.ops.wm.obj_export}
    cases = [*((suffix, "other") for suffix in exporters), (".glb", "web")]
    head(f"The shoe, {_COLORWAYS} colorways", f"{_COLORWAYS} plain exports", "Ours", "Ratio")
    for side in options.sizes:
        shoe(side, 0)
        plain = {
            suffix: _COLORWAYS * best(partial(run, filepath=str(folder / f"plain{suffix}")), runs=2)
            for suffix, run in exporters.items()
        }
        add_colorways(shoe_with_parts(side, 0), _COLORWAYS)
        once(partial(bpy.ops.colorway.export_model, filepath=str(folder / f"warm{side}.glb")))
        for suffix, destination in cases:
            settings = {
                "filepath": str(folder / f"{destination}{side}{suffix}"),
                "destination": destination,
            }
            ours = once(partial(bpy.ops.colorway.export_model, **settings))
            title = f"{side}², {suffix} for {destination}"
            row(title, ms(plain[suffix]), ms(ours), times(ours, plain[suffix]))
