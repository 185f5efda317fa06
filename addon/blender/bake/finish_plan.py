"""Works out which maps a changed finish needs. Each is an input that lies as the color does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bpy.types import Image, Object

from ...derive.map_planes import MapPlane
from ...stack.channel_kinds import FINISH_CHANNELS
from ...stack.method import Layer
from ...stack.program import Options, Program, changed_finish_channels, compile_stack
from ...stack.recolor import Source, finish_only
from ..data import images
from ..material.finish_maps import FinishMap, finish_source
from ..material.reading import FinishedReading, Reading
from ..material.tracing import End
from .cycles_inputs import render_inputs
from .finish_packing import FinishPacking, lies_as, map_pixels, no_coarser, plane_of
from .inputs import Input, InputReader, Stacks, all_layers, fitting_format
from .rendering import OnMesh
from .tiles import Tiles


def finish_program(layers: Sequence[Layer]) -> Program:
    return finish_only(compile_stack(layers, Options(finish=True)))


def changed_finishes(reading: Reading, stacks: Stacks) -> list[str]:
    """The channels that some colorway sets, other than to the number that they have already."""
    names = changed_finish_channels(*stacks.values())
    swatches = [k for layer in all_layers(stacks) for k in layer.values.get("swaps", ())]

    def is_changed(name: str) -> bool:
        own = finish_source(reading.finishes[name].entry)
        given = (k for swatch in swatches if (k := getattr(swatch, name)) is not None)
        is_fed = any(key.endswith(name) for key in reading.linked)
        return is_fed or not isinstance(own, float) or any(abs(k - own) > 1e-6 for k in given)

    return [name for name in names if name in reading.finishes and is_changed(name)]


def finish_inputs(
    reading: Reading,
    names: Sequence[str],
    color: Input,
    objects: Sequence[Object],
    stacks: Stacks,
    reader: InputReader,
) -> list[tuple[Sequence[Object], list[Input]]]:
    """For each group of objects that can share them."""
    if not names:
        return [(objects, [])]
    reads_color = any(
        finish_program(k).graph.inputs.keys() & {*Source.carries} for k in stacks.values()
    )
    direct, by_image, ends = list[Input](), dict[Image, dict[str, FinishMap]](), dict[str, End]()
    for name in names:
        channel = reading.finishes[name]
        if isinstance(reading, FinishedReading):  # Its layers are nodes, which only Cycles runs.
            ends[name] = End(channel.outlets[0])
        elif isinstance(found := finish_source(channel.entry), float):
            direct.append(
                _like(color, FinishPacking({name: found}, reads_color=reads_color), reader)
            )
        elif found and _lies_as_color(found, color, objects):
            by_image.setdefault(found.use.image, {})[name] = found
        else:
            ends[name] = channel.entry
    for maps in by_image.values():
        is_packed = _is_packed(maps, color)
        for some in [maps] if is_packed else [{name: k} for name, k in maps.items()]:
            direct.append(_from_map(color, some, is_packed, reads_color, reader))
    if not ends:
        return [(objects, direct)]
    packings = [
        FinishPacking({name: None}, reads_color=reads_color, has_nodes=_has_nodes(reading, end))
        for name, end in ends.items()
    ]
    return [
        (group, [*direct, *(_like(made["color"], k, reader) for k in packings)])
        for group, made in render_inputs(reading, ["color"], objects, stacks, reader.layouts, ends)
    ]


def _has_nodes(reading: Reading, end: End) -> bool:
    found = None if isinstance(reading, FinishedReading) else finish_source(end)
    mapping = isinstance(found, FinishMap) and found.use.mapping
    return not mapping


def _lies_as_color(found: FinishMap, color: Input, objects: Sequence[Object]) -> bool:
    node, image, placement = found.use.node, found.use.image, found.use.placement
    images.check_loaded(image)
    if color.is_flat:
        return color.rendering is None and placement is not None
    # A color that is baked on the mesh's own UVs has no face past the texture's edge.
    extension = node.extension if isinstance(color.rendering, OnMesh) else color.extension
    return (
        not color.on_new_uvs
        and lies_as(found.use, color.placement, extension, objects)
        and {*images.tiles(image)} == {*color.tiles}
    )


def _is_packed(maps: Mapping[str, FinishMap], color: Input) -> bool:
    """Whether a copy of their image can hold these channels, and all else that it holds now."""
    image = next(iter(maps.values())).use.image
    planes = {k.channel for k in maps.values() if not k.is_luminance}
    is_color = color.like is not None and color.like.image == image
    return len(planes) == len(maps) and image.colorspace_settings.is_data and not is_color


def _from_map(
    color: Input,
    maps: Mapping[str, FinishMap],
    is_packed: bool,
    reads_color: bool,
    reader: InputReader,
) -> Input:
    use = next(iter(maps.values())).use
    is_crisp = use.node.interpolation == "Closest"

    def read(tile: int) -> Source:
        return Source(no_coarser(map_pixels(use.image, tile), _size(color, tile), is_crisp))

    texels = Tiles(tuple(images.tiles(use.image)), read, reader.kept)
    starts: dict[str, MapPlane] = {name: plane_of(found) for name, found in maps.items()}
    rest = texels if is_packed else None
    packing = FinishPacking(starts, use.image, texels, rest, reads_color, placement=use.placement)
    made = _like(color, packing, reader, is_crisp)
    stem = images.stem(use.image)
    is_its_own = is_packed or all(k.is_luminance for k in maps.values())
    return replace(
        made,
        name=stem if is_its_own and stem != color.name else f"{stem}_{_word(packing)}",
        is_flat=False,
        like=use.node,
        place=use.placement if use.groups else None,
        format=_deep_format(texels) if use.image.is_float else "png",
    )


def _size(color: Input, tile: int) -> tuple[int, int]:
    if color.rendering:
        return color.rendering.size(tile)
    height, width = (1, 1) if color.is_flat else color.tiles[tile].pixels.shape[:2]
    return width, height


def _deep_format(texels: Tiles) -> str:
    return "png16" if fitting_format(texels) == "png" else "exr"


def _word(packing: FinishPacking) -> str:
    """For the name of a gray map."""
    ((name, plane),) = packing.planes.items()
    return {"roughness": "smoothness"}.get(name, f"inverse_{name}") if plane.is_inverted else name


def _like(
    color: Input, packing: FinishPacking, reader: InputReader, is_crisp: bool = False
) -> Input:
    """An input that is made from the color's, and from what Cycles bakes along with that."""

    def read(tile: int) -> Source:
        start = color.tiles[images.FIRST_TILE if color.is_flat else tile]
        return packing.source(start, tile, color.is_flat)

    channel, tiles = "_".join(sorted(packing.starts, key=FINISH_CHANNELS.index)), color.tiles
    if color.rendering is None:
        numbers = (packing.texels or tiles).numbers
        key = tiles, tuple(packing.starts.items()), packing.image, packing.reads_color, is_crisp
        tiles = reader.shared(key, Tiles(numbers, read, reader.kept, tiles.fixed))
    return replace(
        color,
        channel=channel,
        name=f"{color.name}_{channel}",
        tiles=tiles,
        alpha_of=None,
        is_opacity=False,
        format="png",
        finish=packing,
    )
