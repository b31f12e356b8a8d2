"""The observations, field by field, as docs/encodings.md describes them."""

import numpy as np
import pytest
from support import ENCODINGS, GAMES, MATCHES, dealt, halves, laid_tiles, over, play_out, start, whole_set

import cross_env


def fields(view, encoding="belief"):
    observation = view.observation(encoding)
    slices = cross_env.observation_slices(observation=encoding, **view.rules.to_dict())
    return {name: observation[place] for name, place in slices.items()}


def has_free_move(game):
    latest = [turn.seat for turn in game.history if turn.move != "draw"][-1:]
    return game.rules.after_double == "anywhere" and latest == [game.turn] and not game.over


def what_fits(game):
    """The suits on which the mover could lay a mixed tile, and those whose double they could lay."""
    rules, seen = game.rules, fields(game.view(), "basic")
    every = set(range(rules.max_pip + 1))
    if not seen["opened"]:
        wanted = {"any_tile": (every, every), "any_double": (set(), every)}
        return wanted.get(rules.opening, (set(), {rules.hub}))
    shown = seen["ends"]
    if seen["owed"].any() and not has_free_move(game):
        shown = seen["owed"]
    elif rules.trains:
        usable = seen["end_flags"][::5] > 0
        usable[[0, -1]] = True
        usable[1:] &= not np.any(seen.get("chaining", 0))
        shown = seen["end_suits"].reshape(len(usable), -1)[usable].sum(axis=0)
    elif rules.unlock:
        free = (shown - seen["locked"]) * (rules.unlock == "each" or not seen["locked"].any())
        return set(np.flatnonzero(free)), set(np.flatnonzero(shown))
    return (set(np.flatnonzero(shown)),) * 2


