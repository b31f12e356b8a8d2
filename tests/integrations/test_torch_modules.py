"""`universal_network`, and torch modules wherever an agent is taken."""

import numpy as np
import pytest
import torch
from own_code import Flat
from support import DATA, over, stepped

import cross_env
from cross_env.integrations.networks import universal_network

SMALL = {"variant": "block", "max_pip": 3}


@over([{"variant": "draw"}, {"variant": "mexican_train", "players": 3, "max_pip": 6, "hand_size": 5}])
def test_with_the_experts_weights_it_is_the_expert_and_so_is_its_export(options, tmp_path):
    module = universal_network(init="expert", **options)
    batch = cross_env.BatchEnv(num_envs=64, seed=0, observation=module.observation, **options)
    seen = stepped(batch, batch.reset(), 5)[-1][:2]
    logits, values = module(*map(torch.tensor, seen))
    exported = cross_env.load_agent(cross_env.export(module, tmp_path / "agent.onnx"))
    for agent in (cross_env.load_agent("expert", **options), exported):
        assert (agent.act_batch(*seen) == logits.argmax(1).numpy()).all()
        assert agent.value(batch.game(0).view()) == pytest.approx(values[0].item(), abs=1e-4)
    assert cross_env.evaluate(module, "expert", 120)[0].by_deal == pytest.approx(1 / batch.rules.sides)


def test_any_optimizer_trains_it_and_its_weights_suit_other_rules(tmp_path):
    torch.manual_seed(0)
    data = np.load(cross_env.collect("heuristic", tmp_path / "data.npz", 100, variant="block"))
    observations, masks, policy = (torch.tensor(data[name]) for name in ("observation", "action_mask", "policy"))
    module = universal_network("block", width=8, rounds=1)
    optimizer, untrained = torch.optim.Adam(module.parameters(), 0.02), cross_env.mixture({module: 1})
    for _ in range(25):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(module(observations, masks)[0], policy).backward()
        optimizer.step()
    assert cross_env.evaluate(module, untrained, 2000)[0].ci95[0] > 0.5
    universal_network("chicken_foot", width=8, rounds=1).load_state_dict(module.state_dict())


@pytest.mark.parametrize("observation", ["belief", "basic"])
def test_a_users_module_plays_as_its_best_moves_say_and_is_left_alone(observation):
    batch = cross_env.BatchEnv(num_envs=1, observation=observation, **SMALL)
    module = Flat(batch.observation_size, batch.num_actions).eval()

    class ByHand:
        def act_batch(self, observations, masks):
            return np.where(masks, module(torch.tensor(observations), torch.tensor(masks))[0].detach(), -9e9).argmax(1)

    ByHand.observation = observation
    said = {} if observation == "belief" else {"observation": observation}
    given, by_hand = (
        cross_env.evaluate(agent, "greedy", 200, **SMALL, **words)[0]
        for agent, words in ((module, said), (ByHand(), {}))
    )
    assert given.by_deal.tolist() == by_hand.by_deal.tolist()
    exact = {"method": "exact", "progress": False, **SMALL}
    best = cross_env.exploit(ByHand(), **exact).win_rate
    assert cross_env.exploit(module, **exact, **said).win_rate == pytest.approx(best)
    assert cross_env.exploit(module, temperature=1, **exact, **said).win_rate != pytest.approx(best)
    cross_env.evaluate(module.train(), "greedy", 2, **SMALL, **said)
    assert module.training


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: cross_env.evaluate(Flat(10, 51)), "Flat does not take observations"),
        (lambda: cross_env.evaluate(universal_network("draw"), variant="block"), "cannot play block"),
        (lambda: cross_env.export(universal_network("draw"), "agent.onnx", variant="block"), "cannot play block"),
        (lambda: cross_env.evaluate(universal_network(), observation="basic"), "reads 'belief'"),
        (lambda: cross_env.evaluate(universal_network(observation="full")), "shows every hand"),
        (lambda: cross_env.evaluate("greedy", observation="basic"), "for a torch module"),
        (lambda: universal_network(init="expert", width=3), "holds another network"),
        (lambda: universal_network(init=DATA / "run-v1"), "holds another network"),
        (lambda: universal_network(init="greedy"), "has no weights"),
    ],
)
def test_a_mistake_is_named(mistake, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=message):
        mistake()
