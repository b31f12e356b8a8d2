"""Configs as people write them, and as they get them wrong."""

import codecs
import contextlib
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA

from cross_env.api.training import new_config
from cross_env.cli import main
from cross_env.learn.settings.config_files import as_table, make_config, parse_toml, read_toml

CONFIGS = Path(__file__).parents[2] / "configs"
EXAMPLES = sorted([*CONFIGS.glob("*.toml"), *CONFIGS.parent.glob("models/recipes/*.toml")])
CLEAN = 'steps = 1000000\nreward = "points"\n[game]\nvariant = "chicken_foot"\nmax_pip = 12\n[ppo]\nclip = 0.1\n'


@pytest.mark.parametrize("path", [path for path in EXAMPLES if path.stem != "sb3"], ids=str)
def test_the_examples_are_valid_and_survive_being_written(path):
    config = make_config(as_table(path))
    assert make_config(tomllib.loads(config.to_toml())) == config


def test_a_config_overrides_the_one_that_it_extends_as_flags_would(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/first.toml").write_text(f"version = 2\n{CLEAN}")
    (tmp_path / "shared/second.toml").write_text('extends = "first.toml"\nclip = 0.3\nseed = 1')
    (tmp_path / "third.toml").write_text('Extends = "shared/second.toml"\nseconds = 5\n[game]\nplayers = 3')
    changes = {"version": 2, "clip": 0.3, "seed": 1, "seconds": 5, "players": 3}
    assert make_config(as_table(tmp_path / "third.toml")) == make_config(tomllib.loads(CLEAN), changes)


@pytest.mark.parametrize(
    ("base", "cause"),
    [
        ('"mine.toml"', "it extends itself"),
        ('"gone.toml"', "gone.toml"),
        ('["theirs.toml"]', "names one other file"),
        ('"theirs.toml"', "would run 'theirs:loss'"),
    ],
)
def test_what_a_config_extends_is_checked_as_it_is(base, cause, tmp_path, capsys):
    (tmp_path / "theirs.toml").write_text('loss = "theirs:loss"')
    (tmp_path / "mine.toml").write_text(f"extends = {base}")
    assert main(["train", str(tmp_path / "mine.toml"), "--out", str(tmp_path / "run")]) == 2
    assert cause in capsys.readouterr().err


def test_the_default_example_spells_out_the_defaults():
    assert read_toml(CONFIGS / "default.toml") == make_config({}).to_dict()


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.upper().encode(),
        CLEAN.replace("1000000", "1e6").encode(),
        CLEAN.replace("1000000", "1_000_000").encode(),
        CLEAN.replace("1000000", '"1e6"').encode(),
        CLEAN.replace("chicken_foot", " Chicken Foot").replace("max_pip", "max-pip").encode(),
        CLEAN.replace("[game]\n", "").encode(),
    ],
)
def test_a_config_reads_the_same_however_it_was_saved(saved, tmp_path):
    path = tmp_path / "mes réglages.toml"
    path.write_bytes(saved)
    assert make_config(read_toml(path)) == make_config(tomllib.loads(CLEAN))


def test_a_config_of_version_1_keeps_the_defaults_that_it_had():
    released = make_config(read_toml(DATA / "frozen" / "default-v1.toml"))
    assert make_config({"version": 1}) == released
    assert (released.network.name, released.ppo.games, make_config({"version": 1, "seconds": 9}).steps) == (
        "suit",
        512,
        None,
    )


@pytest.mark.parametrize("version", [2, 3, 4])
def test_a_later_config_keeps_the_defaults_of_its_version(version):
    assert make_config({"version": version}) == make_config(read_toml(DATA / "frozen" / f"default-v{version}.toml"))


@pytest.mark.parametrize(
    ("settings", "rounds"),
    [
        ({"seconds": 600}, 2),
        ({"steps": 2e7}, 2),
        ({"seconds": 7200}, 3),
        ({"seconds": 7200, "variant": "mexican_train"}, 2),
        ({"seconds": 60}, 1),
        ({"seconds": 200, "variant": "mexican_train"}, 1),
        ({"seconds": 600, "version": 3}, 1),
        ({"seconds": 600, "network": "suit"}, 1),
        ({"seconds": 600, "imitate": "choices.npz"}, 1),
    ],
    ids=str,
)
def test_the_defaults_follow_the_budget_and_what_is_set_stays(settings, rounds):
    config = make_config(settings, {"learning_rate": 0.025})
    assert (config.network.rounds, config.ppo.games == 2048) == (rounds, rounds > 1)
    assert config.ppo.learning_rate == 0.025
    assert make_config(parse_toml(config.to_toml(), "config")) == config


