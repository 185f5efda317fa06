"""`colorway demo`: the whole job on the built-in example."""

from argparse import Namespace
from pathlib import Path

from . import quiet_start  # noqa: F401

# isort: split

import bpy

from ..blender.bake.plan import plan
from ..blender.bake.run import Bake
from ..blender.data.operators import quiet
from ..blender.edit.recipes import read_recipe
from ..blender.export.model_export import export_model
from ..blender.live import handlers
from ..blender.material.stack import materials_of
from ..blender.render.job import RenderJob
from ..blender.render.options import RenderOptions
from ..demo.lineup import lineup
from ..demo.scene import add_demo, demo_recipe
from ..files.images import decode_image, encode_image
from ..files.output import Outputs
from ..files.recipes import save_recipe
from .blend_files import save_blend
from .common import print_paths

_SHEET = RenderOptions(size=440, samples=8, title="Toy Rocket", viewer=True)


def run(args: Namespace) -> None:
    folder = args.out or Path("colorway-demo")
    with quiet(), handlers.available(), Outputs() as outputs:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        rocket = add_demo(bpy.context)
        save_blend(folder / "rocket.blend", outputs)
        save_recipe(demo_recipe(with_parts=False), folder / "rocket.json", outputs)
        save_recipe(read_recipe(materials_of([rocket])), folder / "rocket_parts.json", outputs)
        export_model([rocket], outputs.stage(folder / "rocket.glb"))
        bake = Bake(plan([rocket], every_colorway=True)).run()
        for texture in bake.textures:
            for tile, data in texture.files.items():
                assert isinstance(data, bytes)
                outputs.write(folder / texture.file_name(tile), data)
        sheet = RenderJob([rocket], "rocket", outputs.stage(folder / "rocket.html"), _SHEET)
        sheet.run()
        renders = (data for card in sheet.cards for data in card.pictures.values())
        picture = lineup([decode_image(data, "render") for data in renders])
        outputs.write(folder / "colorways.png", encode_image(picture))
    print_paths(outputs.paths)
