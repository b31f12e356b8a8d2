"""The position that pictures each game in the lobby."""

from cross_env.game.game import Game

# The seed of a hand, and how many of its first tiles show the game's shape.
_SAMPLES = {
    "cross": (144, 7),
    "sebastopol": (119, 7),
    "double_cross": (34, 9),
    "maltese_cross": (130, 9),
    "chicken_foot": (12, 10),
    "mexican_train": (26, 16),
    "block": (44, 5),
    "draw": (28, 7),
    "all_fives": (69, 7),
}


def sample_game(variant: str) -> Game:
    seed, tiles = _SAMPLES.get(variant, (0, 7))
    game = Game(variant, seed=seed)
    while not game.over and len(game.table) < tiles:
        game.play(game.legal_moves()[0])
    return game
