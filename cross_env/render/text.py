"""A position as text."""

from cross_env.scene import Scene


def scene_to_text(scene: Scene) -> str:
    lines = [str(scene.rules), "table: " + " ".join(f"{p.against}-{p.leaving}" for p in scene.placements)]
    lines.append("ends: " + " ".join(str(end.suit) for end in scene.ends))
    for seat, hand in enumerate(scene.hands):
        tiles = f"{scene.hand_sizes[seat]} tiles" if hand is None else " ".join(f"{a}-{b}" for a, b in hand)
        lines.append(f"seat {seat}: {tiles}")
    return "\n".join(lines)
