"""The search's budgets and settings. Budgets count work, not time, so that a slower machine plays no differently."""

from dataclasses import dataclass, replace

from cross_env.rules.variants import Rules


@dataclass(frozen=True)
class SearchParams:
    deals: int  # on which a move is played out

    # Reading the other seats
    proposals: int = 1  # deals replayed for each that is kept. More read them better, and take longer
    choices_read: int = 6  # the latest tiles that each laid
    thinning_power: float = 1.5  # above 1, unlikely deals are dropped late, when more moves have spoken
    least_chance: float = 1e-5  # added to a known policy's chance of a move, for when no sampled deal explains it

    # Looking ahead
    others_as_modelled: bool = True  # or else the searching player's own policy plays their seats too
    horizon: int | None = None  # choices, of all seats, before a value stands in for the rest. None plays to the end
    td_lambda: float = 0.85  # the share of a line's worth that each of the network's values leaves to what follows
    logged_moves_at_once: int = 2**20  # over all games in play; most of a large game's memory is its log

    # Choosing one move
    opening_tiles: int = 0  # until so many are laid, the network chooses alone,
    deep_boneyard: int = 10  # if so many can still be drawn: their luck swamps what a search could find
    nearly_out: int | None = None  # it also chooses alone while every hand has more tiles than this
    candidates: int = 6  # the network's best moves
    widest_gap: float = 10.0  # in logits, between the best of them and any other
    prior_weight: float = 0.25  # wins that one logit is worth, over all the deals together
    doubt: float = 0.0  # and on each deal too, since no budget mends a wrong idea of the others
    rounds: int = 1  # at least, into which the deals are split
    clearly_behind: float = 1.25  # standard errors, at which a move is dropped after a round
    root_solver_moves: int = 50_000  # for each move, once both hands are known. An unsolved one counts as a tie

    def deals_at_once(self, rules: Rules, moves: int) -> int:
        """With room to try that many moves on each."""
        return self.logged_moves_at_once // max(rules.max_moves, 512) // max(moves, self.proposals) + 1

    def lots(self, rules: Rules, moves: int) -> list[int]:
        """The deals of each round."""
        rounds = min(max(self.rounds, -(-self.deals // self.deals_at_once(rules, moves))), self.deals)
        return [len(range(number, self.deals, rounds)) for number in range(rounds)]


def master_params(rules: Rules, deals: int | None, knows_opponents: bool) -> SearchParams:
    """Against known opponents, strength matters more than time. A large set gets a smaller budget."""
    if knows_opponents:
        scale = min(7 / rules.suits, 1)
        read = -(-8 // (rules.players - rules.players // rules.sides))
        replay = SearchParams(deals or round(384 * scale), round(20 * scale), read)
        return replace(replay, horizon=9, td_lambda=0.8, rounds=4)
    quick = rules.players == 2 and rules.scoring == "difference"  # a deal of these costs least
    deals = deals or round((384 if quick else 256) * min(10 / rules.suits, 1) ** 3.2)
    params = SearchParams(deals, *_reading(rules, 64 // rules.players), horizon=max(rules.players + 2, 9))
    opening = 4 if rules.draw == "until" and rules.scoring == "difference" else 0
    late = 3 if rules.scoring == "penalty" else None
    params = replace(params, opening_tiles=opening, nearly_out=late, rounds=min(-(-deals // 64), 4))
    if quick and not rules.plays_for_totals:  # elsewhere a move changes a chance by less, and doubt would drown it
        return replace(params, doubt=0.004)
    return replace(params, prior_weight=0.5)


def advice_params(rules: Rules, deals: int) -> SearchParams:
    """Each move is played to the end, so its value is a chance whatever the agent."""
    return SearchParams(deals, *_reading(rules, 8), others_as_modelled=False)


def _reading(rules: Rules, proposals: int) -> tuple[int, int]:
    """`proposals` and `choices_read`. A larger set hides so many tiles that few deals explain more moves."""
    return (proposals, 6) if rules.max_pip <= 6 else (4, 2)


def advice_deals(moves: int, tiles_to_lay: int, agent: str) -> int:
    """A large position gets fewer, unless `heuristic`, which is quick, plays the moves out."""
    work = 2_000_000 if agent == "heuristic" else 100_000
    return min(max(work // (moves * tiles_to_lay), 16), 1_000)
