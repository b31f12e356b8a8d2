"""Playing games with the current policy."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import nn

from cross_env.agents.player import Player
from cross_env.learn.algorithm.actor_critic import ActorCritic
from cross_env.learn.algorithm.advantages import lambda_returns, normalised
from cross_env.learn.algorithm.minibatches import Samples
from cross_env.learn.algorithm.showdowns import STEPS_BETWEEN_SHOWDOWNS, showdown
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.models.accelerator import start_download, upload
from cross_env.learn.models.policies import Policy
from cross_env.learn.models.rows import Rows, join_rows
from cross_env.learn.settings.rewards import Shaping, Transitions, shaped
from cross_env.util.arrays import Array

Opponents = Sequence[tuple[Player, Array]]  # each with the games in which it plays every side but the learner's


def decide(policy: Policy, module: nn.Module, inputs: object) -> Rows:
    """Sample a column of logits for each decision, or -1 where the network's output is not finite."""
    logits, value, _ = policy.forward(module, inputs)
    gumbel_noise = -(-torch.rand_like(logits).clamp(min=1e-20).log()).log()
    column = (logits + gumbel_noise).argmax(1)
    log_prob = logits.log_softmax(1).gather(1, column[:, None])[:, 0]
    column = torch.where((log_prob + value).isfinite(), column, -1)
    return {"column": column, "log_prob": log_prob, "logits": logits, "value": value}


def chosen_actions(policy: Policy, inputs: object, columns: Array) -> Array:
    if (columns < 0).any():
        raise FloatingPointError("the network's output is NaN or infinite")
    return policy.actions(inputs, columns)


class Rollout:
    """`steps` decisions in each game of an env. With `by_action`, it keeps all that a user's loss may read."""

    def __init__(
        self, env: TrainingEnv, networks: ActorCritic, steps: int, opponents: Opponents, by_action: bool
    ) -> None:
        self._env, self._networks, self._opponents, self._by_action = env, networks, opponents, by_action
        games = len(env.games)
        self._seats = np.empty((steps + 1, games), np.int64)
        self._own, self._asked = np.ones((2, steps + 1, games), np.bool_)  # the learner's turns; where it was run
        self._actions, self._done = np.empty((steps, games), np.int64), np.empty((steps, games), np.bool_)
        self._rewards = np.empty((steps, games, env.rules.players), np.float32)
        self._decisions: list[Rows] = []
        self._values: list[torch.Tensor] = []
        self._showdowns: list[Rows] = []

    def play(self, shaping: Shaping | None) -> Iterator[None]:
        """It yields whenever it would wait for a GPU, so that another env's games can be stepped meanwhile."""
        env, rows, sides, observations = self._env, self._env.games.rows, self._env.rules.sides, []
        for time in range(len(self._seats)):
            self._seats[time] = env.games.turn[rows]
            others_turn = self._seats[time] % sides != rows % sides
            for _, games in self._opponents:
                self._own[time] &= ~(games & others_turn)
            if shaping:
                observations.append(env.games.observe(env.encoding, rows)[0])
            if env.belief and time % STEPS_BETWEEN_SHOWDOWNS == 0 and time < len(self._actions):
                self._showdowns.append(showdown(env, np.where(self._own[time], self._seats[time], rows % sides)))
            # A replayed network is run on the opponents' turns too, to keep its shapes.
            self._asked[time] = self._own[time] | env.replay.enabled
            if self._asked[time].any():
                yield from self._ask_network(time, rows[self._asked[time]])
            if time < len(self._actions):  # the last pass only values the position
                for opponent, games in self._opponents:
                    if (theirs := games & others_turn).any():
                        self._actions[time, theirs] = opponent.choose(env.games, rows[theirs])
                self._rewards[time], self._done[time] = env.step(self._actions[time])
        if shaping:
            self._shape(shaping, np.array(observations))

    def _ask_network(self, time: int, rows: Array) -> Iterator[None]:
        env, policy = self._env, self._env.policy
        observations, masks = env.games.observe(env.encoding, rows)
        kept = {"inputs": policy.inputs(self._networks.actor, observations, masks)}
        if (critic := self._networks.critic) is not None:
            kept["critic_inputs"] = env.critic_policy.inputs(critic, *env.games.observe(env.full_encoding, rows))
        decided = env.replay("decide", self._decide, kept)
        columns = start_download(decided["column"])
        yield
        actions = chosen_actions(policy, kept["inputs"], columns())
        self._values.append(decided["value"])
        if time == len(self._actions):
            return
        self._actions[time, rows] = actions
        kept["batch"] = {"action": decided["column"], "old_log_prob": decided["log_prob"]}
        if self._by_action:
            state = env.games.observe(env.full_encoding, rows)[0]
            arrays = {"observation": observations, "action_mask": masks != 0, "action": actions, "state": state}
            kept["by_action"] = {name: upload(array, policy.device) for name, array in arrays.items()}
            kept["by_action"]["old_logits"] = policy.by_action(kept["inputs"], decided["logits"])
        self._decisions.append(kept)

    def _decide(self, rows: Rows) -> Rows:
        env, networks = self._env, self._networks
        with torch.no_grad(), env.precision():
            decided = decide(env.policy, networks.actor, rows["inputs"])
            if networks.critic is not None:
                decided["value"] = env.critic_policy.forward(networks.critic, rows["critic_inputs"]).value
        return decided

    def _shape(self, shaping: Shaping, seen: Array) -> None:
        seats = self._seats
        arrays = seen[:-1], seats[:-1], self._actions, seen[1:], seats[1:], self._rewards, self._done
        flat = [array.reshape(-1, *array.shape[2:]).copy() for array in arrays]
        transitions = Transitions._make([*flat, dict(self._env.encoding.slices), self._env.rules])
        self._rewards = shaped(shaping, transitions).reshape(self._rewards.shape)

    def samples(self, gae_lambda: float) -> Samples | None:
        """None if the rollout is too short to say what any of the learner's decisions led to."""
        if not self._decisions:
            return None
        values, asked = np.full(self._seats.shape, np.nan, np.float32), self._asked[:-1]
        values[self._asked] = torch.cat(self._values).cpu().numpy()
        returns = lambda_returns(self._seats, values, self._rewards, self._done, gae_lambda)[asked]
        # Of the last round, only moves that end the hand or keep the turn have a return: too biased a few to use.
        self._own[-min(self._env.rules.players, len(self._done) // 2 + 1) :] = False
        usable = np.flatnonzero(self._own[:-1][asked] & ~np.isnan(returns))
        if not len(usable):
            return None
        rows, self._decisions = join_rows(self._decisions), []
        targets = {"returns": returns, "advantage": normalised(returns - values[:-1][asked], usable)}
        rows["batch"] |= {name: upload(array, self._env.policy.device) for name, array in targets.items()}
        return Samples(rows, usable, join_rows(self._showdowns) if self._showdowns else None)
