"""The engine gives the same results uncompiled and with bounds checks, and our changes to the compiler apply."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from cross_env.engine.compiler.jit import compiled

HERE = Path(__file__).parent
pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT or numba.config.BOUNDSCHECK, reason="needs the usual compiler")


def run(*arguments, **variables):
    environment = {**os.environ, "PYTHONPATH": str(HERE.parent), **variables}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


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
