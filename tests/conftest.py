import io
import sys

import pytest
from checkout import SHARED
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def lenient_capture():
    """The command sets how its output is encoded. Later, that would stop pytest from reading what
    Blender prints under Wine, which now and then holds a stray byte."""
    yield
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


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


@pytest.fixture
def quad(blender):
    from exports import tinted_quad

    return tinted_quad()
