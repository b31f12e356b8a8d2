"""Jobs in worker processes."""

import os
import subprocess
import sys
import time
from contextlib import closing

import psutil

from cross_env.util.jobs import in_processes
from cross_env.util.processes import out_of_reach


def still_running(news):
    """Of the processes, which give their numbers as their progress."""
    return [number for _, (kind, number) in news if kind == "progress" and psutil.pid_exists(number)]


def perform(job, report):
    report(os.getpid())
    print("noise", sys.stdin.read())
    if job == "die":
        os._exit(7)
    return {"refuse": lambda: int("x"), "bug": lambda: 1 / 0, "answer": lambda: 42}[job]()


def go_on_until_stopped(path, report):
    try:
        for _ in range(6000):
            report(os.getpid())
            time.sleep(0.01)
    except KeyboardInterrupt:
        path.write_text("saved")
        raise


def test_a_failure_costs_only_its_own_job(capfd):
    news = list(in_processes(perform, ["refuse", "answer", "die", "bug", "answer", "answer"], 2))
    assert {index: outcome for index, outcome in news if outcome[0] != "progress"} == {
        0: ("failed", "invalid literal for int() with base 10: 'x'"),
        2: ("failed", "its process ended with exit code 7"),
        3: ("failed", "ZeroDivisionError: division by zero"),
        **dict.fromkeys([1, 4, 5], ("done", 42)),
    }
    out, err = capfd.readouterr()
    assert (len(news), out, err.count("Traceback"), still_running(news)) == (12, "", 1, [])


def test_a_job_that_is_stopped_may_save_first_and_no_other_starts(tmp_path, capfd):
    with closing(in_processes(go_on_until_stopped, [tmp_path / "first", tmp_path / "second"], 1)) as news:
        first = next(news)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("first", "saved")]
    assert (capfd.readouterr().err, still_running([first])) == ("", [])


def test_on_windows_a_child_gets_a_process_group_that_ctrl_c_does_not_reach(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 512, raising=False)
    assert out_of_reach() == {"creationflags": 512}
