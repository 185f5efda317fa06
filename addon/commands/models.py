"""What the commands that open a model share."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from ..blender.data import images
from ..blender.data.operators import quiet
from ..blender.edit import recipes
from ..blender.edit.material_setup import set_up, wire_image
from ..blender.export.loading import load_model, model_files
from ..blender.live import handlers
from ..blender.material.colorways import Colorways
from ..blender.material.sources import Flat
from ..blender.material.stack import Stack, has_layers, materials_of
from ..errors import ColorwayError
from ..files.images import read_image
from ..files.output import Outputs
from .common import chosen_colorways, read_look


@dataclass
class Model:
    objects: list[Any]
    inputs: list[Path]  # Files that no output may replace.
    notes: list[str] = field(default_factory=list)


@contextmanager
def opened(args: Namespace) -> Iterator[Model]:
    """The model with the look on it. Blender's own printing is kept quiet meanwhile."""
    inputs: list[Path] = []
    recipe = read_look(args, inputs)
    with quiet(), handlers.available():
        model = Model(load_model(args.model), [*inputs, *model_files(args.model)])
        try:
            _put_look_on(model, args, recipe)
            yield model
        except ColorwayError as error:
            named = str(args.model) in str(error) or str(args.out) in str(error)
            raise ColorwayError(str(error) if named else f"{args.model}: {error}") from None


def _put_look_on(model: Model, args: Namespace, recipe: Any) -> None:
    if args.image:
        model.inputs.append(args.image)
        _give_texture(model.objects, images.new_image(args.image.name, read_image(args.image)))
    materials = materials_of(model.objects)
    if recipe:
        recipes.attach(_recolorable(materials, model.notes), recipe)
        return
    if not any(map(has_layers, materials)):
        raise ColorwayError("it has no Colorway layers; give --recipe, --swap or --palette")
    lists = dict.fromkeys(filter(None, map(Colorways.of, materials)))
    wanted = chosen_colorways(args, [name for each in lists for name in each.names])
    for each in lists:
        for index in reversed([k for k, name in enumerate(each.names) if name not in wanted]):
            each.remove(index)


def _give_texture(objects: list[Any], image: Any) -> None:
    for obj in objects:
        if obj.type == "MESH" and not materials_of([obj]):
            set_up(obj, image)
    for material in _recolorable(materials_of(objects), []):
        if isinstance(Stack(material).source, Flat):
            wire_image(material, image)


def _recolorable(materials: list[Any], notes: list[str]) -> list[Any]:
    found, reasons = [], []
    for material in materials:
        try:
            found.append(Stack(material).material)
        except ColorwayError as error:
            reasons.append(str(error))
    if not found:
        raise ColorwayError(reasons[0] if reasons else "it has no material; give one with --image")
    notes += [f"Left alone: {reason}" for reason in reasons]
    return found


def save_blend(path: Path, outputs: Outputs) -> None:
    # Blender would make paths relative to the folder where the file waits, not to its own.
    with suppress(RuntimeError):  # Raised where the open file was never saved: nothing to do.
        bpy.ops.file.make_paths_absolute()
    for image in bpy.data.images:
        on_disk = not (image.library or image.packed_file)
        if on_disk and Path(image.filepath_raw).anchor == path.absolute().anchor:
            image.filepath_raw = bpy.path.relpath(
                image.filepath_raw, start=str(path.absolute().parent)
            )
    try:
        bpy.ops.wm.save_as_mainfile(
            filepath=str(outputs.stage(path).absolute()), copy=True, relative_remap=False
        )
    except RuntimeError as error:
        raise ColorwayError(f"{path}: cannot be written: {str(error).strip()}") from None
