// Written by `python tests/clients/test_javascript_tables.py`, from cross_env/rules/.

// prettier-ignore
export const MATCH_RULES = ["match", "target", "next_leader", "opening_hands", "match_ends"];

// prettier-ignore
export const ALIASES = {
  muggins: {"variant": "all_fives", "spinner": false},
};

// prettier-ignore
export const COUNTS = {
  fives: {"5": 5},
};

// prettier-ignore
export const HOUSE_RULES = {
  max_pip: {"values": [2, 3, 4, 5, 6, 9, 12, 15, 18], "refusals": []},
  hand_size: {"values": {"from": 1, "to": 10000}, "refusals": []},
  draw: {"values": ["until", "one", "none"], "refusals": []},
  reserve: {"values": [0, 1, 2], "refusals": []},
  opening: {"values": ["highest_double", "highest_tile"], "refusals": [[" does not apply to {game}, whose hub is set aside", {"game_trains": [true]}, {}], ["=highest_tile does not apply to {game}, which must open with a double", {"opening": ["highest_tile"]}, {"game_hub_sides": [0]}]]},
  hub: {"values": {"from": 0, "to": 18}, "refusals": [[" does not apply to {game}, which opens on no fixed double", {}, {"game_opening": ["hub", "hub_set_aside"]}], [" cannot be set in a {game} match, which plays every hub", {"game_scoring": ["penalty"], "match": [true]}, {}], [" and opening both choose the first tile; give only one", {"opening": ["highest_double", "highest_tile"]}, {}]]},
  teams: {"values": [false, true], "refusals": [[" do not apply to {game}, where each player counts their own penalties", {"teams": [true], "game_scoring": ["penalty"]}, {}], [" need four players, not {players}", {"teams": [true]}, {"players": [4]}]]},
  unlock: {"values": ["each", "all"], "refusals": [[" does not apply to {game}, whose arms never lock", {}, {"game_unlock": ["each"]}]]},
  dead_double: {"values": ["release", "block"], "refusals": []},
  blank_penalty: {"values": [0, 25, 50], "refusals": [[" does not apply to {game}, whose points are not penalties", {}, {"game_scoring": ["penalty"]}]]},
  target: {"values": {"from": 1, "to": 100000}, "refusals": [[" applies only to a match", {}, {"match": [true]}]]},
  spinner: {"values": [true, false], "refusals": [[" does not apply to {game}; only all_fives has one", {}, {"game_spinner": [true]}]]},
  hub_sides: {"values": [4, 6], "refusals": [[" does not apply to {game}; only chicken_foot has a choice of them", {}, {"game_scoring": ["penalty"], "game_trains": [false]}]]},
  first_turn: {"values": ["one", "chain"], "refusals": [[" does not apply to {game}, which has no trains", {}, {"game_trains": [true]}]]},
  winner_scores: {"values": ["difference", "total", "all"], "refusals": [[" does not apply to {game}, whose winner scores no difference of pips", {}, {"game_scoring": ["difference"]}], ["=total does not apply with teams, whose winners subtract nothing anyway", {"winner_scores": ["total"], "teams": [true]}, {}], ["=all applies only with teams", {"winner_scores": ["all"]}, {"teams": [true]}]]},
  team_block: {"values": ["sum", "lightest_hand"], "refusals": [[" applies only with teams", {}, {"teams": [true]}]]},
  next_leader: {"values": ["rotate", "winner"], "refusals": [[" applies only to a match", {}, {"match": [true]}]]},
  opening_hands: {"values": ["all", "first"], "refusals": [[" applies only to a match", {}, {"match": [true]}], [" applies only with the house rule opening", {}, {"opening": ["highest_double", "highest_tile"]}], ["=all does not go with next_leader={next_leader}, where whoever went out leads", {"opening_hands": ["all"], "next_leader": ["winner"]}, {}]]},
  match_ends: {"values": ["after_hand", "at_once"], "refusals": [[" does not apply to {game}; only all_fives scores in mid-hand", {}, {"game_scoring": ["fives"]}], [" applies only to a match", {}, {"match": [true]}]]},
  bonus: {"values": ["nearest", "down"], "refusals": [[" does not apply to {game}; only all_fives rounds its pips", {}, {"game_scoring": ["fives"]}]]},
};

// prettier-ignore
export const VARIANTS = {
  cross: {"variant": "cross", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "any_double", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 4, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "hand_sizes": [7, 6, 5]},
  sebastopol: {"variant": "sebastopol", "players": 4, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "hub", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 4, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "hand_sizes": [7, 7, 7]},
  double_cross: {"variant": "double_cross", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "any_double", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 4, "double_sides": 3, "owing_doubles": 1, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "hand_sizes": [7, 6, 5]},
  maltese_cross: {"variant": "maltese_cross", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "any_double", "hub": null, "teams": false, "unlock": "each", "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 4, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "hand_sizes": [7, 5, 5]},
  chicken_foot: {"variant": "chicken_foot", "players": 4, "max_pip": 9, "hand_size": 7, "draw": "one", "reserve": 0, "opening": "hub", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": null, "scoring": "penalty", "hub_sides": 4, "double_sides": 3, "owing_doubles": 19, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "hand_sizes": [9, 7, 7, 6, 6, 6, 6]},
  mexican_train: {"variant": "mexican_train", "players": 4, "max_pip": 12, "hand_size": 7, "draw": "one", "reserve": 0, "opening": "hub_set_aside", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": null, "scoring": "penalty", "hub_sides": 0, "double_sides": 1, "owing_doubles": 19, "trains": true, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "hand_sizes": [15, 15, 15, 12, 12, 11, 11]},
  block: {"variant": "block", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "none", "reserve": 0, "opening": "any_tile", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 0, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "hand_sizes": [7, 5, 5]},
  draw: {"variant": "draw", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "any_tile", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 0, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "hand_sizes": [7, 5, 5]},
  all_fives: {"variant": "all_fives", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "any_tile", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 200, "scoring": "fives", "hub_sides": 0, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": true, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": "fives", "hand_sizes": [9, 7, 5]},
};
