"""Training several settings with several seeds each, side by side, and comparing them."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from cross_env._version import __version__
from cross_env.agents.spec import HEURISTIC
from cross_env.api.evaluating import evaluate, picture_format
from cross_env.api.loading import resolve_player
from cross_env.api.own_code import GivenObjects
from cross_env.api.training import train
from cross_env.evaluation import output, plots
from cross_env.evaluation.matches import MAX_HANDS
from cross_env.evaluation.over_seeds import SettingResult, is_rate, learning_curve, means
from cross_env.learn.run import trainer
from cross_env.learn.run.fingerprints import (
    Fingerprints,
    changed_inputs,
    fingerprint,
    inputs_of,
    plays_by_its_files_alone,
)
from cross_env.learn.run.logs import BASELINES, COLUMNS, EXPLOITABILITY
from cross_env.learn.run.metrics_log import read_log
from cross_env.learn.run.run_folder import RunFolder
from cross_env.learn.run.sweep_plan import Setting, blaming, public_names
from cross_env.learn.settings.config import Config
from cross_env.learn.settings.config_files import make_config
from cross_env.util.checks import one_of, whole_number
from cross_env.util.files import read_note, unless_held_open, write_atomically
from cross_env.util.jobs import Report, in_processes
from cross_env.util.outputs import PLOT, Output, is_run, rewrite
from cross_env.util.seeds import derive_seed
from cross_env.util.threads import progress_bar, thread_count

TABLE, FIGURE = "table.csv", "curves.png"
_HANDS = 20_000
_MAX_SEEDS = 1000


class _Job(NamedTuple):
    """One run, and its last evaluation."""

    folder: Path
    config: Config
    inputs: Fingerprints  # as they were when this command began
    against: str
    hands: int
    trust: bool

    @property
    def _question(self) -> dict[str, Any]:
        seed = derive_seed("sweep", self.config.seed)  # every setting meets the same deals with a seed
        return {"against": self.against, "hands": self.hands, "seed": seed}

    @property
    def _note(self) -> Path:
        return self.folder / "evaluation.json"

    def _key(self) -> dict[str, Any]:
        """All that the evaluation depends on."""
        played_by = [fingerprint(name) for name in (RunFolder(self.folder).agent, self.against)]
        return {"release": __version__, "asked": self._question, "played_by": played_by}

    def run(self, report: Report) -> float:
        config = self.config

        def report_progress(run: Any) -> None:
            report(run.steps / config.steps if config.steps else run.metrics["seconds"] / config.seconds)

        if changed := changed_inputs(self.inputs, inputs_of(config)):
            raise ValueError(f"{changed} has changed since this command began")
        agent = train(
            config.to_dict(), self.folder, resume="auto", progress=False, callback=report_progress, trust=self.trust
        )
        key = self._key()
        (result,) = evaluate(
            agent, **self._question, threads=config.run.threads, trust=self.trust, **config.rules.to_dict()
        )
        write_atomically(self._note, json.dumps(key | asdict(result)))
        return result.win_rate

    def check_existing_run(self) -> None:
        """Runs that are there already must be the ones that this command would make."""
        folder = RunFolder(self.folder)
        if not folder.config.exists():
            return
        if not self.config.trains_like(folder.read_config()):
            raise ValueError(f"{self.folder} was trained with other settings; repeat those, or choose a new folder")
        if changed := changed_inputs(read_note(folder.sources), self.inputs):
            raise ValueError(
                f"{changed} has changed since {self.folder} was trained with it; put it back, or choose a new folder; "
                f"to go on anyway, delete {self.folder.parents[1] / '*' / 'seed-*' / folder.sources.name}"
            )

    def known_win_rate(self) -> float | None:
        """The note only saves time: one that does not answer this question is made again."""
        note = read_note(self._note)
        known = plays_by_its_files_alone(self.against) and note and self._key().items() <= note.items()
        return rate if known and isinstance(rate := note.get("win_rate"), float) else None


def sweep(
    settings: Sequence[Setting],
    seeds: int,
    out: Path,
    *,
    against: str = HEURISTIC,
    hands: int | None = None,
    jobs: int | None = None,
    metric: str | None = None,
    lines: Mapping[str, float],
    plot: Path,
    trust: bool = False,
) -> list[SettingResult]:
    """Does whatever `out` still lacks, and writes the table and the figure. Every check comes before any training."""
    if os.environ.get("WORLD_SIZE", "1") != "1":
        raise ValueError("a sweep starts its own processes, so it cannot run under torchrun")
    seeds = whole_number("seeds", seeds, 1, _MAX_SEEDS)
    hands = None if hands is None else whole_number("hands", hands, 1, MAX_HANDS)
    threads = max(setting.config.run.threads for setting in settings)
    processes = max(thread_count(None) // threads, 1) if jobs is None else whole_number("jobs", jobs, 1, 1024)
    metric = metric or f"win_rate_{against if against in BASELINES else 'heuristic'}"
    metric = one_of("metric", metric, [*COLUMNS, *EXPLOITABILITY])
    figure = None if plot.resolve() == (out / FIGURE).resolve() else Output(plot, PLOT)
    file_format = picture_format(plot)
    if not any(map(is_run, out.glob("*/seed-*"))) and any(path.is_file() for path in out.rglob("[!.]*")):
        raise ValueError(f"{out} is not empty, and holds no sweep; choose a new folder")
    grid = [_checked_jobs(setting, seeds, out, against, hands, trust) for setting in settings]

    with RunFolder(out).claim():
        # Seed by seed, so that a sweep that is cut short has tried every setting.
        outcomes = _finish([job for one_seed in zip(*grid, strict=True) for job in one_seed], processes)
        results: list[SettingResult] = []
        curves = {}
        for setting, label, runs in zip(settings, public_names(settings), grid, strict=True):
            results.append(_result(setting, runs, outcomes, metric, results[0] if results else None))
            if not results[-1].failures:
                curves[label] = learning_curve([read_log(job.folder) for job in runs], metric)
        rewrite(out / TABLE, output.sweep_csv(results))
        if not any(curves.values()):
            warnings.warn(f"the figure is empty: no setting has logged {metric} with every seed", stacklevel=2)
        if is_rate(metric) and not lines and len({result.even_share for result in results}) == 1:
            lines = {"even share": results[0].even_share}
        picture = plots.sweep_plot(curves, metric, seeds, lines, file_format)
        if figure is None:
            rewrite(plot, picture)
        else:
            with unless_held_open(plot):
                figure.write(picture)
    return results


def _checked_jobs(setting: Setting, seeds: int, out: Path, against: str, hands: int | None, trust: bool) -> list[_Job]:
    first, rules, jobs = setting.config, setting.config.rules, []
    hands = hands or _HANDS // rules.hands_an_episode
    with blaming(setting.changes):
        resolve_player(against, rules, trust=trust)
        inputs = inputs_of(first)
        for seed in range(first.seed, first.seed + seeds):
            config = make_config(first.to_dict(), {"seed": seed})
            jobs.append(_Job(out / setting.folder / f"seed-{seed}", config, inputs, against, hands, trust))
            jobs[-1].check_existing_run()
        if not all(RunFolder(job.folder).agent.exists() for job in jobs):
            trainer.try_out(first, GivenObjects(trust).own_code(first))
    return jobs


def _finish(jobs: Sequence[_Job], processes: int) -> dict[Path, float | str]:
    """Each run's win rate, or why it failed."""
    outcomes: dict[Path, float | str] = {job.folder: rate for job in jobs if (rate := job.known_win_rate()) is not None}
    left = [job for job in jobs if job.folder not in outcomes]
    progress = [0.0] * len(left)
    with (
        closing(in_processes(_Job.run, left, processes)) as news,
        progress_bar(True, "sweep", len(left), "runs") as bar,
    ):
        bar.miniters, bar.bar_format = 0, "{l_bar}{bar}| {n:.1f}/{total} runs, {elapsed}<{remaining}"
        for index, (kind, content) in news:
            progress[index] = min(content, 1) if kind == "progress" else 1
            bar.update(sum(progress) - bar.n)
            if kind != "progress":
                outcomes[left[index].folder] = content
    return outcomes


def _result(
    setting: Setting, jobs: Sequence[_Job], outcomes: Mapping[Path, Any], metric: str, first: SettingResult | None
) -> SettingResult:
    failures = [f"{job.folder}: {cause}" for job in jobs if isinstance(cause := outcomes[job.folder], str)]
    win_rates = [None if isinstance(outcome := outcomes[job.folder], str) else outcome for job in jobs]
    sides, logs = setting.config.rules.sides, [read_log(job.folder) for job in jobs]
    return SettingResult(
        name=setting.name,
        settings=setting.changes,
        runs=[str(job.folder) for job in jobs],
        seeds=[job.config.seed for job in jobs],
        opponent=jobs[0].against,
        hands=-(-jobs[0].hands // sides) * sides,
        even_share=1 / sides,
        win_rates=win_rates,
        failures=failures,
        metric=metric,
        **({} if failures else means(win_rates, first.win_rates if first else None, logs, metric)),
    )
