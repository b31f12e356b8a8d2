"""The house rules, each declared once. Keywords, flags, config keys, records and the browser's lobby follow from here.

A rule sets the field of `variants.Rules` that has its name, and a variant's row gives its default.
"""

import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from cross_env.util.checks import flag, one_of, whole_number

SETS = (2, 3, 4, 5, 6, 9, 12, 15, 18)

# A test of the variant's own `Rules` and of the keywords given, with `players`; and the reason to give if it holds.
Refusal = tuple[Callable[[Any, Mapping[str, Any]], object], str]


class HouseRule(NamedTuple):
    """One keyword that changes a game."""

    name: str
    values: tuple[Any, ...] | range  # all words, all numbers or both booleans
    description: str
    refusals: tuple[Refusal, ...]

    @property
    def kind(self) -> type:
        """`str`, `int` or `bool`."""
        return type(self.values[0])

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
        reasons = (reason for holds, reason in self.refusals if holds(game, given))
        return next((reason.format(game=game.variant, **given) for reason in reasons), None)


def _rule(name: str, values: tuple[Any, ...] | range, description: str, *refusals: Refusal) -> tuple[str, HouseRule]:
    return name, HouseRule(name, values, description, refusals)


def _penalties(game: Any) -> bool:
    return bool(game.scoring == "penalty")


HOUSE_RULES = dict([
    _rule("max_pip", SETS, "the highest number in the set"),
    _rule("hand_size", range(1, 10_001), "tiles dealt to each seat"),
    _rule("draw", ("until", "one", "none"), "how many tiles a player draws when nothing fits"),
    _rule("reserve", (0, 1, 2), "tiles of the boneyard that are never drawn"),
    _rule(
        "opening", ("highest_double", "highest_tile"),
        "the highest double dealt leads; if there is none, deal again or lead the heaviest tile",
        (lambda game, given: game.trains, "opening does not apply to {game}, whose hub is set aside"),
        (lambda game, given: given["opening"] == "highest_tile" and game.hub_sides,
         "opening=highest_tile does not apply to {game}, which must open with a double"),
    ),
    _rule(
        "hub", range(max(SETS) + 1), "the double that opens the hand",
        (lambda game, given: game.opening not in ("hub", "hub_set_aside"),
         "hub does not apply to {game}, which opens on no fixed double"),
        (lambda game, given: _penalties(game) and given.get("match"),
         "hub cannot be set in a {game} match, which plays every hub"),
        (lambda game, given: "opening" in given, "opening and hub both choose the first tile; give only one"),
    ),
    _rule(
        "teams", (False, True), "seats 0 and 2 play against seats 1 and 3",
        (lambda game, given: given["teams"] and _penalties(game),
         "teams do not apply to {game}, where each player counts their own penalties"),
        (lambda game, given: given["teams"] and given["players"] != 4, "teams need four players, not {players}"),
    ),
    _rule(
        "unlock", ("each", "all"), "an arm grows once it has its own double, or only once all four have",
        (lambda game, given: not game.unlock, "unlock does not apply to {game}, whose arms never lock"),
    ),
    _rule("dead_double", ("release", "block"), "a double that can never be covered is let go, or blocks the hand"),
    _rule(
        "blank_penalty", (0, 25, 50), "what the 0-0 costs if it is left in a hand",
        (lambda game, given: not _penalties(game),
         "blank_penalty does not apply to {game}, whose points are not penalties"),
    ),
    _rule(
        "target", range(1, 100_001), "the points that end a match",
        (lambda game, given: _penalties(game), "target does not apply to {game}, whose match plays every hub"),
        (lambda game, given: not given.get("match"), "target applies only to a match"),
    ),
    _rule(
        "spinner", (True, False), "the first double opens two more ends; without it the game is Muggins",
        (lambda game, given: not game.spinner, "spinner does not apply to {game}; only all_fives has one"),
    ),
    _rule(
        "hub_sides", (4, 6), "the tiles that the opening double needs before any other is laid",
        (lambda game, given: not (_penalties(game) and game.hub_sides),
         "hub_sides does not apply to {game}; only chicken_foot has a choice of them"),
    ),
    _rule(
        "first_turn", ("one", "chain"), "a first turn lays one tile, or a chain of them on the player's own train",
        (lambda game, given: not game.trains, "first_turn does not apply to {game}, which has no trains"),
    ),
    _rule(
        "winner_scores", ("difference", "total"),
        "the winner of a block scores the others' pips less their own, or all of them",
        (lambda game, given: game.scoring != "difference",
         "winner_scores does not apply to {game}, whose winner scores no difference of pips"),
        (lambda game, given: given.get("teams"),
         "winner_scores does not apply with teams, whose winners subtract nothing anyway"),
    ),
    _rule(
        "team_block", ("sum", "lightest_hand"),
        "a block goes to the team with fewer pips, or to the one that holds the lightest hand",
        (lambda game, given: not given.get("teams"), "team_block applies only with teams"),
    ),
    _rule(
        "next_leader", ("rotate", "winner"), "the lead moves one seat on each hand, or goes to whoever went out",
        (lambda game, given: not given.get("match"), "next_leader applies only to a match"),
    ),
])  # fmt: skip
