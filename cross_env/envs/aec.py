"""The PettingZoo environment."""

from functools import cache
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cross_env.engine import GameArray
from cross_env.envs.options import forfeit_rewards, forfeits, observation_box, set_deal, step_options
from cross_env.envs.own_reward import Reward, own_rewards
from cross_env.envs.spaces import labelled_actions
from cross_env.envs.text_spaces import Prompt, Replies, prompt_space, read_observation
from cross_env.game.game import Game
from cross_env.render.picture import draw_scene
from cross_env.render.window import Window
from cross_env.rules.encodings import state_encoding
from cross_env.rules.notation import read_move
from cross_env.rules.replies import read_reply
from cross_env.rules.variants import make_rules
from cross_env.util.arrays import Array
from cross_env.util.checks import one_of, seed_or_random
from cross_env.util.copies import Independent


@cache
def _seat_array(seat: int) -> Array:
    return np.array([seat])


class CrossDominoesEnv(Independent, AECEnv):
    """A turn-based environment whose agents are `player_0`, `player_1` and so on.

    It checks its own input, so it needs none of PettingZoo's wrappers, which would cost more than a move does.
    """

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "name": "cross_dominoes_v0",
        "render_modes": ["ansi", "human", "rgb_array"],
        "is_parallelizable": False,
        "render_fps": 2,
    }

    def __init__(
        self,
        variant: str = "cross",
        players: int | None = None,
        observation: str = "belief",
        reward: Reward = "win",
        render_mode: str | None = None,
        *,
        illegal_move: str = "raise",
        skip_forced: bool = False,
        match: bool = False,
        **house_rules: Any,
    ) -> None:
        super().__init__()
        self.rules = rules = make_rules(variant, players, match=match, **house_rules)
        modes = self.metadata["render_modes"]
        self.render_mode = None if render_mode is None else one_of("render_mode", render_mode, modes)
        self._encoding, self._is_text = read_observation(rules, observation)
        self._options = step_options(reward, skip_forced)
        self._reward, self._forfeits = reward, forfeits(illegal_move, reward)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.observation_spaces = {agent: self._observation_space() for agent in self.possible_agents}
        self.action_spaces = {
            agent: Replies(rules, seat) if self._is_text else labelled_actions(self._encoding)
            for seat, agent in enumerate(self.possible_agents)
        }
        self.state_space = observation_box(state_encoding(rules))
        self.agents: list[str] = []

        self._window: Window | None = None
        self._games: GameArray | None = None
        self._forfeited = False
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        # Kept, since making a small array costs as much as the move itself.
        self._action, self._done = np.zeros(1, np.int64), np.zeros(1, np.bool_)
        self._mover, self._earned = np.zeros(1, np.int64), np.zeros((1, self.rules.players), np.float32)
        self._ready: dict[str, dict[str, Array]] = {}  # the next mover's observation, until it is handed out

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_window": None}

    def _observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.rules.num_actions,), np.int8)
        seen = prompt_space(self.rules) if self._is_text else observation_box(self._encoding)
        return spaces.Dict({"observation": seen, "action_mask": mask})

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """A Dict of `observation` and `action_mask`: see `observe`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """Discrete, the same for every agent; or Text, where the observations are."""
        return self.action_spaces[agent]

    @property
    def observation_slices(self) -> dict[str, slice]:
        """Where each named field lies in an observation."""
        return {} if self._is_text else dict(self._encoding.slices)

    @property
    def game(self) -> Game:
        """The present hand. Read it freely, but move with `step`."""
        return Game._of(self._dealt())

    def _dealt(self) -> GameArray:
        if self._games is None:
            raise RuntimeError("call reset() before using the environment")
        return self._games

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal from `seed`, or go on from the last one. `options["deal"]` sets the deal."""
        if seed is None and self._games is not None:
            seed = int(self._games.next_seed[0])
        games = GameArray(self.rules)
        games.start(games.rows, seed_or_random(seed))
        if (deal := set_deal(options)) is not None:
            games.set_deal(0, deal)
        games.reach_first_choice(games.rows, self._options)

        self._games, self._forfeited, self._ready = games, False, {}
        self.agents = agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in agents}
        self._skip_agent_selection = None
        self.agent_selection = agents[games.turn[0]]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        """`observation`, (size,) float32 or a prompt, and `action_mask`, (actions,) int8 and all zero off turn."""
        if (ready := self._ready.pop(agent, None)) and not self._is_text:
            return ready
        games = self._dealt()
        seat = self._seats.get(agent)
        if seat is None:
            seat = self._seats[one_of("agent", agent, self._seats)]
        observation, mask = games.observe(self._encoding, games.rows, _seat_array(seat))
        if self._forfeited:
            mask[:] = 0
        seen = Prompt(self.game.view(seat).prompt(reward=self._reward)) if self._is_text else observation[0]
        return {"observation": seen, "action_mask": mask[0]}

    def state(self) -> Array:
        """(size,) float32: everything, hidden tiles too, from the side of the seat to move."""
        games = self._dealt()
        return games.observe(state_encoding(self.rules), games.rows)[0][0]

    def step(self, action: Any) -> None:
        """Move for the selected agent, by id, name or (with text) reply. An agent that is done steps with None."""
        games = self._dealt()
        if not self.agents:
            raise RuntimeError("the episode is over; call reset()")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            # The game cannot go on with a seat empty, so cutting one agent short cuts them all.
            self.truncations |= {agent: True for agent in self.agents if not self.terminations[agent]}
            if self.agents and self.agent_selection not in self.agents:
                self.agent_selection = self.agents[0]
            return
        if self._accept(games, action):
            # One call moves and observes, since a call costs more than either.
            seen, mask = np.empty((1, self._encoding.size), np.float32), np.empty((1, self.rules.num_actions), np.int8)
            games.step_into(
                self._encoding,
                games.rows,
                self._action,
                self._options,
                seen,
                mask,
                self._mover,
                self._earned,
                self._done,
            )
            mover = self.possible_agents[self._mover.item()]
            self._ready = {mover: {"observation": seen[0], "action_mask": mask[0]}}
            if self._done[0]:
                earned = own_rewards(self._reward, games, games.rows) if callable(self._reward) else self._earned
                self._finish(earned[0].tolist())
            else:
                self.agent_selection = mover
        else:
            self._forfeited, self._ready = True, {}
            self._finish(forfeit_rewards(self.rules, self.game.turn, self._options))
        if self.render_mode == "human":
            self.render()

    def _accept(self, games: GameArray, action: Any) -> bool:
        """Put a legal action in `_action`. An illegal one raises, unless it is to lose the episode."""
        if type(action) in (int, np.int64, np.int32) and int(action) in games.legal(0):
            self._action[0] = action
            return True
        read = read_reply if self._is_text else read_move
        try:
            self._action[0] = read(self.rules, self.game.turn, games.legal(0), action)
        except ValueError:
            if self._forfeits:
                return False
            raise
        return True

    def _finish(self, rewards: list[float]) -> None:
        self.rewards = dict(zip(self.possible_agents, rewards, strict=True))
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, True)

    def render(self) -> str | Array | None:
        """The table with every hand face up. `game.view(seat)` prints and draws as that seat sees it."""
        if self.render_mode == "ansi":
            return str(self.game)
        if self.render_mode == "rgb_array":
            return np.array(draw_scene(self.game._scene()).to_image())
        if self.render_mode == "human":
            self._window = self._window or Window(1 / self.metadata["render_fps"])
            self._window.show(self.game._scene())
        return None

    def close(self) -> None:
        """Close any window that `render` opened."""
        if self._window is not None:
            self._window.close()
            self._window = None


env = CrossDominoesEnv
