"""The outlook of a move in All Fives, against playing the next two tiles."""

import numpy as np
import pytest
from support import positions
from training_support import SMALL, final_weights

import cross_env
from cross_env.networks.compiled_graph import CompiledGraph
from cross_env.networks.outlook import OUTLOOK_FEATURES
from cross_env.networks.universal import FeatureGraph, Parts
from cross_env.rules.encodings import encoding_for


def scored(game, move):
    after = game.copy()
    after.play(move)
    return after, after.points[game.turn] - game.points[game.turn]


def test_with_open_hands_it_is_the_movers_best_score_after_each_reply_that_scores_nothing():
    options, checked = {"variant": "all_fives", "spinner": False}, []
    encoding = encoding_for(cross_env.Game(**options).rules, "full")
    graph = FeatureGraph(encoding, "win", Parts(outlook=True))
    compiled = CompiledGraph([graph.moves])
    for seed in range(12):
        for game in positions(cross_env.Game(seed=seed, **options), seed):
            if not game.history or game.over or min(game.hand_sizes) < 3 or "-" not in game.legal_moves()[0]:
                continue
            actions = np.array([*map(game.action_id, game.legal_moves())])
            given = {"observation": game._games.observe(encoding, game._games.rows)[0]}
            given |= graph.move_inputs(actions * 0, actions, 1)
            (moves,) = compiled(given, 1, actions * 0)
            for move, features in zip(game.legal_moves(), moves[:, -len(OUTLOOK_FEATURES) :], strict=True):
                after, found = scored(game, move)[0], dict(zip(OUTLOOK_FEATURES, features, strict=True))
                replies = [scored(after, reply) for reply in after.legal_moves() if "-" in reply]
                best = [
                    max((scored(then, own)[1] for own in then.legal_moves() if "-" in own), default=0)
                    for then, points in replies
                    if not points
                ]
                assert 10 * found["follow-up to a quiet reply"] == pytest.approx(np.mean(best or 0), abs=0.03)
                assert (found["reply"] > 0) == any(points for _, points in replies)
                checked.append(max(best, default=0))
    assert np.count_nonzero(checked) > 30


def test_a_run_learns_its_weights_and_exports_them(tmp_path):
    exported = cross_env.train(SMALL, tmp_path, variant="all_fives", outlook=True, progress=False)
    assert any(final_weights(tmp_path)["network.score_outlook"])
    batch = cross_env.BatchEnv("all_fives", num_envs=50, seed=0)
    batch.reset()
    for _ in range(6):
        batch.step(batch.ask(exported))
        assert batch.ask(exported).tolist() == batch.ask(max(tmp_path.glob("checkpoints/*"))).tolist()


def test_it_is_refused_in_a_game_that_has_none(tmp_path):
    with pytest.raises(ValueError, match="outlook would do nothing, since the game is not All Fives"):
        cross_env.train(out=tmp_path, outlook=True)
