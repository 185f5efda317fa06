"""Makes the checkout importable as `colorway`, whatever its folder is called."""

import importlib.util
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"

spec = importlib.util.spec_from_file_location(
    "colorway", ROOT / "__init__.py", submodule_search_locations=[str(ROOT)]
)
sys.modules["colorway"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["colorway"])

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def assets():
    if not (SHARED / "assets").is_dir():
        pytest.skip("the public test assets are not in ../shared/assets")
    return SHARED / "assets"


@pytest.fixture(scope="session")
def addon():
    import colorway

    colorway.register()
    yield colorway
    colorway.unregister()  # Blender 4.5 hangs at exit otherwise.


@pytest.fixture
def blender(addon):
    """An empty file, with the add-on enabled."""
    import scenes

    scenes.reset()
