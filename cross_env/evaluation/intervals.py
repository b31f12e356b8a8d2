"""95% intervals for a mean over deals, or over a few training seeds.

The textbook interval collapses when few deals are played or nearly all end alike. So those over deals add a
pseudo-count of deals that ended otherwise, as Agresti and Coull did for proportions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import inf, sqrt
from statistics import NormalDist

import numpy as np

from cross_env.util.arrays import Array

Interval = tuple[float, float]

Z95 = NormalDist().inv_cdf(0.975)
_PSEUDO_COUNT = Z95**2


@dataclass(frozen=True)
class Tally:
    """Enough of a sample for its mean and spread. Tallies add up, so no sample need be kept."""

    count: float = 0
    total: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, values: Array) -> "Tally":
        values = values.astype(float)
        return cls(values.size, float(values.sum()), float((values**2).sum()))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def squared_deviations(self) -> float:
        """The sum of squared distances from the mean."""
        return max(self.squares - self.total * self.mean, 0.0)


def bounded_interval(deals: Tally, low: float = 0.0, high: float = 1.0) -> Interval:
    """For values from `low` to `high`, such as shares of a win. Half the added deals lie at each bound."""
    half = _PSEUDO_COUNT / 2
    padded = deals + Tally(_PSEUDO_COUNT, half * (low + high), half * (low**2 + high**2))
    # Dividing by two fewer than the count is what keeps coverage at 95% below ten deals.
    margin = Z95 * sqrt(padded.squared_deviations / (padded.count - 2) / padded.count)
    return max(padded.mean - margin, low), min(padded.mean + margin, high)


def points_interval(deals: Tally, hands: Tally) -> Interval:
    """For points, which have no useful bounds. An added deal misses the mean by a typical hand's points."""
    padding = _PSEUDO_COUNT * hands.squares / hands.count
    variance = (deals.squared_deviations + padding) / (deals.count - 1 + _PSEUDO_COUNT)
    margin = Z95 * sqrt(variance / deals.count)
    return deals.mean - margin, deals.mean + margin


def mean_and_error(values: Array, low: float = 0.0) -> tuple[float, float]:
    """The mean, and the distance from it to the farther end of its 95% interval."""
    tally = Tally.of(values)
    return tally.mean, max(abs(end - tally.mean) for end in bounded_interval(tally, low))


def t_interval(values: Sequence[float], low: float = -inf, high: float = inf) -> Interval | None:
    """Student's interval for the mean of independent runs. One run alone gives none."""
    if len(values) < 2:
        return None
    mean, margin = float(np.mean(values)), _t95(len(values) - 1) * float(np.std(values, ddof=1)) / sqrt(len(values))
    return max(mean - margin, low), min(mean + margin, high)


@cache
def _t95(degrees: int) -> float:
    """As an angle, with t = sqrt(degrees) * tan(angle), the density is a power of the cosine."""
    edges = np.linspace(0, np.pi / 2, 20_001)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (degrees - 1))
    return sqrt(degrees) * float(np.tan(np.interp(0.95 * mass[-1], mass, edges[1:])))
