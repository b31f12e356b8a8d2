"""The PettingZoo environment."""

import copy
import random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from support import ENCODINGS, GAMES, MATCHES, PENALTY_GAMES, label, over, play_out, start, whole_set

import cross_env

# PettingZoo's advice against dictionary observations, which action masks need.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo.test")


def started(seed=0, **options):
    env = cross_env.env(**options)
    env.reset(seed=seed)
    return env


def finish(env, seed=0, on_turn=lambda: None):
    """Play the episode out at random. Returns the actions and each seat's reward."""
    chance, actions, rewards = random.Random(seed), [], dict.fromkeys(env.possible_agents, 0.0)
    for agent in env.agent_iter():
        on_turn()
        observation, reward, terminated, truncated, _ = env.last()
        rewards[agent] += reward
        assert not truncated
        if not terminated:
            actions.append(int(chance.choice(np.flatnonzero(observation["action_mask"]))))
        env.step(None if terminated else actions[-1])
    return actions, list(rewards.values())


# The options take turns, so that each meets many games.
SETUPS = [
    options | {"observation": ENCODINGS[index % len(ENCODINGS)], "skip_forced": index % 3 == 0}
    for index, options in enumerate(GAMES + MATCHES)
]


@over(SETUPS)
def test_pettingzoo_api_and_seeding(options):
    api_test(cross_env.env(**options), num_cycles=15)
    seed_test(lambda: cross_env.env(**options), num_cycles=5)


@over(SETUPS)
def test_observations_stay_within_their_spaces(options):
    env = started(**options)

    def check():
        assert env.state_space.contains(env.state())
        agent = env.agent_selection
        assert env.observation_space(agent).contains(env.observe(agent))

    finish(env, on_turn=check)


@over(GAMES + MATCHES)
def test_the_environment_plays_the_game_of_its_seed(options):
    env, played, chance = started(7, **options), start(options, 7), random.Random(0)
    while not played.over:
        assert env.agent_selection == f"player_{played.turn}"
        seat = chance.randrange(played.rules.players)
        seen, view = env.observe(f"player_{seat}"), played.view(seat)
        assert (seen["observation"] == view.observation()).all()
        assert (seen["action_mask"] == view.action_mask()).all()
        assert seen["action_mask"].any() == (seat == played.turn)
        move = chance.choice(played.legal_moves())
        env.step(env.unwrapped.game.action_id(move))
        played.play(move)
    assert all(env.terminations.values())


@pytest.mark.parametrize("reward", ["win", "points"])
@over(GAMES + MATCHES)
def test_rewards_follow_their_formula_and_sum_to_zero(options, reward):
    env, played = started(2, reward=reward, **options), start(options, 2)
    actions, rewards = finish(env)
    for action in actions:
        played.play(action)
    players, winners, teams = played.rules.players, played.winners, played.rules.teams
    if reward == "points":
        points = played.totals if options.get("match") else played.points
        sides = points[:2] if teams else points
        sign = -1 if options["variant"] in PENALTY_GAMES else 1
        expected = [sign * (own - (sum(sides) - own) / (len(sides) - 1)) for own in points]
    elif teams:
        expected = [0 if len(winners) == 4 else 1 if seat in winners else -1 for seat in range(4)]
    else:
        expected = [((players / len(winners) if seat in winners else 0) - 1) / (players - 1) for seat in range(players)]
    assert rewards == pytest.approx(expected, abs=1e-4)
    assert sum(rewards) == pytest.approx(0, abs=1e-3)


@over([{"variant": "cross"}, {"variant": "mexican_train"}, MATCHES[0]])
def test_skip_forced_shows_only_the_turns_with_a_choice(options):
    env, played = started(skip_forced=True, **options), start(options, 0)
    actions = finish(env)[0]
    while not played.over:
        legal = played.legal_moves()
        played.play(legal[0] if len(legal) == 1 else actions.pop(0))
    assert actions == []
    assert env.unwrapped.game.history == played.view().sample(0).history


def one_tile_each(*tiles):
    return {"hands": [[tile] for tile in tiles], "boneyard": [t for t in whole_set(6) if t not in tiles], "leader": 0}


def test_an_episode_without_any_choice_still_shows_one_step():
    env = cross_env.env("cross", hand_size=1, draw="none", skip_forced=True)
    env.reset(options={"deal": one_tile_each("2-1", "3-3")})
    assert env.last()[0]["action_mask"].sum() == 1
    assert finish(env) == ([50], [-1, 1])


def test_a_tie_shares_the_win():
    env = cross_env.env("cross", players=3, hand_size=1, draw="none")
    env.reset(options={"deal": one_tile_each("2-1", "3-0", "6-5")})
    assert finish(env)[1] == [0.25, 0.25, -0.5]


def test_a_set_deal_is_played_and_a_wrong_one_changes_nothing():
    env, deal = cross_env.env(), cross_env.Game(seed=9).deal
    env.reset(options={"deal": deal})
    assert env.unwrapped.game.deal == deal
    with pytest.raises(ValueError, match="lacks 1"):
        env.reset(seed=1, options={"deal": deal | {"boneyard": deal["boneyard"][1:]}})
    assert env.unwrapped.game.deal == deal


