"""OpenSpiel. Importing this module registers the two-player games as `python_cross_dominoes`."""

import random
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pyspiel
from open_spiel.python.algorithms import ismcts, mcts

from cross_env.agents.protocol import Agent, check_fit, choose_actions
from cross_env.checks import real_number, seed_or_random, whole_number
from cross_env.game import Game, View
from cross_env.integrations.openspiel_game import GAME_TYPE, NAME, DominoGame, DominoState, boneyard_of, replay
from cross_env.tables import SKIP_FORCED, streams
from cross_env.variants import Rules

__all__ = ["AgentBot", "IsmctsAgent", "to_state"]

_SAMPLES_AT_ONCE = 64

pyspiel.register_game(GAME_TYPE, DominoGame)


@lru_cache(maxsize=64)
def _game_for(rules: Rules) -> DominoGame:
    options = rules.to_dict()
    if options.pop("players") != 2 or rules.match:
        raise ValueError(f"the OpenSpiel game is one hand between two players, not {rules}")
    return pyspiel.load_game(NAME, options)


def to_state(game: Game) -> DominoState:
    """The OpenSpiel state that has this game's deal and moves. Later draws are left to chance."""
    return replay(_game_for(game.rules), game._tables)


class AgentBot(pyspiel.Bot):
    """One of our agents as an OpenSpiel bot. It is shown only the mover's view."""

    def __init__(self, agent: Agent) -> None:
        super().__init__()
        self._agent = agent

    def step(self, state: DominoState) -> int:
        if not state.is_player_node():
            raise ValueError("no player is to move")
        check_fit(self._agent, state.tables.rules)
        return int(choose_actions(self._agent, state.tables, state.tables.rows)[0])

    def restart_at(self, state: DominoState) -> None:
        """Agents keep nothing from one move to the next."""


class RandomRollout(mcts.RandomRolloutEvaluator):
    """OpenSpiel's evaluator with one rollout, played in the engine instead of through the state's methods."""

    def __init__(self, chance: random.Random) -> None:
        super().__init__()
        self._chance = chance

    def evaluate(self, state: DominoState) -> np.ndarray:
        if not state.is_player_node():
            return super().evaluate(state)
        tables = state.tables.take([0])
        boneyard = boneyard_of(tables)
        boneyard[:] = sorted(boneyard.tolist(), key=lambda _: self._chance.random())
        while True:
            action = self._chance.choice(tables.legal(0))
            rewards, done = tables.step_unchecked(tables.rows, np.array([action]), SKIP_FORCED)
            if done[0]:
                return rewards[0].astype(float)


class IsmctsAgent:
    """OpenSpiel's information-set Monte Carlo tree search as one of our agents, for two players.

    Each simulation samples a deal that fits the view, and ends in one uniformly random rollout.
    """

    def __init__(self, simulations: int = 1000, seed: int | None = None, uct_c: float = 2.0) -> None:
        # The first simulation only creates the root.
        self._simulations = whole_number("simulations", simulations, 2, 10**9)
        self._uct_c = real_number("uct_c", uct_c, 0, 1e6)
        self._chance = random.Random(int(streams("agent", seed_or_random(seed), 1)[0]))
        self.name = f"ismcts:{self._simulations}"

    def act(self, view: View) -> int:
        if not view.legal_moves():
            raise ValueError("the hand is over" if view.over else f"it is not the turn of seat {view.seat}")
        game, samples = _game_for(view.rules), self._samples(view)
        evaluator, tree_chance = RandomRollout(self._chance), np.random.RandomState(self._chance.getrandbits(32))
        bot = ismcts.ISMCTSBot(game, evaluator, self._uct_c, self._simulations, random_state=tree_chance)
        bot.set_resampler(lambda root, seat: next(samples))
        return int(bot.step(next(samples)))

    def _samples(self, view: View) -> Iterator[DominoState]:
        """What `resample_from_infostate` gives, without the history that the search never reads."""
        game = _game_for(view.rules)
        while True:
            tables = view._tables.sample(view.seat, self._chance.getrandbits(64), _SAMPLES_AT_ONCE)
            for row in range(len(tables)):
                yield game.new_initial_state().jump_to(tables.take([row]))
