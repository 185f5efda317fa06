"""Parts whose islands overlap on a palette."""

from dataclasses import replace

import numpy as np
import pytest
from colorway.addon import parts
from made_models import RED, part_maps, picture, sheet


@pytest.mark.parametrize("seed", range(3))
def test_no_part_shows_specks_of_another(seed):
    rng, texture, pieces = np.random.default_rng(seed), picture(64, 64, RED), []
    for k, turn in enumerate(rng.uniform(0, 3, 2)):
        piece = sheet((5 * k, 0, 0), (1, 0, 0), (0, 1, 0), 12, texture=texture, object_number=k)
        spin = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
        pieces.append(replace(piece, uv=(piece.uv - 0.5) @ spin * (0.6 - 0.3 * k) + 0.5))
    analysis = parts.analyze(parts.Model(pieces))
    maps = part_maps(analysis, (analysis.samples.pieces + 1).astype(np.uint8), 0)
    for k, piece in enumerate(pieces):
        triangles = rng.integers(len(piece.triangles), size=20_000)
        uv = piece.uv_at(triangles, rng.dirichlet((1, 1, 1), len(triangles)))
        assert (maps.at(k, triangles, uv)[0] == k + 1).all()
