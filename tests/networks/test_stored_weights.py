"""Weights are stored with the names of their features, so the network can be told new things."""

import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from support import DATA, play_some

import cross_env
from cross_env.agents.shipped import MODELS
from cross_env.integrations.networks import universal_network
from cross_env.rules.house_rules import HOUSE_RULES
from cross_env.rules.variants import house_choices, make_rules


def value_of(module, game):
    view = game.view()
    return module(torch.tensor(view.observation()[None]), torch.tensor(view.action_mask()[None]))[1].item()


def with_names(state, change):
    names = change(json.loads(bytes(state["weights.features"].tolist())))
    return state | {"weights.features": torch.tensor([*json.dumps(names).encode()], dtype=torch.uint8)}


def test_rows_follow_their_names_and_a_missing_feature_starts_at_zero():
    saved, loaded = universal_network(width=4), universal_network(width=4)
    state = with_names(
        saved.state_dict(), lambda names: names | {key: names[key][:0:-1] for key in ("embed_suit", "hear")}
    )
    state["weights.embed_suit"] = state["weights.embed_suit"][1:].flip(0)
    state["weights.hear_0"] = state["weights.hear_0"].view(-1, 4, 4)[1:].flip(0).flatten(0, 1)
    loaded.load_state_dict(state)
    for name, rows in (("embed_suit", 1), ("hear_0", 4)):
        ours, theirs = getattr(loaded.weights, name), getattr(saved.weights, name)
        assert torch.equal(ours[rows:], theirs[rows:]) and not ours[:rows].any()


def test_a_feature_of_a_later_release_is_refused_by_name():
    module = universal_network(width=4)
    state = with_names(module.state_dict(), lambda names: names | {"embed_suit": ["luck", *names["embed_suit"][1:]]})
    with pytest.raises(ValueError, match=r"is told 'luck'.*upgrade cross-dominoes"):
        module.load_state_dict(state)


def test_a_users_state_dict_from_before_the_names_still_loads():
    stored = load_file(MODELS / "easy.safetensors")
    assert "network.features" not in stored
    module, game = universal_network(init="easy"), play_some(cross_env.Game(seed=1), 8)
    torch.nn.init.normal_(module.weights.embed_rules)
    module.load_state_dict({name.replace("network.", "weights."): rows for name, rows in stored.items()})
    assert value_of(module, game) == pytest.approx(cross_env.load_agent("easy").value(game.view()), abs=1e-5)


def test_a_stored_file_with_names_plays_as_it_did():
    agent = cross_env.load_agent(DATA / "frozen" / "weights-v3.safetensors")
    stored = json.loads((DATA / "frozen" / "weights-v3-values.json").read_text())
    values = {name: agent.value(play_some(cross_env.Game(name, seed=1), 9).view()) for name in stored}
    assert values == pytest.approx(stored, abs=1e-5)


def test_a_weights_file_plays_by_its_path_without_torch():
    code = (
        "import sys, cross_env; view = cross_env.Game(seed=1).view(); "
        "print(cross_env.load_agent(sys.argv[1]).value(view), 'torch' in sys.modules)"
    )
    value, torch_loaded = subprocess.check_output(
        [sys.executable, "-c", code, MODELS / "expert-v3.safetensors"]
    ).split()
    assert (float(value), torch_loaded) == (
        cross_env.load_agent("expert-v3").value(cross_env.Game(seed=1).view()),
        b"False",
    )


# Between them, these take every house rule.
TABLES = [
    make_rules("block", teams=True, match=True, opening="highest_double", target=6, winner_scores="one"),
    make_rules("block", match=True),
    *(make_rules(variant, match=True) for variant in ("maltese_cross", "all_fives", "chicken_foot", "mexican_train")),
    make_rules("all_fives", match=True, bonus="one"),
    make_rules("cross", 4),
]


@pytest.mark.parametrize(
    "name", [name for name in HOUSE_RULES if name not in ("hub", "max_pip")]
)  # the table shows those
def test_each_value_of_a_house_rule_reaches_the_network(name):
    torch.manual_seed(0)
    state, told = universal_network(width=16).state_dict(), set()
    for rules in TABLES:
        if not (choice := house_choices(rules).get(name)):
            continue
        values, outputs = choice.values[:3] if isinstance(choice.values, range) else choice.values, set()
        for value in values:
            module = universal_network(**rules.to_dict() | {name: value}, width=16)
            module.load_state_dict(state)
            # The same numbers are seen under each value, so only being told of it can change the answer.
            size = max(place.stop for place in cross_env.observation_slices(**module.rules.to_dict()).values())
            outputs.add(module(torch.full((1, size), 0.02), torch.ones(1, module.rules.num_actions))[1].item())
        assert len(outputs) == len(values) and np.isfinite([*outputs]).all(), rules
        told |= set(values)
        if len(told) >= min(len(HOUSE_RULES[name].values), 3 if isinstance(choice.values, range) else 9):
            return
    raise AssertionError(f"no table takes all the values of {name}, only {told}")
