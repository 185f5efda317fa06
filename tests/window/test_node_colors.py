import pytest


@pytest.mark.window
def test_colors_that_nodes_make_are_previewed_and_leave_nothing_behind(in_window):
    assert in_window("scenarios/node_colors.py") is True
