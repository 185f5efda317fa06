"""Choosing by number, and the rewriting of graphs for shader nodes."""

import numpy as np
import pytest
from colorway.addon.color.spaces import from_srgb, to_srgb
from colorway.addon.formula.choosing import choose, choose_flag
from colorway.addon.formula.fusing import fused
from colorway.addon.formula.graph import FLOAT, VECTOR, record, variable
from colorway.addon.formula.numpy_backend import Data, run
from colorway.addon.formula.ops import clamp


@pytest.mark.parametrize("count", [2, 3, 8, 13, 32, 33])
def test_the_tree_finds_every_option(count):
    options = [variable(f"option{k}", FLOAT) for k in range(count)]
    graph = record({"out": choose(variable("k", FLOAT), options)})
    index = np.arange(-2, count + 2, dtype=np.float32)
    # Options that differ from texel to texel keep numpy from its shortcut.
    given = {f"option{k}": np.full(len(index), 7 * k, np.float32) for k in range(count)}
    found = run(graph, Data({"k": index, **given}))["out"]
    assert found.tolist() == (7 * index.clip(0, count - 1)).tolist()


@pytest.mark.parametrize("seed", range(20))
def test_flags_come_back_out_of_their_numbers(seed):
    dice = np.random.default_rng(seed)
    places = np.flatnonzero(dice.random(dice.integers(2, 65)) < (1, 0.6, 0.1)[seed % 3]).tolist()
    on = {k: float(seed < 2 or dice.random() < 0.5) for k in places}
    chosen = choose_flag(variable("k", FLOAT), {k: variable(f"flag{k}", FLOAT) for k in places})
    given = {f"flag{k}": np.array([flag], np.float32) for k, flag in on.items()}
    found = run(record({"out": chosen}), Data({"k": np.arange(256, dtype=np.float32), **given}))
    assert np.broadcast_to(found["out"], 256).tolist() == [on.get(k, 0) for k in range(256)]


def test_fusing_leaves_a_product_that_two_steps_read():
    a, b, c = (variable(name, FLOAT) for name in "abc")
    twice = a * c

    def operations(value):
        return [step.op for step in fused(record({"out": value})).steps if step.args]

    assert operations(clamp(a * b + c)) == ["multiply_add", "clamp"]
    assert operations((twice + b) / twice) == ["multiply", "add", "divide"]


def test_a_function_of_a_choice_is_worked_out_for_each_option_before_it():
    options = [variable(name, VECTOR) for name in "abc"]
    graph = fused(record({"out": to_srgb(choose(variable("k", FLOAT), options))}), True)
    assert [k.detail.name for k in graph.steps if k.op == "call"] == [*["to_srgb"] * 3, "choose"]
    given = {name: np.full((3, 1), k, np.float32) for name, k in {"a": 1, "b": 0, "c": 0.5}.items()}
    found = run(graph, Data({"k": np.float32([2, 0, 1]), **given}))["out"]
    assert found[0] == pytest.approx([0.735357, 1, 0], abs=1e-6)


def test_srgb_follows_the_standard_on_both_sides_of_its_bend():
    encoded = np.linspace(-0.2, 1.5, 3000).reshape(-1, 3)
    linear = np.where(encoded > 0.04045, (abs(encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92)
    assert from_srgb.on(encoded) == pytest.approx(linear, rel=1e-6)
    assert to_srgb.on(linear) == pytest.approx(encoded, abs=1e-7)
    assert from_srgb.on(np.float32([0, 1, 1])).tolist() == [0, 1, 1]
