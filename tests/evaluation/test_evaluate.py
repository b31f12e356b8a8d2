"""`evaluate`, `evaluate_checkpoints` and `compare`, from Python and as commands."""

import io
import json
import signal
import sys
import threading
import tracemalloc
from dataclasses import asdict
from functools import partial
from itertools import count

import numpy as np
import pytest
from PIL import Image
from support import DATA, MATCHES, VARIANTS, over, play_out, start

import cross_env
from cross_env import compare, evaluate
from cross_env.agents.baselines import Baseline
from cross_env.cli import main
from cross_env.util import threads
from cross_env.util.seeds import derive_seeds


class Lowest:
    def act(self, view):
        return min(map(view.action_id, view.legal_moves()))


class Highest:
    def act(self, view):
        return max(map(view.action_id, view.legal_moves()))


class LowestInBatches(Lowest):
    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)


class OnlyInBatches:
    act_batch = LowestInBatches.act_batch


def run(capsys, *words):
    assert main([str(word) for word in words]) == 0
    return capsys.readouterr().out


def played_one_by_one(options, deal, side, partner=Lowest):
    """The side's share of the win and its points reward."""
    played = start(options, deal)
    sides = played.rules.sides
    while not played.over:
        mover = Lowest if played.turn == side else partner if played.turn % sides == side else Highest
        played.play(mover().act(played.view()))
    winners = {seat % sides for seat in played.winners}
    points = (played.totals if options.get("match") else played.points)[:sides]
    lead = points[side] - (sum(points) - points[side]) / (sides - 1)
    return (side in winners) / len(winners), -lead if played.rules.scoring == "penalty" else lead


TINY = {"max_pip": 2, "hand_size": 1}  # many hands hold no choice, or end in a tie


@over([*({"variant": name} for name in VARIANTS), {"teams": True}, TINY, {**TINY, "players": 3}, *MATCHES[::3]])
def test_results_are_those_of_single_games_played_from_every_side(options):
    sides, deals = start(options, 0).rules.sides, 30 if "hand_size" in options else 3
    seeds = derive_seeds("evaluation", 5, deals).tolist()
    outcomes = [played_one_by_one(options, seed, side) for seed in seeds for side in range(sides)]
    (result,) = evaluate(Lowest(), Highest(), deals * sides - 1, seed=5, **options)
    assert (result.win_rate, result.points) == pytest.approx(np.mean(outcomes, axis=0), abs=1e-4)
    assert (result.opponent, result.hands, result.even_share) == ("Highest", deals * sides, 1 / sides)


@over([{}, {"players": 3}, {"teams": True}, {"variant": "mexican_train", "players": 8}, {"match": True}])
def test_luck_cancels_exactly_between_identical_players(options):
    (result,) = evaluate(LowestInBatches(), LowestInBatches(), 200, **options)
    assert (result.win_rate, result.points) == pytest.approx((result.even_share, 0), abs=1e-4)
    assert result.ci95[0] < result.even_share < result.ci95[1]


def test_an_agent_scores_the_same_one_move_at_a_time_and_in_batches():
    assert evaluate(Lowest(), "random", 8) == evaluate(LowestInBatches(), "random", 8)


def test_act_batch_alone_makes_an_agent(capsys):
    assert evaluate(OnlyInBatches(), "random", 8) == evaluate(Lowest(), "random", 8)
    rows = json.loads(run(capsys, "evaluate", f"{__name__}:OnlyInBatches", "--against", "random", "--json"))
    assert rows[0]["win_rate"] == evaluate(LowestInBatches(), "random")[0].win_rate
    assert evaluate("random", OnlyInBatches(), 8)[0].opponent == "OnlyInBatches"


@over([{"teams": True}, {"variant": "block", "teams": True, "match": True, "target": 30}])
def test_a_partner_plays_the_seat_opposite(options):
    seeds = derive_seeds("evaluation", 5, 10).tolist()
    outcomes = [played_one_by_one(options, seed, side, partner=Highest) for seed in seeds for side in range(2)]
    (result,) = evaluate(Lowest(), Highest(), 20, seed=5, partner=Highest(), **options)
    assert (result.win_rate, result.points) == pytest.approx(np.mean(outcomes, axis=0), abs=1e-4)
    assert (result.partner, result.opponent, result.hands) == ("Highest", "Highest", 20)


