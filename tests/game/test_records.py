"""Saving and loading hands and matches."""

import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import GAMES, MATCHES, outcome, over, play_out, play_some, start

from cross_env import Game, Match, load_record

HAND = play_out(Game("Mexican Train", 2, seed=0, max_pip=4, hand_size=4, draw="until")).record()
MATCH = play_some(Match("chicken_foot", 2, seed=0, max_pip=3, hand_size=3), 20).record()
LAST = Match("fives_and_threes", seed=0).game.record()


@over(GAMES + MATCHES)
def test_a_saved_record_loads_to_the_same_position(options, tmp_path):
    for number, played in enumerate([play_some(start(options, 4), 9), play_out(start(options, 5))]):
        loaded = load_record(played.save(tmp_path / "partie \u00e9t\u00e9" / f"my game {number}.json"))
        assert type(loaded) is type(played)
        assert (loaded.rules, loaded.turn, loaded.winners) == (played.rules, played.turn, played.winners)
        assert loaded.record() == played.record()
        assert (loaded.view().observation("history") == played.view().observation("history")).all()


@over(MATCHES)
def test_a_hand_of_a_match_saves_as_a_hand_on_its_own(options):
    for game in play_out(start(options, 0)).games:
        loaded = load_record(game.record())
        assert isinstance(loaded, Game)
        assert (loaded.history, loaded.hands) == (game.history, game.hands)
        assert outcome(loaded) == outcome(game)


def test_a_hand_that_won_its_match_in_mid_play_opens_with_the_same_points():
    match = Match("all_fives", match_ends="at_once", target=100, seed=246)
    while not match.over:
        match.play(match.legal_moves()[0])
    loaded = load_record(match.game.record())
    assert (loaded.points, loaded.winners, loaded.view().totals) == ([10, 20], [1], match.totals)


def recased(text, case):
    return re.sub(r'"[^"]*"', lambda string: case(string[0]), text)


def full_width(word):
    return re.sub(r"[a-z0-9]", lambda letter: chr(ord(letter[0]) + 0xFEE0), word)


SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "tabs and blank lines": lambda text: ("\n" + text.replace("  ", "\t") + "\n\n").encode(),
    "capitals": lambda text: recased(text, str.upper).encode(),
    "titles with spaces": lambda text: recased(text, lambda word: word.replace("_", " ").title()).encode(),
    "bars": lambda text: re.sub(r'"(\d+)-(\d+)', r'"[\1|\2]', text).encode(),
    "dashes": lambda text: re.sub(r'"(\d+)-(\d+)', '"\\1 \u2013 \\2', text).encode(),
    "quoted numbers": lambda text: re.sub(r": (\d+)", r': "\1"', text).encode(),
    "decimal numbers": lambda text: re.sub(r": (\d+)", r": \1.0", text).encode(),
    "full-width letters": lambda text: recased(text, full_width).encode(),
    "sorted keys": lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
}


