"""The house rules, each declared once. Keywords, flags, config keys, records, the lobby and JavaScript follow.

A rule sets the field of `variants.Rules` that has its name, and a variant's row gives its default.
"""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from cross_env.util.checks import flag, one_of, whole_number

SETS = (2, 3, 4, 5, 6, 9, 12, 15, 18)


class Refusal(NamedTuple):
    """It holds where each fact of `when` has one of its listed values, unless each of `unless` has too.

    The facts are the keywords given, with `players`, and the variant's own fields, as `game_trains`.
    """

    reason: str
    when: dict[str, Any]
    unless: dict[str, Any]


class HouseRule(NamedTuple):
    """One keyword that changes a game."""

    name: str
    title: str  # for players, as the labels are
    values: tuple[Any, ...] | range  # all words, all numbers or both booleans
    labels: Mapping[Any, str] | str  # for each value, or a format for them all
    description: str
    refusals: tuple[Refusal, ...]

    @property
    def kind(self) -> type:
        """`str`, `int` or `bool`."""
        return type(self.values[0])

    def label(self, value: object) -> str:
        """One of the values in a player's words."""
        return self.labels.format(value) if isinstance(self.labels, str) else self.labels[value]

    def read(self, value: object) -> Any:
        """The value as `values` has it, from whatever a user typed."""
        if self.kind is bool:
            return flag(self.name, value)
        if self.kind is str:
            # Interned, so that equal rules pickle alike however they were spelt.
            return sys.intern(one_of(f"{self.name} rule", value, list(map(str, self.values))))
        if isinstance(self.values, range):
            return whole_number(self.name, value, self.values[0], self.values[-1])
        if (number := whole_number(self.name, value)) not in self.values:
            raise ValueError(f"{self.name} must be one of {', '.join(map(str, self.values))}, not {number}")
        return number

    def refusal(self, game: Any, given: Mapping[str, Any]) -> str | None:
        """Why the rule cannot be added to a variant's own rules along with the other keywords, if it cannot."""

        def met(facts: dict[str, Any]) -> bool:
            return all(
                (getattr(game, name[5:]) if name.startswith("game_") else given.get(name)) in values
                for name, values in facts.items()
            )

        for reason, when, unless in self.refusals:
            if met(when) and not (unless and met(unless)):
                return f"{self.name}{reason}".format(game=game.variant, **given)
        return None


def _rule(
    name: str, title: str, values: dict[Any, str] | tuple[Any, str], description: str, *refusals: Refusal
) -> tuple[str, HouseRule]:
    """`values` gives each value its label, or pairs the values with a format."""
    known, labels = (tuple(values), values) if isinstance(values, dict) else values
    return name, HouseRule(name, title, known, labels, description, refusals)


def _never(reason: str, **when: list[Any]) -> Refusal:
    """The reason goes on from the rule's name."""
    return Refusal(reason, when, {})


def _only(reason: str, when: dict[str, list[Any]] | None = None, **needed: list[Any]) -> Refusal:
    return Refusal(reason, when or {}, needed)


_OPENINGS = ["highest_double", "highest_tile"]
_IN_A_MATCH = _only(" applies only to a match", match=[True])
_WITH_TRAINS = _only(" does not apply to {game}, which has no trains", game_trains=[True])
_FOR_A_DIFFERENCE = _only(
    " does not apply to {game}, whose winner scores no difference of pips", game_scoring=["difference"]
)
_BLOCK_OR_DRAW: dict[str, Any] = {"game_scoring": ["difference"], "game_hub_sides": [0]}
_NOT_BLOCK_OR_DRAW = " does not apply to {game}; only block and draw have it"
_MOST_WITH_RESETS = 12  # about 6,000 hands


def _bonus(name: str, title: str, occasion: str) -> tuple[str, HouseRule]:
    return _rule(name, title, (range(501), "{}"), f"points for {occasion}", _only(_NOT_BLOCK_OR_DRAW, **_BLOCK_OR_DRAW))


