"""Ranking the moves of a position: for `advise`, the command of that name, and hints."""

from cross_env.agents.spec import EXPERT
from cross_env.api.loading import AgentLike, resolve_player
from cross_env.evaluation.chances import MAX_DEALS, MoveChance, move_chances
from cross_env.game.game import View, check_turn
from cross_env.search import advice_deals
from cross_env.util.checks import whole_number


def advise(
    view: View,
    agent: AgentLike | None = None,
    deals: int | None = None,
    seed: int | None = 0,
    *,
    threads: int | None = None,
    trust: bool = False,
) -> list[MoveChance]:
    """`(move, chance, error)` for each legal move, best first: the chance of winning, and its 95% error.

    In a match it is the chance of winning the match, unless its totals reset.

    Args:
        view: of the seat to move, from a game or from `View.from_moves`.
        agent: plays the moves out, in every seat. The default is `expert`.
        deals: how many likely deals each move is played out on. The default is 1,000, or fewer in a large position.
        threads: one for each core by default. It never changes the result.
        trust: run the code that the agent's file names.
    """
    return explained_advice(view, agent, deals, seed, trust, threads)[0]


def explained_advice(
    view: View,
    agent: AgentLike | None = None,
    deals: int | None = None,
    seed: int | None = 0,
    trust: bool = False,
    threads: int | None = 1,
) -> tuple[list[MoveChance], str]:
    """As `advise`, with a sentence on how the chances were found."""
    check_turn(view)
    adviser = resolve_player(EXPERT if agent is None else agent, view.rules, trust=trust)
    if deals is None:
        deals = advice_deals(len(view.legal_moves()), sum(view.hand_sizes) + view.boneyard_size, adviser.name)
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    prize = "match" if view.rules.plays_for_totals else "hand"
    method = (
        f"Chances of winning the {prize}, from {deals:,} likely deals played out by {adviser.name} in every seat. "
        "A tie counts as a share of the win: half, between two sides."
    )
    return move_chances(view, adviser, deals, seed, threads), method
