"""Export to .usdz and .usdc. Blender writes the model, and the colorways become a variant set."""

import re
import shutil
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.types import Image, Material
from pxr import Kind, Sdf, Usd, UsdGeom, UsdShade, UsdUtils

from ...errors import ColorwayError
from ...files.file_names import distinct_names
from ...files.output import Outputs
from ...files.recipes import free_id
from ...files.shrinking import TextureUse
from ..data import images
from ..data.operators import run_operator
from ..data.temporary import Temporary
from . import instances, swapping
from .appearance import ExportMaterial, Wearing
from .gltf_file import texture_folder
from .image_nodes import files_of
from .shader_edits import use_principled
from .usd import mesh_of, name_key, uv_maps
from .usd_materials import PreviewSurface

if TYPE_CHECKING:
    from .model_export import ModelFile

VARIANT_SET = "colorway"
_AS_SHOWN = "As Shown"  # The variant for objects that show different colorways.
_BLENDER_NAME = "userProperties:blender:data_name"


def write(file: "ModelFile", outputs: Outputs) -> list[str]:
    with Temporary() as temporary:
        writer = _StageWriter(file, temporary.folder())
        layer = writer.layer()
        if file.path.suffix.lower() == ".usdz":
            package = layer.with_suffix(".usdz")
            if not UsdUtils.CreateNewUsdzPackage(str(layer), str(package)):
                raise ColorwayError(f"{file.path}: cannot be packed; is the disk full?")
            shutil.copyfile(package, outputs.stage(file.path))
        else:
            shutil.copyfile(layer, outputs.stage(file.path))
            for texture in sorted(writer.textures.glob("*")):
                shutil.copyfile(texture, outputs.stage(texture_folder(file.path) / texture.name))
    return writer.notes


def identifiers(names: Sequence[str], nameless: str) -> list[str]:
    """Distinct names of the letters that every reader of USD takes."""

    def plain(number: int, name: str) -> str:
        letters = (k for k in unicodedata.normalize("NFKD", name) if not unicodedata.combining(k))
        words = "_".join(re.findall(r"[A-Za-z0-9]+", "".join(letters)))
        return re.sub(r"^(?=\d)", "_", words) or f"{nameless}_{number}"

    return distinct_names([plain(*each) for each in enumerate(names, 1)])


