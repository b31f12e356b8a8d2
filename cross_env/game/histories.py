"""Reading a hand as one seat tells it: its own tiles, and the moves. The engine judges every move."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cross_env.engine import ENDED, NO_DEAL, NONE, RULED_OUT, WRONG_OPENER, GameArray
from cross_env.rules import notation
from cross_env.rules.deals import check_list
from cross_env.rules.notation import ToldMove, parse_tile, tile_name
from cross_env.rules.variants import Rules
from cross_env.util.checks import error_prefix, quote, whole_number

MAX_TOTAL = 10**8


class UnnamedDraw(ValueError):
    """The seat's own draw at `index` of the moves lacks its tile."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index


class _Ended(ValueError):
    """The hand is over, and its other hands are hidden."""


@dataclass(frozen=True)
class _History:
    rules: Rules
    seat: int
    leader: int
    hand_number: int
    totals: list[int]
    known: dict[int, list[int]]  # by seat: its tiles as dealt, and then any that it is said to have drawn
    moves: list[ToldMove]

    @property
    def hidden(self) -> int:
        return sum(1 << seat for seat in range(self.rules.players) if seat not in self.known)


def read_history(
    rules: Rules, hand: object, moves: object, seat: object, leader: object,
    totals: object, hand_number: object, turn: object, revealed: object,
) -> tuple[GameArray, int]:  # fmt: skip
    """The position that the arguments of `View.from_moves` describe, and the seat."""
    last_seat = rules.players - 1
    seat, leader = whole_number("seat", seat, 0, last_seat), whole_number("leader", leader, 0, last_seat)
    turn = None if turn is None else whole_number("turn", turn, 0, last_seat)
    number, points = read_standing(rules, hand_number, totals)
    known = _read_hands(rules.of_hand(number), seat, hand, revealed)
    history = _History(rules, seat, leader, number, points, known, _read_moves(rules, moves))
    try:
        positions = _positions(history, len(history.moves))
    except ValueError:
        raise _first_fault(history) from None
    if revealed is not None and not positions[0].over[0]:
        raise ValueError("revealed is for a hand that is over, and this one goes on")
    for games in positions:
        if turn in (None, games.turn[0]):
            return games, seat
    raise ValueError(f"after these moves it is the turn of seat {positions[0].turn[0]}, not of seat {turn}")


def read_standing(rules: Rules, hand_number: object, totals: object) -> tuple[int, list[int]]:
    if not rules.match and (totals is not None or hand_number is not None):
        raise ValueError("totals and hand_number apply only with match=True")
    last_hand = rules.max_pip if rules.plays_every_hub else MAX_TOTAL
    number = whole_number("hand_number", 0 if hand_number is None else hand_number, 0, last_hand)
    listed = [0] * rules.players if totals is None else check_list("totals", totals)
    if len(listed) != rules.players:
        raise ValueError(f"totals has {len(listed)} numbers for {rules.players} players")
    points = [whole_number("a total", total, 0, MAX_TOTAL) for total in listed]
    if rules.teams and points[:2] != points[2:]:
        raise ValueError(f"partners have the same total, so totals cannot be {points}")
    if rules.match_resets and all(points):
        raise ValueError(f"totals return to 0 once every side has points, so they cannot be {points}")
    level = points[: rules.sides].count(max(points)) > 1
    plays_on = level and not rules.plays_every_hub and rules.match_ends == "after_hand"
    if rules.target is not None and max(points) >= rules.target and not plays_on:
        raise ValueError(f"with totals of {points}, a match to {rules.target} is already over")
    return number, points


def _read_hands(rules: Rules, seat: int, hand: object, revealed: object) -> dict[int, list[int]]:
    own = [parse_tile(rules, tile) for tile in check_list("hand", hand)]
    if len(own) != rules.hand_size:
        raise ValueError(
            f"hand has {len(own)} tiles, but {rules} deals {rules.hand_size}; give it as dealt, or set hand_size"
        )
    known = {seat: own}
    if revealed is not None:
        hands = [check_list("each entry of revealed", tiles) for tiles in check_list("revealed", revealed)]
        if len(hands) != rules.players or min(map(len, hands)) < rules.hand_size:
            raise ValueError(f"revealed must list the {rules.hand_size} or more tiles of each of {rules.players} seats")
        known = {holder: [parse_tile(rules, tile) for tile in tiles] for holder, tiles in enumerate(hands)}
        if set(known[seat][: rules.hand_size]) != set(own):
            raise ValueError(f"revealed does not begin seat {seat}'s tiles with those of hand")
    seen = set(rules.set_aside)
    for tile in (tile for tiles in known.values() for tile in tiles):
        if tile in seen:
            reason = "is set aside as the hub" if tile in rules.set_aside else "is listed twice"
            raise ValueError(f"{tile_name(tile)} {reason}, so {'hand' if revealed is None else 'revealed'} is wrong")
        seen.add(tile)
    return known


