"""The `cross-dominoes` command.

Each module of `_COMMAND_MODULES` has `add_commands(commands)`, and imports what a command needs only when it
runs, so that `--help` is quick.
"""

import argparse
import codecs
import io
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from cross_env._version import __version__
from cross_env.util.checks import ORDINARY_ERRORS, one_line

_COMMAND_MODULES = (
    "train_commands",
    "sweep_command",
    "evaluate_commands",
    "exploit_commands",
    "advise_command",
    "play_commands",
    "protocol_commands",
)
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="cross-dominoes", description="Train, evaluate, export and play dominoes agents.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMAND_MODULES:
        import_module(f"cross_env.cli.{module}").add_commands(commands)
    return parser


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].replace("±", "+/-")
    return text.encode("ascii", "backslashreplace").decode(), error.end


def _print_anything() -> None:
    """Windows' code pages, which redirected output uses, lack our signs or the letters in users' names."""
    codecs.register_error("cross_env", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="cross_env")


def _warn(message: Warning | str, *_: object) -> None:
    print(f"cross-dominoes: warning: {one_line(message)}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    _print_anything()
    try:
        arguments = _parser().parse_args(argv)
        with warnings.catch_warnings():
            warnings.showwarning = _warn  # type: ignore[assignment]
            arguments.run(arguments)
    except ORDINARY_ERRORS as error:
        print(f"cross-dominoes: error: {one_line(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as stop:
        print("; ".join(["cross-dominoes: interrupted", *stop.args]), file=sys.stderr)
        return _INTERRUPTED
    return 0
