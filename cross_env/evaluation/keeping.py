"""A record of each hand or match that an evaluation plays."""

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from cross_env.evaluation.labels import public_labels
from cross_env.game.game import Game
from cross_env.game.match import Match
from cross_env.game.record_format import save_record
from cross_env.rules.variants import Rules
from cross_env.util.checks import quote
from cross_env.util.files import PathLike
from cross_env.util.outputs import Output


def record_folders(parent: PathLike, opponents: Sequence[str]) -> list[Path]:
    """One for each opponent. Each must be empty, so that the hands of two evaluations are never mixed."""
    if not isinstance(parent, str | os.PathLike):
        raise ValueError(f"records is the name of a folder, not {quote(parent)}")
    labels, names = public_labels(opponents), list[str]()
    for opponent in opponents:
        word = re.sub(r"\W+", "-", labels[opponent].lower())[-80:].strip("-") or "opponent"
        names.append(next(name for n in count(1) if (name := word + f"-{n}" * (n > 1)) not in names))
    for folder in (folders := [Path(parent, name) for name in names]):
        if folder.is_dir() and any(folder.glob("*.json")):
            raise ValueError(f"{folder} already holds records; choose another folder, or delete it first")
        Output(folder / "1.json", "a record")  # which refuses a place that cannot be written to
    return folders


def save_episode(path: Path, rules: Rules, seed: int, choices: Sequence[int], seat: int) -> None:
    """It is played again from the actions that were chosen, and the table is turned so that `seat` is seat 0."""
    played, left = (Match if rules.match else Game)(seed=seed, **rules.to_dict()), list(reversed(choices))
    while not played.over and (len(legal := played.legal_moves()) == 1 or left):  # a forfeit leaves it unfinished
        played.play(legal[0] if len(legal) == 1 else left.pop())
    record = played.record()
    save_record(record | {"hands": [_turned(hand, rules, seat) for hand in record["hands"]]}, path)


def _turned(hand: dict[str, Any], rules: Rules, seat: int) -> dict[str, Any]:
    deal, moves = hand["deal"], hand["moves"]
    if rules.trains:
        moves = [re.sub(r"@(\d)", lambda train: f"@{(int(train[1]) - seat) % rules.players}", move) for move in moves]
    turned = {"hands": deal["hands"][seat:] + deal["hands"][:seat], "leader": (deal["leader"] - seat) % rules.players}
    return hand | {"deal": deal | turned, "moves": moves}
