"""`train`, `export` and `collect`."""

import argparse
import os
import sys
from contextlib import nullcontext
from pathlib import Path

from cross_env.cli.flags import AGENT_HELP, Commands, add_command, add_rule_flags, count, given_options, rule_options
from cross_env.cli.run_flags import add_run_flags, run_settings
from cross_env.util.importing import import_for_good

_LEARNER = "cross_env.learn.algorithm.learner"  # which the workers load while this process does


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "train", _train, "train an agent by PPO self-play, and export it")
    parser.add_argument("config", nargs="?", metavar="CONFIG.toml", help="settings (default: two-player Cross)")
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--resume", action="store_true", help="go on with the run in --out")
    auto_help = "start the run in --out, or go on with it if it is there; for jobs that get restarted"
    again.add_argument("--auto-resume", action="store_const", const="auto", dest="resume", help=auto_help)
    add_run_flags(parser, "the run folder (default: a new one under runs/)")

    parser = add_command(commands, "export", _export, "write an agent as one ONNX file")
    parser.add_argument("source", metavar="RUN_OR_CHECKPOINT", help="also a Stable-Baselines3 .zip, or a shipped agent")
    parser.add_argument("--out", required=True, metavar="FILE.onnx")
    parser.add_argument("--observation", metavar="NAME", help="for expert: belief (default), or the stronger events")
    add_rule_flags(parser)

    parser = add_command(commands, "collect", _collect, "write down the choices in self-play or in records, to imitate")
    parser.add_argument("agent", nargs="?", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("--records", nargs="+", metavar="RECORD", help="files or folders, in the place of AGENT")
    parser.add_argument("--seat", type=count, metavar="N", help="with --records, only this seat's choices")
    parser.add_argument("--out", required=True, metavar="FILE.npz")
    parser.add_argument("--hands", type=count, metavar="N", help="or whole matches (default: 10000)")
    parser.add_argument("--seed", type=count, metavar="N", help="picks the deals (default: 0)")
    parser.add_argument("--observation", metavar="NAME", help="the encoding to write (default: belief)")
    parser.add_argument("--reward", metavar="NAME", help="win (the default) or points")
    parser.add_argument("--temperature", type=float, metavar="T", help="above 0, a network AGENT samples its moves")
    parser.add_argument("--threads", type=count, metavar="N", help="never changes the file (default: one a core)")
    add_rule_flags(parser)


def _train(arguments: argparse.Namespace) -> None:
    from cross_env.learn.distributed.launching import starting_early
    from cross_env.learn.settings.config_files import make_config, merge_settings
    from cross_env.learn.settings.named_code import trusted_table

    config, out = arguments.config, arguments.out
    settings = run_settings(arguments) | {f"game.{name}": value for name, value in rule_options(arguments).items()}
    if arguments.resume and out is None and config and Path(config).is_dir():
        config, out = None, config
    table = trusted_table(config or None, settings, arguments.trust)
    merged = merge_settings(table, settings)
    finished = arguments.resume and out and Path(out, "agent.onnx").exists()
    # A mistake in the config is reported before torch takes seconds to load.
    with nullcontext() if arguments.resume is True else starting_early(make_config(merged), _LEARNER):
        import_for_good("cross_env.api.training")
        from cross_env.api.training import train

        agent = train(table, out, resume=arguments.resume, trust=arguments.trust, **settings)
    if os.environ.get("RANK", "0") == "0":
        if finished:
            print(f"{out} is already finished; to train it further, start a new run with --init", file=sys.stderr)
        _report(agent)


def _report(agent: Path) -> None:
    from cross_env.api.evaluating import evaluate
    from cross_env.evaluation.output import results_text
    from cross_env.learn.run.run_folder import RunFolder
    from cross_env.learn.storage.checkpoints import checkpoints_in

    config = RunFolder(agent.parent).read_config()
    hands = 10 * config.evaluation_episodes
    if hands and config.observation != "full":
        # A network with a player of its own is several times as fast from its weights as from its export.
        checkpoints = [*checkpoints_in(agent.parent).values()] if config.network.architecture.player else []
        print(results_text(str(agent), evaluate([agent, *checkpoints][-1], hands=hands, progress=True)), end="\n\n")
    print(f"the agent is {agent}")


def _export(arguments: argparse.Namespace) -> None:
    from cross_env.agents.shipped import shipped_level
    from cross_env.agents.spec import parse_agent
    from cross_env.api.training import export

    print(f"wrote {export(arguments.source, arguments.out, **given_options(arguments, 'observation', 'trust'))}")
    spec = parse_agent(arguments.source)
    by_default = spec.kind == "level" and arguments.observation is None
    if by_default and shipped_level(spec.target, None, 0, 0.0, None).network().encoding.name == "events":
        print("it takes belief observations; with --observation events it reads the table, and is stronger")


def _collect(arguments: argparse.Namespace) -> None:
    from cross_env.api.collecting import collect

    options = given_options(arguments, "hands", "seed", "observation", "reward", "temperature", "threads", "trust")
    options |= {"records": arguments.records, "seat": arguments.seat}
    print(f"wrote {collect(arguments.agent, arguments.out, progress=True, **options)}")
