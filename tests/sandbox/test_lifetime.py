import fcntl
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from selfdebug.sandbox import end_all, run

# The daemon leaves its session and its parent, ignores SIGTERM, and holds the output pipe and a lock.
DAEMON = """
import fcntl, os, signal, sys, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        lock = open("lock", "w")
        fcntl.flock(lock, fcntl.LOCK_EX)
        open("ready", "w").close()
        time.sleep(300)
    os._exit(0)
while not os.path.exists("ready"):
    time.sleep(0.01)
print("started", flush=True)
time.sleep(float(sys.argv[1]))
"""
LEAVES, STAYS = ([sys.executable, "-S", "-c", DAEMON, seconds] for seconds in ("0", "300"))


def daemon_lives(copy):
    with open(copy / "lock") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_daemon_neither_delays_the_result_nor_survives_it(any_sandbox, policy, copy):
    finished = run(any_sandbox, LEAVES, copy, policy(), timeout=60)
    assert (finished.exit_code, finished.output) == (0, "started\n")
    assert not daemon_lives(copy)


def test_a_time_out_ends_the_tree_and_keeps_the_output(any_sandbox, policy, copy):
    for timeout in (0.4, 4, 40):  # A busy machine may need longer to get as far as the daemon.
        finished = run(any_sandbox, STAYS, copy, policy(), timeout=timeout)
        if finished.output:
            break
    assert (finished.exit_code, finished.output) == (None, "started\n")
    assert not daemon_lives(copy)


def test_a_time_out_during_start_up_is_a_time_out(any_sandbox, policy, copy):
    assert run(any_sandbox, STAYS, copy, policy(), timeout=0).exit_code is None


def test_end_ends_the_tree_and_can_be_repeated(any_sandbox, policy, copy):
    with any_sandbox.start(STAYS, copy, policy()) as process:
        assert process.stdout.readline() == b"started\n"
        assert daemon_lives(copy)
        process.end()
        assert not daemon_lives(copy)
        process.end()
        assert process.stdout.read() == b""


def test_a_process_outlives_the_thread_that_started_it(any_sandbox, policy, copy):
    def echo(process):
        process.stdin.write(b"line\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"line\n"
        return process

    with ThreadPoolExecutor(1) as pool:
        started = pool.submit(lambda: echo(any_sandbox.start(["cat"], copy, policy())))
    with started.result() as process:
        time.sleep(0.1)
        echo(process).stdin.close()
        assert process.wait() == 0


def test_end_all_interrupts_runs_in_other_threads(any_sandbox, policy, copy):
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(run, any_sandbox, STAYS, copy, policy(), timeout=60)
        eventually((copy / "ready").exists)
        end_all()
        assert not daemon_lives(copy)
        assert isinstance(waiting.exception(), KeyboardInterrupt)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_nothing_outlives_selfdebug(any_sandbox, policy, copy, number):
    code = (
        "import pickle, sys; from selfdebug.sandbox import run;"
        "run(*pickle.load(sys.stdin.buffer), timeout=300)"
    )
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True, **pipes) as owner:
        owner.stdin.write(pickle.dumps((any_sandbox, STAYS, copy, policy())))
        owner.stdin.close()
        eventually((copy / "ready").exists)
        assert daemon_lives(copy)
        os.killpg(owner.pid, number)
    eventually(lambda: not daemon_lives(copy))


def test_runs_leak_no_descriptors_in_or_out(any_sandbox, shell):
    before = len(os.listdir("/proc/self/fd"))
    assert shell(any_sandbox, "ls /proc/$$/fd; true").output.split() == ["0", "1", "2"]
    assert len(os.listdir("/proc/self/fd")) <= before