def _read_moves(rules: Rules, moves: object) -> list[ToldMove]:
    told = []
    # One more than the longest hand is enough to find the first that is wrong.
    for number, move in enumerate(check_list("moves", moves)[: rules.max_moves + 1], start=1):
        with error_prefix(f"move {number}"):
            told.append(notation.read_told_move(rules, move))
    return told


def _first_fault(history: _History) -> ValueError:
    """Whether any deal fits is asked only of the last position, so the move to blame is found by halving."""

    def fault(count: int) -> ValueError | None:
        try:
            _positions(history, count)
        except ValueError as error:
            return error
        return None

    moves = history.moves
    count = bisect_left(range(len(moves)), True, key=lambda count: fault(count) is not None)
    error = fault(count)
    if isinstance(error, _Ended) and count < len(moves):
        count, error = count + 1, ValueError("the hand was already over")
    place = f"move {count} ({quote(moves[count - 1].move)})" if count else "before move 1"
    message = f"{place}: {error}"
    return UnnamedDraw(message, count - 1) if isinstance(error, UnnamedDraw) else ValueError(message)


def _positions(history: _History, count: int) -> list[GameArray]:
    """Where the first `count` moves may have led: two places if a hidden hand's chain may or may not go on."""
    found, faults = [], []
    for chain_goes_on in (False, True) if history.rules.first_turn == "chain" else (False,):
        follower = _Follower(history)
        follower.follow(history.moves[:count], chain_goes_on)
        try:
            found.append(follower.finish())
        except ValueError as error:
            faults.append(error)
    if not found:
        raise faults[0]
    return found


