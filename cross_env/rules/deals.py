"""Set deals: from names of tiles to their ids."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cross_env.rules.notation import parse_tile, tile_name
from cross_env.rules.variants import Rules
from cross_env.util.checks import known_keys, quote, whole_number


def check_list(name: str, value: object) -> Sequence[Any]:
    if isinstance(value, np.ndarray) and value.ndim:
        return list(value.tolist())
    if not isinstance(value, list | tuple):
        raise ValueError(f"{name} must be a list, not {quote(value)}")
    return value


def check_mapping(name: str, value: object, required: Sequence[str], optional: Sequence[str] = ()) -> dict[str, Any]:
    """A mapping with exactly the expected keys, in any letter case."""
    if not isinstance(value, Mapping):
        raise ValueError(f"{name} must be a table with the keys {', '.join(required)}, not {quote(value)}")
    mapping = known_keys(f"key in {name}", value, [*required, *optional])
    for key in required:
        if key not in mapping:
            raise ValueError(f"{name} has no {key!r}")
    return mapping


def read_deal(rules: Rules, deal: object) -> tuple[list[int], int]:
    """The tile ids (the hands, then the boneyard) and the leader of a deal."""
    mapping = check_mapping("the deal", deal, ["hands", "boneyard"], ["leader"])
    hands = check_list("hands", mapping["hands"])
    if len(hands) != rules.players:
        raise ValueError(f"the deal has {len(hands)} hands for {rules.players} players")
    aside = list(rules.set_aside)
    dealt = []
    for seat, hand in enumerate(hands):
        if len(check_list(f"the hand of seat {seat}", hand)) != rules.hand_size:
            raise ValueError(
                f"seat {seat} is dealt {len(hand)} tiles, but {rules} deals {rules.hand_size} (see hand_size)"
            )
        dealt += [parse_tile(rules, tile) for tile in hand]
    dealt += [parse_tile(rules, tile) for tile in check_list("boneyard", mapping["boneyard"])]

    if set(aside) & set(dealt):
        raise ValueError(f"the deal holds {tile_name(aside[0])}, which is set aside as the hub")
    copies = Counter(aside + dealt)
    repeated = [tile_name(tile) for tile, count in copies.items() if count > 1]
    if repeated:
        raise ValueError(f"the deal holds {', '.join(repeated[:8])} more than once")
    missing = [tile_name(tile) for tile in range(rules.tiles) if tile not in copies]
    if missing:
        raise ValueError(f"the deal lacks {len(missing)} of the set's tiles: {', '.join(missing[:8])}")
    return dealt, whole_number("leader", mapping.get("leader", 0), 0, rules.players - 1)
