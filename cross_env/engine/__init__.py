"""All compiled code. Kernels check nothing, so only `GameArray` and `networks/compiled_graph.py` call them."""

from cross_env.engine.following import ENDED, NO_DEAL, RULED_OUT, WRONG_OPENER
from cross_env.engine.game_array import MAX_GAMES, GameArray
from cross_env.engine.state import NONE
from cross_env.engine.stepping import NEXT_EPISODE, NEXT_HAND, POINTS_REWARD, SKIP_FORCED
from cross_env.engine.tensors import LOOPS, OPERATORS, run_tape

__all__ = [
    "ENDED",
    "LOOPS",
    "MAX_GAMES",
    "NEXT_EPISODE",
    "NEXT_HAND",
    "NONE",
    "NO_DEAL",
    "OPERATORS",
    "POINTS_REWARD",
    "RULED_OUT",
    "SKIP_FORCED",
    "WRONG_OPENER",
    "GameArray",
    "run_tape",
]
