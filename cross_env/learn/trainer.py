"""A training run from start to finish: the loop, and what it leaves in its folder."""

import shlex
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch
from tqdm import tqdm

from cross_env.agents.baselines import Baseline
from cross_env.agents.network import NetworkPlayer
from cross_env.agents.player import Player
from cross_env.evaluation.matches import play_against
from cross_env.learn.checkpoints import checkpoints_in, read_checkpoint
from cross_env.learn.config import Config
from cross_env.learn.export import to_onnx
from cross_env.learn.learner import Learner
from cross_env.learn.logs import BASELINES, Logs
from cross_env.learn.ranks import Ranks, join_ranks
from cross_env.learn.run_folder import RunFolder, fresh_folder
from cross_env.rules.variants import Rules
from cross_env.util.files import write_atomically
from cross_env.util.seeds import derive_seeds

Resolver = Callable[[str, Rules, int], Player]  # from a name, the rules and a seed

_STEPS_A_SECOND = 20_000  # roughly, on one core
_LONG_RUN_SECONDS = 30


def run(config: Config | None, out: Path | None, resolve: Resolver, progress: bool) -> RunFolder:
    """Train as `config` says or, with no config, resume the run in `out`."""
    with ExitStack() as stack:
        ranks = stack.enter_context(join_ranks())
        stack.enter_context(torch.random.fork_rng(devices=[]))
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        if config is None:
            assert out is not None
            folder, learner = _reopen(RunFolder(out), resolve, ranks, stack)
        else:
            folder, learner = _begin(config, out, resolve, ranks, stack)
        if learner is not None:
            _Loop(learner, folder, ranks, progress and ranks.writes).run()
    return folder


def _make_learner(config: Config, resolve: Resolver, ranks: Ranks) -> Learner:
    if config.run.threads:
        torch.set_num_threads(config.run.threads)
    return Learner(config, [resolve(name, config.rules, config.seed) for name in config.opponents.names], ranks)


def _begin(
    config: Config, out: Path | None, resolve: Resolver, ranks: Ranks, stack: ExitStack
) -> tuple[RunFolder, Learner]:
    """Everything that can be refused is tried before the folder is touched."""
    if out is not None:
        ranks.on_writer(RunFolder(out).check_unused)
    learner = _make_learner(config, resolve, ranks)
    if config.init:
        learner.start_from(Path(config.init))
    if not config.network.is_suit and (config.seconds or 0) + (config.steps or 0) / _STEPS_A_SECOND > _LONG_RUN_SECONDS:
        to_onnx(learner.network())  # better to learn now than at the end that it cannot be exported
    folder = RunFolder(out or ranks.on_writer(lambda: fresh_folder(config.rules.variant)))

    def create() -> None:
        stack.enter_context(folder.claim())
        folder.check_unused()
        folder.write_config(config)

    ranks.on_writer(create)
    return folder, learner


def _reopen(folder: RunFolder, resolve: Resolver, ranks: Ranks, stack: ExitStack) -> tuple[RunFolder, Learner | None]:
    config = ranks.on_writer(folder.read_config)
    ranks.on_writer(lambda: stack.enter_context(folder.claim()))
    checkpoint = ranks.on_writer(lambda: read_checkpoint(folder.path) if checkpoints_in(folder.path) else None)
    if checkpoint and checkpoint.config.model_copy(update={"run": config.run}) != config:
        raise ValueError(f"{folder.config} was changed outside [run] since the run began; use --init for new settings")
    if ranks.on_writer(folder.agent.exists):
        return folder, None
    learner = _make_learner(config, resolve, ranks)
    if checkpoint:
        learner.restore(checkpoint)
    elif config.init:
        learner.start_from(Path(config.init))
    return folder, learner


class _Loop:
    def __init__(self, learner: Learner, folder: RunFolder, ranks: Ranks, progress: bool) -> None:
        self._learner, self._folder, self._ranks, self._config = learner, folder, ranks, learner.config
        self._logs = ranks.on_writer(lambda: Logs(folder.path, learner.steps, 1 / self._config.rules.sides))
        self._shown = progress
        self._status = ""

    def run(self) -> None:
        learner = self._learner
        try:
            with _stop_requests() as stop, self._progress_bar() as bar:
                self._save({})
                self._train(stop, bar)
        except FloatingPointError as error:
            raise FloatingPointError(
                f"training stopped at step {learner.steps:,}: {error}; the last good checkpoint is kept in "
                f"{self._folder.path}; a lower learning_rate may help"
            ) from None
        if learner.progress < 1:
            folder = shlex.quote(str(self._folder.path))
            raise KeyboardInterrupt(f"saved; go on with: cross-dominoes train --resume --out {folder}")
        self._ranks.on_writer(lambda: write_atomically(self._folder.agent, to_onnx(learner.network())))

    def _train(self, stop: threading.Event, bar: tqdm) -> None:
        learner, stopping = self._learner, False
        saved_at = time.monotonic()
        started = saved_at - learner.seconds
        while learner.progress < 1 and not stopping:
            metrics = learner.iterate()
            now = time.monotonic()
            # The ranks' clocks and signals differ, and they must all decide alike.
            reports = self._ranks.gather((now - started, now - saved_at, stop.is_set()))
            learner.seconds, unsaved, stopping = (max(column) for column in zip(*reports, strict=True))
            metrics["seconds"] = learner.seconds
            if stopping or learner.progress >= 1 or unsaved >= self._config.run.checkpoint_seconds:
                saved_at = now
                self._save(metrics)
            else:
                self._ranks.on_writer(lambda: self._logs.add(learner.steps, metrics))  # noqa: B023
            bar.set_postfix_str(f"{learner.steps:,} steps{self._status}", refresh=False)
            bar.update(min(learner.progress, 1) - bar.n)

    def _save(self, metrics: dict[str, float]) -> None:
        checkpoint = self._learner.checkpoint()

        def write() -> None:
            if metrics:
                self._logs.add(checkpoint.steps, metrics | self._win_rates())
            self._folder.add_checkpoint(checkpoint)
            if metrics:
                self._logs.draw_curve()

        self._ranks.on_writer(write)

    def _win_rates(self) -> dict[str, float]:
        config = self._config
        if not config.evaluation_episodes or config.observation == "full":  # open hands are no contest
            return {}
        agent, seed = NetworkPlayer(self._learner.network()), int(derive_seeds("training", config.seed, 64)[-1])
        contest = config.rules, config.evaluation_episodes, seed
        rates = {name: play_against(agent, Baseline(name), *contest, threads=1).win_rate for name in BASELINES}
        self._status = "".join(f", {rate:.1%} against {name}" for name, rate in rates.items())
        return {f"win_rate_{name}": rate for name, rate in rates.items()}

    def _progress_bar(self) -> tqdm:
        return tqdm(
            total=1.0,
            initial=min(self._learner.progress, 1),
            desc="training",
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 10,
            disable=not self._shown,
        )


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
