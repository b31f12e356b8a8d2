"""A batch that starts from given positions, gives its rows back, and lets agents move."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seat_support import FirstMove
from support import GAMES, MATCHES, over, play_out, play_some, positions, same_steps, start, stepped

import cross_env
from cross_env import BatchEnv, Game, Match


def varied_positions(options):
    """Real and sampled ones, from the deal to the end, with the ends of a match's hands among them."""
    played, found = start(options, 1), []
    for number, _ in enumerate(positions(played)):
        if number % 7 == 0 and len(found) < 14:
            found += [played.copy(), played.view().sample(number)]
    return [*found, played, played.games[0] if options.get("match") else played.view().sample(0)]


@over(GAMES[::3] + MATCHES)
def test_rows_go_on_as_the_given_games_would_and_leave_them_alone(options):
    given = varied_positions(options)[:-1]
    before = [game.record() for game in given]
    batch = BatchEnv(num_envs=len(given), observation="history", skip_forced=False, autoreset=False, **options)
    step, singles = batch.reset(games=given), [game.copy() for game in given]
    for _ in range(12):
        for row, single in enumerate(singles):
            if not single.over:
                assert (step.observation[row] == single.view().observation("history")).all()
                assert batch.game(row).record() == getattr(single, "game", single).record()
                single.play(step.action_mask[row].argmax())
        step = batch.step(step.action_mask.argmax(axis=1))
    assert [game.record() for game in given] == before


@pytest.mark.parametrize("skip_forced", [True, False])
@over(GAMES[::3] + MATCHES)
def test_such_a_batch_is_saved_and_restored_exactly(options, skip_forced):
    given = varied_positions(options)
    for autoreset, games in (False, given), (True, [game for game in given if not game.over]):
        shape = {"num_envs": len(games), "autoreset": autoreset, "skip_forced": skip_forced, "observation": "history"}
        batch, other = BatchEnv(seed=0, **shape, **options), BatchEnv(**shape, **options)
        step = batch.reset(games=games)
        for _ in range(2):
            assert same_steps([other.set_state(batch.get_state())[:3]], [step[:3]])
            assert (other.state() == batch.state()).all()
            steps = stepped(batch, step, 25)
            assert same_steps(stepped(other, step, 25), steps)
            step = steps[-1]


def test_positions_without_any_choice_to_come_keep_their_history():
    options = {"variant": "block", "hand_size": 1, "match": True, "target": 20}
    matches = [play_some(start(options, seed), 1) for seed in range(40)]
    batch, other = BatchEnv(num_envs=40, **options), BatchEnv(num_envs=40, **options)
    step = batch.reset(games=matches)
    assert same_steps([other.set_state(batch.get_state())[:3]], [step[:3]])
    assert [other.game(row).record() for row in range(40)] == [batch.game(row).record() for row in range(40)]
    assert batch.step(step.action_mask.argmax(axis=1)).done.all()


def test_forced_moves_are_played_as_after_any_reset():
    batch, other = BatchEnv("sebastopol", 30), BatchEnv("sebastopol", 30)
    games = [Game("sebastopol", seed=seed) for seed in range(30)]
    assert same_steps([batch.reset(games=games)], [other.reset(seeds=range(30))])


def test_later_deals_come_from_the_batchs_seed_and_the_state_is_then_of_version_1_again():
    batch = BatchEnv(num_envs=5, seed=3)
    step, plain = batch.reset(games=[Game(seed=0)] * 5), BatchEnv(num_envs=5, seed=3)
    assert batch.get_state()["version"] == 2
    while not step.done.all():
        step = batch.step(step.action_mask.argmax(axis=1))
    plain.reset()
    assert (batch.state() == plain.state()).all()
    assert batch.get_state()["version"] == 1


@pytest.mark.parametrize(
    ("games", "reason"),
    [
        (lambda: [Game()], "a list of 2 games"),
        (lambda: Game(), "a list of 2 games"),
        (lambda: [Game(), Game().view()], r"row 1: .* view\.sample"),
        (lambda: [None, Game()], "row 0: None is not a Game"),
        (lambda: [Game(), Game("draw")], "row 1: the game is of draw"),
        (lambda: [Game(), Match()], "row 1: the game is of .*match"),
        (lambda: [Game(), play_out(Game())], "row 1: a finished game needs autoreset=False"),
    ],
)
def test_wrong_games_are_refused_and_change_nothing(games, reason):
    batch = BatchEnv(num_envs=2)
    batch.reset()
    before = batch.state()
    with pytest.raises(ValueError, match=reason):
        batch.reset(games=games())
    assert (batch.state() == before).all()


@settings(max_examples=150)
@given(st.data())
def test_a_state_of_set_deals_with_any_number_changed_is_restored_or_refused(data):
    batch, view = BatchEnv(num_envs=2, seed=0, **MATCHES[1]), play_some(start(MATCHES[1], 0), 4).view()
    batch.reset(games=[view.sample(0), view.sample(1)])
    state = batch.get_state()
    array = state[data.draw(st.sampled_from(["deal", "next_seed", "leader", "hand_number", "version"]))].reshape(-1)
    array[data.draw(st.integers(0, len(array) - 1))] = data.draw(st.integers(-2, 16) | st.integers(-30000, 30000))
    try:
        step = batch.set_state(state)
    except ValueError as error:
        assert "\n" not in str(error)
    else:
        assert all(later.action_mask.any(axis=1).all() for later in stepped(batch, step, 10))


def test_a_row_is_given_as_an_independent_game():
    batch = BatchEnv(num_envs=2, skip_forced=False)
    batch.reset(seeds=[4, 5])
    play_out(batch.game(1))
    assert batch.game(np.int64(1)).record() == Game(seed=5).record()
    for row in -1, 2, None:
        with pytest.raises(ValueError, match="row must be"):
            batch.game(row)


class OneByOne:
    act = FirstMove.act


class InBatches:
    observation, act_batch = "basic", FirstMove.act_batch


@pytest.mark.parametrize(
    "agent", ["random", "search:2", "expert", OneByOne(), InBatches()], ids=lambda agent: type(agent).__name__
)
def test_any_agent_plays_a_batch_out(agent):
    batch, ended = BatchEnv("draw", 6, seed=0, autoreset=False), 0
    step = batch.reset()
    while step.action_mask.any():
        actions = batch.ask(agent)
        assert not actions[~step.action_mask.any(axis=1)].any()
        step = batch.step(actions)
        ended += step.done.sum()
    assert ended == 6


def test_an_agent_is_asked_under_the_batchs_own_rules():
    batch, expert = BatchEnv("draw", 50, seed=0), cross_env.load_agent("expert")
    batch.reset()
    assert batch.ask(expert).tolist() == [expert.act(batch.game(row).view()) for row in range(50)]


def test_an_agent_named_in_a_seeded_batch_repeats_but_not_from_call_to_call():
    def answers():
        batch = BatchEnv("block", 50, seed=0)
        batch.reset()
        return [batch.ask("random").tolist() for _ in range(2)]

    assert answers() == answers() and answers()[0] != answers()[1]


def test_an_agent_that_would_see_hidden_tiles_or_is_none_is_refused():
    batch, peeking = BatchEnv(num_envs=2, observation="full"), InBatches()
    batch.reset()
    peeking.observation = "full"
    for agent, reason in (peeking, "shows every hand"), (None, "not an agent"), ("exprt", "did you mean"):
        with pytest.raises(ValueError, match=reason):
            batch.ask(agent)
