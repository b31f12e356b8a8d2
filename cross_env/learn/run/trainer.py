"""Starting a training run, or taking one up again. Everything that can be refused is tried before a folder is made."""

import json
import pickle
import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import torch

from cross_env.exact.sizes import Budget
from cross_env.learn.algorithm.learner import Learner, OwnCode
from cross_env.learn.devices import CPU, CudaGraphs, borrowing_torch, keep_freed_memory
from cross_env.learn.distributed.footprint import check_footprint
from cross_env.learn.distributed.launching import process_count
from cross_env.learn.distributed.ranks import Ranks, join_ranks
from cross_env.learn.distributed.workers import start_workers
from cross_env.learn.models.onnx_export import to_onnx
from cross_env.learn.run.device_check import should_replay, working_device
from cross_env.learn.run.fingerprints import changed_inputs, inputs_of
from cross_env.learn.run.loop import Callback, Loop
from cross_env.learn.run.run_folder import RunFolder, fresh_folder
from cross_env.learn.settings.config import Config
from cross_env.learn.storage.checkpoints import checkpoints_in, whole_checkpoints
from cross_env.learn.storage.initial_weights import initial_weights
from cross_env.networks.network import Network
from cross_env.util.checks import error_prefix
from cross_env.util.files import read_note, write_atomically

_SECONDS_FOR_EXPLOITABILITY = 600  # each time that it is measured

# From the config that the run folder holds, or None if it holds none, to the config to train by.
Plan = Callable[[Config | None], Config]


def run(
    plan: Plan,
    out: Path | None,
    find_code: Callable[[Config], OwnCode],
    *,
    resume: bool = False,
    progress: bool = False,
    callback: Callback | None = None,
    objects: Mapping[str, object] | None = None,
) -> RunFolder:
    """Train into `out`, or into a new folder. With `resume`, a run that is there already goes on.

    `objects` are those that were given from Python, by their names in the config.
    """
    with ExitStack() as stack:
        ranks = stack.enter_context(join_ranks())
        new_learner = partial(_new_learner, find_code, ranks, stack)
        if resume and out is not None and ranks.on_writer(RunFolder(out).config.exists):
            folder, learner = _reopen(RunFolder(out), plan, new_learner, ranks, stack)
        else:
            folder, learner = _begin(ranks.on_writer(lambda: plan(None)), out, new_learner, ranks, stack)
        if learner is not None:
            ranks.on_writer(partial(_hold_to_inputs, folder, learner.config, objects))
            if progress and ranks.writes:
                print(f"training into {folder.path}", file=sys.stderr)
            Loop(learner, folder, ranks, progress and ranks.writes, callback).run()
    return folder


def _hold_to_inputs(folder: RunFolder, config: Config, objects: Mapping[str, object] | None) -> None:
    """Once a run has a checkpoint, all that it still reads must be as it was. It reads `init` no more."""
    then = read_note(folder.sources) if checkpoints_in(folder.path) else {}
    now = inputs_of(config.model_copy(update={"init": None}) if then else config, objects)
    if changed := changed_inputs(then, now):
        raise ValueError(
            f"{changed} has changed since the run in {folder.path} began; put it back, or start a new run with "
            f"--init {folder.path}; to go on anyway, delete {folder.sources}"
        )
    write_atomically(folder.sources, json.dumps(now | then))


def run_unsaved(config: Config, find_code: Callable[[Config], OwnCode], progress: bool) -> Network:
    """Train with no folder, so that nothing is left behind however it ends."""
    with ExitStack() as stack:
        learner = _new_learner(find_code, Ranks(), stack, config)
        _start_from_init(learner, Ranks())
        learner.try_own_code()
        Loop(learner, None, Ranks(), progress, None).run()
        return learner.network()


