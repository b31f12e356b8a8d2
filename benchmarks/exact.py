"""Exact exploitability: beside OpenSpiel's `nash_conv`, and at the largest sizes. Each runs in a new process."""

import time
from typing import Any

from scaling import peak_megabytes

import cross_env


def _ours(agent: str, options: dict[str, Any]) -> tuple[float, float]:
    """The win rate of a best response, and the seconds."""
    cross_env.exploit(agent, method="exact", variant="block", max_pip=2)  # loads the compiled code
    start = time.perf_counter()
    return cross_env.exploit(agent, method="exact", progress=False, **options).win_rate, time.perf_counter() - start


def _openspiels(agent: str, options: dict[str, Any]) -> tuple[float, float]:
    import pyspiel
    from open_spiel.python.algorithms.exploitability import nash_conv

    from cross_env.integrations.openspiel import AgentPolicy

    game, start = pyspiel.load_game("python_cross_dominoes", options), time.perf_counter()
    return 0.5 + nash_conv(game, AgentPolicy(game, cross_env.load_agent(agent))) / 4, time.perf_counter() - start


def agreement(variant: str) -> list[list[float]]:
    options = {"variant": variant, "max_pip": 2}
    return [[tool(agent, options)[0] for tool in (_ours, _openspiels)] for agent in ("random", "heuristic", "expert")]


def beside_openspiel(variant: str, max_pip: int, hand_size: int) -> list[float]:
    options = {"variant": variant, "max_pip": max_pip, "hand_size": hand_size}
    return [*_ours("heuristic", options), *_openspiels("heuristic", options)]


def against_a_network(variant: str, max_pip: int, hand_size: int) -> list[float]:
    return [*_ours("expert-v2", {"variant": variant, "max_pip": max_pip, "hand_size": hand_size}), peak_megabytes()]
