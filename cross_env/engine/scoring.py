"""Points, winners and rewards, by the numbers of `rules.score_table`. Seat `s` plays for side `s % rules.sides`."""

from cross_env.engine.compiler.bits import count, has, lowest
from cross_env.engine.compiler.jit import compiled, subroutine
from cross_env.engine.state import (
    AFTER_HAND,
    BLOCKER_AND_NEXT,
    EXACT,
    HIGH,
    LIGHTEST_HAND,
    LOW,
    NONE,
    Record,
    seat_after,
    tile_id,
)
from cross_env.util.arrays import Array


@compiled
def _short_of_target(rules: Record, state: Record) -> int:
    """By how much the mover's side is, with its points from play in a hand that is not yet scored."""
    partners = state.points[state.turn ^ 2] if rules.teams else 0
    return rules.target - state.totals[state.turn] - state.points[state.turn] - partners


@compiled
def points_for_laying(rules: Record, state: Record, end: int, against: int, leaving: int) -> int:
    """What a tile scores by the count, worked out before it is laid."""
    if not rules.counts:
        return 0
    total = against + leaving if end == NONE or against == leaving else leaving
    for other in range(state.end_count):
        if other != end and not has(state.bare, other):
            total += state.end_suits[other] * (1 + has(state.crosswise, other))
    points = rules.count_points[total]
    return 0 if rules.match_ends == EXACT and points > _short_of_target(rules, state) else points


@compiled
def reaches_target(rules: Record, state: Record) -> bool:
    """Whether the mover's points from play have just won the match."""
    return rules.match_ends != AFTER_HAND and _short_of_target(rules, state) <= 0


@compiled
def track_tile(rules: Record, state: Record, against: int, leaving: int) -> None:
    if not state.laid:
        state.opener = state.turn
    elif state.passes == rules.players - 1:
        state.points[state.turn] += rules.pass_bonus
    state.laid += 1
    state.last_layer, state.last_tile, state.passes = state.turn, tile_id(against, leaving), 0


@compiled
def track_pass(rules: Record, state: Record) -> None:
    if state.laid == 1 and not state.passes:
        state.points[state.opener] += rules.first_pass_bonus * (1 + (HIGH[state.last_tile] != LOW[state.last_tile]))
    state.passes += 1


@compiled
def _count_pips(rules: Record, state: Record) -> None:
    for seat in range(rules.players):
        pips = rules.blank_penalty * (state.hands[seat, 0] & 1)
        for suit in range(1, rules.suits):
            row = state.hands[seat, suit]
            pips += suit * (count(row) + has(row, suit))
        state.pips[seat] = pips


@compiled
def _side_pips(rules: Record, state: Record, side: int) -> int:
    return state.pips[side] + (state.pips[side + 2] if rules.teams else 0)


@compiled
def _weight_at_block(rules: Record, state: Record, side: int) -> int:
    """In half pips."""
    pips, blocker = _side_pips(rules, state, side), state.last_layer
    if rules.team_block == LIGHTEST_HAND:
        pips = min(state.pips[side], state.pips[side + 2])
    elif rules.team_block == BLOCKER_AND_NEXT:
        pips = state.pips[seat_after(rules, blocker, (side ^ blocker) & 1)]
    if not state.laid:
        return 2 * pips
    opened, blocked = side == state.opener % rules.sides, side == blocker % rules.sides
    return 2 * pips + rules.opener_weight * opened + rules.blocker_weight * blocked


@compiled
def _best_seats(rules: Record, scores: Array, sign: int) -> int:
    best = sign * scores[0]
    for seat in range(rules.players):
        best = max(best, sign * scores[seat])
    seats = 0
    for seat in range(rules.players):
        seats |= (sign * scores[seat] == best) << seat
    return seats


@compiled
def is_one_side(rules: Record, seats: int) -> bool:
    return count(seats) * rules.sides == rules.players


