"""What the commands that open a model share."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import bpy
from bpy.types import Image, Material, Mesh, Object

from ..blender.bake.inputs import InputReader
from ..blender.bake.ownership import Role
from ..blender.bake.plan import plan
from ..blender.bake.variants import Variant
from ..blender.data import images, owned
from ..blender.data.operators import quiet
from ..blender.data.saved import live_of
from ..blender.data.slots import assign
from ..blender.edit import recipes
from ..blender.edit.material_setup import has_bare_colors, set_up, wire_image
from ..blender.edit.pack_parts import PackParts
from ..blender.export import instances
from ..blender.export.kept_materials import KeptMaterials
from ..blender.export.loading import load_model, model_files
from ..blender.live import handlers
from ..blender.material.colorways import Colorways, shown_colorway
from ..blender.material.sources import Flat
from ..blender.material.stack import Stack, has_layers, materials_of
from ..color.pixels import Pixels
from ..errors import ColorwayError
from ..files.images import read_image
from ..files.recipes import load_recipe
from ..stack.recipe import Recipe
from .common import only_colorways, read_look, with_colorways


@dataclass
class OpenedModel:
    objects: list[Object]
    inputs: list[Path]  # Files that no output may replace.
    notes: list[str] = field(default_factory=list)
    # The lists that have none of the colorways that --colorway names.
    other_lists: list[Colorways] = field(default_factory=list)
    has_parts: bool = False  # In a pack: whether any of the recipe's act on it.

    @property
    def with_instanced(self) -> list[Object]:
        """Also the objects that show only as instances of these."""
        return [*self.objects, *instances.instanced(self.objects)]

    def variants(self, objects: list[Object], reader: InputReader | None = None) -> list[Variant]:
        """What there is to bake, in the colorways that were asked for."""
        found = plan(objects, True, reader)
        return [k for k in found if Colorways.of(k.target.material) not in self.other_lists]


@dataclass(frozen=True)
class Look:
    """What to put on a model. With no recipe, it keeps the layers that it has."""

    recipe: Recipe | None = None
    colorways: Sequence[str] | None = None  # Only these.
    image: Path | None = None  # A texture for materials that have none.
    inputs: Sequence[Path] = ()  # The files that the recipe was read from.

    @staticmethod
    def read(args: Namespace) -> "Look":
        inputs: list[Path] = []
        return Look(read_look(args, inputs), args.colorway, args.image, inputs)

    @staticmethod
    def of(recipe: Recipe | Path | str | None, colorways: Sequence[str] | None = None) -> "Look":
        inputs: list[Path] = []
        colorways = [colorways] if isinstance(colorways, str) else colorways
        if isinstance(recipe, Path | str):
            recipe = load_recipe(recipe, inputs)
        return Look(recipe and with_colorways(recipe, colorways), colorways, None, inputs)

    @cached_property
    def image_pixels(self) -> Pixels:
        assert self.image
        return read_image(self.image)


def opened(args: Namespace, needs_look: bool = True) -> AbstractContextManager[OpenedModel]:
    return open_model(args.model, Look.read(args) if needs_look else None, args.out)


@contextmanager
def open_model(
    path: Path,
    look: Look | None,
    out: Path,
    only_visible: bool = False,
    kept: KeptMaterials | None = None,
    pack_parts: PackParts | None = None,
) -> Iterator[OpenedModel]:
    """The model with the look on it. Blender's own printing is kept quiet meanwhile."""
    if not bpy.app.background:
        raise ColorwayError(
            f"{path}: opening it would close the open file; in a window, use bpy.ops.colorway"
        )
    with quiet(), handlers.available():
        loaded = kept.load(path) if kept else load_model(path)
        objects = [obj for obj in loaded if obj.visible_get() or not only_visible]
        model = OpenedModel(objects, [*(look.inputs if look else ()), *model_files(path)])
        try:
            if not objects:
                raise ColorwayError("all of its objects are hidden")
            if look:
                _put_look_on(model, look, kept, pack_parts)
            else:
                _show_bare_colors(model.with_instanced)
            yield model
        except ColorwayError as error:
            if str(path) in str(error) or str(out) in str(error):
                raise
            raise ColorwayError(f"{path}: {error}") from None


