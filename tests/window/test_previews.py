import pytest
from colorway.addon.methods.registry import METHODS

pytestmark = pytest.mark.window


def test_previews_on_screen_equal_numpy(in_window):
    gaps = in_window("scenarios/previews.py")["gaps"]
    assert {f"image-{id}" for id in METHODS} | {"model-methods", "edit-mode"} <= gaps.keys()
