"""Experience: playing games with the present policy, and making a batch to learn from."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from cross_env.agents.demonstrations import Choices
from cross_env.agents.player import Player
from cross_env.envs.own_reward import call_for_rewards
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.devices import CudaGraphs, map_fields, start_download, upload
from cross_env.learn.models.policies import Decisions
from cross_env.learn.settings.rewards import Shaping, Transitions
from cross_env.networks.universal import ILLEGAL
from cross_env.util.arrays import Array

Others = Sequence[tuple[Player, Array]]  # each with the seats that it plays, (games, players)

_STEPS_BETWEEN_BELIEF_TARGETS = 5  # the hands change little from one move to the next
_SIZE_BITS = 4  # replayed minibatches are rounded up to this many, so that there are few shapes to record


class Batch(NamedTuple):
    """A row for each decision. docs/research.md describes the fields that a user's loss may read."""

    inputs: Any  # what the network takes, from `Policy.inputs`
    column: Tensor  # of the move among the network's logits, which may be those of the legal moves alone
    old_log_prob: Tensor
    returns: Any = None
    advantage: Any = None
    critic_inputs: Any = None
    # Kept only for imitation, or for a user's loss:
    observation: Any = None
    action_mask: Any = None
    action: Any = None
    old_logits: Any = None
    state: Any = None
    # Filled in by the objective:
    logits: Any = None
    value: Any = None
    outputs: Any = None
    loss: Any = None


class BeliefTargets(NamedTuple):
    """A seat's view, beside the hands that it could not see."""

    observation: Tensor
    action_mask: Tensor
    hands: Tensor


