"""The GPU's way of training, on a CPU. A stand-in for CUDA's graphs repeats the recorded operations and no Python."""

import gc
import weakref
from contextlib import nullcontext

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from training_support import SMALL, final_weights, metrics

import cross_env
from cross_env.learn.algorithm import learner
from cross_env.learn.devices import CPU
from cross_env.learn.models import policies, universal_module
from cross_env.learn.run import device_check, trainer
from cross_env.learn.settings.config_files import make_config

NEEDING_THE_HOST = ("_local_scalar_dense", "nonzero", "masked_select", "lift_fresh")


class Recording(TorchDispatchMode):
    replays, alive = 0, weakref.WeakSet()

    def __init__(self):
        super().__init__()
        self.calls, self.just_run = [], True
        Recording.alive.add(self)

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        assert not gc.isenabled()
        assert operation.overloadpacket.__name__ not in NEEDING_THE_HOST
        result = operation(*arguments, **options or {})
        if not (operation.is_view or torch.Tag.inplace_view in operation.tags):
            self.calls.append((operation, arguments, options or {}, result))
        return result

    def pool(self):
        return None

    @torch.no_grad()
    def replay(self):
        for operation, arguments, options, result in () if self.just_run else self.calls:
            again = operation(*arguments, **options)
            for old, new in zip(*(r if isinstance(r, tuple) else (r,) for r in (result, again)), strict=True):
                if old is not None:
                    old.data.copy_(new.clone().view_as(old))
        Recording.replays += not self.just_run
        self.just_run = False


@pytest.fixture
def _stand_in(monkeypatch):
    monkeypatch.setattr(universal_module, "universal_policy", policies.GridPolicy)
    monkeypatch.setattr(torch.cuda, "CUDAGraph", Recording)
    monkeypatch.setattr(torch.cuda, "graph", lambda graph, *pool, **options: graph)
    for name in ("Stream", "stream", "synchronize", "set_sync_debug_mode"):
        monkeypatch.setattr(torch.cuda, name, nullcontext)
    monkeypatch.setattr(Recording, "replays", 0)


@pytest.mark.slow
@pytest.mark.usefixtures("_stand_in")
@pytest.mark.parametrize(
    "settings",
    [
        {"draws": [{"variant": ["block", "draw"]}], "rule_sets": 2, "lifetime": 2},
        {"magnet": 0.1, "critic": "full", "opponents": "greedy", "observation": "events"},
    ],
    ids=str,
)
def test_replays_train_the_weights_that_plain_calls_do(settings, monkeypatch, tmp_path):
    monkeypatch.setattr(learner, "_env_count", lambda config, device: 2)
    monkeypatch.setattr(trainer, "should_replay", lambda *_: True)
    cross_env.train(SMALL, tmp_path / "replayed", **settings)
    assert Recording.replays > 100

    monkeypatch.setattr(trainer, "CudaGraphs", lambda enabled: device_check._Unrecorded())
    cross_env.train(SMALL, tmp_path / "plain", **settings)
    assert final_weights(tmp_path / "replayed") == final_weights(tmp_path / "plain")
    assert metrics(tmp_path / "replayed")[-1]["entropy"] == metrics(tmp_path / "plain")[-1]["entropy"]


@pytest.mark.usefixtures("_stand_in")
def test_no_graph_outlives_a_run_whose_callback_raised(monkeypatch, tmp_path):
    monkeypatch.setattr(trainer, "should_replay", lambda *_: True)
    with pytest.raises(ZeroDivisionError) as _kept_with_its_frames:
        cross_env.train(SMALL, tmp_path, callback=lambda run: 1 / 0)
    assert Recording.replays and not Recording.alive


@pytest.mark.usefixtures("_stand_in")
@pytest.mark.parametrize(
    ("network", "fault", "works"),
    [
        ({"width": 8}, None, True),
        ({"name": "own_code:Flat"}, None, True),
        ({"name": "suit", "width": 8}, None, False),  # its shapes depend on the legal moves
        ({"width": 8}, lambda graph: None, False),
    ],
)
def test_graphs_are_used_only_if_their_replays_are_right(network, fault, works, monkeypatch):
    if fault:
        monkeypatch.setattr(Recording, "replay", fault)
    with nullcontext() if works else pytest.warns(match="training without them"):
        assert device_check.replays_work(make_config({"network": network}), None, CPU) == works


def test_a_device_that_computes_nothing_is_left_for_the_cpu_unless_it_was_named(monkeypatch, tmp_path):
    monkeypatch.setattr(device_check, "choose_device", lambda name: torch.device("meta"))
    with pytest.warns(match="the GPU failed its check.*training on the CPU"):
        cross_env.train(SMALL, tmp_path / "auto", device="auto")
    with pytest.raises(RuntimeError):
        cross_env.train(SMALL, tmp_path / "named", device="cuda")
    monkeypatch.undo()
    cross_env.train(SMALL, tmp_path / "cpu")
    assert final_weights(tmp_path / "auto") == final_weights(tmp_path / "cpu")


@pytest.mark.parametrize("faulty", [False, True])
def test_a_gpus_way_of_updating_is_held_to_the_cpus(faulty, monkeypatch):
    """The first trial stands for the device's."""
    usual, kinds = policies.universal_policy, [policies.GridPolicy]
    monkeypatch.setattr(universal_module, "universal_policy", lambda *given: (kinds.pop() if kinds else usual)(*given))
    if faulty:
        monkeypatch.setattr(policies.GridPolicy, "belief", lambda self, module, *seen: torch.full((28,), 0.5))
    reason = device_check._differs_from_cpu(make_config({"observation": "events"}), None, CPU)
    assert ("an update differs from the CPU's" in reason) if faulty else not reason
