"""Colors that nodes make, rendered by Cycles for the previews to start from.

Nothing can be rendered while Blender draws. So a preview asks here, and a timer does the work once
the user has paused.
"""

from collections.abc import Hashable
from typing import NamedTuple

import bpy

from ...color.pixels import MemoryPicture
from ...errors import ColorwayError
from ...stack.program import compile_stack
from ..bake.samples import RENDER_SIDE
from ..bake.stand_ins import stand_in_object
from ..data import hooks, images
from ..data.fingerprints import settings_of
from ..data.image_versions import version
from ..data.links import image_of
from ..data.slots import slot_numbers
from ..data.temporary import Temporary
from ..data.uv_faces import Mapping
from ..material.dependence import feeding
from ..material.layer_nodes import LayerNode
from ..material.placement import Placement, placement_of
from ..material.reading import Reading
from ..material.tracing import End, constant, is_layer
from .state import state

_PAUSE = 0.4  # Seconds.


class Rendered(NamedTuple):
    picture: MemoryPicture
    mapping: Mapping
    closest: bool
    extension: str
    is_opacity: bool


def of(reading: Reading) -> tuple[Rendered | None, bool]:
    """The latest render, if the color has one, and whether a newer one is on its way."""
    key = reading.material.session_uid
    was, found = state.pictures.rendered.get(key, (None, None))
    is_due = was != _nodes_key(reading)
    if is_due:
        state.pictures.rendered_due.add(key)
        hooks.after_pause(_when_idle, _PAUSE)
    return found, is_due


def _nodes_key(reading: Reading) -> Hashable:
    """Changes with anything that feeds the stack."""
    parts: list[Hashable] = []
    for end, _ in feeding([End(reading.stack.entry)]):
        node, image = end.socket.node, image_of(end.socket.node)
        stated = [constant(End(socket, end.groups)) for socket in node.inputs if socket.enabled]
        own = repr(LayerNode(node).read().values if is_layer(node) else [*settings_of(node)])
        parts.append((end.socket.identifier, own, *stated, image and version(image)))
    return hash(tuple(parts))


def _when_idle() -> float | None:
    manager = bpy.context.window_manager
    is_busy = any(k.modal_operators or k.screen.is_animation_playing for k in manager.windows)
    if is_busy or bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE"):
        return _PAUSE
    catch_up()
    return None


def catch_up() -> None:
    """Renders all that was asked for."""
    due, state.pictures.rendered_due = state.pictures.rendered_due, set()
    for material in [each for each in bpy.data.materials if each.session_uid in due]:
        try:
            reading = Reading.of(material)
        except ColorwayError:
            continue
        state.pictures.rendered[material.session_uid] = _nodes_key(reading), _render(reading)
        for listener in state.on_render:
            listener(material)


def _render(reading: Reading) -> Rendered | None:
    """None unless one picture on the meshes' own UVs can show the color on all of them."""
    from ..bake.inputs import InputReader
    from ..bake.plan import targets_of
    from ..bake.rendering import OnMesh

    material = reading.material
    off = [layer.changed({"enabled": False}) for layer in reading.stack.read()]
    with Temporary() as temporary:
        wearers = [k for k in bpy.data.objects if k.type == "MESH" and slot_numbers(k, material)]
        try:
            objects = wearers or [stand_in_object(temporary, material)]
            targets = targets_of(reading, ["color"], objects, {"": off}, InputReader())
            if len({id(target.inputs[0].rendering) for target in targets}) != 1:
                return None
            input = targets[0].inputs[0]
            needs_layout = isinstance(input.rendering, OnMesh) and input.rendering.needs_layout
            if needs_layout or list(input.tiles) != [images.FIRST_TILE]:
                return None
            pixels = input.source(images.FIRST_TILE, 2 * RENDER_SIDE, compile_stack([])).pixels
        except ColorwayError:
            return None
    like = input.like
    placement = input.place or (placement_of(like.inputs["Vector"]) if like else Placement())
    if placement is None or placement.mapping is None or (like and like.projection != "FLAT"):
        return None
    sampling = (like.interpolation == "Closest", like.extension) if like else (False, "EXTEND")
    return Rendered(
        MemoryPicture(material.name, pixels), placement.mapping, *sampling, input.is_opacity
    )


def stop() -> None:
    hooks.cancel(_when_idle)
