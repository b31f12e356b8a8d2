"""The training loop: updates, and between them the win rates, the user's callback, logs and checkpoints."""

import math
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Number
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from cross_env.agents.agent import Agent, as_agent
from cross_env.agents.baselines import Baseline
from cross_env.agents.network_player import NetworkPlayer
from cross_env.evaluation.matches import Terms, play_against
from cross_env.exact.response import best_response
from cross_env.learn.algorithm.learner import Learner
from cross_env.learn.distributed.ranks import Ranks
from cross_env.learn.models.onnx_export import to_onnx
from cross_env.learn.run.logs import BASELINES, COLUMNS, EXPLOITABILITY, Logs
from cross_env.learn.run.run_folder import RunFolder
from cross_env.learn.settings.named_code import code_in
from cross_env.util.checks import quote
from cross_env.util.files import write_atomically
from cross_env.util.seeds import derive_seed

_ON_WINDOWS = os.name == "nt"


class Run:
    """What a callback is given after each update.

    Attributes:
        steps: the decisions so far.
        metrics: this update's row of `metrics.csv`, by name. Win rates are there only when they were measured.
        folder: the run's folder.
    """

    def __init__(self, learner: Learner, folder: Path, metrics: dict[str, float]) -> None:
        self._learner, self.steps, self.folder, self.metrics = learner, learner.steps, folder, dict(metrics)
        self._logged: dict[str, float] = {}

    @property
    def config(self) -> dict[str, Any]:
        """Every setting, as `config.toml` has them."""
        return self._learner.config.to_dict()

    def log(self, **metrics: float) -> None:
        """Add numbers of your own to this update's row, and to TensorBoard."""
        for name, value in metrics.items():
            if name in COLUMNS or not name.strip() or not name.isprintable():
                raise ValueError(f"a metric cannot be called {quote(name)}; choose a name of your own")
            try:
                self.metrics[name] = self._logged[name] = float(value)
            except (TypeError, ValueError):
                raise ValueError(f"the metric {name} must be a number, not {quote(value)}") from None

    def agent(self) -> Agent:
        """An agent with a copy of the present weights."""
        return as_agent(NetworkPlayer(self._learner.network()))


Callback = Callable[[Run], object]


