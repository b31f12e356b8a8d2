"""Imports run one way, and the public surface stays what was promised."""

import ast
import importlib
import inspect
import re
import sys
from collections import Counter, defaultdict
from functools import cached_property
from graphlib import TopologicalSorter
from pathlib import Path

import gymnasium
import numpy as np

import cross_env
import cross_env.engine
from cross_env.engine.state import STATE

PACKAGE = Path(cross_env.__file__).parent
ROOT = Path(__file__).parents[1]

ENTRY_POINTS = ["__main__", "__init__", "registration", "single_seat"]  # above every folder


def module_name(path, folder=PACKAGE):
    return ".".join(path.relative_to(folder.parent).with_suffix("").parts)


MODULES = {module_name(path): path for path in PACKAGE.rglob("*.py")}


def imports(folder=PACKAGE):
    """Every module in a folder, with all that it imports: inside functions too, and by a module's name in a string."""
    for path in folder.rglob("*.py"):
        found = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Constant) and (name := str(node.value).partition(":")[0]) in MODULES:
                found.add(name)
        yield module_name(path, folder), found


def test_only_the_entry_points_lie_loose():
    assert {path.stem for path in PACKAGE.glob("*.py")} == {*ENTRY_POINTS, "_version"}


def test_the_folders_are_layers_in_the_manuals_order():
    listed = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(path.parent.name for path in PACKAGE.glob("*/__init__.py"))
    layers = [*ENTRY_POINTS, *listed, "_version"]
    for module, found in imports():
        for target in found & MODULES.keys():
            upper, lower = (layers.index(name.split(".")[1]) for name in (module, target))
            assert upper <= lower, f"{module} imports {target}"


def test_no_modules_import_each_other():
    TopologicalSorter({module: found & MODULES.keys() for module, found in imports()}).prepare()


def test_no_subfolders_import_each_other():
    def room(module):
        """Its subfolder; a module that lies beside the subfolders is a room of its own."""
        return ".".join(module.split(".")[:3])

    needs = defaultdict(set)
    for module, found in imports():
        needs[room(module)] |= set(map(room, found & MODULES.keys())) - {room(module)}
    TopologicalSorter(needs).prepare()


def test_a_name_finds_one_file():
    paths = [path for path in MODULES.values() if path.stem != "__init__"]
    assert [name for name, count in Counter(path.stem for path in paths).items() if count > 1] == []


def files_run_above_the_engine(function):
    names = set()
    sys.setprofile(lambda frame, *_: names.add(frame.f_globals.get("__name__", "")))
    try:
        function()
    finally:
        sys.setprofile(None)
    return {name for name in names if re.match(r"cross_env\.(?!engine|rules|util)", name)}


def test_an_update_and_a_move_can_be_read_in_one_sitting():
    from cross_env.learn.algorithm.learner import Learner, OwnCode
    from cross_env.learn.devices import CPU, CudaGraphs
    from cross_env.learn.distributed.ranks import Ranks
    from cross_env.learn.settings.config_files import make_config

    learner = Learner(make_config({"games": 16}), OwnCode(None), Ranks(), CPU, CudaGraphs(False))
    expert, view = cross_env.load_agent("expert"), cross_env.Game(seed=1).view()
    for function, most in ((lambda: learner.update(0), 10), (lambda: expert.act(view), 8)):
        function()  # the first call traces the network
        assert 3 < len(files := files_run_above_the_engine(function)) <= most, files


def test_the_tests_mirror_the_folders():
    folders = {path.parent.name for path in ROOT.glob("tests/*/test_*.py")}
    assert all((PACKAGE / name).is_dir() or (ROOT / name).is_dir() for name in folders), folders


def test_heavy_libraries_stay_in_their_folders():
    compiler = "cross_env.engine.compiler."
    homes = {
        "torch": ("cross_env.learn.", "cross_env.integrations."),
        "numba": compiler,
        "llvmlite": compiler,
        "fastapi": "cross_env.play.",
    }
    for module, found in imports():
        for library in homes.keys() & {name.split(".")[0] for name in found}:
            assert module.startswith(homes[library]), f"{module} imports {library}"


