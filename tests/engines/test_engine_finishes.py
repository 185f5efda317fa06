"""Roughness, metallic and coat in the GLSL and HLSL exports. test_engine_godot.py has Godot's."""

from dataclasses import replace

import pytest
from colorway.addon.choices import ENGINES
from engine_cases import TOLERANCE, gap, with_parts
from engine_finish_cases import finished_materials
from gl_drawing import draw, glsl_program
from hlsl_drawing import hlsl_job

FINISHED = finished_materials()


def glsl_job(material, folder, finish):
    return glsl_program(material.export("glsl").files, folder, finish=finish)


@pytest.mark.parametrize("job_of", [glsl_job, hlsl_job], ids=["glsl", "hlsl"])
def test_each_colorway_has_its_finish_and_keeps_the_scratches(job_of, tmp_path):
    shot = {
        "size": with_parts().source.pixels.shape[1::-1],
        "given": [(k, 0, 0, 0) for k in range(3)],
    }
    jobs = {
        name: job_of(each, tmp_path, finish=True) | shot for name, (each, _) in FINISHED.items()
    }
    for name, pictures in draw(jobs, tmp_path).items():
        for picture, expected in zip(pictures, FINISHED[name][1], strict=True):
            assert gap(picture[..., :3], expected) <= TOLERANCE, name


@pytest.mark.parametrize("engine", ENGINES)
def test_maps_ship_once_and_only_for_a_finish(engine):
    def maps(material):
        return sum(name.endswith("_map.png") for name in material.export(engine).files)

    packed, separate = FINISHED["packed"][0], FINISHED["separate"][0]
    assert (maps(packed), maps(separate)) == (1, 2)
    assert maps(replace(packed, stacks={"Only": packed.stacks["Unchanged"]})) == 0
