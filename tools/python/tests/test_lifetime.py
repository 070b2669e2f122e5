"""Handles, threads, signals and memory."""

import gc
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import hlo_opt

NO_LIMIT = 1 << 61


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    """A process that a script starts in the background inherits the order to ignore it."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def test_a_handle_keeps_its_module_alive(text):
    root = hlo_opt.load(text).entry.root
    gc.collect()
    assert [operand.name for operand in root.operands] == ["r", "x"]


def test_a_handle_to_what_is_gone_raises(module):
    unused, twice, root = module.instruction("unused"), module.computations[0], module.entry.root
    inner, moved = twice.parameters[0], twice.root
    module.run("call-inliner,dce")
    assert moved.computation == module.entry
    for gone in (unused, twice, inner):
        assert gone.is_removed and "removed" in repr(gone)
        with pytest.raises(hlo_opt.StaleHandleError):
            gone.name
    assert root == module.entry.root
    with pytest.raises(ZeroDivisionError):
        module.run(lambda instruction: 1 / 0)
    with pytest.raises(hlo_opt.StaleHandleError):
        root.users


def test_another_thread_is_kept_out_of_an_edit(module):
    root = module.entry.root

    @hlo_opt.rewrite("rsqrt")
    def ask_from_elsewhere(rsqrt):
        for use in (lambda: root.name, module.optimize, module.stats):
            errors.append(pool.submit(use).exception())

    errors = []
    with ThreadPoolExecutor(1) as pool:
        module.run(ask_from_elsewhere)
    assert ["another thread is editing" in str(error) for error in errors] == [True] * 3


def test_a_long_call_lets_threads_run_and_answers_ctrl_c(endless):
    """Only a thread that runs during the call can end it."""

    def interrupt_once_it_runs():
        while True:
            try:
                endless.run()
            except hlo_opt.Error:
                return signal.raise_signal(signal.SIGINT)

    thread = threading.Timer(0.2, interrupt_once_it_runs)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        endless.evaluate(1, max_work=NO_LIMIT)
    thread.join()


def test_passes_let_threads_run_and_answer_ctrl_c():
    """The other thread can see that the passes run only if the GIL is free."""
    lines = [f"v{i + 1} = f32[] negate(v{i})" for i in range(20000)]
    chain = hlo_opt.load("ENTRY e {\nv0 = f32[] parameter(0)\n" + "\n".join(lines) + "\n}")

    def interrupt_once_it_runs():
        while True:
            try:
                chain.name
            except hlo_opt.Error:
                return signal.raise_signal(signal.SIGINT)

    thread = threading.Thread(target=interrupt_once_it_runs, daemon=True)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        chain.run("cse," * 20000 + "dce")
    thread.join()
    assert len(chain.instructions()) == 20001


def test_python_may_end_while_a_thread_works(run_python):
    assert run_python("""
        import threading, time, hlo_opt

        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.5)

        module, slow = hlo_opt.load(ENDLESS), Slow()
        options = {"max_work": 1 << 61}
        threading.Thread(target=module.evaluate, args=[1], kwargs=options, daemon=True).start()
        time.sleep(0.1)
        print("done")
    """) == "done\n"


def test_dropped_modules_leave_no_interned_values(text):
    hlo_opt.load(text).optimize()
    gc.collect()
    before = hlo_opt._native.interned_value_count()
    for size in range(5, 105):
        hlo_opt.load(text.replace("[4]", f"[{size}]")).optimize()
    assert hlo_opt._native.interned_value_count() <= before


def test_the_module_shows_one_symbol():
    listing = ["nm", "--dynamic", "--defined-only", "-j", hlo_opt._native.__file__]
    assert subprocess.check_output(listing, text=True).split() == ["PyInit__native"]
