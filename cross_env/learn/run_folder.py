"""The folder of a training run: who may write there, and what lies where."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from cross_env.learn.checkpoints import Checkpoint, checkpoint_path, checkpoints_in, save_checkpoint
from cross_env.learn.config import Config, make_config, read_toml
from cross_env.util.files import write_atomically

_LOCK = ".lock"


def fresh_folder(name: str) -> Path:
    """Makes runs/NAME, or runs/NAME-2 if that is taken, and so on."""
    Path("runs").mkdir(exist_ok=True)
    for number in count(1):
        with suppress(FileExistsError):
            (path := Path("runs", name if number == 1 else f"{name}-{number}")).mkdir()
            break
    return path


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.agent = path / "agent.onnx"

    @contextmanager
    def claim(self) -> Iterator[None]:
        """The operating system holds the lock, so a killed run leaves none behind."""
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"{self.path} is a file, not a run folder")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / _LOCK).acquire(timeout=0)
        except Timeout:
            raise ValueError(f"another run is using {self.path}") from None
        with lock:
            if self.config.exists():
                for scratch in self.path.glob("**/.*.partial"):
                    scratch.unlink()
            yield

    def check_unused(self) -> None:
        if self.agent.exists():
            raise ValueError(f"{self.path} holds a finished run; choose another folder")
        if self.config.exists():
            raise ValueError(f"{self.path} holds an unfinished run; go on with --resume, or choose another folder")
        if self.path.is_dir() and any(not item.name.startswith(".") for item in self.path.iterdir()):
            raise ValueError(f"{self.path} is not empty; choose a new folder for the run")

    def write_config(self, config: Config) -> None:
        write_atomically(self.config, config.to_toml())

    def read_config(self) -> Config:
        if not self.config.is_file():
            raise ValueError(f"there is no run to resume in {self.path}: it has no config.toml")
        return make_config(read_toml(self.config))

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        save_checkpoint(checkpoint, checkpoint_path(self.path, checkpoint.steps))
        steps = list(checkpoints_in(self.path))
        while len(steps) > checkpoint.config.run.keep_checkpoints:
            crowded = min(range(1, len(steps) - 1), key=lambda index: steps[index + 1] - steps[index - 1])
            checkpoint_path(self.path, steps.pop(crowded)).unlink()
