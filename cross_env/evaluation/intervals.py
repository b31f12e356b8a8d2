"""95% intervals for a mean over deals.

The textbook interval collapses when few deals are played or nearly all end alike. Both of these add a pseudo-count of
deals that ended otherwise, as Agresti and Coull did for proportions.
"""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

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
    def scatter(self) -> float:
        """The sum of squared distances from the mean."""
        return max(self.squares - self.total * self.mean, 0.0)


def bounded_interval(deals: Tally, low: float = 0.0, high: float = 1.0) -> Interval:
    """For values from `low` to `high`, such as shares of a win. Half the added deals lie at each bound."""
    half = _PSEUDO_COUNT / 2
    padded = deals + Tally(_PSEUDO_COUNT, half * (low + high), half * (low**2 + high**2))
    # Dividing the scatter by two fewer is what keeps coverage at 95% below ten deals.
    margin = Z95 * sqrt(padded.scatter / (padded.count - 2) / padded.count)
    return max(padded.mean - margin, low), min(padded.mean + margin, high)


def points_interval(deals: Tally, hands: Tally) -> Interval:
    """For points, which have no useful bounds. An added deal misses the mean by a typical hand's points."""
    variance = (deals.scatter + _PSEUDO_COUNT * hands.squares / hands.count) / (deals.count - 1 + _PSEUDO_COUNT)
    margin = Z95 * sqrt(variance / deals.count)
    return deals.mean - margin, deals.mean + margin


def mean_and_error(values: Array, low: float = 0.0, high: float = 1.0) -> tuple[float, float]:
    """The mean, and the distance from it to the farther end of its 95% interval."""
    tally = Tally.of(values)
    return tally.mean, max(abs(end - tally.mean) for end in bounded_interval(tally, low, high))