def test_a_weak_partner_costs_wins_whatever_the_threads(capsys):
    (alone,), (helped,) = (evaluate("heuristic", "greedy", partner=one, teams=True) for one in (None, "random"))
    assert alone.partner is None and helped.ci95[1] < alone.ci95[0]
    assert [helped] == evaluate("heuristic", "greedy", partner="random", teams=True, threads=3)
    text = run(capsys, "evaluate", "heuristic", "--partner", "random", "--teams", "--hands", 10)
    assert text.startswith("heuristic with random at cross")


def test_a_temperature_makes_the_agent_alone_sample_and_results_say_so(capsys):
    agent, hot = cross_env.load_agent("easy"), cross_env.load_agent("easy", temperature=5)
    (sampling,), (best,) = evaluate(agent, "easy", 1000, temperature=5), evaluate(agent, "easy", 1000)
    assert sampling.ci95[1] < best.win_rate == 0.5
    assert [sampling] == evaluate("easy", "easy", 1000, temperature=5) == evaluate(hot, "easy", 1000)
    assert [best] == evaluate(hot, "easy", 1000, temperature=0)
    (baseline,) = evaluate("greedy", hot, 2)
    said = [(one.sampled, one.temperature, one.opponent_temperature) for one in (sampling, best, baseline)]
    assert said == [(True, 5, 0), (False, 0, 0), (False, None, 5)]

    words = "evaluate", DATA / "agent-v1.onnx", "--hands", 2
    assert "playing its best moves" in run(capsys, *words)
    assert "sampling its moves at temperature 0.5" in run(capsys, *words, "--temperature", 0.5)
    assert json.loads(run(capsys, *words, "--temperature", 1, "--json"))[0]["sampled"] is True


@pytest.mark.parametrize(("agent", "hands"), [("heuristic", 10_000), ("search:3", 100)])
def test_the_seed_decides_the_result_and_the_threads_do_not(agent, hands):
    alone = evaluate(agent, "random", hands, seed=1, threads=1)
    assert alone == evaluate(agent, "random", hands, seed=1, threads=3)
    assert alone == evaluate(cross_env.load_agent(agent), ["greedy", "random"], hands, seed=1)[1:]
    assert alone != evaluate(agent, "random", hands, seed=2)


def test_two_threads_work_at_once_but_never_in_a_users_agent():
    meeting, seen = threading.Barrier(2, timeout=60), set()

    class Waiting(Baseline):
        def choose(self, games, rows):
            if threading.get_ident() not in seen:
                seen.add(threading.get_ident())
                meeting.wait()
            return super().choose(games, rows)

    class Own(Lowest):
        def act(self, view):
            assert threading.current_thread() is threading.main_thread()
            return super().act(view)

    evaluate(Waiting("random"), "random", 5000, threads=2)
    assert len(seen) == 2
    assert evaluate(Own(), "random", 40, threads=2)[0].hands == 40


def test_an_interruption_stops_every_thread():
    calls, before = count(), threading.active_count()

    class Interrupted(Baseline):
        def choose(self, games, rows):
            if next(calls) == 30:
                raise KeyboardInterrupt
            return super().choose(games, rows)

    with pytest.raises(KeyboardInterrupt):
        evaluate(Interrupted("random"), "random", 10**6, threads=2)
    assert next(calls) < 300
    assert threading.active_count() <= before + 1  # tqdm keeps one of its own


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_search_in_mid_move(threads):
    answered = []

    class Watched(Baseline):
        def choose(self, games, rows):
            actions = super().choose(games, rows)
            answered.extend(actions)
            return actions

    evaluate("search:1", "random", 2)  # compiles
    threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        evaluate(Watched("heuristic", deals=10**7), "random", 16, threads=threads, variant="block")
    assert answered == []


def test_a_search_that_pauses_on_the_way_makes_the_same_moves():
    # As the first release, whose search never paused, played it.
    (result,) = evaluate("search:3000", "heuristic", 6, players=3)
    assert (result.win_rate, result.points) == pytest.approx((0.3333333333333333, -3.166666666666667))


