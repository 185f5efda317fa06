import pytest

pytestmark = pytest.mark.window


@pytest.mark.parametrize(
    "scenario",
    [
        "whole_job",
        "every_panel",
        "picking_and_canceling",
        "undo_in_edit_mode",
        "the_first_stroke_on_a_limit_shows",
        "the_eye_of_one_colorway",
    ],
)
def test_scenario(in_window, scenario):
    in_window("scenarios/workflow.py", scenario)
