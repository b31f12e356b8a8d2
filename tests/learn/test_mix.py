"""Rule sets drawn by chance."""

import numpy as np

from cross_env.learn.settings.config_files import make_config
from cross_env.learn.settings.mix import check_draw, check_never, draw_rules
from cross_env.rules.variants import make_rules


def drawn(entry, never=(), reward="win"):
    rng = np.random.default_rng(0)
    return [draw_rules([check_draw(entry)], [*map(check_never, never)], reward, rng)[0] for _ in range(10)]


def test_muggins_can_be_drawn_or_ruled_out():
    assert not any(rules.spinner for rules in drawn({"variant": "muggins", "house_rules": 0.8}))
    assert all(rules.spinner for rules in drawn({"variant": "all_fives", "house_rules": 0.5}, [{"variant": "muggins"}]))


def test_a_named_table_keeps_its_rules_and_has_those_of_a_match_only_in_one():
    entry = {"variant": "dominican", "house_rules": 0.5}
    hands, matches = drawn(entry), drawn(entry, reward="match")
    assert {(rules.title, rules.target) for rules in matches} == {("Dominican", 200)}
    assert {rules.out_on_double for rules in hands} > {0} and not any(rules.match for rules in hands)
    assert make_config({"variant": "dominican", "reward": "match"}).rules == make_rules("dominican", match=True)


def test_a_penalty_match_can_be_given_a_target():
    assert all(
        50 <= rules.target <= 150 for rules in drawn({"variant": "chicken_foot", "house_rules": 1}, reward="match")
    )
