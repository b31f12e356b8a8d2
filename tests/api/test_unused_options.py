"""An option that would do nothing is refused. Those of `export` are tested with it."""

import own_code
import pytest
from training_support import SMALL

import cross_env
from cross_env.cli import main


@pytest.mark.parametrize("name", ["heuristic", "search:2", "master", "own_code:FirstMove"])
def test_only_a_network_takes_a_temperature(name):
    with pytest.raises(ValueError, match="takes no temperature"):
        cross_env.load_agent(name, temperature=1)


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"network": own_code.Flat, "width": 64}, "network.width"),
        ({"network": own_code.Flat(168, 51), "options": {"hidden": 4}}, "options"),
        ({"observation": "history"}, "observation"),
        ({"share": 0.5}, "opponents.share"),
        ({"opponents": ["random"], "share": 0}, "opponents.names"),
        ({"snapshot_updates": 1}, "opponents.snapshot_updates"),
        ({"mix": {"never": [{"variant": "draw"}]}}, "mix.never"),
        ({"optimizer": "adam", "weight_decay": 0.5}, "ppo.weight_decay"),
        ({"magnet_rate": 0.5}, "ppo.magnet_rate"),
        ({"evaluation_steps": 100}, "run.evaluation_steps"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_setting_that_the_run_would_ignore(settings, key, tmp_path):
    with pytest.raises(ValueError, match=f"{key} would do nothing"):
        cross_env.train(SMALL, tmp_path / "run", **settings)
    assert not list(tmp_path.iterdir())


def test_a_default_or_a_configs_own_key_is_let_be(tmp_path):
    assert cross_env.train(SMALL | {"share": 0.5}, tmp_path, steps=512, snapshot_updates=4).is_file()


@pytest.mark.parametrize(
    "command",
    [
        "train --set share=0.5",
        "sweep --vary share=0.1,0.5",
        "sweep --vary clip=0.1,0.3 --set lifetime=2",
        "sweep --one-at-a-time",
    ],
)
def test_the_commands_refuse_them_too(command, tmp_path, capsys):
    assert main([*command.split(), "--out", str(tmp_path / "out")]) == 2
    assert "would do nothing" in capsys.readouterr().err
