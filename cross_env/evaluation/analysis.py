"""Going over a record, decision by decision."""

from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from cross_env.agents.player import Player
from cross_env.evaluation.chances import MoveChance, move_chances, play_moves_out
from cross_env.evaluation.intervals import mean_and_error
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


@dataclass(frozen=True)
class Analysis:
    """Every decision of a record, valued by playing its moves out."""

    agent: str  # who played the moves out
    deals: int
    decisions: list[Decision]
    match: bool = False  # whether the chances are of winning a match, and not the hand
    versions: dict[str, str] = field(default_factory=dict)  # as in `Result`

    @property
    def mistakes(self) -> list[Decision]:
        """The decisions whose loss exceeds its error, worst first."""
        clear = [decision for decision in self.decisions if decision.loss > decision.loss_error]
        return sorted(clear, key=lambda decision: -decision.loss)


class _Choice(NamedTuple):
    hand: int
    turn: int
    view: View
    played: str


def analyse_decisions(
    played: Game | Match, agent: Player, seat: int | None, deals: int, seed: int, threads: int | None, progress: bool
) -> list[Decision]:
    """Each turn of `seat`, or of any seat, that had more than one legal move."""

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
        return Decision(choice.hand, choice.turn, choice.view.seat, choice.played, chances, loss, error)

    choices = [
        _Choice(hand, turn, position.view(), made.move)
        for hand, positions in enumerate(replay_positions(played), start=1)
        for turn, (position, made) in enumerate(zip(positions[:-1], positions[-1].history, strict=True), start=1)
        if len(position.legal_moves()) > 1 and seat in (None, made.seat)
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
