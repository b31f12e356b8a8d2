"""`engine` and `vectors`: the commands for those who use an agent from another language."""

import argparse
import contextlib
import os
import sys

from cross_env.agents.spec import EXPERT
from cross_env.cli.flags import AGENT_HELP, Commands, add_command, add_rule_flags, count, rule_options


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "engine", _engine, "answer positions on standard input with moves, in JSON lines")
    parser.add_argument("--agent", default=EXPERT, help=f"{AGENT_HELP} (default: expert)")
    parser.add_argument("--seed", type=count, default=0, metavar="N", help="picks its random choices (default: 0)")

    parser = add_command(commands, "vectors", _vectors, "write an agent's inputs and outputs, to check a port against")
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("--out", required=True, metavar="FILE.json")
    parser.add_argument("--hands", type=count, default=10, metavar="N", help="or whole matches (default: 10)")
    parser.add_argument("--seed", type=count, default=0, metavar="N", help="picks the deals (default: 0)")
    add_rule_flags(parser)


def _engine(arguments: argparse.Namespace) -> None:
    # Whatever else is printed from now on, by an agent or by a library's C code, goes to standard error.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr

    from cross_env.api.protocol import ProtocolServer

    with contextlib.suppress(BrokenPipeError), replies:
        ProtocolServer(arguments.agent, arguments.seed, arguments.trust).serve(sys.stdin.buffer, replies)


def _vectors(arguments: argparse.Namespace) -> None:
    from cross_env.api.vectors import write_vectors

    rules = rule_options(arguments)
    path = write_vectors(arguments.agent, arguments.out, arguments.hands, arguments.seed, rules, arguments.trust)
    print(f"wrote {path}")
