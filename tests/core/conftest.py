import sys

import pytest


@pytest.fixture(autouse=True)
def without_blender(monkeypatch):
    """Importing Blender fails in these tests, even if another folder's tests have loaded it."""
    for name in ("bpy", "OpenImageIO", "PyOpenColorIO"):
        monkeypatch.setitem(sys.modules, name, None)
