"""The kinds of network, by the names that configs and checkpoints store. A row supplies all that differs.

Its builder makes a `Model`, which says how it is trained and gives a `Network`, which plays and exports itself.
"""

from typing import NamedTuple


class Architecture(NamedTuple):
    """Functions are named and not imported, so that a config is read without torch."""

    builder: str  # from the encoding, the object that `train` was given, and the `keys`
    keys: tuple[str, ...]  # those of [network] that it takes
    reads_history: bool = False  # the fields that the `history` encoding adds
    any_rules: bool = False  # its weights have the same shapes under all rules, and are told the rules and the reward
    player: str | None = None  # plays its stored weights without torch, as it does the shipped ones


BUILT_IN = {
    "universal": Architecture(
        "cross_env.learn.models.universal_module:build_universal",
        ("width", "rounds", "reader", "outlook"),
        any_rules=True,
        player="cross_env.agents.universal_player:stored_player",
    ),
    # For stored files: the default of config version 1, and Stable-Baselines3's `SuitPolicy`.
    "suit": Architecture("cross_env.learn.models.suit_network:build_suit", ("width", "rounds")),
}
OWN = Architecture("cross_env.learn.models.modules:build_own", ("name", "options"), reads_history=True)