HOUSE_RULES = dict([
    _rule("max_pip", "Set", (SETS, "Double-{}"), "the highest number in the set"),
    _rule("hand_size", "Tiles each", (range(1, 10_001), "{}"), "tiles dealt to each seat"),
    _rule(
        "draw", "Drawing", {"until": "Until a tile fits", "one": "One tile", "none": "None"},
        "how many tiles a player draws when nothing fits",
    ),
    _rule(
        "reserve", "Reserve", {0: "None", 1: "One tile", 2: "Two tiles"}, "tiles of the boneyard that are never drawn"
    ),
    _rule(
        "opening", "Opening", {"highest_double": "Highest double", "highest_tile": "Highest double or tile"},
        "the highest double dealt leads; if there is none, deal again or lead the heaviest tile",
        _never(" does not apply to {game}, whose hub is set aside", game_trains=[True]),
        _only("=highest_tile does not apply to {game}, which must open with a double", {"opening": ["highest_tile"]},
              game_hub_sides=[0]),
    ),
    _rule(
        "hub", "Hub", (range(max(SETS) + 1), "{0}-{0}"), "the double that opens the hand",
        _only(" does not apply to {game}, which opens on no fixed double", game_opening=["hub", "hub_set_aside"]),
        _never(" cannot be set in a {game} match, which plays every hub", game_scoring=["penalty"], match=[True]),
        _never(" and opening both choose the first tile; give only one", opening=_OPENINGS),
    ),
    _rule(
        "teams", "Teams", {False: "No", True: "Two against two"}, "seats 0 and 2 play against seats 1 and 3",
        _never(" do not apply to {game}, where each player counts their own penalties", teams=[True],
               game_scoring=["penalty"]),
        _only(" need four players, not {players}", {"teams": [True]}, players=[4]),
    ),
    _rule(
        "unlock", "Arms open", {"each": "One by one", "all": "All together"},
        "an arm grows once it has its own double, or only once all four have",
        _only(" does not apply to {game}, whose arms never lock", game_unlock=["each"]),
    ),
    _rule(
        "dead_double", "Dead double", {"release": "Is let go", "block": "Blocks the hand"},
        "a double that can never be covered is let go, or blocks the hand",
    ),
    _rule(
        "blank_penalty", "Double blank", ((0, 25, 50), "Costs {}"), "what the 0-0 costs if it is left in a hand",
        _only(" does not apply to {game}, whose points are not penalties", game_scoring=["penalty"]),
    ),
    _rule("target", "Target", (range(1, 100_001), "{}"), "the points that end a match", _IN_A_MATCH),
    _rule(
        "spinner", "Spinner", {True: "Yes", False: "No (Muggins)"},
        "the first double opens two more ends; without it the game is Muggins",
        _only(" does not apply to {game}; only all_fives has one", game_spinner=[True]),
    ),
    _rule(
        "hub_sides", "Hub's sides", {4: "Four", 6: "Six"},
        "the tiles that the opening double needs before any other is laid",
        _only(" does not apply to {game}; only chicken_foot has a choice of them", game_scoring=["penalty"],
              game_trains=[False]),
    ),
    _rule(
        "first_turn", "First turn", {"one": "One tile", "chain": "A whole chain"},
        "a first turn lays one tile, or a chain of them on the player's own train", _WITH_TRAINS,
    ),
    _rule(
        "after_double", "After a double", {"cover": "Cover it", "anywhere": "Lay anywhere"},
        "the move that a double gives must cover it, or may go on any open train", _WITH_TRAINS,
        _never("=anywhere does not go with first_turn=chain, which keeps a player to their own train",
               after_double=["anywhere"], first_turn=["chain"]),
    ),
    _rule(
        "winner_scores", "Winner scores",
        {"difference": "The usual points", "total": "All the others' pips", "all": "The pips of all four hands",
         "one": "One point"},
        "the winner of a block subtracts their own pips, or does not; teams may add theirs; or a hand is one point",
        _FOR_A_DIFFERENCE,
        _never("=total does not apply with teams, whose winners subtract nothing anyway", winner_scores=["total"],
               teams=[True]),
        _only("=all applies only with teams", {"winner_scores": ["all"]}, teams=[True]),
    ),
    _bonus("out_on_double", "Out on a double", "going out on a double"),
    _bonus("out_on_blank", "Out on 0-0", "going out on the 0-0"),
    _bonus("out_on_both_ends", "Out on both ends", "going out on a mixed tile whose numbers were the two ends"),
    _bonus("out_on_both_with_double", "Out on both, with a double", "going out on a double that both ends showed"),
    _bonus("pass_bonus", "Everyone passes", "laying again after every other player has passed"),
    _bonus("first_pass_bonus", "First tile passed", "a first tile on which the next player passes; twice if mixed"),
    _rule(
        "team_block", "Block goes to",
        {"sum": "The lighter team", "lightest_hand": "The lightest hand", "blocker_and_next": "Blocker or next seat"},
        "a block goes to the team with fewer pips, the lightest hand, or the lighter of the blocker and the next seat",
        _only(" applies only with teams", teams=[True]),
        _only(f"=blocker_and_next{_NOT_BLOCK_OR_DRAW}", {"team_block": ["blocker_and_next"]}, **_BLOCK_OR_DRAW),
    ),
    _rule(
        "tied_block", "Level block",
        {"tie": "Is a tie", "opener": "Goes to the opener", "blocker": "Goes to the blocker",
         "against_blocker": "Goes against the blocker"},
        "a level block is a tie, or is settled by who laid the first tile or the last", _FOR_A_DIFFERENCE,
    ),
    _rule(
        "next_leader", "Next leader",
        {"rotate": "The next seat", "winner": "Whoever went out", "hand_winner": "Whoever won"},
        "the lead moves one seat on each hand, or goes to whoever went out, or to whoever won a block too", _IN_A_MATCH,
        _only(f"=hand_winner{_NOT_BLOCK_OR_DRAW}", {"next_leader": ["hand_winner"]}, **_BLOCK_OR_DRAW),
    ),
    _rule(
        "opening_hands", "Opening binds", {"all": "Every hand", "first": "The first hand"},
        "the rule for the opening binds every hand of a match, or only the first", _IN_A_MATCH,
        _only(" applies only with the house rule opening", opening=_OPENINGS),
        _never("=all does not go with next_leader={next_leader}, where whoever went out leads", opening_hands=["all"],
               next_leader=["winner", "hand_winner"]),
    ),
    _rule(
        "count", "The count", {"fives": "Fives", "fives_and_threes": "Fives and threes"},
        "the ends score their sum if five divides it, or one for each five and each three in it",
        _only(" does not apply to {game}; only all_fives adds up its ends", game_scoring=["fives"]),
    ),
    _rule(
        "bonus", "Going out scores",
        {"nearest": "Pips, to the nearest five", "down": "Pips, rounded down", "one": "One point"},
        "the pips left in the other hands are rounded to the nearest five, or down; or going out scores one point",
        _only(" does not apply to {game}; only all_fives rounds its pips", game_scoring=["fives"]),
    ),
    _rule(
        "match_ends", "Match ends", {"after_hand": "After a hand", "at_once": "At once", "exact": "Only exactly"},
        "a match ends after the hand in which the target is reached, or there and then, or only if it is hit exactly",
        _only(" does not apply to {game}; only all_fives is won in mid-hand", game_scoring=["fives"]), _IN_A_MATCH,
        _only("=exact needs bonus=one, so that a side one point short can still win", {"match_ends": ["exact"]},
              bonus=["one"]),
    ),
    _rule(
        "match_resets", "Totals reset", {False: "Never", True: "Once every side has scored"},
        "all totals return to 0 once every side has points", _IN_A_MATCH,
        _only(" applies only with winner_scores=one", winner_scores=["one"]),
        _only(f" needs a target of at most {_MOST_WITH_RESETS}, since each point more doubles the length of the match",
              {"match_resets": [True]}, target=[*range(1, _MOST_WITH_RESETS + 1)]),
    ),
])  # fmt: skip
