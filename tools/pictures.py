"""Makes the manual's pictures with the add-on itself: `python tools/dev.py pictures [ID...]`."""

import sys
from pathlib import Path

import bpy
import colorway
import numpy as np
from colorway.addon.blender.data import images
from colorway.addon.blender.data.temporary import Temporary
from colorway.addon.blender.edit import editing
from colorway.addon.blender.edit.material_setup import set_up
from colorway.addon.blender.render.options import RenderOptions
from colorway.addon.blender.render.scene_setup import SceneSetup
from colorway.addon.blender.render.stage import Stage
from colorway.addon.color.colors import from_hex
from colorway.addon.color.pixels import Pixels
from colorway.addon.color.resample import fitted
from colorway.addon.demo.lineup import lineup
from colorway.addon.demo.model import add_model
from colorway.addon.demo.texture import PAINTS, paint
from colorway.addon.derive import convert, texture_layers
from colorway.addon.derive.presets import presets
from colorway.addon.files.images import encode_image
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.method import Layer
from colorway.addon.stack.recolor import ImageSource, completed
from colorway.addon.stack.variations import hue_turn, varied

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "pictures"
TEAL, NAVY = from_hex("#12a594"), from_hex("#2b3252")


def examples() -> dict[str, tuple[Pixels, Layer]]:
    """For each method, the kind of texture that it is for, and a layer that shows what it does."""
    art = paint()
    fins = from_hex(PAINTS["fins"])
    swaps = ((fins, TEAL), (from_hex(PAINTS["hull"]), NAVY))
    (paints,) = completed([METHODS["regions"].layer({"swaps": swaps})], [ImageSource(art)])
    gray = texture_layers.to_grayscale(art)[0]
    (codes,), indexed, _ = texture_layers.index_images([art], most=12)
    flat = colorway.recolor(codes, [indexed])

    def started(id: str, texture: Pixels = art, **values: object) -> tuple[Pixels, Layer]:
        return texture, METHODS[id].layer({**METHODS[id].start([texture]), **values})

    swap = started("palette_swap", flat)[1]
    return {id: started(id) for id in METHODS} | {
        "regions": (art, paints),
        "tint": started("tint", gray, color=from_hex("#7fe3d5")),
        "lerp": (art, presets()["duotone"].layers[0]),
        "gradient": (art, presets()["fire"].layers[0]),
        "adjust": started("adjust", hue=0.4),
        "blend": started("blend", color=from_hex("#4a6cf0"), mode="color"),
        "channel_tint": started(
            "channel_tint", convert.to_zones(art, paints)[0], red=TEAL, green=NAVY, blue=fins
        ),
        "mask_tint": convert.to_mask_pair(art, paints),
        "hue_zones": convert.to_zones(art, paints),
        "gradient_atlas": started("gradient_atlas", gray, index=3),
        "palette_swap": (flat, swap.changed(varied(swap, hue_turn(0.6)))),
        "indexed": (codes, indexed),
        "palettize": started(
            "palettize", palette=presets()["retro_handheld"].layers[1].values["palette"]
        ),
        "posterize": started("posterize", levels=3),
    }


def rocket(pixels: Pixels) -> bpy.types.Object:
    model = add_model(bpy.context)
    set_up(model, images.new_image("texture", np.ascontiguousarray(pixels)))
    return model


def rendered(model: bpy.types.Object) -> Pixels:
    with Temporary() as temporary:
        options = RenderOptions(size=320, samples=12)
        stage = Stage(temporary, [model], [model.active_material], SceneSetup(), options)
        list(stage.render(stage.cameras[0]))
        return stage.picture()


def main() -> None:
    colorway.register()
    FOLDER.mkdir(exist_ok=True)
    for id, (texture, layer) in examples().items():
        if sys.argv[1:] and id not in sys.argv[1:]:
            continue
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        before, after = rocket(texture), rocket(texture)
        editing.add_layer([after.active_material], layer)
        picture = fitted(lineup([rendered(before), rendered(after)]), 320)
        (FOLDER / f"{id}.jpg").write_bytes(encode_image(picture, "jpeg"))


main()
