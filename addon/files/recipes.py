"""Recipe files."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .. import limits
from ..color.colors import to_hex
from ..color.pixels import Picture
from ..errors import ColorwayError
from ..methods.registry import METHODS
from ..stack.method import Layer, Method
from ..stack.params import Values
from ..stack.recipe import Overrides, PerObject, Recipe
from .file_names import safe_name
from .images import FilePicture, encode_image, format_for
from .json_data import describe, fields, is_text, items, known, read_color, unknown
from .output import Outputs
from .reading import about, read_small
from .values import ValueReader, write_values

FORMAT = 2
_PER_OBJECT: dict[str, PerObject] = {"active": "off", "assigned": "assigned", "random": "random"}


def load_recipe(path: Path | str, files_read: list[Path] | None = None) -> Recipe:
    """`files_read` collects the recipe and the files it names, so that no output replaces one."""
    path = Path(path)
    data = read_small(path)
    if files_read is not None:
        files_read.append(path)
    with about(path):
        try:
            document = json.loads(data, object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise ColorwayError(f"not valid JSON: {error}") from None
        return parse_recipe(document, path.parent, files_read)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise ColorwayError(f"{describe(key)} is given twice")
        found[key] = value
    return found


def parse_recipe(
    document: object, folder: Path = Path(), files_read: list[Path] | None = None
) -> Recipe:
    """From a recipe's JSON data. Paths in it count from `folder`."""
    _check_format(document)
    top = fields(document, ("format", "layers", "colorways", "per_object"), "a recipe")
    if "layers" not in top:
        raise ColorwayError("a recipe needs 'layers'")
    reader = _file_reader(folder, [] if files_read is None else files_read)
    layers: dict[str, Layer] = {}
    for number, data in enumerate(items(top["layers"], "layers", 0, limits.RECIPE_LAYERS), 1):
        with about(f"layer {number}"):
            layer = _layer(data, reader)
            if layer.id in layers:
                raise ColorwayError(f"an earlier layer already has the id {describe(layer.id)}")
        layers[layer.id or f"\0{number}"] = layer
    return Recipe(
        _with_ids(list(layers.values())),
        _colorways(top.get("colorways", {}), layers, reader),
        _PER_OBJECT[known(top.get("per_object", "active"), _PER_OBJECT, "'per_object'")],
    )


def _check_format(document: object) -> None:
    # Before the keys: a newer recipe may have ones that this version does not know.
    number = document.get("format", FORMAT) if isinstance(document, dict) else FORMAT
    if isinstance(number, bool) or not isinstance(number, int | float) or not number >= 1:
        raise ColorwayError(f"'format' must be 1 or {FORMAT}, not {describe(number)}")
    if number > FORMAT:
        raise ColorwayError(f"this recipe has format {number}; update Colorway to read it")


def _file_reader(folder: Path, files_read: list[Path]) -> ValueReader:
    pictures: dict[Path, Picture] = {}

    def path(name: object) -> Path:
        if not isinstance(name, str) or not name.strip() or "\0" in name:
            raise ColorwayError(f"expected a file's path, not {describe(name)}")
        files_read.append(folder / name.strip().replace("\\", "/"))
        return files_read[-1]

    def picture(name: object) -> Picture:
        found = path(name)
        if found not in pictures:
            pictures[found] = FilePicture(found)
            pictures[found].pixels()  # A broken mask is reported now, before anything changes.
        return pictures[found]

    return ValueReader(path, picture)


def _layer(data: object, reader: ValueReader) -> Layer:
    if not isinstance(data, dict):
        raise ColorwayError(f"a layer must be an object in braces, not {describe(data)}")
    names = [value for key, value in data.items() if key.strip().lower() == "method"]
    if not names:
        raise ColorwayError(f"'method' is missing; choose from {', '.join(METHODS)}")
    method = METHODS[known(names[0], METHODS, "method")]
    lockable = ("locked",) if "swaps" in method.params else ()
    keys = ("id", "name", "method", "materials", *lockable, *_keys(method))
    found = fields(data, keys, "a layer")
    locked = items(found.pop("locked", []), "locked colors", 0, limits.SWAPS)
    del found["method"]
    id, patterns = found.pop("id", ""), found.pop("materials", ["*"])
    patterns = [patterns] if isinstance(patterns, str) else items(patterns, "materials", 1, 4096)
    if not all(isinstance(text, str) for text in (id, *patterns)):
        raise ColorwayError("'id' and 'materials' must be text in quotes")
    name = found.pop("name", "")
    if not is_text(name):
        raise ColorwayError("'name' must be text in quotes")
    for param in method.params.values():
        if param.required and param.name not in found:
            raise ColorwayError(f"{method.id} needs '{param.name}'")
    layer = method.layer(reader.values(method, found), id)
    method.check(layer.values)
    layer = _with_locks(layer, locked) if locked else layer
    return replace(layer, materials=tuple(patterns), name=name.strip())


def _keys(method: Method) -> list[str]:
    return [name for name, param in method.params.items() if not param.derived]


