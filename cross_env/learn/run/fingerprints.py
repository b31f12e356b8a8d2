"""What an agent's name stands for today, so that a sweep reuses nothing that was made from another content."""

import hashlib
from pathlib import Path

from cross_env.agents.spec import VERSIONS, parse_agent
from cross_env.learn.models.checkpoints import checkpoints_in
from cross_env.learn.run.run_folder import RunFolder


def fingerprint(name: str | Path) -> list[str]:
    """The version of what is shipped, and the digest of each file that the name leads to."""
    spec = parse_agent(name)
    names = {"level": [spec.target], "master": ["master", spec.target]}.get(spec.kind, [])
    shipped = [VERSIONS.get(name, name) for name in names]
    if spec.path is None:
        return shipped
    files = [spec.path, RunFolder(spec.path).agent, *[*checkpoints_in(spec.path).values()][-1:]]
    return [*shipped, *(_digest(file) for file in files if file.is_file())]


def plays_by_its_files_alone(name: str) -> bool:
    """A module or a program does not, and a checkpoint or a `.zip` may name a module."""
    spec = parse_agent(name)
    if spec.path is None:
        return not spec.runs_code
    return spec.path.suffix.lower() == ".onnx" or RunFolder(spec.path).agent.is_file()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
