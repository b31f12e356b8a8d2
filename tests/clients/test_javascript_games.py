"""The client's `Game`, `Match` and records, held to Python's."""

import json
import random
import re
from pathlib import Path

import pytest
from client_support import CLIENT, in_node, replies_of
from support import DATA, GAMES, HOUSE_RULES, MATCHES, TABLES, VARIANTS, play_some, positions, random_options, start

import cross_env

MOST_MOVES = 600  # under a few rules, hardly anybody ever scores


def replayed(cases):
    return replies_of(["node", Path(__file__).with_name("replay.js")], cases)


def glance(played):
    return [played.turn, played.legal_moves(), getattr(played, "game", played).points]


def everything(played):
    game = getattr(played, "game", played)
    ends = [None if end < 0 else end for _, end, *_ in game._games.log(0)]
    return {
        "facts": [game.over, game.blocked, game.winners, game.hands, game.ends, game.table, game.boneyard_size],
        "history": [[turn.seat, turn.move, end] for turn, end in zip(game.history, ends, strict=True)],
        "result": [played.over, played.winners, getattr(played, "totals", None), played.rules.to_dict()],
        "positions": [played.view(seat).to_dict() for seat in range(game.players)],
        "records": [played.record(), game.record()],
    }


def random_episode(options, chance):
    """A case for replay.js, what it should see, and the game or match at its end."""
    seed = chance.getrandbits(chance.choice([8, 64]))
    case = {"options": options | {"seed": seed if seed < 2**53 else str(seed)}, "moves": [], "stops": []}
    played, seen, stops = start(options, seed), [], {0, chance.randrange(1, 20), chance.randrange(20, 100), MOST_MOVES}
    while True:
        seen.append(glance(played))
        if played.over or len(case["moves"]) in stops:
            case["stops"].append(len(case["moves"]))
            seen.append(everything(played))
        if played.over or len(case["moves"]) == MOST_MOVES:
            return case, seen, played
        case["moves"].append(chance.choice(played.legal_moves()))
        played.play(case["moves"][-1])


@pytest.mark.slow
def test_the_same_seed_and_moves_give_the_same_deals_moves_positions_results_and_records():
    chance = random.Random(0)
    drawn = [
        random_options(chance, variant, match=turn % 2)
        for variant in (*VARIANTS, "muggins", *TABLES)
        for turn in range(36)
    ]
    cases, expected, played = zip(
        *(random_episode(options, chance) for options in (*GAMES, *MATCHES, *drawn)), strict=True
    )
    finished = {episode.rules for episode in played if episode.over}
    assert len(finished) >= 500 and sum(rules.match for rules in finished) >= 200
    tried = {item for rules in finished for item in vars(rules).items()}
    assert tried >= {(name, value) for name, values in HOUSE_RULES.items() for value in values}

    for case, ours, theirs in zip(cases, expected, replayed(cases), strict=True):
        assert theirs == ours, case
        assert glance(cross_env.load_record(theirs[-1]["records"][0])) == ours[-2]


def test_rules_are_refused_as_in_python_and_for_the_same_reason():
    chance, cases, reasons = random.Random(0), [], []
    for _ in range(3000):
        options = {
            "variant": chance.choice([*VARIANTS, "muggins", *TABLES]),
            "players": chance.choice([None, 2, 4, 4, 5, 8]),
        }
        options |= {
            name: chance.choice(HOUSE_RULES[name]) for name in chance.sample([*HOUSE_RULES], chance.randint(1, 3))
        }
        options |= chance.choice([{}, {"match": True}, {"opening": "highest_double", "match": True}])
        cases.append({"options": options})
        try:
            reasons.append(start(options, 0) and None)
        except ValueError as error:
            reasons.append(str(error).lower())
    assert 300 < reasons.count(None) < 2700
    for case, reason, theirs in zip(cases, reasons, replayed(cases), strict=True):
        assert (theirs.lower() if isinstance(theirs, str) else None) == reason, case


WRONG_OPTIONS = [
    ({"variant": "chess"}, "chess"),
    ({"handsize": 5}, "handsize"),
    ({"hand": ["6-6"]}, "hand"),
    ({"players": 9}, "players"),
    ({"hand_size": 0}, "hand_size"),
    ({"match": True, "target": 0}, "target"),
    ({"teams": 1}, "teams"),
    ({"seed": 2**53 + 1}, "past 2^53"),
    ({"seed": str(2**64)}, "seed must be"),
    ({"seed": -1}, "seed must be"),
    ({"seed": 0.5}, "seed must be"),
    ({"seed": [7]}, "seed must be"),
]


