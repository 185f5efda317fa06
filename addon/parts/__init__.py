"""Finds a model's parts, and tells which part a click means. Needs numpy alone.

    analysis = analyze(Model(pieces))  # Or Model.of_image(pixels). Once; keep it.
    swatches = found(analysis, paints)  # What Find Colors shows.
    labels = locate(analysis, [each.clicks for each in swatches if each.clicks])
    maps = PartMaps(Labeling(analysis, labels), 0)  # What the shader and the bake read.

A part is its `Clicks`, and nothing else needs saving. All else follows from them and the model, the
same way every time. Points are [x, y, z] in world space, or on an image [x, y] in pixels from the
top left. One that is not on the surface raises `ColorwayError`.

found(analysis, paints, count)
    Paints and parts, the most important first. A larger count only adds to the end.
locate(analysis, parts)
    A *label* for each surface sample: k + 1 in `parts[k]`, and 0 outside all of them. A click takes
    a whole thing, such as all four tires. A `not_at` on another tire leaves only the clicked one,
    and so do `size=-1` and `alike=False`. A `not_at` on the same tire divides it. Where two parts
    want the same place, the smaller has it, or else the later.
hover(analysis, clicks)
    The samples that one part would take. Quick enough for every move of the mouse.
sample_at(analysis, point)
    `labels[sample_at(analysis, point)]` is the part that a click has hit.
typical_color(analysis, labels == k)
    The old color of a clicked part.
PartMaps(labeling, material)
    A page of the texture's size holds each texel's label and share. Place decides them coarsely,
    and near a border the texel's own color does. The share falls softly toward what is no part, and
    stays whole between two parts. It tells how much of a texel is the part's paint, so repaint by
    that share of the change: mixing the old and the new texel leaves a fringe of the old color.
    Labels reach four texels past the islands. Read pages with the
    nearest texel, since labels cannot be blended.
    Each face says FOLLOW_MAP, unless it shares texels with another part or has none. Then it has
    one label for all of it. For several materials, give each `PartMaps` the same `Labeling`.
PaintClaims(analysis, texels, unsure, softness)
    What the paints' map takes of the model. It tells the paint that a part follows, and the `Mend`s
    that make it follow that one whole and alone. `mended` carries them out.

The steps, in order, are in `mesh`, `samples`, `tree` and `things`; then `clicks` and `listing`;
then `drawing`, `edges`, `pages` and `maps`; then `blotches` and `mending`.
The tuned constants are in `tuning`.
"""

from .analysis import Analysis, analyze, sample_points
from .blotches import Mend, PaintClaims, PaintProbes
from .clicks import REACH, Clicks, Point, hover, locate, off_surface, sample_at, written
from .describing import name_of
from .listing import MOST_SWATCHES, FoundSwatch, found, typical_color, usual_paints
from .maps import FOLLOW_MAP, Labeling, PartMaps
from .mending import mended
from .model import Model, ModelPiece, VertexGroups
from .on_images import USUAL_PARTS, ImageParts

__all__ = [
    "FOLLOW_MAP",
    "MOST_SWATCHES",
    "REACH",
    "USUAL_PARTS",
    "Analysis",
    "Clicks",
    "FoundSwatch",
    "ImageParts",
    "Labeling",
    "Mend",
    "Model",
    "ModelPiece",
    "PaintClaims",
    "PaintProbes",
    "PartMaps",
    "Point",
    "VertexGroups",
    "analyze",
    "found",
    "hover",
    "locate",
    "mended",
    "name_of",
    "off_surface",
    "sample_at",
    "sample_points",
    "typical_color",
    "usual_paints",
    "written",
]
