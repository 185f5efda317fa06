"""Find Colors for an image that is on no model: its paints, and after them its parts."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..color.pixels import Pixels
from ..methods import regions
from ..paints.likeness import Picks
from ..paints.share_map import cell_shares
from ..parts import MOST_SWATCHES, USUAL_PARTS, ImageParts
from ..stack.params import Values
from ..stack.swatches import Swatch, Swatches


def find_on_image(pixels: Pixels, count: int | None = None) -> Values:
    """The values of a Paint Regions layer in which nothing is changed yet."""
    image, values = ImageParts(pixels), regions.find_colors([pixels])

    def with_parts(paints: Swatches) -> Swatches:
        return (*paints, *(part for part, _ in further_on_image(image, paints, len(paints), count)))

    found = with_parts(values["swaps"])
    if count and len(found) != count:
        values = regions.find_colors([pixels], len(values["swaps"]) + count - len(found))
        found = with_parts(values["swaps"])
    return {**values, "swaps": found}


def further_on_image(
    image: ImageParts, swatches: Swatches, first_id: int, count: int | None = None
) -> Iterator[tuple[Swatch, float]]:
    """The parts that the swatches lack, each with its share of the image.

    With the paints they are `count` at most.
    """
    paints, names = [k for k in swatches if not k.is_part], {swatch.name for swatch in swatches}
    if not paints:
        return
    room = min(USUAL_PARTS, MOST_SWATCHES - len(paints)) if count is None else count - len(paints)
    known = [image.cells(k.clicks, k.softness) for k in swatches if k.clicks]
    found = image.found(tuple(paint.pick for paint in paints), count and MOST_SWATCHES)
    picks = Picks.of([paint.pick for paint in paints], [paint.softness for paint in paints])
    grid = image.clicked.whole.grid
    shares = cell_shares(grid, picks)  # A part is listed under the paint that changes it.
    for id, each in enumerate(islice(found, max(room, 0)), first_id):
        assert each.clicks
        if not any(cells[image.cell_at(each.clicks.at[0])] for cells in known):
            rows, columns = np.array(np.nonzero(image.cells(each.clicks))) * image.side // grid.side
            taken = shares[rows, columns]
            held = np.bincount(taken[:, :2].ravel(), taken[:, 2:].ravel()) / len(taken)
            paint = paints[held.argmax()].id if held.max() > 127 else None
            names.add(name := image.name_of(each.clicks, names))
            yield Swatch(id, each.color, name, each.clicks, paint), each.share
