"""What the runs of one setting say together. Each seed is one observation, however many hands it played."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from cross_env.evaluation.intervals import Interval, t_interval

Metrics = Sequence[Mapping[str, float]]  # a run's logged rows


class Estimate(NamedTuple):
    mean: float
    ci95: Interval | None

    @classmethod
    def of(cls, values: Sequence[float], is_rate: bool = False) -> "Estimate":
        return cls(fmean(values), t_interval(values, 0, 1) if is_rate else t_interval(values))


@dataclass(frozen=True)
class SettingResult:
    """If any run failed there are no means, since the survivors would flatter the setting."""

    name: str
    settings: dict[str, Any]  # the varied keys
    runs: list[str]  # folders, one a seed
    seeds: list[int]
    opponent: str
    hands: int  # for each seed
    even_share: float
    win_rates: list[float | None]
    failures: list[str]
    metric: str
    win_rate: float | None = None
    ci95: Interval | None = None
    gain: float | None = None  # in win rate over the first setting, seed by seed
    gain_ci95: Interval | None = None
    metric_mean: float | None = None  # of its last value in each run
    metric_ci95: Interval | None = None
    steps: float | None = None
    seconds: float | None = None


def is_rate(metric: str) -> bool:
    return "win_rate" in metric or "exploitability" in metric


def means(
    win_rates: Sequence[Any], first: Sequence[Any] | None, runs: Sequence[Metrics], metric: str
) -> dict[str, Any]:
    """The optional fields of a `SettingResult`. `first` holds the win rates to measure the gain against."""
    found: dict[str, Any] = {}
    found["win_rate"], found["ci95"] = Estimate.of(win_rates, is_rate=True)
    if first is not None and None not in first:
        found["gain"], found["gain_ci95"] = Estimate.of([a - b for a, b in zip(win_rates, first, strict=True)])
    if last := _last_values(runs, metric):
        found["metric_mean"], found["metric_ci95"] = Estimate.of(last, is_rate(metric))
    return found | {name: fmean(last) for name in ("steps", "seconds") if (last := _last_values(runs, name))}


def learning_curve(runs: Sequence[Metrics], metric: str) -> dict[float, Estimate]:
    """By steps, wherever every run logged the metric."""
    logged = _logged(runs, metric)
    shared = [steps for steps in logged[0] if all(steps in run for run in logged)]
    return {steps: Estimate.of([run[steps] for run in logged], is_rate(metric)) for steps in shared}


def _logged(runs: Sequence[Metrics], metric: str) -> list[dict[float, float]]:
    return [dict(sorted((row["steps"], row[metric]) for row in rows if metric in row)) for rows in runs]


def _last_values(runs: Sequence[Metrics], metric: str) -> list[float]:
    logged = _logged(runs, metric)
    return [run[max(run)] for run in logged] if all(logged) else []