def _put_look_on(
    model: OpenedModel, look: Look, kept: KeptMaterials | None, pack_parts: PackParts | None
) -> None:
    objects, recipe = model.with_instanced, look.recipe
    if look.image:
        model.inputs.append(look.image)
        _give_texture(objects, images.new_image(look.image.name, look.image_pixels))
    if recipe is None:
        _choose_colorways(model, look.colorways)
        return
    _show_bare_colors(objects)
    local = [obj for obj in objects if not obj.library]
    if pack_parts:
        materials = recolorable(materials_of(objects), [])
        recipe, model.has_parts = pack_parts.recipe_for(objects, materials, model.notes)
    known = kept.exchange(objects, recipe, model.has_parts) if kept else []
    materials = recolorable(materials_of(objects), model.notes)
    if done := list(filter(has_layers, known)):
        materials = [k for k in materials if k not in done and recipe.for_material(k.name).layers]
    for material in recipes.attach(materials, recipe, objects) if materials else ():
        assign(local, material, material)  # A bake would go on showing the earlier look.


def _show_bare_colors(objects: list[Object]) -> None:
    for obj in filter(has_bare_colors, _bare_meshes(objects)):
        set_up(obj)


def _choose_colorways(model: OpenedModel, chosen: Sequence[str] | None) -> None:
    objects = model.with_instanced
    materials = materials_of(objects)
    if not any(map(has_layers, materials)):
        raise ColorwayError("it has no Colorway layers; give --recipe, --swap or --palette")
    lists = dict.fromkeys(filter(None, map(Colorways.of, materials)))
    wanted = set(only_colorways(chosen, [name for each in lists for name in each.names]))
    for each in lists if chosen else ():
        if wanted.isdisjoint(each.names):
            model.other_lists.append(each)
            continue
        for obj in (obj for obj in objects if not obj.library):
            _take_off_other_bakes(obj, each, wanted)
        _keep_only(each, wanted)


def _take_off_other_bakes(obj: Object, colorways: Colorways, wanted: set[str]) -> None:
    for worn in filter(None, [slot.material for slot in obj.material_slots]):
        live = live_of(worn)
        is_wanted = "colorway_variant" in worn and Role.read(worn).colorway in wanted
        if Colorways.of(live) == colorways and not is_wanted:
            assign([obj], live, live)


def keep_only_shown(model: OpenedModel) -> None:
    """Takes from the other lists the colorways that the look of no object depends on."""
    for each in model.other_lists:
        if each.data.per_object == "off":
            _keep_only(each, {each.active_name})
            _keep_only(each, set())  # Its values stay in the layers.
        elif each.data.per_object == "assigned":
            pairs = ((m, obj) for obj in model.objects for m in materials_of([obj]))
            shown = {shown_colorway(m, obj) for m, obj in pairs if Colorways.of(m) == each}
            _keep_only(each, shown | {each.active_name})


def _keep_only(colorways: Colorways, names: set[str]) -> None:
    for index in reversed([k for k, name in enumerate(colorways.names) if name not in names]):
        colorways.remove(index)


def _bare_meshes(objects: list[Object]) -> Iterator[Object]:
    """One by one, since objects that share a mesh also share the material that it is given."""
    local = (obj for obj in objects if isinstance(obj.data, Mesh) and not obj.data.library)
    return (obj for obj in local if not materials_of([obj]))


def _give_texture(objects: list[Object], image: Image) -> None:
    for obj in _bare_meshes(objects):
        set_up(obj, image)
    for material in recolorable(materials_of(objects), []):
        if isinstance(Stack(material).source, Flat):
            wire_image(material, image)


def recolorable(materials: list[Material], notes: list[str]) -> list[Material]:
    found, reasons = [], []
    for material in materials:
        try:
            owned.check_editable(material)
            found.append(Stack(material).material)
        except ColorwayError as error:
            reasons.append(str(error))
    if not found:
        raise ColorwayError(reasons[0] if reasons else "it has no material; give one with --image")
    notes += [f"Left alone: {reason}" for reason in reasons]
    return found
