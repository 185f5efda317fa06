"""Draws the indexed objects with their stacks, lit as Solid mode lights them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple

import bpy
import numpy as np
from bpy.types import Material, NodeSocket, StudioLight
from mathutils import Matrix

from ...color.spaces import LUMINANCE
from ...errors import ColorwayError
from ..data.links import origin
from ..data.saved import live_of
from ..material.colorways import shown_colorway
from ..material.scene_values import value_on
from . import painter, surfaces
from .painter import Shape
from .scene_index import Instance
from .shaders import Uniforms
from .state import state
from .surfaces import Surface
from .views import Showing, View, view_of

_HEAD_ON = 0.85  # How bright a face toward the viewer is. The key light adds the rest.
Fixed = tuple[tuple[str, tuple[float, ...]], ...]  # Uniforms that an object sets.


class Camera(NamedTuple):
    view: Matrix
    projection: Matrix
    light: StudioLight | None = None  # A studio light; None for flat colors.
    cull: bool = False


def draw(
    instances: Sequence[Instance],
    camera: Camera,
    showing: Showing,
    settings: Uniforms,
    surface_of: Callable[[Material], Surface | None] = surfaces.of,
) -> dict[Material, View]:
    """Returns the materials that were drawn with their stacks, and a view of each."""
    groups: dict[tuple[View, Fixed, Material | None], list[Shape]] = {}
    for instance, material, shape in pieces(instances, camera):
        surface = surface_of(material) if material else None
        key: tuple[View, Fixed, Material | None]
        if material and surface:
            surface = (showing.before and surface_of(live_of(material))) or surface
            view = view_of(surface, _colorway(surface, material, instance), showing)
            key = view, _fixed(surface, instance), material
        else:
            key = view_of(surfaces.of_bystander(material), "", Showing()), (), None
        groups.setdefault(key, []).append(shape)
    drawn: dict[Material, View] = {}
    lighting = cache(partial(_lighting, camera.light))

    @cache
    def shared(true_color: bool, cutoff: float, fixed: Fixed) -> painter.Settings:
        own = {"cutoff": (cutoff,), "opacity": (1,), "brightest": (1,), **dict(fixed)}
        return painter.Settings({**lighting(true_color), **own, **settings})

    for (view, fixed, material), shapes in groups.items():
        try:
            own = shared(material is not None, view.cutoff, fixed)
            painter.paint(view, shapes, camera.projection, own)
            if material:
                drawn[material] = view
        except ColorwayError as error:
            state.file.notes[material.session_uid if material else 0] = str(error)
    return drawn


def pieces(
    instances: Sequence[Instance], camera: Camera
) -> Iterator[tuple[Instance, Material | None, Shape]]:
    for instance in instances:
        model_view = camera.view @ instance.matrix
        back: Literal["FRONT", "BACK"] = "FRONT" if instance.matrix.is_negative else "BACK"
        for slot, batch in instance.mesh.batches.items():
            yield (
                instance,
                instance.materials[slot],
                Shape(batch, model_view, back if camera.cull else "NONE"),
            )


def _colorway(surface: Surface, material: Material, instance: Instance) -> str:
    names = list(surface.colorways)
    if len(names) == 1:
        return names[0]
    return shown_colorway(material, instance.obj, instance.random)


def _fixed(surface: Surface, instance: Instance) -> Fixed:
    """The values of the sockets that the object feeds."""

    def value(socket: NodeSocket) -> tuple[float, ...] | None:
        output = origin(socket)
        if instance.random is not None and output and output.identifier == "Random":
            return (instance.random,)
        return value_on(instance.obj, socket)

    found = ((name, value(socket)) for name, socket in surface.linked.items())
    return tuple((name, each) for name, each in found if each is not None)


def studio_light(name: str = "") -> StudioLight:
    studios = [light for light in bpy.context.preferences.studio_lights if light.type == "STUDIO"]
    return next((light for light in studios if light.name == name), studios[0])


def _lighting(studio: StudioLight | None, true_color: bool) -> Uniforms:
    """The diffuse part of a studio light. That is dim, so `true_color` brightens it."""
    if studio is None:
        return {}
    lamps = [(k, lamp) for k, lamp in enumerate(studio.solid_lights) if lamp.use]
    ambient = np.array(studio.light_ambient)
    head_on = ambient.copy()
    for _, lamp in lamps:
        share = max(lamp.direction[2] + lamp.smooth, 0) / (1 + lamp.smooth) ** 2
        head_on += np.array(lamp.diffuse_color) * share
    gain = _HEAD_ON / max(head_on @ LUMINANCE, 0.1) if true_color else 1.0

    def light(color: Iterable[float]) -> tuple[float, ...]:
        # A tinted lamp would misstate the colors that the user is choosing.
        return (np.dot([*color], LUMINANCE) * gain,) * 3 if true_color else tuple(color)

    return {
        "ambient": light(ambient),
        "glossy": (true_color,),
        **{f"direction_{k}": (*lamp.direction, lamp.smooth) for k, lamp in lamps},
        **{f"light_{k}": light(lamp.diffuse_color) for k, lamp in lamps},
    }
