"""What a whole game and a seat's view of it have in common: everything public."""

from typing import NamedTuple

from cross_env import notation
from cross_env.engine.state import NONE, Record
from cross_env.render.picture import draw_scene
from cross_env.render.text import scene_to_text
from cross_env.scene import End, Placement, Scene, Tile
from cross_env.tables import Tables
from cross_env.variants import Rules


class Turn(NamedTuple):
    """One move of a hand. `drawn` names the tile of a draw, for those who saw it."""

    seat: int
    move: str
    drawn: str | None = None


def seats_in(bits: int) -> list[int]:
    return [seat for seat in range(int(bits).bit_length()) if bits >> seat & 1]


class Position:
    _tables: Tables

    @property
    def _state(self) -> Record:
        return self._tables.states[0]

    @property
    def rules(self) -> Rules:
        return self._tables.rules

    @property
    def players(self) -> int:
        return self.rules.players

    @property
    def turn(self) -> int:
        """The seat to move or, once the hand is over, the seat that moved last."""
        return int(self._state["turn"])

    @property
    def over(self) -> bool:
        return bool(self._state["over"])

    @property
    def blocked(self) -> bool:
        return bool(self._state["blocked"])

    @property
    def winners(self) -> list[int]:
        return seats_in(self._state["winners"])

    @property
    def points(self) -> list[int]:
        """Each seat's points in this hand so far."""
        return self._state["points"][: self.players].tolist()

    @property
    def hand_sizes(self) -> list[int]:
        return self._state["hand_sizes"][: self.players].tolist()

    @property
    def boneyard_size(self) -> int:
        return self.rules.tiles - int(self._state["next_draw"])

    @property
    def history(self) -> list[Turn]:
        turns = []
        for seat, _, action, tile, _ in self._log():
            move = notation.move_names(self.rules, seat)[action]
            turns.append(Turn(seat, move, notation.tile_name(tile) if move == "draw" and tile != NONE else None))
        return turns

    def legal_moves(self) -> list[str]:
        names = notation.move_names(self.rules, self.turn)
        return [names[action] for action in self._tables.legal(0)]

    def action_id(self, move: str) -> int:
        """The id of a move, legal or not. Trains are counted from the seat to move."""
        return notation.action_id(self.rules, self.turn, move)

    def move_name(self, action: int) -> str:
        return notation.move_names(self.rules, self.turn)[notation.check_action(self.rules, action)]

    def __str__(self) -> str:
        return scene_to_text(self._scene())

    def _repr_svg_(self) -> str:
        """How a notebook shows it."""
        return draw_scene(self._scene()).to_svg()

    def _viewer(self) -> int | None:
        return None

    def _log(self) -> list[tuple[int, int, int, int, int]]:
        """Seat, end, action, tile and slot of each move."""
        return self._tables.logs[0, : self._state["moves"]].tolist()

    def _tiles_of(self, seat: int) -> tuple[Tile, ...]:
        """Heaviest suit first."""
        rows = self._state["hands"][seat].tolist()
        suits = reversed(range(self.rules.suits))
        return tuple((high, low) for high in suits for low in range(high, -1, -1) if rows[high] >> low & 1)

    def _scene(self) -> Scene:
        rules, state, viewer = self.rules, self._state, self._viewer()
        hub = int(state["hub"])
        placements = [Placement(None, hub, hub, None)] if rules.opening == "hub_set_aside" else []
        for seat, end, action, _, slot in self._log():
            if slot != NONE:
                against, leaving = divmod(action % rules.suits**2, rules.suits)
                placements.append(Placement(seat, against, leaving, None if end == NONE else end))
        ends = [
            End(int(state["end_suits"][end]), *(bool(state[flag] >> end & 1) for flag in End._fields[1:]))
            for end in range(state["end_count"])
        ]
        shown = [viewer in (None, seat) or self.over for seat in range(rules.players)]
        return Scene(
            rules=rules,
            viewer=viewer,
            placements=tuple(placements),
            ends=tuple(ends),
            hands=tuple(self._tiles_of(seat) if shown[seat] else None for seat in range(rules.players)),
            hand_sizes=tuple(self.hand_sizes),
            boneyard=self.boneyard_size,
            turn=self.turn,
            over=self.over,
            blocked=self.blocked,
            winners=tuple(self.winners),
            points=tuple(self.points),
            hub=None if hub == NONE else hub,
            hand_number=int(state["hand_number"]),
            totals=tuple(state["totals"][: rules.players].tolist()),
            match_winners=tuple(seats_in(state["episode_winners"])) if rules.match else (),
        )
