"""Write models/reference_vectors.json: one hand as `expert` sees and plays it, to check a port against."""

import json
from pathlib import Path

import cross_env
from cross_env.agents.onnx_agent import OnnxAgent
from cross_env.files import write_atomically

MODELS = Path(__file__).resolve().parents[1] / "models"
MODEL = "cross-expert.onnx"


def one_hand(agent: OnnxAgent, seed: int) -> tuple[cross_env.Game, list[dict[str, object]]]:
    game, positions = cross_env.Game(seed=seed), []
    while not game.over:
        view = game.view()
        logits, value = agent._predict(view.observation()[None], view.action_mask()[None])
        assert value is not None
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
    agent = OnnxAgent.load(MODELS / MODEL)
    hands = (one_hand(agent, seed) for seed in range(1000))
    game, positions = next(hand for hand in hands if {"draw", "pass"} <= {turn.move for turn in hand[0].history})
    header = json.dumps({"version": 1, "model": MODEL, "rules": game.rules.to_dict(), "deal": game.deal})
    lines = ",\n".join(json.dumps(position, separators=(",", ":")) for position in positions)
    write_atomically(MODELS / "reference_vectors.json", f'{header[:-1]}, "positions": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    main()
