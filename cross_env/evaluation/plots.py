"""Pictures of results. They use no pyplot, so they need no display and leave the user's figures alone."""

import io
import textwrap
import warnings
from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from cross_env.evaluation.labels import public_labels
from cross_env.evaluation.matches import Result
from cross_env.evaluation.output import cross_play_gap, printable
from cross_env.evaluation.over_seeds import Estimate, is_rate
from cross_env.evaluation.partners import CrossPlay
from cross_env.evaluation.ratings import expected_win_rate
from cross_env.evaluation.round_robin import Tournament
from cross_env.rules.variants import make_rules

_INK, _GUIDE = "#1f5fa8", "#777777"
_LONGEST_LABEL, _WIDE_LABEL = 40, 80
_MOST_MARKERS, _MOST_CELLS = 30, 12


def _label(name: str, longest: int = _LONGEST_LABEL) -> str:
    """A user's name, cut to the end that tells paths apart. Dollar signs would start a formula."""
    name = printable(name)
    return (name if len(name) <= longest else "…" + name[1 - longest :]).replace("$", r"\$")


def _canvas(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7.5, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6")
    axes.set_axisbelow(True)
    return figure, axes


def _encode(figure: Figure, file_format: str) -> bytes:
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "same"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format=file_format, dpi=130, metadata={"Date": None} if file_format == "svg" else None)
    return file.getvalue()


def strength_plot(run: str, curve: Mapping[int, Sequence[Result]], file_format: str) -> bytes:
    """Win rate against training steps, one line an opponent."""
    rules = make_rules(**curve[min(curve)][0].rules)
    labels = public_labels([run, *(result.opponent for result in curve[min(curve)])])
    figure, axes = _canvas(4.2)
    for results in zip(*curve.values(), strict=True):
        rates, (low, high) = [result.win_rate for result in results], np.array([result.ci95 for result in results]).T
        opponent = _label(labels[results[0].opponent])
        (line,) = axes.plot(list(curve), rates, marker="o", ms=4, label=f"against {opponent}")
        axes.fill_between(list(curve), low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.axhline(1 / rules.sides, color=_GUIDE, linestyle="--", linewidth=1, label="even share")
    axes.set(title=f"{_label(labels[run])} at {rules}", xlabel="training steps", ylabel="win rate, with 95% interval")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return _encode(figure, file_format)


def sweep_plot(
    curves: Mapping[str, Mapping[float, Estimate]],
    metric: str,
    seeds: int,
    lines: Mapping[str, float],
    file_format: str,
) -> bytes:
    """A metric against training steps, one curve a setting, beside labelled horizontal lines."""
    columns = 2 if max(map(len, curves), default=0) <= _LONGEST_LABEL else 1
    figure, axes = _canvas(4 + 0.22 * -(-len(curves) // columns))
    for index, (name, curve) in enumerate(curves.items()):
        colour, dashes = f"C{index % 10}", ("-", "--", ":", "-.")[index // 10 % 4]
        marker = "o" if len(curve) <= _MOST_MARKERS else None
        means = [point.mean for point in curve.values()]
        axes.plot(list(curve), means, color=colour, ls=dashes, marker=marker, ms=3, label=_label(name, _WIDE_LABEL))
        if curve and seeds > 1:
            low, high = np.array([point.ci95 for point in curve.values()]).T
            axes.fill_between(list(curve), low, high, color=colour, alpha=0.15, linewidth=0)
    for name, height in lines.items():
        axes.axhline(height, color=_GUIDE, linestyle="--", linewidth=1)
        place = axes.get_yaxis_transform()
        axes.annotate(_label(name), (0.99, height), (0, 3), place, "offset points", ha="right", color=_GUIDE)
    title = f"mean of {seeds} seeds, with 95% interval" if seeds > 1 else "one seed"
    ylabel = _label(metric.replace("win_rate_", "win rate against ").replace("_", " "))
    axes.set(title=title, xlabel="training steps", ylabel=ylabel, xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    if is_rate(metric):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=columns, frameon=False)
    return _encode(figure, file_format)


def ratings_plot(tournament: Tournament, labels: Mapping[str, str]) -> bytes:
    standings = tournament.standings[::-1]
    figure, axes = _canvas(1 + 0.4 * len(standings))
    places = range(len(standings))
    axes.hlines(places, *np.array([standing.ci95 for standing in standings]).T, color=_INK, linewidth=2)
    axes.plot([standing.elo for standing in standings], places, "o", color=_INK, ms=5)
    axes.set_yticks(places, [_label(labels[standing.agent]) for standing in standings])
    axes.set(xlabel="Elo rating, with 95% interval", ylim=(-0.5, len(standings) - 0.5))
    return _encode(figure, "svg")


def fit_plot(tournament: Tournament) -> bytes:
    """Each pairing's win rate beside the one that the ratings predict."""
    elo = {standing.agent: standing.elo for standing in tournament.standings}
    cells = [(standing.elo, result) for standing in tournament.standings for result in standing.results]
    leads = np.array([own - elo[result.opponent] for own, result in cells])
    reach = np.linspace(-1, 1, 101) * (1.1 * leads.max() + 10)
    figure, axes = _canvas(3.6)
    predicted = expected_win_rate(reach, make_rules(**tournament.rules).sides)
    axes.plot(reach, predicted, color=_GUIDE, linewidth=1, label="predicted by the ratings")
    axes.vlines(leads, *np.array([result.ci95 for _, result in cells]).T, color=_INK)
    axes.plot(leads, [result.win_rate for _, result in cells], "o", color=_INK, ms=4, label="measured")
    axes.set(xlabel="rating less the opponent's", ylabel="win rate, with 95% interval")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return _encode(figure, "svg")


def cross_play_plot(table: CrossPlay, file_format: str) -> bytes:
    """A heat map of each pair's win rate."""
    first, rates, size = table.results[0][0], np.array(table.win_rates), len(table.agents)
    labels = public_labels([*table.agents, first.opponent])
    names = [_label(labels[agent]) for agent in table.agents]
    figure, axes = _canvas(min(3.2 + 0.5 * size, 7.5))
    image = axes.imshow(rates, cmap="Blues")
    for (row, column), rate in np.ndenumerate(rates if size <= _MOST_CELLS else []):
        error = max(abs(end - rate) for end in table.results[row][column].ci95)
        ink = "white" if rate > rates.min() + 0.6 * np.ptp(rates) else "black"
        text = f"{100 * rate:.1f}\n±{100 * error:.1f}"
        axes.text(column, row, text, ha="center", va="center", color=ink, size=min(70 / size, 10))
    axes.set_xticks(range(size), names, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(size), names)
    axes.set(xlabel="partner", ylabel="agent")
    axes.grid(False)
    against = f"win rate against {_label(labels[first.opponent])}"
    figure.colorbar(image, format=PercentFormatter(1), label=against)
    title = textwrap.fill(f"Partners at {make_rules(**first.rules)}", 80)
    figure.suptitle(f"{title}\n{cross_play_gap(table)} Intervals are 95%.", size=10)
    return _encode(figure, file_format)
