import pytest

pytestmark = pytest.mark.window


def test_choosing_a_finish(in_window):
    in_window("scenarios/finishes.py", "choosing")


@pytest.mark.window
def test_a_dragged_swatch_reaches_the_other_materials_after_a_pause(in_window):
    assert in_window("scenarios/finishes.py", "dragging") == [0, 0.75, 0, 1]
