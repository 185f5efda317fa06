"""What a bake may replace: what an earlier one made for the same objects, if nobody touched it.

All else keeps its name, its file and its content, and the new bake takes a numbered name.
"""

import json
import os
import zlib
from ast import literal_eval
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

import bpy
from bpy.types import ID, Image, Material, Object, Screen, WindowManager, WorkSpace

from ..data import images, owned, seals
from ..data.holders import Holders, held
from ..data.saved import material_data
from .other_blends import identity, used_elsewhere
from .rendering import OnMesh
from .variants import Variant

B = TypeVar("B", Material, Image)


class Role(NamedTuple):
    """What a baked material or image stands for. A later bake for the same role succeeds it."""

    live: Material | None
    colorway: str
    label: str
    channel: str = ""  # Of an image.

    @classmethod
    def of(cls, variant: Variant, channel: str = "") -> "Role":
        return cls(variant.target.material, variant.colorway, variant.target.label, channel)

    @classmethod
    def read(cls, block: ID) -> "Role":
        return cls(_made_from(block), *literal_eval(block["colorway_variant"]))


class WrittenFile(NamedTuple):
    """What the scene remembers of a file that a bake wrote."""

    checksum: int
    time: float
    material: str
    object: str  # Empty, unless the file fits only this object.


def numbered(name: str) -> Iterator[str]:
    """The names to try, in order."""
    yield name
    yield from (f"{name}_{number}" for number in count(2))


def _made_from(block: ID) -> Material | None:
    return held(block.get("colorway_of"))


def claim(block: Material | Image, holders: Holders, variant: Variant, channel: str = "") -> None:
    """Call it once the block is finished: any later change makes it the user's."""
    role = Role.of(variant, channel)
    holder = holders[variant.target.material]
    block["colorway_of"], block["colorway_variant"] = holder, repr(role[1:])
    if isinstance(block, Material):
        data = material_data(block)
        data.live, data.holder = None, holder
    block["colorway_for"], block["colorway_layout"] = _only_for(variant), _layout_of(variant)
    seals.seal(block)


def _layout_of(variant: Variant) -> str:
    """Equal for bakes whose copied texels lie alike. Empty where none were copied."""
    moved = next((input.moved for input in variant.target.inputs if input.moved), None)
    layouts = moved.layouts.values() if moved else ()
    return " ".join(f"{each.name} {zlib.crc32(each.uv.tobytes()):x}" for each in layouts)


def _only_for(variant: Variant) -> str:
    """An object's name, if the variant's images would be wrong on others with its material."""
    inputs = variant.target.inputs
    on_mesh = any(isinstance(input.rendering, OnMesh) for input in inputs)
    by_object = any(input.tiles.fixed for input in inputs)
    return str(variant.target.objects[0].name) if on_mesh or by_object else ""


