"""Training time to 65% against `heuristic`: our default recipe and PufferLib, in turn on the same cores.

Both lower their learning rate over a run, so each attempt is a whole run, and the budget grows until one succeeds.
`install_pufferlib.sh` installs the peer.
"""

import argparse
import os

from measuring import hardware, in_new_process, print_table

GOAL, HANDS, GROWTH = 0.65, 50_000, 1.5
# Each one's function, and its first budget. We count the moves of both seats as steps, and PufferLib those of one.
TRAINERS = {"ours": ("race", "ours", 400_000), "PufferLib": ("puffer_trainer", "attempt", 1_000_000)}


def attempts(trainer: str, seed: int, cores: int, allowed: float) -> list[tuple[int, float, float]]:
    """The steps, seconds and win rate of each, until one reaches the goal or the next would pass `allowed` in all."""
    module, function, steps = TRAINERS[trainer]
    made = []
    while True:
        seconds, win_rate, _ = in_new_process(module, function, steps, seed, HANDS, cores=cores)
        made.append((steps, seconds, win_rate))
        steps, allowed = round(steps * GROWTH), allowed - seconds
        if win_rate >= GOAL or seconds * GROWTH > allowed:
            return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)), help="default: all")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1], help="default: 1; tuning used 0")
    parser.add_argument("--seconds", type=float, default=200, help="for a trainer's attempts on a seed (default: 200)")
    args = parser.parse_args()
    print(f"{hardware()}. Both get {args.cores} of the cores; win rates are of {HANDS:,} hands.\n")
    for seed in args.seeds:
        made = {trainer: attempts(trainer, seed, args.cores, args.seconds) for trainer in TRAINERS}
        print_table([f"seed {seed}", "steps", "seconds", "win rate"], [
            [trainer, f"{steps:,}", f"{seconds:.1f}", f"{win_rate:.1%}"]
            for trainer, tries in made.items()
            for steps, seconds, win_rate in tries
        ])  # fmt: skip
        (_, ours, our_rate), (_, theirs, their_rate) = (tries[-1] for tries in made.values())
        if our_rate >= GOAL:
            print(f"PufferLib needs {'' if their_rate >= GOAL else 'over '}{theirs / ours:.1f} times as long.\n")


if __name__ == "__main__":
    main()
