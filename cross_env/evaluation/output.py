"""Results as the commands give them: text, CSV, or data for JSON."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from cross_env.evaluation.analysis import Analysis, Decision
from cross_env.evaluation.bounds import Exploitability
from cross_env.evaluation.intervals import Interval
from cross_env.evaluation.matches import Result, episodes
from cross_env.evaluation.over_seeds import SettingResult, is_rate
from cross_env.evaluation.partners import CrossPlay
from cross_env.evaluation.round_robin import Tournament
from cross_env.evaluation.sequential import Comparison
from cross_env.rules.variants import Rules, make_rules

_MISTAKES_SHOWN = 5
_MOVES_IN_A_ROW = 4


def checkpoints_data(curve: Mapping[int, Sequence[Result]]) -> list[dict[str, Any]]:
    return [{"steps": steps, **asdict(result)} for steps, results in curve.items() for result in results]


def analysis_data(analysis: Analysis) -> dict[str, Any]:
    def listed(decisions: list[Decision]) -> list[dict[str, Any]]:
        return [asdict(one) | {"chances": [chance._asdict() for chance in one.chances]} for one in decisions]

    return asdict(analysis) | {"decisions": listed(analysis.decisions), "mistakes": listed(analysis.mistakes)}


def printable(text: str) -> str:
    """A user's text on one line, with control characters spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def span(interval: Interval, style: str) -> str:
    return f"{interval[0]:{style}} to {interval[1]:{style}}"


