"""What a method declares for its formula's `p` is what the formula gets."""

from dataclasses import replace
from types import UnionType
from typing import get_origin, get_type_hints

import pytest
from colorway.addon.methods.registry import METHODS
from colorway.addon.stack.program import compile_stack
from image_samples import noise


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_declared_inputs_arrive_with_their_types(method):
    given = {}

    def formula(pixel, p):
        given.update(vars(p))
        return pixel

    values = method.start([noise(16, 16)]) | {"dither": "bayer"}
    compile_stack([replace(method, formula=formula).layer(values)])
    declared = get_type_hints(get_type_hints(method.formula)["p"])
    assert declared
    for name, kind in declared.items():
        plain = kind if isinstance(kind, UnionType) else get_origin(kind) or kind
        assert isinstance(given[name], plain), name
