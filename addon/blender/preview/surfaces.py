"""What the previews draw of a material, taken from its reading once for each edit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import bpy
import numpy as np
from bpy.types import Image, Material, NodeSocket, ShaderNodeAttribute
from numpy.typing import NDArray

from ...color.pixels import MemoryPicture
from ...errors import ColorwayError
from ...stack.method import Layer
from ...stack.program import prefix
from ...stack.socket_values import with_sockets
from ..data import images, owned, working_space
from ..data.links import origin
from ..data.saved import live_of, material_data
from ..data.uv_faces import Mapping
from ..live.dragging import Drag
from ..material.colorways import Colorways, stacks_of
from ..material.dependence import dependence_of
from ..material.layer_nodes import LayerNode
from ..material.reading import Reading
from ..material.shading import opacity_layer
from ..material.sources import Flat, Texture, VertexColors
from ..material.stack import has_layers
from ..material.tracing import End, constant
from . import rendered
from .own_finish import UNMOVED, Rows, ShownInput, shown_finish
from .state import state

if TYPE_CHECKING:
    from .views import Showing, View

MOST_ATTRIBUTES = 4  # Numbers that a material can read from a mesh: they travel as one vector.
_LOW_CUTOFF = 0.1  # Solid mode's own.
_NO_MATERIAL = (0.8, 0.8, 0.8, 1.0)
_ROUGH = "The preview leaves out some of this material's nodes; Material Preview shows them all"
_UNSEEN = "This color is made by nodes; see it in Material Preview"


class MeshInputs(NamedTuple):
    """What a material reads from a mesh."""

    uv_map: str = ""
    colors: str | None = None  # A color attribute; empty for the one that renders.
    by_face: tuple[str, ...] = ()  # Attributes that hold a number.


ByFace = tuple[tuple[str, int], ...]  # Uniforms, and which of those attributes replaces each.


@dataclass(frozen=True)
class Start:
    """The color that enters a stack."""

    image: Image | None = None
    factor: tuple[float, ...] = (1.0, 1.0, 1.0)
    mapping: Rows = UNMOVED
    closest: bool = False
    extension: str = "REPEAT"
    layout: MeshInputs = field(default_factory=MeshInputs)
    is_converted: bool = False  # See `Texture`.
    picture: MemoryPicture | None = None  # In place of an image: what Cycles made of the nodes.
    is_opacity: bool = False  # That picture's alpha is the material's.
    finish: tuple[ShownInput, ...] = ()  # Empty where the preview shows no gloss.
    note: str = ""  # Where this is only roughly what a render shows.


@dataclass(frozen=True)
class Surface:
    start: Start
    colorways: dict[str, list[Layer]] = field(default_factory=dict)  # Those that objects can show.
    active: str = ""
    marks: tuple[tuple[int, str], ...] = ()
    cutoff: float = 0.0  # Where alpha is less, the model has holes.
    after: tuple[Layer, ...] = ()  # What the material does to the stack's color and alpha.
    linked: dict[str, NodeSocket] = field(default_factory=dict)  # Sockets that the scene feeds.
    by_face: ByFace = ()
    views: dict[tuple[str, "Showing"], "View"] = field(default_factory=dict, compare=False)
    # By a layer's position: the sockets that were dragged since the active colorway was read.
    moved: dict[int, dict[str, object]] = field(default_factory=dict)

    def layers(self, colorway: str) -> list[Layer]:
        moved = self.moved if colorway == self.active else {}
        read = enumerate(self.colorways.get(colorway, []))
        return [with_sockets(layer, moved[k]) if k in moved else layer for k, layer in read]


def of(material: Material, reread: bool = False) -> Surface | None:
    """None for a material that is none of our business, or cannot be shown."""
    key, known = material.session_uid, state.file
    if reread or key not in known.surfaces:
        try:
            surface = read(material)
            known.notes[key] = surface.start.note if surface else ""
        except ColorwayError as error:
            surface, known.notes[key] = None, str(error)
        if key not in known.surfaces or known.surfaces[key] != surface:
            known.surfaces[key] = surface
        elif kept := known.surfaces[key]:
            for view in kept.views.values():
                view.bindings.clear()  # Its images may have changed.
        known.lists[key] = _list_of(material)
    return known.surfaces[key]


def of_bystander(material: Material | None) -> Surface:
    """For a material with no stack, which is drawn beside one that has or behind its holes."""
    key = material.session_uid if material else 0
    if key not in state.file.bystanders:
        color = working_space.read_color(material.diffuse_color if material else _NO_MATERIAL)
        surface = Surface(Start(factor=color[:3]))
        with suppress(ColorwayError):
            # Solid mode shows the viewport color of a material that has no texture.
            if material and not isinstance((reading := Reading.of(material)).source(), Flat):
                surface = _surface(reading, False, renders=False)
        state.file.bystanders[key] = surface
    return state.file.bystanders[key]


def any_stack() -> bool:
    """Quick, however many materials and objects there are."""
    return any(owned.kind(tree) == owned.LAYER for tree in bpy.data.node_groups)


def mark_of(layer: LayerNode) -> tuple[int, str]:
    """Names a layer, and those in other materials that share its edits."""
    return layer.tree.session_uid, layer.data.share


def read(material: Material, every_colorway: bool = False) -> Surface | None:
    if live_of(material) == material and not has_layers(material):
        return None
    return _surface(Reading.of(material), every_colorway)


def _surface(reading: Reading, every_colorway: bool, renders: bool = True) -> Surface:
    start, stack = start_of(reading, renders), reading.stack
    lists = Colorways.of(reading.material)
    each_own = every_colorway or bool(lists and lists.data.per_object != "off")
    colorways = stacks_of(stack.material, stack.layers) if each_own else {"": stack.read()}
    layers = [layer for each in colorways.values() for layer in each if layer.enabled]
    faces = {name: each for name, k in reading.linked.items() if (each := _face_attribute(k))}
    attributes = tuple(dict.fromkeys(faces.values()))[:MOST_ATTRIBUTES]
    by_face = tuple((name, attributes.index(k)) for name, k in faces.items() if k in attributes)
    start = replace(
        start,
        closest=start.closest or (bool(layers) and layers[0].method.reads_codes),
        layout=start.layout._replace(by_face=attributes),
        factor=_velvet(reading, layers) or start.factor,
        finish=shown_finish(reading, start.layout.uv_map, start.mapping),
        note=start.note or ("" if _is_whole(reading, by_face) else _ROUGH),
    )
    cutoff, opacity = _holes(reading, start, any(layer.changes_alpha for layer in layers))
    return Surface(
        start,
        colorways,
        lists.active_name if lists and each_own else "",
        tuple(map(mark_of, stack.layers)),
        cutoff,
        (*(reading.shading or ()), *opacity),
        reading.linked,
        by_face,
    )


def _velvet(reading: Reading, layers: Sequence[Layer]) -> tuple[float, ...] | None:
    """The preview has no sheen, so a black velvet is shown in the color of its swatch."""
    leaders = layers[0].prepared().get("leaders") if layers else None
    return (
        reading.velvet_color[:3] if leaders and leaders.is_whole and reading.velvet_color else None
    )


def _is_whole(reading: Reading, by_face: ByFace) -> bool:
    """Whether the preview has all that the material does to its color, but for lighting it."""
    linked = (End(socket) for name, socket in reading.linked.items() if name not in dict(by_face))
    found = [dependence_of([end]) for end in linked if not constant(end)]
    varies = any(
        k.images or k.layers or k.on_view or (k.on_mesh and not k.on_object) for k in found
    )
    return not varies and (reading.shading is not None or bool(reading.follows_view))


def _face_attribute(socket: NodeSocket) -> str:
    output = origin(socket)
    if not output or not isinstance(output.node, ShaderNodeAttribute) or socket.type == "RGBA":
        return ""
    return output.node.attribute_name if output.node.attribute_type == "GEOMETRY" else ""


def start_of(reading: Reading, renders: bool = True) -> Start:
    source = reading.source()
    if isinstance(source, Flat | Texture):
        return _plain(source)
    if isinstance(source, VertexColors):
        start = _plain(source.times)
        return replace(start, layout=start.layout._replace(colors=source.attribute))
    found, is_due = rendered.of(reading) if renders else (None, False)
    if found is None:
        return _stand_in(reading)
    start = Start(closest=found.closest, extension=found.extension, picture=found.picture)
    return replace(_laid(start, found.mapping), is_opacity=found.is_opacity, note=_ROUGH * is_due)


def _plain(source: Flat | Texture) -> Start:
    if isinstance(source, Flat):
        return Start(factor=source.color[:3])
    images.check_loaded(source.image)
    start = Start(
        source.image,
        source.factor,
        closest=source.node.interpolation == "Closest",
        extension=source.node.extension,
        is_converted=source.is_converted,
    )
    return _laid(start, mapping) if (mapping := source.mapping) else replace(start, note=_ROUGH)


def _laid(start: Start, mapping: Mapping) -> Start:
    return replace(start, mapping=mapping.rows, layout=MeshInputs(mapping.uv_map))


def _stand_in(reading: Reading) -> Start:
    """The first picture among the nodes."""
    used = dependence_of([End(reading.stack.entry)]).images
    use = next((use for use in used if not use.image.colorspace_settings.is_data), None)
    if use is None:
        raise ColorwayError(_UNSEEN)
    return replace(_plain(Texture(use.node, reading.stack.entry)), note=_ROUGH)


def _holes(reading: Reading, start: Start, changes_alpha: bool) -> tuple[float, list[Layer]]:
    """The alpha below which there are holes, and a layer that gives it if the source does not."""
    opacity = reading.opacity
    if not opacity or opacity.inverted or not opacity.is_used:
        return 0.0, []
    found, cutoff = opacity.map, opacity.cutoff or _LOW_CUTOFF
    if start.is_opacity or (found and found[1] and found[0].image == start.image):
        return cutoff, []
    return (cutoff, [opacity_layer(found)]) if found else (cutoff * changes_alpha, [])


def images_in_use() -> set[int]:
    known = (*state.file.surfaces.values(), *state.file.bystanders.values())
    surfaces = [surface for surface in known if surface]
    stacks = (each for surface in surfaces for each in (surface.after, *surface.colorways.values()))
    masks = (picture for each in stacks for layer in each for picture in layer.pictures.values())
    found = [*(each.start.image for each in surfaces), *map(images.as_image, masks)]
    found += [own.image for each in surfaces for own in each.start.finish]
    return {image.session_uid for image in found if image}


def _list_of(material: Material) -> int:
    record = material_data(material).record
    return record.session_uid if record else 0


def follow(drag: Drag) -> None:
    """Gives the materials' surfaces and views the new numbers, in place of reading them again."""
    known = state.file
    numbers = {name: np.array(v, np.float32).reshape(-1)[:3] for name, v in drag.sockets.items()}

    @cache
    def uniforms(position: int) -> dict[str, NDArray[np.float32]]:
        return {prefix(position) + name: value for name, value in numbers.items()}

    for key in (material.session_uid for material in drag.materials):
        if not (surface := known.surfaces.get(key)):
            continue
        for position, (_, share) in enumerate(surface.marks):
            if share and share == drag.share:
                surface.moved.setdefault(position, {}).update(drag.sockets)
                _update_views(surface, uniforms(position))
        known.dragged.add(key)


def _update_views(surface: Surface, uniforms: dict[str, NDArray[np.float32]]) -> None:
    for (colorway, showing), view in list(surface.views.items()):
        if showing.guide or showing.highlight >= 0:  # Those have values of their own.
            del surface.views[colorway, showing]
        elif colorway == surface.active and not showing.before:
            view.update(uniforms)


def forget(materials: Sequence[Material] | None = None) -> set[int]:
    """These, with all that share their edits; by default all. Returns their `session_uid`s."""
    known = state.file
    keys = {*known.surfaces, *known.bystanders}
    if materials is not None:
        lists = set(map(_list_of, materials)) - {0}
        keys = {material.session_uid for material in materials}
        keys.update(key for key, each in known.lists.items() if each in lists)
        keys -= known.dragged
    known.dragged.clear()
    for key in keys:
        for store in (known.surfaces, known.bystanders, known.lists, known.notes):
            store.pop(key, None)
    return keys