def _with_locks(layer: Layer, data: list[object]) -> Layer:
    """Format 1 lists a layer's locked paints by color."""
    swaps = layer.values["swaps"]
    paints = [to_hex(swatch.pick) for swatch in swaps]
    names = [to_hex(read_color(color)) for color in data]
    if strays := [name for name in names if name not in paints]:
        raise ColorwayError(f"'locked' has {strays[0]}, which is not the first color of any swap")
    pairs = zip(swaps, paints, strict=True)
    return layer.changed({"swaps": [replace(k, locked=k.locked or c in names) for k, c in pairs]})


def _with_ids(layers: list[Layer]) -> tuple[Layer, ...]:
    taken = {layer.id for layer in layers}
    for k, layer in enumerate(layers):
        if not layer.id:
            layers[k] = replace(layer, id=free_id(layer.method.id, taken))
            taken.add(layers[k].id)
    return tuple(layers)


def free_id(stem: str, taken: set[str], gap: str = "_") -> str:
    names = (stem, *(f"{stem}{gap}{k}" for k in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def _colorways(data: object, layers: dict[str, Layer], reader: ValueReader) -> dict[str, Overrides]:
    if not isinstance(data, dict):
        raise ColorwayError(f"'colorways' must be an object of names, not {describe(data)}")
    if len(data) > limits.COLORWAYS:
        raise ColorwayError(
            f"{len(data):,} colorways are too many; the limit is {limits.COLORWAYS}"
        )
    found: dict[str, Overrides] = {}
    for name, overrides in data.items():
        with about(f"colorway {describe(name)}"):
            if not name.strip() or not is_text(name):
                raise ColorwayError("its name is empty or not valid text")
            if not isinstance(overrides, dict):
                raise ColorwayError(f"expected an object of layer ids, not {describe(overrides)}")
            named = {_named_layer(id, layers).id: each for id, each in overrides.items()}
            if len(named) < len(overrides):
                raise ColorwayError("it names one layer twice")
            found[name] = {id: _override(layers[id], each, reader) for id, each in named.items()}
    return found


def _named_layer(id: str, layers: dict[str, Layer]) -> Layer:
    """Letter case and stray spaces count only where they tell two layers apart."""
    ids = [layer.id for layer in layers.values() if layer.id]
    alike = [id] if id in ids else [k for k in ids if k.strip().lower() == id.strip().lower()]
    if len(alike) != 1:
        raise unknown(id, ids, "layer id")
    return layers[alike[0]]


def _override(layer: Layer, data: object, reader: ValueReader) -> Values:
    with about(f"layer {describe(layer.id)}"):
        given = fields(data, _keys(layer.method), "its settings")
        values = reader.values(layer.method, given, layer.values.get("swaps", ()))
        layer.method.check(layer.changed(values).values)
    return values


def save_recipe(recipe: Recipe, path: Path, outputs: Outputs) -> None:
    """Masks are written beside the recipe, so that the folder can move."""
    names: dict[Picture, str] = {}

    def picture(image: Picture) -> str:
        if image not in names:
            stem = safe_name(f"{path.stem}_{Path(image.name).stem}").lower()
            names[image] = free_id(stem, {Path(name).stem for name in names.values()}) + ".png"
            target, pixels = path.with_name(names[image]), image.pixels()
            outputs.write(target, encode_image(pixels, format_for(target, pixels)))
        return names[image]

    outputs.write(path, _text(recipe_document(recipe, picture)).encode())


def recipe_document(recipe: Recipe, picture: Callable[[Picture], str]) -> dict[str, object]:
    """The JSON data, without what is left at its default or is the same in a colorway."""
    layers, colorways = [], {name: dict[str, object]() for name in recipe.colorways}
    for layer in recipe.layers:
        method = layer.method
        written, plain = (write_values(method, v.values, picture) for v in (layer, method.layer()))
        scope = {} if layer.materials == ("*",) else {"materials": list(layer.materials)}
        own = {k: v for k, v in written.items() if v != plain[k] or method.params[k].required}
        named = {"name": layer.name} if layer.name else {}
        layers.append({"id": layer.id, **named, "method": method.id, **scope, **own})
        for name, overrides in recipe.colorways.items():
            theirs = write_values(
                method, layer.changed(overrides.get(layer.id, {})).values, picture
            )
            if changed := {key: value for key, value in theirs.items() if value != written[key]}:
                colorways[name][layer.id] = changed
    document: dict[str, object] = {"format": FORMAT, "layers": layers}
    if colorways:
        document["colorways"] = colorways
    if recipe.per_object != "off":
        document["per_object"] = recipe.per_object
    return document


def _text(data: object, indent: str = "") -> str:
    """Indented JSON in which short lists, such as a pair of colors, stay on one line."""
    line = json.dumps(data, ensure_ascii=False)
    if len(indent + line) <= 90 or not isinstance(data, dict | list):
        return line if indent else f"{line}\n"
    inner = indent + "  "
    if isinstance(data, list):
        rows = [inner + _text(value, inner) for value in data]
    else:
        rows = [f"{inner}{_text(key, inner)}: {_text(value, inner)}" for key, value in data.items()]
    return f"{line[0]}\n" + ",\n".join(rows) + f"\n{indent}{line[-1]}" + ("" if indent else "\n")
