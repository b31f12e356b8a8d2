"""What a run's worker processes leave behind."""

import gc
import tempfile
import time

from training_support import SMALL

import cross_env


def test_the_file_that_they_share_is_gone_when_the_run_ends(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    cross_env.train(SMALL, tmp_path / "run", steps=512, threads=2, progress=False)
    gc.collect()
    deadline = time.monotonic() + 60  # on Windows it goes with the last worker, for which the run does not wait
    while any(scratch.rglob("gradients*")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert list(scratch.rglob("gradients*")) == []
