"""`colorway generate`: writes a recipe with the colorways that Generate proposes."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from .. import limits
from ..choices import GENERATE_SOURCES, MODEL_SUFFIXES, listed
from ..color.colors import from_bytes, to_bytes
from ..errors import ColorwayError
from ..files.images import read_image
from ..files.output import Outputs
from ..files.palettes import IMAGE_SUFFIXES
from ..files.recipes import save_recipe
from ..files.recolored import SourceFile
from ..generate import coverage
from ..generate.key_rows import keyed_looks
from ..generate.proposing import Brief, propose, shortfall
from ..generate.sources import ColorSource, palette_source, read_colors
from ..generate.subjects import Subject, worth_coloring
from ..methods import regions
from ..methods.registry import METHODS
from ..stack.params import Values
from ..stack.recipe import Recipe
from ..stack.recolor import completed
from ..stack.uniting import named, united
from .common import check_recipe_name, look_for_image, print_notes, print_paths, read_look

_KEYED_SHARE = 0.5


def run(args: Namespace) -> None:
    check_recipe_name(args.out)
    _check_count(args.count)
    inputs = [args.model]
    brief = Brief(_source(args.source, inputs), args.count, args.seed)
    is_model = args.model.suffix.lower() in MODEL_SUFFIXES
    recipe, made, notes = (_for_model if is_model else _for_image)(args, brief, inputs)
    with Outputs(inputs) as outputs:
        save_recipe(_spelled_out(recipe), args.out, outputs)
    print_paths([args.out])
    print_notes([*notes, *([shortfall(made, args.count)] if made < args.count else [])])


def _check_count(count: int) -> None:
    if count > limits.COLORWAYS:
        raise ColorwayError(f"{count:,} colorways are too many; the limit is {limits.COLORWAYS}")


def _source(text: str, inputs: list[Path]) -> ColorSource:
    if text.strip().lower() in GENERATE_SOURCES:
        return ColorSource(text.strip().lower())
    if not Path(text).suffix:
        kinds = listed(tuple(GENERATE_SOURCES))
        raise ColorwayError(f"--from {text}: give a palette file, a photo, {kinds}")
    inputs.append(Path(text))
    return palette_source(read_colors(Path(text)))


def _for_image(args: Namespace, brief: Brief, inputs: list[Path]) -> tuple[Recipe, int, list[str]]:
    file, recipe = SourceFile(args.model), read_look(args, inputs)
    if recipe is None and (keyed := _from_key_rows(file, Path(args.source), args.count)):
        return keyed, len(keyed.colorways), []
    if recipe is None:
        found = regions.find_colors([file.for_layers([])[0].pixels])
        recipe = Recipe((regions.METHOD.layer(found, "paint"),))
    recipe = look_for_image(recipe, args.model, args.material)
    _check_count(len(recipe.colorways) + brief.count)
    source, _ = file.for_layers(recipe.layers)
    stacks = [completed(layers, [source]) for layers in recipe.stacks().values()]
    subjects = []
    for k in worth_coloring(stacks[0]):
        layer, *others = variants = [stack[k] for stack in stacks]
        measured = None
        if "swaps" in layer.values:
            lists = united([each.values["swaps"] for each in variants])
            layer, *others = (v.changed({"swaps": s}) for v, s in zip(variants, lists, strict=True))
            layer = source.placed(layer, stacks[0][:k])
            measured = coverage.of_image(source.pixels, layer.values)
        subjects.append(Subject(layer, measured, others))
    proposals, colorways = propose(subjects, brief, recipe.colorways), dict(recipe.colorways)
    start = next(iter(recipe.colorways.values()), {})
    for name, values in proposals:
        ids = (subject.layer.id for subject in subjects)
        new = {id: {**start.get(id, {}), **own} for id, own in zip(ids, values, strict=True)}
        colorways[name] = {**start, **new}
    return replace(recipe, colorways=colorways), len(proposals), []


def _from_key_rows(file: SourceFile, path: Path, count: int) -> Recipe | None:
    """The looks of a palette image whose key row has most of the image's colors."""
    if path.suffix.lower() not in IMAGE_SUFFIXES:
        return None
    try:
        found = keyed_looks(read_image(path), [file.for_layers([])[0].pixels])
    except ColorwayError:  # It is a plain palette or a photo.
        return None
    if found.shares.sum() < _KEYED_SHARE:
        return None
    layer = METHODS["palette_swap"].layer({"from": found.keys, "to": found.keys}, "palette")
    rows = zip(found.names(set()), found.looks[:count], strict=False)
    return Recipe((layer,), {name: {layer.id: {"to": look}} for name, look in rows})


def _for_model(args: Namespace, brief: Brief, inputs: list[Path]) -> tuple[Recipe, int, list[str]]:
    # Only a model needs Blender.
    from ..blender.edit import generating, recipes
    from ..blender.material.colorways import Colorways
    from ..blender.material.stack import has_layers, materials_of
    from .models import opened, recolorable

    has_look = bool(args.recipe or args.swap or args.palette or args.colorway or args.image)
    with opened(args, needs_look=has_look) as model:
        objects = model.with_instanced
        materials = recolorable(materials_of(objects), [])
        if not any(map(has_layers, materials)):
            recipes.attach(materials, recipes.model_recipe(objects), objects)
        colorways = Colorways.shared_by(list(filter(has_layers, materials)))
        before = colorways.names
        made = generating.generate(colorways, objects, brief)
        recipe = recipes.read_recipe(materials)
    inputs += model.inputs
    # The layers themselves hold the look that it started from.
    recipe = replace(recipe, colorways={k: recipe.colorways[k] for k in (*before, *made)})
    return recipe, len(made), model.notes


def _spelled_out(recipe: Recipe) -> Recipe:
    """Each swap has a name, and so is written as an object. Its colors fit a hex code."""

    def spelled(values: Values) -> Values:
        if "swaps" not in values:
            return values
        swaps = named(values["swaps"])
        olds = from_bytes(to_bytes([swatch.pick for swatch in swaps])) if swaps else ()
        pairs = zip(swaps, olds, strict=True)
        return {**values, "swaps": tuple(replace(k, old=k.old and old) for k, old in pairs)}

    layers = tuple(layer.changed(spelled(layer.values)) for layer in recipe.layers)
    colorways = {
        name: {id: spelled(values) for id, values in overrides.items()}
        for name, overrides in recipe.colorways.items()
    }
    return replace(recipe, layers=layers, colorways=colorways)
