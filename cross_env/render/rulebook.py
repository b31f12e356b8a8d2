"""How to play, for a newcomer. The words are made from the rules in force, and never from a game's name."""

from dataclasses import replace

from cross_env.render import words
from cross_env.render.score_words import FINISH_WORDS, NUMBERS
from cross_env.rules.house_rules import HOUSE_RULES
from cross_env.rules.variants import Rules

_TIES = {
    "tie": "and is a tie if that is level",
    "opener": "and if that is level, to whichever of them laid the first tile",
    "blocker": "and if that is level, to whichever of them laid the last tile",
    "against_blocker": "and if that is level, whichever of them laid the last tile loses",
}
_DRAWING = {
    "until": "If nothing fits, draw until something does.",
    "one": "If nothing fits, draw one tile.",
    "none": "There is no drawing: if nothing fits, pass.",
}


def summary(rules: Rules) -> str:
    """What sets a game apart, in two or three sentences."""
    if rules.trains:
        shape = "Build your own train, or the Mexican one."
    elif rules.owing_doubles > 1:
        shape = "Every double needs three toes before play goes on."
    elif rules.owing_doubles:
        shape = "Four arms grow from a double, and a second double forks one of them."
    elif rules.unlock:
        shape = "Four arms grow from a double, but each needs its own double first."
    elif rules.hub_sides:
        shape = f"Four arms grow from {words.opener(rules)}."
    else:
        shape = "One line, which the first double opens four ways." if rules.spinner else "One line with two ends."
    return " ".join(filter(None, [shape, *_scoring_in_short(rules), _DRAWING[_draw_rule(rules)]]))


def _scoring_in_short(rules: Rules) -> list[str]:
    table, passes = rules.score_table, rules.pass_bonus or rules.first_pass_bonus
    bonuses = ["the tile that goes out"] * any(getattr(rules, name) for name in FINISH_WORDS)
    bonuses += ["making others pass"] * bool(passes)
    return [
        "Pips left count against you." * table.penalties,
        f"Score when the ends add up to a multiple of {_units(rules)}." if table.counts else "",
        "A hand won is one point." * (rules.winner_scores == "one"),
        f"There are bonuses for {words.listed(bonuses)}." if bonuses else "",
        f"Reach {rules.target} before the others score." * rules.match_resets,
    ]


def _units(rules: Rules) -> str:
    return words.listed([NUMBERS[unit] for unit, _ in rules.score_table.counts], "or")


def how_to_play(rules: Rules, hand_number: int = 0, aim: str = "") -> list[tuple[str, str]]:
    """Headings, each with its paragraph, for one hand of a match, counted from 0. `aim` replaces the game's own."""
    sections = {
        "The aim": _aim(rules, aim),
        "The first tile": _opening(rules, hand_number),
        "Your turn": _turn(rules),
        "Doubles": _doubles(rules),
        "When nothing fits": _drawing(rules),
        "Who wins": _winning(rules),
        "Points": _points(rules),
        "The match": _match(rules),
    }
    return [(heading, " ".join(filter(None, sentences))) for heading, sentences in sections.items() if any(sentences)]


def house_rules_in_force(rules: Rules) -> list[tuple[str, str]]:
    """The title and the value of each that differs from the game's own."""
    changed = [(HOUSE_RULES[name], value) for name, value in rules.to_dict().items() if name in HOUSE_RULES]
    return [(rule.title, rule.label(value)) for rule, value in changed]


def _draw_rule(rules: Rules) -> str:
    """A deal can leave nothing to draw."""
    return rules.draw if rules.boneyard_size > rules.reserve else "none"


def _aim(rules: Rules, aim: str) -> list[str]:
    fives = rules.scoring == "fives"
    return [
        aim or ("Score the most points." if fives else "Be the first to lay all your tiles."),
        f"A tile has two halves, each with 0 to {rules.max_pip} dots, called pips. A double has the same on both.",
        f"Everyone is dealt {rules.hand_size} of the {rules.tiles} tiles.",
        "The rest lie face down as the boneyard." if rules.boneyard_size else "",
        "The player opposite is your partner: you win and score together." if rules.teams else "",
    ]


