"""A position as plain text: one row for each open end, then the hands."""

import textwrap
from collections.abc import Iterable

from cross_env.render import words
from cross_env.render.scene import Scene, Tile
from cross_env.render.score_words import explain_score

_WIDTH = 80


def scene_to_text(scene: Scene, names: words.Names | None = None) -> str:
    names = names or words.seat_names(scene)
    lines = [f"{words.heading(scene)}, boneyard {scene.boneyard}", *_table(scene, names), ""]
    widest = max(map(len, names))
    for seat, hand in enumerate(scene.hands):
        mark = ">" if seat == scene.turn and not scene.over else " "
        tiles = words.counted(scene.hand_sizes[seat], "tile") if hand is None else _tiles(hand) or "out"
        points = f"  ({words.standing(scene, seat)})" if words.keeps_score(scene) else ""
        lines += _row(f"{mark} {names[seat]:<{widest}}  ", tiles + points)
    if scene.over:
        lines += ["", f"{words.outcome(scene, names)}.", *_row("", " ".join(explain_score(scene, names)))]
    return "\n".join(lines)


def _table(scene: Scene, names: words.Names) -> list[str]:
    lines = []
    if scene.placements:
        first = scene.placements[0]
        kind = "hub" if scene.rules.hub_sides or scene.rules.trains else "lead"
        lines.append(f"  {kind} {_tiles([(first.against, first.leaving)])}")
    labels = [_end_label(scene, names, number) for number in range(len(scene.ends))]
    for number, (end, label) in enumerate(zip(scene.ends, labels, strict=True)):
        arm = _tiles((tile.against, tile.leaving) for tile in scene.placements if tile.end == number)
        flags = {"owed": end.owed, "waits for its double": end.locked, "open to all": end.marked}
        notes = "".join(f"  ({note})" for note, raised in flags.items() if raised)
        start = f"  {label:<{max(map(len, labels))}} {end.suit:>{len(str(scene.rules.max_pip))}}  "
        lines += _row(start, (arm + notes).strip())
    return [*lines, f"  {demand}"] if (demand := words.demand(scene)) else lines


def _end_label(scene: Scene, names: words.Names, end: int) -> str:
    if scene.rules.trains:
        return "@m Mexican, end" if end == scene.rules.players else f"@{end} {names[end]}, end"
    return f"@{end} end" if scene.rules.named_ends else "end"


def _tiles(tiles: Iterable[Tile]) -> str:
    return " ".join(f"[{one}|{other}]" for one, other in tiles)


def _row(start: str, text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=start, subsequent_indent=" " * len(start)) or [start.rstrip()]
