"""The experiments behind docs/strategy.md."""

import runpy
from pathlib import Path

import pytest

from cross_env.api.loading import unchecked_player

STRATEGY = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "strategy.py"))


def test_the_lead_is_worth_what_the_reference_engine_found_for_random_play():
    tallies = STRATEGY["measure"](unchecked_player("random"), 4000, seed=0)
    assert tallies["Have the lead, not the reply"].mean == pytest.approx(0.558 - 0.442, abs=0.03)
    assert len(STRATEGY["markdown"](tallies).splitlines()) == 2 + len(tallies) == 9


def test_telling_an_agent_to_do_what_it_does_anyway_gains_exactly_nothing():
    class Shedder:
        def act_batch(self, observations, masks):
            return (masks * (1 + STRATEGY["IS_DOUBLE"])).argmax(axis=1)

        def act(self, view):
            return int(self.act_batch(None, view.action_mask()[None])[0])

    tallies = STRATEGY["measure"](unchecked_player(Shedder()), 300, seed=0)
    habit = tallies["Shed at every chance, not when the agent sees fit"]
    once = tallies["Shed a double at the first chance, not another tile"]
    assert habit.count == once.count > 200
    assert habit.squares == 0 < once.squares
