"""The colors that a model shows, for layers that take their values from it and for the eyedropper.

They are read from the very pixels that a bake would start from.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Material, Mesh, Object, ShaderNodeValToRGB

from ...arrays import Array
from ...color.pixels import Pixels, convert, opaque_value
from ...color.triangles import surface_points, texels_at
from ...paints.neighborhoods import in_context
from ...stack.method import Layer
from ...stack.program import prefix
from ...stack.recolor import Source
from ..data import images, udim, working_space
from ..data.links import upstream, within
from ..data.saved import live_of
from ..data.slots import by_material, slot_numbers, wearers_of
from ..data.temporary import Temporary
from ..data.uv_faces import CornerValues, at_corners, color_attribute, faces_with_values
from ..material.dependence import dependence_of
from ..material.placement import Placement
from ..material.reading import Reading
from ..material.sources import Flat, Texture, VertexColors
from ..material.stack import Stack
from ..material.tracing import End
from .numbered_faces import face_attributes
from .stand_ins import stand_in_object

if TYPE_CHECKING:
    from .inputs import Input

# Gives the values at some points of these objects' surface, or None if their meshes have none.
Points = Callable[[Sequence[Object], CornerValues], Array | None]
STAND_IN = np.linspace((0, 0, 0, 1), (1, 1, 1, 1), 64, dtype=np.float32)[None] ** 2
RENDER_SIDE = 512  # Of what Cycles bakes on a mesh, to be looked at.
_SURFACE_POINTS = 1 << 16
_MOST_RENDERED = 8  # Objects of one material. The largest stand for the rest.
_DARK = 0.01


def whole_source(stack: Stack) -> Source:
    """All of the stack's texture or, where nodes make the color, samples of it."""
    source = stack.source
    if isinstance(source, Flat):
        return Source(np.array([[(*source.color[:3], 1)]], np.float32))
    if isinstance(source, Texture):
        return Source(source.pixels(images.tiles(source.image)[0]), source.factor)
    return Source(_joined(seen_textures([stack], wearers_of(stack.material), [0])))


