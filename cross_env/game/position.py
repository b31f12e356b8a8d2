"""What a whole game and a seat's view of it have in common: everything public."""

from typing import NamedTuple

from cross_env.engine import NONE, GameArray
from cross_env.render.picture import draw_scene
from cross_env.render.scene import Award, End, Placement, Scene
from cross_env.render.text import scene_to_text
from cross_env.rules import notation
from cross_env.rules.score_table import FINISHES
from cross_env.rules.variants import Rules


class Turn(NamedTuple):
    """One move of a hand. `drawn` names the tile of a draw, for those who saw it."""

    seat: int
    move: str
    drawn: str | None = None


def seats_in(bits: int) -> list[int]:
    return [seat for seat in range(int(bits).bit_length()) if bits >> seat & 1]


class Position:
    """The public facts of one hand."""

    _games: GameArray

    @property
    def rules(self) -> Rules:
        """The rules in force. `rules.to_dict()` gives them as keywords."""
        return self._games.rules

    @property
    def players(self) -> int:
        """The number of seats."""
        return self.rules.players

    @property
    def turn(self) -> int:
        """The seat to move or, once the hand is over, the seat that moved last."""
        return int(self._games.turn[0])

    @property
    def over(self) -> bool:
        """Whether the hand has ended."""
        return bool(self._games.over[0])

    @property
    def blocked(self) -> bool:
        """Whether it ended because nobody could lay or draw a tile."""
        return bool(self._games.blocked[0])

    @property
    def winners(self) -> list[int]:
        """The seats that won the hand: none while it goes on, and several for partners or a tie."""
        return seats_in(self._games.winners[0])

    @property
    def points(self) -> list[int]:
        """Each seat's points in this hand so far."""
        return self._games.points[0].tolist()

    @property
    def hand_sizes(self) -> list[int]:
        """How many tiles each seat holds."""
        return self._games.hand_sizes[0].tolist()

    @property
    def boneyard_size(self) -> int:
        """How many tiles are neither dealt nor drawn, any reserve included."""
        return self.rules.tiles - int(self._games.next_draw[0])

    @property
    def ends(self) -> list[int]:
        """The number that each open end shows. Where moves name their end, `@n` is the one at index `n`."""
        return [suit for suit, *_ in self._games.ends(0)]

    @property
    def table(self) -> list[str]:
        """The tiles laid, in order and written high-low. A hub that was set aside comes first."""
        return [notation.tile_name(notation.tile_number(tile.against, tile.leaving)) for tile in self._placements()]

    @property
    def history(self) -> list[Turn]:
        """Every move of this hand, in order."""
        turns = []
        for seat, _, action, tile, _ in self._games.log(0):
            move = notation.move_names(self.rules, seat)[action]
            turns.append(Turn(seat, move, notation.tile_name(tile) if move == "draw" and tile != NONE else None))
        return turns

    def legal_moves(self) -> list[str]:
        """The names of the mover's moves, in order of action id. A view has none off its turn."""
        names = notation.move_names(self.rules, self.turn)
        return [names[action] for action in self._games.legal(0)]

    def action_id(self, move: str) -> int:
        """The id of a move, legal or not. Trains are counted from the seat to move."""
        return notation.action_id(self.rules, self.turn, move)

    def move_name(self, action: int) -> str:
        """The name of an action id: the reverse of `action_id`."""
        return notation.move_names(self.rules, self.turn)[notation.check_action(self.rules, action)]

    def __str__(self) -> str:
        return scene_to_text(self._scene())

    def _repr_svg_(self) -> str:
        """How a notebook shows it."""
        return draw_scene(self._scene()).to_svg()

    def _viewer(self) -> int | None:
        return None

    def _hand(self, seat: int) -> list[str]:
        return [f"{high}-{low}" for high, low in self._games.hand(0, seat)]

    def _placements(self) -> tuple[Placement, ...]:
        rules, hub = self.rules, int(self._games.hub[0])
        placements = [Placement(None, hub, hub, None)] if rules.opening == "hub_set_aside" else []
        for seat, end, action, _, slot in self._games.log(0):
            if slot != NONE:
                against, leaving = divmod(action % rules.suits**2, rules.suits)
                placements.append(Placement(seat, against, leaving, None if end == NONE else end))
        return tuple(placements)

    def _awards(self) -> tuple[Award, ...]:
        if not self.rules.scores_in_play:
            return ()
        awards, laid, scored = [], 0, self._games.points_by_move(0).tolist()
        for number, ((_, _, action, _, slot), points) in enumerate(zip(self._games.log(0), scored, strict=True)):
            laid += slot != NONE
            if action != self.rules.num_actions - 2:
                awards.append(Award(number, laid, slot == NONE, points.index(max(points)), max(points)))
        return tuple(awards)

    def _scene(self) -> Scene:
        rules, games, viewer = self.rules, self._games, self._viewer()
        hub = int(games.hub[0])
        shown = [viewer in (None, seat) or self.over for seat in range(rules.players)]
        return Scene(
            rules=rules,
            viewer=viewer,
            placements=self._placements(),
            ends=tuple(End._make(end) for end in games.ends(0)),
            hands=tuple(tuple(games.hand(0, seat)) if shown[seat] else None for seat in range(rules.players)),
            hand_sizes=tuple(self.hand_sizes),
            boneyard=self.boneyard_size,
            turn=self.turn,
            chaining=bool(games.chaining[0]),
            free_move=bool(games.free_move[0]),
            over=self.over,
            blocked=self.blocked,
            winners=tuple(self.winners),
            points=tuple(self.points),
            pips=tuple(games.pips[0].tolist()),
            lightest=tuple(seats_in(games.lightest[0])),
            bonus=int(games.bonus[0]),
            finish=None if games.finish[0] == NONE else FINISHES[games.finish[0]],
            awards=self._awards(),
            hub=None if hub == NONE else hub,
            hand_number=int(games.hand_number[0]),
            totals=tuple(games.totals[0].tolist()),
            match_winners=tuple(seats_in(games.episode_winners[0])) if rules.match else (),
        )
