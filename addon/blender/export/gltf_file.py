"""A glTF document that Blender wrote, to add material variants to and to save. No bpy.

Blender's own variants live on the mesh, so they cannot differ between objects that share one, and
they do not reach curves, UDIM tiles or what modifiers make.
"""

import hashlib
import json
import shutil
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ...files.output import Outputs
from ...files.reading import opened
from ...files.recipes import free_id

VARIANTS = "KHR_materials_variants"
_GLB_BYTES = 0xFFFFFFFF
# The colors of a material that must lie from 0 to 1, by the object that holds them.
_UNIT_COLORS = {
    "pbrMetallicRoughness": "baseColorFactor",
    "KHR_materials_sheen": "sheenColorFactor",
}
Json = dict[str, Any]


def read(path: Path) -> Json:
    with opened(path) as stream:
        head = stream.read(20)
        is_binary = head.startswith(b"glTF")
        text = stream.read(struct.unpack("<12xI4x", head)[0]) if is_binary else head + stream.read()
    return dict(json.loads(text))


def uris(path: Path) -> list[str]:
    """The names of the other files that a .gltf or .glb reads."""
    document = read(path)
    found = (k.get("uri") for key in ("buffers", "images") for k in document.get(key, ()))
    return [unquote(uri) for uri in found if uri and not uri.startswith("data:")]


def texture_folder(path: Path) -> Path:
    return path.with_name(f"{path.stem}_textures")


def textures_in(value: object, at: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Json]]:
    """Each of a material's references to a texture, and where in the material it is."""
    for key, inner in value.items() if isinstance(value, dict) else ():
        if key.endswith("Texture"):
            yield (*at, key), inner
        else:
            yield from textures_in(inner, (*at, key))


