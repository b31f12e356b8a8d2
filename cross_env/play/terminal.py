"""Playing at a prompt."""

from collections.abc import Sequence

from cross_env.agents.player import Player
from cross_env.api.advice import explained_advice
from cross_env.game.game import Game, View
from cross_env.game.match import Match
from cross_env.play.table.narration import narrate
from cross_env.play.table.ruled_out import ruled_out
from cross_env.render import words
from cross_env.render.text import scene_to_text
from cross_env.util.checks import quote

_HELP = "Type a move's number or a tile such as 6-3, or one of: hint, board, help, quit."
_MOVES_IN_A_ROW = 5


class _Quit(Exception):
    pass


def play_at_prompt(played: Game | Match, agents: Sequence[Player | None], titles: Sequence[str]) -> None:
    """Until the end, or until the person, whose seat has no agent, quits."""
    seat = agents.index(None)
    names = words.names_at_table(titles, seat)
    print(_HELP)
    try:
        while True:
            game = played.game if isinstance(played, Match) else played
            _play_hand(game, agents, names)
            print(f"\n{scene_to_text(game.view(seat)._scene(), names)}\n")
            if played.over:
                return
            _ask("Press Enter for the next hand. ")
    except _Quit:
        print()


def _play_hand(game: Game, agents: Sequence[Player | None], names: words.Names) -> None:
    while not game.over:
        agent = agents[game.turn]
        if agent is None:
            _take_turn(game, names)
        else:
            game.play(int(agent.choose(game._games, game._games.rows)[0]))
        _, sentence = narrate(game.view(agents.index(None)), lambda _: names)[-1]
        print(f"{sentence}.")


def _take_turn(game: Game, names: words.Names) -> None:
    view = game.view()
    moves = view.legal_moves()
    if moves in (["draw"], ["pass"]):
        game.play(moves[0])
        return
    _show(view, names)
    while True:
        answer = _ask("Your move: ")
        if answer == "hint":
            _show_hint(view, names)
        elif answer == "board":
            _show(view, names)
        elif answer in ("help", "?") or (not answer and len(moves) > 1):
            print(_HELP)
        else:
            try:
                game.play(_chosen(answer, moves))
                return
            except ValueError as error:
                print(error)


def _chosen(answer: str, moves: list[str]) -> str:
    numbered = {str(number): move for number, move in enumerate(moves, start=1)}
    if answer.isdigit() and answer not in numbered:
        raise ValueError(f"there is no move {quote(answer)}; they run from 1 to {len(moves)}, and a tile is typed 6-3")
    return numbered.get(answer or "1", answer)


def _ask(prompt: str) -> str:
    try:
        answer = input(prompt).strip().lower()
    except EOFError:
        raise _Quit from None
    except UnicodeDecodeError:
        return "help"
    if answer in ("quit", "q", "exit"):
        raise _Quit
    return answer


def _show(view: View, names: words.Names) -> None:
    print(f"\n{scene_to_text(view._scene(), names)}\n")
    options = [f"{number:>3}) {move:<8}" for number, move in enumerate(view.legal_moves(), start=1)]
    for start in range(0, len(options), _MOVES_IN_A_ROW):
        print(" ".join(options[start : start + _MOVES_IN_A_ROW]).rstrip())


def _show_hint(view: View, names: words.Names) -> None:
    chances, method = explained_advice(view)
    for move, chance, error in chances:
        print(f"{view.legal_moves().index(move) + 1:>3}) {move:<8} wins {chance:4.0%} +/- {error:.0%}")
    print(method)
    for seat in range(view.players):
        for _, suits, doubles, holders in ruled_out(view, seat) if seat != view.seat else ():
            lacking = words.listed([*suits, *(f"{suit}-{suit}" for suit in doubles)], "or")
            print(f"{names[seat]}: {holders.lower()} {lacking}.")
