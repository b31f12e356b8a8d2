"""A position as plain data: all that a picture or a page needs, and no more than its viewer may see."""

from dataclasses import dataclass
from typing import NamedTuple

from cross_env.rules.variants import Rules

Tile = tuple[int, int]


class Placement(NamedTuple):
    """A tile on the table.

    Ends are numbered as they appear. A hub opens one for each side and a line 0 (high half) and 1; trains are
    numbered by seat, the Mexican train last. A double that owes three sides keeps its end and adds two. A spinner's
    tips are ends 2 and 3.
    """

    seat: int | None  # None for a hub that was set aside
    against: int
    leaving: int
    end: int | None  # None for the first tile


class End(NamedTuple):
    suit: int
    owed: bool
    locked: bool  # waiting for its own double
    marked: bool  # a train open to all


class Award(NamedTuple):
    """What a tile or a pass scored, if anything, in a game that has points in mid-hand."""

    move: int  # from 0, draws included
    laid: int  # the tiles on the table after it
    for_pass: bool
    seat: int  # that scored
    points: int


@dataclass(frozen=True)
class Scene:
    rules: Rules
    viewer: int | None  # None where every hand is shown
    placements: tuple[Placement, ...]
    ends: tuple[End, ...]
    hands: tuple[tuple[Tile, ...] | None, ...]  # None for a hidden hand
    hand_sizes: tuple[int, ...]
    boneyard: int
    turn: int
    chaining: bool  # the mover must go on along their own train
    free_move: bool  # the mover has the move that a double gave, and is bound by no debt
    over: bool
    blocked: bool
    winners: tuple[int, ...]
    points: tuple[int, ...]
    pips: tuple[int, ...]  # left in each hand, once the hand is over
    lightest: tuple[int, ...]  # the seats of the side that went out, or of those that a block went to
    bonus: int  # what a side that is alone lightest takes for that
    finish: str | None  # the house rule that paid for the way in which it went out
    awards: tuple[Award, ...]
    hub: int | None  # the suit of the hub or spinner, laid or awaited
    hand_number: int  # from 0
    totals: tuple[int, ...]  # of the finished hands
    match_winners: tuple[int, ...]
