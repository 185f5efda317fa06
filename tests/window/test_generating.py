import pytest

pytestmark = pytest.mark.window


def test_generating_and_picking_from_the_library(in_window):
    in_window("scenarios/generating.py", "from_the_library")
