import pytest

pytestmark = pytest.mark.window


def test_the_job_of_the_readme_needs_few_actions_and_no_scrolling(in_window, assets):
    model = assets / "parts" / "atlas_barbarian" / "model.glb"
    assert in_window("scenarios/first_job.py", model=model) <= 20
