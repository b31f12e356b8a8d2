"""The built-in networks, by the names that configs and checkpoints store: what each reads, and what it returns.

Stored weights depend on a network's every feature and layer. So a row never changes, and a new design is a new row.
"""

from typing import NamedTuple


class NetworkVersion(NamedTuple):
    reads: frozenset[str]  # fields of an observation, as far as the rules and the encoding have them
    any_rules: bool  # whether its weights have the same shapes under all rules, and are told the rules and the reward
    returns: tuple[str, ...] = ("logits", "value")  # for each action id; the mover's expected reward


class Parts(NamedTuple):
    """What the universal network may have besides. A part's last weights start at 0, so it can join trained ones."""

    reader: int = 0  # the width of networks/reader.py, which alone reads the fields of `events`
    outlook: bool = False  # networks/outlook.py


NO_PARTS = Parts()

# The fields that the suit network takes as they are, in the order of its weights.
BY_SUIT = ("ends", "owed", "hub", "locked", "end_suits", "left_open", "passed_over", "lacks_suit", "lacks_double")
OVERALL = (
    "hand_sizes", "boneyard", "opened", "drew", "second_hub", "end_flags", "points", "totals", "hand_number",
    "first_turns", "chaining",
)  # fmt: skip
_POSITION = frozenset({"hand", "table", "held", "other_hands", *BY_SUIT, *OVERALL})  # not `history`, nor `to_move`

NETWORKS = {
    # networks/universal.py, for torch and ONNX alike. The default from version 2 of the config on.
    "universal": NetworkVersion(_POSITION, any_rules=True),
    # learn/models/suit_network.py, in torch alone. Version 1's default, and Stable-Baselines3's `SuitPolicy`.
    "suit": NetworkVersion(_POSITION, any_rules=False),
}
