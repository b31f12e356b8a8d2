"""Input that would exhaust memory is refused, in a process that may have no more than 2 GB."""

import json
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import play_out

import cross_env
from cross_env.learn.settings.config_files import parse_toml

UNDER_A_CAP = """
import base64, io, json, resource, sys, zipfile
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))
import gymnasium, onnx, torch
from cross_env import *
from cross_env.integrations.networks import suit_network, universal_network

def file(*parts, name="file", size=0):
    with open(name, "w") as written:
        written.writelines(parts)
        written.truncate(max(size, written.tell()))
    return name

def record(hand, count):
    start, end = json.dumps(Match(target=50).record() | {"hands": "HERE"}).split('"HERE"')
    return file(start, "[", f"{hand}," * count, hand, "]", end)

def zipped(data, method=zipfile.ZIP_DEFLATED, weights_method=zipfile.ZIP_STORED):
    torch.save({}, saved := io.BytesIO())
    with zipfile.ZipFile(saved) as plain, zipfile.ZipFile(weights := io.BytesIO(), "w", weights_method) as packed:
        for name in plain.namelist():
            packed.writestr(name, plain.read(name))
    with zipfile.ZipFile("model.zip", "w", method, compresslevel=1) as archive:
        archive.writestr("data", data)
        archive.writestr("policy.pth", weights.getvalue())
    return "model.zip"

def pickled(content):
    return zipped(json.dumps({"policy_class": {":serialized:": base64.b64encode(content).decode()}}))

def expanding(size):
    model = onnx.load(export("easy", "easy.onnx"))
    model.graph.initializer.append(onnx.helper.make_tensor("huge", onnx.TensorProto.INT64, [1], [size]))
    model.graph.node.append(onnx.helper.make_node("Expand", ["huge", "huge"], ["unused"]))
    onnx.save(model, "expanding.onnx")
    return "expanding.onnx"

for code in json.loads(sys.argv[1]):
    try:
        print(repr(eval(code)))
    except (ValueError, MemoryError) as error:
        print(type(error).__name__, error)
"""
TOO_MUCH = {
    """train(file('"=".' * 40000, "b=1"))""": "nested more than 16",
    """train(file("a={", "'#'." * 40000, "b=1}"))""": "nested more than 16",
    """train(file("[", "a . " * 40000, "b]"))""": "nested more than 16",
    """train(file("draws=[", "{}," * 300_000, "]"))""": "at most 10,000 entries",
    """load_record(record("{}", 30_000_000))""": "a hand must hold a 'deal'",
    """load_record(record("[]", 30_000_000))""": "larger than the limit",
    """load_record(record('{"deal":{},"moves":[]}', 5_000_000))""": "hand 1 of the record",
    """load_record(record('{"deal":{},"moves":[' + "[]," * 30_000_000 + "0]}", 0))""": "within 1,000,000 bytes",
    """load_agent(file('"cross-dominoes-solution"', size=1_500_000_000))""": "GB of memory",
    """load_agent(file(name="a.safetensors", size=1_500_000_000))""": "GB of memory",
    """load_agent(file(name="a.onnx", size=10**10))""": "larger than the limit",
    """load_agent(zipped("[" + "{}," * 30_000_000 + "0]"))""": "limit of 1,000,000 values",
    """load_agent(zipped("{}", zipfile.ZIP_BZIP2))""": "another method than deflate",
    """load_agent(zipped("{}", weights_method=zipfile.ZIP_LZMA))""": "another method than deflate",
    """train(imitate=zipped("{}", zipfile.ZIP_LZMA), threads=1)""": "another method than deflate",
    r"""load_agent(pickled(b"\x80\x04Nr\x00\x00\x60\x02."))""": "limit of 1,000,000 values",
    """load_agent(expanding(100_000_000))""": "more than the limit of 256,000,000 bytes",
    """collect("random", "a.npz", observation="events", variant="mexican_train", players=8, max_pip=18)""": "fill a",
    """collect("random", "a.npz", 150_000)""": "GB of memory, more than there is; collect fewer",
    """suit_network(width=4096, rounds=64)""": "lower width or rounds",
    """universal_network(width=4096, rounds=64)""": "lower width or rounds",
    """BatchEnv("mexican_train", 2**20)""": "GB of memory, more than there is; lower num_envs",
    """gymnasium.make_vec("CrossDominoes-v0", 2**22)""": "lower num_envs",
    """train(width=4096, games=8, threads=1)""": "lower width or rounds",
    """train(width=256, games=4096, minibatches=1, threads=1)""": "raise minibatches",
    """train(games=2**20, minibatches=2**16, threads=1)""": "lower games or rollout_steps",
    """tournament(["random", "greedy", "heuristic", "easy"], 10**8)""": "lower hands",
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder, command = tmp_path_factory.mktemp("limits"), [sys.executable, "-c", UNDER_A_CAP, json.dumps([*TOO_MUCH])]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert not (folder / "runs").exists()
    for path in folder.iterdir():
        path.unlink()
    return dict(zip(TOO_MUCH, done.stdout.splitlines(), strict=True))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
def test_what_cannot_fit_is_refused_with_its_cause(answers):
    assert {code: answer for code, answer in answers.items() if TOO_MUCH[code] not in answer} == {}


@settings(max_examples=200)
@given(st.sampled_from(['"', "'", '"""', "'''"]), st.text("\"'\\#.[{=\n", max_size=6), st.booleans())
def test_no_string_hides_a_long_key_or_passes_for_one(quote, text, long):
    config = f"a = {{b = {quote}{'.[' * 20}{text}{quote}, {'c.' * (40 if long else 3)}d = 1}} # {'.[' * 20}"
    try:
        expected = tomllib.loads(config)
    except tomllib.TOMLDecodeError:
        return
    if long and "c" in expected["a"]:
        with pytest.raises(ValueError, match="nested more than 16"):
            parse_toml(config, "config")
    else:
        assert parse_toml(config, "config") == expected


@pytest.mark.parametrize("layout", [{"sort_keys": True}, {"separators": (",", ":")}, {"indent": "\t"}], ids=str)
def test_a_long_record_reads_alike_in_any_layout(layout, tmp_path):
    match = play_out(cross_env.Match("block", seed=0, target=300))
    text = json.dumps(match.record(), **layout).replace('"moves"', " " * 200_000 + '"moves"')
    (path := tmp_path / "long.json").write_text(text, encoding="utf-16")
    assert len(text) > 1_000_000 and cross_env.load_record(path).record() == match.record()
    path.write_text(text.replace('"moves"', '"moves",', 1))
    with pytest.raises(ValueError, match=r"in the hand from line \d+ .* not valid JSON"):
        cross_env.load_record(path)
