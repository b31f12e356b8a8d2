"""What a search found."""

from dataclasses import dataclass

import numpy as np

from cross_env.util.arrays import Array


@dataclass(frozen=True)
class SearchResult:
    """`values`, `weights` and the rows of `outcomes` are in the order of `moves`."""

    action: int  # the move to make
    moves: Array  # action ids
    # (moves, deals): the side's share of the win. A column is one deal, with NaN for a move that was not tried on it.
    outcomes: Array

    @property
    def values(self) -> Array:
        """The chance of winning after each move, or NaN if it was never tried."""
        return _mean(self.outcomes)

    @property
    def weights(self) -> Array:
        """They add up to 1, and fall off as a normal density does with the standard errors by which `action` leads."""
        chosen = self.moves == self.action
        gaps = self.outcomes[chosen] - self.outcomes
        lead, tried = _mean(gaps), np.isfinite(gaps).sum(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            squared_errors = np.where(lead > 0, lead**2 * tried / _mean((gaps - lead[:, None]) ** 2), 0)
        weights = np.exp(-squared_errors / 2) * (chosen | (tried > 0))
        return weights / weights.sum()


def _mean(rows: Array) -> Array:
    """As `np.nanmean`, which warns of a row with no number."""
    with np.errstate(invalid="ignore"):
        return np.nansum(rows, axis=1) / np.isfinite(rows).sum(axis=1)
