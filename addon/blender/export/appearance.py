"""Decides which material each object gets in an exported file. Every export goes by this.

An object goes out in what it wears: a live material in the colorway that it shows, and a bake as it
is now, with the user's edits. Nothing in the scene is changed here.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from bpy.types import Material, Object

from ...errors import ColorwayError
from ...stack.recipe import UNNAMED
from ..bake.inputs import InputReader
from ..bake.ownership import Role
from ..bake.plain_materials import material_name
from ..bake.plan import variants_of
from ..bake.portable import is_portable
from ..bake.variants import Target, Variant
from ..data.saved import live_of
from ..material.colorways import Colorways
from ..material.reading import Reading
from ..material.sources import ColorSource, VertexColors
from ..material.stack import has_layers
from . import own_variants
from .shared_work import SharedWork


@dataclass(frozen=True)
class ExportMaterial:
    """A material of the exported file, before it is made."""

    base: Material | Variant  # A material as it is, or one that is baked for the export.
    colors: Variant | None = None  # Another colorway, whose colors replace those of a worn bake.
    target: Target | None = None  # Tells apart the wearers of one bake whose colorways differ.

    @property
    def variants(self) -> list[Variant]:
        return [each for each in (self.base, self.colors) if isinstance(each, Variant)]

    @property
    def name(self) -> str:
        named = self.colors or self.base
        if isinstance(named, Material):
            return named.name
        source: Material = named.target.material
        return material_name(named) if has_layers(source) else source.name


@dataclass(frozen=True)
class Wearing:
    """A material on those objects that look alike in it."""

    material: Material  # As it is in their slots.
    objects: tuple[Object, ...]
    shown: ExportMaterial
    colorways: dict[str, ExportMaterial] = field(default_factory=dict)

    def in_colorway(self, name: str | None) -> ExportMaterial:
        """A material that lacks the colorway stays as it shows."""
        return self.colorways.get(name or "", self.shown)


def wearers(objects: Sequence[Object]) -> dict[Material, list[Object]]:
    """By the materials in the slots: a bake does not stand for its live material here."""
    found: dict[Material, list[Object]] = {}
    for obj in objects:
        for material in dict.fromkeys(k.material for k in obj.material_slots if k.material):
            found.setdefault(material, []).append(obj)
    return found


def is_recolored(material: Material) -> bool:
    """Whether it has layers or is a bake."""
    return has_layers(material) or live_of(material) != material


def needs_bake(material: Material) -> bool:
    return has_layers(material) or not is_portable(material)


def source_of(material: Material) -> ColorSource | None:
    """None for a material in which no color can be found."""
    try:
        return Reading.of(material).source()
    except ColorwayError:
        return None


def has_vertex_colors(material: Material) -> bool:
    return isinstance(source_of(material), VertexColors)


class Appearance:
    """Materials that `to_bake` does not pick are left alone, but for a bake's other colorways.

    With `for_blender`, the export is one of Blender's own. It has no colorways, and a material that
    cannot be baked must not stop it.
    """

    def __init__(
        self,
        objects: Sequence[Object],
        to_bake: Callable[[Material], bool],
        for_blender: bool,
        work: SharedWork | None = None,
    ) -> None:
        self.objects, self._to_bake, self._for_blender = objects, to_bake, for_blender
        self.notes: list[str] = []
        self._work, self._wearers = work, wearers(objects)
        self._by_live: dict[Material, list[Material]] = {}  # Each with its bakes, as they are worn.
        for material in self._wearers:
            self._by_live.setdefault(live_of(material), []).append(material)
        self._reader = work.reader() if work else InputReader()
        self._planned: dict[Material, list[Variant]] = {}
        self.wearings = [each for material in self._wearers for each in self._wearings(material)]
        # For each mesh's own glTF variants: what goes in place of the materials that they name.
        self.in_own_variants = {
            (obj, material): found
            for obj in objects
            for material in own_variants.materials(obj)
            if (found := self._in_own_variant(obj, material))
        }

    @property
    def variants(self) -> list[Variant]:
        """All that has to be baked."""
        worn = (k for each in self.wearings for k in (each.shown, *each.colorways.values()))
        needed = (*worn, *self.in_own_variants.values())
        return list(dict.fromkeys(variant for each in needed for variant in each.variants))

    def _wearings(self, material: Material) -> Iterator[Wearing]:
        objects, live = self._wearers[material], live_of(material)
        own = self._variants(material) if self._to_bake(material) else []
        has_others = live != material and Colorways.of(live) and not self._for_blender
        others = self._variants(live) if has_others and has_layers(live) else []
        groups: dict[tuple[Variant | None, Target | None], list[Object]] = {}
        for obj in objects:
            other = _shown_on(others, obj)
            groups.setdefault((_shown_on(own, obj), other.target if other else None), []).append(
                obj
            )
        for (variant, target), group in groups.items():
            shown = ExportMaterial(variant or material, None, target)
            if target:
                yield Wearing(material, tuple(group), shown, _on_bake(material, shown, others))
            elif variant:
                alike = (k for k in own if k.target is variant.target and k.colorway != UNNAMED)
                colorways = {each.colorway: ExportMaterial(each) for each in alike}
                yield Wearing(material, tuple(group), shown, colorways)

    def _variants(self, material: Material) -> list[Variant]:
        if material not in self._planned:
            self._planned[material] = self._plan(material)
        return self._planned[material]

    def _plan(self, material: Material) -> list[Variant]:
        every_colorway = not self._for_blender
        worn = self._by_live.get(material) if every_colorway else None
        worn = worn or [material] * (material in self._wearers)
        users = list(dict.fromkeys(obj for each in worn for obj in self._wearers[each]))
        users = users or [obj for obj in self.objects if material in own_variants.materials(obj)]
        try:
            if self._work:
                return self._work.variants(material, users, self._reader)
            return variants_of(material, users, every_colorway, self._reader, always=True)
        except ColorwayError as error:
            if has_layers(material) and not self._for_blender:
                raise
            how = "without its layers" if has_layers(material) else "as it is, and may lose color"
            self.notes.append(f"'{material.name}' is exported {how}: {error}")
            return []

    def _in_own_variant(self, obj: Object, material: Material) -> ExportMaterial | None:
        # One that is not on the model has no faces to be baked on, so it is baked only for layers.
        is_worn = obj in self._wearers.get(material, ())
        if not has_layers(material) and not (is_worn and self._to_bake(material)):
            return None
        variants = self._variants(material)
        variant = _shown_on(variants, obj) or next(iter(variants), None)
        is_in_use = material in self._by_live
        if variant and variant.layers and is_in_use and not self._for_blender:
            # Its recolors are in the file already, so the variant keeps the look that it came with.
            muted = tuple(layer.changed({"enabled": False}) for layer in variant.layers)
            variant = replace(variant, colorway="Original", layers=muted, shown_on=())
        return ExportMaterial(variant) if variant else None


def _shown_on(variants: Sequence[Variant], obj: Object) -> Variant | None:
    return next((variant for variant in variants if obj in variant.shown_on), None)


def _on_bake(
    bake: Material, shown: ExportMaterial, variants: Sequence[Variant]
) -> dict[str, ExportMaterial]:
    """A worn bake stands for its own colorway, and the others are it with their colors."""
    own = Role.read(bake).colorway if "colorway_variant" in bake else None
    return {
        each.colorway: shown if each.colorway == own else ExportMaterial(shown.base, each)
        for each in variants
        if each.target is shown.target
    }
