"""The engine gives the same results uncompiled and with bounds checks, and our changes to the compiler apply."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from cross_env.engine.compiler.jit import compiled, kernel

HERE = Path(__file__).parent
pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT or numba.config.BOUNDSCHECK, reason="needs the usual compiler")


def run(*arguments, **variables):
    environment = {**os.environ, "PYTHONPATH": str(HERE.parent), **variables}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize("variable", ["NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK"])
def test_a_debugging_mode_gives_the_same_results(variable):
    usual, debugged = run(HERE / "transcript.py"), run(HERE / "transcript.py", **{variable: "1"})
    assert usual.returncode == debugged.returncode == 0, usual.stderr + debugged.stderr
    assert debugged.stdout.splitlines() == usual.stdout.splitlines() != []


@pytest.mark.parametrize("variable", ["NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK"])
@pytest.mark.parametrize("row", [1, -1])
def test_a_debugging_mode_reports_an_index_out_of_range(variable, row):
    code = f"import cross_env, numpy; cross_env.Game()._games.deal_next_hand(numpy.array([{row}]))"
    assert "IndexError" in run("-c", code, **{variable: "1"}).stderr


def llvm_of_indexing(decorator):
    """The body and attributes of the function that reads `array[index]`."""
    function = decorator(lambda array, index: array[index])
    function.compile((numba.typeof(np.zeros(1)), numba.int64))
    code = function.inspect_llvm(function.signatures[0])
    group, body = re.search(r"^define [^\n]*?(#\d+)[^\n]*\{\n(.*?)^\}", code, re.MULTILINE | re.DOTALL).groups()
    return body, re.search(f"attributes {group} = (.*)", code)[1]


def test_indexes_are_unsigned_and_code_is_kept_small():
    (our_body, our_attributes), (usual_body, usual_attributes) = map(llvm_of_indexing, (compiled, numba.njit))
    tests_the_sign = re.compile(r"icmp slt|ashr|isneg")
    assert tests_the_sign.search(usual_body) and not tests_the_sign.search(our_body)
    assert "optsize" in our_attributes and "optsize" not in usual_attributes


@pytest.fixture
def start_afresh(tmp_path, monkeypatch):
    """A function that runs a small kernel as a new process would, and says whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def start():
        double = kernel(lambda number: 2 * number)
        assert double(21) == 42
        return bool(double.stats.cache_hits)

    return start


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[: len(whole) // 2], lambda whole: whole[:100] + bytes(200) + whole[300:]],
    ids=["empty", "truncated", "zeroed"],
)
def test_a_damaged_cache_is_compiled_again_and_mended(files, damage, start_afresh, tmp_path):
    assert [start_afresh(), start_afresh()] == [False, True]
    (path,) = tmp_path.rglob(files)
    path.write_bytes(damage(path.read_bytes()))
    assert [start_afresh(), start_afresh()] == [False, True]


def test_a_cache_that_cannot_be_written_is_reported_once_and_stops_nothing(start_afresh, monkeypatch, capsys):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.replace", full_disk)
    assert [start_afresh(), start_afresh()] == [False, False]
    assert capsys.readouterr().err.count("No space left") == 1