class _StageWriter:
    def __init__(self, file: "ModelFile", folder: Path) -> None:
        self.file, self.folder, self.notes = file, folder, list[str]()
        is_packed = file.path.suffix.lower() == ".usdz"
        self.textures = folder / ("textures" if is_packed else texture_folder(file.path).name)
        self._assets: dict[tuple[Path, ...], str] = {}
        self._surfaces: dict[ExportMaterial, PreviewSurface] = {}
        self._written: dict[tuple[ExportMaterial, tuple[str, ...]], UsdShade.Material] = {}

    def layer(self) -> Path:
        """The finished file. The textures lie beside it."""
        file = self.file
        with Temporary() as temporary:
            made = swapping.put_on(
                temporary, file.appearance, file.bake, file.colorway, file.other_maps
            )
            for obj in () if file.settings.apply_modifiers else file.objects:
                instances.turn_off_modifiers(temporary, obj)
            self.stage = self._exported()
            worn = self._worn(made)
            others = {
                k: k.base for k in set(worn.values()) - made.keys() if isinstance(k.base, Material)
            }
            self._read(temporary, made | others)
        wearings = {each.in_colorway(file.colorway): each for each in file.appearance.wearings}
        for name in file.variants:
            wanted = {wearings[k].in_colorway(name) for k in worn.values() if k in wearings}
            with Temporary() as temporary:
                wanted -= self._surfaces.keys()
                self._read(temporary, swapping.make(temporary, file.bake, wanted, file.other_maps))
        self._bind(worn, wearings)
        root = self.stage.GetDefaultPrim()
        Usd.ModelAPI(root).SetKind(Kind.Tokens.component)
        path = self.folder / f"{root.GetName()}.usdc"
        self.stage.GetRootLayer().Export(str(path))
        return path

    def _exported(self) -> Usd.Stage:
        path = self.folder / "blender" / "model.usdc"
        path.parent.mkdir()
        run_operator(
            bpy.ops.wm.usd_export,
            f"{self.file.path}: cannot be exported",
            filepath=str(path),
            collection=self.file.collection.name,
            root_prim_path="/" + identifiers([self.file.path.stem], "Model")[0],
            evaluation_mode="VIEWPORT",
            convert_orientation=True,  # To Y up, which AR viewers take for granted.
            allow_unicode=False,
            generate_preview_surface=False,
            export_lights=False,
            export_cameras=False,
            convert_world_material=False,
        )
        # A copy in memory, since Windows cannot remove a file that is open.
        layer = Sdf.Layer.CreateAnonymous()
        layer.TransferContent(Sdf.Layer.OpenAsAnonymous(str(path)))
        return Usd.Stage.Open(layer)

    def _worn(self, made: dict[ExportMaterial, Material]) -> dict[Usd.Prim, ExportMaterial]:
        """Takes Blender's materials off the stage, and says which each mesh or subset had."""
        by_name, worn = {material.name: each for each, material in made.items()}, {}
        for prim in self.stage.Traverse():
            binding = UsdShade.MaterialBindingAPI(prim).GetDirectBinding()
            if material := binding.GetMaterial():
                name = material.GetPrim().GetAttribute(_BLENDER_NAME).Get()
                worn[prim] = by_name.get(name) or ExportMaterial(bpy.data.materials[name])
        for prim in worn:  # What a prim says itself would count for more than any variant.
            prim.RemoveProperty("material:binding")
        materials = [k.GetPath() for k in self.stage.Traverse() if k.IsA(UsdShade.Material)]
        for path in materials:
            self.stage.RemovePrim(path)
        return worn

    def _read(self, temporary: Temporary, made: dict[ExportMaterial, Material]) -> None:
        for each, material in made.items():
            use_principled(temporary, material)
            self._surfaces[each] = PreviewSurface(material, self._asset)
            self.notes += self._surfaces[each].notes

    def _asset(self, image: Image, use: TextureUse) -> str:
        """Puts the image among the textures, once, and gives its path on the stage."""
        files = files_of(image, use, self.file.limits, self.file.work)
        key = tuple(files.values())
        if key not in self._assets:
            taken = {Path(each).name.partition(".")[0].lower() for each in self._assets.values()}
            stem = free_id(identifiers([images.stem(image)], "texture")[0].lower(), taken)
            name = f"{stem}{'.<UDIM>' if image.source == 'TILED' else ''}{key[0].suffix}"
            self.textures.mkdir(exist_ok=True)
            for tile, file in files.items():
                shutil.copyfile(file, self.textures / name.replace("<UDIM>", str(tile)))
            self._assets[key] = f"./{self.textures.name}/{name}"
        return self._assets[key]

    def _bind(
        self, worn: dict[Usd.Prim, ExportMaterial], wearings: dict[ExportMaterial, Wearing]
    ) -> None:
        def in_colorway(name: str) -> dict[Usd.Prim, ExportMaterial]:
            return {
                p: wearings[k].in_colorway(name) if k in wearings else k for p, k in worn.items()
            }

        looks = {name: in_colorway(name) for name in self.file.variants}
        if worn not in looks.values():
            looks[free_id(_AS_SHOWN, set(looks), " ")] = worn
        primvars = self._primvars(list(looks.values()))
        bound = [{p: self._material(k, primvars[p]) for p, k in v.items()} for v in looks.values()]
        shown = list(looks.values()).index(worn)
        if not self.file.variants:
            _bind_all(bound[shown])
            return
        variants = self.stage.GetDefaultPrim().GetVariantSets().AddVariantSet(VARIANT_SET)
        names = identifiers(list(looks), "Colorway")
        for name, own, materials in zip(names, looks, bound, strict=True):
            variants.AddVariant(name)
            variants.SetVariantSelection(name)
            with variants.GetVariantEditContext():
                _bind_all(materials)
            if name != own.replace(" ", "_"):
                self.notes.append(f"In USD, colorway '{own}' is called {name}")
        variants.SetVariantSelection(names[shown])

    def _primvars(
        self, looks: Sequence[dict[Usd.Prim, ExportMaterial]]
    ) -> dict[Usd.Prim, Callable[[str], str]]:
        """Where a mesh's textures all lie on one UV map, that becomes `st`: some read no other."""
        used: dict[Usd.Prim, set[str]] = {}
        for prim, each in (pair for look in looks for pair in look.items()):
            mesh = mesh_of(prim)
            found = (_primvar(mesh, name) for name in self._surfaces[each].uv_maps)
            used.setdefault(mesh, set()).update(found)
        for mesh, names in used.items():
            if len(names) == 1 and names != {"st"}:
                _rename_to_st(mesh, *names)
        return {prim: partial(_primvar, mesh_of(prim)) for prim in looks[0]}

    def _material(self, each: ExportMaterial, primvar: Callable[[str], str]) -> UsdShade.Material:
        surface = self._surfaces[each]
        key = each, tuple(map(primvar, surface.uv_maps))
        if key not in self._written:
            place = self.stage.GetDefaultPrim().GetPath().AppendChild("_materials")
            taken = set(UsdGeom.Scope.Define(self.stage, place).GetPrim().GetAllChildrenNames())
            name = free_id(identifiers([each.name], "Material")[0], taken)
            self._written[key] = UsdShade.Material.Define(self.stage, place.AppendChild(name))
            surface.write(self._written[key], primvar)
        return self._written[key]


def _bind_all(materials: dict[Usd.Prim, UsdShade.Material]) -> None:
    for prim, material in materials.items():
        UsdShade.MaterialBindingAPI(prim).Bind(material)


def _primvar(mesh: Usd.Prim, uv_map: str) -> str:
    """Blender calls the map that renders `st`, so that one is not found by its name."""
    names = (str(each.GetPrimvarName()) for each in uv_maps(mesh))
    return next((name for name in names if uv_map and name_key(name) == name_key(uv_map)), "st")


def _rename_to_st(mesh: Usd.Prim, name: str) -> None:
    api = UsdGeom.PrimvarsAPI(mesh)
    source = api.GetPrimvar(name)
    api.RemovePrimvar("st")
    api.CreatePrimvar("st", source.GetTypeName(), source.GetInterpolation()).Set(
        source.ComputeFlattened()
    )
    api.RemovePrimvar(name)
