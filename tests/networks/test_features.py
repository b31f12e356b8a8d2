"""The universal network's features say what their names say, and its export agrees with it."""

import numpy as np
import pytest
from support import label, positions

import cross_env
from cross_env.networks.compiled_graph import CompiledGraph
from cross_env.networks.move_features import MOVE_FEATURES
from cross_env.networks.universal import FeatureGraph
from cross_env.rules.encodings import encoding_for


def moves_with_features(options, seeds=4):
    """The game before and after each legal move that lays a tile, and that move's features by name."""
    feature_graph = FeatureGraph(encoding_for(cross_env.Game(**options).rules, "belief"), "win")
    compiled, names = (
        CompiledGraph([feature_graph.moves]),
        [MOVE_FEATURES[row] for row in feature_graph.rows["score_move"]],
    )
    for seed in range(seeds):
        for game in positions(cross_env.Game(seed=seed, **options), seed):
            actions = np.flatnonzero(game.view().action_mask()[:-2]) if not game.over else ()
            if len(actions):
                inputs = {
                    "observation": game.view().observation()[None],
                    "cells": feature_graph.move_inputs(actions * 0, actions, 1)["cells"],
                }
                for action, features in zip(actions, compiled(inputs, 1, actions * 0)[0], strict=True):
                    after = game.copy()
                    after.play(action)
                    yield game, after, dict(zip(names, features.tolist(), strict=True))


def halves(hand):
    return [tuple(map(int, tile.split("-"))) for tile in hand]


@pytest.mark.parametrize("options", [{}, {"spinner": False}, {"teams": True}], ids=label)
def test_the_score_of_a_move_in_all_fives_is_the_engines(options):
    scored = 0
    for game, after, features in moves_with_features({"variant": "all_fives", **options}):
        if not after.over:
            assert features["score"] * 10 == pytest.approx(after.points[game.turn] - game.points[game.turn], abs=1e-4)
            scored += features["score"] > 0
    assert scored > 10


@pytest.mark.parametrize("variant", ["block", "draw"])
def test_the_tiles_that_fit_after_a_move_are_counted(variant):
    for game, after, features in moves_with_features({"variant": variant}):
        if game.table and not after.over:
            fitting = sum(bool(set(tile) & set(after.ends)) for tile in halves(after.view(game.turn).hand))
            # The tile just laid is still counted, since it fits the end that it leaves.
            assert features["own fitting"] * 4 == pytest.approx(fitting + 1, abs=1e-4)


def test_a_chain_holds_the_tiles_that_the_own_train_can_reach():
    right = []
    for game, after, features in moves_with_features({"variant": "mexican_train"}, seeds=2):
        if not after.over:
            hand, reached = halves(after.view(game.turn).hand), {after.ends[game.turn]}
            for _ in hand:
                reached |= {half for tile in hand if reached & set(tile) for half in tile}
            right.append(abs(features["chain tiles"] * 3 - sum(bool(reached & set(tile)) for tile in hand)) < 1e-3)
    assert len(right) > 100 and np.mean(right) > 0.98  # it looks eight tiles far