class Document:
    """Read from a .gltf with separate files, which stay on disk until it is saved."""

    def __init__(self, path: Path) -> None:
        self.json = read(path)
        self.notes: list[str] = []
        self._digests: dict[Path, bytes] = {}
        self.buffers, self.images = (
            [path.parent / unquote(each.pop("uri")) for each in self.json.get(key, ())]
            for key in ("buffers", "images")
        )

    @property
    def materials(self) -> list[Json]:
        return list(self.json.get("materials", ()))

    def _index(self, key: str, item: object) -> int:
        """Adds the item to a list, unless an equal one is there."""
        items: list[object] = self.json.setdefault(key, [])
        if item not in items:
            items.append(item)
        return items.index(item)

    def adopt(self, other: "Document", material: Json, like: Json) -> int:
        """Copies in a material of another document, on the UV sets that `like` uses."""
        material, places = deepcopy(material), dict(textures_in(like))
        references = dict(textures_in(material))
        # A finish may have a map that `like` lacks. It lies as the others that share its UV set do.
        pairs = ((references[at], places[at]) for at in references if at in places)
        sets = {own.get("texCoord", 0): its.get("texCoord", 0) for own, its in pairs}
        for at, reference in references.items():
            reference["index"] = self._adopt_texture(other, reference["index"])
            own = reference.pop("texCoord", 0)
            number = places[at].get("texCoord") if at in places else sets.get(own, own)
            if number:
                reference["texCoord"] = number
        for key in ("extensionsUsed", "extensionsRequired"):
            for name in other.json.get(key, ()):
                self._index(key, name)
        return self.add_material(material)

    def add_material(self, material: Json) -> int:
        self.json["materials"].append(material)
        return len(self.json["materials"]) - 1

    def replace_images(self, material: Json, files: Sequence[tuple[Path, Path]]) -> bool:
        """Points a material that shows the first file of each pair at the second.

        False, with nothing changed, unless it holds each of them as it is, and no two are equal.
        """
        new = {self._digest(old): file for old, file in files}
        shown = [
            (reference, texture, self._digest(self.images[texture["source"]]))
            for _, reference in textures_in(material)
            if "source" in (texture := self.json["textures"][reference["index"]])
        ]
        if len(new) < len(files) or not new.keys() <= {digest for *_, digest in shown}:
            return False
        for reference, texture, digest in (each for each in shown if each[2] in new):
            entry = self.json["images"][texture["source"]] | {"name": new[digest].stem}
            made = texture | {"source": self._image(new[digest], entry)}
            reference["index"] = self._texture(made)
        return True

    def _digest(self, file: Path) -> bytes:
        if file not in self._digests:
            self._digests[file] = hashlib.sha256(file.read_bytes()).digest()
        return self._digests[file]

    def _adopt_texture(self, other: "Document", number: int) -> int:
        texture = deepcopy(other.json["textures"][number])
        if "sampler" in texture:
            texture["sampler"] = self._index("samplers", other.json["samplers"][texture["sampler"]])
        for holder in (texture, *texture.get("extensions", {}).values()):
            if "source" in holder:
                source = holder["source"]
                holder["source"] = self._image(other.images[source], other.json["images"][source])
        return self._texture(texture)

    @cached_property
    def _textures(self) -> dict[str, int]:
        listed = enumerate(self.json.get("textures", ()))
        return {json.dumps(texture, sort_keys=True): index for index, texture in listed}

    def _texture(self, texture: Json) -> int:
        """As `_index`, for the one list that gets long."""
        known, textures = self._textures, self.json.setdefault("textures", [])
        index = known.setdefault(json.dumps(texture, sort_keys=True), len(textures))
        if index == len(textures):
            textures.append(texture)
        return index

    @cached_property
    def _by_content(self) -> dict[bytes, int]:
        return {self._digest(file): index for index, file in enumerate(self.images)}

    def _image(self, file: Path, entry: Json) -> int:
        """Adds an image, unless one with the same content is there."""
        index = self._by_content.setdefault(self._digest(file), len(self.images))
        if index == len(self.images):
            self.images.append(file)
            self.json.setdefault("images", []).append(dict(entry))
        return index

    def add_variants(self, names: Sequence[str], swaps: Mapping[int, Mapping[str, int]]) -> None:
        """`swaps` has, for a default material, the material that each variant puts in its place.

        The variants that the model came with follow these.
        """
        own = [
            k["name"] for k in self.json.get("extensions", {}).get(VARIANTS, {}).get("variants", ())
        ]
        if not names:
            return
        listed = list(names)
        for name in own:
            listed.append(free_id(name, {*listed, *own} if name in names else set(listed), " "))
            if listed[-1] != name:
                self.notes.append(f"The model's own variant '{name}' is now '{listed[-1]}'")
        self._index("extensionsUsed", VARIANTS)
        variants = [{"name": name} for name in listed]
        self.json.setdefault("extensions", {})[VARIANTS] = {"variants": variants}
        for primitive in self._primitives:
            default = primitive.get("material")
            swap = {} if default is None else swaps.get(default, {})
            chosen = {number: swap[name] for number, name in enumerate(names) if name in swap}
            for each in primitive.get("extensions", {}).pop(VARIANTS, {}).get("mappings", ()):
                chosen |= {len(names) + k: each.get("material", default) for k in each["variants"]}
            users: dict[int | None, list[int]] = {}
            # Some viewers keep the last variant's material where a variant names none.
            for number in range(len(listed)) if chosen else ():
                users.setdefault(chosen.get(number, default), []).append(number)
            if mappings := [
                {"material": k, "variants": v} for k, v in users.items() if k is not None
            ]:
                primitive.setdefault("extensions", {})[VARIANTS] = {"mappings": mappings}

    def use_first_uv_set(self, chosen: Iterable[int]) -> None:
        """Where these materials read only a later UV set, it takes the place of the first.

        Godot, for one, puts the color on the first whatever the file says.
        """
        references = {k: [each for _, each in textures_in(self.materials[k])] for k in chosen}
        sets = {k: {each.get("texCoord", 0) for each in found} for k, found in references.items()}
        moving = {k: max(found) for k, found in sets.items() if len(found) == 1 and max(found)}
        textured = {k for k, material in enumerate(self.materials) if any(textures_in(material))}
        users = [(primitive, _materials_on(primitive) & textured) for primitive in self._primitives]
        # All that a primitive can wear must agree, since they share its UVs.
        while mixed := [worn for _, worn in users if len(set(map(moving.get, worn))) > 1]:
            moving = {k: number for k, number in moving.items() if k not in mixed[0]}
        for primitive, worn in users:
            if number := next(map(moving.get, worn), None):
                uvs, first, later = primitive["attributes"], "TEXCOORD_0", f"TEXCOORD_{number}"
                uvs[first], uvs[later] = uvs[later], uvs[first]
        for reference in (each for k in moving for each in references[k]):
            del reference["texCoord"]

    @property
    def _primitives(self) -> list[Json]:
        return [each for mesh in self.json.get("meshes", ()) for each in mesh["primitives"]]

    def limit_colors(self) -> None:
        """Blender writes them as it finds them, also in materials that were not baked."""
        for material in self.materials:
            holders = material | material.get("extensions", {})
            for holder, key in _UNIT_COLORS.items():
                if color := holders.get(holder, {}).get(key):
                    holders[holder][key] = [min(max(value, 0), 1) for value in color]

    def save(self, path: Path, outputs: Outputs) -> None:
        """Once only."""
        (self._save_binary if path.suffix.lower() == ".glb" else self._save_text)(path, outputs)

    def _text(self) -> bytes:
        return json.dumps(self.json, ensure_ascii=False, separators=(",", ":")).encode()

    def _save_text(self, path: Path, outputs: Outputs) -> None:
        outputs.stage(path)
        images = self.json.get("images", ())
        names = distinct_names([image.get("name", "image") for image in images])
        places = [
            texture_folder(path) / f"{name}{file.suffix}"
            for name, file in zip(names, self.images, strict=True)
        ] + [path.with_suffix(".bin")] * len(self.buffers)
        items = (*images, *self.json.get("buffers", ()))
        for item, file, place in zip(items, self.images + self.buffers, places, strict=True):
            item["uri"] = quote(place.relative_to(path.parent).as_posix())
            shutil.copyfile(file, outputs.stage(place))
        outputs.write(path, self._text())

    def _save_binary(self, path: Path, outputs: Outputs) -> None:
        end = sum(_padded(file.stat().st_size) for file in self.buffers)
        for image, file in zip(self.json.get("images", ()), self.images, strict=True):
            view = {"buffer": 0, "byteOffset": end, "byteLength": file.stat().st_size}
            image["bufferView"] = len(self.json.setdefault("bufferViews", []))
            self.json["bufferViews"].append(view)
            end += _padded(view["byteLength"])
        if end:
            self.json["buffers"] = [{"byteLength": end}]
        text = self._text()
        text = text.ljust(_padded(len(text)))
        total = 20 + len(text) + (end and 8 + end)
        if total > _GLB_BYTES:
            raise ColorwayError(f"{path}: a .glb holds at most 4 GB; use .gltf or a smaller size")
        with outputs.stage(path).open("wb") as stream:
            stream.write(struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON") + text)
            stream.write(struct.pack("<I4s", end, b"BIN") if end else b"")
            for file in self.buffers + self.images:
                data = file.read_bytes()
                stream.write(data.ljust(_padded(len(data)), b"\0"))


def _materials_on(primitive: Json) -> set[int]:
    mappings = primitive.get("extensions", {}).get(VARIANTS, {}).get("mappings", ())
    return {each["material"] for each in (primitive, *mappings) if "material" in each}


def _padded(length: int) -> int:
    return length + -length % 4
