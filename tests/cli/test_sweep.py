"""`cross-dominoes sweep`."""

import csv
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from training_support import checkpoints, contents, final_weights, metrics

import cross_env
from cross_env.cli import main
from cross_env.cli.run_flags import parse_value, split_values
from cross_env.learn.run.sweep_plan import plan_settings
from cross_env.learn.settings.config_files import make_config

pytestmark = pytest.mark.slow

SMALL = "width=8 rounds=1 games=32 rollout_steps=16 minibatches=2 evaluation_hands=20 evaluation_steps=4096"
SMALL += " checkpoint_seconds=0"
BASE = ["--steps", "10240", "--seeds", "2", "--hands", "400", "--jobs", "1", "--set", *SMALL.split()]
VARIED = ["--vary", "ppo.learning_rate=1e-5,0.01"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it sends signals to a process group")


def start(out):
    command = [sys.executable, "-m", "cross_env", "sweep", *BASE, *VARIED, "--out", str(out), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)


def wait_for_checkpoints(process, run):
    while len(checkpoints(run)) < 3:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def sweep(capsys, out, *words, status=0):
    assert main(["sweep", *BASE, "--out", str(out), *map(str, words)]) == status
    return capsys.readouterr()


@pytest.fixture(scope="module")
def hard_won(tmp_path_factory):
    """A sweep that was killed in its first run, interrupted in its second, and then left to finish."""
    out = tmp_path_factory.mktemp("sweep") / "out"
    first, second = out / "ppo.learning_rate=1e-05" / "seed-0", out / "ppo.learning_rate=0.01" / "seed-0"
    with start(out) as process:
        wait_for_checkpoints(process, first)
        process.kill()
        process.communicate(timeout=120)  # the pipes stay open for as long as any worker lives
    assert not (first / "agent.onnx").exists()

    with start(out) as process:
        wait_for_checkpoints(process, second)
        os.killpg(process.pid, signal.SIGINT)
        printed, said = process.communicate(timeout=120)
    assert (process.returncode, printed, (second / "agent.onnx").exists()) == (130, "", False)
    assert "the same command goes on" in said and "Traceback" not in said

    finished = contents(first)
    with redirect_stdout(io.StringIO()) as printed:
        assert main(["sweep", *BASE, *VARIED, "--out", str(out), "--json"]) == 0
    assert contents(first) == finished
    return out, json.loads(printed.getvalue())


@pytest.fixture
def finished(hard_won, tmp_path):
    return shutil.copytree(hard_won[0], tmp_path / "moved")


@posix_only
def test_a_kill_and_a_ctrl_c_change_no_run(hard_won, tmp_path):
    for index, result in enumerate(hard_won[1]):
        run = Path(result["runs"][0])
        whole = cross_env.train(run / "config.toml", tmp_path / str(index), progress=False).parent
        assert final_weights(run) == final_weights(whole)
        assert [row | {"seconds": 0} for row in metrics(run)] == [row | {"seconds": 0} for row in metrics(whole)]
        assert [int(row["steps"]) for row in metrics(run) if row["win_rate_heuristic"]] == [4096, 8192, 10240]


@posix_only
def test_the_json_the_table_and_the_figure_tell_of_every_seed(hard_won):
    out, results = hard_won
    assert [result["settings"] for result in results] == [{"ppo.learning_rate": 1e-5}, {"ppo.learning_rate": 0.01}]
    assert len({str(final_weights(Path(run))) for result in results for run in result["runs"]}) == 4
    for result, row in zip(results, csv.DictReader((out / "table.csv").read_text().splitlines()), strict=True):
        (one, other), mean = result["win_rates"], result["win_rate"]
        margin = 12.7062 * abs(one - other) / 2
        assert (mean, result["hands"], result["steps"]) == (pytest.approx((one + other) / 2), 400, 10240)
        assert result["ci95"] == pytest.approx([max(mean - margin, 0), min(mean + margin, 1)], abs=1e-4)
        cells = "ppo.learning_rate", "win_rate", "win_rate_low", "win_rate_high", "win_rate_seed_1"
        expected = [*result["settings"].values(), mean, *result["ci95"], other]
        assert [float(row[name]) for name in cells] == pytest.approx(expected)
    assert results[1]["gain"] == pytest.approx(results[1]["win_rate"] - results[0]["win_rate"])
    assert len(Image.open(out / "curves.png").getcolors(10**6)) > 100

    run = Path(results[1]["runs"][1])
    seed = json.loads((run / "evaluation.json").read_text())["asked"]["seed"]
    assert seed > 1 and cross_env.evaluate(run, "heuristic", 400, seed)[0].win_rate == results[1]["win_rates"][1]


@posix_only
def test_a_finished_sweep_draws_any_metric_without_touching_a_run(finished, tmp_path, capsys):
    before = contents(finished)
    figure = ["--metric", "entropy", "--line", "a $line$=0.5", "--plot", tmp_path / "entropy.svg"]
    printed = sweep(capsys, finished, *VARIED, *figure).out
    last = [float(metrics(run)[-1]["entropy"]) for run in finished.glob("*=0.01/seed-*")]
    assert "last entropy" in printed and f"{sum(last) / 2:.4g}" in printed
    drawn = (tmp_path / "entropy.svg").read_text()
    assert all(f">{text}<" in drawn for text in ("entropy", "a $line$", "ppo.learning_rate=0.01"))
    written = {"table.csv", ".cross-dominoes-outputs"}
    assert {path.name for path, content in contents(finished).items() if before.get(path) != content} == written


@posix_only
def test_a_table_and_a_figure_that_were_edited_are_kept(finished, capsys):
    sweep(capsys, finished, *VARIED, "--metric", "entropy")
    assert not any(finished.glob("*saved*"))
    for name in ("table.csv", "curves.png"):
        (finished / name).write_text("with my notes")
    assert "is kept as" in sweep(capsys, finished, *VARIED).err
    assert [path.read_text() for path in finished.glob("*-saved-1.*")] == ["with my notes"] * 2
    assert "win_rate" in (finished / "table.csv").read_text()


@posix_only
def test_an_evaluation_is_reused_only_for_the_same_content(finished, tmp_path, capsys, monkeypatch):
    def win_rate(opponent):
        words = "--vary", "ppo.learning_rate=0.01", "--seeds", 1, "--against", opponent, "--json"
        return json.loads(sweep(capsys, finished, *words).out)[0]["win_rate"]

    def truth(opponent):
        return cross_env.evaluate(run, opponent, 400, json.loads(note.read_text())["asked"]["seed"])[0].win_rate

    run, rival = finished / "ppo.learning_rate=0.01" / "seed-0", tmp_path / "rival.onnx"
    note = run / "evaluation.json"
    shutil.copy(finished / "ppo.learning_rate=1e-05" / "seed-0" / "agent.onnx", rival)
    first = win_rate(rival)
    shutil.copy(cross_env.export("expert", tmp_path / "expert.onnx"), rival)
    assert win_rate(rival) == truth(rival) != first
    written = note.stat().st_mtime_ns
    assert win_rate(rival) == truth(rival) and note.stat().st_mtime_ns == written

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    rates = set()
    for index in (0, -1):
        code = f"class Bot:\n    def act(self, view): return view.legal_moves()[{index}]"
        (tmp_path / "changing.py").write_text(code)
        rates.add(win_rate("changing:Bot"))
    assert len(rates) == 2


@posix_only
def test_runs_are_not_reused_once_their_first_weights_have_changed(finished, tmp_path, capsys):
    one, other = (checkpoints(run)[-1] for run in finished.glob("*=0.01/seed-*"))
    words = "--init", shutil.copy(one, tmp_path / "first.safetensors"), "--seeds", 1, "--steps", 512
    assert sweep(capsys, tmp_path / "out", *words).out == sweep(capsys, tmp_path / "out", *words).out
    shutil.copy(other, tmp_path / "first.safetensors")
    assert "first.safetensors has changed since" in sweep(capsys, tmp_path / "out", *words, status=2).err


@posix_only
def test_a_sweep_of_an_earlier_config_version_goes_on_with_its_defaults(tmp_path, capsys):
    sweep(capsys, tmp_path, "--seeds", 1, "--set", "version=2")
    (config,) = tmp_path.glob("*/seed-*/config.toml")
    config.write_text(config.read_text().replace("version = 4", "version = 2"))
    sweep(capsys, tmp_path)
    assert "gae_lambda = 0.7" in (tmp_path / "base" / "seed-1" / "config.toml").read_text()


def test_other_settings_for_the_same_folder_are_refused(finished, capsys):
    before = contents(finished)
    assert "was trained with other settings" in sweep(capsys, finished, *VARIED, "--set", "clip=0.1", status=2).err
    assert contents(finished) == before


@posix_only
def test_a_sweep_grows_and_a_run_that_fails_costs_only_its_setting(finished, hard_won, capsys):
    (finished / "ppo.learning_rate=0.01" / "seed-0" / "evaluation.json").write_text('{"release"')
    printed = sweep(capsys, finished, "--vary", "ppo.learning_rate=0.01,1e30", "--seeds", 1, "--json", status=2)
    good, bad = json.loads(printed.out)
    assert (good["win_rates"], good["ci95"]) == (hard_won[1][1]["win_rates"][:1], None)
    assert (bad["win_rates"], bad["win_rate"]) == ([None], None)
    assert "training stopped at step" in bad["failures"][0] and "1 of 2 runs failed" in printed.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--vary clip", "--vary takes KEY=A,B"),
        ("--vary clip=0.1, 0.2", "has an empty value"),
        ("--vary clpi=0.1,0.2", "did you mean 'clip'"),
        ("--vary clip=0.1,-1", "with clip=-1: bad config at ppo.clip"),
        ("--vary clip=0.1,1e-1", "are the same setting"),
        ("--vary clip=0.1 clip=0.2", "clip is varied twice"),
        ("--vary clip=0.1 ppo.clip=0.2", "sets ppo.clip twice"),
        ("--vary steps=1,2", "steps is both varied and set"),
        ("--vary seconds=1,2", "steps or seconds, not both"),
        ("--vary seed=1,2", "counted by --seeds"),
        ("--vary players=2,9", "with players=9"),
        ("--vary observation=belief,full", "sees every hand"),
        ("--vary opponents=[],[random,heurstic]", "did you mean 'heuristic'"),
        ("--vary opponents=[random,greedy", "bracket"),
        ("--vary network=universal,own_code:Missing", "has no 'Missing'"),
        ("--vary network=universal,own_code:NoValue", "with network=own_code:NoValue"),
        ("--vary init=default,nowhere", "nowhere"),
        ("--vary device=cpu,abacus", "'abacus' cannot be used"),
        ("--vary " + " ".join(f"{key}=1,2,3,4,5,6" for key in "abcd"), "1,296 settings"),
        ("--seeds 0", "seeds must be at least 1"),
        ("--jobs 0", "jobs must be at least 1"),
        ("--hands 0", "hands must be at least 1"),
        ("--against gredy", "did you mean 'greedy'"),
        ("--metric entorpy", "did you mean 'entropy'"),
        ("--line heuristic=high", "--line takes LABEL=NUMBER"),
        ("--plot curves.txt", "kind of picture"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(words, cause, tmp_path, capsys):
    said = sweep(capsys, tmp_path / "out", *words.split(), status=2).err
    assert cause in said and len(said.splitlines()) == 1
    assert list(tmp_path.iterdir()) == []


def test_a_folder_with_other_things_in_it_is_refused(tmp_path, capsys):
    (tmp_path / "table.csv").write_text("mine")
    (tmp_path / "baseline" / "seed-1").mkdir(parents=True)
    assert "holds no sweep" in sweep(capsys, tmp_path, status=2).err
    assert contents(tmp_path) == {tmp_path / "table.csv": b"mine"}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.1, 1e-2,true,adam", [0.1, 0.01, True, "adam"]),
        ("runs/a.b/agent.onnx,my.nets:Flat,bob's", ["runs/a.b/agent.onnx", "my.nets:Flat", "bob's"]),
        ('[],["a,b", "c]"],[random, search:10]', [[], ["a,b", "c]"], ["random", "search:10"]]),
        ("{clip=0.1,epochs=2},{sizes=[[1,2],[3]]}", [{"clip": 0.1, "epochs": 2}, {"sizes": [[1, 2], [3]]}]),
    ],
)
def test_values_may_be_lists_or_hold_dots_and_commas(text, values):
    assert [parse_value(value) for value in split_values(text)] == values


