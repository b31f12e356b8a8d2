"""A run's log, and the CSV file that people open, edit and save again."""

import csv
import io
import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from support import DATA
from training_support import SMALL, metrics

import cross_env
from cross_env.learn.run.metrics_log import read_log


def with_thousands(text):
    header, *rows = csv.reader(text.splitlines())
    csv.writer(saved := io.StringIO()).writerows([header, *([f"{int(row[0]):,}", *row[1:]] for row in rows)])
    return saved.getvalue().encode()


RESAVED = {
    "thousands": with_thousands,
    "semicolons": lambda text: text.replace(",", ";").replace(".", ",").encode("utf-8-sig"),
    "tabs": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "a title and no last line end": lambda text: f"Mon exp\xe9rience\n\n{text.rstrip()}".encode("cp1252"),
    "another number": lambda text: text.replace("\n1024,", "\n1024,9").encode(),
}


def stop_at_1536(run):
    run.log(undefined=math.nan)
    return 1 / (run.steps - 1536)


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    with pytest.raises(ZeroDivisionError):
        cross_env.train(SMALL, run := tmp_path_factory.mktemp("run"), callback=stop_at_1536)
    return run


@pytest.fixture
def run(stopped, tmp_path):
    return shutil.copytree(stopped, tmp_path / "run")


def numbers(rows):
    return [float(cell or 0) for row in rows for cell in row.values()]


@pytest.mark.slow
@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
@pytest.mark.parametrize("has_log", [True, False], ids=["log", "events alone"])
def test_a_table_that_was_saved_again_changes_no_history_and_is_kept(run, resave, has_log):
    before, path = metrics(run), run / "metrics.csv"
    path.write_bytes(saved := resave(path.read_text()))
    if not has_log:
        (run / "metrics.jsonl").unlink()
    with pytest.warns(UserWarning, match="kept as"):
        cross_env.train(out=run, resume=True)
    assert numbers(metrics(run)[:-1]) == pytest.approx(numbers(before), rel=0 if has_log else 2e-5, nan_ok=True)
    assert (run / "metrics-saved-1.csv").read_bytes() == saved


@pytest.mark.parametrize("lost", ["metrics.jsonl", "metrics.csv", "half a line"])
def test_a_table_that_nobody_touched_goes_on_digit_for_digit(run, lost):
    before = metrics(run)
    if lost == "half a line":
        (log := run / "metrics.jsonl").write_text(log.read_text() + '{"steps": 2048, "seconds": 0.')
    else:
        (run / lost).unlink()
    cross_env.train(out=run, resume=True)
    assert metrics(run)[:-1] == before and [row["steps"] for row in read_log(run)] == [512, 1024, 1536, 2048]
    assert not list(run.glob("metrics-saved*"))


@pytest.mark.parametrize("sample", ["run-v1", "run-v2"])
def test_a_released_run_resumes_with_its_history(sample, tmp_path):
    run = shutil.copytree(DATA / sample, tmp_path / "run")
    cross_env.train(out=run, resume=True)
    assert [row["seconds"] for row in metrics(run)[:2]] == [row["seconds"] for row in metrics(DATA / sample)]
    assert [row["steps"] for row in read_log(run)][:3] == [512, 1024, 1536]
    assert not list(run.glob("metrics-saved*"))


def test_a_released_mix_with_house_rules_resumes_with_the_history_in_its_events(tmp_path):
    run = shutil.copytree(DATA / "run-v2-matches", tmp_path / "run")
    before = metrics(run)
    (run / "metrics.csv").write_bytes(RESAVED["semicolons"]((run / "metrics.csv").read_text()))
    with pytest.warns(UserWarning, match="kept as"):
        cross_env.train(out=run, resume=True)
    assert numbers(metrics(run)[:-1]) == pytest.approx(numbers(before), rel=2e-5)


def test_the_frozen_log_opens(tmp_path):
    shutil.copy(DATA / "frozen" / "metrics-v1.jsonl", tmp_path / "metrics.jsonl")
    first, second = read_log(tmp_path)
    assert (first["steps"], first["a, b"], second["steps"], second["far"]) == (512, 0.1, 1024, -math.inf)
    assert math.isnan(second["undefined"]) and "far" not in first


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"version": 1', '"version": 2', "upgrade"), ('"steps": 1024', '"steps": x', "line 3 .* delete that file")],
)
def test_a_log_that_cannot_be_read_is_left_alone(run, old, new, cause):
    (log := run / "metrics.jsonl").write_text(text := log.read_text().replace(old, new))
    with pytest.raises(ValueError, match=cause):
        cross_env.train(out=run, resume=True)
    assert log.read_text() == text


def test_an_edit_while_the_run_goes_on_is_kept(tmp_path):
    def edit(run):
        if run.steps == 1024:
            (tmp_path / "metrics.csv").write_text("my notes")
            run.log(late=1)

    with pytest.warns(UserWarning, match="kept as"):
        cross_env.train(SMALL, tmp_path, callback=edit)
    assert (tmp_path / "metrics-saved-1.csv").read_text() == "my notes"
    assert [row["late"] for row in metrics(tmp_path)] == ["", "1", "", ""]
    assert [json.loads(line).get("steps") for line in (tmp_path / "metrics.jsonl").open()][1:] == [
        512,
        1024,
        1536,
        2048,
    ]


def test_files_that_windows_holds_open_do_not_end_a_run(tmp_path, monkeypatch):
    held = set()

    def refusing(method, is_change):
        def guarded(path, *arguments, **options):
            if is_change(*arguments) and {Path(str(one)).suffix for one in (path, *arguments)} & held:
                raise PermissionError(13, "Access is denied")
            return method(path, *arguments, **options)

        return guarded

    for name in ("replace", "rename", "open"):
        monkeypatch.setattr(Path, name, refusing(getattr(Path, name), lambda how="r", *_: how not in ("r", "rb")))

    def open_and_close(run):
        run.log(**{f"at_{run.steps}": 1} if run.steps == 1536 else {})
        held.update({".csv", ".png"}) if run.steps < 2048 else held.clear()

    with pytest.warns(UserWarning, match="open in another program"):
        cross_env.train(SMALL, tmp_path, callback=open_and_close, evaluation_hands=2, checkpoint_seconds=0)
    assert [row["at_1536"] for row in metrics(tmp_path)] == ["", "", "1", ""]
    assert (tmp_path / "learning_curve.png").exists() and not list(tmp_path.glob("metrics-saved*"))


@pytest.mark.parametrize("no", [torch.tensor(1) > 2, torch.tensor([False]), np.array(False), np.float32(0)], ids=repr)
def test_a_false_tensor_ends_the_run_and_other_answers_do_not(no, tmp_path):
    answers = [None, torch.tensor(True), np.zeros(3), no]
    cross_env.train(SMALL, tmp_path, steps=2560, callback=lambda run: answers.pop(0))
    assert len(metrics(tmp_path)) == 4
