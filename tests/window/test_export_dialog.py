import pytest

pytestmark = pytest.mark.window


def test_the_export_dialog_follows_the_destination(in_window):
    in_window("scenarios/export_dialog.py")