def _columns(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> str:
    """Columns are aligned to the right, except those in `left`."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    formats = [f"{'<' if column in left else '>'}{width}" for column, width in enumerate(widths)]
    return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in cells)


def _result_headings(rules: Rules) -> list[str]:
    points = "points/match" if rules.match else "points/hand"
    return ["opponent", episodes(rules), "win rate", "95% interval", "even share", points, "95% interval"]


def _result_cells(result: Result) -> list[str]:
    wins = [f"{result.win_rate:.1%}", span(result.ci95, ".1%"), f"{result.even_share:.1%}"]
    opponent = result.opponent + (f" (sampling at {hot:g})" if (hot := result.opponent_temperature) else "")
    return [opponent, f"{result.hands:,}", *wins, f"{result.points:+z.2f}", span(result.points_ci95, "+z.2f")]


def _title(agent: str, result: Result) -> str:
    partner = "" if result.partner is None else f" with {result.partner}"
    moves = f", sampling its moves at temperature {result.temperature:g}" if result.sampled else ""
    moves = ", playing its best moves" if result.temperature == 0 else moves
    return printable(f"{agent}{partner} at {make_rules(**result.rules)}{moves}") + "\n\n"


def _versions(played: Iterable[Result | Comparison | Analysis]) -> str:
    versions = {name: version for one in played for name, version in one.versions.items()}
    return f"\n\nVersions: {', '.join(versions.values())}." if versions else ""


def results_text(agent: str, results: Sequence[Result]) -> str:
    rules = make_rules(**results[0].rules)
    return (
        _title(agent, results[0])
        + _columns([_result_headings(rules), *map(_result_cells, results)])
        + "".join(map(_illegal_moves, results))
        + _versions(results)
    )


def _illegal_moves(result: Result | Comparison) -> str:
    if not (result.illegal_moves or result.opponent_illegal_moves):
        return ""
    opponent = printable(result.opponent)
    return f"\nIllegal moves: {result.illegal_moves:,} by the agent, {result.opponent_illegal_moves:,} by {opponent}."


def exploitability_text(result: Exploitability) -> str:
    victim, rules = printable(result.opponent), make_rules(**result.rules)
    if result.method == "exact":
        lines = [
            f"A best response to {victim} wins exactly {result.win_rate:.4%} of the hands of {rules}, "
            f"and {result.points:+z.3f} points a hand. An agent that cannot be beaten gives 50%."
        ]
    else:
        lines = [
            results_text("the best response", [result]),
            f"\nThis is a lower bound on how far {victim} can be exploited, by the method {result.method}.",
        ]
    if (found := result.response_win_rate) < result.win_rate:
        lines += [f"It is that of a copy of the agent, since the response that was found won only {found:.1%}."]
    if result.opponent_temperature:
        lines += [f"The agent sampled its moves at temperature {result.opponent_temperature:g}."]
    if result.assumed_deterministic:
        lines += [f"{victim} has no method policy(view), so it was taken to be deterministic."]
    return "\n".join(lines) + (_versions([result]) if result.method == "exact" else "")


def checkpoints_text(run: str, curve: Mapping[int, Sequence[Result]]) -> str:
    first = curve[min(curve)][0]
    rows = [[f"{steps:,}", *_result_cells(result)] for steps, results in curve.items() for result in results]
    return (
        _title(run, first)
        + _columns([["steps", *_result_headings(make_rules(**first.rules))], *rows], left=[1])
        + _versions(curve[min(curve)])
    )


def tournament_title(tournament: Tournament) -> str:
    rules, result = make_rules(**tournament.rules), tournament.standings[0].results[0]
    return f"{rules}; {result.hands:,} {episodes(rules)} a pairing; seed {tournament.seed}"


def cross_table_caption(tournament: Tournament) -> str:
    results = tournament.standings[0].results
    even_share = f"The even share is {results[0].even_share:.1%}."
    illegal = [sum(result.illegal_moves for result in standing.results) for standing in tournament.standings]
    forfeits = f" Illegal moves, by row: {', '.join(map(str, illegal))}." * any(illegal)
    return f"Each row's win rate against the agent of each column. {even_share}{forfeits}{_versions(results)}"


def tournament_text(tournament: Tournament) -> str:
    places = [str(place + 1) for place in range(len(tournament.standings))]
    rows = [["", "agent", "Elo", "95% interval", *places]]
    for place, standing in enumerate(tournament.standings):
        rates = [f"{result.win_rate:.1%}" for result in standing.results]
        rates.insert(place, "-")
        rows.append([places[place], standing.agent, f"{standing.elo:+z.0f}", span(standing.ci95, "+z.0f"), *rates])
    return "\n\n".join([tournament_title(tournament), _columns(rows, left=[1]), cross_table_caption(tournament)])


def cross_play_gap(table: CrossPlay) -> str:
    return (
        f"With itself {table.self_play:.1%}, with another {table.cross_play:.1%}: "
        f"a gap of {table.gap:+z.1%} ({span(table.gap_ci95, '+z.1%')})."
    )


def cross_play_text(table: CrossPlay) -> str:
    first, results = table.results[0][0], [result for row in table.results for result in row]
    rules = make_rules(**first.rules)
    rows = [["", "agent", *(f"with {place + 1}" for place in range(len(table.agents)))]]
    for place, (agent, row) in enumerate(zip(table.agents, table.results, strict=True), start=1):
        rows.append([str(place), agent, *(f"{one.win_rate:.1%} ({span(one.ci95, '.1%')})" for one in row)])
    title = f"Partners against {printable(first.opponent)} at {rules}; {first.hands:,} {episodes(rules)} a pair"
    illegal = sum(result.illegal_moves + result.opponent_illegal_moves for result in results)
    ending = f"{cross_play_gap(table)} Intervals are 95%." + f" Illegal moves: {illegal:,}." * bool(illegal)
    return "\n\n".join([title, _columns(rows, left=[1]), ending]) + _versions(results)


def comparison_text(comparison: Comparison) -> str:
    rules = make_rules(**comparison.rules)
    agent, opponent = printable(comparison.agent), printable(comparison.opponent)
    margin = f"{100 * comparison.margin:g}%"
    verdict = {
        "level": f"{agent} and {opponent} are level: neither has an edge of {margin}",
        "undecided": f"undecided between {agent} and {opponent}: raise --max-hands or --margin",
    }.get(comparison.verdict, f"{agent} is {comparison.verdict} than {opponent}")
    return (
        f"{verdict}\nedge {comparison.edge:+z.1%} after {comparison.hands:,} {episodes(rules)} of {rules}; "
        f"the test errs at most {100 * comparison.error:g}% of the time"
        f"{_illegal_moves(comparison)}{_versions([comparison])}"
    )


def _estimate_cells(mean: float | None, interval: Interval | None, style: str) -> list[str]:
    return ["-" if mean is None else format(mean, style), "-" if interval is None else span(interval, style)]


def sweep_text(results: Sequence[SettingResult], with_metric: bool) -> str:
    first, interval = results[0], "95% interval"
    rows = [["setting", "win rate", interval, "gain", interval, "steps", "seconds"]]
    rows[0] += [f"last {first.metric}", interval] * with_metric
    for one in results:
        wins = ["failed", "-"] if one.failures else _estimate_cells(one.win_rate, one.ci95, ".1%")
        costs = ["-" if cost is None else f"{cost:,.0f}" for cost in (one.steps, one.seconds)]
        metric = _estimate_cells(one.metric_mean, one.metric_ci95, ".1%" if is_rate(one.metric) else ".4g")
        gain = _estimate_cells(one.gain, one.gain_ci95, "+z.1%")
        rows.append([one.name, *wins, *gain, *costs, *metric * with_metric])
    seeds = f"means over {len(first.seeds)} seeds" if len(first.seeds) > 1 else "one seed, so no intervals"
    return f"against {printable(first.opponent)} on fresh deals, playing the best moves; {seeds}\n\n" + _columns(rows)


def value_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def sweep_csv(results: Sequence[SettingResult]) -> str:
    def row(one: SettingResult) -> dict[str, object]:
        cells: dict[str, object] = {"opponent": one.opponent, "hands": one.hands, "even_share": one.even_share}
        for name, mean, interval in (
            ("win_rate", one.win_rate, one.ci95),
            ("gain", one.gain, one.gain_ci95),
            (f"last_{one.metric}", one.metric_mean, one.metric_ci95),
        ):
            low, high = interval or (None, None)
            cells |= {name: mean, f"{name}_low": low, f"{name}_high": high}
        cells |= {"mean_steps": one.steps, "mean_seconds": one.seconds}
        return cells | {f"win_rate_seed_{seed}": rate for seed, rate in zip(one.seeds, one.win_rates, strict=True)}

    keys = list(dict.fromkeys(key for one in results for key in one.settings))
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["setting", *keys, *row(results[0])])
    for one in results:
        figures = (round(cell, 8) if isinstance(cell, float) else cell for cell in row(one).values())
        writer.writerow([one.name, *(value_text(one.settings.get(key, "")) for key in keys), *figures])
    return text.getvalue()


def _decision_rows(decision: Decision) -> list[list[str]]:
    cells = [f"{move} {chance:6.1%} ±{100 * error:.1f}" for move, chance, error in decision.chances]
    cells += [""] * (-len(cells) % _MOVES_IN_A_ROW)
    place = [str(decision.hand), str(decision.turn), str(decision.seat), decision.played]
    return [
        [*([""] * len(place) if start else place), *cells[start : start + _MOVES_IN_A_ROW]]
        for start in range(0, len(cells), _MOVES_IN_A_ROW)
    ]


def analysis_text(analysis: Analysis) -> str:
    if not analysis.decisions:
        return "There is nothing to analyse: no move was a choice."
    title = (
        f"Chances of winning the {'match' if analysis.match else 'hand'}, with 95% errors, from each mover's view: "
        f"{analysis.deals:,} likely deals played out by {printable(analysis.agent)}."
    )
    headings = ["hand", "turn", "seat", "played", "moves, best first", *[""] * (_MOVES_IN_A_ROW - 1)]
    rows = [row for decision in analysis.decisions for row in _decision_rows(decision)]
    mistakes = [
        f"  {printable(f'{mistake.record}, ') if mistake.record else ''}"
        f"hand {mistake.hand}, turn {mistake.turn}: seat {mistake.seat} played {mistake.played}; "
        f"{mistake.chances[0].move} was better by {mistake.loss:.1%} ±{100 * mistake.loss_error:.1f}"
        for mistake in analysis.mistakes[:_MISTAKES_SHOWN]
    ]
    ending = "\n".join(["Worst mistakes:", *mistakes]) if mistakes else "No move was clearly a mistake."
    losses = [
        [str(one.seat), f"{one.hands:,}", *_estimate_cells(one.loss, one.ci95, "z.1%")] for one in analysis.losses
    ]
    tables = [_columns([headings, *rows], left=[3])] if analysis.decisions[0].record is None else []
    if not tables or analysis.losses[0].hands > 1:
        tables.append(_columns([["seat", "hands", "loss a hand", "95% interval"], *losses]))
    return "\n\n".join([title, *tables, ending]) + _versions([analysis])
