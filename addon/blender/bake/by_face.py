"""Bakes layers that read a number from each face, such as parts on shared texels, without Cycles.

derive/face_layout.py finds the room. Here the inputs are put on that layout.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...cache import Recent
from ...derive.face_layout import FaceLayout, face_layout
from ...derive.face_source import FaceFinishSource, FaceSource, look_different
from ...derive.texel_copies import Size
from ...parts.arrays import Flags, Floats, Ints
from ...stack.program import Program, compile_stack
from ...stack.recolor import Source
from ..data import images, udim
from ..data.links import image_of, within
from ..data.uv_faces import Mapping as UvMapping
from ..material.placement import Placement
from ..material.reading import Reading
from ..material.tracing import is_layer
from .inputs import Input, MovedUvs, fitting_format
from .numbered_faces import NumberedFaces
from .rendering import OnSquare
from .tiles import Tiles
from .uv_layout import UvLayouts

Programs = Mapping[str, Sequence[Program]]  # For each channel, one for each colorway.
_PALETTE_CELLS, _PALETTE_SIDE = 32, 128  # Of the texture that a flat color becomes.
_FLAT_SIDE = 256  # The same, where it has to lie on the model's own UVs.


def inputs_by_face(
    reading: Reading,
    objects: Sequence[Object],
    inputs: Sequence[Input],
    attributes: Mapping[str, str],
    programs: Programs,
    layouts: UvLayouts,
) -> list[Input] | None:
    """`inputs` leave the attributes out of account. None where only Cycles can bring them in."""
    zeros: dict[str, tuple[float, ...]] = dict.fromkeys(attributes, (0.0,))
    inputs = [each.with_fixed(zeros) for each in inputs]
    readers = [k for k in inputs if any(p.graph.inputs.keys() & zeros for p in programs[k.channel])]
    if not readers or not objects or objects[0].type != "MESH":
        return inputs
    textures = [each for each in readers if not each.is_flat]
    placement = textures[0].placement if textures else Placement()
    mapping = placement and placement.mapping
    surface = NumberedFaces(reading, objects, attributes, mapping or UvMapping("", Matrix()))
    if len(present := np.unique(surface.groups)) < 2:
        return [each.with_fixed(surface.fixed(int(present.max(initial=0)))) for each in inputs]
    if not mapping or not all(_lies_alike(each, textures[0], objects) for each in textures):
        return None
    if any(map(_needs_cycles, readers)):
        return None
    varied = [
        k for k in readers if not k.is_flat or _varies(k, programs[k.channel], surface, present)
    ]
    done = _on_layout(reading, surface, varied, programs, mapping, layouts) if varied else {}
    if done is None:
        return None
    return [done.get(k.channel) or k.with_fixed(surface.fixed(int(present[0]))) for k in inputs]


def _lies_alike(input: Input, lead: Input, objects: Sequence[Object]) -> bool:
    def way(each: Input) -> object:
        placement = each.placement
        return placement and placement.on(objects), each.extension, list(each.tiles)

    return way(input) == way(lead)


def _needs_cycles(input: Input) -> bool:
    made = input.rendering
    return made is not None and (not isinstance(made, OnSquare) or bool(made.layers))


def _varies(flat: Input, programs: Sequence[Program], surface: NumberedFaces, groups: Ints) -> bool:
    pairs = np.array([groups, np.roll(groups, 1)])
    source, uv = flat.tiles[images.FIRST_TILE], np.zeros((len(groups), 2))
    return bool(look_different(source, programs, surface.numbers, uv, pairs).any())


def _on_layout(
    reading: Reading,
    surface: NumberedFaces,
    inputs: Sequence[Input],
    programs: Programs,
    mapping: UvMapping,
    uv_layouts: UvLayouts,
) -> dict[str, Input] | None:
    lead = next((each for each in inputs if not each.is_flat), None)
    tiles = list(lead.tiles) if lead else [images.FIRST_TILE]
    sources = {each.channel: _sources(each, tiles) for each in inputs}

    def laid_out(sizes: Mapping[int, Size]) -> dict[int, FaceLayout] | None:
        return _tile_layouts(surface, sizes, lead, sources, programs)

    layouts, own_uvs = None, lead is not None or _has_other_maps(reading)
    if lead:
        layouts = laid_out({k: _size(each) for k, each in sources[lead.channel].items()})
    elif own_uvs:  # Formats with one UV map can then hold those maps too.
        layouts = laid_out({images.FIRST_TILE: (_FLAT_SIDE, _FLAT_SIDE)})
    if not lead and not layouts:
        surface.uv[:], own_uvs = 2.5 / _PALETTE_CELLS, False
        layouts = laid_out({images.FIRST_TILE: (_PALETTE_CELLS, _PALETTE_CELLS)})
    if not layouts:
        return None
    moved = None
    if any(each.offsets is not None for each in layouts.values()):
        made = surface.uv_layouts(_new_uvs(surface, layouts))
        named = uv_layouts.named(made, keeps_origin=own_uvs)
        copies = None if udim.is_tiled(tiles) else layouts[images.FIRST_TILE].copies
        moved = MovedUvs(named, mapping, copies if own_uvs else None)
    return {
        each.channel: _on_tiles(each, lead, sources[each.channel], layouts, surface, moved)
        for each in inputs
    }


def _sources(input: Input, tiles: Sequence[int]) -> Mapping[int, Source]:
    if input.is_flat:
        return dict.fromkeys(tiles, input.tiles[images.FIRST_TILE])
    if input.rendering:  # Kept, since Cycles would have to make them again.
        return {tile: input.source(tile, None, compile_stack([])) for tile in tiles}
    return input.tiles


def _size(source: Source) -> Size:
    return source.pixels.shape[1], source.pixels.shape[0]


def _has_other_maps(reading: Reading) -> bool:
    return any(map(image_of, within(k for k in reading.stack.tree.nodes if not is_layer(k))))


def _tile_layouts(
    surface: NumberedFaces,
    sizes: Mapping[int, Size],
    lead: Input | None,
    sources: Mapping[str, Mapping[int, Source]],
    programs: Programs,
) -> dict[int, FaceLayout] | None:
    """A UDIM tile cannot grow, and does not repeat."""
    is_tiled = udim.is_tiled(sizes)
    tile_of = surface.tiles() if is_tiled else np.full(len(surface.groups), images.FIRST_TILE)
    repeats = not is_tiled and (lead is None or lead.extension == "REPEAT")
    crisp = bool(lead and lead.like and lead.like.interpolation == "Closest")
    layouts = {}
    for tile in sizes.keys() & set(tile_of.tolist()):

        def differ(texels: Ints, own: Ints, other: Ints, tile: int = tile) -> Flags:
            uv, pairs = (texels + 0.5) / sizes[tile], np.array([own, other])
            found = (
                look_different(each[tile], programs[channel], surface.numbers, uv, pairs)
                for channel, each in sources.items()
            )
            return np.asarray(np.any(list(found), axis=0))

        faces = surface.grouped(tile_of == tile, udim.origin_of(tile))
        layout = face_layout(faces, sizes[tile], differ, repeats, crisp, may_grow=not is_tiled)
        if layout is None:
            return None
        layouts[tile] = layout
    return layouts


def _new_uvs(surface: NumberedFaces, layouts: Mapping[int, FaceLayout]) -> Floats:
    offsets, growth = np.zeros((len(surface.groups), 2)), (1, 1)
    for layout in layouts.values():
        if layout.offsets is not None:
            offsets[: len(layout.offsets)] += layout.offsets
            growth = layout.copies.growth
    return np.asarray((surface.uv + offsets[surface.faces]) / growth)


def _copied(tiles: Tiles, layouts: Mapping[int, FaceLayout]) -> Tiles:
    def read(tile: int) -> Source:
        source, layout = tiles[tile], layouts.get(tile)
        return Source(layout.copies.applied(source.pixels)) if layout else source

    return replace(tiles, read=read)


def _on_tiles(
    input: Input,
    lead: Input | None,
    sources: Mapping[int, Source],
    layouts: Mapping[int, FaceLayout],
    surface: NumberedFaces,
    moved: MovedUvs | None,
) -> Input:
    numbers = surface.numbers

    def read(tile: int) -> Source:
        source, layout = sources[tile], layouts.get(tile)
        if layout is None:
            return source
        pixels = source.pixels
        if input.is_flat:
            columns, rows = (cells * -(-_PALETTE_SIDE // cells) for cells in layout.copies.grid)
            pixels = np.tile(pixels, (rows, columns, 1))
        pixels = layout.copies.enlarged(pixels)
        varying = {name: layout.copies.enlarged(each) for name, each in source.varying.items()}
        return (FaceFinishSource if input.finish else FaceSource)(
            pixels, source.factor, varying, source.fixed, layout=layout, numbers=numbers
        )

    kept = Recent[Source](1) if input.tiles.kept is None else input.tiles.kept
    tiles = replace(input.tiles, numbers=tuple(sources), read=read, kept=kept)
    made = replace(input, tiles=tiles, rendering=None, is_flat=False, moved=moved)
    if input.finish and input.finish.rest:
        made = replace(made, finish=replace(input.finish, rest=_copied(input.finish.rest, layouts)))
    if input.is_flat:
        made = replace(made, format=fitting_format(input.tiles))
        made = replace(made, like=lead.like, place=lead.place) if lead else made
    return replace(made, place=Placement(moved.uv_map)) if moved else made
