"""What a material looks like, read from its nodes once for each edit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import bpy

from ...color.colors import Color
from ...errors import ColorwayError
from ...stack.method import Layer
from ..bake.inputs import linked_sockets
from ..data import images, owned
from ..data.links import origin, upstream, within
from ..data.uv_faces import mapping_of
from ..live import wiring
from ..material.colorways import Colorways, stacks_of
from ..material.layer_nodes import LayerNode
from ..material.sources import Flat, Nodes, Texture
from ..material.stack import Stack, has_layers
from .state import state

_LOW_CUTOFF = 0.1  # Solid mode's own.
_NO_MAPPING = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
_ROUGH = "The preview leaves out some of this material's nodes; Material Preview shows them all"
_UNSEEN = "This color is made by nodes; see it in Material Preview"


class MeshInputs(NamedTuple):
    """What a material reads from a mesh."""

    uv_map: str = ""
    colors: str | None = None  # A color attribute; empty for the one that renders.
    by_face: str = ""


@dataclass(frozen=True)
class Start:
    """The color that enters a stack."""

    image: Any = None
    factor: tuple[float, ...] = (1.0, 1.0, 1.0)
    mapping: tuple[tuple[float, ...], ...] = _NO_MAPPING  # Two rows, times (u, v, 1).
    closest: bool = False
    extension: str = "REPEAT"
    layout: MeshInputs = field(default_factory=MeshInputs)
    note: str = ""  # Where this is only roughly what a render shows.


@dataclass(frozen=True)
class Surface:
    start: Start
    colorways: dict[str, list[Layer]] = field(default_factory=dict)  # Those that objects can show.
    active: str = ""
    marks: tuple[tuple[int, str], ...] = ()
    cutoff: float = 0.0  # Where alpha is less, the model has holes.
    opacity_map: tuple[Any, bool] | None = None  # Another image with the alpha; is it in Alpha?
    linked: dict[str, Any] = field(default_factory=dict)  # Sockets that the scene feeds.
    by_face: tuple[str, ...] = ()
    views: dict[Any, Any] = field(default_factory=dict, compare=False)  # A cache for `views`.


def of(material: Any, reread: bool = False) -> Surface | None:
    """None for a material that is none of our business, or cannot be shown."""
    key = material.session_uid
    if reread or key not in state.file.surfaces:
        try:
            surface = read(material)
            state.file.notes[key] = surface.start.note if surface else ""
        except ColorwayError as error:
            surface, state.file.notes[key] = None, str(error)
        if key not in state.file.surfaces or state.file.surfaces[key] != surface:
            state.file.surfaces[key] = surface
        state.file.lists[key] = _list_of(material)
    return state.file.surfaces[key]


def any_stack() -> bool:
    """Quick, however many materials and objects there are."""
    return any(owned.kind(tree) == owned.LAYER for tree in bpy.data.node_groups)


def mark_of(layer: LayerNode) -> tuple[int, str]:
    """Names a layer, and those in other materials that share its edits."""
    return layer.tree.session_uid, layer.data.share


def plain(color: Color) -> Surface:
    return Surface(Start(factor=color[:3]))


def read(material: Any, every_colorway: bool = False) -> Surface | None:
    if not material.colorway.live and not has_layers(material):
        return None
    stack = Stack(material)
    start = _start(stack)
    lists = Colorways.of(material)
    mode = lists.data.per_object if lists else "off"
    each_own = every_colorway or mode != "off"
    colorways = stacks_of(material, stack.layers) if each_own else {"": stack.read()}
    layers = [layer for each in colorways.values() for layer in each if layer.enabled]
    linked = linked_sockets(stack)
    faces = {name: each for name, socket in linked.items() if (each := _face_attribute(socket))}
    attribute = next(iter(faces.values()), "")
    closest = start.closest or (bool(layers) and layers[0].method.reads_codes)
    return Surface(
        replace(start, closest=closest, layout=start.layout._replace(by_face=attribute)),
        colorways,
        lists.active_name if lists and each_own else "",
        tuple(map(mark_of, stack.layers)),
        *_holes(stack, start, any(layer.changes_alpha for layer in layers)),
        linked,
        tuple(name for name, each in faces.items() if each == attribute),
    )


def _face_attribute(socket: Any) -> str:
    output = origin(socket)
    if not output or output.node.type != "ATTRIBUTE" or socket.type == "RGBA":
        return ""
    return str(output.node.attribute_name) if output.node.attribute_type == "GEOMETRY" else ""


def _start(stack: Stack) -> Start:
    source = stack.source
    if isinstance(source, Flat):
        return Start(factor=source.color[:3])
    if isinstance(source, Nodes):
        return _stand_in(stack, source)
    return replace(_sampled(source.node), factor=source.factor)


def _sampled(node: Any) -> Start:
    if node.image is None:
        raise ColorwayError(f"Image node '{node.name}' has no image")
    images.check_loaded(node.image)
    start = Start(node.image, closest=node.interpolation == "Closest", extension=node.extension)
    mapping = mapping_of(node.inputs["Vector"])
    if mapping is None or node.projection != "FLAT":
        return replace(start, note=_ROUGH)
    rows = tuple((row[0], row[1], row[3]) for row in mapping.matrix[:2])
    return replace(start, mapping=rows, layout=MeshInputs(mapping.uv_map))


def _stand_in(stack: Stack, source: Nodes) -> Start:
    """The first picture among the nodes, times their vertex colors."""
    nodes = list(within(upstream([stack.entry])))
    textures = (node for node in nodes if node.type == "TEX_IMAGE" and node.image)
    picture = next((node for node in textures if not node.image.colorspace_settings.is_data), None)
    colors = next((node for node in nodes if node.type == "VERTEX_COLOR"), None)
    if picture is None and colors is None:
        raise ColorwayError(_UNSEEN)
    start = _sampled(picture) if picture else Start()
    layout = start.layout._replace(colors=colors and colors.layer_name)
    return replace(start, layout=layout, note="" if source.output.node == colors else _ROUGH)


def _holes(
    stack: Stack, start: Start, changes_alpha: bool
) -> tuple[float, tuple[Any, bool] | None]:
    socket, source = stack.shader.inputs.get("Alpha"), stack.source
    if socket is None:  # An unlit material mixes in a transparent shader.
        used = isinstance(source, Texture) and source.node.outputs["Alpha"].is_linked
        return _LOW_CUTOFF * used, None
    feeding = list(upstream([wiring.channel_entry(stack, "alpha") or socket]))
    node = next((each for each in feeding if each.type == "TEX_IMAGE" and each.image), None)
    if not socket.is_linked or not (node or changes_alpha):
        return 0.0, None
    opacity = node and (node.image, node.outputs["Alpha"].is_linked)
    # A Math node on the way is how glTF files clip their alpha.
    clips = any(each.type == "MATH" for each in upstream([socket]))
    return 0.5 if clips else _LOW_CUTOFF, None if opacity == (start.image, True) else opacity


def images_in_use() -> set[int]:
    surfaces = [surface for surface in state.file.surfaces.values() if surface]
    layers = (k for surface in surfaces for each in surface.colorways.values() for k in each)
    masks: list[Any] = [picture for layer in layers for picture in layer.pictures.values()]
    found = [*(each.start.image for each in surfaces), *(mask.image for mask in masks)]
    found += [each.opacity_map[0] for each in surfaces if each.opacity_map]
    return {image.session_uid for image in found if image}


def _list_of(material: Any) -> int:
    record = material.colorway.record
    return int(record.session_uid) if record else 0


def forget(materials: Sequence[Any] | None = None) -> set[int]:
    """These, with all that share their edits; by default all. Returns their `session_uid`s."""
    state.edits += 1
    keys = set(state.file.surfaces)
    if materials is not None:
        lists = set(map(_list_of, materials)) - {0}
        keys = {material.session_uid for material in materials}
        keys.update(key for key, each in state.file.lists.items() if each in lists)
    for key in keys:
        for store in (state.file.surfaces, state.file.lists, state.file.notes):
            store.pop(key, None)
    return keys
