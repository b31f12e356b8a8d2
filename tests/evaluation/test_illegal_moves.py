"""Agents that answer many views at once, and whose moves may be wrong."""

import json
import sys

import gymnasium
import numpy as np
import pytest
from text_support import Reader

import cross_env
from cross_env.cli import main


class Mumbling:
    def act_many(self, views):
        return ["Hmm."] * len(views)


class ReadsItsOwn:
    def act(self, view):
        return view.read_move("Hmm.")


class Silent:
    def act(self, view):
        return None


class OutOfRange:
    def act_batch(self, observations, masks):
        return np.full(len(masks), 9999)


def evaluate(agent, against="random", hands=40, **options):
    return cross_env.evaluate(agent, against, hands, **{"variant": "block", "illegal_move": "lose"} | options)[0]


@pytest.mark.parametrize("agent", [Mumbling, ReadsItsOwn, Silent, OutOfRange])
def test_a_wrong_move_is_an_error_unless_it_is_to_lose(agent):
    with pytest.raises(ValueError, match=f"the agent {agent.__name__} made a wrong move"):
        cross_env.evaluate(agent(), "random", 10)
    result = evaluate(agent(), variant="mexican_train")
    assert (result.win_rate, result.illegal_moves, result.opponent_illegal_moves) == (0, 40, 0)
    assert result.points == -91 * 12  # the pips of the whole set, as in the environments


def test_the_other_sides_share_a_forfeited_hand_or_match():
    for match in (False, True):
        result = evaluate("random", Mumbling(), variant="mexican_train", match=match)
        assert (result.win_rate, result.illegal_moves, result.opponent_illegal_moves) == (pytest.approx(1 / 3), 0, 40)


def test_a_partners_wrong_move_loses_for_the_team():
    result = evaluate("random", partner=Mumbling(), teams=True, max_pip=9, hand_size=13)
    assert (result.win_rate, result.illegal_moves) == (0, 40)


def test_one_bad_reply_costs_only_its_own_hand():
    class Slips(Reader):
        def act_many(self, views):
            replies = super().act_many(views)
            return ["Hmm.", *replies[1:]] if len(self.batches) == 1 else replies

    sound, slipping = evaluate(Reader(), Reader()), evaluate(Slips(), Reader())
    assert (sound.illegal_moves, slipping.illegal_moves) == (0, 1)
    assert np.count_nonzero(sound.by_deal != slipping.by_deal) <= 1
    assert sound == evaluate(Reader(), Reader(), illegal_move="raise")


def test_an_agents_own_failure_is_never_a_lost_hand():
    class Broken:
        def act(self, view):
            raise ValueError("out of credit")

    class Short:
        def act_many(self, views):
            return []

    class ReadsThemAll:
        def act_many(self, views):
            return [view.read_move("Hmm.") for view in views]

    for agent, reason in ((Broken, "out of credit"), (Short, "a move for each"), (ReadsThemAll, "return the replies")):
        with pytest.raises(ValueError, match=reason):
            evaluate(agent())


def test_act_many_alone_serves_wherever_many_moves_are_asked_for():
    batch = cross_env.BatchEnv("block", num_envs=32, seed=0)
    batch.reset()
    for use in (
        lambda agent: evaluate(agent, hands=64),
        lambda agent: cross_env.tournament([agent, "random"], hands=64, variant="block"),
        lambda agent: batch.step(batch.ask(agent)),
        lambda agent: gymnasium.make_vec("CrossDominoes-v0", 64, variant="block", opponent=agent).reset(seed=0),
        lambda agent: cross_env.exploit(agent, method="exact", variant="block", max_pip=3, hand_size=2),
    ):
        use(reader := Reader())
        assert max(reader.batches) > 16 and min(reader.batches) > 0


def test_the_command_counts_a_programs_wrong_moves(tmp_path, capsys):
    (bot := tmp_path / "bot.py").write_text(
        "import json, sys\n"
        "for line in sys.stdin: print(json.dumps({'id': json.loads(line)['id'], 'move': 'resign'}), flush=True)"
    )
    command = ["evaluate", f"run:{sys.executable} {bot}", "--against", "random", "--hands", "4"]
    command += ["--variant", "mexican-train", "--illegal-move", "lose"]
    main(command)
    assert "Illegal moves: 4 by the agent, 0 by random." in capsys.readouterr().out
    main([*command, "--json"])
    assert json.loads(capsys.readouterr().out)[0]["illegal_moves"] == 4


def test_a_wrong_move_can_lose_in_a_comparison_and_a_tournament(capsys):
    options = {"variant": "mexican_train", "players": 2, "illegal_move": "lose"}
    found = cross_env.compare("random", Mumbling(), **options)
    assert (found.verdict, found.illegal_moves) == ("stronger", 0) and found.opponent_illegal_moves >= found.hands
    assert cross_env.compare(Mumbling(), "random", **options | {"players": 3}).opponent_illegal_moves == 0
    winner, loser = (one.results[0] for one in cross_env.tournament([Mumbling(), "random"], 20, **options).standings)
    assert (winner.win_rate, winner.opponent_illegal_moves, loser.illegal_moves) == (1, 20, 20)
    for command in (["compare", "--max-hands"], ["tournament", "--hands"]):
        main([*command, "20", "random", f"{__name__}:Mumbling", "--illegal-move", "lose"])
        assert "Illegal moves" in capsys.readouterr().out


class StatesAWrongPolicy(Silent):
    def policy(self, view):
        return {"pass": 1}


@pytest.mark.slow
@pytest.mark.parametrize("member", [Mumbling, OutOfRange, StatesAWrongPolicy])
def test_a_mixture_loses_the_hands_for_which_it_drew_a_wrong_member(member):
    mixture = cross_env.mixture({member(): 1, "heuristic": 3})
    assert 25 < evaluate(mixture, hands=160, variant="mexican_train", players=2).illegal_moves < 55
    with pytest.raises(ValueError, match="wrong"):
        evaluate(mixture, illegal_move="raise")
