"""Name patterns such as "{image}_{colorway}"."""

import re
from collections.abc import Mapping

from .json_data import known


def fill_pattern(pattern: str, words: Mapping[str, str]) -> str:
    # Not `str.format`, which would run attribute lookups and choke on a lone brace.
    return re.sub(
        r"\{([^{}]*)\}", lambda m: words[known(m[1], words, "name in the pattern")], pattern
    )
