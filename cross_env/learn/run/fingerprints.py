"""What the names in a config stand for today, so that nothing goes on from, or is averaged with, another content."""

import ast
import hashlib
import inspect
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from cross_env.agents.agent import BuiltinAgent
from cross_env.agents.spec import VERSIONS, Settled, name_of_path, parse_agent
from cross_env.learn.run.run_folder import RunFolder
from cross_env.learn.settings.config import Config
from cross_env.learn.settings.named_code import code_in
from cross_env.learn.storage.checkpoints import checkpoints_in
from cross_env.util.files import file_digest
from cross_env.util.importing import import_object

Fingerprints = dict[str, list[str]]


def inputs_of(config: Config, objects: Mapping[str, object] | None = None) -> Fingerprints:
    """Of all that a run reads beside its config. `objects` are those given from Python, by their names in it."""
    names = [
        config.init,
        config.imitate and name_of_path(config.imitate),
        *config.opponents.names,
        *config.partners.names,
    ]
    named = {name: fingerprint(Settled(name)) for name in [*names, *code_in(config.to_dict())] if name}
    return named | {name: _of_object(value) for name, value in (objects or {}).items()}


def changed_inputs(then: Fingerprints, now: Fingerprints) -> str:
    """Their names. One that is gone, or could not be told, has not changed."""
    return " and ".join(name for name, digests in now.items() if digests and (then.get(name) or digests) != digests)


def fingerprint(name: str | Path) -> list[str]:
    """The version of what is shipped, and the digest of each file that the name leads to; nothing if it is gone."""
    with suppress(ValueError):
        spec = parse_agent(name)
        if spec.kind == "module":
            import_object(spec.target)
            return _of_module(spec.target.partition(":")[0])
        if spec.kind == "program":
            files = [Path(word) for word in shlex.split(spec.target.replace(os.sep, "/")) if os.path.isfile(word)]  # noqa: PTH113
            return [digest for file in files for digest in _of_code(file, file.parent)]
        names = {"level": [spec.target], "master": ["master", spec.target]}.get(spec.kind, [])
        path = spec.path
        files = [path, RunFolder(path).agent, *[*checkpoints_in(path).values()][-1:]] if path else []
        return [*(VERSIONS.get(name, name) for name in names), *(file_digest(file) for file in files if file.is_file())]
    return []


def plays_by_its_files_alone(name: str) -> bool:
    """A module or a program does not, and a checkpoint or a `.zip` may name a module."""
    spec = parse_agent(name)
    if spec.path is None:
        return not spec.runs_code
    return spec.path.suffix.lower() == ".onnx" or RunFolder(spec.path).agent.is_file()


def _of_object(value: object) -> list[str]:
    if isinstance(value, BuiltinAgent):
        return fingerprint(Settled(value.name))
    code = value if inspect.isfunction(value) or inspect.isclass(value) else type(value)
    if code.__module__ != "__main__":
        return _of_module(code.__module__)
    with suppress(OSError, TypeError):  # the rest of a script, which starts the run, may change
        return [hashlib.sha256(inspect.getsource(code).encode()).hexdigest()]
    return []


def _of_module(name: str) -> list[str]:
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None or name.partition(".")[0] == "cross_env":
        return []
    path = Path(file)
    root = path.parents[name.count(".") + (path.stem == "__init__")]
    return _of_code(path, None if root.name in ("site-packages", "dist-packages") else root)


def _of_code(file: Path, root: Path | None) -> list[str]:
    """With the files that it imports, relatively or from `root`. Python's comments and layout do not count."""
    files, digests = [file], []
    for source in files:
        try:
            tree = ast.parse(source.read_bytes()) if source.suffix == ".py" else None
        except (SyntaxError, ValueError):
            tree = None
        digests.append(hashlib.sha256(ast.unparse(tree).encode()).hexdigest() if tree else file_digest(source))
        files += dict.fromkeys(path for path in _imported(tree, source, root) if path not in files) if tree else []
    return digests


def _imported(tree: ast.AST, source: Path, root: Path | None) -> Iterator[Path]:
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
            level, parts = getattr(node, "level", 0), f"{getattr(node, 'module', None) or ''}.{alias.name}".split(".")
            place = source.joinpath(*[".."] * level).resolve() if level else root
            for part in filter(None, parts):
                if place is None or part == "cross_env":
                    break
                place = place / part
                yield from filter(Path.is_file, (place.with_suffix(".py"), place / "__init__.py"))