def _opening(rules: Rules, hand_number: int) -> list[str]:
    this_hand = rules.of_hand(hand_number)
    rules = replace(rules, opening=this_hand.opening, hub=this_hand.hub)
    later = "Each later hand takes the next double down." if rules.plays_every_hub and rules.hub else ""
    if rules.trains:
        return [f"{words.opener(rules)} is the hub, and lies on the table from the start.", later]
    hub = f"It is the hub, and its {NUMBERS[rules.hub_sides]} sides are filled first." if rules.hub_sides else ""
    by_chance = "" if hand_number else "A player picked by chance begins" + (" the first hand." if rules.match else ".")
    seeks_hub = rules.opening == "hub" and _draw_rule(rules) != "none"
    return [
        f"The hand opens with {words.opener(rules)}.",
        hub,
        by_chance if rules.opening in ("any_tile", "any_double") else "Whoever holds it begins.",
        "A player with no double draws or passes, as when nothing fits." if rules.opening == "any_double" else "",
        "If nobody is dealt a double, the tiles are dealt again." if rules.opening == "highest_double" else "",
        "If nobody does, each in turn draws one tile until it is found." if seeks_hub else "",
        later,
    ]


def _turn(rules: Rules) -> list[str]:
    matching = (
        "Lay one tile, with one half against an open end that shows the same number. "
        "Its other half becomes the new end. If you can lay a tile, you must."
    )
    if rules.trains:
        chain = "On your first turn, a tile on your own train is followed by another for as long as one fits there."
        return [
            matching,
            "You may lay on your own train, on the Mexican train (M), and on any train that is marked as open.",
            chain if rules.first_turn == "chain" else "",
        ]
    alike = "" if rules.named_ends else "Two open ends that show the same number are as good as each other."
    return [matching, alike]


def _doubles(rules: Rules) -> list[str]:
    if rules.after_double == "anywhere":
        role = (
            "A double gives you another move, on any train that is open to you. Once your turn is over, "
            "each uncovered double needs one tile, in any order, before anyone lays elsewhere."
        )
    elif rules.trains:
        role = "A double gives you another move. It must be covered by one tile before anyone lays elsewhere."
    elif rules.owing_doubles:
        which = "Each later double" if rules.owing_doubles > 1 else "The first double on an arm"
        role = f"{which} needs {NUMBERS[rules.double_sides]} tiles before any other is laid. Each starts a new end."
    elif rules.unlock:
        until = "until that is laid" if rules.unlock == "each" else "and no arm grows until all four have theirs"
        role = f"Once the hub is filled, each arm is locked: it takes only the double of its number, {until}."
    elif rules.spinner:
        role = "The first double is the spinner. Once it has a tile on both sides, its two tips open as ends too."
    else:
        role = f"A {'later ' if rules.hub_sides else ''}double lies crosswise, and is otherwise like any other tile."
    if not (rules.hub_sides or rules.trains):
        return [role]
    fate = "play goes on without them" if rules.dead_double == "release" else "the hand ends blocked"
    return [role, f"If a double needs tiles and all of its number are already on the table, {fate}."]


def _drawing(rules: Rules) -> list[str]:
    if _draw_rule(rules) == "none":
        stuck, reserve = "You pass. There is no drawing.", ""
    else:
        then = "until one fits, and lay it" if rules.draw == "until" else "and lay it if it fits, or else pass"
        draws = "tiles" if rules.draw == "until" else "one tile"
        stuck = f"Draw {draws} from the boneyard {then}. When there is nothing left to draw, pass."
        reserve = ("", "The last tile is never drawn.", "The last two tiles are never drawn.")[rules.reserve]
    return [stuck, reserve, "A pass marks your train as open, until you lay on it yourself." if rules.trains else ""]


def _winning(rules: Rules) -> list[str]:
    ending = "The hand ends when someone goes out, by laying their last tile, or is blocked: nobody can lay or draw."
    if rules.score_table.most_points_win:
        return [ending, "The most points win it, whoever goes out."]
    return [ending, f"Going out wins. A block goes to {_lightest(rules)}, {_TIES[rules.tied_block]}."]