def _joined(textures: Sequence[Pixels]) -> Pixels:
    if len(textures) == 1:
        return textures[0]
    rows = [convert(each, np.float32) for each in textures]
    # Samples come as three rows, for their neighbors. A whole picture is cut into such rows.
    return np.hstack([np.resize(each, (3, each.size // 12 or 1, 4)) for each in rows])


def seen_textures(
    stacks: Sequence[Stack],
    objects: Sequence[Object],
    positions: Sequence[int] = (),
    as_paints: bool = False,
) -> list[Pixels]:
    """The colors that reach a place in each stack (its end by default) and show on the objects.

    `as_paints` gives a black velvet the color of its sheen, as Paint Regions takes it.
    """
    users = by_material(objects)
    wearers = {stack.material: users.get(live_of(stack.material), ()) for stack in stacks}
    total = sum(_area(own, material) for material, own in wearers.items()) or 1.0
    seen = []
    for stack, position in zip_longest(stacks, positions):

        def points(
            some: Sequence[Object], values: CornerValues, material: Material = stack.material
        ) -> Array | None:
            faces = faces_with_values(some, material, values)
            count = max(64, int(_SURFACE_POINTS * faces.area.sum() / total)) if faces else 0
            return (
                surface_points(faces.uv, faces.area, min(count, _SURFACE_POINTS)) if faces else None
            )

        reading, own = Reading(stack), wearers[stack.material]
        main = colors_at(reading, "color", position, own, points)
        if as_paints and not position and (velvet := reading.velvet_color):
            seen += [np.full(each.shape, velvet, np.float32) for each in main]
            continue
        seen += main + [
            _only_lit(each) if channel.startswith("emission") else each
            for channel in _shown_channels(reading, main)
            for each in colors_at(reading, channel, position, own, points)
        ]
    return seen


def _area(objects: Sequence[Object], material: Material) -> float:
    faces = faces_with_values(objects, material, _nowhere)
    return float(faces.area.sum()) if faces else 0.0


def _nowhere(mesh: Mesh) -> Array:
    return np.zeros((len(mesh.loops), 2), np.float32)


def _shown_channels(reading: Reading, main: Sequence[Pixels]) -> list[str]:
    """Those with colors of their own. A sheen only tints a paint, unless that is black."""
    is_dark = all(each[..., :3].max() / opaque_value(each) < _DARK for each in main)
    kinds = ("color", "emission", *(("sheen",) if is_dark else ()))
    own = dependence_of([End(reading.stack.entry)]).images
    further = (each for each in list(reading.channels.values())[1:] if each.kind in kinds)
    found = {each.name: dependence_of([each.entry]).images for each in further}
    return [
        name for name, used in found.items() if name.startswith("color") or not own or used != own
    ]


def _only_lit(texture: Pixels) -> Pixels:
    lit = convert(texture, np.float32)[..., :3].max(axis=2) > _DARK
    return np.dstack([texture[..., :3], texture[..., 3] * lit])


def colors_at(
    reading: Reading, channel: str, position: int | None, objects: Sequence[Object], points: Points
) -> list[Pixels]:
    """The colors that reach a layer, with their neighbors: see `in_context`.

    Where the objects have no place for them, it is the whole texture.
    """
    layers = reading.stack.read()
    stop = len(layers) if position is None else position
    layers[stop:] = [layer.changed({"enabled": False}) for layer in layers[stop:]]
    source = reading.source(channel)
    wearers = [k for k in objects if k.type == "MESH" and slot_numbers(k, reading.material)]
    earlier = tuple(prefix(k) for k, layer in enumerate(layers) if layer.enabled)
    is_fed = any(name.startswith(earlier) for name in reading.linked)
    painted = source if isinstance(source, VertexColors) and not is_fed else None
    if painted and (found := _vertex_colors(reading, painted, wearers, points)):
        return [found.incoming(layers)]
    if dependence_of([reading.channels[channel].entry]).on_view:
        return [Source(_stated_colors(reading, channel)).incoming(layers)]
    with _some_wearer(reading, channel, wearers) as some:
        return list(_baked_colors(reading, channel, layers, some, points))


@contextmanager
def _some_wearer(
    reading: Reading, channel: str, wearers: Sequence[Object]
) -> Iterator[Sequence[Object]]:
    if isinstance(reading.source(channel), Flat | Texture) and not _takes_cycles(reading, wearers):
        yield wearers
    elif wearers:
        yield sorted(wearers, key=lambda obj: -_area([obj], reading.material))[:_MOST_RENDERED]
    else:
        with Temporary() as temporary:
            yield [stand_in_object(temporary, reading.material)]


def _takes_cycles(reading: Reading, objects: Sequence[Object]) -> bool:
    return bool(reading.linked.keys() - face_attributes(reading, objects).keys())


def _baked_colors(
    reading: Reading, channel: str, layers: list[Layer], objects: Sequence[Object], points: Points
) -> Iterator[Pixels]:
    from .inputs import InputReader
    from .plan import targets_of
    from .variants import Variant

    for target in targets_of(reading, [channel], objects, {"": layers}, InputReader()):
        variant, input = Variant(target, "", tuple(layers), ()), target.inputs[0]
        tiles = {
            tile: variant.source(input, tile, RENDER_SIDE).incoming(layers) for tile in input.tiles
        }
        uv = points(target.objects, _corners(input))
        if uv is None:  # Then unused alpha is most likely the clear space around a sprite.
            is_data = reading.keeps_data_in_alpha([])
            yield from (_opaque(each) if is_data else each for each in tiles.values())
        else:
            yield _visible(reading, input, _on_tiles(tiles, uv), uv)


def _corners(input: "Input") -> CornerValues:
    """Where an input's pixels lie on a mesh."""
    if layouts := list(input.uv_layouts.items()):
        # In Edit Mode the mesh that is asked about is a copy, which has the same name.
        by_name = {mesh.name: layout for mesh, layout in layouts}
        return lambda mesh: by_name.get(mesh.name, layouts[0][1]).values()
    if input.is_flat:
        return _nowhere
    mapping = input.placement.mapping if input.placement else None
    return mapping.corners if mapping else lambda mesh: None


def _on_tiles(tiles: dict[int, Pixels], uv: Array) -> Pixels:
    if not udim.is_tiled(tiles):
        return _around(tiles[images.FIRST_TILE], uv)
    tile_of = udim.tiles_at(uv)
    parts = [_around(each, uv[tile_of == tile]) for tile, each in tiles.items() if tile in tile_of]
    return _joined(parts or [_around(next(iter(tiles.values())), uv)])


def _around(pixels: Pixels, uv: Array) -> Pixels:
    steps = np.array([(-1, 0), (1, 0), (0, 1), (0, -1)]) / pixels.shape[1::-1]
    return in_context(texels_at(pixels, uv), [texels_at(pixels, uv + step) for step in steps])


def _visible(reading: Reading, input: "Input | None", samples: Pixels, uv: Array) -> Pixels:
    """The samples, hidden where the material is see-through and nowhere else."""
    if reading.is_see_through and (input.is_opacity if input else reading.hides_by_own_alpha):
        return samples
    texels = samples.reshape(3, -1, 3, 4)
    middle, around = (
        _opaque(texels[1, :, 1]),
        [texels[k, :, n] for k, n in ((1, 0), (1, 2), (0, 1), (2, 1))],
    )
    found, texture = reading.opacity.map if reading.opacity else None, reading.texture()
    if found and texture and found[0].placement == texture.placement and len(uv) == len(middle):
        values = texels_at(images.read_pixels(found[0].image), uv)
        share = values[:, 3 if found[1] else 1] / opaque_value(values)
        middle[:, 3] = middle[:, 3] * (
            1 - share if reading.opacity and reading.opacity.inverted else share
        )
    return in_context(middle, [_opaque(each) for each in around])


def _opaque(pixels: Pixels) -> Pixels:
    pixels = pixels.copy()
    pixels[..., 3] = opaque_value(pixels)
    return pixels


def _vertex_colors(
    reading: Reading, source: VertexColors, objects: Sequence[Object], points: Points
) -> Source | None:
    """Read from the mesh, which spares unwrapping a scan of a million faces."""
    texture = source.times if isinstance(source.times, Texture) else None
    mapping = texture.mapping if texture else Placement().mapping

    def values(mesh: Mesh) -> Array | None:
        attribute = color_attribute(mesh, source.attribute)
        if attribute is None or mapping is None:
            return None
        uv = mapping.corners(mesh)
        colors = at_corners(mesh, attribute, "color", 4)[:, :3]
        return np.hstack([_nowhere(mesh) if uv is None else uv, colors])

    if (texture and texture.image.source == "TILED") or (found := points(objects, values)) is None:
        return None
    uv, colors = found[:, :2], found[:, 2:]
    working_space.make_rec709(colors)
    pixels = texture.pixels() if texture else np.ones((1, 1, 4), np.float32)
    samples = convert(_visible(reading, None, _around(pixels, uv), uv), np.float32)
    factor = source.times.factor if isinstance(source.times, Texture) else source.times.color[:3]
    samples[..., :3] *= (colors * factor).repeat(3, axis=0)
    places = np.pad(uv, ((0, 0), (0, 2))).repeat(3, axis=0).astype(np.float32)
    return Source(samples, varying={"uv": np.stack([places] * 3)})


def _stated_colors(reading: Reading, channel: str) -> Pixels:
    """For colors that follow the view: those that the ramps and sockets on the way state."""
    found = []
    for node in within(upstream([reading.channels[channel].entry.socket])):
        if isinstance(node, ShaderNodeValToRGB) and node.color_ramp:
            found += [stop.color[:] for stop in node.color_ramp.elements]
        elif node.type in ("MIX", "MIX_RGB", "RGB"):
            sockets = node.outputs if node.type == "RGB" else node.inputs
            stated = (k for k in sockets if k.type == "RGBA" and (k.is_output or not k.is_linked))
            found += [socket.default_value[:] for socket in stated if socket.enabled]
    colors = np.array([[working_space.read_color(color[:3]) for color in found]], np.float32)
    return colors.repeat(8, axis=1) if found else STAND_IN
