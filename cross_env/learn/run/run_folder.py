"""The folder of a training run: who may write there, and what lies where."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path

from filelock import AcquireReturnProxy, FileLock, SoftFileLock, Timeout

from cross_env.learn.algorithm.league import most_crowded
from cross_env.learn.settings.config import Config
from cross_env.learn.settings.config_files import make_config, read_toml
from cross_env.learn.storage.checkpoints import Checkpoint, checkpoint_file, checkpoint_path, checkpoints_in
from cross_env.util.files import unless_held_open, write_atomically

_LOCK, _SOFT_LOCK = ".lock", ".in-use"


def fresh_folder(name: str) -> Path:
    """Makes runs/NAME, or runs/NAME-2 if that is taken, and so on."""
    Path("runs").mkdir(exist_ok=True)
    for number in count(1):
        with suppress(FileExistsError):
            (path := Path("runs", name if number == 1 else f"{name}-{number}")).mkdir()
            break
    return path


def unfinished_runs() -> list[Path]:
    """Of those under runs/."""
    return sorted(
        config.parent for config in Path("runs").glob("*/config.toml") if not RunFolder(config.parent).agent.exists()
    )


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.agent = path / "agent.onnx"
        self.sources = path / ".sources.json"  # the fingerprints of what the run began with

    @contextmanager
    def claim(self) -> Iterator[None]:
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"{self.path} is a file, not a run folder")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = self._lock()
        except Timeout as error:
            raise ValueError(
                f"another run is using {self.path}; or, if its file system has no locks, a killed run has left "
                f"{error.lock_file}, which you can delete"
            ) from None
        with lock:
            if self.config.exists():
                for scratch in self.path.glob("**/.*.partial"):
                    scratch.unlink()
            yield

    def _lock(self) -> AcquireReturnProxy:
        """The operating system holds it, so a killed run leaves none behind."""
        try:
            return FileLock(self.path / _LOCK).acquire(timeout=0)
        except Timeout:
            raise
        except (NotImplementedError, OSError):  # some cluster file systems have no flock, so a file's presence serves
            return SoftFileLock(self.path / _SOFT_LOCK).acquire(timeout=0)

    def check_free(self) -> None:
        """As `check_unused`, for one who holds no claim. It makes no file."""
        with self.claim() if (self.path / _LOCK).exists() else nullcontext():
            self.check_unused()

    def check_unused(self) -> None:
        if self.agent.exists():
            raise ValueError(f"{self.path} holds a finished run; choose another folder")
        if self.config.exists():
            raise ValueError(f"{self.path} holds an unfinished run; go on with --resume, or choose another folder")
        if self.path.is_dir() and any(not item.name.startswith(".") for item in self.path.iterdir()):
            raise ValueError(f"{self.path} is not empty; choose a new folder for the run")

    def read_config(self) -> Config:
        return make_config(read_toml(self.config))

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        write_atomically(checkpoint_path(self.path, checkpoint.steps), checkpoint_file(checkpoint))
        # Any later ones are damaged, or the run would have gone on from them.
        steps = [steps for steps in checkpoints_in(self.path) if steps <= checkpoint.steps]
        while len(steps) > checkpoint.config.run.keep_checkpoints:
            steps.remove(crowded := most_crowded(steps))
            with unless_held_open(path := checkpoint_path(self.path, crowded)):
                path.unlink()