class Loop:
    def __init__(
        self, learner: Learner, folder: RunFolder | None, ranks: Ranks, shown: bool, callback: Callback | None
    ) -> None:
        """Without a folder it only trains: nothing is measured, logged or saved."""
        self._learner, self._folder, self._ranks, self._config = learner, folder, ranks, learner.config
        self._shown, self._callback, self._status = shown, callback, ""
        self._failure: BaseException | None = None  # of the callback
        self._ended = False  # by the callback

    def _open_logs(self, folder: RunFolder) -> None:
        self._logs = Logs(folder.path, self._learner.steps, 1 / self._config.rules.sides)

    def run(self) -> None:
        learner, folder = self._learner, self._folder
        if folder is None:
            with self._progress_bar() as bar:
                return self._train(threading.Event(), bar)
        self._ranks.on_writer(lambda: self._open_logs(folder))
        try:
            with _stop_requests() as stop, self._progress_bar() as bar:
                self._save(folder)
                self._train(stop, bar)
        except FloatingPointError as error:
            raise FloatingPointError(
                f"training stopped at step {learner.steps:,}: {error}; the last good checkpoint is kept in "
                f"{folder.path}; a lower learning_rate may help"
            ) from None
        if self._failure:
            raise self._failure
        if learner.progress < 1 and not self._ended:
            join = subprocess.list2cmdline if _ON_WINDOWS else shlex.join
            trust = ["--trust"] if code_in(self._config.to_dict()) else []
            command = join(["cross-dominoes", "train", "--resume", *trust, "--out", str(folder.path)])
            raise KeyboardInterrupt(f"saved; go on with: {command}")
        self._ranks.on_writer(lambda: write_atomically(folder.agent, to_onnx(learner.network())))

    def _train(self, stop: threading.Event, bar: tqdm) -> None:
        learner, settings, stopping = self._learner, self._config.run, False
        saved_at = time.monotonic()
        started = saved_at - learner.seconds
        while learner.progress < 1 and not stopping:
            before, metrics = learner.steps, learner.update(learner.progress)
            now = time.monotonic()
            # The ranks' clocks and signals differ, and they must all decide alike.
            reports = self._ranks.gather((now - started, now - saved_at, stop.is_set()))
            learner.seconds, unsaved, stopping = (max(column) for column in zip(*reports, strict=True))
            saving = stopping or learner.progress >= 1 or unsaved >= settings.checkpoint_seconds
            every = settings.evaluation_steps
            measuring = learner.progress >= 1 or learner.steps // every > before // every if every else saving
            if self._folder:
                self._ended = self._ranks.on_writer(lambda: self._report(metrics, measuring))  # noqa: B023
            stopping = stopping or self._ended
            if self._folder and (saving or stopping):
                saved_at = now
                self._save(self._folder)
            bar.set_postfix_str(f"{learner.steps:,} steps{self._status}", refresh=False)
            bar.update(min(learner.progress, 1) - bar.n)

    def _report(self, metrics: dict[str, float], measuring: bool) -> bool:
        """Log the update, and say whether the callback ends the run."""
        assert self._folder
        measured = self._measure() | self._exploit() if measuring else {}
        metrics = {"seconds": self._learner.seconds, **metrics, **measured}
        run, answer = Run(self._learner, self._folder.path, metrics), None
        try:
            answer = self._callback and self._callback(run)
        except BaseException as error:  # raised again once the run is saved
            self._failure, answer = error, False
        self._logs.add(run.steps, metrics | run._logged)
        return _says_stop(answer)

    def _measure(self) -> dict[str, float]:
        config = self._config
        if not config.evaluation_episodes or config.observation == "full":  # open hands are no contest
            return {}
        agent, seed = NetworkPlayer(self._learner.network()), derive_seed("training", config.seed)
        contest = config.rules, config.evaluation_episodes, seed, Terms(config.run.threads or None)
        rates = {name: play_against(agent, Baseline(name), *contest).win_rate for name in BASELINES}
        self._status = "".join(f", {rate:.1%} against {name}" for name, rate in rates.items())
        return {f"win_rate_{name}": rate for name, rate in rates.items()}

    def _exploit(self) -> dict[str, float]:
        config = self._config
        if not config.run.exploitability:
            return {}
        network, threads = self._learner.network(), config.run.threads or None
        victims = {name: NetworkPlayer(network, 0, temperature) for name, temperature in EXPLOITABILITY.items()}
        return {name: best_response(victim, config.rules, threads)[0] for name, victim in victims.items()}

    def _save(self, folder: RunFolder) -> None:
        checkpoint = self._learner.checkpoint()

        def write() -> None:
            folder.add_checkpoint(checkpoint)
            self._logs.draw_curve()

        self._ranks.on_writer(write)

    def _progress_bar(self) -> tqdm:
        return tqdm(
            total=1.0,
            initial=min(self._learner.progress, 1),
            desc="training",
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 10,
            disable=not self._shown,
        )


def _says_stop(answer: object) -> bool:
    """False and 0 do, in any type that holds one number. A callback that returns nothing goes on."""
    return (isinstance(answer, Number) or math.prod(getattr(answer, "shape", [0])) == 1) and not answer


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C or SIGTERM asks for a stop after the present update, when all can be saved. A second one insists."""
    stop = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()

    def ask(*_: object) -> None:
        if stop.is_set() and not torch.distributed.is_initialized():  # torchrun repeats the terminal's signal
            raise KeyboardInterrupt
        stop.set()

    earlier = {number: signal.signal(number, ask) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
