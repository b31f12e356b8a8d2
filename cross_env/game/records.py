"""Reading game records: every deal and move is checked by playing it."""

from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np

from cross_env.engine import GameArray
from cross_env.game.game import Game
from cross_env.game.histories import read_standing
from cross_env.game.long_records import parse_record
from cross_env.game.match import Match
from cross_env.game.record_format import FORMAT, MAX_RECORD_BYTES, VERSION
from cross_env.rules.deals import check_list, check_mapping
from cross_env.rules.variants import HOUSE_RULES, Rules, rules_from_dict
from cross_env.util.checks import MAX_SEED, plain_name, quote, whole_number
from cross_env.util.files import PathLike, check_version, read_text


def load_record(source: PathLike | Mapping[str, Any]) -> Game | Match:
    """The hand or match in a record file, or in the data that `record()` returns, at its last position."""
    if isinstance(source, Mapping):
        return replay(source)
    return replay(*parse_record(read_text(source, "record", MAX_RECORD_BYTES), f"record {source}"))


def replay(data: object, later_hands: Iterable[Any] = ()) -> Game | Match:
    """As `load_record`, but never takes `data` for a path."""
    record = _check_header(data)
    options = check_mapping("'rules'", record["rules"], ["variant", "players"], ["match", *HOUSE_RULES])
    rules = rules_from_dict(options | {"players": whole_number("players", options["players"])})
    hands = [*check_list("hands", record["hands"]), *islice(later_hands, 2)]
    if not hands or (len(hands) > 1 and not rules.match):
        raise ValueError(f"the record holds {len(hands)} hands; it needs one, or with match=true one or more")
    if "standing" in record:
        if len(hands) > 1 or not rules.match:
            raise ValueError("a record with a 'standing' is one hand of a match, so it needs one hand and match=true")
        return _play_hand(_hand_of_match(rules, record["standing"]), hands[0], 1)
    if not rules.match:
        return _play_hand(Game(**rules.to_dict(), seed=0), hands[0], 1)

    match, game = Match(**rules.to_dict(), seed=0), None
    for number, hand in enumerate(chain(hands, later_hands), start=1):
        if match.game is game:
            reason = "the match was over" if match.over else f"hand {number - 1} is not finished"
            raise ValueError(f"hand {number} of the record cannot be played: {reason}")
        game = _play_hand(match.game, hand, number)
    assert game is not None
    game._games.reseed(game._games.rows, whole_number("next_seed", record.get("next_seed", 0), 0, MAX_SEED))
    return match


def replay_positions(played: Game | Match) -> list[list[Game]]:
    """For each hand, the game before its first move and after every move."""
    hands = []
    for game in played.games if isinstance(played, Match) else [played]:
        position = game.copy()
        position._games.set_deal(0, game.deal)
        hands.append([position.copy()])
        for turn in game.history:
            position.play(turn.move)
            hands[-1].append(position.copy())
    return hands


def _check_header(data: object) -> dict[str, Any]:
    header = {plain_name(str(key)): value for key, value in data.items()} if isinstance(data, Mapping) else {}
    if plain_name(str(header.get("format"))) != plain_name(FORMAT):
        raise ValueError(f"this is not a game record: its 'format' is {quote(header.get('format'))}, not {FORMAT!r}")
    check_version("record", header.get("version"), VERSION)
    return check_mapping("the record", data, ["format", "version", "rules", "hands"], ["next_seed", "standing"])


def _hand_of_match(rules: Rules, standing: object) -> Game:
    number, totals = read_standing(rules, **check_mapping("the standing", standing, ["hand_number", "totals"]))
    games = GameArray(rules)
    games.start_in_match(np.zeros(1, np.uint64), np.array([number]), games.rows, np.array([totals]))
    return Game._of(games)


def _play_hand(game: Game, hand: object, number: int) -> Game:
    where, leader = f"hand {number}", game.deal["leader"]
    try:
        mapping = check_mapping("a hand", hand, ["deal", "moves"])
        deal = check_mapping("the deal", mapping["deal"], ["hands", "boneyard"], ["leader"])
        game._games.set_deal(0, {"leader": leader if number > 1 else 0} | deal)
        if number > 1 and game.deal["leader"] != leader:
            rule = game.rules.next_leader
            reason = "the lead moves one seat on each hand" if rule == "rotate" else f"next_leader={rule}"
            raise ValueError(f"{reason}, so its leader must be {leader}")
        for count, move in enumerate(check_list("moves", mapping["moves"]), start=1):
            where = f"hand {number}, move {count}"
            game.play(move)
    except ValueError as error:
        raise ValueError(f"{where} of the record: {error}") from None
    return game
