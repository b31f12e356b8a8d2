"""The Gymnasium environments: one seat for the learner, with its opponents inside.

Saved Gymnasium specs name this module, so it stays where it is.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cross_env.agents.partnership import require_teams
from cross_env.agents.player import Player
from cross_env.agents.spec import HEURISTIC
from cross_env.api.loading import AgentLike, resolve_player
from cross_env.engine import MAX_GAMES, NONE
from cross_env.envs.options import forfeits, observation_box, set_deal, step_options
from cross_env.envs.own_reward import Reward
from cross_env.envs.seated import SeatedGames
from cross_env.envs.spaces import labelled_actions
from cross_env.envs.text_spaces import Replies, prompt_space, read_observation
from cross_env.game.game import Game
from cross_env.render.picture import draw_scene
from cross_env.rules.variants import HOUSE_RULES, make_rules
from cross_env.util.arrays import Array
from cross_env.util.checks import one_of, plain_name, quote, seed_or_random, unknown, whole_number
from cross_env.util.copies import Independent

Pool = AgentLike | Sequence[AgentLike]

_ARGUMENTS = ("variant", "players", "observation", "reward", "opponent", "illegal_move", "skip_forced", "match")


def _autoreset_mode(mode: object) -> AutoresetMode:
    """By its member, its value such as `NextStep`, or its name such as `next_step`."""
    offered = AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP
    for one in offered:
        if mode is one or (isinstance(mode, str) and plain_name(mode) in (one.name.lower(), one.value.lower())):
            return one
    raise unknown("autoreset_mode", getattr(mode, "value", mode), [one.value for one in offered])


class _Seated(Independent):
    """The arguments and methods that the single and the vector environment share."""

    def _set_up(
        self,
        size: int,
        /,
        variant: str = "cross",
        players: int | None = None,
        observation: str = "belief",
        reward: Reward = "win",
        *,
        opponent: Pool = HEURISTIC,
        partner: Pool | None = None,
        illegal_move: str = "raise",
        skip_forced: bool = True,
        trust: bool = False,
        **house_rules: Any,
    ) -> None:
        for name in house_rules.keys() - {"match", *HOUSE_RULES}:
            raise unknown("argument", name, [*_ARGUMENTS, "partner", "trust", *HOUSE_RULES])
        self.rules = make_rules(variant, players, **house_rules)
        self._forfeits = forfeits(illegal_move, reward)
        encoding, self._is_text = read_observation(self.rules, observation)
        self._seated = SeatedGames(encoding, size, step_options(reward, skip_forced), self._forfeits, reward)
        self._masks: Array | None = None
        self._trust = trust
        self.set_opponents(opponent)
        if partner is not None:
            require_teams(self.rules)
            self._seated.set_partners(self._players(partner, "partners"))

    @property
    def observation_slices(self) -> dict[str, slice]:
        """Where each named field lies in an observation."""
        return {} if self._is_text else dict(self._seated.encoding.slices)

    def set_opponents(self, pool: Pool) -> None:
        """Play later episodes against this agent or name, or against one drawn from a list for each episode."""
        self._seated.set_pool(self._players(pool, "opponents"))

    def _players(self, pool: Pool, role: str) -> list[Player]:
        members = list(pool) if isinstance(pool, list | tuple) else [pool]
        if not members:
            raise ValueError(f"the pool of {role} is empty")
        load = partial(resolve_player, rules=self.rules, trust=self._trust)
        return [load(member) for member in members]  # type: ignore[arg-type]

    def _spaces(self) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        """Of one game's observations and actions."""
        if self._is_text:
            return prompt_space(self.rules), Replies(self.rules)
        return observation_box(self._seated.encoding), labelled_actions(self._seated.encoding)

    def _seen(self, rows: Array) -> tuple[Any, Array]:
        observations, masks = self._seated.observe(rows)
        return self._seated.prompts(rows) if self._is_text else observations, masks

    def _observe(self, action_spaces: Any) -> tuple[Any, Array]:
        observations, self._masks = self._seen(self._seated.games.rows)
        if self._is_text:  # a train's name depends on the seat
            for space, seat in zip(action_spaces, self._seated.seats.tolist(), strict=True):
                space.seat = seat
        return observations, self._masks.copy()

    def _read(self, row: int, action: object) -> int:
        try:
            return (self._seated.read_reply if self._is_text else self._seated.read_move)(row, action)
        except ValueError as error:
            if self._forfeits:
                return NONE
            raise ValueError(f"row {row}: " * (self._seated.size > 1) + str(error)) from None

    def _last_masks(self) -> Array:
        if self._masks is None:
            raise RuntimeError("call reset() before using the environment")
        return self._masks