def test_a_wrong_option_is_named():
    refusals = replayed([{"options": options} for options, _ in WRONG_OPTIONS])
    for (options, cause), refusal in zip(WRONG_OPTIONS, refusals, strict=True):
        assert isinstance(refusal, str) and cause in refusal, options


def test_it_opens_the_frozen_records():
    records = [
        json.loads((DATA / "frozen" / name).read_text()) for name in ("hand-v1.json", "match-v1.json", "hand-v2.json")
    ]
    for record, theirs in zip(records, replayed([{"record": each, "stops": [0]} for each in records]), strict=True):
        assert theirs[-1] == everything(cross_env.load_record(record))


def test_a_wrong_record_is_refused_with_the_place_and_the_reason():
    record = play_some(cross_env.Match("block", seed=0), 20).record()
    first, second = record["hands"][:2]

    def dealing(**changes):
        return record | {"hands": [first, second | {"deal": second["deal"] | changes}]}

    wrong = [
        (json.dumps(record), "JSON.parse"),
        ({"hands": []}, "not a game record"),
        (record | {"version": 3}, "version 3"),
        (record | {"hands": []}, "holds 0 hands"),
        (record | {"next_seed": 2**60}, "next_seed is past 2^53"),
        (
            record | {"rules": {"variant": "block", "match": True, "target": 1}},
            "hand 2 of the record: the match was over",
        ),
        (record | {"hands": [first | {"moves": []}, second]}, "hand 1 is not finished"),
        (record | {"hands": [first | {"moves": ["pass"]}]}, 'hand 1 of the record: move 1: "pass" is not legal'),
        (dealing(leader=1 - second["deal"]["leader"]), "its leader must be"),
        (dealing(boneyard=second["deal"]["boneyard"][1:]), "the deal lacks"),
        (dealing(boneyard=[*second["deal"]["boneyard"], "6-6"]), "twice"),
        (dealing(hands=second["deal"]["hands"][:1]), "7 tiles to each of 2"),
    ]
    for (_, cause), refusal in zip(wrong, replayed([{"record": each} for each, _ in wrong]), strict=True):
        assert isinstance(refusal, str) and cause in refusal


def test_neither_an_illegal_move_nor_a_change_to_what_it_returns_changes_a_game():
    in_node("""
        const match = new Match({ variant: "all_fives", seed: 7n, target: 50 });
        while (!match.over) {
          const before = JSON.stringify([match.record(), match.position(), match.totals, match.game.points]);
          const wrong = ["draw", "pass", "draw 5-1", "7-7", "6-6@m", null, 3n, ...match.game.hands[1 - match.turn]];
          for (const move of wrong.filter((each) => !match.legalMoves().includes(each))) {
            assert.throws(() => match.play(move), /not legal|not a tile|not in the double-6/);
          }
          for (const list of [match.games, match.totals, match.game.points, match.position().totals]) list.pop();
          assert.equal(JSON.stringify([match.record(), match.position(), match.totals, match.game.points]), before);
          match.game.play(match.legalMoves()[0]);
        }
        assert.throws(() => match.play("pass"), /the hand is over/);
        assert.throws(() => match.position(2), /seat must be/);
        assert.throws(() => new Game({ match: true }), /use Match/);
        assert.notDeepEqual(new Game().record(), new Game().record());
    """)


def test_a_position_is_the_same_whatever_the_hidden_tiles_are():
    cases = []
    for options in (GAMES[0], {"variant": "mexican_train", "first_turn": "chain"}, {"variant": "all_fives"}):
        for number, game in zip(range(12), positions(start(options, 1)), strict=False):
            cases += [{"record": each.record(), "stops": [0]} for each in (game, game.view(0).sample(number))]
    seen = [reply[-1] for reply in replayed(cases)]
    for real, other in zip(seen[::2], seen[1::2], strict=True):
        assert real["positions"][0] == other["positions"][0] and real["records"] != other["records"]


def test_the_types_declare_just_what_the_client_has():
    members = in_node("""
        const client = await import("cross-dominoes");
        const isPublic = (name) => name !== "constructor" && !name.startsWith("_");
        const members = (type) => Object.getOwnPropertyNames(type.prototype).filter(isPublic);
        console.log(JSON.stringify(Object.entries(client).map(([name, type]) => [name, members(type)])));
    """)
    declarations = re.split(r"^export (?:class|function) ", (CLIENT / "index.d.ts").read_text(), flags=re.MULTILINE)
    declared = {re.match(r"\w+", text)[0]: text.split("\n}\n")[0] for text in declarations[1:]}
    assert set(declared) == {name for name, _ in members}
    for name, names in members:
        assert all(re.search(rf"^  (readonly )?{member}[(:]", declared[name], re.MULTILINE) for member in names)
