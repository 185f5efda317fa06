import pytest

pytestmark = pytest.mark.window


def test_file_export_has_our_entry_and_warns_where_it_has_no_hook(in_window):
    in_window("scenarios/file_export.py")
