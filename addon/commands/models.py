"""What the commands that open a model share."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bpy.types import Image, Material, Mesh, Object

from ..blender.bake.ownership import Role
from ..blender.data import images, owned
from ..blender.data.operators import quiet
from ..blender.data.saved import live_of
from ..blender.data.slots import assign
from ..blender.edit import recipes
from ..blender.edit.material_setup import has_bare_colors, set_up, wire_image
from ..blender.export import instances
from ..blender.export.loading import load_model, model_files
from ..blender.live import handlers
from ..blender.material.colorways import Colorways, shown_colorway
from ..blender.material.sources import Flat
from ..blender.material.stack import Stack, has_layers, materials_of
from ..errors import ColorwayError
from ..files.images import read_image
from ..stack.recipe import Recipe
from .common import chosen_colorways, read_look


@dataclass
class OpenedModel:
    objects: list[Object]
    inputs: list[Path]  # Files that no output may replace.
    notes: list[str] = field(default_factory=list)
    # The lists that have none of the colorways that --colorway names.
    other_lists: list[Colorways] = field(default_factory=list)

    @property
    def with_instanced(self) -> list[Object]:
        """Also the objects that show only as instances of these."""
        return [*self.objects, *instances.instanced(self.objects)]


@contextmanager
def opened(
    args: Namespace, only_visible: bool = False, needs_look: bool = True
) -> Iterator[OpenedModel]:
    """The model with the look on it. Blender's own printing is kept quiet meanwhile."""
    inputs: list[Path] = []
    recipe = read_look(args, inputs) if needs_look else None
    with quiet(), handlers.available():
        objects = [obj for obj in load_model(args.model) if obj.visible_get() or not only_visible]
        model = OpenedModel(objects, [*inputs, *model_files(args.model)])
        try:
            if not objects:
                raise ColorwayError("all of its objects are hidden")
            if needs_look:
                _put_look_on(model, args, recipe)
            else:
                _show_bare_colors(model.with_instanced)
            yield model
        except ColorwayError as error:
            named = str(args.model) in str(error) or str(args.out) in str(error)
            raise ColorwayError(str(error) if named else f"{args.model}: {error}") from None


def _put_look_on(model: OpenedModel, args: Namespace, recipe: Recipe | None) -> None:
    objects = model.with_instanced
    if args.image:
        model.inputs.append(args.image)
        _give_texture(objects, images.new_image(args.image.name, read_image(args.image)))
    if recipe is None:
        _choose_colorways(model, args)
        return
    _show_bare_colors(objects)
    local = [obj for obj in objects if not obj.library]
    materials = recolorable(materials_of(objects), model.notes)
    for material in recipes.attach(materials, recipe, objects):
        assign(local, material, material)  # A bake would go on showing the earlier look.


def _show_bare_colors(objects: list[Object]) -> None:
    for obj in filter(has_bare_colors, _bare_meshes(objects)):
        set_up(obj)


def _choose_colorways(model: OpenedModel, args: Namespace) -> None:
    objects = model.with_instanced
    materials = materials_of(objects)
    if not any(map(has_layers, materials)):
        raise ColorwayError("it has no Colorway layers; give --recipe, --swap or --palette")
    lists = dict.fromkeys(filter(None, map(Colorways.of, materials)))
    wanted = set(chosen_colorways(args, [name for each in lists for name in each.names]))
    for each in lists if args.colorway else ():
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
