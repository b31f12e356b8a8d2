"""Write models/reference_vectors.json: one hand as `expert` sees and plays it, to check a port against."""

import json
import os
from pathlib import Path

import cross_env

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

from onnxruntime import InferenceSession

MODELS = Path(__file__).resolve().parents[1] / "models"
MODEL = "cross-expert.onnx"


def one_hand(session: InferenceSession, seed: int) -> tuple[cross_env.Game, list[dict[str, object]]]:
    game, positions = cross_env.Game(seed=seed), []
    while not game.over:
        view = game.view()
        inputs = {"observation": view.observation()[None], "action_mask": view.action_mask()[None]}
        logits, value = session.run(["logits", "value"], inputs)
        position = {
            "seat": view.seat,
            "hand": view.hand,
            "observation": [round(number, 7) for number in view.observation().tolist()],
            "action_mask": view.action_mask().tolist(),
            "logits": [round(number, 4) for number in logits[0].tolist()],
            "value": round(value.item(), 4),
            "move": game.move_name(logits[0].argmax()),
        }
        positions.append(position)
        game.play(logits[0].argmax())
    return game, positions


def main() -> None:
    session = InferenceSession(MODELS / MODEL)
    hands = (one_hand(session, seed) for seed in range(1000))
    game, positions = next(hand for hand in hands if {"draw", "pass"} <= {turn.move for turn in hand[0].history})
    header = json.dumps({"version": 1, "model": MODEL, "rules": game.rules.to_dict(), "deal": game.deal})
    lines = ",\n".join(json.dumps(position, separators=(",", ":")) for position in positions)
    partial = MODELS / "reference_vectors.partial"
    partial.write_text(f'{header[:-1]}, "positions": [\n{lines}\n]}}\n')
    partial.replace(MODELS / "reference_vectors.json")


if __name__ == "__main__":
    main()
