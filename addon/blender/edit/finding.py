"""Finds the paints and parts of a model. Nothing here changes the file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Mesh, Object

from ... import parts
from ...arrays import Array
from ...color.colors import Color, Palette, as_palette, to_bytes, to_encoded
from ...color.pixels import Pixels, convert
from ...color.spaces import stored
from ...derive.image_swatches import further_on_image
from ...errors import ColorwayError
from ...methods import regions
from ...paints.cells import color_planes
from ...paints.likeness import Picks, by_color
from ...paints.pixel_ramps import PixelRamps
from ...stack.method import Layer
from ...stack.params import Values
from ...stack.swatch_maps import SOUGHT, SoughtColor, sought_colors, sought_picks
from ...stack.swatches import Swatch, Swatches, with_looks
from ...stack.uniting import free_name, united
from ..bake.samples import colors_at, seen_textures
from ..live.part_colors import with_old_color
from ..live.part_model import PartModel
from ..live.part_paints import PartPaints
from ..live.part_points import points_of, tie_points
from ..material.coating import Coating
from ..material.members import Members
from ..material.reading import Reading
from ..material.stack import Stack, check_images
from .added_parts import without_replaced
from .eyedropper import values_on_rest

_MOST_CORNERS = 12_000_000
_SAME_PAINT = 0.12  # Between sRGB values. A paint that is found again may have moved a little.


def looks_from(stack: Stack, position: int) -> int:
    """Where a Paint Regions layer at this position looks for its colors: at the source, if it can.

    Its maps are made there, so its picks stay right when the layers above change.
    """
    above = [layer.method for layer in stack.layers[:position]]
    are_codes = any(method.reads_codes or method.reads_stored for method in above)
    return position if are_codes or not Coating(Reading(stack)).has_share_map else 0


def can_find_parts(
    stacks: Sequence[Stack], positions: Sequence[int], objects: Sequence[Object]
) -> bool:
    """Not on what other layers have made, nor on a whole scene of instances."""
    corners = sum(len(obj.data.loops) for obj in objects if isinstance(obj.data, Mesh))
    return corners <= _MOST_CORNERS and not any(map(looks_from, stacks, positions))


def shown_colors(
    stacks: Sequence[Stack], positions: Sequence[int], objects: Sequence[Object]
) -> list[Pixels]:
    """What a Paint Regions layer at these positions has to choose its paints from."""
    for stack in stacks:
        check_images(stack)
    return seen_textures(stacks, objects, list(map(looks_from, stacks, positions)), as_paints=True)


def is_among(color: Color, colors: Palette) -> bool:
    if not colors:
        return False
    gaps = np.linalg.norm(to_encoded(colors)[:, :3] - to_encoded([color])[:, :3], axis=1)
    return bool(gaps.min() < _SAME_PAINT)


def claimant(values: Values, color: Color) -> SoughtColor | None:
    """The paint, merged shade or anchor that this color is mostly a shade of."""
    if not (sought := sought_colors(values)):
        return None
    (texel,) = by_color(sought_picks(sought), color_planes(to_bytes([color])))
    number, _, share, _ = texel.tolist()
    return sought[number] if share > 127 else None


def paint_under(values: Values, color: Color) -> int | None:
    """The id of the paint that a part of this color is listed under."""
    found = claimant(values, color)
    return None if not found or found.position is None else int(values["swaps"][found.position].id)


def paints_of(model: PartModel, values: Values) -> PartPaints:
    """As they would lie on the model's own colors."""
    mapped = (k for k in model.materials if _is_mapped(model.coatings[k]))
    layer = regions.METHOD.layer({name: values[name] for name in SOUGHT})
    return PartPaints(model, layer, dict.fromkeys(mapped, ()))


def paint_on(paints: PartPaints, inside: Array, color: Color) -> int | None:
    """`paint_under`, for a part with these samples: the paint that really changes it."""
    if not paints.has_maps_on(inside):
        return paint_under(paints.layer.values, color)
    paint = paints.paint_of(inside, color)
    return paint.id if paint else None


def without_shading(model: PartModel, values: Values) -> Values:
    """Less the paints that on the model are only highlights or shadows. There are no parts yet."""
    if not values["swaps"] or model.image or not model.has_faces:
        return values
    usual = _usual_paints(model, values)
    paints = usual.swatches
    for gone, heir in usual.claims.mere_shading(Picks.of([paint.pick for paint in paints])):
        now: Swatches = values["swaps"]
        if heir is not None and paints[heir] in now:
            rest = regions.merged(values, now.index(paints[gone]), now.index(paints[heir]))
        else:
            rest = {"swaps": tuple(paint for paint in now if paint != paints[gone])}
        values = {**values, **rest}
    return values


def _usual_paints(model: PartModel, values: Values) -> PartPaints:
    """As a first list will have them, so that it can use the same maps."""
    paints: Swatches = values["swaps"]
    order = parts.usual_paints(model.analysis, tuple(paint.pick for paint in paints))
    return paints_of(model, {**values, "swaps": [paints[k] for k in order]})


def _is_mapped(coating: Coating) -> bool:
    stack = coating.reading.stack
    return coating.has_share_map and not looks_from(stack, len(stack.layers))


