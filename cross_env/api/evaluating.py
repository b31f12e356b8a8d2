"""Measuring agents, given by name or as objects.

Every function here takes:
    seed: picks the deals and all chance in the package's own agents. None picks a seed at random.
    threads: one for each core by default. It never changes a result. Users' own agents get one thread.
    progress: show a bar on standard error.
    trust: run the code that an agent's file names, such as the module of a checkpoint's network.

Those that take `**rules` (`variant`, `players`, `match` and house rules) start, unless `variant` is given, from the
rules that the first trained agent among the players was trained on.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from cross_env.agents.agent import is_agent
from cross_env.agents.partnership import Partnership
from cross_env.agents.player import Player
from cross_env.agents.spec import BASELINES, EXPERT, HEURISTIC, Settled, parse_agent
from cross_env.api.loading import AgentLike, check_temperature, module_player, resolve_player
from cross_env.envs.options import forfeits
from cross_env.evaluation.analysis import Analysis, analyse_decisions, seat_loss
from cross_env.evaluation.chances import MAX_DEALS
from cross_env.evaluation.keeping import record_folders
from cross_env.evaluation.matches import MAX_HANDS, Result, Terms, play_against
from cross_env.evaluation.partners import CrossPlay, play_as_partners
from cross_env.evaluation.round_robin import Tournament, play_round_robin
from cross_env.evaluation.sequential import Comparison, compare_agents
from cross_env.game.record_sets import Records, load_records
from cross_env.rules.variants import Rules, make_rules
from cross_env.util.checks import flag, one_of, real_number, seed_or_random, whole_number
from cross_env.util.files import PathLike
from cross_env.util.outputs import PLOT, REPORT, Output
from cross_env.util.seeds import derive_seeds
from cross_env.util.threads import progress_bar

_BASELINES = tuple(map(Settled, BASELINES))
_MAX_ENTRANTS = 64


def evaluate(
    agent: AgentLike,
    against: AgentLike | Sequence[AgentLike] = _BASELINES,
    hands: int = 10_000,
    seed: int | None = 0,
    *,
    temperature: float | None = None,
    partner: AgentLike | None = None,
    illegal_move: str = "raise",
    paired: bool = True,
    records: PathLike | None = None,
    observation: str | None = None,
    threads: int | None = None,
    progress: bool = False,
    trust: bool = False,
    **rules: Any,
) -> list[Result]:
    """One result for each opponent, all on the same deals.

    The agent plays one side and the opponent all the others. Each deal is played once from each side, so `hands` is
    rounded up to a multiple of the sides. With `match=True` it counts matches.

    Args:
        temperature: above 0, the agent, which must be a network, samples its moves instead of playing the best.
        partner: in a game of teams, plays the seat opposite the agent's. By default the agent plays both.
        illegal_move: with "lose", an illegal or unreadable move loses its hand, and is counted, instead of raising.
        paired: with False no deal is played twice, even against another opponent: for an agent that would recall it.
        records: a folder for a record of each hand, in a folder for each opponent. The agent is in seat 0 of each.
        observation: the encoding that the agent reads, if it is a torch module; by default `belief`.
    """
    terms = Terms(threads, progress, forfeits(illegal_move), flag("paired", paired))
    agent, opponents = module_player(agent, observation) if observation else agent, _listed(against, "against")
    loaded = load_agents([agent, *opponents, *([] if partner is None else [partner])], rules, seed, trust)
    team = at_temperature(loaded.agents[0], temperature)
    team, partner_name = (team, None) if partner is None else (Partnership(team, loaded.agents[-1]), loaded.names[-1])
    names, results = loaded.names[1 : 1 + len(opponents)], []
    folders = [None] * len(names) if records is None else record_folders(records, names)
    for number, (name, opponent, folder) in enumerate(zip(names, loaded.agents[1:], folders, strict=False)):
        result = play_against(team, opponent, loaded.rules, hands, loaded.seed, terms, number, folder)
        results.append(replace(result, opponent=name, partner=partner_name))
    return results


def evaluate_checkpoints(
    run: PathLike,
    against: AgentLike | Sequence[AgentLike] = _BASELINES,
    hands: int = 10_000,
    seed: int | None = 0,
    *,
    plot: PathLike | None = None,
    temperature: float | None = None,
    partner: AgentLike | None = None,
    illegal_move: str = "raise",
    threads: int | None = None,
    progress: bool = False,
    trust: bool = False,
    **rules: Any,
) -> dict[int, list[Result]]:
    """`evaluate` for every checkpoint of a run folder, by training steps. `plot` names a .png, .svg or .pdf to draw."""
    if rules.keys() & {"paired", "records"}:
        raise ValueError("checkpoints are compared on the same paired deals, and keep no records; evaluate one alone")
    checkpoints, opponents, seed = _checkpoints(run), _listed(against, "against"), seed_or_random(seed)
    if plot is not None:
        figure, file_format = Output(plot, PLOT), picture_format(plot)
    options = {"temperature": temperature, "partner": partner, "illegal_move": illegal_move, **rules}
    curve = {}
    with progress_bar(progress, "checkpoints", len(checkpoints), "checkpoints") as bar:
        for steps, path in checkpoints.items():
            curve[steps] = evaluate(
                path, opponents, hands, seed, threads=threads, progress=progress, trust=trust, **options
            )
            bar.update()
    if plot is not None:
        from cross_env.evaluation.plots import strength_plot

        figure.write(strength_plot(os.fspath(run), curve, file_format))
    return curve


def tournament(
    agents: Sequence[AgentLike],
    hands: int = 10_000,
    seed: int | None = 0,
    *,
    html: PathLike | None = None,
    illegal_move: str = "raise",
    paired: bool = True,
    threads: int | None = None,
    progress: bool = False,
    trust: bool = False,
    **rules: Any,
) -> Tournament:
    """A round robin of `hands` hands a pairing, with ratings. `html` names a file for the report.

    `illegal_move` and `paired` are as in `evaluate`.
    """
    terms = Terms(threads, progress, forfeits(illegal_move), flag("paired", paired))
    loaded = load_agents(_entrants(agents, "a tournament"), rules, seed, trust)
    report = None if html is None else Output(html, REPORT)
    played = play_round_robin(loaded.by_name(), loaded.rules, hands, loaded.seed, terms)
    if report:
        from cross_env.evaluation.report import tournament_report

        report.write(tournament_report(played))
    return played


def compare(
    agent: AgentLike,
    opponent: AgentLike,
    *,
    margin: float = 0.01,
    error: float = 0.05,
    max_hands: int = 1_000_000,
    illegal_move: str = "raise",
    paired: bool = True,
    seed: int | None = 0,
    threads: int | None = None,
    progress: bool = False,
    trust: bool = False,
    **rules: Any,
) -> Comparison:
    """Play until `agent` is known to be stronger, weaker, or level to within `margin` of win rate.

    The chance of a wrong verdict is at most `error`. `illegal_move` and `paired` are as in `evaluate`.
    """
    margin, error = real_number("margin", margin, 0.0001, 0.25), real_number("error", error, 1e-9, 0.5)
    max_hands = whole_number("max_hands", max_hands, 1, MAX_HANDS)
    terms = Terms(threads, progress, forfeits(illegal_move), flag("paired", paired))
    loaded = load_agents([agent, opponent], rules, seed, trust)
    return compare_agents(loaded.by_name(), loaded.rules, margin, error, max_hands, loaded.seed, terms)


def cross_play(
    agents: Sequence[AgentLike],
    against: AgentLike = HEURISTIC,
    hands: int = 10_000,
    seed: int | None = 0,
    *,
    plot: PathLike | None = None,
    illegal_move: str = "raise",
    threads: int | None = None,
    progress: bool = False,
    trust: bool = False,
    **rules: Any,
) -> CrossPlay:
    """In a game of teams, `evaluate` for each agent with each as its partner, and what a stranger costs them.

    `plot` names a .png, .svg or .pdf for a heat map.
    """
    terms, hands = Terms(threads, progress, forfeits(illegal_move)), whole_number("hands", hands, 1, MAX_HANDS)
    if plot is not None:
        figure, file_format = Output(plot, PLOT), picture_format(plot)
    names, players, game, seed = load_agents([*_entrants(agents, "cross-play"), against], rules, seed, trust)
    opponent = names.pop(), players.pop()
    table = play_as_partners(LoadedAgents(names, players, game, seed).by_name(), opponent, game, hands, seed, terms)
    if plot is not None:
        from cross_env.evaluation.plots import cross_play_plot

        figure.write(cross_play_plot(table, file_format))
    return table


def analyse(
    record: Records,
    agent: AgentLike | None = None,
    deals: int = 1000,
    seed: int | None = 0,
    *,
    seat: int | None = None,
    threads: int | None = None,
    progress: bool = False,
    trust: bool = False,
) -> Analysis:
    """Every legal move's chance of winning the hand or the match, at each decision of a record, from the mover's view.

    Args:
        record: or a folder or a list of them, under the same rules.
        agent: plays the moves out, in every seat. The default is `expert`.
        deals: how many likely deals each decision's moves are played out on.
        seat: only this seat's decisions.
    """
    records, deals = load_records(record), whole_number("deals", deals, 1, MAX_DEALS)
    rules = next(iter(records.values())).rules
    seats = range(rules.players) if seat is None else [whole_number("seat", seat, 0, rules.players - 1)]
    (name,), (player,), _, seed = load_agents([EXPERT if agent is None else agent], rules.to_dict(), seed, trust)
    decisions = analyse_decisions(records, player, seats, deals, seed, threads, progress)
    losses = [seat_loss(records, decisions, one) for one in seats]
    return Analysis(name, deals, decisions, rules.plays_for_totals, dict(player.versions), losses)


class LoadedAgents(NamedTuple):
    names: list[str]
    agents: list[Player]
    rules: Rules
    seed: int

    def by_name(self) -> dict[str, Player]:
        """Namesakes are numbered."""
        named: dict[str, Player] = {}
        for name, agent in zip(self.names, self.agents, strict=True):
            labels = chain([name], (f"{name} ({number})" for number in count(2)))
            named[next(label for label in labels if label not in named)] = agent
        return named


def load_agents(
    given: Sequence[AgentLike], options: Mapping[str, Any], seed: int | None, trust: bool = False
) -> LoadedAgents:
    """Every agent is loaded and checked before any plays, so that a mistake in the last one wastes no time."""
    seed = seed_or_random(seed)
    seeds = derive_seeds("agent", seed, len(given)).tolist()
    agents = [resolve_player(agent, None, own_seed, trust=trust) for agent, own_seed in zip(given, seeds, strict=True)]
    rules = rules_among(agents, options)
    for agent in agents:
        agent.check(rules)
    return LoadedAgents(list(map(_name, given, agents)), agents, rules, seed)


def rules_among(agents: Sequence[Player], options: Mapping[str, Any]) -> Rules:
    options = {name: value for name, value in options.items() if value is not None}
    trained = next((agent.rules for agent in agents if agent.rules), None)
    return make_rules(**(trained.to_dict() | options if trained and "variant" not in options else options))


def _name(given: AgentLike, agent: Player) -> str:
    """Paths and users' own names stay as they were typed."""
    return parse_agent(given).name if isinstance(given, str | os.PathLike) else agent.name


