"""The client's tables of rules are Python's. Run this file as a script to write them again."""

import json
from dataclasses import asdict
from pathlib import Path

from cross_env.rules import variants
from cross_env.rules.score_table import SCORING, ScoreTable

TABLES = Path(__file__).parents[2] / "clients" / "javascript" / "src" / "rules" / "tables.js"


def tables():
    rules = {name: {"values": rule.values, "refusals": rule.refusals} for name, rule in variants.HOUSE_RULES.items()}
    games = {name: asdict(row.rules) | {"hand_sizes": row.hand_sizes} for name, row in variants.VARIANTS.items()}
    named = {"VARIANTS": games, "HOUSE_RULES": rules, "SCORE_TABLE": ScoreTable()._asdict(), "SCORING": SCORING}
    named["NAMED_TABLES"] = {name: table._asdict() for name, table in variants.NAMED_TABLES.items()}
    lines = [f"// Written by `python tests/clients/{Path(__file__).name}`, from cross_env/rules/."]
    lines += ["", "// prettier-ignore", f"export const MATCH_RULES = {json.dumps(variants.MATCH_RULES)};"]
    for name, table in named.items():
        lines += ["", "// prettier-ignore", f"export const {name} = {{"]
        for key, row in table.items():
            lines.append(f"  {key}: {json.dumps(row, default=lambda span: {'from': span[0], 'to': span[-1]})},")
        lines.append("};")
    return "\n".join(lines) + "\n"


def test_the_clients_tables_are_current():
    assert TABLES.read_text() == tables(), f"run python {__file__}"


def test_the_types_name_every_house_rule_and_its_words():
    declared = (TABLES.parents[2] / "index.d.ts").read_text()
    for name, rule in variants.HOUSE_RULES.items():
        kind = {int: "number", bool: "boolean"}.get(rule.kind) or " | ".join(map(json.dumps, rule.values))
        assert f"  {name}?: {kind};" in declared


if __name__ == "__main__":
    TABLES.write_text(tables())
