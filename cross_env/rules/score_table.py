"""What a game rewards, as a table of numbers. The engine, the features, the words and JavaScript all read it."""

from typing import Any, NamedTuple

# The house rules that pay for a way of going out, in the order of their bits in the engine.
FINISHES = ("out_on_double", "out_on_blank", "out_on_both_ends", "out_on_both_with_double")
PASS_BONUSES = ("pass_bonus", "first_pass_bonus")


class ScoreTable(NamedTuple):
    """The defaults are those of Cross."""

    # For each number that may divide the sum of the ends: it, and the points for each time that it goes in.
    counts: tuple[tuple[int, int], ...] = ()
    # What the side that goes out, or wins a block, takes: so much for each pip left, rounded, and a fixed sum.
    other_pips: int = 1
    own_pips: int = -1
    round_to: int = 1
    round_up_by: int = 0  # at most
    going_out: int = 0
    winning_block: int = 0
    # Half pips added to a side's weight at a block, which settle a tie and nothing else.
    opener_weight: int = 0
    blocker_weight: int = 0
    penalties: bool = False  # each seat is charged its own pips instead, and low totals win
    most_points_win: bool = False  # the hand, whoever goes out
    point_worth: int = 1  # about how many of the usual game's points one of these stands for

    def points_for_count(self, total: int) -> int:
        return sum(total // unit * points for unit, points in self.counts if total % unit == 0)


_NO_PIPS = {"other_pips": 0, "own_pips": 0, "going_out": 1}

# What each value of a rule changes in the table. Later rules have the last word.
SCORING: dict[str, dict[Any, dict[str, Any]]] = {
    "scoring": {
        "penalty": {"penalties": True},
        "fives": {"own_pips": 0, "round_to": 5, "round_up_by": 2, "most_points_win": True},
    },
    "teams": {True: {"own_pips": 0}},
    "count": {"fives": {"counts": ((5, 5),)}, "fives_and_threes": {"counts": ((5, 1), (3, 1)), "point_worth": 5}},
    "bonus": {"down": {"round_up_by": 0}, "one": _NO_PIPS},
    "winner_scores": {
        "total": {"own_pips": 0},
        "all": {"own_pips": 1},
        "one": _NO_PIPS | {"winning_block": 1, "point_worth": 20},
    },
    "tied_block": {
        "opener": {"opener_weight": -1},
        "blocker": {"blocker_weight": -1},
        "against_blocker": {"blocker_weight": 1},
    },
}


def score_table(rules: object) -> ScoreTable:
    changes = (values.get(getattr(rules, name), {}) for name, values in SCORING.items())
    return ScoreTable(**{field: number for change in changes for field, number in change.items()})
