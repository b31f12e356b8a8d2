"""Named tables: each a variant with some house rules, as one place plays it. A new one needs only a row here."""

from typing import Any, NamedTuple


class NamedTable(NamedTuple):
    """Its rules are defaults, which keywords may change."""

    title: str
    variant: str
    rules: dict[str, Any]
    in_a_match: dict[str, Any]
    hand_sizes: tuple[int, ...] = ()  # without teams, for two players, three and four, if not the variant's

    def keywords(self, match: bool, teams: bool, players: int | None) -> dict[str, Any]:
        size = None if teams else dict(enumerate(self.hand_sizes, start=2)).get(players or 2)
        return ({"hand_size": size} if size else {}) | self.rules | (self.in_a_match if match else {})

    def is_played_by(self, rules: object) -> bool:
        """Whether a hand under these rules is one of this table's. Later hands of a match open freely."""
        marks = {"variant": self.variant} | self.rules
        return all(getattr(rules, name) == value for name, value in marks.items() if name != "opening")


def _in_pairs(title: str, in_a_match: dict[str, Any], **rules: Any) -> NamedTable:
    return NamedTable(title, "block", {"teams": True, **rules}, {"next_leader": "hand_winner", **in_a_match})


NAMED_TABLES = {
    "muggins": NamedTable("Muggins", "all_fives", {"spinner": False}, {}),
    "fives_and_threes": NamedTable(
        "Fives and Threes", "all_fives",
        {"draw": "none", "spinner": False, "count": "fives_and_threes", "bonus": "one"},
        {"target": 61, "match_ends": "exact"}, hand_sizes=(7, 5, 5),
    ),
    "dominican": _in_pairs(
        "Dominican", {"target": 200}, opening="highest_double", winner_scores="all", out_on_both_ends=25,
        pass_bonus=25, first_pass_bonus=25, team_block="blocker_and_next", tied_block="blocker",
    ),
    "puerto_rican": _in_pairs(
        "Puerto Rican", {"target": 500}, opening="highest_double", winner_scores="all", out_on_both_ends=100,
        out_on_blank=100,
    ),
    "cuban": _in_pairs(
        "Cuban", {"target": 100}, max_pip=9, hand_size=10, team_block="lightest_hand", tied_block="opener"
    ),
    "jamaican": _in_pairs(
        "Jamaican", {"target": 6, "match_resets": True}, opening="highest_double", winner_scores="one",
        team_block="lightest_hand",
    ),
    "brazilian": _in_pairs(
        "Brazilian", {"target": 6}, opening="highest_double", hand_size=6, winner_scores="one", out_on_double=1,
        out_on_both_ends=2, out_on_both_with_double=3, team_block="lightest_hand", tied_block="against_blocker",
    ),
}  # fmt: skip
