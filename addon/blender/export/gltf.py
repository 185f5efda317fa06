"""Export to .glb and .gltf. Blender writes the model; the colorways are added to what it wrote."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Material, Object

from ..bake.run import Bake
from ..bake.uv_layout import is_bake_map, named_maps
from ..data import images, udim
from ..data.links import images_in, nodes_of
from ..data.operators import run_operator
from ..data.temporary import Temporary
from . import gltf_hook, loading, swapping
from .appearance import Appearance, ExportMaterial
from .gltf_file import Document, Json
from .gltf_recolors import recolored, structure
from .other_maps import OtherMaps

_BATCH = 8  # Materials at a time: the exporter loads the images of all that it writes.
_CODE = "colorway-variant-"
# The number that a material has in the document, by that of the default that it stands in for.
Written = dict[ExportMaterial, dict[int, int]]


class Writer:
    def __init__(
        self,
        collection: Collection,
        appearance: Appearance,
        bake: Bake,
        other_maps: OtherMaps,
        apply_modifiers: bool,
        path: Path,
    ) -> None:
        self.collection, self.appearance, self.bake = collection, appearance, bake
        self.other_maps, self.apply_modifiers, self.path = other_maps, apply_modifiers, path
        # Blender cuts long names and numbers equal ones. So materials go by a code until the end.
        self.coded: list[ExportMaterial] = []
        self.uv_maps: dict[ExportMaterial, set[str]] = {}  # Those of ours that each one reads.
        self.numbers = count()

    def document(self, folder: Path, colorway: str | None, names: Sequence[str]) -> Document:
        """The model in one colorway, with those of `names` as variants. It lies in `folder`."""
        with Temporary() as temporary:
            made = swapping.put_on(temporary, self.appearance, self.bake, colorway, self.other_maps)
            self._give_codes(made)
            document = self._export(
                folder, export_apply=self.apply_modifiers, collection=self.collection.name
            )
        for scene in document.json["scenes"]:
            scene["name"] = self.path.stem
        document.add_variants(names, self._swaps(document, folder) if names else {})
        decoded = enumerate(map(self._decoded, document.materials))
        document.use_first_uv_set({k for k, found in decoded if found and self.uv_maps[found[0]]})
        for material in document.materials:
            if found := self._decoded(material):
                material["name"] = found[0].name + found[1]
        document.limit_colors()
        return document

    def _give_codes(self, made: dict[ExportMaterial, Material]) -> None:
        for each, material in made.items():
            material.name = self._code(each)
            self.uv_maps[each] = set(filter(is_bake_map, named_maps(material)))

    def _code(self, material: ExportMaterial) -> str:
        self.coded.append(material)
        return f"{_CODE}{len(self.coded) - 1}"

    def _decoded(self, material: Json) -> tuple[ExportMaterial, str] | None:
        """With the suffix that tells apart the materials of its UDIM tiles."""
        code, dot, tile = material.get("name", "").partition(".")
        number = code.removeprefix(_CODE)
        return (self.coded[int(number)], dot + tile) if number != code else None

    def _swaps(self, document: Document, folder: Path) -> dict[int, dict[str, int]]:
        """For each default material of the document, the one that each colorway has for it."""
        wearings = [each for each in self.appearance.wearings if each.colorways]
        by_default = {each.shown: each.colorways for each in wearings}
        # Blender writes a material twice where its UV map has another number on another mesh.
        decoded = enumerate(map(self._decoded, document.materials))
        defaults = {k: found for k, found in decoded if found and found[0] in by_default}
        written: Written = {}
        users: dict[tuple[ExportMaterial, str], list[int]] = {}
        for number, (shown, tile) in defaults.items():
            written.setdefault(shown, {})[number] = number
            for each in set(by_default[shown].values()) - {shown}:
                users.setdefault((each, tile), []).append(number)
        wanted = {
            each: wearing.objects[0]
            for wearing in wearings
            for each in wearing.colorways.values()
            if each != wearing.shown and wearing.shown in written
        }

        def export(some: Sequence[ExportMaterial]) -> None:
            for start in range(0, len(some), _BATCH):
                other = self._swatches({k: wanted[k] for k in some[start : start + _BATCH]}, folder)
                for material in other.materials:
                    made, tile = self._decoded(material) or (None, "")
                    for number in users.get((made, tile), ()) if made else ():
                        assert made
                        lies_alike = self.uv_maps[made] == self.uv_maps[defaults[number][0]]
                        like = document.json["materials"][number] if lies_alike else material
                        written.setdefault(made, {})[number] = document.adopt(other, material, like)

        # The exporter writes one material of each structure, and the others follow from that.
        structures = {k: structure(k, self.bake) for k in (*written, *wanted)}
        first = {key: each for each, key in reversed(structures.items())}
        export([k for k in wanted if first[structures[k]] == k])
        rest = (k for k in wanted if first[structures[k]] != k)
        export([k for k in rest if not self._recolor(document, first[structures[k]], k, written)])
        return {
            number: {
                name: written.get(each, {}).get(number, number)
                for name, each in by_default[shown].items()
            }
            for number, (shown, _) in defaults.items()
        }

    def _recolor(
        self, document: Document, old: ExportMaterial, new: ExportMaterial, written: Written
    ) -> bool:
        """Writes `new` in the likeness of `old`. False where only the exporter can write it."""
        models = {k: document.json["materials"][n] for k, n in written.get(old, {}).items()}
        for number, model in models.items():
            if not (material := recolored(document, model, old, new, self.bake)):
                return False
            material["name"] = self._code(new) + "".join(model["name"].partition(".")[1:])
            self.uv_maps[new] = self.uv_maps[old]
            written.setdefault(new, {})[number] = document.add_material(material)
        return bool(models)

    def _swatches(self, wearers: dict[ExportMaterial, Object], folder: Path) -> Document:
        """The materials as Blender exports them, each on a triangle for each tile."""
        with Temporary() as temporary:
            made = swapping.make(temporary, self.bake, wearers, self.other_maps)
            self._give_codes(made)
            objects = [_swatch(made[each], wearers[each]) for each in made]
            temporary.callback(bpy.data.batch_remove, [*objects, *(obj.data for obj in objects)])
            swatches = temporary.collection(objects)
            return self._export(folder, collection=swatches.name, export_animations=False)

    def _export(self, folder: Path, **options: object) -> Document:
        file = folder / str(next(self.numbers)) / "model.gltf"
        with gltf_hook.paused():
            run_operator(
                bpy.ops.export_scene.gltf,
                f"{self.path}: cannot be exported",
                filepath=str(file),
                export_format="GLTF_SEPARATE",
                use_active_scene=True,
                # Those of a .blend are its studio. Those of a glTF are part of the model.
                export_cameras=loading.came_from_gltf(),
                export_lights=loading.came_from_gltf(),
                **options,
            )
        return Document(file)


def _swatch(material: Material, wearer: Object) -> Object:
    used = images_in(nodes_of(material))
    tiles = sorted({images.FIRST_TILE, *(tile for image in used for tile in images.tiles(image))})
    offsets = np.array([udim.origin_of(tile) for tile in tiles])
    uv = (offsets[:, None] + [(0.2, 0.2), (0.8, 0.2), (0.2, 0.8)]).reshape(-1, 2)
    mesh = bpy.data.meshes.new("Swatch")
    corners = np.arange(len(uv)).reshape(-1, 3).tolist()
    mesh.from_pydata([(x, y, 0) for x, y in uv.tolist()], [], corners)
    for layer in getattr(wearer.data, "uv_layers", ()) or [None]:
        copy = mesh.uv_layers.new(name=layer.name if layer else "UVMap")
        copy.uv.foreach_set("vector", uv.ravel())
        if layer and layer.active_render:
            copy.active_render = True
    mesh.materials.append(material)
    return bpy.data.objects.new("Swatch", mesh)