def test_resets_without_a_seed_go_on_from_the_last_one():
    def deals(env):
        return [env.reset() or str(env.unwrapped.game.deal) for _ in range(3)]

    assert deals(started(3)) == deals(started(3))
    assert len({*deals(started(3)), *deals(started(4))}) == 6


@pytest.mark.parametrize("action", [50, -1, 51, 2**70, 1.5, None, True, "9-9", [1], np.array([1, 2])], ids=repr)
def test_a_wrong_action_raises_and_changes_nothing(action):
    env = started()
    before = env.state(), env.agent_selection
    with pytest.raises(ValueError, match=r"legal moves: |out of range|whole number"):
        env.step(action)
    assert (env.state() == before[0]).all() and env.agent_selection == before[1]


@pytest.mark.parametrize("kind", [int, np.int64, np.int16, np.uint8, np.array])
def test_any_kind_of_integer_is_an_action(kind):
    env = started()
    move = env.unwrapped.game.legal_moves()[0]
    env.step(kind(env.unwrapped.game.action_id(move)))
    assert env.unwrapped.game.history[0].move == move


@pytest.mark.parametrize(
    ("options", "from_mover"),
    [
        ({}, [-1, 1]),
        ({"players": 3}, [-0.5, 0.25, 0.25]),
        ({"teams": True}, [-1, 1, -1, 1]),
        ({"match": True}, [-1, 1]),
    ],
    ids=lambda value: label(value) if isinstance(value, dict) else "",
)
def test_with_illegal_move_lose_the_mover_loses(options, from_mover):
    env = started(illegal_move="lose", **options)
    mover = env.unwrapped.game.turn
    env.step(env.unwrapped.game.action_id("2-1"))
    assert not any(env.observe(agent)["action_mask"].any() for agent in env.agents)
    assert finish(env) == ([], np.roll(from_mover, mover).tolist())
    env.reset()
    assert env.last()[0]["action_mask"].any()


@over([{"variant": "cross"}, {"variant": "all_fives"}, {"variant": "chicken_foot", "blank_penalty": 50}])
def test_a_forfeit_costs_more_points_than_playing_on(options):
    env = started(illegal_move="lose", reward="points", **options)
    env.step(-1)
    forfeit = finish(env)[1]
    assert sum(forfeit) == pytest.approx(0)
    assert -min(forfeit) > max(max(play_out(start(options, seed)).points) for seed in range(20))


@pytest.mark.parametrize("cut", [range(3), [0], [1], [2]], ids=str)
def test_truncated_agents_step_out_with_none_and_end_the_episode_for_all(cut):
    env, left = started(players=3), []
    env.truncations |= {f"player_{seat}": True for seat in cut}
    for agent in env.agent_iter(100):
        observation, reward, terminated, truncated, _ = env.last()
        assert (reward, terminated) == (0, False)
        left += [agent] * truncated
        env.step(None if truncated else observation["action_mask"].argmax())
    assert (sorted(left), env.agents) == (env.possible_agents, [])


def test_the_human_rendering_draws_by_itself_and_does_not_hinder_a_copy(capsys, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    env = started(render_mode="human")
    for _ in range(3):
        assert capsys.readouterr().out == f"{env.unwrapped.game}\n\n"
        env.step(env.last()[0]["action_mask"].argmax())
    assert (copy.deepcopy(env).state() == env.state()).all()
    env.close()


def test_observations_are_the_callers_own():
    env = started()
    first = env.last()[0]
    kept = copy.deepcopy(first)
    finish(env)
    assert all((first[key] == kept[key]).all() for key in kept)


def test_the_text_rendering_shows_the_game():
    env = started(render_mode="ansi")
    assert env.render() == str(env.unwrapped.game)


def test_the_environment_must_be_reset_first_and_after_the_end():
    env = cross_env.env()
    for use in env.state, lambda: env.step(0), lambda: env.observe("player_0"):
        with pytest.raises(RuntimeError, match="reset"):
            use()
    env.reset()
    finish(env)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"observation": "beleif"}, "did you mean 'belief'"),
        ({"observation": "state"}, "unknown observation"),
        ({"reward": "score"}, "choose from win, points"),
        ({"illegal_move": "ignore"}, "choose from raise, lose"),
        ({"render_mode": "film"}, "unknown render_mode"),
        ({"skip_forced": "maybe"}, "true or false"),
        ({"max_pips": 9}, "did you mean 'max_pip'"),
    ],
)
def test_a_wrong_argument_is_refused(options, reason):
    with pytest.raises(ValueError, match=reason):
        cross_env.env(**options)


@pytest.mark.parametrize("key", ["deals", "Deal", "hands"])
def test_a_misplaced_deal_is_not_silently_ignored(key):
    with pytest.raises(ValueError, match=f"unknown option '{key}'"):
        cross_env.env().reset(options={key: cross_env.Game(seed=0).deal})
