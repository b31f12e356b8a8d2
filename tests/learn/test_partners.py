"""Training beside other players."""

from collections import Counter

import pytest
from training_support import SMALL, final_weights

import cross_env

PAIRS = SMALL | {"game": {"variant": "block", "teams": True}}


class Noting:
    def __init__(self, name, seats):
        self.name, self.seats = name, seats

    def act(self, view):
        self.seats[self.name, view.seat] += 1
        return view.legal_moves()[0]


def test_partners_take_one_seat_of_the_learners_side_by_their_weights(tmp_path):
    seats = Counter()
    partners = {Noting("rare", seats): 1, Noting("common", seats): 3}
    cross_env.train(PAIRS, tmp_path, partners=partners, games=128, steps=1, progress=False, **{"partners.share": 1})
    assert {seat for _, seat in seats} == {2, 3}
    rare, common = (seats[name, 2] + seats[name, 3] for name in ("rare", "common"))
    assert common / rare == pytest.approx(3, rel=0.3)
    assert rare + common == pytest.approx(128 * 16 / 4, rel=0.2)


def test_a_run_with_both_leagues_resumes_to_the_same_weights_and_shares_no_path(tmp_path):
    def stop(run):
        assert (run.folder, run.config["partners"]["snapshots"]) == (tmp_path / "halves", 2)
        if run.steps > 1000:
            raise KeyboardInterrupt

    first = cross_env.train(PAIRS, tmp_path / "secret-first", steps=1, progress=False)
    league = {"names": [str(first)], "snapshots": 2, "snapshot_updates": 1, "share": 0.8}
    settings = {"partners": league, "opponents": "greedy", "snapshots": 1, "progress": False}
    exported = cross_env.train(PAIRS, tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        cross_env.train(PAIRS, tmp_path / "halves", callback=stop, **settings)
    cross_env.train(out=tmp_path / "halves", resume=True, progress=False)
    assert final_weights(tmp_path / "halves") == final_weights(tmp_path / "whole")
    assert b"secret-first" not in exported.read_bytes()


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('partners = "greedy"', "there are no partners in cross for 2 players; add teams=True"),
        ('teams = true\n[partners]\nnames = ["own_code:FirstMove"]', "trust"),
    ],
)
def test_partners_that_cannot_be_had_are_refused(config, cause, tmp_path):
    (tmp_path / "config.toml").write_text(config)
    with pytest.raises(ValueError, match=cause):
        cross_env.train(tmp_path / "config.toml", tmp_path / "run")