class Bookkeeper:
    """The manual's recipe for the fields that depend on earlier moves, written apart from the engine."""

    def __init__(self, game):
        rules, shape = game.rules, (game.players, game.rules.max_pip + 1)
        self.left_open, self.passed_over, self.lacks_suit, self.lacks_double = (np.zeros(shape, int) for _ in range(4))
        self.undealt, self.mixed_lead, self.lacks_heavier = [], None, np.zeros(game.players, int)
        self.first_turns = np.full(game.players, rules.first_turn == "chain")
        first = game.legal_moves()[0]
        if rules.opening == "highest_tile" and len(set(halves(first))) == 2:
            self.undealt, self.mixed_lead = list(range(rules.max_pip + 1)), halves(first)
        elif rules.opening in ("hub", "highest_double", "highest_tile"):
            lead = None if first in ("draw", "pass") else halves(first)[0]
            if lead is None or lead != rules.hub:
                higher = [] if rules.opening == "hub" and rules.draw != "none" else range(rules.max_pip + 1)
                self.undealt = [suit for suit in higher if lead is None or suit > lead]
                self.undealt += [] if rules.hub is None else [rules.hub]

    def first_slot(self, seat, a, b):
        slot = self.lacks_double[seat, a] if a == b else max(self.lacks_suit[seat, a], self.lacks_suit[seat, b])
        heavier = self.mixed_lead and (a + b, max(a, b)) > (sum(self.mixed_lead), max(self.mixed_lead))
        return max(slot, self.lacks_heavier[seat]) if heavier else slot

    def note(self, game, move):
        """Call just before `move` is played."""
        seat, (mixed, doubles) = game.turn, what_fits(game)
        if not game.history:
            self.lacks_double[:, self.undealt] = self.lacks_heavier[:] = game.rules.hand_size
        if move in ("draw", "pass"):
            self.lacks_suit[seat, list(mixed)] = self.lacks_double[seat, list(doubles)] = game.hand_sizes[seat]
            return
        a, b = halves(move)
        slot = self.first_slot(seat, a, b)
        for counts in self.lacks_suit[seat], self.lacks_double[seat]:
            counts[counts > slot] -= 1
        self.lacks_heavier[seat] -= self.lacks_heavier[seat] > slot
        self.left_open[seat, b] += 1
        if laid_tiles(game) or game.rules.trains:
            self.passed_over[seat, list(doubles - {a})] += 1

    def note_turn_end(self, game):
        """Call just after a move."""
        seat, move, _ = game.history[-1]
        if self.first_turns[seat] and game.turn != seat:
            self.first_turns[seat] = False
            if move.endswith(f"@{seat}"):
                suit = halves(move)[1]
                self.lacks_suit[seat, suit] = self.lacks_double[seat, suit] = game.hand_sizes[seat]

    def held(self, seat, size, unseen, tiles):
        first = {tile: self.first_slot(seat, *halves(tile)) for tile in unseen}
        choices = [sum(slot <= index for slot in first.values()) - index for index in range(size)]
        chances = [1 - np.prod([1 - 1 / count for count in choices[slot:]]) for slot in range(size + 1)]
        return [chances[first[tile]] if tile in first else 0 for tile in tiles]

    def expected(self, view):
        rules, tiles, sizes = view.rules, whole_set(view.rules.max_pip), np.array(view.hand_sizes)
        seats = [(view.seat + place) % view.players for place in range(view.players)]
        table = laid_tiles(view) + ([f"{rules.hub}-{rules.hub}"] if rules.trains else [])
        hand, turns = view.hand, view.history
        unseen = set(tiles) - set(table) - set(hand)
        per_tile = np.maximum(sizes, 1)[:, None]
        expected = {
            "hand": [tile in hand for tile in tiles],
            "table": [tile in table for tile in tiles],
            "left_open": self.left_open[seats] / 4,
            "passed_over": self.passed_over[seats] / 4,
            "hand_sizes": sizes[seats] / rules.hand_size,
            "to_move": [seat == view.turn and not view.over for seat in seats],
            "boneyard": (rules.draw != "none") * max(view.boneyard_size - rules.reserve, 0) / len(tiles),
            "opened": bool(table),
            "drew": bool(turns) and turns[-1].move == "draw",
            "held": [self.held(seat, sizes[seat], unseen, tiles) for seat in seats[1:]],
            "lacks_suit": (self.lacks_suit / per_tile)[seats],
            "lacks_double": (self.lacks_double / per_tile)[seats],
        }
        if rules.first_turn == "chain":
            expected["first_turns"] = self.first_turns[seats]
        if rules.after_double == "anywhere":
            expected["free_move"] = has_free_move(view)
        in_play = rules.variant == "all_fives" or rules.pass_bonus or rules.first_pass_bonus
        return expected | ({"points": np.array(view.points)[seats] / 50} if in_play else {})


