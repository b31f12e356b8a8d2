"""Going over records, decision by decision."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cross_env.agents.player import Player
from cross_env.evaluation.chances import MoveChance, move_chances, play_moves_out
from cross_env.evaluation.intervals import Interval, mean_and_error, t_interval
from cross_env.game.game import Game, View
from cross_env.game.match import Match
from cross_env.game.records import replay_positions
from cross_env.util.seeds import derive_seeds
from cross_env.util.threads import in_order, progress_bar, thread_count


@dataclass(frozen=True)
class Decision:
    """One turn that had a choice, with what each move was worth."""

    hand: int  # counted from 1, as is `turn`
    turn: int
    seat: int
    played: str
    chances: list[MoveChance]  # best first
    loss: float  # the win chance given up by not making the best move
    loss_error: float
    record: str | None = None  # its file, or its place in the list, if several were given


@dataclass(frozen=True)
class SeatLoss:
    """The win chance that a seat gave up in a hand, over all its decisions."""

    seat: int
    hands: int
    loss: float  # the mean
    ci95: Interval | None  # one hand alone gives none


@dataclass(frozen=True)
class Analysis:
    """Every decision of some records, valued by playing its moves out."""

    agent: str  # who played the moves out
    deals: int
    decisions: list[Decision]
    match: bool = False  # whether the chances are of winning a match, and not the hand
    versions: dict[str, str] = field(default_factory=dict)  # as in `Result`
    losses: list[SeatLoss] = field(default_factory=list)

    @property
    def mistakes(self) -> list[Decision]:
        """The decisions whose loss exceeds its error, worst first."""
        clear = [decision for decision in self.decisions if decision.loss > decision.loss_error]
        return sorted(clear, key=lambda decision: -decision.loss)


class _Choice(NamedTuple):
    record: str | None
    hand: int
    turn: int
    view: View
    played: str


def analyse_decisions(
    records: Mapping[Any, Game | Match],
    agent: Player,
    seats: Sequence[int],
    deals: int,
    seed: int,
    threads: int | None,
    progress: bool,
) -> list[Decision]:
    """Each turn of those seats that had more than one legal move."""

    def analyse(choice: _Choice) -> Decision:
        # Seeded by its place, a decision is valued alike whichever others are asked for.
        first, second = derive_seeds("analysis", seed, 2, choice.hand, choice.turn).tolist()
        chances = move_chances(choice.view, agent, deals, first)
        chances.sort(key=lambda one: (-one.chance, one.move != choice.played))  # a tie goes to the move played
        loss = error = 0.0
        if chances[0].move != choice.played:
            # The move that came first was partly lucky, so its lead is measured again on fresh deals.
            best, actual = play_moves_out(choice.view, [chances[0].move, choice.played], agent, deals, second)
            loss, error = mean_and_error(best - actual, low=-1)
        return Decision(choice.hand, choice.turn, choice.view.seat, choice.played, chances, loss, error, choice.record)

    choices = [
        _Choice(name, hand, turn, position.view(), made.move)
        for name, played in records.items()
        for hand, positions in enumerate(replay_positions(played), start=1)
        for turn, (position, made) in enumerate(zip(positions[:-1], positions[-1].history, strict=True), start=1)
        if len(position.legal_moves()) > 1 and made.seat in seats
    ]
    decisions = []
    with (
        closing(in_order(analyse, choices, thread_count(threads, agent.thread_safe))) as analysed,
        progress_bar(progress, "analysing", len(choices), "decisions") as bar,
    ):
        for decision in analysed:
            decisions.append(decision)
            bar.update()
    return decisions


def seat_loss(records: Mapping[Any, Game | Match], decisions: Sequence[Decision], seat: int) -> SeatLoss:
    """A hand in which the seat had no choice counts too, as one with no loss."""
    by_hand = {
        (name, number): 0.0
        for name, played in records.items()
        for number, game in enumerate(played.games if isinstance(played, Match) else [played], start=1)
        if game.history
    }
    for decision in decisions:
        by_hand[decision.record, decision.hand] += decision.loss * (decision.seat == seat)
    losses = list(by_hand.values())
    return SeatLoss(seat, len(losses), sum(losses) / max(len(losses), 1), t_interval(losses))
