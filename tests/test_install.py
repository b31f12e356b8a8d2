"""The package in the places where it gets installed and run: other processes, read-only folders, stale caches."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cross_env


def run_python(*arguments, folder, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment = inherited | environment if environment else None
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    return result


def test_importing_is_light_and_playing_needs_no_torch(tmp_path):
    script = """
import sys
import cross_env
print(sorted({"numba", "torch", "matplotlib"} & set(sys.modules)))
cross_env.env().reset()
cross_env.BatchEnv(num_envs=1).reset()
cross_env.load_record(cross_env.Game().view().sample().record())
print(sorted({"torch", "matplotlib"} & set(sys.modules)))
"""
    assert run_python("-c", script, folder=tmp_path).stdout.split() == ["[]", "[]"]


WORKERS = """
import multiprocessing
import sys
import cross_env

def play(batch, env, step):
    for _ in range(20):
        step = batch.step(step.action_mask.argmax(axis=1))
    env.step(env.last()[0]["action_mask"].argmax())
    return batch.state().tobytes(), env.state().tobytes()

if __name__ == "__main__":
    batch, env = cross_env.BatchEnv(num_envs=64, seed=0, threads=2), cross_env.env()
    env.reset(seed=0)
    work = batch, env, batch.reset()  # the parent's threads are running by now
    with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
        print(pool.apply_async(play, work).get(300) == play(*work))
"""


@pytest.mark.parametrize("method", ["spawn"] if sys.platform == "win32" else ["fork", "spawn"])
def test_environments_go_on_in_a_child_process(method, tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    assert run_python("workers.py", method, folder=tmp_path).stdout.strip() == "True"


@pytest.fixture
def engine_copy(tmp_path):
    """A copy of the package with no cache, and one more kernel: a small one, which calls into another file."""
    package = tmp_path / "cross_env"
    ignored = shutil.ignore_patterns("__pycache__", "models")
    shutil.copytree(Path(cross_env.__file__).parent, package, ignore=ignored)
    engine = package / "engine"
    (engine / "compiler" / "callee.py").write_text(CALLEE)
    (engine / "caller.py").write_text(CALLER)
    return engine


CALLEE = """
from cross_env.engine.compiler.jit import compiled

@compiled
def number():
    return 1
"""
CALLER = """
from cross_env.engine.compiler.callee import number
from cross_env.engine.compiler.jit import kernel

@kernel
def answer():
    return number()
"""
ASK = "from cross_env.engine.caller import answer; print(answer())"


def test_the_cache_is_used_until_any_engine_file_changes(engine_copy, tmp_path):
    def ask():
        result = run_python("-c", ASK, folder=tmp_path, PYTHONDONTWRITEBYTECODE="1")
        return result.stdout.strip(), "compiling the engine" in result.stderr

    assert ask() == ("1", True)
    assert ask() == ("1", False)
    (engine_copy / "compiler" / "callee.py").write_text(CALLEE.replace("return 1", "return 2"))
    assert ask() == ("2", True)


@pytest.mark.skipif(sys.platform == "win32", reason="the user's cache folder is not set by the environment")
def test_the_engine_runs_where_no_cache_can_be_written(engine_copy, tmp_path):
    # Permissions do not stop root, but nobody can make a folder where a file is.
    for place in engine_copy / "__pycache__", tmp_path / "home":
        place.touch()
    home = str(tmp_path / "home")
    script = f"import cross_env.engine; {ASK}"
    result = run_python("-c", script, folder=tmp_path, HOME=home, XDG_CACHE_HOME=home)
    assert result.stdout.strip() == "1"
    assert list(tmp_path.rglob("*.nb[ic]")) == []
