"""The PettingZoo environment."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cross_env.checks import one_of, seed_or_random
from cross_env.encodings import encoding_for, state_encoding
from cross_env.engine import stepping
from cross_env.envs.options import ILLEGAL_MOVES, forfeit_rewards, observation_box, set_deal, step_options
from cross_env.envs.spaces import labelled_actions
from cross_env.game import Game
from cross_env.notation import read_move
from cross_env.render.picture import draw_scene
from cross_env.render.window import Window
from cross_env.tables import NONE, Array, Tables, layout_fields
from cross_env.variants import make_rules


class CrossDominoesEnv(AECEnv):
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
        reward: str = "win",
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
        self._encoding = encoding_for(rules, observation)
        self._options = step_options(reward, skip_forced)
        self._forfeits = one_of("illegal_move", illegal_move, ILLEGAL_MOVES) == "lose"
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.observation_spaces = {agent: self._observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: labelled_actions(self._encoding) for agent in self.possible_agents}
        self.state_space = observation_box(state_encoding(rules))
        self.agents: list[str] = []

        self._window: Window | None = None
        self._tables: Tables | None = None
        self._forfeited = False
        # Kept between calls: making a small array costs as much as the move itself.
        self._seats = {agent: np.array([seat]) for seat, agent in enumerate(self.possible_agents)}
        self._num_actions = rules.num_actions
        self._action = np.zeros(1, np.int64)
        self._outcome = np.zeros((1, rules.players), np.float32), np.zeros(1, np.bool_)

    def _observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.rules.num_actions,), np.int8)
        return spaces.Dict({"observation": observation_box(self._encoding), "action_mask": mask})

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def observation_slices(self) -> dict[str, slice]:
        return dict(self._encoding.slices)

    @property
    def game(self) -> Game:
        """The present hand. Read it freely, but move with `step`."""
        return Game._of(self._dealt())

    def _dealt(self) -> Tables:
        if self._tables is None:
            raise RuntimeError("call reset() before using the environment")
        return self._tables

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal from `seed`, or go on from the last one. `options["deal"]` sets the deal."""
        if seed is None and self._tables is not None:
            seed = int(self._tables.states["stream"][0, 0])
        tables = Tables(self.rules)
        tables.start(tables.rows, seed_or_random(seed))
        if (deal := set_deal(options)) is not None:
            tables.stack(0, deal)
        tables.reach_first_choice(tables.rows, self._options)

        self._tables, self._forfeited = tables, False
        self.agents = agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in agents}
        self._skip_agent_selection = None
        self.agent_selection = agents[tables.states["turn"][0]]

    def observe(self, agent: str) -> dict[str, Array]:
        tables = self._dealt()
        seat = self._seats.get(agent)
        if seat is None:
            seat = self._seats[one_of("agent", agent, self._seats)]
        observation = np.empty((1, self._encoding.size), np.float32)
        mask = np.empty((1, self._num_actions), np.int8)
        layout = layout_fields(self._encoding)
        stepping.observe(tables.fields, layout, tables.states, tables.logs, tables.rows, seat, observation, mask)
        if self._forfeited:
            mask[:] = 0
        return {"observation": observation[0], "action_mask": mask[0]}

    def state(self) -> Array:
        """Everything, hidden tiles too, from the side of the seat to move."""
        tables = self._dealt()
        return tables.observe(state_encoding(self.rules), tables.rows)[0][0]

    def step(self, action: Any) -> None:
        tables = self._dealt()
        if not self.agents:
            raise RuntimeError("the episode is over; call reset()")
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if not self._accept(tables, action):
            self._forfeited = True
            self._finish(forfeit_rewards(self.rules, self.game.turn, self._options))
            return
        rewards, done = self._outcome
        stepping.step(
            tables.fields, tables.states, tables.logs, tables.rows, self._action, self._options, rewards, done
        )
        if done[0]:
            self._finish(rewards[0].tolist())
        else:
            self.agent_selection = self.possible_agents[tables.states["turn"][0]]

    def _accept(self, tables: Tables, action: Any) -> bool:
        """Put a legal action in `_action`. An illegal one raises, unless it is to lose the episode."""
        if type(action) in (int, np.int64, np.int32) and 0 <= action < self._num_actions:
            self._action[0] = action
            if stepping.first_illegal(tables.states, tables.rows, self._action) == NONE:
                return True
        try:
            self._action[0] = read_move(self.rules, self.game.turn, tables.legal(0), action)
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
        if self._window is not None:
            self._window.close()
            self._window = None


env = CrossDominoesEnv
