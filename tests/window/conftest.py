from functools import partial

import pytest

from . import harness


@pytest.fixture(scope="session")
def window_zip(tmp_path_factory):
    if not harness.blender():
        pytest.skip(harness.NO_BLENDER)
    return harness.build_zip(tmp_path_factory.mktemp("dist"))


@pytest.fixture
def in_window(window_zip, tmp_path):
    """`in_window(script, function, **arguments)`. Screenshots land in `tmp_path`."""
    return partial(harness.run_scenario, window_zip, tmp_path)
