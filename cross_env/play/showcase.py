"""How the page introduces each game."""

from typing import NamedTuple


class Showcase(NamedTuple):
    about: str
    seed: int  # of a hand whose first `tiles` show the game's shape
    tiles: int


SHOWCASE = {
    "cross": Showcase("Open with any double and fill its four sides. Then tiles go on any of the four arms.", 144, 7),
    "sebastopol": Showcase(
        "Cross on the highest double. Its holder leads, and its four sides are filled first.", 119, 7
    ),
    "double_cross": Showcase("Cross, but the first double on an arm is a second hub, with three sides to fill.", 34, 9),
    "maltese_cross": Showcase("Cross, but each arm takes only its own double until that is laid.", 130, 9),
    "chicken_foot": Showcase("Every double needs three toes before play goes on. Pips left count against you.", 12, 10),
    "mexican_train": Showcase(
        "Build your own train or the Mexican one. A pass opens yours to all. Pips left count against you.", 26, 16
    ),
    "block": Showcase("One line with two ends, and no drawing: if nothing fits, you pass.", 44, 5),
    "draw": Showcase("One line with two ends. If nothing fits, draw until something does.", 28, 7),
    "all_fives": Showcase("Score when the ends add up to a multiple of five. The first double opens four ways.", 69, 7),
}
