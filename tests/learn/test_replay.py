"""The GPU's way of training, on a CPU. A stand-in for CUDA's graphs repeats the recorded operations and no Python."""

from contextlib import nullcontext

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from training_support import SMALL, final_weights, metrics

import cross_env
from cross_env.learn.algorithm import learner, training_env
from cross_env.learn.devices import CudaGraphs
from cross_env.learn.models import policies

NEEDING_THE_HOST = ("_local_scalar_dense", "nonzero", "masked_select", "lift_fresh")


class Recording(TorchDispatchMode):
    replays = 0

    def __init__(self):
        super().__init__()
        self.calls, self.just_run = [], True

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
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


@pytest.mark.parametrize(
    "settings", [{}, {"magnet": 0.1, "critic": "full", "opponents": "greedy", "observation": "events"}], ids=str
)
def test_replays_train_the_weights_that_plain_calls_do(settings, monkeypatch, tmp_path):
    start = CudaGraphs.__init__
    monkeypatch.setattr(training_env, "universal_policy", policies.GridPolicy)
    monkeypatch.setattr(learner, "_env_count", lambda config, device: 2)
    monkeypatch.setattr(CudaGraphs, "__init__", lambda self, enabled: start(self, True))
    monkeypatch.setattr(torch.cuda, "CUDAGraph", Recording)
    monkeypatch.setattr(torch.cuda, "graph", lambda graph, *pool, **options: graph)
    for name in ("Stream", "stream", "synchronize"):
        monkeypatch.setattr(torch.cuda, name, nullcontext)
    monkeypatch.setattr(Recording, "replays", 0)
    cross_env.train(SMALL, tmp_path / "replayed", **settings)
    assert Recording.replays > 100

    monkeypatch.setattr(
        CudaGraphs, "__call__", lambda self, function, *tensors, of=None: function(*[of] * bool(of), *tensors)
    )
    cross_env.train(SMALL, tmp_path / "plain", **settings)
    assert final_weights(tmp_path / "replayed") == final_weights(tmp_path / "plain")
    assert metrics(tmp_path / "replayed")[-1]["entropy"] == metrics(tmp_path / "plain")[-1]["entropy"]
