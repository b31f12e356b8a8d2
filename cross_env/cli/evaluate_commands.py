"""`evaluate`, `tournament`, `compare`, `cross-play` and `analyse`."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cross_env.cli.flags import AGENT_HELP, Commands, add_command, add_rule_flags, count, given_flags, given_options


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", _evaluate, "measure an agent's win rate and points, with intervals")
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument(
        "--against", nargs="+", action="extend", metavar="AGENT", help="opponents (default: random greedy heuristic)"
    )
    parser.add_argument("--hands", type=count, metavar="N", help="hands or matches an opponent (default: 10000)")
    parser.add_argument(
        "--temperature", type=float, metavar="T", help="above 0, a network AGENT samples its moves (default: its best)"
    )
    parser.add_argument("--partner", metavar="AGENT", help="with --teams, sits opposite AGENT (default: AGENT itself)")
    parser.add_argument("--records", metavar="FOLDER", help="keep a record of each hand, with AGENT in seat 0")
    parser.add_argument("--checkpoints", action="store_true", help="AGENT is a run folder: evaluate every checkpoint")
    parser.add_argument("--plot", metavar="FILE", help="where --checkpoints draws (default: strength.png in the run)")
    _add_play_flags(parser)

    parser = add_command(commands, "tournament", _tournament, "rate agents in a round robin")
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("--hands", type=count, metavar="N", help="hands or matches a pairing (default: 10000)")
    parser.add_argument("--html", metavar="FILE", help="also write a report with plots")
    _add_play_flags(parser)

    parser = add_command(commands, "compare", _compare, "play until it is known which of two agents is stronger")
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("opponent", metavar="OPPONENT", help="likewise")
    parser.add_argument("--margin", type=float, metavar="X", help="an edge too small to matter (default: 0.01)")
    parser.add_argument("--error", type=float, metavar="X", help="bound on a wrong verdict's chance (default: 0.05)")
    parser.add_argument("--max-hands", type=count, metavar="N", help="when to give up (default: 1000000)")
    _add_play_flags(parser)

    parser = add_command(commands, "cross-play", _cross_play, "measure each pair of agents as partners")
    parser.add_argument("agents", nargs="+", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("--against", metavar="AGENT", help="plays the other team (default: heuristic)")
    parser.add_argument("--hands", type=count, metavar="N", help="hands or matches a pair (default: 10000)")
    parser.add_argument("--plot", metavar="FILE", help="also draw a heat map, as a .png, .svg or .pdf")
    _add_play_flags(parser, can_unpair=False)

    parser = add_command(commands, "analyse", _analyse, "judge every decision in game records")
    parser.add_argument("records", nargs="+", metavar="RECORD", help="a saved hand or match, or a folder of them")
    parser.add_argument("--agent", help="plays the moves out (default: expert)")
    parser.add_argument("--deals", type=count, metavar="N", help="sampled deals a decision (default: 1000)")
    parser.add_argument("--seat", type=count, metavar="N", help="only this seat's decisions")
    _add_shared_flags(parser)


def _add_play_flags(parser: argparse.ArgumentParser, can_unpair: bool = True) -> None:
    parser.add_argument("--illegal-move", metavar="raise|lose", help="stop at a bad move (default), or lose that hand")
    if can_unpair:
        unpaired = "play no deal twice: for a person, or an agent that remembers earlier hands"
        parser.add_argument("--unpaired", action="store_false", default=None, dest="paired", help=unpaired)
    _add_shared_flags(parser)
    add_rule_flags(parser)


def _add_shared_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=count, metavar="N", help="picks the deals (default: 0)")
    parser.add_argument("--threads", type=count, metavar="N", help="never changes a result (default: one a core)")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def _given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Keywords for the function behind a command that plays, which holds the defaults."""
    return given_options(arguments, *names, "illegal_move", "seed", "threads", "trust") | {"progress": True}


def _show(arguments: argparse.Namespace, data: object, text: str) -> None:
    print(json.dumps(data, indent=2) if arguments.json else text)


def _evaluate(arguments: argparse.Namespace) -> None:
    from cross_env.api.evaluating import evaluate, evaluate_checkpoints
    from cross_env.evaluation import output

    options = _given(arguments, "against", "hands", "temperature", "partner", "paired", "records")
    if arguments.checkpoints:
        plot = arguments.plot or Path(arguments.agent) / "strength.png"
        curve = evaluate_checkpoints(arguments.agent, plot=plot, **options)
        _show(arguments, output.checkpoints_data(curve), output.checkpoints_text(arguments.agent, curve))
        print(f"wrote {plot}", file=sys.stderr)
    elif arguments.plot:
        raise ValueError("--plot draws a run's checkpoints, so it needs --checkpoints")
    else:
        results = evaluate(arguments.agent, **options)
        _show(arguments, [asdict(result) for result in results], output.results_text(arguments.agent, results))


def _tournament(arguments: argparse.Namespace) -> None:
    from cross_env.api.evaluating import tournament
    from cross_env.evaluation import output

    played = tournament(arguments.agents, **_given(arguments, "hands", "html", "paired"))
    _show(arguments, asdict(played), output.tournament_text(played))
    if arguments.html:
        print(f"wrote {arguments.html}", file=sys.stderr)


def _compare(arguments: argparse.Namespace) -> None:
    from cross_env.api.evaluating import compare
    from cross_env.evaluation import output

    options = _given(arguments, "margin", "error", "max_hands", "paired")
    comparison = compare(arguments.agent, arguments.opponent, **options)
    _show(arguments, asdict(comparison), output.comparison_text(comparison))


def _cross_play(arguments: argparse.Namespace) -> None:
    from cross_env.api.evaluating import cross_play
    from cross_env.evaluation import output

    table = cross_play(arguments.agents, **_given(arguments, "against", "hands", "plot"))
    _show(arguments, asdict(table), output.cross_play_text(table))
    if arguments.plot:
        print(f"wrote {arguments.plot}", file=sys.stderr)


def _analyse(arguments: argparse.Namespace) -> None:
    from cross_env.api.evaluating import analyse
    from cross_env.evaluation import output

    records = arguments.records if len(arguments.records) > 1 else arguments.records[0]
    analysis = analyse(
        records, progress=True, **given_flags(arguments, "agent", "deals", "seat", "seed", "threads", "trust")
    )
    _show(arguments, output.analysis_data(analysis), output.analysis_text(analysis))
