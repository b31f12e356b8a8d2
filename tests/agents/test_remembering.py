"""Agents with `for_hand()`, and evaluation that plays no deal twice."""

import copy
import io
import json
from unittest import mock

import gymnasium
import pytest
from play_support import connect, serving, sit

import cross_env
from cross_env.api.protocol import ProtocolServer
from cross_env.cli import main

TEAMS = {"variant": "block", "teams": True}


class Diary:
    """It keeps every view that each of its hands was shown."""

    def __init__(self):
        self.hands = []

    def for_hand(self):
        self.hands.append([])
        return Watcher(self.hands[-1])


class Watcher:
    def __init__(self, views):
        self.views = views

    def act(self, view):
        self.views.append(view)
        return view.legal_moves()[0]


def choices_before(view):
    """How often the seat has had more than one legal move in this hand."""
    game = view.sample(0)
    game._games.rewind()
    count = 0
    for turn in view.history:
        count += turn.seat == view.seat and len(game.legal_moves()) > 1
        game.play(turn.move)
    return count


def in_gymnasium(agent):
    env = gymnasium.make("cross_env:CrossDominoes-v0", **TEAMS, opponent=agent, partner=agent, skip_forced=False)
    for seed in (0, 0, 0, None):  # the very same hand again is a new hand
        (_, info), over = env.reset(seed=seed), False
        while not over:
            *_, over, _, info = env.step(info["action_mask"].argmax())


def in_a_batch(agent):
    batch = cross_env.BatchEnv("block", num_envs=3, seed=0)
    batch.reset()
    for _ in range(25):
        batch.step(batch.ask(agent))


def by_name(agent):
    globals()["NAMED"] = agent
    return f"{__name__}:NAMED"


def in_the_terminal(agent):
    with mock.patch("sys.stdin", io.StringIO("1\n" * 50)):
        main(["play", "--seed", "3", "--variant", "block", "--teams", "--against", by_name(agent)])


def in_the_browser(agent):
    with serving(f"Diary={by_name(agent)}") as address, connect(address) as client:
        sit(client, TEAMS, "Diary", "Diary", "Diary").finish_hand()


def in_openspiel(agent):
    pytest.importorskip("pyspiel")
    from cross_env.integrations.openspiel import AgentBot, to_state

    bot = AgentBot(agent)
    for seed in (0, 0):
        state = to_state(cross_env.Game(**TEAMS, seed=seed))
        while not state.is_terminal():
            state.apply_action(bot.step(state))


USES = {
    "evaluate": lambda agent: cross_env.evaluate(agent, agent, 8, variant="draw"),
    "match": lambda agent: cross_env.evaluate(agent, "random", 2, variant="block", match=True, target=40),
    "chains": lambda agent: cross_env.evaluate(agent, "random", 1, variant="mexican_train", first_turn="chain"),
    "cross_play": lambda agent: cross_env.cross_play([agent, "random"], hands=4, **TEAMS),
    "collect": lambda agent: cross_env.collect(agent, "choices.npz", 4, variant="block"),
    "gymnasium": in_gymnasium,
    "batch": in_a_batch,
    "terminal": in_the_terminal,
    "browser": in_the_browser,
    "openspiel": in_openspiel,
}


@pytest.mark.parametrize("use", USES)
def test_each_seat_of_each_hand_has_its_own_agent_which_meets_every_choice_in_order(use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    USES[use](diary := Diary())
    assert len(diary.hands) > 2 and max(map(len, diary.hands)) > 1
    for views in diary.hands:
        assert len({(view.seat, *view.to_dict()["hand"]) for view in views}) == 1
        assert [choices_before(view) for view in views] == list(range(len(views)))


def test_it_plays_as_the_same_agent_without_memory_does():
    plain, remembering = (cross_env.evaluate(agent, Watcher([]), 20)[0] for agent in (Watcher([]), Diary()))
    assert plain == remembering


def test_a_copy_of_a_batch_asks_the_agent_that_it_is_given():
    batch, agent = cross_env.BatchEnv("block", num_envs=3, seed=0), Diary()
    batch.reset()
    batch.ask(agent)
    twin, agent.hands = copy.deepcopy(batch), []
    twin.ask(agent)
    assert len(agent.hands) == 3


def test_its_wrong_move_can_lose_and_a_wrong_for_hand_is_named():
    class Mumbling:
        def for_hand(self):
            return self

        def act(self, view):
            return "Hmm."

    class Forgetful:
        def for_hand(self):
            pass

    assert (
        cross_env.evaluate(Mumbling(), "random", 4, variant="mexican_train", illegal_move="lose")[0].illegal_moves == 4
    )
    with pytest.raises(ValueError, match=r"for_hand\(\) must return an agent"):
        cross_env.evaluate(Forgetful(), "random", 4)


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        (lambda agent: cross_env.exploit(agent, method="exact", variant="block", max_pip=2), "best response"),
        (lambda agent: cross_env.mixture({agent: 1}), "mixture"),
        (lambda agent: cross_env.advise(cross_env.Game("block", seed=0).view(), agent), "search"),
        (lambda agent: ProtocolServer(agent, 0), "engine"),
        (lambda agent: cross_env.train(opponents=[agent], steps=1), "training"),
    ],
)
def test_it_is_refused_where_hands_are_not_played_in_order(use, reason, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=f"Diary remembers.*{reason}"):
        use(Diary())


def test_a_search_can_still_look_for_its_weaknesses():
    found = cross_env.exploit(Diary(), hands=2, variant="block", max_pip=3, hand_size=3, progress=False)
    assert (found.method, found.assumed_deterministic) == ("search", False)


@pytest.mark.parametrize(
    "play",
    [
        lambda agent, **more: cross_env.evaluate(agent, [agent, agent], 6, **more),
        lambda agent, **more: cross_env.tournament([agent] * 3, 6, **more),
        lambda agent, **more: cross_env.compare(agent, agent, max_hands=12, players=3, **more),
    ],
)
def test_unpaired_no_hand_is_dealt_twice(play):
    for paired in (True, False):
        play(diary := Diary(), variant="block", max_pip=9, hand_size=12, paired=paired)
        dealt = [tuple(views[0].to_dict()["hand"]) for views in diary.hands]
        assert (len(set(dealt)) == len(dealt)) != paired


def test_unpaired_a_person_finishes_each_hand_before_the_next_and_takes_each_seat():
    (result,) = cross_env.evaluate(Watcher(views := []), "random", 6, variant="block", paired=False)
    dealt = [tuple(view.to_dict()["hand"]) for view in views]
    assert dealt == sorted(dealt, key=dealt.index) and {view.seat for view in views} == {0, 1}
    assert (result.hands, len(result.by_deal), result.by_deal.mean()) == (6, 6, result.win_rate)


def test_the_command_can_unpair(capsys):
    for flags, paired in (([], True), (["--unpaired"], False)):
        main(["evaluate", "greedy", "--against", "random", "--hands", "100", "--json", *flags])
        (expected,) = cross_env.evaluate("greedy", "random", 100, paired=paired)
        assert json.loads(capsys.readouterr().out)[0]["points"] == expected.points
