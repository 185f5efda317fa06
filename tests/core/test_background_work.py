"""The queue in which a bake's images wait for their encoder."""

import threading
import time
from functools import partial

import pytest
from colorway.addon.parallel import in_background


def test_light_work_queues_up_and_is_done_in_order():
    done, gate = [], threading.Event()
    with in_background() as start:
        start(lambda: done.append(gate.wait(10)), 0.25)
        for k in range(3):
            start(partial(done.append, k), 0.25)
        assert done == []
        gate.set()
    assert done == [True, 0, 1, 2]


@pytest.mark.parametrize("weights", [(0.6, 0.6), (5, 0.1), (0.1, 5)])
def test_work_that_does_not_fit_waits_for_the_work_before_it(weights):
    done = []
    with in_background() as start:
        start(lambda: done.append(time.sleep(0.05)), weights[0])
        start(object, weights[1])
        assert len(done) == 1


@pytest.mark.parametrize("later", [0, 1, 30])
def test_an_error_in_the_work_reaches_the_caller_and_stops_the_rest(later):
    done = []
    with pytest.raises(ZeroDivisionError), in_background() as start:
        start(lambda: (time.sleep(0.02), 1 / 0), 0.1)
        for k in range(later):
            start(partial(done.append, k), 0.1)
    assert done == []


def test_a_caller_that_fails_waits_for_the_running_work_and_drops_the_rest():
    done, running = [], threading.Event()
    with pytest.raises(KeyError), in_background() as start:
        start(lambda: (running.set(), time.sleep(0.3), done.append("running")), 0.1)
        start(partial(done.append, "queued"), 0.1)
        running.wait(10)
        raise KeyError
    assert done == ["running"]