def _listed(agents: Any, parameter: str) -> list[AgentLike]:
    several = isinstance(agents, Iterable) and not (isinstance(agents, str) or is_agent(agents))
    listed = list(agents) if several else [agents]
    if not listed:
        raise ValueError(f"{parameter} is empty: name an agent")
    return listed


def _entrants(agents: Any, event: str) -> list[AgentLike]:
    if not 2 <= len(entrants := _listed(agents, "agents")) <= _MAX_ENTRANTS:
        raise ValueError(f"{event} takes 2 to {_MAX_ENTRANTS} agents, not {len(entrants)}")
    return entrants


def at_temperature(agent: Player, temperature: float | None) -> Player:
    """The caller's own agent keeps the temperature that it has."""
    if temperature is None:
        return agent
    temperature = real_number("temperature", temperature, 0, 1e6)
    check_temperature(agent, temperature)
    if agent.temperature is None:
        return agent
    twin = agent.fork(0)
    twin.temperature = temperature
    return twin


def _checkpoints(run: PathLike) -> dict[int, Path]:
    from cross_env.learn.storage.checkpoints import whole_checkpoints

    found = dict(sorted((checkpoint.steps, path) for path, checkpoint in whole_checkpoints(Path(run))))
    if not found:
        raise ValueError(f"{run} is not a run folder with checkpoints: it has no checkpoints/step-N.safetensors")
    return found


def picture_format(path: PathLike) -> str:
    return one_of("kind of picture", Path(path).suffix[1:], ("png", "svg", "pdf"))
