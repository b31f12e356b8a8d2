"""Solving small games."""

from pathlib import Path
from typing import Any

from cross_env.agents.solved import solution_file
from cross_env.exact import equilibrium
from cross_env.exact.sizes import DEFAULT_SECONDS, Budget
from cross_env.rules.variants import make_rules
from cross_env.util.checks import real_number
from cross_env.util.files import PathLike
from cross_env.util.outputs import SOLUTION, Output
from cross_env.util.threads import progress_bar


def solve(
    out: PathLike, *, tolerance: float = 1e-4, seconds: float = DEFAULT_SECONDS, progress: bool = True, **rules: Any
) -> Path:
    """Find an equilibrium of a small two-player game, and write it to the file `out`, which `load_agent` takes.

    Args:
        tolerance: it stops once a best response wins at most 0.5 plus this.
        seconds: a game that is estimated to take longer is refused at once.
        rules: `variant` and house rules, such as `max_pip=3`.
    """
    tolerance, output = real_number("tolerance", tolerance, 1e-6, 0.5), Output(out, SOLUTION)
    game = make_rules(players=rules.pop("players", None) or 2, **rules)
    Budget(game, seconds, 1, equilibrium.seconds_a_link(tolerance), equilibrium.BYTES_A_LINK).check_walk(None)
    with progress_bar(progress, "solving", None, "iterations") as bar:
        solver = equilibrium.Solver(game)
        for iterations, win_rate in solver.iterate():
            bar.set_postfix_str(f"a best response wins {win_rate:.4%}", refresh=False)
            bar.update(iterations - bar.n)
            if win_rate <= 0.5 + tolerance:
                break
    return output.write(solution_file(game, *solver.table(), {"iterations": iterations, "best_response": win_rate}))