@pytest.mark.parametrize("record", [HAND, MATCH], ids=["hand", "match"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_record_as_people_save_it_reads_like_a_clean_one(record, way, tmp_path):
    path = tmp_path / "record.json"
    path.write_bytes(SAVED_AS[way](json.dumps(record, indent=2)))
    assert load_record(str(path)).record() == record


MISSING = object()


def changed(record, path, value):
    record = copy.deepcopy(record)
    parent = record
    for key in path[:-1]:
        parent = parent[key]
    if value is MISSING:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return record


@pytest.mark.parametrize(
    ("record", "path", "value", "reason"),
    [
        (HAND, ["format"], "chess", "not a game record"),
        (HAND, ["version"], 3, "version 3.*upgrade"),
        (HAND, ["standing"], {}, "one hand of a match"),
        (LAST, ["standing", "totals"], [61, 0], "already over"),
        (LAST, ["standing", "totals"], MISSING, "totals"),
        (HAND, ["version"], MISSING, "no valid format version"),
        (HAND, ["rule"], {}, "did you mean 'rules'"),
        (HAND, ["rules"], MISSING, "has no 'rules'"),
        (HAND, ["Rules"], {}, "'rules' is given twice"),
        (HAND, ["rules", "playres"], 2, "did you mean 'players'"),
        (HAND, ["rules", "Max Pip"], 6, "'max_pip' is given twice"),
        (HAND, ["rules", "variant"], MISSING, "has no 'variant'"),
        (HAND, ["rules", "players"], None, "players must be a whole number"),
        (HAND, ["hands"], [], "holds 0 hands"),
        (HAND, ["hands"], HAND["hands"] * 2, "holds 2 hands"),
        (HAND, ["hands", 0, "moves", 2], "9-9", "hand 1, move 3 of the record: '9-9' is not legal"),
        (HAND, ["hands", 0, "moves"], [*HAND["hands"][0]["moves"], "pass"], "the hand is over"),
        (HAND, ["hands", 0, "deal", "boneyard", 0], MISSING, "hand 1 of the record: the deal lacks 1"),
        (MATCH, ["hands", 0, "moves", -1], MISSING, "hand 1 is not finished"),
        (MATCH, ["hands", 1, "deal", "leader"], MATCH["hands"][0]["deal"]["leader"], "the lead moves one seat"),
        (MATCH, ["next_seed"], "-1", "next_seed must be at least 0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_record_is_refused_with_the_place_and_cause(record, path, value, reason):
    with pytest.raises(ValueError, match=reason):
        load_record(changed(record, path, value))


def test_later_hands_of_a_match_need_not_name_their_leader():
    for number in range(1, len(MATCH["hands"])):
        assert load_record(changed(MATCH, ["hands", number, "deal", "leader"], MISSING)).record() == MATCH


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b'{"format": ', "not valid JSON.*line 1"),
        (b'{"version": 1, "version": 1}', "given twice"),
        (b'{\n"version": 1,\n}', "not valid JSON.*near.*1, }"),
        ('{\n"version":\u00a01}'.encode(), r"column 11 holds an invisible no-break space \(U\+00A0\)"),
        ('{"match": tr\u200bue}'.encode(), "invisible zero width space"),
        (b'{"hands": "6-\x003"}', r"invisible control character \(U\+0000\)"),
        (b"[]", "not a game record"),
        (b"\x89PNG\r\n", "not UTF-8"),
        (b" " * 1_000_001, "larger than the limit of 1,000,000 bytes"),
        (b"[" * 900_000, "nested more than 16 levels"),
        (b'{"a":' * 100_000, "nested more than 16 levels"),
        (b'"\\' * 400_000, "not valid JSON"),
        (b"9" * 900_000, "not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_record_is_refused(content, reason, tmp_path):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(ValueError, match=reason):
        load_record(tmp_path / "file")


def test_a_source_that_cannot_be_read_is_refused_in_one_short_line(tmp_path):
    for source in tmp_path / "absent.json", tmp_path, json.dumps(HAND, indent=2), "a\0b", None, 0, [HAND]:
        with pytest.raises(ValueError, match="cannot read the record") as refusal:
            load_record(source)
        assert "\n" not in str(refusal.value) and len(str(refusal.value)) < 400


def test_a_failed_save_keeps_the_old_file_and_leaves_no_other(tmp_path, monkeypatch):
    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    path = load_record(HAND).save(tmp_path / "hand.json")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match=r"No space left.*hand\.json"):
        load_record(HAND).save(path)
    assert load_record(path).record() == HAND
    assert list(tmp_path.iterdir()) == [path]


def paths_in(data, path=()):
    items = data.items() if isinstance(data, dict) else enumerate(data[:3]) if isinstance(data, list) else ()
    return [found for key, item in items for found in [(*path, key), *paths_in(item, (*path, key))]]


SCALARS = st.none() | st.booleans() | st.integers(-2, 20) | st.integers() | st.floats() | st.text(max_size=8)
KNOWN_WORDS = st.sampled_from(["draw", "pass", "3-3", "1-0@m", "cross", "hands", "match", "teams", "1e9", MISSING])
JSON_VALUES = KNOWN_WORDS | SCALARS | st.lists(SCALARS, max_size=3) | st.dictionaries(st.text(), SCALARS, max_size=2)


def loads_or_is_refused_in_one_line(source):
    try:
        played = load_record(source)
    except ValueError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert load_record(played.record()).record() == played.record()


@settings(max_examples=400)
@given(st.sampled_from([(record, path) for record in (HAND, MATCH) for path in paths_in(record)]), JSON_VALUES)
def test_a_record_with_any_value_changed_loads_or_is_refused(place, value):
    loads_or_is_refused_in_one_line(changed(*place, value))


@settings(max_examples=200)
@given(st.integers(0, 900), st.integers(0, 4), st.binary(max_size=4))
def test_a_record_with_any_bytes_changed_loads_or_is_refused(tmp_path_factory, place, cut, insert):
    content, path = json.dumps(MATCH).encode(), tmp_path_factory.getbasetemp() / "changed-record.json"
    path.write_bytes(content[:place] + insert + content[place + cut :])
    loads_or_is_refused_in_one_line(path)


def test_a_long_match_is_read_back(tmp_path):
    match = play_out(Match("block", seed=0, max_pip=18, hand_size=1, target=7000))
    assert match.save(tmp_path / "long.json").stat().st_size > 1_000_000
    assert load_record(tmp_path / "long.json").totals == match.totals


def test_a_record_that_could_not_be_read_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr("cross_env.game.record_format.MAX_RECORD_BYTES", 100)
    with pytest.raises(ValueError, match="larger than the limit"):
        Match(target=50).save(tmp_path / "long.json")
    assert list(tmp_path.iterdir()) == []
