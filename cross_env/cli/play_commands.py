"""`play` and `serve`."""

import argparse
import contextlib
import itertools
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cross_env.agents.spec import EXPERT
from cross_env.cli.flags import AGENT_HELP, Commands, add_command, add_rule_flags, count, rule_options
from cross_env.util.checks import real_number, seed_or_random, whole_number

if TYPE_CHECKING:
    from cross_env.game.game import Game
    from cross_env.game.match import Match
    from cross_env.play.server.store import Store


def add_commands(commands: Commands) -> None:
    play = add_command(commands, "play", _play, "play against an agent in the terminal")
    play.add_argument("--against", metavar="AGENT", help=f"{AGENT_HELP} (default: expert)")
    play.add_argument("--seat", metavar="N", type=count, default=0, help="your seat (default: 0)")
    play.add_argument("--seed", metavar="N", type=count, help="fixes the deal and the opponents' choices")
    play.add_argument("--out", metavar="FILE", type=Path, help="the record (default: a new file in this folder)")
    add_rule_flags(play)

    serve = add_command(commands, "serve", _serve, "play in the browser, against agents or friends")
    serve.add_argument("--agent", metavar="[TITLE=]AGENT", action="append", default=[], help="offer your own agent")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    serve.add_argument("--port", metavar="N", type=count, default=8642, help="0 takes a free one (default: 8642)")
    serve.add_argument("--pace", metavar="SECONDS", type=float, default=0.9, help="for an agent's move (default: 0.9)")
    serve.add_argument("--tables", metavar="FILE", help="where games are kept (default: in your data folder)")


def _play(arguments: argparse.Namespace) -> None:
    from cross_env.api.evaluating import rules_among
    from cross_env.api.loading import resolve_player
    from cross_env.game.game import Game
    from cross_env.game.match import Match
    from cross_env.game.record_format import record_output
    from cross_env.play.table.roster import title_of
    from cross_env.play.terminal import play_at_prompt
    from cross_env.util.seeds import derive_seeds

    seed, name, options = seed_or_random(arguments.seed), arguments.against, rule_options(arguments)
    load = partial(resolve_player, trust=arguments.trust)
    rules = rules_among([] if name is None or "variant" in options else [load(name, None)], options)
    seat = whole_number("--seat", arguments.seat, 0, rules.players - 1)
    name = EXPERT if name is None else name
    seeds = derive_seeds("seats", seed, rules.players).tolist()
    agents = [None if other == seat else load(name, rules, seeds[other]) for other in range(rules.players)]

    played = (Match if rules.match else Game)(**rules.to_dict(), seed=seed)
    if arguments.out:
        record_output(played.record(), arguments.out)
    try:
        play_at_prompt(played, agents, [title_of(name)] * rules.players)
    finally:
        _save(played, arguments.out)


def _save(played: "Game | Match", path: Path | None) -> None:
    try:
        path = played.save(path or _unused_path(Path(), played.rules.variant))
    except (OSError, ValueError) as error:
        path = played.save(_unused_path(Path(tempfile.gettempdir()), played.rules.variant))
        raise ValueError(f"{error}; the record is in {path} instead") from None
    print(f"The record is in {path}")


def _unused_path(folder: Path, variant: str) -> Path:
    stem = f"{variant}-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (folder / f"{stem}{f'-{copy}' if copy > 1 else ''}.json" for copy in itertools.count(1))
    return next(path for path in paths if not path.exists())


def _serve(arguments: argparse.Namespace) -> None:
    port, pace = whole_number("--port", arguments.port, 0, 65535), real_number("--pace", arguments.pace, 0, 60)
    if not arguments.host.strip():
        raise ValueError("--host needs an address, such as 0.0.0.0 for every network")
    try:
        from platformdirs import user_data_path

        from cross_env.play.server import listening
    except ModuleNotFoundError as error:
        raise ValueError(
            f"serve needs {error.name}: install the 'serve' extra, or pip install fastapi uvicorn platformdirs"
        ) from None
    from cross_env.play.server.lobby import Lobby
    from cross_env.play.table.roster import Roster

    roster = Roster(arguments.agent, arguments.trust)
    with listening.listen(arguments.host, port) as listener:
        store, news = _open_store(arguments.tables, user_data_path("cross-dominoes", False) / "tables.sqlite")
        with contextlib.closing(Lobby(store, roster, pace)) as lobby, contextlib.suppress(KeyboardInterrupt):
            running = listening.Server(lobby, listener)
            print(f"The table is at {listening.address(listener)} (Ctrl+C stops it)\n{news}", flush=True)
            if not listening.is_private(listener):
                print("Anyone who can reach this address can play, and nothing is encrypted.", file=sys.stderr)
            running.run()


def _open_store(chosen: str | None, usual: Path) -> tuple["Store", str]:
    """The store, and what to tell the host of it. A home that cannot be written does not stop the server."""
    from cross_env.play.server.store import IN_MEMORY, Store

    lost = "Games are not kept, so stopping the server ends them"
    path = usual if chosen is None else Path(chosen).expanduser()
    try:
        return Store(path), lost if chosen == IN_MEMORY else f"Games are kept in {path}"
    except OSError as error:
        cause = f"cannot write the tables file {path}: {error.strerror}"
        if chosen is not None:
            raise ValueError(cause) from None
        return Store(), f"{lost} ({cause}; --tables can name another)"
