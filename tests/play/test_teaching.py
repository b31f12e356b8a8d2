"""What the table says about the game is held against what the engine does."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from play_support import random_positions, tile_of
from support import HOUSE_GAMES, VARIANTS, over

import cross_env
from cross_env.play.table import guidance
from cross_env.play.table.narration import narrate
from cross_env.play.table.rule_choices import departures, offered_rules, settle
from cross_env.render import rulebook, words
from cross_env.render.fives import count_ends
from cross_env.render.scene import Placement
from cross_env.render.score_words import explain_score
from cross_env.rules.house_rules import HOUSE_RULES
from cross_env.rules.named_tables import NAMED_TABLES
from cross_env.rules.variants import house_choices, make_rules

NAMES = [f"Seat {seat}" for seat in range(8)]
STANDARD = [{"variant": variant} for variant in VARIANTS]


@over([{}, {"spinner": False}, {"teams": True}, {"players": 3, "max_pip": 9}])
def test_every_score_in_all_fives_is_told_with_its_sum(options):
    on_the_last_tile = 0
    for seed in range(15):
        *positions, last = random_positions(seed, variant="all_fives", **options)
        told = [0] * last.players
        for before, (turn, sentence) in zip(positions, narrate(last, lambda _: NAMES), strict=True):
            assert told == before.points
            totals = [words.running_total(before._scene(), seat) for seat in range(last.players)]
            assert totals == [sum(told[seat % last.rules.sides :: last.rules.sides]) for seat in range(last.players)]
            if found := re.search(r"for (\d+) points: (.*)", sentence):
                assert sum(map(int, re.findall(r"\d+", found[2]))) == int(found[1])
                told[turn.seat] += int(found[1])
        on_the_last_tile += bool(found)
        scene, sides = last._scene(), last.rules.sides
        for seat in range(last.players):
            assert sum(told[seat % sides :: sides]) + scene.bonus * (seat in scene.lightest) == last.points[seat]
    assert on_the_last_tile


def test_a_double_counts_twice_and_a_bare_tip_not_at_all():
    game = next(
        game
        for game in random_positions(69, variant="all_fives")
        if len(game.ends) == 4 and len(count_ends(game._scene().placements).halves) == 2
    )
    assert "counts nothing yet" in guidance.describe_end(game._scene(), NAMES, 2)
    assert count_ends([Placement(0, 2, 2, None), Placement(1, 2, 3, 0)]).working == "3 + (2 + 2)"


@over([*STANDARD, *HOUSE_GAMES[::3], *HOUSE_GAMES[-8:]])
def test_ends_are_called_open_or_closed_as_the_engine_has_them(options):
    for game in random_positions(0, **options)[:-1][:50]:
        view = game.view()
        scene, choices = view._scene(), guidance.options(view, NAMES)
        assert [choice.move for choice in choices] == view.legal_moves()
        assert len({(choice.tile, choice.place) for choice in choices}) == len(choices)
        for tile in map(tile_of, view.hand):
            ends = {end for choice in choices if choice.tile == tile for end in choice.ends}
            if tile[0] != tile[1]:
                fitting = [number for number, end in enumerate(scene.ends) if end.suit in tile]
                assert ends == {number for number in fitting if not guidance.closed_because(scene, number)}
            if all(choice.tile != tile for choice in choices):
                reason = guidance.why_not(scene, NAMES, tile)
                assert not reason.endswith((" .", ". "))
                assert reason.startswith("No end") <= set(tile).isdisjoint(view.ends)


def test_maltese_cross_says_that_other_arms_are_open():
    demands = {words.demand(game._scene()) for game in random_positions(1, variant="maltese_cross")}
    assert any(re.fullmatch(r"One arm takes only (\d)-\1\. The rest are open\.", demand) for demand in demands)


def everything_said(rules):
    return " ".join([rulebook.summary(rules), *(text for _, text in rulebook.how_to_play(rules))])


PARTNERSHIPS = [
    {"variant": "all_fives", "teams": True},
    {"variant": "block", "teams": True, "match": True, "opening": "highest_double"},
]


@over([*STANDARD, *({**game, "match": True} for game in STANDARD), *PARTNERSHIPS])
def test_each_house_rule_changes_how_to_play(options):
    rules = make_rules(**options)
    usual = everything_said(rules)
    for name, choice in house_choices(rules).items():
        value = next(value for value in choice.values if value != getattr(rules, name))
        changed = make_rules(**rules.to_dict() | {name: value})
        idle = {
            "dead_double": not (rules.hub_sides or rules.trains),
            "draw": not rules.boneyard_size,
            "reserve": rules.draw == "none" or not rules.boneyard_size,
        }
        assert (everything_said(changed) == usual) == idle.get(name, False), name
        assert "None" not in everything_said(changed)
        if name != "teams" or value:
            assert (HOUSE_RULES[name].title, HOUSE_RULES[name].label(value)) in rulebook.house_rules_in_force(changed)


@pytest.mark.parametrize("variant", ["mexican_train", "chicken_foot"])
def test_a_later_hand_is_told_its_own_hub(variant):
    match = cross_env.Match(variant, max_pip=6, hand_size=3, seed=0)
    while len(match.games) < 3:
        match.play(match.game.legal_moves()[0])
    opening = dict(rulebook.how_to_play(match.rules, 2))["The first tile"]
    assert "4-4" in opening and "6-6" not in opening and opening in match.game.view().prompt()


@pytest.mark.parametrize(
    ("options", "viewer", "winner", "loser"),
    [
        ({}, 0, "You win", "Seat 1 holds"),
        ({}, 1, "Seat 0 wins", "You hold"),
        ({"teams": True}, 2, "Your team wins", "The other team holds"),
        ({"teams": True}, 1, "The other team wins", "Your team holds"),
    ],
)
def test_a_result_is_told_by_sides_and_from_the_viewers_seat(options, viewer, winner, loser):
    games = (random_positions(seed, variant="block", **options)[-1] for seed in range(99))
    scene = next(game for game in games if game.winners == [0, 2][: game.players // 2])._scene()
    names = words.names_at_table(NAMES[: scene.rules.players], viewer)
    assert words.outcome(scene, names) == f"{winner} the hand"
    assert explain_score(scene, names)[1].startswith(loser)


def test_block_with_drawing_does_not_deny_it():
    assert "no drawing" in everything_said(make_rules("block"))
    assert "no drawing" not in everything_said(make_rules("block", draw="until"))


def test_the_lobby_offers_every_house_rule_somewhere_with_its_default():
    games = [{"variant": variant, "match": match} for variant in VARIANTS for match in (False, True)]
    partners = {"variant": "block", "players": 4, "teams": True, "match": True, "opening": "highest_double"}
    setups = [settle(wishes) for wishes in [*games, partners, {"variant": "jamaican", "match": True}]]
    fields = {(setup.rules.variant, field["name"]): field for setup in setups for field in offered_rules(setup)}
    assert {name for _, name in fields} | {"teams"} == set(HOUSE_RULES)
    defaults = {("cross", "opening"): "Any double", ("sebastopol", "hub"): "6-6", ("all_fives", "target"): "200"}
    defaults[("mexican_train", "target")] = "None"
    assert {key: fields[key]["default"] for key in defaults} == defaults


@pytest.mark.parametrize("name", NAMED_TABLES)
def test_a_named_table_stays_itself_in_the_lobby_and_its_rules_are_not_called_house_rules(name):
    setup = settle(settle({"variant": name.upper(), "match": True}).wishes)
    assert setup.rules == make_rules(name, match=True) and not setup.notes and not departures(setup.rules)
    assert settle(setup.wishes | {"match": False}).rules == make_rules(name)
    assert departures(settle(setup.wishes | {"target": 9}).rules) == [("Target", "9")]


def test_a_jamaican_target_is_low_unless_the_totals_never_reset():
    def targets(**wishes):
        fields = offered_rules(settle({"variant": "jamaican", "match": True, **wishes}))
        return next(field["range"] for field in fields if field["name"] == "target")

    assert (targets(), targets(match_resets=False)) == ((1, 12), (1, 500))


def test_mexican_train_on_double_nine_is_dealt_smaller_hands():
    sets = next(field for field in offered_rules(settle({"variant": "mexican_train"})) if field["name"] == "max_pip")
    assert (9, "Double-9") in sets["options"]
    rules, wishes, notes = settle({"variant": "mexican_train", "max_pip": 9})
    assert rules.hand_size == 9 and "hand_size" not in wishes and "each is dealt 9" in notes[0]


@pytest.mark.slow
@settings(max_examples=40)
@given(st.data(), st.sampled_from([*VARIANTS, *NAMED_TABLES]), st.integers(2, 8), st.booleans())
def test_whatever_the_lobby_offers_is_granted(data, variant, players, match):
    setup = settle({"variant": variant, "players": 4 if make_rules(variant).teams else players, "match": match})
    for _ in range(4):
        field = data.draw(st.sampled_from([field for field in offered_rules(setup) if not field["barred"]]))
        value = data.draw(st.sampled_from(field["range"] or [value for value, _ in field["options"]]))
        setup = settle(setup.wishes | {field["name"]: value})
        assert getattr(setup.rules, field["name"]) == value
        assert make_rules(**setup.rules.to_dict()) == setup.rules


@pytest.mark.parametrize("wishes", [{"target": 50}, {"hand_size": 99}, {"spinner": False}, {"draw": "often"}])
def test_a_wish_that_does_not_fit_is_dropped_and_named(wishes):
    rules, _, notes = settle({"variant": "cross", **wishes})
    assert rules == make_rules() and HOUSE_RULES[next(iter(wishes))].title in notes[0]


def test_the_wishes_that_fit_are_kept_and_the_rest_are_refused_in_a_players_words():
    notes = settle({"variant": "all_fives", "match": True, "match_ends": "exact"}).notes
    assert "it needs “Going out scores: One point”" in notes[0]
    wishes = settle({"variant": "all_fives", "match": True, "target": 60, "draw": "one", "spinner": False}).wishes
    rules, _, notes = settle(wishes | {"variant": "mexican_train"})
    assert rules == make_rules("mexican_train", match=True, target=60)
    assert notes == ["“Spinner” is back to its default: it does not apply to Mexican Train; only All Fives has one."]
