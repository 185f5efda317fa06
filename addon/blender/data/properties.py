"""The data that we keep on Blender's data-blocks. Every name here is part of the saved format."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import bpy
from bpy import props
from bpy.types import Context, Material, NodeTree, PropertyGroup

from ...methods.registry import METHODS
from ...paints.likeness import SOFTNESS
from ...stack import params as kinds
from ...stack.method import Method
from ...stack.params import Param
from .changes import is_quiet, listeners
from .holders import held

_classes: list[type] = []
_ATTACHED = (NodeTree, "colorway"), (NodeTree, "colorway_list"), (Material, "colorway")
_SPELLINGS = {"srgb": "sRGB", "oklab": "OKLab", "hsv": "HSV"}


def _edited(self: PropertyGroup, context: Context) -> None:
    if not is_quiet():
        for listener in listeners:
            listener(self.id_data)


def _setting(make: Callable[..., object], name: str, tip: str, **more: object) -> object:
    # Not animatable: what is built from these would not follow keyframes in a render.
    return make(name=name, description=tip, update=_edited, **{"options": set(), **more})


def _live(self: PropertyGroup) -> Material | None:
    """What a baked material was made from. It has no holder yet while it is made or exported."""
    return held(self.get("live") or self.get("holder"))


def _set_live(self: PropertyGroup, live: Material | None) -> None:
    self.property_unset("holder")
    self.pop("live", None)  # In older files an empty group may stand for None, and keeps its type.
    self["live"] = live


def option_label(option: str) -> str:
    return _SPELLINGS.get(option, option.replace("_", " ").title())


def _options(options: tuple[str, ...], tip: str) -> list[tuple[str, str, str, int]]:
    # Files store the number. Taken from the name, it survives options being added or reordered.
    return [(each, option_label(each), tip, zlib.crc32(each.encode()) & 0xFFFF) for each in options]


def _group(name: str, /, **fields: object) -> type[PropertyGroup]:
    made = type(f"Colorway{name}", (PropertyGroup,), {"__annotations__": fields})
    bpy.utils.register_class(made)
    _classes.append(made)
    return made


class _Entries(NamedTuple):
    color: type[PropertyGroup]
    swatch: type[PropertyGroup]
    ramps: type[PropertyGroup]


def _fields(param: Param, entries: _Entries) -> dict[str, object]:
    """The properties that hold what a parameter's sockets do not."""
    name, label, tip, default = param.name, param.label, param.tip, param.default
    found: dict[str, object] = {}
    if default is None and not isinstance(param, kinds.Map):
        found[f"use_{name}"] = _setting(props.BoolProperty, label, tip)
    match param:
        case kinds.Count():
            limits = {"min": param.low, "max": param.high}
            found[name] = _setting(props.IntProperty, label, tip, default=default, **limits)
        case kinds.Span():
            found[name] = _setting(props.IntVectorProperty, label, tip, size=2, min=0, max=65535)
        case kinds.Toggle() if name != "enabled":
            found[name] = _setting(props.BoolProperty, label, tip, default=default)
        case kinds.Choice():
            items = _options(param.options, tip)
            found[name] = _setting(props.EnumProperty, label, tip, items=items, default=default)
        case kinds.Choices():
            flags = [(each, option_label(each), tip) for each in param.options]
            found[name] = _setting(
                props.EnumProperty, label, tip, items=flags, options={"ENUM_FLAG"}
            )
        case kinds.Text():
            found[name] = _setting(props.StringProperty, label, tip, default=default)
        case kinds.Map():
            found[name] = _setting(props.PointerProperty, label, tip, type=bpy.types.Image)
        case kinds.ColorList():
            found[name] = props.CollectionProperty(type=entries.color)
        case kinds.Swaps():
            found[name] = props.CollectionProperty(type=entries.swatch)
        case kinds.Gradient() | kinds.Gradients():
            found[name] = props.PointerProperty(type=entries.ramps)
    return found


def _method_group(method: Method, entries: _Entries) -> object:
    fields = {k: v for p in method.params.values() for k, v in _fields(p, entries).items()}
    return props.PointerProperty(type=_group(f"Settings_{method.id}", **fields))


def _color() -> object:
    # As sRGB values, so that it means the same in every working space.
    how = {"subtype": "COLOR_GAMMA", "size": 4, "soft_min": 0, "soft_max": 1, "default": (1,) * 4}
    return _setting(props.FloatVectorProperty, "Color", "A swatch", **how)


