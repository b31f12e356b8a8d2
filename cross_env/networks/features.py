"""What the universal network is told of each suit, of the whole position, and of the rules.

Each feature has a name, and a row of weights under that name. A feature that a game lacks costs that game nothing.
New ones may join, but stored weights depend on what each name means.
"""

import numpy as np

from cross_env.networks.traced_observation import OTHERS, TracedObservation
from cross_env.networks.tracing import Traced
from cross_env.rules.encodings import END_FLAGS
from cross_env.rules.house_rules import HOUSE_RULES
from cross_env.rules.score_table import FINISHES, PASS_BONUSES
from cross_env.rules.variants import Rules, make_rules

Features = dict[str, Traced]

ROLES = ("own", *OTHERS)
_PARTNERS = [2, 3, 0, 1]
_OF_A_SEAT = ("pips", "tiles", "nearly out", "points", "marked", "total", "first turn")
_RECORDS = ("left_open", "passed_over", "lacks_suit", "lacks_double")

SUIT_FEATURES = (
    *(f"{role} {fact}" for role in ROLES for fact in ("count", "double", "void", *_RECORDS)),
    "unseen count", "unseen double", "ends", "open", "owed", "hub", "locked", "pips", "blank",
    "own train", "next train", "open trains", "odd", *(f"{remainder} past five" for remainder in range(5)),
)  # fmt: skip
OVERALL_FEATURES = (
    *(f"{role} {fact}" for role in ROLES for fact in _OF_A_SEAT),
    "unseen pips", "boneyard", "boneyard nearly empty", "opened", "drew", "second_hub", "chaining", "lead in pips",
    "lead in points", "lead in totals", "own distance", "rival's distance", "last hands", "free_move",
)  # fmt: skip
LINKS = ("own", "next", "unseen", "partner")


def suit_features(position: TracedObservation) -> Features:
    """Each (S, B)."""
    rules, ends = position.rules, position["ends"]
    blank = ends * 0
    features = {f"{role} count": count / 2 for role, count in position.counts.items()}
    features |= {f"{role} double": double for role, double in position.doubles.items()}
    by_seat = {"void": position.voids} | {field: position[field] for field in _RECORDS if field in position}
    for fact, values in by_seat.items():
        features |= {f"{role} {fact}": row for role, row in position.by_role(values, rules.suits).items()}
    features |= {field: position[field] for field in ("ends", "owed", "hub", "locked") if field in position}
    features |= {"open": ends.clamp(0, 1), "pips": blank + position.pips / rules.max_pip}
    if rules.blank_penalty:
        features["blank"] = blank + (position.pips == 0) * rules.blank_penalty / 25
    if rules.trains:
        trains = position["end_suits"].reshape(rules.named_ends, rules.suits, -1)
        features |= {"own train": trains[:1].sum(0), "next train": trains[1:2].sum(0)}
        features["open trains"] = (trains * open_trains(position).reshape(rules.named_ends, 1, -1)).sum(0)
        features["odd"] = remainder(position.counts["own"] - position.doubles["own"], 2)
    if rules.count == "fives":
        features |= {f"{rest} past five": blank + (position.pips % 5 == rest) for rest in range(5)}
    return features


