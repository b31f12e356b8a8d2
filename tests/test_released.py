"""What programs and files made with the first release rely on. The samples were written by that release.

Never regenerate them to make a test pass.
"""

import json
import subprocess
import sys

import pytest
from support import DATA, label, play_some

import cross_env

FROZEN = DATA / "frozen"
SEEDED = json.loads((DATA / "seeded-results.json").read_text())  # these change only with a line in the changelog


def frozen(name):
    return json.loads((FROZEN / name).read_text())


def perft(game, depth):
    """How many sequences of `depth` moves there are, a hand that ends sooner counting as one."""
    if depth == 0 or game.over:
        return 1
    total = 0
    for move in game.legal_moves():
        after = game.copy()
        after.play(move)
        total += perft(after, depth - 1)
    return total


@pytest.mark.parametrize("sample", frozen("perft.json"), ids=lambda sample: label(sample["options"]))
def test_perft_counts_stand(sample):
    game = play_some(cross_env.Game(**sample["options"]), sample["after"])
    assert perft(game, sample["depth"]) == sample["count"]


@pytest.mark.parametrize("sample", SEEDED, ids=lambda sample: label(sample["arguments"]))
def test_a_seed_gives_the_same_result(sample):
    (result,) = cross_env.evaluate(**sample["arguments"])
    assert [result.win_rate, result.points] == pytest.approx(sample["result"], abs=1e-6)


def test_a_stable_baselines3_file_with_the_suit_policy_loads_and_plays():
    from sb3_contrib import MaskablePPO

    game, agent = cross_env.Game("draw", seed=3), cross_env.load_agent(DATA / "suit_policy.zip")
    model = MaskablePPO.load(DATA / "suit_policy.zip")
    for move in frozen("suit-policy-moves.json"):
        view = game.view()
        own_choice, _ = model.predict(view.observation(), action_masks=view.action_mask(), deterministic=True)
        assert game.move_name(agent.act(view)) == game.move_name(own_choice) == move
        game.play(move)
    assert game.over


def test_a_saved_gymnasium_spec_makes_the_environment_in_a_new_process():
    code = (
        "import sys, gymnasium\n"
        "spec = gymnasium.envs.registration.EnvSpec.from_json(open(sys.argv[1]).read())\n"
        "print(gymnasium.make(spec).reset(seed=0)[0].shape, gymnasium.make_vec(spec, 3).reset(seed=0)[0].shape)"
    )
    done = subprocess.run([sys.executable, "-c", code, FROZEN / "gymnasium-spec.json"], capture_output=True, text=True)
    size = max(place.stop for place in cross_env.observation_slices("draw", reserve=2).values())
    assert done.stdout.split("\n")[0] == f"({size},) (3, {size})", done.stderr
