"""What the tests of the protocol, the exports and the JavaScript client share."""

import json
import subprocess
from pathlib import Path

from support import DATA, positions, start

CLIENT = Path(__file__).parents[1] / "clients" / "javascript"
POSITION = {
    "variant": "cross",
    "leader": 1,
    "hand": ["6-5", "5-1", "4-4", "2-0", "1-1", "6-6", "3-2"],
    "moves": ["5-5"],
}


def as_lines(requests):
    """Bytes are sent as they are."""
    return b"".join((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n" for line in requests)


def replies_of(command, requests, **options):
    done = subprocess.run(command, input=as_lines(requests), capture_output=True, timeout=600, **options)
    assert done.returncode == 0, done.stderr.decode()
    return [json.loads(line) for line in done.stdout.splitlines()]


def in_node(code, **data):
    """Run a module that has the client's names, `assert` and `data` to hand, and return the JSON that it prints."""
    module = f"""
        import assert from "node:assert/strict";
        import {{ readFileSync }} from "node:fs";
        import {{ Game, Match, Opponent }} from "cross-dominoes";
        const data = {json.dumps(data, default=str)};
        {code}
    """
    done = subprocess.run(["node", "--input-type=module"], input=module, cwd=CLIENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "null")


def decisions(options, count):
    """The views of the first `count` turns with a choice, under random play."""
    views = []
    for seed in range(count):
        views += [played.view() for played in positions(start(options, seed), seed) if len(played.legal_moves()) > 1]
        if len(views) >= count:
            break
    return views[:count]


def barely_decided_agent(folder):
    """An export whose logits rise with the action id, by no more than rounding might make them."""
    import onnx

    steps = ", ".join(f"{1 + action * 3e-7:.7f}" for action in range(51))
    model = onnx.parser.parse_model(f"""
        <ir_version: 7, opset_import: ["": 13]>
        agent (float[n, 168] observation, int8[n, 51] action_mask) => (float[n, 51] logits)
        <float[51] steps = {{{steps}}}> {{ legal = Cast<to = 1>(action_mask)  logits = Mul(legal, steps) }}
    """)
    model.metadata_props.extend(onnx.load(DATA / "agent-v1.onnx").metadata_props)
    onnx.save(model, folder / "tied.onnx")
    return folder / "tied.onnx"


# Each of these is refused, with its words in the reason, by both implementations.
WRONG_REQUESTS = [
    (b"{nonsense", "JSON"),
    (b'{"variant": "caf\xe9"}', "(?i)utf-8"),
    (b'{"hand": "' + b"x" * 300_000 + b'"}', "longer than"),
    ([1, 2], "table|object"),
    (None, "table|object"),
    ({"variant": "cross"}, "hand"),
    (POSITION | {"id": [1]}, "id must be"),
    (POSITION | {"colour": "red"}, "colour"),
    (POSITION | {"variant": "chess"}, "chess"),
    (POSITION | {"seat": 2}, "seat"),
    (POSITION | {"hand": POSITION["hand"][1:]}, "hand"),
    (POSITION | {"hand": ["6-6", *POSITION["hand"][1:]]}, "6-6"),
    (POSITION | {"moves": "5-5"}, "must be a list"),
    (POSITION | {"moves": []}, "turn of seat"),
    (POSITION | {"moves": ["4-4"]}, "move 1 .*4-4"),
    (POSITION | {"moves": ["5-4"]}, "move 1 .*5-4"),
    (POSITION | {"moves": ["5-5", "draw 0-0"]}, "move 2 .*5-1"),
    (POSITION | {"moves": ["5-5", "5-1", "pass"]}, "move 3"),
    (POSITION | {"moves": ["5-5", "5-1", "draw 5-0"]}, "move 3"),
    (POSITION | {"moves": ["5-5", "7-5"]}, "move 2.*double-6"),
    (POSITION | {"totals": [0, 0]}, "match"),
]