def overall_features(position: TracedObservation) -> Features:
    """Each (1, B)."""
    rules = position.rules
    usual_pips, point_worth = rules.hand_size * rules.max_pip, rules.score_table.point_worth
    high, low = np.tril_indices(rules.suits)
    costs = np.where(high == 0, rules.blank_penalty, high + low)[None] / usual_pips
    pips = (costs @ position.held).reshape(rules.players, -1)
    # One tile left or two matters far more than nine or ten.
    by_seat = {"pips": pips, "tiles": position.sizes / 7, "nearly out": 2 / (1 + position.sizes)}
    fields = ("boneyard", "opened", "drew", "second_hub", "chaining", "free_move")
    features = {field: position[field] for field in fields if field in position}
    features["boneyard nearly empty"] = 1 / (1 + position["boneyard"] * rules.tiles)
    features["unseen pips"] = costs * (7 / rules.tiles) @ (1 - position["hand"] - position["table"])
    at_block = _by_side(position, pips)
    if rules.team_block == "lightest_hand":
        at_block = 2 * (pips - (pips - pips[_PARTNERS]).relu())
    features["lead in pips"] = (2 * _lead(position, 0 - at_block)).clamp(-2, 2)
    if "first_turns" in position:
        by_seat["first turn"] = position["first_turns"]
    if "points" in position:
        by_seat["points"] = points = position["points"] * point_worth
        features["lead in points"] = (3 * _lead(position, _by_side(position, points))).clamp(-3, 3)
    if rules.trains:
        by_seat["marked"] = end_flag(position, "marked")[: rules.players]
    if rules.plays_every_hub:
        hands_left = rules.suits - position["hand_number"] * rules.max_pip
        if rules.target:  # the heaviest total may end it sooner, at about two tiles a hand
            room = (rules.target - 100 * position["totals"].amax(0, keepdim=True)).relu()
            hands_left = hands_left - (hands_left - 1 - room / (2 * rules.max_pip)).relu()
        standing = position["totals"] * (-100 / usual_pips) / hands_left.sqrt()
        by_seat["total"] = (standing - standing.sum(0, keepdim=True) / rules.players).clamp(-3, 3)
        features |= {"lead in totals": _lead(position, standing).clamp(-3, 3), "last hands": 1 / hands_left}
    elif rules.target and rules.match:
        distances = ((1 - position["totals"]).clamp(0, 1) * (rules.target * point_worth / usual_pips)).sqrt()
        lead = _lead(position, 0 - distances)
        features |= {"lead in totals": lead.clamp(-3, 3), "own distance": 1 / (0.5 + distances[:1])}
        features["rival's distance"] = 1 / (0.5 + distances[:1] + lead)
    for fact, values in by_seat.items():
        features |= {f"{role} {fact}": row for role, row in position.by_role(values).items()}
    return features


def links(position: TracedObservation) -> Features:
    """Each (S, S, B): how strongly a kind of tile joins two suits."""
    wanted = LINKS if position.rules.players > 2 else LINKS[:2]
    return {role: position.tiles[role] / (4 if role == "unseen" else 2) for role in wanted if role in position.tiles}


def rule_features(rules: Rules, reward: str) -> dict[str, float]:
    """The rules and the reward. The names are the same under all rules."""
    words = {name: rule.values[1:] for name, rule in HOUSE_RULES.items() if rule.kind is str} | {
        "opening": ("any_tile", "hub", "highest_double", "highest_tile"),
        "unlock": ("each", "all"),
        "scoring": ("penalty", "fives"),
        "players": (3, 4),
    }
    bonuses = {name: getattr(rules, name) * rules.score_table.point_worth for name in (*FINISHES, *PASS_BONUSES)}
    return {
        "always": 1,
        **{f"{name} {word}": getattr(rules, name) == word for name, options in words.items() for word in options},
        "many seats": 2 - 4 / rules.players,
        "large set": 2 - 14 / rules.suits if rules.suits > 7 else rules.suits / 7 - 1,
        "hand_size": rules.hand_size**0.5 / 7**0.5 - 1,
        "reserve": rules.reserve / 2,
        "teams": rules.teams,
        "blank_penalty": rules.blank_penalty / 50,
        "hub_sides": rules.hub_sides / 4 - 1,
        "double_sides": rules.double_sides / 3,
        "trains": rules.trains,
        "spinner": rules.spinner,
        "match_resets": rules.match_resets,
        **{name: (pips / 50) ** 0.5 for name, pips in bonuses.items()},
        "for points": reward == "points",
        "for the match": rules.match,
    }


RULE_FEATURES = tuple(rule_features(make_rules(), "win"))


def end_flag(position: TracedObservation, flag: str) -> Traced:
    """(named ends, B)."""
    return position["end_flags"][np.arange(position.rules.named_ends) * len(END_FLAGS) + END_FLAGS.index(flag)]


def open_trains(position: TracedObservation) -> Traced:
    """(named ends, B): the trains that the next seat may use, once the observer has laid a tile."""
    places = np.arange(position.rules.named_ends)[:, None]
    return (end_flag(position, "marked") + ((places == 1) | (places == position.rules.players))).clamp(0, 1)


def remainder(whole_numbers: Traced, divisor: int) -> Traced:
    return whole_numbers - ((whole_numbers + 0.5) / divisor).floor() * divisor


def _by_side(position: TracedObservation, by_seat: Traced) -> Traced:
    return by_seat + by_seat[_PARTNERS] if position.rules.teams else by_seat


def _lead(position: TracedObservation, by_seat: Traced) -> Traced:
    """(1, B): the observer's value less the best opponent's."""
    return by_seat[:1] - by_seat[position.opponents].amax(0, keepdim=True)
