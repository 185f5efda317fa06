import pytest

pytestmark = pytest.mark.window


def test_cycles_bakes_and_exports_work_in_a_modal_operator_in_edit_mode(in_window):
    in_window("scenarios/baking.py")
