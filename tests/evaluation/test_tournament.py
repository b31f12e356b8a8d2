import base64
import json
import math
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from support import over

import cross_env
from cross_env import tournament
from cross_env.cli import main


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def plot_labels(self):
        plots = [base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")) for source in self.sources]
        return [[node.text for node in ElementTree.fromstring(plot).findall(".//{*}text")] for plot in plots]


def named(name):
    agent = cross_env.load_agent("greedy")
    return type("Named", (), {"name": name, "act": lambda self, view: agent.act(view)})()


@over([{}, {"players": 3}, {"teams": True, "match": True}])
def test_standings_are_in_order_and_the_cross_table_is_what_evaluate_finds(options):
    standings = tournament(["random", "heuristic", "greedy"], 600, seed=3, **options).standings
    names, ratings = [standing.agent for standing in standings], [standing.elo for standing in standings]
    assert names[0] == "heuristic" and standings[0].ci95[0] > standings[1].ci95[1]
    assert ratings == sorted(ratings, reverse=True) and sum(ratings) == pytest.approx(0, abs=1e-6)
    for standing in standings:
        assert standing.ci95[0] < standing.elo < standing.ci95[1]
        assert [result.opponent for result in standing.results] == [name for name in names if name != standing.agent]
    assert cross_env.evaluate("heuristic", "greedy", 600, seed=3, **options)[0] in standings[0].results


def test_two_agents_are_rated_apart_by_the_elo_formula():
    first, second = tournament(["random", "heuristic"], 6000).standings
    (won,), (lost,) = first.results, second.results
    assert (won.win_rate + lost.win_rate, won.points + lost.points) == pytest.approx((1, 0))
    low, middle, high = (400 * math.log10(rate / (1 - rate)) for rate in (won.ci95[0], won.win_rate, won.ci95[1]))
    assert first.elo - second.elo == pytest.approx(middle, abs=0.2)
    assert first.ci95 == pytest.approx((low / 2, high / 2), abs=0.7)


def test_a_clean_sweep_gets_a_finite_rating_and_a_wide_interval():
    first, _ = tournament(["heuristic", "random"], 6, match=True, target=3000).standings
    assert first.results[0].win_rate == 1
    assert 0 < first.elo < first.ci95[1] < 2000
    assert first.ci95[0] < 0


def test_namesakes_are_told_apart_and_threads_change_nothing():
    played = tournament(["random", "random", "random"], 4200, threads=1)
    assert {standing.agent for standing in played.standings} == {"random", "random (2)", "random (3)"}
    assert played == tournament(["random", "random", "random"], 4200, threads=2)


def test_the_command_prints_a_cross_table_or_json_and_writes_the_report(capsys, tmp_path):
    words, report = ["tournament", "greedy", "heuristic", "--hands", "400"], tmp_path / "new földer" / "report.html"
    assert main([*words, "--json", "--html", str(report)]) == 0
    data = json.loads(capsys.readouterr().out)
    assert (data["rules"], data["seed"]) == ({"variant": "cross", "players": 2}, 0)
    best = data["standings"][0]
    rating, rate = f"{best['elo']:+.0f}", f"{best['results'][0]['win_rate']:.1%}"
    assert rating in Page(report).text and rate in Page(report).text

    assert main(words) == 0
    row = next(line.split() for line in capsys.readouterr().out.splitlines() if line.startswith("1"))
    assert row == ["1", "heuristic", rating, f"{best['ci95'][0]:+.0f}", "to", f"{best['ci95'][1]:+.0f}", "-", rate]


@pytest.mark.filterwarnings("error")
def test_the_report_stands_alone_and_names_stay_text(tmp_path):
    names = ["<script>alert(1)</script>", r"$\frac{a$ & 'b\"", "_多米诺"]
    tournament([*map(named, names), named("two\nlines\x1b\udcff")], 2, html=tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert not page.tags & {"script", "link", "iframe"}
    assert len(page.sources) == 2 and all(source.startswith("data:") for source in page.sources)
    for name in [*names, r"two\nlines\x1b\udcff"]:
        assert name in page.text
        assert name in page.plot_labels()[0]


def test_a_report_that_cannot_be_written_is_refused_before_any_play(tmp_path):
    (tmp_path / "file").write_text("kept")
    with pytest.raises(ValueError, match="not a folder"):
        tournament(["random", "search:9999999"], html=tmp_path / "file" / "report.html")
    assert (tmp_path / "file").read_text() == "kept"
