"""Replaces the live materials on a USD stage that Blender has filled.

USD has no hook before the export. So the recolored objects are exported once more, wearing bakes,
and the stage takes its materials, textures and new UV maps from that.
"""

import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Context, Depsgraph, Material, Object, UIPopupMenu
from pxr import Sdf, Usd, UsdGeom, UsdShade

from ...errors import ColorwayError
from ...files.output import Outputs
from ...files.recipes import free_id
from ..bake.uv_layout import is_bake_map
from ..data import images
from ..data.changes import is_quiet
from ..data.operators import run_operator
from ..data.temporary import Temporary, object_mode
from . import shader_edits
from .appearance import wearers
from .plain_export import is_hard_to_export, put_on_bakes

# While the second export runs: where its hook leaves the path of each material.
_second: list[dict[Material, str]] = []


@dataclass(frozen=True)
class Binding:
    """A mesh or some of its faces, and the material that they have on the stage."""

    prim: Usd.Prim
    path: Sdf.Path
    material: Material
    obj: Object | None  # None for what no object has a name like, such as an instance.


def finish(stage: Usd.Stage, graph: Depsgraph, written: dict[str, Material]) -> None:
    if _second:
        _second[0].update({material: path for path, material in written.items()})
        return
    if is_quiet():  # It is Export Model, which writes the materials itself.
        return
    # A failed export may have left paths of its own.
    on_stage = {path: each for path, each in written.items() if stage.GetPrimAtPath(path)}
    if live := {path: each for path, each in on_stage.items() if is_hard_to_export(each)}:
        try:
            notes = _replace(stage, graph, live)
        except ColorwayError as error:
            notes = [f"All materials are exported without their layers: {error}"]
        _tell(notes)


def _replace(stage: Usd.Stage, graph: Depsgraph, live: dict[str, Material]) -> list[str]:
    everything = list(dict.fromkeys(each.object.original for each in graph.object_instances))
    users = wearers(everything)
    bindings = list(_bindings(stage, live, users))
    objects = list(
        {k: 0 for b in bindings for k in ([b.obj] if b.obj else users.get(b.material, ()))}
    )
    notes = [
        f"'{each.name}' is set by geometry nodes and is exported without its layers"
        for each in dict.fromkeys(live.values())
        if each not in users
    ]
    with Temporary() as temporary:
        temporary.enter_context(object_mode())
        appearance, made = put_on_bakes(temporary, objects, with_modifiers=True)
        if not made:
            return notes + appearance.notes
        for material in made.values():
            shader_edits.use_principled(temporary, material)
        second, paths = _export_again(temporary, objects, graph, bindings)
        worn = {
            (obj, each.material): paths.get(made[each.shown])
            for each in appearance.wearings
            for obj in (None, *each.objects)
        }
        _rebind(
            stage, second, {k: path for k in bindings if (path := worn.get((k.obj, k.material)))}
        )
        notes += _copy_new_maps(second, bindings)
        del second  # Windows cannot remove a file that is open.
    return notes + appearance.notes


def name_key(name: str) -> str:
    """USD replaces some characters of a name, and which depends on the export's options."""
    return re.sub(r"[^A-Za-z0-9]", "", name)


def mesh_of(prim: Usd.Prim) -> Usd.Prim:
    return prim.GetParent() if prim.IsA(UsdGeom.Subset) else prim


def _object_names(prim: Usd.Prim) -> list[str]:
    """The likelier first. A mesh is below its object, unless the export has merged the two."""
    mesh = mesh_of(prim)
    owners = [mesh] if UsdGeom.Xformable(mesh).GetOrderedXformOps() else [mesh.GetParent(), mesh]
    exact = (each.GetAttribute("userProperties:blender:object_name") for each in (mesh, *owners))
    return [each.Get() for each in exact if each] or [each.GetName() for each in owners]


def _bindings(
    stage: Usd.Stage, live: dict[str, Material], users: dict[Material, list[Object]]
) -> Iterator[Binding]:
    by_name = {
        (material, key(obj.name)): obj
        for key in (name_key, str)
        for material in live.values()
        for obj in users.get(material, ())
    }
    for prim in stage.TraverseAll():
        path = UsdShade.MaterialBindingAPI(prim).GetDirectBinding().GetMaterialPath()
        if material := live.get(str(path)):
            keys = ((material, k) for name in _object_names(prim) for k in (name, name_key(name)))
            obj = next((by_name[key] for key in keys if key in by_name), None)
            yield Binding(prim, path, material, obj)