def _new_learner(find_code: Callable[[Config], OwnCode], ranks: Ranks, stack: ExitStack, config: Config) -> Learner:
    ranks.on_writer(lambda: _check_size(config))
    code = find_code(config)
    device = working_device(config, code.network, ranks)
    replays = should_replay(config, code.network, device)
    shares_cores = ranks.size == 1 and device.type == "cpu"
    check_footprint(config, device.type == "cpu", process_count(config) if shares_cores else 1)
    stack.enter_context(borrowing_torch(device))
    keep_freed_memory()
    if not shares_cores:
        torch.set_num_threads(config.run.threads or torch.get_num_threads())
    stack.callback((graphs := CudaGraphs(replays)).clear)
    return Learner(config, code, _share_cores(config, find_code, stack) if shares_cores else ranks, device, graphs)


def try_out(config: Config, code: OwnCode) -> None:
    """Refuse what a new run would, short of the export, which can take seconds."""
    _check_size(config)
    device = working_device(config, code.network, Ranks())
    check_footprint(config, device.type == "cpu")
    with borrowing_torch(device):
        torch.set_num_threads(1)
        learner = Learner(config, code, Ranks(), device, CudaGraphs(False))
        _start_from_init(learner, Ranks())
        learner.try_own_code()


def _check_size(config: Config) -> None:
    with error_prefix("run.exploitability cannot be logged"):
        if config.run.exploitability:
            Budget(config.rules, _SECONDS_FOR_EXPLOITABILITY).check_walk(None)


def _share_cores(config: Config, find_code: Callable[[Config], OwnCode], stack: ExitStack) -> Ranks:
    processes = process_count(config)
    torch.set_num_threads(1)

    def new_worker(ranks: Ranks) -> Learner:
        return Learner(config, find_code(config), ranks, CPU, CudaGraphs(False))

    try:
        return stack.enter_context(start_workers(processes, new_worker))
    except (TypeError, RuntimeError, pickle.PicklingError) as error:
        warnings.warn(f"training in one process, since your objects cannot be copied: {error}", stacklevel=2)
        torch.set_num_threads(processes)
        return Ranks()


def _start_from_init(learner: Learner, ranks: Ranks) -> None:
    if source := learner.config.init:
        weights = ranks.on_writer(lambda: initial_weights(source, learner.config.rules).part("network."))
        learner.start_from(weights, source)


def _begin(
    config: Config, out: Path | None, new_learner: Callable[[Config], Learner], ranks: Ranks, stack: ExitStack
) -> tuple[RunFolder, Learner]:
    if out is not None:
        ranks.on_writer(RunFolder(out).check_free)
    learner = new_learner(config)
    _start_from_init(learner, ranks)
    learner.try_own_code()
    if not config.network.built_in:  # better to learn now that it cannot be exported
        ranks.on_writer(lambda: len(to_onnx(learner.network())))
    folder = RunFolder(out or ranks.on_writer(lambda: fresh_folder(config.rules.variant)))

    def create() -> None:
        stack.enter_context(folder.claim())
        folder.check_unused()
        write_atomically(folder.config, config.to_toml())

    ranks.on_writer(create)
    return folder, learner


def _reopen(
    folder: RunFolder, plan: Plan, new_learner: Callable[[Config], Learner], ranks: Ranks, stack: ExitStack
) -> tuple[RunFolder, Learner | None]:
    saved = ranks.on_writer(folder.read_config)
    config = plan(saved)
    if not config.trains_like(saved):
        raise ValueError(
            f"a resumed run keeps its own settings, in {folder.config}; to change them, start a new run with --init"
        )
    ranks.on_writer(lambda: stack.enter_context(folder.claim()))
    checkpoint = ranks.on_writer(lambda: next((found for _, found in whole_checkpoints(folder.path)), None))
    if checkpoint and not config.trains_like(checkpoint.config):
        raise ValueError(f"{folder.config} was changed outside [run] since the run began; use --init for new settings")
    if ranks.on_writer(folder.agent.exists):
        return folder, None
    learner = new_learner(config)
    if checkpoint:
        learner.restore(checkpoint)
    elif ranks.on_writer(lambda: bool(checkpoints_in(folder.path))):
        raise ValueError(f"every checkpoint in {folder.path} is damaged; remove them to train again from the start")
    else:
        _start_from_init(learner, ranks)
    learner.try_own_code()
    return folder, learner