def test_a_long_run_has_the_outlook_where_the_ends_score():
    games = ("all_fives", 600), ("fives_and_threes", 600), ("all_fives", 60), ("cross", 600)
    found = [make_config({"variant": variant, "seconds": seconds}).network.outlook for variant, seconds in games]
    assert found == [True, True, False, False]


def test_an_earlier_versions_defaults_give_way_to_the_size_of_init():
    assert new_config({"version": 2, "init": "expert"}, None).network.rounds == 3


def test_paths_and_lone_names_are_accepted():
    config = make_config({}, {"init": Path("run"), "names": Path("a.onnx"), "name": "a:B", "options.hidden": 8})
    assert (config.init, config.opponents.names, config.network.options) == ("run", ["a.onnx"], {"hidden": 8})


def test_settings_override_the_file_and_its_budget():
    config = make_config(tomllib.loads(CLEAN), {"seconds": 5, "clip": 0.3, "game.players": 3})
    assert (config.steps, config.seconds, config.ppo.clip, config.rules.players) == (None, 5, 0.3, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stesp = 5", "did you mean 'steps'"),
        ("[ppo]\nlearning_rat = 0.1", "did you mean 'learning_rate'"),
        ("[gam]\nplayers = 2", "did you mean 'game'"),
        ('[game]\nvariant = "crosss"', "did you mean 'cross'"),
        ("[game]\nteams = true\nplayers = 3", "teams need four players"),
        ("steps = 1.5", "steps: it must be a whole number"),
        ("steps = 5\nseconds = 5", "not both"),
        ("steps = 5\nSteps = 6", "steps twice"),
        ("[ppo]\nclip = nan", "ppo.clip"),
        ("learning_rate = 1e39", "ppo.learning_rate"),
        ("[ppo]\ngae_lambda = 2", "ppo.gae_lambda"),
        ("[ppo]\nclip = true", "must be a number"),
        ("ppo = 3", "must be a table"),
        ("version = 5", "upgrade"),
        ("steps = ", "not valid TOML"),
        ("steps =\u00a01000", "column 8 holds an invisible no-break space"),
        ("", "is empty"),
        ("seed = " + "[" * 5000, "nested"),
        ("a" + ".a" * 5000 + " = 1", "nested"),
        ("#" * 2_000_000, "larger than"),
        ('[network]\nname = "mlp"', "module:Class"),
        ('[network]\nname = "nowhere:Net"', "cannot import 'nowhere'"),
        ('[network]\nname = "os:system"', "not a subclass"),
        ('[network]\nname = "own_code:NoValue"', "values (batch,)"),
        ('[network]\nname = "own_code:Flat"\noptions = { depth = 2 }', "depth"),
        ('[network]\nname = "own_code:Flat"\noptions = { hidden = -1 }', "negative dimension"),
        ('[network]\nname = "own_code:FrozenBatch"', "export"),
        ('[opponents]\nnames = ["heuristik"]', "did you mean 'heuristic'"),
        ('[run]\ndevice = "abacus"', "device 'abacus'"),
        ('init = "missing.safetensors"', "no such file or folder"),
        ('init = "greedy"', "greedy has no weights"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_config_gets_one_line_and_leaves_nothing(text, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("bad.toml").write_text(text, encoding="utf-8")
    threads = 2 if cause == "depth" else 1  # a second process spends seconds on loading torch, so one case has it
    assert main(["train", "bad.toml", "--trust", "--set", f"threads={threads}"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["bad.toml"]


KEYS = st.sampled_from(
    [*make_config({}).to_dict(), "seconds", "init", "options", "options.x", "names", "width", "clip", "hub", "players",
     "variant", "ppo.clip", "network.options", "network.options.a.b", "game.teams.x", "name", "", "."]
)  # fmt: skip
VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.dates() | st.sampled_from(["cross", "a:B"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=4,
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_table_is_a_config_or_a_one_line_refusal(table):
    try:
        config = make_config(table)
    except ValueError as error:
        assert type(error) is ValueError and "\n" not in str(error)
    else:
        assert make_config(tomllib.loads(config.to_toml())).to_dict() == config.to_dict()


@given(st.integers(0, len(CLEAN)), st.integers(0, 4), st.text(max_size=4))
def test_damaged_text_raises_nothing_but_value_error(place, cut, inserted):
    with contextlib.suppress(ValueError):
        assert make_config(parse_toml(CLEAN[:place] + inserted + CLEAN[place + cut :], "config")).version == 4