def test_settings_are_every_combination_or_each_change_alone():
    def names(one_at_a_time):
        varied = {"epochs": [2, 3], "optimizer": ["default", "adam"]}
        return [setting.name for setting in plan_settings({"epochs": 3}, {}, varied, one_at_a_time, make_config)]

    assert names(False) == [f"epochs={n} optimizer={name}" for n in (2, 3) for name in ("default", "adam")]
    assert names(True) == ["base", "epochs=2", "optimizer=adam"]


def test_a_run_has_one_thread_and_ten_points_on_its_curve_unless_it_is_told_otherwise():
    (plain,) = plan_settings({"run": {"threads": 0}}, {"steps": 5000}, {}, False, make_config)
    (told,) = plan_settings({"run": {"threads": 2}}, {"evaluation_steps": 7}, {}, False, make_config)
    assert [(one.config.run.threads, one.config.run.evaluation_steps) for one in (plain, told)] == [(1, 500), (2, 7)]


@settings(max_examples=40)
@given(st.lists(st.text("aA./\\:, é", min_size=1, max_size=70), min_size=2, max_size=4, unique=True))
def test_each_setting_has_a_plain_folder_of_its_own(paths):
    folders = [setting.folder for setting in plan_settings({}, {}, {"init": paths}, False, make_config)]
    assert len({folder.lower() for folder in folders}) == len(paths)
    assert not any(set(folder) & set("/\\: ") or folder.endswith(".") or len(folder) > 70 for folder in folders)
