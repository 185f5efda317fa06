import pytest

pytestmark = pytest.mark.window


def test_cycling_the_water_of_rgb_art(in_window):
    in_window("scenarios/sprites.py", "cycling")
