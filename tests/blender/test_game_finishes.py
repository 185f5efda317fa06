"""A material's finishes, from its nodes to a game shader that OpenGL draws."""

import numpy as np
import pytest
from colorway.addon.blender.export.game_shaders import engine_exports
from colorway.addon.errors import ColorwayError
from engine_cases import TOLERANCE, gap
from gl_drawing import draw_glsl_exports
from live_finishes import LEFT, RIGHT, add_finish, made, rendered_finishes
from materials import SIDE

pytestmark = pytest.mark.usefixtures("blender")


def test_a_game_shader_gives_what_cycles_gets():
    cases = [made(name) for name in ("packed", "separate", "plain", "smoothness")]
    materials = [case.material for case, _ in cases]
    for material in materials:
        add_finish([material], red=(0.2, 0.0, 1.0))
    exports = [each.files for each in engine_exports(materials, "glsl", "instance")]
    drawn = draw_glsl_exports(exports, (SIDE, SIDE), finish=True)
    for picture, live, (_, own) in zip(drawn, rendered_finishes(materials), cases, strict=True):
        assert gap(picture[..., :3], np.rint(live * 255)) <= TOLERANCE
        assert gap(picture[RIGHT][..., :3], np.rint(own[RIGHT] * 255)) <= 1
        assert np.median(picture[LEFT], axis=(0, 1))[:3] == pytest.approx((51, 0, 255), abs=1)


def test_other_nodes_are_refused_only_where_a_finish_needs_them():
    (finished, _), (unfinished, _) = made("remapped"), made("remapped")
    add_finish([finished.material], red=(0.2,))
    add_finish([unfinished.material])
    assert engine_exports([unfinished.material], "godot", "instance")
    with pytest.raises(ColorwayError, match=r"the roughness of .* must be a number, or a map"):
        engine_exports([finished.material], "godot", "instance")
