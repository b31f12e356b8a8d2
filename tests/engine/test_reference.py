"""The engine against other implementations: recorded hands, the statistics of random play, and OpenSpiel."""

import json
import random

import numpy as np
import pytest
from support import DATA, random_actions, tile_of, whole_set

import cross_env

# The files come from a plain-Python implementation of the rules that shares no code with the engine.
HANDS = [
    json.loads(line) for name in ("hands.jsonl", "house-hands.jsonl") for line in (DATA / name).read_text().splitlines()
]


@pytest.mark.parametrize("hand", HANDS, ids=[f"{line}-{hand['variant']}" for line, hand in enumerate(HANDS, 1)])
def test_recorded_hand_replays_exactly(hand):
    game = cross_env.Game.from_deal(
        hand["variant"], hands=hand["hands"], boneyard=hand["boneyard"], leader=hand["leader"], **hand["rules"]
    )
    for seat, legal, move in hand["turns"]:
        assert (game.turn, sorted(game.legal_moves())) == (seat, sorted(legal.split()))
        game.play(move)
    assert game.over
    assert (game.blocked, game.winners, game.points) == (hand["blocked"], hand["winners"], hand["points"])


TABLE_MATCHES = [json.loads(line) for line in (DATA / "table-matches.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("sample", TABLE_MATCHES, ids=[sample["table"] for sample in TABLE_MATCHES])
def test_recorded_match_at_a_named_table_replays_exactly(sample):
    """Loading a record checks each move and each hand's leader."""
    hands = [{"deal": hand["deal"], "moves": hand["moves"]} for hand in sample["hands"]]
    record = {"format": "cross-dominoes-record", "version": 1, "rules": sample["rules"], "hands": hands}
    match = cross_env.load_record(record)
    assert match.rules == cross_env.Match(sample["table"], target=3 if sample["table"] == "jamaican" else None).rules
    results = [{"winners": game.winners, "points": game.points, "totals": game.view().totals} for game in match.games]
    assert results == [{key: hand[key] for key in results[0]} for hand in sample["hands"]]
    assert match.winners == sample["winners"]


# Hands played by the reference; moves per hand and % blocked, each with two standard errors; % won by the first mover.
RANDOM_PLAY = {
    "cross": (40_000, 24.78, 0.08, 6.2, 0.2, 55.8),
    "sebastopol": (40_000, 25.97, 0.02, 10.2, 0.3, 46.2),
    "double_cross": (40_000, 29.32, 0.09, 6.7, 0.3, 52.0),
    "maltese_cross": (40_000, 27.77, 0.08, 3.5, 0.2, 57.1),
    "chicken_foot": (40_000, 77.22, 0.26, 0.9, 0.1, 26.3),
    "mexican_train": (8_000, 108.64, 0.57, 3.7, 0.4, 25.0),
    "block": (40_000, 11.48, 0.03, 70.4, 0.5, 57.8),
    "draw": (40_000, 27.23, 0.09, 20.0, 0.4, 53.3),
    "all_fives": (40_000, 24.21, 0.07, 10.5, 0.3, 54.3),
}


def play_at_random(variant, hands):
    """For each hand: its length, whether it was blocked, and the first mover's share of the win."""
    batch = cross_env.BatchEnv(variant, hands, seed=0, observation="basic", skip_forced=False, autoreset=False)
    step, chance = batch.reset(), np.random.default_rng(0)
    first, moves, rewards = step.seat, np.zeros(hands), np.zeros_like(step.rewards)
    while (playing := step.action_mask.any(axis=1)).any():
        step = batch.step(random_actions(step.action_mask, chance))
        moves += playing
        rewards += step.rewards
    blocked = step.observation[:, batch.observation_slices["hand_sizes"]].all(axis=1)
    players = batch.rules.players
    return moves, blocked, (rewards[np.arange(hands), first] * (players - 1) + 1) / players


@pytest.mark.parametrize("variant", RANDOM_PLAY)
def test_random_play_has_the_reference_statistics(variant):
    their_hands, length, length_margin, blocked_rate, blocked_margin, first_wins = RANDOM_PLAY[variant]
    moves, blocked, shares = play_at_random(variant, 2_000 if length > 50 else 10_000)
    for ours, theirs, their_error in [
        (moves, length, length_margin / 2),
        (100 * blocked, blocked_rate, blocked_margin / 2),
        (100 * shares, first_wins, 100 * shares.std() / their_hands**0.5),
    ]:
        error = np.hypot(ours.std() / len(ours) ** 0.5, their_error)
        assert abs(ours.mean() - theirs) < 3.5 * error


def spiel_move(action):
    """OpenSpiel's action in our notation."""
    low, high = sorted(int(half) for half in action.tile)
    return f"{low}-{high}" if action.edge == low else f"{high}-{low}"


def test_block_agrees_with_openspiel():
    pyspiel = pytest.importorskip("pyspiel")
    block_dominoes = pytest.importorskip("open_spiel.python.games.block_dominoes")
    peer, chance, endings = pyspiel.load_game("python_block_dominoes"), random.Random(0), set()
    for _ in range(1_000):
        state = peer.new_initial_state()
        while state.is_chance_node():
            state.apply_action(chance.choice(state.chance_outcomes())[0])
        hands = [[tile_of(f"{a:.0f}-{b:.0f}") for a, b in hand] for hand in state.hands]
        rest = [tile for tile in whole_set(6) if tile not in hands[0] + hands[1]]
        game = cross_env.Game.from_deal("block", hands=hands, boneyard=rest, leader=state.current_player())

        while not state.is_terminal():
            if game.legal_moves() == ["pass"]:  # OpenSpiel skips a player who cannot move
                game.play("pass")
            actions = {spiel_move(block_dominoes._ACTIONS[action]): action for action in state.legal_actions()}
            assert (game.turn, sorted(game.legal_moves())) == (state.current_player(), sorted(actions))
            move = chance.choice(sorted(actions))
            game.play(move)
            state.apply_action(actions[move])

        assert game.over
        assert game.blocked == all(state.hands)
        assert game.hand_sizes == [len(hand) for hand in state.hands]
        # OpenSpiel ranks by pips alone, so it calls it a tie when the loser is left with just the 0-0.
        if ["0-0"] not in game.hands:
            assert game.winners == [seat for seat, value in enumerate(state.returns()) if value >= 0]
        endings.add((game.blocked, len(game.winners)))
    assert endings == {(False, 1), (True, 1), (True, 2)}
