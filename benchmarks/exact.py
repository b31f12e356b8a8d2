"""Exact exploitability: beside OpenSpiel's `nash_conv`, and at the largest sizes. Each runs in a new process."""

import time
from typing import Any

from scaling import peak_megabytes

import cross_env


def best_response(agent: str, options: dict[str, Any]) -> tuple[float, float, float]:
    """Its win rate, the seconds and the peak memory."""
    cross_env.exploit("random", method="exact", variant="block", max_pip=2)  # loads the compiled code
    loaded, start = cross_env.load_agent(agent), time.perf_counter()
    result = cross_env.exploit(loaded, method="exact", progress=False, **options)
    return result.win_rate, time.perf_counter() - start, peak_megabytes()


def beside_openspiel(agent: str, options: dict[str, Any]) -> tuple[float, float, float, float]:
    """The win rate and the seconds: ours, then by `nash_conv`."""
    import pyspiel
    from open_spiel.python.algorithms.exploitability import nash_conv

    from cross_env.integrations.openspiel import AgentPolicy

    ours, game = best_response(agent, options), pyspiel.load_game("python_cross_dominoes", options)
    start = time.perf_counter()
    gain = nash_conv(game, AgentPolicy(game, cross_env.load_agent(agent)))
    return *ours[:2], 0.5 + gain / 4, time.perf_counter() - start