def test_output_fits_a_code_page_that_lacks_its_characters(tmp_path, monkeypatch):
    record = play_out(cross_env.Game(seed=0)).save(tmp_path / "hand.json")
    (tmp_path / "\u76ee.onnx").write_bytes((DATA / "agent-v1.onnx").read_bytes())
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp866", write_through=True))
    assert main(["analyse", str(record), "--deals", "10", "--agent", str(tmp_path / "\u76ee.onnx")]) == 0
    assert b"% +/-" in sys.stdout.buffer.getvalue() and b"\\u76ee.onnx" in sys.stdout.buffer.getvalue()


def test_finished_hands_are_not_kept():
    def peak(hands):
        tracemalloc.start()
        evaluate("random", "random", hands, threads=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(41_000) < 1.1 * peak(4100)


def test_json_is_all_that_is_printed_and_progress_goes_to_standard_error(capsys, monkeypatch):
    monkeypatch.setattr(threads, "tqdm", lambda bar=threads.tqdm, **options: bar(**options | {"delay": 0}))
    words = "evaluate Heuristic --against RANDOM greedy --against search:2 --hands 1e2 --seed 4 --players 3 --json"
    assert main(words.split()) == 0
    out, err = capsys.readouterr()
    expected = evaluate("heuristic", ["random", "greedy", "search:2"], 100, 4, players=3)
    assert json.loads(out) == json.loads(json.dumps([asdict(result) for result in expected]))
    assert json.loads(out)[0].keys() >= {"opponent", "hands", "win_rate", "ci95", "even_share", "points", "points_ci95"}
    assert "against greedy" in err
    assert capsys.readouterr() == ("", "")


def test_the_table_shows_the_figures_beside_the_even_share(capsys):
    (result,) = evaluate("heuristic", "random", 300, players=3, match=True)
    text = run(capsys, *["evaluate", "heuristic", "--against", "random", "--hands", 300, "--players", 3, "--match"])
    assert "matches" in text and "points/match" in text
    low, high = result.ci95
    assert f"random 300 {result.win_rate:.1%} {low:.1%} to {high:.1%} 33.3% {result.points:+.2f}" in " ".join(
        text.split()
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evaluate heuristc", "did you mean 'heuristic'"),
        ("evaluate random --against search:9999999 nobody --hands 1e8", "unknown agent 'nobody'"),
        ("evaluate random --hands 0", "hands must be at least 1"),
        ("evaluate random --hands 1e12", "hands must be at most"),
        ("evaluate random --hands many", "--hands"),
        ("evaluate random --seed -1", "--seed"),
        ("evaluate random --threads 0", "threads must be at least 1"),
        ("evaluate random --variant chess", "unknown variant"),
        ("evaluate random --teams --players 3", "teams need four"),
        ("evaluate random --partner greedy", "a partner needs a game of teams"),
        ("evaluate random --teams --partner gredy", "did you mean 'greedy'"),
        ("evaluate heuristic --temperature 1", "heuristic takes no temperature"),
        ("evaluate easy --temperature -1", "temperature must be a number from 0"),
        ("evaluate easy --temperature nan", "temperature must be a number from 0"),
        ("evaluate random --plot x.png", "needs --checkpoints"),
        ("evaluate random --checkpoints", "not a run folder"),
        ("compare random greedy --margin 0", "margin must be"),
        ("compare random greedy --error nan", "error must be"),
        ("compare random greedy --max-hands 0", "max_hands must be"),
        ("tournament random", "2 to 64 agents"),
        ("tournament random search:9999999 --html .", "is a folder"),
        ("analyse missing.json", "cannot read the record"),
    ],
)
def test_a_mistake_gets_one_line_before_any_play(words, cause, capsys):
    assert main(words.split()) != 0
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_mistakes_from_python_name_their_cause():
    class Cheat:
        def act(self, view):
            return "pass"

    for cause, mistake in {
        "Cheat made a wrong move": partial(evaluate, Cheat()),
        "None is not an agent": partial(evaluate, "random", None),
        "is not an agent": partial(evaluate, Lowest),
        "against is empty": partial(evaluate, "random", []),
        "unknown house rule 'hand'": partial(evaluate, "random", hand=10),
        "whole number": partial(evaluate, "random", hands=2.5),
    }.items():
        with pytest.raises(ValueError, match=cause):
            mistake()