class Ownership:
    """Of one bake. Each answer is worked out once, when it is first needed."""

    def __init__(self, variants: Sequence[Variant]) -> None:
        self._variants = variants
        self._all_are_shown = all(variant.shown_on for variant in variants)
        self._chosen: dict[Material | None, set[Object]] = {}
        for variant in variants:
            self._chosen.setdefault(variant.target.material, set()).update(variant.target.objects)

    def settle(self) -> None:
        """Call it before files are written, which makes the images that read them look edited."""
        _ = self.materials, self.images

    @cached_property
    def _users(self) -> dict[ID, set[ID]]:
        """Of each bake. An editor that shows one does not count."""
        found = bpy.data.user_map(subset=[*_baked(bpy.data.materials), *_baked(bpy.data.images)])
        editors = Screen, WorkSpace, WindowManager
        return {block: {k for k in found[block] if not isinstance(k, editors)} for block in found}

    @cached_property
    def materials(self) -> set[Material]:
        """The earlier baked materials that may be replaced."""
        mine = (k for k in _baked(bpy.data.materials) if _made_from(k) in self._chosen)
        return {k for k in mine if self._only_on_chosen(k) and seals.is_untouched(k)}

    def _only_on_chosen(self, material: Material) -> bool:
        chosen = self._chosen[_made_from(material)]
        meshes = {obj.data for obj in chosen if self._objects_by_data[obj.data] <= chosen}
        return self._users[material] <= chosen | meshes

    @cached_property
    def _objects_by_data(self) -> dict[ID | None, set[Object]]:
        found: dict[ID | None, set[Object]] = {}
        for obj in bpy.data.objects:
            found.setdefault(obj.data, set()).add(obj)
        return found

    @cached_property
    def images(self) -> set[Image]:
        """The earlier baked images that may be replaced."""
        sealed = (image for image in _baked(bpy.data.images) if "colorway_seal" in image)
        return {k for k in sealed if self._is_succeeded(k) and seals.is_untouched(k)}

    def _is_succeeded(self, image: Image) -> bool:
        users, role = self._users[image], Role.read(image)
        if not users <= self.materials:
            return False
        if not users and (role.live not in self._chosen or self._is_other(image["colorway_for"])):
            return False
        layouts = self._layouts.get(role._replace(channel=""), set())
        if any(k.users for k in users) and layouts - {image.get("colorway_layout", "")}:
            return False  # A bake that stays on the model would show the new image garbled.
        if not image.use_fake_user and self._all_are_shown:
            return True  # Its wearers get new materials.
        return {role, *(Role.read(k)._replace(channel=role.channel) for k in users)} <= self._roles

    @cached_property
    def _layouts(self) -> dict[Role, set[str]]:
        found: dict[Role, set[str]] = {}
        for variant in self._variants:
            found.setdefault(Role.of(variant), set()).add(_layout_of(variant))
        return found

    @cached_property
    def _roles(self) -> set[Role]:
        """Of the images that this bake makes."""
        inputs = ((k, input) for k in self._variants for input in k.target.inputs)
        return {
            Role.of(variant, input.channel) for variant, input in inputs if variant.needs(input)
        }

    def _is_other(self, object_name: str) -> bool:
        obj = bpy.data.objects.get(object_name)
        return obj is not None and not any(obj in chosen for chosen in self._chosen.values())

    @cached_property
    def _readers(self) -> dict[str, list[Image]]:
        """The open file's images, by each file that they read."""
        found: dict[str, list[Image]] = {}
        for image in (image for image in bpy.data.images if image.filepath_raw):
            for tile in images.tiles(image):
                found.setdefault(identity(images.file_path(image, tile)), []).append(image)
        return found

    @cached_property
    def _notes(self) -> dict[str, WrittenFile]:
        return _written()

    def _note_on(self, path: Path) -> WrittenFile | None:
        """Also one from before the .blend was first saved."""
        return self._notes.get(_key(path)) or self._notes.get(_hashed(str(path.absolute())))

    def is_baked_file(self, path: Path) -> bool:
        """Whether a bake in the open file reads it."""
        return bool(_baked(self._readers.get(identity(path), [])))

    def is_taken(self, path: Path) -> bool:
        """Whether the file is a bake that another material, object or .blend needs."""
        written = self._note_on(path)
        readers = self._readers.get(identity(path), [])
        # A file that is the user's own source is refused by `Outputs`, and not numbered.
        if any(k not in self.images for k in (readers if written else _baked(readers))):
            return True
        if not path.is_file():
            return False
        if written and not readers:
            maker = bpy.data.materials.get(written.material)
            if (maker and maker not in self._chosen) or self._is_other(written.object):
                return True
        return used_elsewhere(path, written.time if written else path.stat().st_mtime)

    def is_foreign(self, path: Path) -> bool:
        """Whether a file is there that no bake of this .blend wrote as it now is."""
        written = self._note_on(path)
        return path.is_file() and not (written and written.checksum == _checksum(path))


def note_files(files: dict[Path, Variant]) -> None:
    """Notes in the scene that this .blend wrote the files."""
    notes = _written() | {
        _key(path): WrittenFile(
            _checksum(path), path.stat().st_mtime, variant.target.material.name, _only_for(variant)
        )
        for path, variant in files.items()
    }
    bpy.context.scene["colorway_files"] = json.dumps(notes)


def _written() -> dict[str, WrittenFile]:
    notes = (json.loads(scene.get("colorway_files", "{}")) for scene in bpy.data.scenes)
    pairs = [(key, WrittenFile(*note)) for each in notes for key, note in each.items()]
    return dict(sorted(pairs, key=lambda pair: pair[1].time))


def _key(path: Path) -> str:
    """Changes with Save As, but not when a project's folder is moved."""
    return _hashed(Path(bpy.data.filepath).name + stored_path(path))


def _hashed(path: str) -> str:
    """So that a shared .blend does not tell where its author keeps files."""
    return format(zlib.crc32(os.fsencode(path.replace("\\", "/"))), "x")


def stored_path(path: Path) -> str:
    """Relative to the .blend where that can be. Links and mapped drives stay as they are named."""
    path = path.absolute()
    if bpy.data.is_saved and path.drive.lower() == Path(bpy.data.filepath).drive.lower():
        return bpy.path.relpath(str(path))
    return str(path)


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())


def _baked(blocks: Iterable[B]) -> list[B]:
    return [block for block in blocks if owned.kind(block) == owned.BAKED]
