"""Typed access to the properties that `properties` adds to Blender's data-blocks.

Blender makes those classes when the add-on is enabled. These describe them to the type checker.
"""

from typing import TYPE_CHECKING, Protocol, cast

from bpy.types import Image, Material, NodeTree, PropertyGroup, Text

from ...stack.recipe import PerObject

if TYPE_CHECKING:
    from bpy.types import Text, bpy_prop_array, bpy_prop_collection_idprop


class ColorEntry(Protocol):
    color: "bpy_prop_array[float]"  # sRGB values.


class SwatchEntry(ColorEntry, Protocol):
    """Its `color` is the one in the texture."""

    id: int
    name: str
    clicks: str
    paint: int
    softness: float
    locked: bool
    choice: str
    new_name: str  # In the active colorway.
    named: str


class RampEntry(Protocol):
    name: str
    space: str
    data: str


class RampStore(Protocol):
    id_data: NodeTree
    entries: "bpy_prop_collection_idprop[RampEntry]"
    active: int
    shown: int
    loaded: str


class ImageEntry(Protocol):
    name: str
    image: Image | None


class SavedValues(Protocol):
    number: int
    data: str
    images: "bpy_prop_collection_idprop[ImageEntry]"


class LayerData(Protocol):
    method: str
    id: str
    share: str
    tables: "bpy_prop_collection_idprop[ImageEntry]"
    saved: "bpy_prop_collection_idprop[SavedValues]"
    settings: PropertyGroup  # Has a group for each method, with a property for each parameter.


class ColorwayEntry(Protocol):
    name: str
    number: int


class ListData(Protocol):
    colorways: "bpy_prop_collection_idprop[ColorwayEntry]"
    active: int
    current: int
    per_object: PerObject


class MaterialData(Protocol):
    record: NodeTree | None
    holder: Text | None
    animated: Material | None
    live: Material | None
    emission: bool
    sheen: bool
    as_srgb: bool


def layer_data(group: NodeTree) -> LayerData:
    return cast(LayerData, group.colorway)  # type: ignore[attr-defined]


def list_data(record: NodeTree) -> ListData:
    return cast(ListData, record.colorway_list)  # type: ignore[attr-defined]


def material_data(material: Material) -> MaterialData:
    return cast(MaterialData, material.colorway)  # type: ignore[attr-defined]


def live_of(material: Material) -> Material:
    """The material with the stack: this one, unless it is a bake."""
    return material_data(material).live or material
