"""Other threads, Ctrl-C and fork."""

import _thread
import multiprocessing
import signal
import sys
import threading

import pytest

import boolgrow as bg


def test_another_thread_runs_and_interrupts_a_search() -> None:
    data = bg.simulate("x1 & x2", columns=200, packed=True)
    test = bg.permutation_test
    # A test run in the background starts with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, _thread.interrupt_main).start()
    # This is hours of work, and the timer cannot fire unless the GIL is released.
    with pytest.raises(KeyboardInterrupt):
        test(data, "y", permutations=1_000_000)
    assert bg.LogicClassifier().fit(data, "y").rules_ == ["x1 & x2"]


def run_all_tasks(seed: int) -> tuple[list[str], list[str], float]:
    data = bg.simulate("x1 & x2", rows=30_000, random_state=seed)
    network = bg.GMDHRegressor().fit(data[:200], "y")
    return (
        bg.LogicClassifier().fit(data, "y").rules_,
        bg.scan(data, "y").rule.tolist(),
        network.predict(data).sum(),
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
@pytest.mark.filterwarnings("ignore::boolgrow.Notice")
def test_a_forked_process_works_after_its_parent() -> None:
    expected = run_all_tasks(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(run_all_tasks, [1]).get(timeout=300) == expected
