"""The cache that cannot grow without end."""

from colorway.addon.cache import Recent


def test_what_was_asked_for_longest_ago_goes_first():
    gone = []
    cache = Recent(2, gone.append)
    for key in "abac":
        cache.get(key, key.upper)
    assert gone == ["B"]
    assert cache.get("a", lambda: "again", version=1) == "again"
    cache.clear()
    assert gone == ["B", "A", "C", "again"]


def test_more_light_values_are_kept_and_a_heavy_one_counts_as_one():
    cache = Recent(2, weight=lambda value: value)
    for key in range(20):
        cache.get(key, lambda: 0.25)
    assert len(cache) == 8
    cache.get("heavy", lambda: 100)
    assert len(cache) == 5
