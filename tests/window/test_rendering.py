import pytest

pytestmark = pytest.mark.window


def test_renders_run_beside_the_window_and_can_be_canceled(in_window):
    in_window("scenarios/rendering.py")