def _export_again(
    temporary: Temporary, objects: list[Object], graph: Depsgraph, bindings: list[Binding]
) -> tuple[Usd.Stage, dict[Material, str]]:
    """Hooks are not told the export's options, so those that matter are read off the stage."""
    meshes = [UsdGeom.Mesh(mesh_of(each.prim)) for each in bindings]
    meshes = [mesh for mesh in meshes if mesh]
    time = Usd.TimeCode.EarliestTime()
    materials = [UsdShade.Material(k.prim.GetStage().GetPrimAtPath(k.path)) for k in bindings]
    subdivided = any(mesh.GetSubdivisionSchemeAttr().Get() != "none" for mesh in meshes)
    maps = [k for mesh in meshes for k in uv_maps(mesh.GetPrim())]
    file = temporary.folder() / "baked.usdc"
    _second.append({})
    try:
        run_operator(
            bpy.ops.wm.usd_export,
            "the bakes cannot be exported",
            filepath=str(file),
            collection=temporary.collection(objects).name,
            evaluation_mode=graph.mode,
            export_subdivision="BEST_MATCH" if subdivided else "TESSELLATE",
            triangulate_meshes=all(
                set(k.GetFaceVertexCountsAttr().Get(time)) <= {3} for k in meshes
            ),
            rename_uvmaps=not maps or any(each.GetPrimvarName() == "st" for each in maps),
            generate_materialx_network=any(k.GetSurfaceOutput("mtlx") for k in materials),
            convert_world_material=False,
        )
    finally:
        paths = _second.pop()
    return Usd.Stage.Open(str(file)), paths


def uv_maps(mesh: Usd.Prim) -> list[UsdGeom.Primvar]:
    primvars = UsdGeom.PrimvarsAPI(mesh).GetPrimvars()
    return [each for each in primvars if each.GetTypeName() == Sdf.ValueTypeNames.TexCoord2fArray]


def _rebind(stage: Usd.Stage, second: Usd.Stage, wanted: dict[Binding, str]) -> None:
    """A material's first look takes its place. Other objects' looks go beside it."""
    places: dict[tuple[Sdf.Path, str], Sdf.Path] = {}
    layer = stage.GetRootLayer()
    with Outputs(images.files_in_use()) as outputs:
        for source in dict.fromkeys(wanted.values()):
            _move_textures(second.GetPrimAtPath(source), Path(layer.realPath).parent, outputs)
    for binding, source in wanted.items():
        if (binding.path, source) not in places:
            place = binding.path
            if place in places.values():
                taken = set(stage.GetPrimAtPath(place).GetParent().GetAllChildrenNames())
                place = place.ReplaceName(free_id(place.name, taken))
            Sdf.CopySpec(second.GetRootLayer(), source, layer, place)
            places[binding.path, source] = place
        material = UsdShade.Material(stage.GetPrimAtPath(places[binding.path, source]))
        UsdShade.MaterialBindingAPI(binding.prim).Bind(material)


def _move_textures(material: Usd.Prim, folder: Path, outputs: Outputs) -> None:
    """Into `textures` beside the stage, where Blender puts its own. No other file is replaced."""
    start = Path(material.GetStage().GetRootLayer().realPath).parent
    for attribute in (k for prim in Usd.PrimRange(material) for k in prim.GetAttributes()):
        if not isinstance(asset := attribute.Get(), Sdf.AssetPath) or not asset.path:
            continue
        source = start / asset.path
        pattern = re.compile(re.escape(source.name).replace("<UDIM>", r"\d{4}"))
        files = {
            k.name: k.read_bytes() for k in source.parent.glob("*") if pattern.fullmatch(k.name)
        }
        there = {name: folder / "textures" / name for name in files}
        is_taken = any(k.exists() and k.read_bytes() != files[name] for name, k in there.items())
        mark = f"{zlib.crc32(b''.join(files.values())):08x}_" if is_taken else ""
        for name, data in files.items():
            if not (path := there[name].with_name(mark + name)).exists():
                outputs.write(path, data)
        attribute.Set(Sdf.AssetPath(f"./textures/{mark}{source.name}"))


def _copy_new_maps(second: Usd.Stage, bindings: list[Binding]) -> list[str]:
    """The UV maps that were made for the bake. Returns notes."""
    meshes = (prim for prim in second.Traverse() if prim.IsA(UsdGeom.Mesh))
    sources = {_object_names(prim)[0]: prim for prim in meshes}
    time, notes = Usd.TimeCode.EarliestTime(), []
    for binding in bindings:
        mesh = mesh_of(binding.prim)
        if not binding.obj or not (source := sources.get(binding.obj.name)):
            continue
        layers = getattr(binding.obj.data, "uv_layers", ())
        if not any(is_bake_map(layer.name) for layer in layers):
            continue
        corners = (UsdGeom.Mesh(k).GetFaceVertexIndicesAttr().Get(time) for k in (mesh, source))
        if next(corners) != next(corners):
            notes.append(f"The new UV map of '{binding.obj.name}' does not fit; press Bake first")
            continue
        for each in uv_maps(source):
            api, name = UsdGeom.PrimvarsAPI(mesh), each.GetPrimvarName()
            copy = api.CreatePrimvar(name, each.GetTypeName(), each.GetInterpolation())
            copy.GetAttr().Clear()
            copy.Set(each.ComputeFlattened(time))
    return notes


def _tell(notes: list[str]) -> None:
    """Hooks cannot report."""
    notes = list(dict.fromkeys(notes))

    def draw(menu: UIPopupMenu, _: Context) -> None:
        assert menu.layout
        for note in notes:
            menu.layout.label(text=note)

    for note in notes:
        print(f"Colorway: {note}", file=sys.stderr)
    if notes and not bpy.app.background:
        manager = bpy.context.window_manager
        with bpy.context.temp_override(window=manager.windows[0]):
            manager.popup_menu(draw, title="Colorway", icon="ERROR")
