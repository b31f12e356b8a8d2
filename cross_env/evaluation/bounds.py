"""What a response to an agent shows about how far it can be exploited."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cross_env.evaluation.matches import Result


@dataclass(frozen=True, kw_only=True)
class Exploitability(Result):
    """How the best response that was found does against an agent, which is the `opponent`."""

    method: str
    response_win_rate: float  # as measured, even where it is below the even share
    assumed_deterministic: bool  # the method needs the agent's policy, and it offers none


def as_bound(result: Result, method: str, assumed_deterministic: bool = False) -> Exploitability:
    """A copy of the agent wins an even share and no points. It stands in for a response that does worse."""
    even, (low, high) = result.even_share, result.ci95
    fields: dict[str, Any] = vars(result) | {"ci95": (max(low, even), max(high, even))}
    if result.win_rate < even:
        fields |= {"win_rate": even, "points": 0.0, "points_ci95": (0.0, 0.0)}
        fields["by_deal"] = None if fields["by_deal"] is None else np.full_like(fields["by_deal"], even)
    fields |= {"method": method, "response_win_rate": result.win_rate, "assumed_deterministic": assumed_deterministic}
    return Exploitability(**fields)