class SingleSeatEnv(_Seated, gymnasium.Env):
    """`cross_env:CrossDominoes-v0`. It takes the arguments of `cross_env.env`, `opponent` and `partner`."""

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self._set_up(1, **options)
        modes = self.metadata["render_modes"]
        self.render_mode = None if render_mode is None else one_of("render_mode", render_mode, modes)
        self.observation_space, self.action_space = self._spaces()

    @property
    def game(self) -> Game:
        """The present hand, hidden tiles too. Read it freely, but move with `step`."""
        return Game._of(self._seated.games)

    def action_masks(self) -> Array:
        """(actions,) int8, with 1 for each legal action."""
        return self._last_masks()[0].copy()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """`options["deal"]` sets the deal, and `options["seat"]` the learner's seat."""
        seed = None if seed is None else seed_or_random(seed)
        deal, seat = set_deal(options), (options or {}).get("seat")
        self._seated.reset(seed, deal, None if seat is None else whole_number("seat", seat, 0, self.rules.players - 1))
        super().reset(seed=seed)
        return self._show()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """The learner's move and the replies. The observation is (size,) float32, or a prompt."""
        if not self._last_masks().any():
            raise RuntimeError("the episode is over; call reset()")
        rewards, ended = self._seated.step([self._read(0, action)])
        observation, info = self._show()
        return observation, float(rewards[0]), bool(ended[0]), False, info

    def _show(self) -> tuple[Array, dict[str, Any]]:
        observations, masks = self._observe([self.action_space])
        return observations[0], {"action_mask": masks[0], "seat": int(self._seated.seats[0])}

    def render(self) -> Any:
        """The table as the learner sees it."""
        if self.render_mode is None:
            return None
        view = self.game.view(int(self._seated.seats[0]))
        return str(view) if self.render_mode == "ansi" else np.array(draw_scene(view._scene()).to_image())


class SingleSeatVectorEnv(_Seated, VectorEnv):
    """What `gymnasium.make_vec` returns. No mask is ever all zero.

    A finished game restarts in the same step. With `autoreset_mode="NextStep"` it shows its last position, whose mask
    allows `pass` alone, and restarts at the next step, which ignores its action.
    """

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        **options: Any,
    ) -> None:
        self.metadata = self.metadata | {"autoreset_mode": _autoreset_mode(autoreset_mode)}
        self._same_step = self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
        if render_mode is not None:
            raise ValueError("the vector environment does not render; use gymnasium.make for that")
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        self._set_up(self.num_envs, **options)
        self.single_observation_space, self.single_action_space = self._spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def action_masks(self) -> Array:
        """(num_envs, actions) int8, with 1 for each legal action."""
        return self._last_masks().copy()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """Deal every game. Observations are (num_envs, size) float32; the info has `action_mask` and `seat`."""
        if refused := {"deal", "seat", "reset_mask"} & set(options or ()):
            raise ValueError(f"the vector environment deals all its games afresh, so it takes no {min(refused)!r}")
        seed = None if seed is None else seed_or_random(seed)
        self._seated.reset(seed)
        super().reset(seed=seed)
        return self._show()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """The learner's move and the replies in each game. Actions, rewards and flags are (num_envs,)."""
        waiting = np.flatnonzero(self._seated.finished)
        rewards, ended = self._seated.step(self._read_replies(actions) if self._is_text else actions)
        if len(waiting):
            self._seated.restart(waiting)
        endings = self._restart(ended) if self._same_step and ended.any() else {}
        observations, info = self._show()
        return observations, rewards, ended, np.zeros_like(ended), info | endings

    def _show(self) -> tuple[Array, dict[str, Any]]:
        observations, masks = self._observe(self.action_space)
        if not self._same_step:
            masks[self._seated.finished, -1] = self._last_masks()[self._seated.finished, -1] = 1
        return observations, self._info(masks, np.ones(self.num_envs, np.bool_))

    def _read_replies(self, replies: Any) -> list[int]:
        if not isinstance(replies, list | tuple | np.ndarray) or len(replies) != self.num_envs:
            raise ValueError(f"actions must be a list of {self.num_envs} replies, not {quote(replies)}")
        return [self._read(row, reply) for row, reply in enumerate(replies)]

    def _info(self, masks: Array, rows: Array) -> dict[str, Any]:
        """In Gymnasium's form, where `_key` marks the rows that have `key`."""
        seats = self._seated.seats * rows
        return {"action_mask": masks, "_action_mask": rows.copy(), "seat": seats, "_seat": rows.copy()}

    def _restart(self, ended: Array) -> dict[str, Any]:
        """Begin new episodes, and return the info that describes the old ones."""
        rows = np.flatnonzero(ended)
        final_observations = np.full(self.num_envs, None)
        final_observations[rows] = np.fromiter(self._seen(rows)[0], object, len(rows))
        final_info = self._info(np.zeros_like(self._last_masks()), ended)
        self._seated.restart(rows)
        return {
            "final_obs": final_observations,
            "_final_obs": ended.copy(),
            "final_info": final_info,
            "_final_info": ended.copy(),
        }
