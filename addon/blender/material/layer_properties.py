"""The part of a layer's values that is no socket: the properties of its group."""

from typing import Any

from bpy.types import Node, NodeTree, PropertyGroup

from ...color.colors import WHITE
from ...color.ramp import Ramp
from ...stack import params as kinds
from ...stack.params import Param
from ..data.changes import set_changed
from ..data.images import BlenderPicture, as_image
from ..data.saved import RampStore
from . import ramp_widgets, swatch_notes, swatch_records


def read_setting(node: Node, settings: PropertyGroup, param: Param) -> object:
    """A number, a color or a swatch still lacks what its sockets hold."""
    name = param.name
    if param.default is None and not getattr(settings, f"use_{name}", True):
        return None
    if name == "enabled":
        return not node.mute
    if isinstance(param, kinds.Number | kinds.ColorSocket):
        return WHITE  # Any value will do.
    stored = getattr(settings, name)
    match param:
        case kinds.ColorList():
            colors = swatch_records.read_colors(stored)
            return colors if len(colors) >= param.fewest else param.default
        case kinds.Swaps():
            return swatch_records.read_records(stored)
        case kinds.Gradient() | kinds.Gradients():
            ramps = ramp_widgets.read(stored.id_data, name, stored)
            return (ramps or (Ramp(),))[0] if isinstance(param, kinds.Gradient) else ramps
        case kinds.Map():
            return stored and BlenderPicture(stored)
        case kinds.Choices():
            return tuple(each for each in param.options if each in stored)
        case kinds.Span():
            return tuple(sorted(stored))
    return stored


def write_setting(node: Node, settings: PropertyGroup, param: Param, value: Any) -> None:
    name = param.name
    if hasattr(settings, f"use_{name}"):
        set_changed(settings, f"use_{name}", value is not None)
    match param:
        case kinds.Toggle() if name == "enabled":
            set_changed(node, "mute", not value)
        case kinds.Map():
            set_changed(settings, name, value and as_image(value))
        case kinds.Gradient() | kinds.Gradients():
            _write_ramps(name, getattr(settings, name), value)
        case kinds.Swaps():
            assert isinstance(settings.id_data, NodeTree)
            swatch_records.write_records(getattr(settings, name), value)
            swatch_notes.spend_ids(settings.id_data, value)
        case _ if value is None or isinstance(param, kinds.Number | kinds.ColorSocket):
            pass
        case kinds.ColorList():
            swatch_records.write_palette(getattr(settings, name), value)
        case _:
            set_changed(settings, name, set(value) if isinstance(param, kinds.Choices) else value)


def _write_ramps(name: str, store: RampStore, value: Ramp | tuple[Ramp, ...] | None) -> None:
    now = ramp_widgets.read(store.id_data, name, store)
    # An optional ramp that is off keeps its stops, ready to be turned on.
    ramps = (value,) if isinstance(value, Ramp) else value or now or (Ramp(),)
    if ramps != now:
        ramp_widgets.write(store.id_data, name, store, ramps)
