"""`colorway demo`: the whole job on the built-in example."""

from argparse import Namespace
from pathlib import Path

from . import quiet_start  # noqa: F401

# isort: split

import bpy

from ..blender.bake.materials import make_images
from ..blender.bake.plain_materials import make_materials
from ..blender.bake.plan import plan
from ..blender.bake.run import Bake
from ..blender.data.operators import quiet
from ..blender.data.slots import assign
from ..blender.edit.recipes import read_recipe
from ..blender.export.model_export import export_model
from ..blender.live import handlers
from ..blender.material.stack import materials_of
from ..demo.lineup import render_lineup
from ..demo.scene import add_demo
from ..files.images import encode_image
from ..files.output import Outputs
from ..files.recipes import save_recipe
from .blend_files import save_blend
from .common import print_paths


def run(args: Namespace) -> None:
    folder = args.out or Path("colorway-demo")
    with quiet(), handlers.available(), Outputs() as outputs:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        rocket = add_demo(bpy.context)
        save_blend(folder / "rocket.blend", outputs)
        save_recipe(read_recipe(materials_of([rocket])), folder / "rocket.json", outputs)
        export_model([rocket], outputs.stage(folder / "rocket.glb"))
        bake = Bake(plan([rocket], every_colorway=True)).run()
        for texture in bake.textures:
            for tile, data in texture.files.items():
                assert isinstance(data, bytes)
                outputs.write(folder / texture.file_name(tile), data)
        baked = make_materials(bake, bake.variants, make_images(bake, bake.variants))
        copies = [rocket.copy() for _ in baked]
        for copy, (variant, material) in zip(copies, baked.items(), strict=True):
            assign([copy], variant.target.material, material)
        outputs.write(folder / "colorways.png", encode_image(render_lineup(copies)))
    print_paths(outputs.paths)
