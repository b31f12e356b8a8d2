"""A batch of games as plain arrays, and back.

A snapshot holds each hand's seed and moves, not the engine's memory. So it outlives changes to the engine, and
restoring it checks every move. Version 2 adds the hands that no seed dealt, and is written only if there are any.
"""

import json
from collections.abc import Mapping
from itertools import chain

import numpy as np

from cross_env.engine import NONE, GameArray
from cross_env.game.histories import MAX_TOTAL
from cross_env.rules.deals import check_mapping
from cross_env.rules.variants import Rules, rules_from_dict
from cross_env.util.arrays import Array
from cross_env.util.files import check_version, decode, parse_json

VERSION = 2
_MATCH_FIELDS = ("hand_number", "leader", "totals")
_SET_DEAL_FIELDS = ("deal", "next_seed")


def take_snapshot(games: GameArray) -> dict[str, Array]:
    snapshot = {
        "version": np.array([1]),
        "rules": np.frombuffer(json.dumps(games.rules.to_dict()).encode(), np.uint8).copy(),
        "seed": games.deal_seed.view(np.int64).copy(),
        "hand_number": games.hand_number.copy(),
        "leader": games.leader.copy(),
        "totals": games.totals_before,
        "moves": games.logged().astype(np.int16),
    }
    set_rows = np.flatnonzero(~games.dealt_like(_dealt_from_seeds(snapshot, games.rules)))
    if len(set_rows) == 0:
        return snapshot
    deals = np.full((len(games), _deal_size(games.rules)), NONE, np.int16)
    for row in set_rows.tolist():
        hands, boneyard = games.as_dealt(row)
        deals[row] = [*chain(*hands), *boneyard]
    return snapshot | {"version": np.array([2]), "deal": deals, "next_seed": games.next_seed.view(np.int64).copy()}


def restore_snapshot(snapshot: Mapping[str, Array], rules: Rules, size: int) -> GameArray:
    arrays = _check(snapshot, rules, size)
    games = _dealt_from_seeds(arrays, rules)
    if "deal" in arrays:
        for row in np.flatnonzero((arrays["deal"] != NONE).any(axis=1)).tolist():
            _set_deal(games, row, arrays["deal"][row].tolist(), int(arrays["leader"][row]))
        games.reseed(games.rows, arrays["next_seed"].astype(np.uint64))
    for actions in arrays["moves"].T:
        rows = np.flatnonzero(actions != NONE)
        games.step(rows, actions[rows])
    wrong = (games.move_count != (arrays["moves"] != NONE).sum(axis=1)) | (games.over != games.episode_over)
    if wrong.any():
        raise ValueError(f"row {wrong.argmax()}: the state's moves go past the end of the hand")
    return games


def rules_of(snapshot: Mapping[str, Array]) -> Rules:
    return rules_from_dict(parse_json(decode(snapshot["rules"].astype(np.uint8).tobytes(), "state"), "state"))


def _dealt_from_seeds(arrays: Mapping[str, Array], rules: Rules) -> GameArray:
    games = GameArray(rules, len(arrays["seed"]))
    games.start_in_match(arrays["seed"].astype(np.uint64), *(arrays[name] for name in _MATCH_FIELDS))
    return games


def _deal_size(rules: Rules) -> int:
    return rules.tiles - len(rules.set_aside)


def _set_deal(games: GameArray, row: int, tiles: list[int], leader: int) -> None:
    rules = games.rules.of_hand(int(games.hand_number[row]))
    if sorted([*tiles, *rules.set_aside]) != list(range(rules.tiles)) or not games.deal_tiles(row, tiles, leader):
        raise ValueError(f"row {row}: the state's 'deal' is not a deal of {rules}")


def _whole_numbers(name: str, value: object) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"the rows of the state's {name!r} differ in length") from None
    if array.dtype.kind not in "iu" and array.size:
        raise ValueError(f"the state's {name!r} must hold whole numbers, not {array.dtype}")
    return array


def _check(snapshot: object, rules: Rules, size: int) -> dict[str, Array]:
    fields = ["version", "rules", "seed", *_MATCH_FIELDS, "moves"]
    mapping = check_mapping("the state", snapshot, fields, _SET_DEAL_FIELDS)
    arrays = {name: _whole_numbers(name, value) for name, value in mapping.items()}
    check_version("state", arrays["version"].item() if arrays["version"].size == 1 else None, VERSION)
    check_mapping("the state", mapping, fields if arrays["version"].item() == 1 else [*fields, *_SET_DEAL_FIELDS])
    if (saved_rules := rules_of(arrays)) != rules:
        raise ValueError(f"the state is of {saved_rules}, not of {rules}")

    last_hand = 0 if not rules.match else rules.max_pip if rules.plays_every_hub else MAX_TOTAL
    expected = {
        "seed": ((size,), None),
        "hand_number": ((size,), last_hand),
        "leader": ((size,), rules.players - 1),
        "totals": ((size, rules.players), MAX_TOTAL if rules.match else 0),
        "moves": ((size, *arrays["moves"].shape[1:2]) if arrays["moves"].ndim > 1 else (size, 0), None),
    }
    if "deal" in arrays:
        expected |= {"deal": ((size, _deal_size(rules)), None), "next_seed": ((size,), None)}
    for name, (shape, highest) in expected.items():
        array = arrays[name]
        if array.shape != shape:
            raise ValueError(f"the state's {name!r} has the shape {array.shape}, not {shape}")
        if highest is not None and (wrong := np.argwhere((array < 0) | (array > highest))).size:
            raise ValueError(f"row {wrong[0, 0]}: the state's {name!r} is out of range")
    return arrays