@compiled
def _lightest_seats(rules: Record, state: Record) -> int:
    fewest, seats = 1 << 30, 0
    for seat in range(rules.players):
        side = seat % rules.sides
        pips = _weight_at_block(rules, state, side) if state.blocked else int(side != state.turn % rules.sides)
        if pips < fewest:
            fewest, seats = pips, 0
        seats |= (pips == fewest) << seat
    return seats


@compiled
def _bonus(rules: Record, state: Record, side: int) -> int:
    own, others = _side_pips(rules, state, side), 0
    for other in range(rules.sides):
        others += _side_pips(rules, state, other) if other != side else 0
    pips = rules.other_pips * others + rules.own_pips * own
    rounded = (pips + rules.round_up_by) // rules.round_to * rules.round_to
    return rounded + (rules.winning_block if state.blocked else rules.going_out)


@compiled
def _pay_for_finish(rules: Record, state: Record) -> None:
    """A last tile that fitted both ends of a line leaves them alike."""
    double, both = HIGH[state.last_tile] == LOW[state.last_tile], state.end_suits[0] == state.end_suits[1]
    both, best = both and state.laid > 1, 0
    applies = (double, state.last_tile == 0, both and not double, both and double)
    for finish in range(len(applies)):
        if applies[finish] and rules.finishes[finish] > best:
            state.finish, best = finish, rules.finishes[finish]
    state.points[state.turn] += best


@compiled
def _score_hand(rules: Record, state: Record) -> None:
    cut_short = reaches_target(rules, state)
    state.blocked = state.hand_sizes[state.turn] > 0 and not cut_short
    _count_pips(rules, state)
    state.winners = state.lightest = lightest = 0 if cut_short else _lightest_seats(rules, state)
    if rules.penalties:
        for seat in range(rules.players):
            state.points[seat] = state.pips[seat]
        return
    if rules.tracks_play and not state.blocked:
        _pay_for_finish(rules, state)
    if rules.teams:
        for side in range(2):
            state.points[side] = state.points[side + 2] = state.points[side] + state.points[side + 2]
    if is_one_side(rules, lightest):
        state.bonus = _bonus(rules, state, lowest(lightest))
        for seat in range(rules.players):
            state.points[seat] += state.bonus * has(lightest, seat)
    if rules.most_points_win:
        state.winners = _best_seats(rules, state.points, 1)


@compiled
def _sign_of_points(rules: Record) -> int:
    return -1 if rules.penalties else 1


@subroutine
def finish_hand(rules: Record, state: Record) -> None:
    state.over = 1
    state.legal_count = state.chaining = state.free_move = 0
    _score_hand(rules, state)
    for seat in range(rules.players):
        state.earlier_totals[seat] = state.totals[seat]
        state.totals[seat] += state.points[seat]
    if rules.match_resets and state.totals[lowest(_best_seats(rules, state.totals, -1))] > 0:
        for seat in range(rules.players):
            state.totals[seat] = 0

    ahead = _best_seats(rules, state.totals, _sign_of_points(rules)) if rules.match else state.winners
    if not rules.match:
        state.episode_over = 1
    elif rules.penalties:
        heaviest = state.totals[lowest(_best_seats(rules, state.totals, 1))]
        state.episode_over = state.hand_number == rules.suits - 1 or (rules.target != NONE and heaviest >= rules.target)
    else:
        state.episode_over = state.totals[lowest(ahead)] >= rules.target and is_one_side(rules, ahead)
    state.episode_winners = ahead if state.episode_over else 0


@compiled
def restore_totals(rules: Record, state: Record) -> None:
    """Take a finished hand out of them."""
    for seat in range(rules.players if state.over else 0):
        state.totals[seat] = state.earlier_totals[seat]


@compiled
def win_reward(rules: Record, winners: int, seat: int) -> float:
    share = has(winners, seat) * rules.players / count(winners)
    return (share - 1) / (rules.sides - 1)


@compiled
def points_reward(rules: Record, state: Record, seat: int) -> float:
    own, everyone = state.totals[seat], 0
    for side in range(rules.sides):
        everyone += state.totals[side]
    return _sign_of_points(rules) * (own - (everyone - own) / (rules.sides - 1))
