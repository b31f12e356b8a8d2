"""How many games there is room for."""

from cross_env.engine import MAX_GAMES, GameArray
from cross_env.rules.encodings import Encoding
from cross_env.util.capacity import check_memory
from cross_env.util.checks import whole_number


def game_bytes(encoding: Encoding) -> int:
    """Of one game, with an observation and a mask."""
    return GameArray(encoding.rules).bytes_held() + 4 * encoding.size + encoding.rules.num_actions


def checked_num_envs(num_envs: object, encoding: Encoding) -> int:
    size = whole_number("num_envs", num_envs, 1, MAX_GAMES)
    check_room(size, encoding, "lower num_envs")
    return size


def check_room(size: int, encoding: Encoding, advice: str) -> None:
    check_memory(size * game_bytes(encoding), f"{size:,} games of {encoding.rules}", advice)
    if size > MAX_GAMES:
        raise ValueError(f"a batch holds at most {MAX_GAMES:,} games, not {size:,}; {advice}")
