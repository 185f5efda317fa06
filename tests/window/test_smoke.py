import pytest

from .harness import ScenarioError

pytestmark = pytest.mark.window


def test_the_zip_installs_and_enables_with_its_own_wheels(in_window):
    loaded = in_window("scenarios/smoke.py", "installed")
    assert all("profile" in path for path in loaded), loaded


def test_simulated_input_reaches_buttons(in_window):
    in_window("scenarios/smoke.py", "simulated_input")


@pytest.mark.parametrize(
    ("scenario", "complaint"),
    [("error_in_draw", "ZeroDivisionError"), ("wrong_property", "property not found")],
)
def test_a_broken_panel_fails_its_scenario(in_window, scenario, complaint):
    with pytest.raises(ScenarioError, match=complaint):
        in_window("scenarios/smoke.py", scenario)