class Experience(NamedTuple):
    env: TrainingEnv
    batch: Batch
    usable: Array  # the rows to learn from
    targets: BeliefTargets | None = None

    def minibatches(
        self, count: int, few_shapes: bool, rng: np.random.Generator
    ) -> Iterator[tuple[TrainingEnv, Batch, BeliefTargets | None]]:
        """One epoch, in a new order. All are of one size, for which a few rows come twice."""
        size, device = -(-len(self.usable) // count), self.env.policy.device
        size += -size % 2 ** max(size.bit_length() - _SIZE_BITS, 0) * few_shapes
        rows = upload(self.usable[rng.permutation(count * size) % len(self.usable)], device).view(count, size)
        shown = len(self.targets.hands) if self.targets else 0
        others = upload(rng.permutation(shown + -shown % count) % shown, device).view(count, -1) if shown else rows
        for some, other in zip(rows, others, strict=True):
            yield self.env, _take(self.batch, some), _take(self.targets, other)


class Rollout:
    """`steps` moves in each game of an env: `ask` the network, and then `move` and `ask` for each step.

    A GPU works between the two, so another rollout's games can be stepped meanwhile.
    """

    def __init__(
        self,
        env: TrainingEnv,
        others: Others,
        graphs: CudaGraphs,
        steps: int,
        shaping: Shaping | None,
        for_own_loss: bool,
        rng: np.random.Generator,
    ) -> None:
        self._env, self._others, self._graphs = env, others, graphs
        self._shaping, self._for_own_loss, self._time, games = shaping, for_own_loss, 0, len(env.games)
        self._seats = np.empty((steps + 1, games), np.int64)
        self._own, self._asked = np.ones((2, steps + 1, games), np.bool_)  # the learner's turns; where it was run
        self._actions, self._done = np.empty((steps, games), np.int64), np.empty((steps, games), np.bool_)
        self._rewards = np.empty((steps, games, env.rules.players), np.float32)
        self._chance = rng.random((steps + 1, games), np.float32)
        self._batches: list[Batch] = []
        self._values: list[Tensor] = []
        self._targets: list[BeliefTargets] = []
        self._seen: list[Array] = []  # for shaping
        self._columns: Callable[[], Array]

    def ask(self) -> None:
        env, time, policy, rows = self._env, self._time, self._env.policy, self._env.games.rows
        last = time == len(self._actions)  # that position is only valued
        self._seats[time] = env.games.turn
        for _, seats in self._others:
            self._own[time] &= ~seats[rows, self._seats[time]]
        if self._shaping:
            self._seen.append(env.games.observe(env.encoding, rows)[0])
        if env.actor.has_belief and time % _STEPS_BETWEEN_BELIEF_TARGETS == 0 and not last:
            self._add_targets(np.where(self._own[time], self._seats[time], rows % env.rules.sides))
        # A replayed network is run on the others' turns too, to keep its shapes.
        self._asked[time] = self._own[time] | self._graphs.enabled
        if not len(rows := rows[self._asked[time]]):
            return
        observations, masks = env.games.observe(env.encoding, rows)
        inputs, critic_inputs = policy.inputs(env.actor, observations, masks), None
        if env.critic is not None:
            critic_inputs = env.critic_policy.inputs(env.critic, *env.games.observe(env.full_encoding, rows))
        decided = self._graphs(_decide, inputs, critic_inputs, upload(self._chance[time, rows], policy.device), of=env)
        self._columns = start_download(decided.column)
        self._values.append(decided.value)
        if last:
            policy.actions(inputs, self._columns())  # which refuses a value that is not finite
            return
        batch = Batch(inputs, decided.column, decided.log_prob, critic_inputs=critic_inputs)
        if self._for_own_loss:
            batch = batch._replace(
                observation=upload(observations, policy.device),
                action_mask=upload(masks != 0, policy.device),
                action=upload(policy.actions(inputs, self._columns()), policy.device),
                old_logits=policy.by_action(inputs, decided.logits),
                state=upload(env.games.observe(env.full_encoding, rows)[0], policy.device),
            )
        self._batches.append(batch)

    def move(self) -> None:
        env, time, rows, actions = self._env, self._time, self._env.games.rows, self._actions[self._time]
        if self._asked[time].any():
            actions[self._asked[time]] = env.policy.actions(self._batches[-1].inputs, self._columns())
        for player, seats in self._others:
            if (theirs := seats[rows, self._seats[time]]).any():
                actions[theirs] = player.choose(env.games, rows[theirs])
        self._rewards[time], self._done[time] = env.step(actions)
        self._time += 1

    def _add_targets(self, seats: Array) -> None:
        env, games = self._env, self._env.games
        observations, masks = games.observe(env.encoding, games.rows, seats)
        hands = games.tiles_in("other_hands", seats).reshape(len(games), -1) != 0
        self._targets.append(BeliefTargets(*(upload(part, env.policy.device) for part in (observations, masks, hands))))

    def experience(self, gae_lambda: float) -> Experience | None:
        """None if the rollout is too short to say what any of the learner's decisions led to."""
        env, seats, rewards, asked = self._env, self._seats, self._rewards, self._asked[:-1]
        if self._shaping:
            seen = np.array(self._seen)
            arrays = seen[:-1], seats[:-1], self._actions, seen[1:], seats[1:], rewards, self._done
            flat = [array.reshape(-1, *array.shape[2:]).copy() for array in arrays]
            moves = Transitions._make([*flat, dict(env.encoding.slices), env.rules])
            rewards = call_for_rewards(self._shaping, moves, "shaping", "moves", moves.rewards.shape)
            rewards = rewards.reshape(self._rewards.shape)
        if not self._batches:
            return None
        values = np.full(seats.shape, np.nan, np.float32)
        values[self._asked] = torch.cat(self._values).cpu().numpy()
        returns = lambda_returns(seats, values, rewards, self._done, gae_lambda)[asked]
        # Of the last round, only moves that end the hand or keep the turn have a return: too biased a few to use.
        self._own[-min(env.rules.players, len(self._done) // 2 + 1) :] = False
        if not len(usable := np.flatnonzero(self._own[:-1][asked] & ~np.isnan(returns))):
            return None
        advantage, device = returns - values[:-1][asked], env.policy.device
        advantage = (advantage - advantage[usable].mean()) / (advantage[usable].std() + 1e-8)
        batch = _join(self._batches)._replace(returns=upload(returns, device), advantage=upload(advantage, device))
        return Experience(env, batch, usable, _join(self._targets) if self._targets else None)


def _decide(env: TrainingEnv, inputs: Any, critic_inputs: Any, chance: Tensor) -> Decisions:
    with torch.no_grad(), env.precision():
        decided = env.policy.decide(env.actor, inputs, chance)
        if env.critic is None:
            return decided
        return decided._replace(value=env.critic_policy.forward(env.critic, critic_inputs).value)


def lambda_returns(seats: Array, values: Array, rewards: Array, done: Array, gae_lambda: float) -> Array:
    """What each decision led to, for the seat that made it: (T, B), NaN where the rollout ends too soon to say.

    `seats` and `values` are (T + 1, B), `rewards` is (T, B, players) and `done` is (T, B). A seat learns from its
    own later values only: another seat's value knows nothing of the hand that this one's move left.
    """
    games = np.arange(rewards.shape[1])
    ahead = np.full(rewards.shape[1:], np.nan, np.float32)
    returns = np.empty_like(values)
    for time in reversed(range(len(values))):
        if time < len(done):
            ahead[done[time]] = 0
            ahead += rewards[time]
        value, outcome = values[time], ahead[games, seats[time]]
        returns[time] = outcome
        ahead[games, seats[time]] = np.where(np.isnan(outcome), value, value + gae_lambda * (outcome - value))
    return returns[:-1]


def demonstrated(choices: Choices, env: TrainingEnv, steps: int, rng: np.random.Generator) -> Experience:
    """Another player's choices in the place of a rollout: as many as `steps` in each of the env's games would give."""
    count = len(env.games) * steps
    drawn = choices.take(rng.choice(len(choices.action), count, replace=count > len(choices.action)))
    logits = np.log(drawn.policy, out=np.full_like(drawn.policy, ILLEGAL), where=drawn.policy > 0)
    arrays = {
        "column": drawn.action,
        "old_log_prob": logits[np.arange(count), drawn.action],
        "returns": drawn.reward * env.reward_scale,
        "advantage": np.zeros_like(drawn.reward),
        "observation": drawn.observation,
        "action_mask": drawn.action_mask != 0,
        "action": drawn.action,
        "old_logits": logits,
    }
    inputs = env.policy.inputs(env.actor, drawn.observation, drawn.action_mask)
    batch = Batch(inputs, **{name: upload(array, env.policy.device) for name, array in arrays.items()})
    return Experience(env, batch, np.arange(count))


def _join(parts: Sequence[Any]) -> Any:
    def join(first: Any, *others: Any) -> Any:
        return torch.cat([first, *others]) if isinstance(first, Tensor) else first.join(others)

    return map_fields(join, *parts)


def _take(batch: Any, rows: Tensor) -> Any:
    return map_fields(lambda field: field.index_select(0, rows), batch)
