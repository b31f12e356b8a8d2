"""All compiled code. Kernels check nothing, so the rest of the package reaches them through `GameArray` alone."""

from cross_env.engine.baselines import STYLES
from cross_env.engine.game_array import MAX_GAMES, GameArray
from cross_env.engine.state import NONE
from cross_env.engine.stepping import NEXT_EPISODE, NEXT_HAND, POINTS_REWARD, SKIP_FORCED

__all__ = ["MAX_GAMES", "NEXT_EPISODE", "NEXT_HAND", "NONE", "POINTS_REWARD", "SKIP_FORCED", "STYLES", "GameArray"]