def ranked(
    model: PartModel, values: Values, first_id: int, count: int | None = None
) -> Iterator[tuple[Swatch, float]]:
    """The paints among the swatches, and the parts that they lack, the most important first.

    Each comes with its share of the surface. The new parts' clicks are tied to the model.
    """
    swatches: Swatches = values["swaps"]
    paints = [swatch for swatch in swatches if not swatch.is_part]
    if not paints or model.image or not model.has_faces:
        yield from ((paint, 1.0) for paint in paints[:count])
        if paints and model.image:
            yield from further_on_image(model.image, swatches, first_id, count)
        return
    labels, names = model.labels(swatches), {swatch.name for swatch in swatches}
    on_model = (paints_of if len(paints) < len(swatches) else _usual_paints)(model, values)
    picks = tuple(paint.pick for paint in paints)
    found = parts.found(model.analysis, picks, count, on_model.claims.is_blotchy)
    listed = [paints[each.paint] for each in found if not each.clicks]
    on_model = on_model if labels.any() else paints_of(model, {**values, "swaps": listed})
    for id, each in enumerate(found, first_id):
        if not each.clicks:
            yield paints[each.paint], each.share
            continue
        (point,) = each.clicks.at
        obj, coating = model.piece_at(point)
        if coating.has_colors and not labels[parts.sample_at(model.analysis, point)]:
            names.add(name := free_name(each.name, names))
            clicks = parts.Clicks((model.members.tie(obj, model.members.local(obj, point)),))
            paint = paint_on(on_model, parts.hover(model.analysis, each.clicks), each.color)
            yield Swatch(id, each.color, name, clicks, paint), each.share


def numbered(swatches: Sequence[Swatch], first_id: int = 0) -> Swatches:
    """With ids in their order."""
    ids = {swatch.id: id for id, swatch in enumerate(swatches, first_id)}
    return tuple(
        replace(k, id=ids[k.id], paint=None if k.paint is None else ids.get(k.paint, k.paint))
        for k in swatches
    )


def part_color(
    model: PartModel, clicks: parts.Clicks, positions: Sequence[int] = (), among: Swatches = ()
) -> Color:
    """The old color of a part. `positions` has its layer's in each of the model's stacks.

    What the other parts that it is `among` take from it does not count.
    """
    if model.image:
        return model.image.color_at(clicks.at[0])
    obj, local = model.members.spots(clicks.at[0])[0]
    _, coating = model.piece_at(model.members.placed(obj, local))
    stack, stacks = coating.reading.stack, list(model.coatings)
    position = looks_from(stack, positions[stacks.index(stack.material)]) if positions else 0
    if coating.has_colors and not position:
        taken = parts.hover(model.analysis, model.members.in_model(clicks))
        own = [label for label, k in enumerate(among, 1) if k.clicks == clicks]
        if own and (kept := np.isin(model.labels(among), own)).any():
            taken = kept
        return parts.typical_color(model.analysis, taken)
    found = colors_at(
        coating.reading, "color", position, [obj], lambda _, of: values_on_rest(obj, local, of)
    )
    texels = convert(found[0], np.float32).reshape(-1, 4)
    return as_palette(np.median(texels[:, :3], axis=0)[None])[0]


def placed_on_model(
    variants: Sequence[Layer],
    stacks: Sequence[Stack],
    objects: Sequence[Object] | None = None,
    are_first: bool = False,
) -> tuple[list[Layer], Members | None]:
    """A recipe's layer in each colorway, with one list of swatches and all that its parts left out.

    Its points are on the objects, or by default on any mesh with the materials. `are_first` says
    that no layer will be above it.
    """
    if "swaps" not in variants[0].method.params:
        return list(variants), None
    lists = united([layer.values["swaps"] for layer in variants])
    records, members = lists[0], None
    if points := points_of(records):
        model = PartModel(stacks)
        if not model.image:
            members = model.members
            members.join(model.slots if objects is None else objects)
            tie_points(model, points)
            records = without_replaced(model, lists)
        elif outside := next((point for point in points if not model.image.holds(point)), None):
            raise ColorwayError(
                f"The point {parts.written(outside)} is not on the image, and no mesh wears it"
            )
        values = variants[0].changed({"swaps": records}).values
        records = tuple(_completed(model, values, swatch, are_first) for swatch in records)
        olds = {swatch.id: swatch.pick for swatch in records}
        lists = [
            tuple(with_old_color(k, olds[k.id]) for k in each if k.id in olds) for each in lists
        ]
    pairs = zip(variants, lists, strict=True)
    return [layer.changed({"swaps": with_looks(records, own)}) for layer, own in pairs], members


def has_color(model: PartModel, clicks: parts.Clicks, color: Color) -> bool:
    """Whether some of the part has about this color, as far as the texture tells."""
    if model.image or not all(coating.has_colors for coating in model.coatings.values()):
        return True
    taken = parts.hover(model.analysis, model.members.in_model(clicks))
    shown, texel = stored.on(model.analysis.samples.colors[taken]), to_bytes([color])

    def is_shown(texel: Pixels) -> bool:
        return bool(np.linalg.norm(shown - texel[:, :3] / 255, axis=1).min() < _SAME_PAINT)

    # Of a ramp in pixel art, the analysis has seen one shade only.
    textures = (coating.pixels() for coating in model.coatings.values())
    mains = (PixelRamps.of([each]).unshaded(texel) for each in textures if each is not None)
    return is_shown(texel) or any(map(is_shown, mains))


def _completed(model: PartModel, values: Values, swatch: Swatch, is_first: bool) -> Swatch:
    if not swatch.clicks:
        return swatch
    if swatch.old and is_first and not has_color(model, swatch.clicks, swatch.old):
        # The recipe was made on another texture. The part must still land on its new color.
        color = part_color(model, swatch.clicks, among=values["swaps"])
        return replace(swatch, old=color, paint=paint_under(values, color))
    old = swatch.old or part_color(model, swatch.clicks, among=values["swaps"])
    return replace(
        swatch, old=old, paint=paint_under(values, old) if swatch.paint is None else swatch.paint
    )