def _swatch_group() -> type[PropertyGroup]:
    tip = "How wide a range of shades the paint takes"
    factor = {"min": 0, "max": 1, "subtype": "FACTOR", "default": SOFTNESS}
    return _group(
        "Swatch",
        color=_color(),
        id=props.IntProperty(),
        name=_setting(props.StringProperty, "Name", "The swatch's name"),
        clicks=props.StringProperty(),  # As JSON. Empty for a paint.
        paint=props.IntProperty(default=-1),
        softness=_setting(props.FloatProperty, "Softness", tip, **factor),
        locked=_setting(props.BoolProperty, "Lock", "Keep this color in generated colorways"),
        choice=props.StringProperty(),  # What Generate may make of it, as JSON.
        named=props.StringProperty(),  # The color that `new_name` is the name of, as JSON.
        new_name=_setting(props.StringProperty, "Color Name", "The new color's name in a palette"),
    )


def _settings_by_method() -> dict[str, object]:
    tip = "Where the stops are mixed. OKLab is even to the eye; the widget always shows Linear"
    ramp = _group(
        "Ramp",
        name=_setting(props.StringProperty, "Name", "The gradient's name"),
        space=_setting(
            props.EnumProperty, "Blend In", tip, items=_options(("linear", "srgb", "oklab"), tip)
        ),
        data=props.StringProperty(),
    )
    ramps = _group(
        "Ramps",
        entries=props.CollectionProperty(type=ramp),
        active=_setting(props.IntProperty, "Gradient", "The gradient to edit", min=0),
        shown=props.IntProperty(),  # The entry that the widget holds.
        loaded=props.StringProperty(),  # What the widget looked like when it was filled.
    )
    entries = _Entries(_group("Color", color=_color()), _swatch_group(), ramps)
    return {id: _method_group(method, entries) for id, method in METHODS.items()}


def is_registered() -> bool:
    return bool(_classes)


def register() -> None:
    image = _group("Image", image=props.PointerProperty(type=bpy.types.Image))
    saved = _group(
        "SavedValues",
        number=props.IntProperty(),
        data=props.StringProperty(),
        images=props.CollectionProperty(type=image),
    )
    layer = _group(
        "Layer",
        method=props.StringProperty(),
        id=props.StringProperty(),
        share=props.StringProperty(),  # Equal in layers that are edited as one.
        tables=props.CollectionProperty(type=image),
        saved=props.CollectionProperty(type=saved),  # Its values in each colorway.
        settings=props.PointerProperty(type=_group("Settings", **_settings_by_method())),
    )
    colorway = _group(
        "Colorway",
        name=_setting(props.StringProperty, "Name", "The colorway's name"),
        number=props.IntProperty(),  # Stays when the list is reordered; objects refer to it.
    )
    tip = "Which colorway each object shows"
    record = _group(
        "Record",
        colorways=props.CollectionProperty(type=colorway),
        active=_setting(
            props.IntProperty, "Colorway", "The colorway that is shown and edited", min=0
        ),
        current=props.IntProperty(),  # The number of the colorway that the sockets hold.
        per_object=_setting(props.EnumProperty, "Objects Show", tip, items=_PER_OBJECT),
    )
    material = _group(
        "Material",
        record=props.PointerProperty(type=bpy.types.NodeTree),
        holder=props.PointerProperty(type=bpy.types.Text),
        animated=props.PointerProperty(type=bpy.types.Material),  # See `holders.keep_animated`.
        emission=_setting(
            props.BoolProperty, "Recolor Emission", "Recolor the emission too", default=True
        ),
        sheen=_setting(
            props.BoolProperty,
            "Recolor Sheen and Specular",
            "Recolor the sheen and specular tints too",
            default=True,
        ),
        as_srgb=_setting(
            props.BoolProperty,
            "Read as sRGB",
            "Take an 8-bit image's values as they are stored, whatever its color space. "
            "Index, zone and channel textures need this",
            default=True,
        ),
    )
    setattr(material, "live", property(_live, _set_live))  # noqa: B010
    for (owner, name), group in zip(_ATTACHED, (layer, record, material), strict=True):
        setattr(owner, name, props.PointerProperty(type=group))


_PER_OBJECT = [
    ("off", "Active", "All objects show the active colorway", 0),
    ("assigned", "Assigned", "Each object shows the colorway that was assigned to it", 1),
    ("random", "Random", "Each object and instance shows a colorway by chance", 2),
]


def unregister() -> None:
    for owner, name in _ATTACHED:
        delattr(owner, name)
    while _classes:
        bpy.utils.unregister_class(_classes.pop())