def test_game_array_is_the_only_way_into_the_engine():
    door = {f"cross_env.engine.{name}" for name in cross_env.engine.__all__}
    for module, found in (*imports(), *imports(ROOT / "benchmarks")):
        if not module.startswith("cross_env.engine."):
            assert {name for name in found if name.startswith("cross_env.engine.")} <= door, module

    games = cross_env.engine.GameArray(cross_env.Game().rules)
    raw = {name for name, value in vars(games).items() if name.startswith("_") and hasattr(value, "dtype")}
    assert raw >= {"_states", "_logs"}
    for path in (*PACKAGE.rglob("*.py"), *ROOT.glob("benchmarks/*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Attribute) and node.attr in raw and path.name != "game_array.py":
                assert ast.unparse(node.value) == "self", f"{path} reads {ast.unparse(node)}"


def test_what_the_engine_shows_of_its_state_cannot_be_written():
    games = cross_env.Game(seed=0)._games
    shown = [
        getattr(games, name)
        for name, member in vars(type(games)).items()
        if isinstance(member, property | cached_property)
    ]
    assert len(shown) > 10
    assert not any(array.flags.writeable and np.shares_memory(array, games._states) for array in shown)


def test_the_scripts_use_public_names_only():
    for module, found in imports(ROOT / "training"):
        for name in found:
            home, _, last = name.rpartition(".")
            if home.startswith("cross_env") and home != "cross_env.integrations":
                assert home == "cross_env" or home.startswith("cross_env.integrations."), f"{module} imports {name}"
                listed = re.search(r"__all__ = \[[^]]*", Path(importlib.util.find_spec(home).origin).read_text())
                assert f'"{last}"' in listed[0], f"{module} imports {name}"
        source = (ROOT / module.replace(".", "/")).with_suffix(".py").read_text()
        assert not re.search(r"(?<!self)\._[a-z]", source), f"{module} reads a private attribute"


def test_everything_public_has_a_docstring():
    modules = [cross_env, *(importlib.import_module(f"cross_env.integrations.{name}") for name in ("sb3", "networks"))]
    public = [getattr(module, name) for module in modules for name in module.__all__ if name != "__version__"]
    vector = gymnasium.make_vec("CrossDominoes-v0", 1)
    public += map(type, [cross_env.load_agent("expert"), gymnasium.make("CrossDominoes-v0"), vector])
    public += map(type, [cross_env.BatchEnv(num_envs=1).reset(), *cross_env.evaluate("random", "random", 2)])
    missing = [thing.__name__ for thing in public if not thing.__doc__]
    for owner in {base for thing in public if inspect.isclass(thing) for base in thing.__mro__}:
        for name, member in vars(owner).items() if owner.__module__.startswith("cross_env") else ():
            documentable = inspect.isfunction(member) or isinstance(member, property | classmethod)
            if documentable and not name.startswith("_") and not member.__doc__:
                missing.append(f"{owner.__name__}.{name}")
    assert not missing, " ".join(sorted(missing))


def test_the_engine_never_names_a_variant():
    names = {"cross", "sebastopol", "double_cross", "maltese_cross", "chicken_foot", "mexican_train", "all_fives"}
    for path in (PACKAGE / "engine").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        assert not any(isinstance(node, ast.Constant) and node.value in names for node in nodes)
        assert not any(isinstance(node, ast.Attribute) and node.attr == "variant" for node in nodes)


def test_a_state_is_whole_cache_lines():
    assert STATE.itemsize % 64 == 0, "pad it, or large batches lose their alignment and slow down"


def test_the_public_names_are_the_promised_ones():
    promised = (
        "Agent BatchEnv Game Match View __version__ advise analyse collect compare cross_play env evaluate "
        "evaluate_checkpoints exploit export load_agent load_record mixture observation_slices parallel_env "
        "save_picture solve tournament train"
    )
    assert sorted(cross_env.__all__) == sorted(promised.split())
    assert all(getattr(cross_env, name) for name in cross_env.__all__)