class _Follower:
    """Hands the moves to the engine one by one, and keeps track of which tiles have been seen."""

    def __init__(self, history: _History) -> None:
        self._history, self._rules, self._hidden = history, history.rules, history.hidden
        size = self._rules.hand_size
        dealt = [history.known.get(seat, [0] * size)[:size] for seat in range(self._rules.players)]
        self._to_draw = {seat: iter(tiles[size:]) for seat, tiles in history.known.items()}
        self._holders = {tile: seat for seat, tiles in history.known.items() for tile in tiles[:size]}
        self._table = set(self._rules.of_hand(history.hand_number).set_aside)
        self._games = GameArray(self._rules)
        tiles = [tile for hand in dealt for tile in hand]
        self._games.start_following(tiles, history.leader, history.hand_number, history.totals)
        self._passed = False

    def follow(self, moves: Sequence[ToldMove], last_chain_goes_on: bool) -> None:
        games, rules = self._games, self._rules
        for index, told in enumerate(moves):
            mover = int(games.turn[0])
            if games.over[0] or not games.hand_sizes[0, mover] or index == rules.max_moves:
                raise ValueError("the hand was already over")
            action = self._action(mover, told)
            drawn = self._draw(mover, told.drawn) if action == rules.num_actions - 2 else NONE
            # Laying on one's own train closes it to the others, so the next tile there can only be the same seat's.
            goes_on = moves[index + 1].end == str(mover) if index + 1 < len(moves) else last_chain_goes_on
            was_free = games.free_move.item(0)
            games.follow(self._hidden, action, drawn, goes_on)
            # A pass can end a hand only as its first move, or by bringing debts back into force.
            self._passed = action == rules.num_actions - 1 and index > 0 and not was_free

    def finish(self) -> GameArray:
        games, mover = self._games, int(self._games.turn[0])
        if games.over[0]:
            if any(next(tiles, None) is not None for tiles in self._to_draw.values()):
                raise ValueError("revealed lists a tile that was neither dealt nor drawn")
            return games
        if mover in self._history.known:
            self._offer(mover, NONE)
        if not self._hidden:
            return games
        verdict = games.judge(self._history.seat)
        if verdict == ENDED and not self._passed:
            raise _Ended("it ends the hand, which is scored from tiles that this seat has not seen; give revealed")
        if verdict == ENDED:
            raise ValueError("no deal allows this pass: if the seat had no tile to lay, the hand was already blocked")
        if verdict == NO_DEAL and not games.move_count[0]:
            raise ValueError(f"no deal gives this hand to seat {self._history.seat} and the first move to seat {mover}")
        if verdict == NO_DEAL:
            raise ValueError("no deal allows it: too few unseen tiles fit what the other hands are known to lack")
        return games

    def _action(self, mover: int, told: ToldMove) -> int:
        tile = told.tile
        if tile is not None:
            if tile in self._table:
                raise ValueError(f"{tile_name(tile)} is already on the table")
            holder = self._holders.get(tile)
            if holder != (mover if mover in self._history.known else None):
                whose = "does not hold" if holder is None else f"cannot lay seat {holder}'s"
                raise ValueError(f"it is the turn of seat {mover}, which {whose} {tile_name(tile)}")
            self._table.add(tile)
        self._offer(mover, NONE if tile is None else tile)
        legal = self._games.legal(0)
        try:
            return notation.read_move(self._rules, mover, legal, told.move)
        except notation.IllegalMove:
            if mover in self._history.known:
                raise
        ways = " or ".join(notation.move_names(self._rules, mover)[action] for action in legal)
        if tile is None:
            raise ValueError(f"with no tile to lay, seat {mover} must {ways}")
        raise ValueError(f"seat {mover} can lay it " + ("nowhere" if ways in ("draw", "pass") else f"only as {ways}"))

    def _offer(self, mover: int, tile: int) -> None:
        verdict = self._games.offer(self._hidden, tile)
        if verdict == RULED_OUT:
            raise ValueError(f"the earlier moves show that seat {mover} does not hold {tile_name(tile)}")
        if verdict == WRONG_OPENER:
            raise ValueError(
                f"by the rule for the opening tile, seat {mover} cannot begin so; leader is the seat that moved first"
            )

    def _draw(self, mover: int, named: int | None) -> int:
        """The tile that the mover draws. Any will do for a hidden hand."""
        if mover != self._history.seat and named is not None:
            raise ValueError(f"it is the turn of seat {mover}, whose draws seat {self._history.seat} does not see")
        if mover not in self._history.known:
            return 0
        if mover == self._history.seat and named is None:
            raise UnnamedDraw(f"seat {mover}'s own draw must name its tile, like 'draw 5-1'")
        tile = named if self._hidden else next(self._to_draw[mover], None)
        if tile is None or named not in (None, tile):
            raise ValueError(f"revealed lacks the tile that seat {mover} draws here")
        if tile in self._table or tile in self._holders:
            raise ValueError(f"{tile_name(tile)} cannot be drawn: it is not in the boneyard")
        self._holders[tile] = mover
        return tile


def write_history(games: GameArray, seat: int) -> dict[str, Any]:
    """The arguments of `View.from_moves` for what `seat` knows of the first game."""
    rules, log = games.rules, games.log(0)
    dealt, draw = games.as_dealt(0)[0], rules.num_actions - 2
    data = rules.to_dict() | {
        "seat": seat,
        "leader": log[0][0] if log else int(games.turn[0]),
        "hand": [tile_name(tile) for tile in reversed(dealt[seat])],
        "moves": [
            f"draw {tile_name(tile)}" if (mover, action) == (seat, draw) else notation.move_names(rules, mover)[action]
            for mover, _, action, tile, _ in log
        ],
    }
    if rules.match:
        data |= {"totals": games.totals_before[0].tolist(), "hand_number": int(games.hand_number[0])}
    if games.chaining[0] and games.turn[0] != seat:
        data["turn"] = int(games.turn[0])
    if games.over[0]:
        held = [[tile_name(tile) for tile in reversed(hand)] for hand in dealt]
        for mover, _, action, tile, _ in log:
            if action == draw:
                held[mover].append(tile_name(tile))
        data["revealed"] = held
    return data
