import pytest

pytestmark = pytest.mark.window


def test_clicking_parts(in_window):
    in_window("scenarios/parts.py", "clicking")