@pytest.fixture(scope="module")
def run_folder(tmp_path_factory):
    """Three untrained networks for three-player Block."""
    import torch

    from cross_env.learn.settings.config_files import make_config
    from cross_env.learn.storage.checkpoints import Checkpoint, checkpoint_file, checkpoint_path

    folder, config = tmp_path_factory.mktemp("$my rün$"), make_config({"game": {"variant": "block", "players": 3}})
    (folder / "checkpoints").mkdir()
    for steps in (900, 0, 12_000):
        torch.manual_seed(steps)
        tensors = {
            f"network.{name}": value for name, value in config.network.build(config.encoding).state_dict().items()
        }
        checkpoint_path(folder, steps).write_bytes(checkpoint_file(Checkpoint(config, steps, 1.0, 1, tensors)))
    (folder / "checkpoints/notes.txt").write_text("not a checkpoint")
    return folder


def test_the_rules_start_from_those_that_an_agent_was_trained_on(run_folder):
    trained = {"variant": "block", "players": 3}
    assert evaluate(run_folder, "random", 3)[0].rules == trained
    assert evaluate(run_folder, "random", 3, match=True)[0].rules == trained | {"match": True}
    (result,) = evaluate("random", run_folder, 3)
    assert (result.opponent, result.rules) == (str(run_folder), trained)
    with pytest.raises(ValueError, match="trained on block for 3 players, so it cannot play cross for 2"):
        evaluate(run_folder, variant="cross")


def test_every_checkpoint_is_evaluated_in_order_and_plotted(run_folder, capsys, tmp_path):
    words = "evaluate", run_folder, "--checkpoints", "--against", "random", "greedy", "--hands", 90
    rows = json.loads(run(capsys, *words, "--json"))
    assert [(row["steps"], row["opponent"]) for row in rows] == [
        (steps, opponent) for steps in (0, 900, 12_000) for opponent in ("random", "greedy")
    ]
    (middle,) = evaluate(run_folder / "checkpoints/step-000000000900.safetensors", "greedy", 90)
    assert (rows[3]["win_rate"], rows[3]["points"]) == (middle.win_rate, middle.points)
    assert len({row["points"] for row in rows}) == 6
    with Image.open(run_folder / "strength.png") as picture:
        assert picture.width > 600

    assert "12,000  greedy" in run(capsys, *words, "--plot", tmp_path / "plot.SVG")
    drawn = (tmp_path / "plot.SVG").read_text(encoding="utf-8")
    assert "against greedy" in drawn and "$my rün$" in drawn
    with pytest.raises(ValueError, match="unknown kind of picture 'txt'"):
        cross_env.evaluate_checkpoints(run_folder, plot=tmp_path / "plot.txt")


@over([{}, {"players": 3}, {"teams": True, "match": True}])
def test_compare_names_the_stronger_agent_and_stops_early(options):
    there, back = compare("heuristic", "random", **options), compare("random", "heuristic", **options)
    assert (there.verdict, back.verdict) == ("stronger", "weaker")
    assert there.edge > 0 > back.edge
    assert max(there.hands, back.hands) < 1000


@over([{}, {"players": 3}])
def test_compare_finds_equals_level_whatever_the_threads(options):
    comparison = compare("greedy", "greedy", margin=0.015, threads=1, **options)
    assert (comparison.verdict, comparison.opponent) == ("level", "greedy (2)")
    assert comparison == compare("greedy", "greedy", margin=0.015, threads=2, **options)


def test_compare_admits_when_it_ran_out_of_hands(capsys):
    answer = json.loads(run(capsys, "compare", "greedy", "random", "--max-hands", 100, "--json"))
    assert (answer["verdict"], answer["hands"]) == ("undecided", 100)
    assert answer["edge"] == pytest.approx(evaluate("greedy", "random", 100)[0].win_rate - 0.5)
    assert "--max-hands" in run(capsys, "compare", "greedy", "random", "--max-hands", 100)
    assert run(capsys, "compare", "greedy", "heuristic").startswith("greedy is weaker than heuristic\n")
