"""Small models as plain arrays, for the analysis of parts."""

import numpy as np
from colorway.addon.color.pixels import convert
from colorway.addon.paints.finding import find_paints
from colorway.addon.parts import Labeling, ModelPiece, PartMaps

RED, BLUE, BLACK, WHITE = (200, 40, 30), (40, 80, 200), (30, 30, 32), (235, 235, 230)


def paints_on(analysis):
    colors = np.insert(analysis.samples.colors, 3, 1, axis=1).astype(np.float32)
    return find_paints([convert(colors[:, None], np.uint8)])


def part_maps(analysis, labels, material):
    return PartMaps(Labeling(analysis, labels), material)


def picture(width, height, color):
    return np.full((height, width, 4), (*color, 255), np.uint8)


def atlas(*colors):
    """A cell of 8 × 8 texels for each color, in a row."""
    return np.hstack([picture(8, 8, color) for color in colors])


def sheet(corner, across, up, cuts=1, **settings):
    """A parallelogram that shows the whole texture."""
    v, u = np.indices((cuts + 1, cuts + 1)).reshape(2, -1) / cuts
    first = np.arange((cuts + 1) ** 2).reshape(cuts + 1, -1)[:-1, :-1].reshape(-1, 1)
    triangles = (first + [0, 1, cuts + 2, 0, cuts + 2, cuts + 1]).reshape(-1, 3)
    positions = corner + np.outer(u, across) + np.outer(v, up)
    return ModelPiece(
        positions, triangles, **{"uv": np.column_stack([u, v])[triangles], **settings}
    )


def box(center, size, uv=None, **settings):
    """With its vertices split at every edge, as in glTF, and all its UVs on one point."""
    sides = []
    for axis in range(3):
        across, up, out = np.roll(np.diag(np.array(size, float)), axis, axis=0)
        sides.append(sheet(center + (out - across - up) / 2, across, up))
        sides.append(sheet(center - (out + across + up) / 2, up, across))
    positions = np.vstack([side.positions for side in sides])
    triangles = np.vstack([side.triangles + 4 * k for k, side in enumerate(sides)])
    return ModelPiece(positions, triangles, uv and np.tile(uv, (12, 3, 1)), **settings)


def truck(shift=(0, 0, 0)):
    """A red body, four black wheels and a black roof rack, all on one palette atlas."""
    texture = atlas(RED, BLACK)
    red, black = (0.25, 0.5), (0.75, 0.5)
    boxes = [("Truck_Body", (0, 0, 1), (2, 4, 1), red)]
    for k, place in enumerate([(x, y, 0.4) for x in (-1.2, 1.2) for y in (-1.3, 1.3)]):
        boxes.append((f"Truck_Wheel.00{k}", place, (0.4, 0.8, 0.8), black))
    boxes.append(("Truck_Rack", (0, 0, 1.7), (1.5, 2.5, 0.2), black))
    return [
        box(np.add(place, shift), size, uv, texture=texture, object_name=name, object_number=k)
        for k, (name, place, size, uv) in enumerate(boxes)
    ]
