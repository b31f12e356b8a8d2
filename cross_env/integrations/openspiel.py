"""OpenSpiel. Importing this module registers the games as `python_cross_dominoes`."""

import random
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pyspiel
from open_spiel.python import policy
from open_spiel.python.algorithms import ismcts, mcts

from cross_env.agents.agent import Agent, as_player
from cross_env.agents.player import checked_policy, require_policy
from cross_env.engine import SKIP_FORCED
from cross_env.game.game import Game, View, check_turn
from cross_env.integrations.openspiel_game import NAME, DominoGame, DominoState, replay
from cross_env.rules.variants import Rules
from cross_env.util.checks import quote, real_number, seed_or_random, whole_number
from cross_env.util.seeds import derive_seed

__all__ = ["AgentBot", "AgentPolicy", "IsmctsAgent", "to_state"]

_SAMPLES_AT_ONCE = 64


@lru_cache(maxsize=64)
def _game_for(rules: Rules) -> DominoGame:
    if rules.match:
        raise ValueError(f"the OpenSpiel game is one hand, not {rules}")
    return pyspiel.load_game(NAME, rules.to_dict())


def to_state(game: Game) -> DominoState:
    """The OpenSpiel state that has this game's deal and moves. Later draws are left to chance."""
    if not isinstance(game, Game):
        advice = "; a view lacks the hidden tiles, and view.sample() deals them" if isinstance(game, View) else ""
        raise ValueError(f"to_state takes a Game, not {quote(game)}{advice}")
    return replay(_game_for(game.rules), game._games)


class AgentBot(pyspiel.Bot):
    """One of our agents as an OpenSpiel bot. It is shown only the mover's view."""

    def __init__(self, agent: Agent) -> None:
        super().__init__()
        self._player = as_player(agent)

    def step(self, state: DominoState) -> int:
        """The agent's action for the player to move."""
        if not state.is_player_node():
            raise ValueError("no player is to move")
        self._player.check(state.games.rules)
        return int(self._player.choose(state.games, state.games.rows)[0])

    def restart_at(self, state: DominoState) -> None:
        """An agent that remembers starts afresh by itself, once a state does not go on from the last."""


class AgentPolicy(policy.Policy):
    """One of our agents as an OpenSpiel policy for every seat. One that moves at random needs `policy`."""

    def __init__(self, game: DominoGame, agent: Agent) -> None:
        if not isinstance(game, DominoGame):
            raise ValueError(f"a policy is for a game from pyspiel.load_game({NAME!r}), not {quote(game)}")
        super().__init__(game, list(range(game.num_players())))
        self._player = as_player(agent)
        self._player.check(game.rules)
        require_policy(self._player)

    def action_probabilities(self, state: DominoState, player_id: int | None = None) -> dict[int, float]:
        """The probability of each legal action of the player to move."""
        if not state.is_player_node() or player_id not in (None, state.current_player()):
            raise ValueError("no player is to move" if player_id is None else f"player {player_id} is not to move")
        if len(legal := state.legal_actions()) == 1:
            return {legal[0]: 1.0}
        probabilities = checked_policy(self._player, state.games, state.games.rows)[0]
        return dict(zip(legal, probabilities[legal].tolist(), strict=True))


class RandomRollout(mcts.RandomRolloutEvaluator):
    """OpenSpiel's evaluator with one rollout, played in the engine instead of through the state's methods."""

    def __init__(self, chance: random.Random) -> None:
        super().__init__()
        self._chance = chance

    def evaluate(self, state: DominoState) -> np.ndarray:
        if not state.is_player_node():
            return super().evaluate(state)
        games = state.games.take([0])
        games.reorder_boneyard(0, sorted(games.boneyard(0), key=lambda _: self._chance.random()))
        while True:
            action = self._chance.choice(games.legal(0))
            rewards, done = games.step_unchecked(games.rows, np.array([action]), SKIP_FORCED)
            if done[0]:
                return rewards[0].astype(float)


class IsmctsAgent:
    """OpenSpiel's information-set Monte Carlo tree search as one of our agents.

    Each simulation samples a deal that fits the view, and ends in one uniformly random rollout.
    """

    def __init__(self, simulations: int = 1000, seed: int | None = None, uct_c: float = 2.0) -> None:
        # The first simulation only creates the root.
        self._simulations = whole_number("simulations", simulations, 2, 10**9)
        self._uct_c = real_number("uct_c", uct_c, 0, 1e6)
        self._chance = random.Random(derive_seed("agent", seed_or_random(seed)))
        self.name = f"ismcts:{self._simulations}"

    def act(self, view: View) -> int:
        """The action id that the search visited most."""
        check_turn(view)
        game, samples = _game_for(view.rules), self._samples(view)
        evaluator, tree_chance = RandomRollout(self._chance), np.random.RandomState(self._chance.getrandbits(32))
        bot = ismcts.ISMCTSBot(game, evaluator, self._uct_c, self._simulations, random_state=tree_chance)
        bot.set_resampler(lambda root, seat: next(samples))
        return int(bot.step(next(samples)))

    def _samples(self, view: View) -> Iterator[DominoState]:
        """What `resample_from_infostate` gives, without the history that the search never reads."""
        game = _game_for(view.rules)
        while True:
            games = view._games.sample(view.seat, self._chance.getrandbits(64), _SAMPLES_AT_ONCE)
            for row in range(len(games)):
                yield game.new_initial_state().jump_to(games.take([row]))
