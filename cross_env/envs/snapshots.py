"""A batch of games as plain arrays, and back.

A snapshot holds each hand's seed and moves, not the engine's memory. So it outlives changes to the engine, and
restoring it checks every move.
"""

import json
from collections.abc import Mapping

import numpy as np

from cross_env.deals import check_table
from cross_env.files import check_version, decode, parse_json
from cross_env.tables import NONE, Array, Tables
from cross_env.variants import Rules, rules_from_dict

VERSION = 1
_MATCH_FIELDS = ("hand_number", "leader", "totals")
_MAX_TOTAL = 10**8


def take_snapshot(tables: Tables) -> dict[str, Array]:
    states, players = tables.states, tables.rules.players
    width = int(states["moves"].max())
    played = np.arange(width) < states["moves"][:, None]
    return {
        "version": np.array([VERSION]),
        "rules": np.frombuffer(json.dumps(tables.rules.to_dict()).encode(), np.uint8).copy(),
        "seed": states["deal_seed"].view(np.int64).copy(),
        "hand_number": states["hand_number"].copy(),
        "leader": states["leader"].copy(),
        "totals": (states["totals"] - states["points"] * states["over"][:, None])[:, :players].copy(),
        "moves": np.where(played, tables.logs["action"][:, :width], NONE).astype(np.int16),
    }


def restore_snapshot(snapshot: Mapping[str, Array], rules: Rules, size: int) -> Tables:
    arrays = _check(snapshot, rules, size)
    tables = Tables(rules, size)
    tables.states["stream"][:, 0] = arrays["seed"].astype(np.uint64)
    tables.states["hand_number"], tables.states["leader"] = arrays["hand_number"], arrays["leader"]
    tables.states["totals"][:, : rules.players] = arrays["totals"]
    tables.deal_again(tables.rows)
    for actions in arrays["moves"].T:
        rows = np.flatnonzero(actions != NONE)
        tables.step(rows, actions[rows])
    wrong = (tables.states["moves"] != (arrays["moves"] != NONE).sum(axis=1)) | (
        tables.states["over"] != tables.states["episode_over"]
    )
    if wrong.any():
        raise ValueError(f"row {wrong.argmax()}: the state's moves go past the end of the hand")
    return tables


def _whole_numbers(name: str, value: object) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"the rows of the state's {name!r} differ in length") from None
    if array.dtype.kind not in "iu" and array.size:
        raise ValueError(f"the state's {name!r} must hold whole numbers, not {array.dtype}")
    return array


def _check(snapshot: object, rules: Rules, size: int) -> dict[str, Array]:
    table = check_table("the state", snapshot, ["version", "rules", "seed", *_MATCH_FIELDS, "moves"])
    arrays = {name: _whole_numbers(name, value) for name, value in table.items()}
    check_version("state", arrays["version"].item() if arrays["version"].size == 1 else None, VERSION)
    saved_rules = rules_from_dict(parse_json(decode(arrays["rules"].astype(np.uint8).tobytes(), "state"), "state"))
    if saved_rules != rules:
        raise ValueError(f"the state is of {saved_rules}, not of {rules}")

    last_hand = 0 if not rules.match else rules.max_pip if rules.target is None else _MAX_TOTAL
    expected = {
        "seed": ((size,), None),
        "hand_number": ((size,), last_hand),
        "leader": ((size,), rules.players - 1),
        "totals": ((size, rules.players), _MAX_TOTAL if rules.match else 0),
        "moves": ((size, *arrays["moves"].shape[1:2]) if arrays["moves"].ndim > 1 else (size, 0), None),
    }
    for name, (shape, highest) in expected.items():
        array = arrays[name]
        if array.shape != shape:
            raise ValueError(f"the state's {name!r} has the shape {array.shape}, not {shape}")
        if highest is not None and (wrong := np.argwhere((array < 0) | (array > highest))).size:
            raise ValueError(f"row {wrong[0, 0]}: the state's {name!r} is out of range")
    return arrays
