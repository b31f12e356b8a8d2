"""A run's metrics: its log, and from that a CSV file, TensorBoard events and a picture of the learning curve."""

import io
import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from cross_env.learn.algorithm.objective import STATISTICS
from cross_env.learn.run.metrics_log import EVENTS, add_to_log, read_log, write_log
from cross_env.learn.run.metrics_table import MetricsTable
from cross_env.util.files import append
from cross_env.util.outputs import rewrite

BASELINES = ("heuristic", "random")
EXPLOITABILITY = {"exploitability": 0.0, "exploitability_sampled": 1.0}  # further columns, and their temperatures
COLUMNS = ("steps", "seconds", *(f"win_rate_{name}" for name in BASELINES), *STATISTICS)


class Logs:
    """Starts from `steps`: whatever an earlier attempt logged beyond its last checkpoint is dropped."""

    def __init__(self, folder: Path, steps: int, even_share: float) -> None:
        self._folder, self._even_share = folder, even_share
        logged = read_log(folder)
        self._rows = [row for row in logged if row["steps"] <= steps]
        self._table = MetricsTable(folder, COLUMNS, logged)
        self._drawn = 0  # points of the curve
        write_log(folder, self._rows)
        self._table.update(self._rows)

        (folder / EVENTS).mkdir(exist_ok=True)
        self._events = folder / EVENTS / f"events.out.tfevents.{time.time_ns()}"
        self._write_event(Event(file_version="brain.Event:2"))
        self._write_event(Event(step=steps + 1, session_log=SessionLog(status=SessionLog.START)))

    def add(self, steps: int, metrics: Mapping[str, float]) -> None:
        self._rows.append({"steps": steps, **metrics})
        add_to_log(self._folder, self._rows[-1])
        self._table.update(self._rows)
        values = [Summary.Value(tag=name, simple_value=value) for name, value in metrics.items()]
        self._write_event(Event(step=steps, summary=Summary(value=values)))

    def _write_event(self, event: Event) -> None:
        # SummaryWriter writes from a thread of its own, where a full disk would not stop the run with its cause.
        event.wall_time = time.time()
        record = io.BytesIO()
        RecordWriter(record).write(event.SerializeToString())
        append(self._events, record.getvalue())

    def draw_curve(self) -> None:
        measured = [row for row in self._rows if all(f"win_rate_{name}" in row for name in BASELINES)]
        if len(measured) == self._drawn:
            return
        self._drawn = len(measured)
        from matplotlib.figure import Figure  # slow to import, and a run without win rates never needs it
        from matplotlib.ticker import EngFormatter, PercentFormatter

        figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
        axes = figure.subplots()
        for name in BASELINES:
            steps, rates = ([row[column] for row in measured] for column in ("steps", f"win_rate_{name}"))
            axes.plot(steps, rates, marker="o", markersize=3, label=f"against {name}")
        axes.axhline(self._even_share, color="grey", linestyle=":", label="even share")
        axes.set(xlabel="training steps", ylabel="win rate")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.set_xlim(left=0)
        figure.legend(frameon=False, loc="outside upper center", ncols=3)
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
        rewrite(self._folder / "learning_curve.png", picture.getvalue())
