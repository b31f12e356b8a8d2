"""Bradley-Terry ratings on the Elo scale.

An agent of strength `s` that plays one side, against `sides - 1` copies of an agent of strength `t`, wins with the
chance s / (s + (sides - 1) t). A rating is 400 log10(strength), and the ratings average zero.
"""

import numpy as np

from cross_env.util.arrays import Array
from cross_env.util.seeds import generator

RESAMPLES = 2000
_ELO = 400 / np.log(10)
_PSEUDO_COUNT = 0.5  # deals won outright, and as many lost, in each pairing: they keep a clean sweep's rating finite
_NEWTON_STEPS = 100


def expected_win_rate(lead: Array, sides: int) -> Array:
    """For an agent rated `lead` above its opponent."""
    return 1 / (1 + (sides - 1) * np.exp(-lead / _ELO))


def rate(pairs: Array, shares: Array, sides: int, seed: int) -> tuple[Array, Array]:
    """Ratings (agents,) and their 95% bootstrap intervals (agents, 2).

    Args:
        pairs: (pairings, 2), the numbers of an agent and its opponent.
        shares: (pairings, deals), that agent's mean share of the win. Every pairing played the same deals.
    """
    pairings, deals = shares.shape
    ratings = _fit(pairs, (shares.sum(axis=1) + _PSEUDO_COUNT) / (deals + 2 * _PSEUDO_COUNT), sides)

    # The Bayesian bootstrap: a deal gets one random weight for all pairings, since its luck is common to them.
    random, resampled = generator("sample", seed), []
    for _ in range(RESAMPLES):
        weights = random.standard_exponential(deals)
        won, lost = random.standard_gamma(_PSEUDO_COUNT, (2, pairings))
        resampled.append((shares @ weights + won) / (weights.sum() + won + lost))
    low, high = np.quantile(_fit(pairs, np.array(resampled), sides), [0.025, 0.975], axis=0)
    return ratings, np.stack([low, high], axis=1)


def _fit(pairs: Array, win_rates: Array, sides: int) -> Array:
    """The likeliest ratings (..., agents) for win rates (..., pairings), by Newton's method."""
    agents = pairs.max() + 1
    one, other = pairs.T
    leads = np.eye(agents)[one] - np.eye(agents)[other]
    ratings = np.zeros((*win_rates.shape[:-1], agents))
    for _ in range(_NEWTON_STEPS):
        expected = expected_win_rate(ratings @ leads.T, sides)
        links = np.zeros((*ratings.shape, agents))
        links[..., one, other] = expected * (1 - expected)
        links = links + links.swapaxes(-1, -2)
        # Adding 1 everywhere pins the ratings' mean, which the results leave free.
        curvature = links.sum(axis=-1, keepdims=True) * np.eye(agents) - links + 1
        step = np.linalg.solve(curvature, ((win_rates - expected) @ leads)[..., None])[..., 0]
        longest = np.abs(step).max(axis=-1, keepdims=True)
        ratings += _ELO * step / np.maximum(longest, 1)
        if longest.max() < 1e-6:
            break
    return ratings
