"""Points, winners and rewards. Seat `s` plays for side `s % rules.sides`."""

from cross_env.engine.compiler.bits import count, has, lowest
from cross_env.engine.compiler.jit import compiled, subroutine
from cross_env.engine.state import (
    ALL_HANDS,
    AT_ONCE,
    DIFFERENCE,
    DOWN,
    FIVES,
    LIGHTEST_HAND,
    NONE,
    PENALTY,
    TOTAL,
    Record,
)
from cross_env.util.arrays import Array


@compiled
def points_for_laying(rules: Record, state: Record, end: int, against: int, leaving: int) -> int:
    """What a tile scores at once, worked out before it is laid."""
    if rules.scoring != FIVES:
        return 0
    total = against + leaving if end == NONE or against == leaving else leaving
    for other in range(state.end_count):
        if other != end and not has(state.bare, other):
            total += state.end_suits[other] * (1 + has(state.crosswise, other))
    return rules.count_points[total]


@compiled
def reaches_target(rules: Record, state: Record) -> bool:
    """Whether the mover's points from play have just won the match, in a hand that is not yet scored."""
    if rules.match_ends != AT_ONCE:
        return False
    partners = state.points[state.turn ^ 2] if rules.teams else 0
    return state.totals[state.turn] + state.points[state.turn] + partners >= rules.target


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
    if rules.team_block == LIGHTEST_HAND:
        return min(state.pips[side], state.pips[side + 2])
    return _side_pips(rules, state, side)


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
def _is_one_side(rules: Record, seats: int) -> bool:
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
    if rules.winner_scores == ALL_HANDS:
        return others + own
    if rules.scoring == DIFFERENCE:
        return others if rules.teams or rules.winner_scores == TOTAL else others - own
    return (others + (0 if rules.bonus == DOWN else 2)) // 5 * 5


@compiled
def _score_hand(rules: Record, state: Record) -> None:
    cut_short = reaches_target(rules, state)
    state.blocked = state.hand_sizes[state.turn] > 0 and not cut_short
    _count_pips(rules, state)
    state.winners = state.lightest = lightest = 0 if cut_short else _lightest_seats(rules, state)
    if rules.scoring == PENALTY:
        for seat in range(rules.players):
            state.points[seat] = state.pips[seat]
        return
    if rules.teams:
        for side in range(2):
            state.points[side] = state.points[side + 2] = state.points[side] + state.points[side + 2]
    if _is_one_side(rules, lightest):
        state.bonus = _bonus(rules, state, lowest(lightest))
        for seat in range(rules.players):
            state.points[seat] += state.bonus * has(lightest, seat)
    if rules.scoring == FIVES:
        state.winners = _best_seats(rules, state.points, 1)


@compiled
def _sign_of_points(rules: Record) -> int:
    return -1 if rules.scoring == PENALTY else 1


@subroutine
def finish_hand(rules: Record, state: Record) -> None:
    state.over = 1
    state.legal_count = state.chaining = 0
    _score_hand(rules, state)
    for seat in range(rules.players):
        state.totals[seat] += state.points[seat]

    ahead = _best_seats(rules, state.totals, _sign_of_points(rules)) if rules.match else state.winners
    if not rules.match:
        state.episode_over = 1
    elif rules.scoring == PENALTY:
        heaviest = state.totals[lowest(_best_seats(rules, state.totals, 1))]
        state.episode_over = state.hand_number == rules.suits - 1 or (rules.target != NONE and heaviest >= rules.target)
    else:
        state.episode_over = state.totals[lowest(ahead)] >= rules.target and _is_one_side(rules, ahead)
    state.episode_winners = ahead if state.episode_over else 0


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
