"""Export to .glb and .gltf. Blender writes the model; the variants are added to what it wrote."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...files.output import Outputs
from ..bake.plain_materials import material_name
from ..bake.plan import Variant
from ..bake.run import Bake
from ..data import images
from ..data.operators import run_operator
from ..data.temporary import Temporary
from . import swapping
from .gltf_file import Document, Json

_BATCH = 8  # Materials at a time: the exporter loads the images of all that it writes.
_CODE = "colorway-variant-"
_exporting = False


def is_exporting() -> bool:
    """Whether the export that is running is our own."""
    return _exporting


def own_variants(objects: Sequence[Any]) -> Iterator[tuple[Any, str]]:
    """The entries for the variants that a model came with, and each one's material property."""
    lists = {
        "gltf2_variant_mesh_data": "material",
        "gltf2_variant_default_materials": "default_material",
    }
    for data in {obj.data for obj in objects}:
        for name, pointer in lists.items():
            yield from ((entry, pointer) for entry in getattr(data, name, ()))


class Writer:
    def __init__(self, collection: Any, bake: Bake, apply_modifiers: bool, path: Path) -> None:
        self.collection, self.bake, self.path = collection, bake, path
        self.apply_modifiers = apply_modifiers
        # Blender cuts long names and numbers equal ones. So materials go by a code until the end.
        self.variants = {
            f"{_CODE}{number}": variant for number, variant in enumerate(bake.variants)
        }
        self.codes = {variant: code for code, variant in self.variants.items()}
        self.numbers = count()

    def write(
        self, objects: Sequence[Any], colorway: str | None, names: Sequence[str], out: Outputs
    ) -> None:
        with Temporary() as scratch:
            folder = scratch.folder()
            with Temporary() as temporary:
                for entry, _ in own_variants(objects):
                    temporary.set(entry, "material_slot_index", -1)
                worn = swapping.worn_in(self.bake.variants, colorway)
                self._give_codes(swapping.put_on(temporary, objects, self.bake, worn))
                options = {"export_apply": self.apply_modifiers, "collection": self.collection.name}
                document = self._export(folder, **options)
            for scene in document.json["scenes"]:
                scene["name"] = self.path.stem
            if names:
                document.add_variants(names, self._swaps(document, names, folder))
            for material in document.materials:
                if found := self._variant_of(material):
                    material["name"] = material_name(found[0]) + found[1]
            document.save(self.path, out)

    def _give_codes(self, made: dict[Variant, Any]) -> None:
        for variant, material in made.items():
            material.name = self.codes[variant]

    def _variant_of(self, material: Json) -> tuple[Variant, str] | None:
        """With the suffix that tells apart the materials of its UDIM tiles."""
        code, dot, tile = material.get("name", "").partition(".")
        return (self.variants[code], dot + tile) if code in self.variants else None

    def _swaps(
        self, document: Document, names: Sequence[str], folder: Path
    ) -> dict[int, dict[str, int]]:
        defaults = [(k, m, self._variant_of(m)) for k, m in enumerate(document.materials)]
        swaps: dict[int, dict[str, int]] = {}
        variants = [variant for variant in self.bake.variants if variant.colorway in names]
        for start in range(0, len(variants), _BATCH):
            other = self._swatches(variants[start : start + _BATCH], folder)
            for material in other.materials:
                variant, tile = self._variant_of(material) or (None, "")
                for number, default, found in defaults:
                    if variant and found and (found[0].target, found[1]) == (variant.target, tile):
                        same = found[0] is variant
                        index = number if same else document.adopt(other, material, default)
                        swaps.setdefault(number, {})[variant.colorway] = index
        return swaps

    def _swatches(self, variants: Sequence[Variant], folder: Path) -> Document:
        """The variants' materials as Blender exports them, each on a triangle for each tile."""
        with Temporary() as temporary:
            made = swapping.plain_materials(temporary, self.bake, variants)
            self._give_codes(made)
            swatches = temporary.collection(_swatch(temporary, *each) for each in made.items())
            return self._export(folder, collection=swatches.name, export_animations=False)

    def _export(self, folder: Path, **options: Any) -> Document:
        global _exporting
        file = folder / str(next(self.numbers)) / "model.gltf"
        _exporting = True
        try:
            run_operator(
                bpy.ops.export_scene.gltf,
                f"{self.path}: cannot be exported",
                filepath=str(file),
                export_format="GLTF_SEPARATE",
                use_active_scene=True,
                **options,
            )
        finally:
            _exporting = False
        return Document(file)


def _swatch(temporary: Temporary, variant: Variant, material: Any) -> Any:
    used = (node.image for node in material.node_tree.nodes if getattr(node, "image", None))
    tiles = sorted({images.FIRST_TILE, *(tile for image in used for tile in images.tiles(image))})
    offsets = np.array([divmod(tile - images.FIRST_TILE, 10)[::-1] for tile in tiles])
    uv = (offsets[:, None] + [(0.2, 0.2), (0.8, 0.2), (0.2, 0.8)]).reshape(-1, 2)
    mesh = temporary.block(bpy.data.meshes.new("Swatch"))
    corners = np.arange(len(uv)).reshape(-1, 3).tolist()
    mesh.from_pydata([(x, y, 0) for x, y in uv.tolist()], [], corners)
    for layer in getattr(variant.target.objects[0].data, "uv_layers", ()) or [None]:
        mesh.uv_layers.new(name=layer.name if layer else "UVMap").uv.foreach_set(
            "vector", uv.ravel()
        )
    mesh.materials.append(material)
    return temporary.block(bpy.data.objects.new("Swatch", mesh))