@over(GAMES)
def test_belief_follows_the_manual(options):
    game, chance = start(options, 6), np.random.default_rng(0)
    bookkeeper, moves = Bookkeeper(game), 0
    while not game.over:
        move = str(chance.choice(game.legal_moves()))
        bookkeeper.note(game, move)
        game.play(move)
        bookkeeper.note_turn_end(game)
        moves += 1
        if moves % (game.rules.tiles // 8 + 1) == 1 or game.over:
            view = game.view(moves % game.players)
            actual = fields(view)
            for name, expected in bookkeeper.expected(view).items():
                assert np.allclose(actual[name], np.ravel(expected), atol=1e-6), name


@over(GAMES[::4])
def test_history_has_one_token_for_each_move_as_the_seat_saw_it(options):
    game, tokens, observer = start(options, 0), [], 1
    tiles, actions = whole_set(game.rules.max_pip), game.rules.num_actions
    while not game.over:
        move, place = game.legal_moves()[-1], (game.turn - observer) % game.players
        code = actions + tiles.index(game.boneyard[0]) if (move, place) == ("draw", 0) else game.action_id(move)
        tokens.append(1 + place * (actions + len(tiles)) + code)
        game.play(move)
    assert fields(game.view(observer), "history")["history"].tolist() == tokens + [0] * (
        game.rules.max_moves - len(tokens)
    )


def event_of(game, move, lacked):
    """The manual's fields for a tile or pass that is about to be played, but for those that change later."""
    seen, suits, (mixed, doubles) = fields(game.view(), "basic"), range(game.rules.max_pip + 1), what_fits(game)
    table = [halves(tile) for tile, laid in zip(whole_set(suits[-1]), seen["table"], strict=True) if laid]
    against, leaving = (None, None) if move == "pass" else halves(move)
    return {
        "drawn": next(n for n, turn in enumerate([*game.history[::-1], None]) if not turn or turn.move != "draw") / 4,
        "size": game.hand_sizes[game.turn] / game.rules.hand_size,
        "against": [suit == against for suit in suits],
        "leaving": [suit == leaving for suit in suits],
        "ends": seen["ends"],
        "offer": [bool(table) * ((suit in mixed) + (suit in doubles)) / 2 for suit in suits],
        "table": [sum(suit in tile for tile in table) / 4 for suit in suits],
        "lacked": [suit in lacked for suit in suits],
    }


@over(GAMES[::2])
def test_events_follow_the_manual(options):
    game, chance, so_far = start(options, 3), np.random.default_rng(0), 0
    bookkeeper, events, lacked = Bookkeeper(game), [[] for _ in range(game.players)], [set()] * game.players
    while not game.over:
        seat, move = game.turn, str(chance.choice(game.legal_moves()))
        if move != "draw":
            event = event_of(game, move, lacked[(seat + 1) % game.players])
            events[seat].insert(0, event | {"number": so_far, "slots": game.hand_sizes[seat]})
            so_far += 1
        if move in ("draw", "pass"):
            lacked[seat] = what_fits(game)[0] if fields(game.view(), "basic")["opened"] else set()
        else:
            slot = bookkeeper.first_slot(seat, *halves(move)) if game.history else 0
            for event in events[seat]:
                event["slots"] -= slot < event["slots"]
        bookkeeper.note(game, move)
        game.play(move)
        bookkeeper.note_turn_end(game)
        if chance.random() < 8 / game.rules.tiles or game.over:
            actual = fields(game.view(observer := chance.integers(game.players)), "events")
            for seat in range(game.players):
                written = {
                    name: field.reshape(game.players, 8, -1) for name, field in actual.items() if "event" in name
                }
                written = {name: field[seat - observer] for name, field in written.items()}
                assert not any(field[len(events[seat]) :].any() for field in written.values())
                for place, event in enumerate(events[seat][:8]):
                    now = {
                        "age": 1 / (so_far - event["number"]),
                        "kept": event["slots"] / max(game.hand_sizes[seat], 1),
                    }
                    for name in (event | now).keys() - {"number", "slots"}:
                        assert np.allclose(written[f"event_{name}"][place], (event | now)[name]), name


def test_an_event_says_what_each_tile_would_have_scored():
    game = dealt("all_fives", "4-4 4-3 4-0", "4-2 2-2 6-1")
    for move in ("4-4", "4-2@0"):
        game.play(move)
    scores = fields(game.view(1), "events")["event_scores"].reshape(2, 8, -1)[:, 0] * 20
    scoring = [{tile: score for tile, score in zip(whole_set(6), row, strict=True) if score} for row in scores]
    assert scoring == [{"4-2": 10}, {"3-2": 5, "4-1": 5, "5-0": 5, "5-5": 10, "6-4": 10}]


@over(GAMES[::4] + MATCHES[:3])
def test_richer_encodings_begin_with_the_poorer_ones_and_slices_cover_them(options):
    seen = {}
    for encoding in ENCODINGS:
        env = cross_env.env(observation=encoding, **options)
        env.reset(seed=0)
        for _ in range(2):
            if not env.last()[2]:
                env.step(env.last()[0]["action_mask"].argmax())
        seen[encoding] = env.last()[0]["observation"].tolist()
        slices = env.unwrapped.observation_slices
        assert slices == cross_env.observation_slices(observation=encoding, **options)
        assert [value for place in slices.values() for value in seen[encoding][place]] == seen[encoding]
    seen["state"] = env.state().tolist()
    from_belief = (("belief", richer) for richer in ("events", "history", "full"))
    for poorer, richer in ("basic", "belief"), *from_belief, ("full", "state"):
        assert seen[richer][: len(seen[poorer])] == seen[poorer] != seen[richer]


def test_the_state_shows_the_other_hands_and_the_order_of_the_boneyard():
    env, tiles = cross_env.env(players=3), whole_set(6)
    env.reset(seed=1)
    game, slices = env.unwrapped.game, cross_env.observation_slices(players=3, observation="state")
    state = {name: env.state()[place] for name, place in slices.items()}
    for place, hand in enumerate(state["other_hands"].reshape(2, -1), start=1):
        assert {tiles[tile] for tile in np.flatnonzero(hand)} == set(game.hands[(game.turn + place) % 3])
    order = [1 - game.boneyard.index(tile) / 28 if tile in game.boneyard else 0 for tile in tiles]
    assert state["draw_order"] == pytest.approx(order)
    assert state["seat"].tolist() == [seat == game.turn for seat in range(3)]


def seen_after(game, moves, *names, seat=None):
    for move in moves.split():
        game.play(move)
    seen = fields(game.view(seat))
    return [seen[name].tolist() for name in names]


def test_without_draws_an_opening_pass_shows_that_no_double_was_dealt():
    game = dealt("sebastopol", "6-5 4-3", "2-1 1-0", draw="none")
    assert seen_after(game, "pass", "lacks_double") == [[1] * 14]


def test_the_ends_of_a_cross():
    game = dealt("maltese_cross", "6-6 6-2 6-4 2-1", "6-1 6-3 1-1 2-2")
    assert seen_after(game, "6-6 6-1", "ends", "owed", "hub", "locked") == [
        [0, 1, 0, 0, 0, 0, 3],
        [0, 0, 0, 0, 0, 0, 0.75],
        [0, 0, 0, 0, 0, 0, 1],
        [0, 1, 0, 0, 0, 0, 0],
    ]
    assert seen_after(game, "6-2 6-3 6-4 1-1", "owed", "locked") == [[0] * 7, [0, 0, 1, 1, 1, 0, 0]]


def test_the_second_hub():
    game = dealt("double_cross", "6-6 6-2 6-4 2-1", "6-1 6-3 1-1 2-2")
    assert seen_after(game, "6-6 6-1 6-2 6-3 6-4", "second_hub") == [[0]]
    assert seen_after(game, "1-1", "second_hub", "ends", "owed") == [
        [1],
        [0, 3, 1, 1, 1, 0, 0],
        [0, 0.75, 0, 0, 0, 0, 0],
    ]


def named_ends(game, moves, seat=None):
    """The number on each named end that is open, and its flags as text."""
    suits, flags = seen_after(game, moves, "end_suits", "end_flags", seat=seat)
    flags = np.reshape(flags, (-1, 5)).astype(int)
    rows = zip(np.reshape(suits, (len(flags), -1)), flags, strict=True)
    return [(row.argmax(), "".join(map(str, flag))) for row, flag in rows if row.any()]


def test_trains_are_listed_from_the_observers_own():
    game = dealt("mexican_train", "12-5 5-5 3-2", "12-1 1-0 9-9", draws="8-7")
    assert named_ends(game, "12-5@0 12-1@1 5-5@0 draw pass", seat=1) == [(1, "00000"), (5, "11000"), (12, "00000")]


def test_the_spinner_and_its_tips():
    game = dealt("all_fives", "4-4 4-3 4-0", "4-2 2-2 6-1")
    assert named_ends(game, "4-4 4-2@0") == [(2, "00000"), (4, "00101")]
    assert named_ends(game, "4-3@1 2-2@0") == [(2, "00100"), (3, "00000"), (4, "00010"), (4, "00010")]


@pytest.mark.parametrize(("options", "scale"), [(MATCHES[0], 100), (MATCHES[2], 40)])
def test_a_match_adds_the_totals(options, scale):
    match = start(options, 0)
    play_out(match.game)
    seen = fields(match.view(1))
    assert any(match.totals)
    assert seen["totals"] == pytest.approx(np.roll(match.totals, -1) / scale)
    assert seen.get("hand_number") == (1 / 4 if scale == 100 else None)


def test_the_lengths_in_two_player_cross():
    for name, length in {"basic": 112, "belief": 168, "events": 904, "history": 253, "full": 196, "state": 226}.items():
        assert max(place.stop for place in cross_env.observation_slices(observation=name).values()) == length