def _lightest(rules: Rules) -> str:
    if rules.team_block == "blocker_and_next":
        return "the team of the player who laid the last tile or of the next player, whichever has fewer pips left"
    if rules.team_block == "lightest_hand":
        return "the team of the player with the fewest pips left"
    return f"the {'team' if rules.teams else 'player'} with the fewest pips left"


def _points(rules: Rules) -> list[str]:
    table = rules.score_table
    others = "the other team's hands" if rules.teams else "the other hand" + "s" * (rules.players > 2)
    if table.penalties:
        blank = f"The 0-0 counts {rules.blank_penalty}." if rules.blank_penalty else ""
        return ["The pips left in your hand count against you, so low is good.", blank]
    if table.counts:
        rounded = "to the nearest five" if table.round_up_by else "down to a multiple of five"
        pips = f"the pips left in {others}, rounded {rounded}. At a block, those go to {_lightest(rules)}"
        return [
            f"After each tile, the ends are added up. {_count(rules)}",
            "A double at an end counts both its halves.",
            "A tip of the spinner counts nothing until a tile is on it." if rules.spinner else "",
            f"Going out also scores {pips if table.other_pips else 'one point, and a block nothing'}.",
        ]
    if not table.other_pips:
        won = "A hand won is one point, whatever the pips."
    elif table.own_pips > 0:
        won = "The winners score the pips left in all four hands."
    else:
        won = f"The winner scores the pips left in {others}{', less any in their own' * (table.own_pips < 0)}."
    # Of two sides that are level, one laid the first tile and one the last.
    return [won, "A tie scores nothing." * (rules.tied_block == "tie" or rules.sides > 2), *_bonuses(rules)]


def _count(rules: Rules) -> str:
    table = rules.score_table
    if all(unit == points for unit, points in table.counts):
        return f"If this count is a multiple of {_units(rules)}, whoever laid it scores it."
    each = [
        "{0} for each {1} in this count if {1} divides it".format(points, NUMBERS[unit])
        for unit, points in table.counts
    ]
    return f"Whoever laid it scores {', and '.join(each)}, so 15 scores {table.points_for_count(15)}."


def _bonuses(rules: Rules) -> list[str]:
    finishes = [f"{points} on {how}" for name, how in FINISH_WORDS.items() if (points := getattr(rules, name))]
    again, first = rules.pass_bonus, rules.first_pass_bonus
    return [
        f"Going out adds {'; '.join(finishes)}." if finishes else "",
        "Only the largest that applies counts." * (len(finishes) > 1),
        f"If you lay a tile, everyone else passes and you lay another, you score {again}." * bool(again),
        f"If you open and the next player passes, you score {first} for a double, or else {2 * first}." * bool(first),
        "Points for passes are kept whoever wins the hand, and do not decide it." * rules.scores_in_play,
    ]


def _match(rules: Rules) -> list[str]:
    if not rules.match:
        return []
    later = rules.of_hand(1)
    opener = words.opener(later) + (", and then each double below it in turn" if rules.plays_every_hub else "")
    if rules.next_leader == "rotate":
        lead = "the lead moves one seat on each hand"
    elif rules.next_leader == "winner":
        lead = "whoever went out leads. After a block the lead moves one seat on"
    else:
        winner = "the winner with fewer pips" if rules.teams else "its winner"
        lead = f"whoever went out leads. After a block {winner} leads, and after a tie the seat after the opener"
    return [
        _match_length(rules),
        "After a hand that leaves every side with points, all totals return to 0." * rules.match_resets,
        f"Where the tiles do not settle who opens, {lead}.",
        f"Later hands open with {opener}." if later.opening != rules.opening else "",
    ]


def _match_length(rules: Rules) -> str:
    if rules.plays_every_hub:
        sooner = f" It ends sooner if a hand leaves anyone with {rules.target} or more." if rules.target else ""
        return f"There are {rules.suits} hands, and the lowest total wins.{sooner}"
    if rules.match_ends != "after_hand":
        exact = " Points that would take you past it count for nothing." * (rules.match_ends == "exact")
        return f"The first to reach {rules.target} wins there and then, even in mid-hand.{exact}"
    return f"Hands are played until the highest total is {rules.target} or more and stands alone. It wins."
