"""A run's metrics: a CSV file, TensorBoard events and a picture of the learning curve."""

import csv
import io
import time
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from cross_env.learn.ppo import STATISTICS
from cross_env.util.files import write_atomically

BASELINES = ("heuristic", "random")
COLUMNS = ("steps", "seconds", *(f"win_rate_{name}" for name in BASELINES), *STATISTICS)


class Logs:
    """Starts from `steps`: whatever an earlier attempt logged beyond its last checkpoint is dropped."""

    def __init__(self, folder: Path, steps: int, even_share: float) -> None:
        self._folder, self._even_share = folder, even_share
        self._table = folder / "metrics.csv"
        text = self._table.read_text() if self._table.exists() else ""
        whole_lines = text[: text.rfind("\n") + 1].splitlines()[1:]
        kept = [line for line in whole_lines if (step := line.partition(",")[0]).isdigit() and int(step) <= steps]
        write_atomically(self._table, "".join(f"{line}\n" for line in [",".join(COLUMNS), *kept]))

        (folder / "tensorboard").mkdir(exist_ok=True)
        self._events = folder / "tensorboard" / f"events.out.tfevents.{time.time_ns()}"
        self._write_event(Event(file_version="brain.Event:2"))
        self._write_event(Event(step=steps + 1, session_log=SessionLog(status=SessionLog.START)))

    def add(self, steps: int, metrics: Mapping[str, float]) -> None:
        cells = [str(steps), *(f"{metrics[name]:.6g}" if name in metrics else "" for name in COLUMNS[1:])]
        _append(self._table, (",".join(cells) + "\n").encode())
        values = [Summary.Value(tag=name, simple_value=value) for name, value in metrics.items()]
        self._write_event(Event(step=steps, summary=Summary(value=values)))

    def _write_event(self, event: Event) -> None:
        # SummaryWriter writes from a thread of its own, where a full disk would not stop the run with its cause.
        event.wall_time = time.time()
        record = io.BytesIO()
        RecordWriter(record).write(event.SerializeToString())
        _append(self._events, record.getvalue())

    def draw_curve(self) -> None:
        with self._table.open(newline="") as file:
            rows = list(csv.DictReader(file))
        figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
        axes = figure.subplots()
        for name in BASELINES:
            measured = [row for row in rows if row[f"win_rate_{name}"]]
            steps, rates = [int(row["steps"]) for row in measured], [float(row[f"win_rate_{name}"]) for row in measured]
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
        write_atomically(self._folder / "learning_curve.png", picture.getvalue())


def _append(path: Path, content: bytes) -> None:
    try:
        with path.open("ab") as file:
            file.write(content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
