import pytest

pytestmark = pytest.mark.window


def test_choosing_a_finish(in_window):
    in_window("scenarios/finishes.py", "choosing")
