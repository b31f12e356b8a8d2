"""Imports run one way, and the public surface stays what was promised."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import cross_env
from cross_env.engine.state import STATE

PACKAGE = Path(cross_env.__file__).parent

# Lowest first. A module may import its own layer and those below.
LAYERS = [
    "_version checks files importing registration",
    "engine variants",
    "notation deals encodings scene record_format",
    "tables render",
    "position game match records pictures",
    "agents envs",
    "evaluation",
    "learn",
    "integrations",
    "loading evaluating training single_seat",
    "table",
    "cli __main__ __init__",
]
LAYER_OF = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def imports():
    """Every module of the package, with all that it imports, inside functions too."""
    for path in PACKAGE.rglob("*.py"):
        found = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        yield ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts), found


def test_imports_run_one_way():
    graph = dict(imports())
    for module, found in graph.items():
        for target in found & graph.keys():
            assert LAYER_OF[target.split(".")[1]] <= LAYER_OF[module.split(".")[1]], f"{module} imports {target}"
    TopologicalSorter({module: found & graph.keys() for module, found in graph.items()}).prepare()


def test_heavy_libraries_stay_in_their_layers():
    homes = {"torch": {"learn", "integrations"}, "numba": {"engine"}, "fastapi": {"table"}}
    for module, found in imports():
        for library in homes.keys() & {name.split(".")[0] for name in found}:
            assert module.split(".")[1] in homes[library], f"{module} imports {library}"


def test_the_engine_never_names_a_variant():
    names = {"cross", "sebastopol", "double_cross", "maltese_cross", "chicken_foot", "mexican_train", "all_fives"}
    for path in (PACKAGE / "engine").glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        assert not any(isinstance(node, ast.Constant) and node.value in names for node in nodes)
        assert not any(isinstance(node, ast.Attribute) and node.attr == "variant" for node in nodes)


def test_a_state_is_whole_cache_lines():
    assert STATE.itemsize % 64 == 0, "pad it, or large batches lose their alignment and slow down"


def test_the_public_names_are_the_promised_ones():
    promised = (
        "Agent BatchEnv Game Match View __version__ analyse compare env evaluate evaluate_checkpoints exploit export "
        "load_agent load_record observation_slices save_picture tournament train"
    )
    assert sorted(cross_env.__all__) == sorted(promised.split())
    assert all(getattr(cross_env, name) for name in cross_env.__all__)
