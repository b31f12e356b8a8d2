"""The search's budgets and settings. Budgets count work, not time, so that a slower machine plays no differently."""

from dataclasses import dataclass

from cross_env.rules.variants import Rules


@dataclass(frozen=True)
class SearchParams:
    """The defaults are for advice: each move is played to the end, so its value is a chance whatever the agent."""

    deals: int  # on which a move is played out

    # Reading opponents whose policy is known
    proposals: int = 1  # deals replayed for each that is kept. More read them better, and take longer
    choices_read: int = 8  # the latest tiles that they laid
    thinning_power: float = 1.5  # above 1, unlikely deals are dropped late, when more moves have spoken
    least_chance: float = 1e-5  # added to a known policy's chance of a move, for when no sampled deal explains it

    # Looking ahead
    horizon: int | None = None  # choices, of all seats, before a value stands in for the rest. None plays to the end
    td_lambda: float = 0.7  # the share of a line's worth that each of the network's values leaves to what follows
    leaf_solver_moves: int = 400  # for an ending met on the way; a harder one is played out
    logged_moves_at_once: int = 2**20  # over all games in play; most of a large game's memory is its log

    # Choosing one move
    opening_tiles: int = 0  # until so many are laid, the network chooses alone,
    deep_boneyard: int = 10  # if so many can still be drawn: their luck swamps what a search could find
    candidates: int = 6  # the network's best moves
    widest_gap: float = 10.0  # in logits, between the best of them and any other
    prior_weight: float = 0.25  # wins that one logit is worth, over all the deals together
    rounds: int = 1  # at least, into which the deals are split
    clearly_behind: float = 1.25  # standard errors, at which a move is dropped after a round
    root_solver_moves: int = 50_000  # for each move, once both hands are known. An unsolved one counts as a tie


def master_params(rules: Rules, deals: int | None, knows_opponents: bool) -> SearchParams:
    """Against known opponents, strength matters more than time. A set above double-6 gets a smaller budget."""
    scale = min(7 / rules.suits, 1)
    if knows_opponents:
        deals = deals or round(384 * scale)
        return SearchParams(deals, proposals=round(20 * scale), horizon=9, td_lambda=0.8, rounds=4)
    deals = deals or round(84 * scale)
    opening = 12 if rules.draw == "until" and rules.scoring == "difference" else 0
    horizon, rounds = rules.players + 2, min(-(-deals // 84), 4)
    return SearchParams(deals, horizon=horizon, opening_tiles=opening, prior_weight=0.5, rounds=rounds)


def advice_deals(moves: int, tiles_to_lay: int, agent: str) -> int:
    """A large position gets fewer, unless `heuristic`, which is quick, plays the moves out."""
    work = 2_000_000 if agent == "heuristic" else 100_000
    return min(max(work // (moves * tiles_to_lay), 16), 1_000)
