"""Settings that a run would ignore. A config may hold them, since a run's own lists every key. A flag may not."""

from collections.abc import Iterable, Sequence

from cross_env.learn.settings.config import Config
from cross_env.learn.settings.config_files import LEAGUES, make_config, merge_settings


def refuse_unused(keys: Iterable[str], configs: Sequence[Config]) -> None:
    """Each of these full keys must matter to one of the runs, or else have its default in them all."""
    defaults = merge_settings(make_config({}).to_dict(), None)
    reasons, values = zip(*((_unused(one), merge_settings(one.to_dict(), None)) for one in configs), strict=True)
    for key in keys:
        if all(key in unused for unused in reasons) and any(found[key] != defaults[key] for found in values):
            raise ValueError(f"{key} would do nothing, since {reasons[0][key]}")


def _unused(config: Config) -> dict[str, str]:
    """Each key that makes no difference to this run, with the reason."""
    network, ppo, run = config.network.built_in, config.ppo, config.run
    skips_history = config.observation == "history" and not config.network.architecture.reads_history
    skips_events = network and config.observation == "events" and not config.network.reader
    sized = network or ppo.critic == "full"
    cases = [
        (not sized, "network.width network.rounds", "your own network takes its size from options"),
        (skips_history, "observation", f"the {network} network does not read the history"),
        (skips_events, "observation", "only the universal network reads the events, with network.reader above 0"),
        (config.rules.scoring != "fives" and not config.mix.draws, "network.outlook", "the game is not All Fives"),
        (not config.mix.draws, "mix.never mix.rule_sets mix.lifetime", "the mix has no draws"),
        (ppo.optimizer != "muon", "ppo.weight_decay", "only muon decays weights"),
        (config.imitate, "ppo.gae_lambda ppo.clip ppo.entropy_start ppo.entropy_end", "imitate has no use for PPO"),
        (not config.network.reader or config.imitate, "ppo.reader_learning_rate", "no reader is trained"),
        (not ppo.magnet, "ppo.magnet_rate", "magnet is 0"),
        (not (run.evaluation_hands or run.exploitability), "run.evaluation_steps", "evaluation_hands is 0"),
    ]
    for name in LEAGUES:
        league = getattr(config, name)
        cases += [
            (not league.has_members, f"{name}.share", f"there are no {name}"),
            (not league.share, f"{name}.names {name}.snapshots", f"the {name}' share is 0"),
            (not league.snapshots, f"{name}.snapshot_updates", "snapshots is 0"),
        ]
    return {key: reason for applies, keys, reason in cases if applies for key in keys.split()}
