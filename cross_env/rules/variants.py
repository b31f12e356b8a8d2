"""The nine games as rows of rule fields, and the house rules that change them."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from cross_env.rules.house_rules import HOUSE_RULES, SETS
from cross_env.rules.named_tables import NAMED_TABLES
from cross_env.rules.score_table import FINISHES, PASS_BONUSES, ScoreTable, score_table
from cross_env.util.checks import flag, known_keys, one_of, plain_name, quote, unknown, whole_number

MAX_PLAYERS = 8
EVERY_DOUBLE = max(SETS) + 1
_LARGEST_SMALL_SET = 5
MATCH_RULES = ("match", "target", "next_leader", "opening_hands", "match_ends", "match_resets")


@dataclass(frozen=True)
class Rules:
    """Everything that decides how a game is played. The defaults are those of Cross."""

    variant: str
    players: int = 2
    max_pip: int = 6
    hand_size: int = 7
    draw: str = "until"
    reserve: int = 0
    opening: str = "any_double"  # or any_tile, hub, hub_set_aside, highest_double, highest_tile
    hub: int | None = None  # the opening double, where the rules name one
    teams: bool = False
    unlock: str | None = None  # set where each arm waits for its own double
    dead_double: str = "release"
    blank_penalty: int = 0
    match: bool = False
    target: int | None = 100  # None where only the last hub ends a match
    scoring: str = "difference"  # or penalty, fives: the row that `score_table` starts from
    hub_sides: int = 4  # sides that the first tile owes; 0 makes a line
    double_sides: int = 0  # sides that a later double owes
    owing_doubles: int = 0  # how many later doubles owe them
    trains: bool = False
    spinner: bool = False
    first_turn: str = "one"
    winner_scores: str = "difference"
    team_block: str = "sum"
    next_leader: str = "rotate"
    opening_hands: str = "all"
    match_ends: str = "after_hand"
    bonus: str = "nearest"
    count: str | None = None  # set where the ends are added up after each tile
    after_double: str = "cover"
    out_on_double: int = 0
    out_on_blank: int = 0
    out_on_both_ends: int = 0
    out_on_both_with_double: int = 0
    pass_bonus: int = 0
    first_pass_bonus: int = 0
    tied_block: str = "tie"
    match_resets: bool = False

    @cached_property
    def score_table(self) -> ScoreTable:
        return score_table(self)

    @cached_property
    def scores_in_play(self) -> bool:
        """Whether points are made before the hand ends."""
        return any(getattr(self, name) for name in ("count", *PASS_BONUSES))

    @cached_property
    def tracks_play(self) -> bool:
        """Whether it matters who laid the first tile and the last, which that was, or who has passed since."""
        by_seat = self.tied_block != "tie" or self.team_block == "blocker_and_next" or self.next_leader == "hand_winner"
        return by_seat or any(getattr(self, name) for name in (*FINISHES, *PASS_BONUSES))

    @cached_property
    def title(self) -> str:
        """That of the last named table whose way of playing a hand this is, or else the variant's."""
        tables = [table for table in NAMED_TABLES.values() if table.is_played_by(self)]
        return (tables[-1] if tables else VARIANTS[self.variant]).title

    @cached_property
    def suits(self) -> int:
        return self.max_pip + 1

    @cached_property
    def tiles(self) -> int:
        return self.suits * (self.suits + 1) // 2

    @cached_property
    def sides(self) -> int:
        """How many parties compete. Seat `s` plays for side `s % sides`."""
        return 2 if self.teams else self.players

    @cached_property
    def named_ends(self) -> int:
        """How many ends a move can name with `@`. Muggins uses two of its four, and so has the ids of All Fives."""
        return self.players + 1 if self.trains else 4 if self.count else 0

    @cached_property
    def planes(self) -> int:
        """Blocks of suits x suits action ids: one for each named end, and one for tiles that name none."""
        return self.named_ends + (not self.trains)

    @cached_property
    def num_actions(self) -> int:
        return self.planes * self.suits**2 + 2

    @cached_property
    def set_aside(self) -> tuple[int, ...]:
        """The id of a hub that is laid before the deal, if there is one."""
        return (self.hub * (self.hub + 3) // 2,) if self.opening == "hub_set_aside" and self.hub is not None else ()

    @cached_property
    def plays_every_hub(self) -> bool:
        """Whether this is a match of one hand for each hub, unless a `target` cuts it short."""
        return self.match and self.scoring == "penalty"

    @cached_property
    def hands_an_episode(self) -> int:
        """Roughly, for sharing out work."""
        if self.match_resets and self.sides == 2:
            return min(3 * 2 ** ((self.target or 1) - 1), 1000)  # a run of wins takes three hands, and few are enough
        return 8 if self.match else 1

    @cached_property
    def plays_for_totals(self) -> bool:
        """Whether a search values a hand by the totals that it leaves. Where they reset, one hand hardly moves the odds
        of the match, and the best way to win that is to win the hand."""
        return self.match and not self.match_resets

    @cached_property
    def boneyard_size(self) -> int:
        return self.tiles - self.players * self.hand_size - len(self.set_aside)

    @cached_property
    def max_moves(self) -> int:
        """No hand is longer: each tile laid, each draw with its pass, and the passes between two tiles."""
        # With trains it can take a round of passes to mark the one train that somebody can use.
        passes_between_tiles = self.players * (1 + self.trains) - 1
        draws = 0 if self.draw == "none" else self.boneyard_size
        return self.tiles + 2 * draws + (self.tiles + 1) * passes_between_tiles

    def of_hand(self, number: int) -> "Rules":
        """The rules under which hand `number` of a match, counted from 0, could be played on its own."""
        usual = _usual_rules(self.variant, self.players, self.max_pip, self.teams)
        opening, hub = self.opening, self.hub
        if number and opening != usual.opening and (self.opening_hands == "first" or self.next_leader != "rotate"):
            opening, hub = usual.opening, usual.hub
        if hub is not None and self.plays_every_hub:
            hub = self.max_pip - number
        return replace(self, opening=opening, hub=hub, **{name: getattr(usual, name) for name in MATCH_RULES})

    def to_dict(self) -> dict[str, Any]:
        """The keyword arguments that give these rules, without those left at their defaults."""
        usual = _defaults(self)
        options: dict[str, Any] = {"variant": self.variant, "players": self.players}
        for name in (*HOUSE_RULES, "match"):
            if getattr(self, name) not in (getattr(usual, name), None):
                options[name] = getattr(self, name)
        return options

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules, astuple(self)  # without whichever properties happen to be cached

    def __deepcopy__(self, memo: object) -> "Rules":
        return self  # OpenSpiel copies a state for every move that it tries

    def __str__(self) -> str:
        options = list(self.to_dict().items())[2:]
        changes = "".join(f", {name}={value}" for name, value in options)
        return f"{self.variant} for {self.players} players{changes}"


@dataclass(frozen=True)
class Variant:
    title: str
    hand_sizes: tuple[int, ...]  # for two players, three, and so on
    rules: Rules


def _row(title: str, hand_sizes: tuple[int, ...], **fields: Any) -> tuple[str, Variant]:
    return plain_name(title), Variant(title, hand_sizes, Rules(plain_name(title), **fields))


_PENALTY_GAME: dict[str, Any] = {
    "players": 4, "draw": "one", "scoring": "penalty", "target": None, "owing_doubles": EVERY_DOUBLE,
}  # fmt: skip
_LINE_GAME: dict[str, Any] = {"opening": "any_tile", "hub_sides": 0}

VARIANTS = dict([
    _row("Cross", (7, 6, 5)),
    _row("Sebastopol", (7, 7, 7), players=4, opening="hub"),
    _row("Double Cross", (7, 6, 5), double_sides=3, owing_doubles=1),
    _row("Maltese Cross", (7, 5, 5), unlock="each"),
    _row("Chicken Foot", (9, 7, 7, 6, 6, 6, 6), **_PENALTY_GAME, max_pip=9, opening="hub", double_sides=3),
    _row("Mexican Train", (15, 15, 15, 12, 12, 11, 11), **_PENALTY_GAME, max_pip=12, opening="hub_set_aside",
         hub_sides=0, double_sides=1, trains=True),
    _row("Block", (7, 5, 5), **_LINE_GAME, draw="none"),
    _row("Draw", (7, 5, 5), **_LINE_GAME),
    _row("All Fives", (9, 7, 5), **_LINE_GAME, scoring="fives", count="fives", spinner=True, target=200),
])  # fmt: skip
GAME_NAMES = (*VARIANTS, *NAMED_TABLES)
RULE_KEYWORDS = ("variant", "players", "match", *HOUSE_RULES)  # all that `make_rules` takes


def make_rules(variant: str = "cross", players: int | None = None, **options: Any) -> Rules:
    """The rules of a variant or named table with house rules (and `match`) applied, or a ValueError with the reason."""
    game = one_of("variant", variant, GAME_NAMES)
    for name in options:
        if name not in (*HOUSE_RULES, "match"):
            raise unknown("house rule", name, HOUSE_RULES)
    house: dict[str, Any] = {
        name: flag(name, value) if name == "match" else HOUSE_RULES[name].read(value)
        for name, value in options.items()
        if value is not None
    }
    players = None if players is None else whole_number("players", players, 2, MAX_PLAYERS)
    variant, house = _with_named_table(game, players, house)
    standard, teams = VARIANTS[variant].rules, house.get("teams", False)
    players = players or (4 if teams else standard.players)
    for name in house:
        if name in HOUSE_RULES and (reason := HOUSE_RULES[name].refusal(standard, house | {"players": players})):
            raise ValueError(reason if options.get(name) is not None else f"{reason} ({game} has {name}={house[name]})")

    rules = replace(_usual_rules(variant, players, house.get("max_pip", standard.max_pip), teams), **house)
    if rules.opening == "highest_double":
        rules = replace(rules, hub=None)
    if not rules.hand_size:
        most = len(VARIANTS[variant].hand_sizes) + 1
        raise ValueError(f"{variant} seats 2 to {most} players; give hand_size to seat {players}")
    if rules.hub is not None and rules.hub > rules.max_pip:
        raise ValueError(f"hub must be at most max_pip ({rules.max_pip}), not {rules.hub}")
    if "hand_size" not in house:
        rules = replace(rules, hand_size=_fitting_hand_size(rules))
    if rules.boneyard_size < 0:
        raise ValueError(
            f"a deal of {rules.hand_size} tiles to {players} players is larger than the "
            f"double-{rules.max_pip} set allows; lower hand_size or raise max_pip"
        )
    return rules


def _with_named_table(game: str, players: int | None, house: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The variant and house rules that are meant. A keyword that undoes one of a table's rules leaves neither."""
    if not (table := NAMED_TABLES.get(game)):
        return game, house
    own = table.keywords(house.get("match", False), house.get("teams", False), players)
    usual = vars(VARIANTS[table.variant].rules) | {"hand_size": None}  # which depends on the seats
    return table.variant, {
        name: value for name, value in (own | house).items() if name not in own or value != usual[name]
    }


def rules_from_dict(options: object) -> Rules:
    """Rules from a file's keywords, in any letter case."""
    if not isinstance(options, Mapping):
        raise ValueError(f"the rules must be a table of names and values, not {quote(options)}")
    return make_rules(**known_keys("rule", options, RULE_KEYWORDS))


def _usual_rules(variant: str, players: int, max_pip: int, teams: bool) -> Rules:
    row = VARIANTS[variant]
    hand_size = 7 if teams else dict(enumerate(row.hand_sizes, start=2)).get(players, 0)
    hub = max_pip if row.rules.opening in ("hub", "hub_set_aside") else None
    return replace(row.rules, players=players, max_pip=max_pip, hand_size=hand_size, hub=hub, teams=teams)


def _fitting_hand_size(rules: Rules) -> int:
    """A set too small for the usual deal is shared out as if the boneyard were one more hand."""
    if rules.boneyard_size >= 0 or rules.max_pip > _LARGEST_SMALL_SET:
        return rules.hand_size
    return max(rules.tiles // (rules.players + 1), 1)


def _defaults(rules: Rules) -> Rules:
    """What each house rule would be if it alone were left out."""
    usual = _usual_rules(rules.variant, rules.players, rules.max_pip, rules.teams)
    return replace(usual, max_pip=VARIANTS[rules.variant].rules.max_pip, teams=False)


class Choice(NamedTuple):
    """What a house rule can be in one game."""

    values: tuple[Any, ...] | range
    default: Any  # None where the game's own way is none of the values


def house_choices(rules: Rules, names: Iterable[str] = HOUSE_RULES) -> dict[str, Choice]:
    """Those of the house rules that could be changed in `rules` with the rest left as they are."""
    standard, given = VARIANTS[rules.variant].rules, rules.to_dict()
    usual = _defaults(rules)
    usual = replace(usual, hand_size=_fitting_hand_size(replace(rules, hand_size=usual.hand_size)))
    ranges = {
        "hub": range(rules.suits),
        "hand_size": range(1, (rules.tiles - len(rules.set_aside)) // rules.players + 1),
    }
    choices = {}
    for name in names:
        rule = HOUSE_RULES[name]
        values = ranges.get(name, rule.values)
        if not isinstance(values, range):
            values = tuple(value for value in values if _accepts(given | {name: value}))
        elif rule.refusal(standard, given | {name: values[0]}):
            continue
        default = getattr(usual, name)
        default = default if default is not None and default in rule.values else None
        settled = name not in given and default is not None and rule.refusal(standard, given | {name: default})
        if values and list(values[:2]) != [default] and not settled:
            choices[name] = Choice(values, default)
    return choices


def _accepts(options: dict[str, Any]) -> bool:
    try:
        make_rules(**options)
    except ValueError:
        return False
    return True
