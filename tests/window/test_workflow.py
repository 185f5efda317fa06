import pytest

pytestmark = pytest.mark.window


@pytest.mark.parametrize("scenario", ["whole_job", "every_panel", "picking_and_canceling"])
def test_scenario(in_window, scenario):
    in_window("scenarios/workflow.py", scenario)
