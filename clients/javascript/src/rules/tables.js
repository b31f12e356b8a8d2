// Written by `python tests/clients/test_javascript_tables.py`, from cross_env/rules/.

// prettier-ignore
export const MATCH_RULES = ["match", "target", "next_leader", "opening_hands", "match_ends", "match_resets"];

// prettier-ignore
export const VARIANTS = {
  cross: {"variant": "cross", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "any_double", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 4, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "after_double": "cover", "out_on_double": 0, "out_on_blank": 0, "out_on_both_ends": 0, "out_on_both_with_double": 0, "pass_bonus": 0, "first_pass_bonus": 0, "tied_block": "tie", "match_resets": false, "hand_sizes": [7, 6, 5]},
  sebastopol: {"variant": "sebastopol", "players": 4, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "hub", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 4, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "after_double": "cover", "out_on_double": 0, "out_on_blank": 0, "out_on_both_ends": 0, "out_on_both_with_double": 0, "pass_bonus": 0, "first_pass_bonus": 0, "tied_block": "tie", "match_resets": false, "hand_sizes": [7, 7, 7]},
  double_cross: {"variant": "double_cross", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "any_double", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 4, "double_sides": 3, "owing_doubles": 1, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "after_double": "cover", "out_on_double": 0, "out_on_blank": 0, "out_on_both_ends": 0, "out_on_both_with_double": 0, "pass_bonus": 0, "first_pass_bonus": 0, "tied_block": "tie", "match_resets": false, "hand_sizes": [7, 6, 5]},
  maltese_cross: {"variant": "maltese_cross", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "any_double", "hub": null, "teams": false, "unlock": "each", "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 4, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "after_double": "cover", "out_on_double": 0, "out_on_blank": 0, "out_on_both_ends": 0, "out_on_both_with_double": 0, "pass_bonus": 0, "first_pass_bonus": 0, "tied_block": "tie", "match_resets": false, "hand_sizes": [7, 5, 5]},
  chicken_foot: {"variant": "chicken_foot", "players": 4, "max_pip": 9, "hand_size": 7, "draw": "one", "reserve": 0, "opening": "hub", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": null, "scoring": "penalty", "hub_sides": 4, "double_sides": 3, "owing_doubles": 19, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "after_double": "cover", "out_on_double": 0, "out_on_blank": 0, "out_on_both_ends": 0, "out_on_both_with_double": 0, "pass_bonus": 0, "first_pass_bonus": 0, "tied_block": "tie", "match_resets": false, "hand_sizes": [9, 7, 7, 6, 6, 6, 6]},
  mexican_train: {"variant": "mexican_train", "players": 4, "max_pip": 12, "hand_size": 7, "draw": "one", "reserve": 0, "opening": "hub_set_aside", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": null, "scoring": "penalty", "hub_sides": 0, "double_sides": 1, "owing_doubles": 19, "trains": true, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "after_double": "cover", "out_on_double": 0, "out_on_blank": 0, "out_on_both_ends": 0, "out_on_both_with_double": 0, "pass_bonus": 0, "first_pass_bonus": 0, "tied_block": "tie", "match_resets": false, "hand_sizes": [15, 15, 15, 12, 12, 11, 11]},
  block: {"variant": "block", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "none", "reserve": 0, "opening": "any_tile", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 0, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "after_double": "cover", "out_on_double": 0, "out_on_blank": 0, "out_on_both_ends": 0, "out_on_both_with_double": 0, "pass_bonus": 0, "first_pass_bonus": 0, "tied_block": "tie", "match_resets": false, "hand_sizes": [7, 5, 5]},
  draw: {"variant": "draw", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "any_tile", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 100, "scoring": "difference", "hub_sides": 0, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": false, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": null, "after_double": "cover", "out_on_double": 0, "out_on_blank": 0, "out_on_both_ends": 0, "out_on_both_with_double": 0, "pass_bonus": 0, "first_pass_bonus": 0, "tied_block": "tie", "match_resets": false, "hand_sizes": [7, 5, 5]},
  all_fives: {"variant": "all_fives", "players": 2, "max_pip": 6, "hand_size": 7, "draw": "until", "reserve": 0, "opening": "any_tile", "hub": null, "teams": false, "unlock": null, "dead_double": "release", "blank_penalty": 0, "match": false, "target": 200, "scoring": "fives", "hub_sides": 0, "double_sides": 0, "owing_doubles": 0, "trains": false, "spinner": true, "first_turn": "one", "winner_scores": "difference", "team_block": "sum", "next_leader": "rotate", "opening_hands": "all", "match_ends": "after_hand", "bonus": "nearest", "count": "fives", "after_double": "cover", "out_on_double": 0, "out_on_blank": 0, "out_on_both_ends": 0, "out_on_both_with_double": 0, "pass_bonus": 0, "first_pass_bonus": 0, "tied_block": "tie", "match_resets": false, "hand_sizes": [9, 7, 5]},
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
  after_double: {"values": ["cover", "anywhere"], "refusals": [[" does not apply to {game}, which has no trains", {}, {"game_trains": [true]}], ["=anywhere does not go with first_turn=chain, which keeps a player to their own train", {"after_double": ["anywhere"], "first_turn": ["chain"]}, {}]]},
  winner_scores: {"values": ["difference", "total", "all", "one"], "refusals": [[" does not apply to {game}, whose winner scores no difference of pips", {}, {"game_scoring": ["difference"]}], ["=total does not apply with teams, whose winners subtract nothing anyway", {"winner_scores": ["total"], "teams": [true]}, {}], ["=all applies only with teams", {"winner_scores": ["all"]}, {"teams": [true]}]]},
  out_on_double: {"values": {"from": 0, "to": 500}, "refusals": [[" does not apply to {game}; only block and draw have it", {}, {"game_scoring": ["difference"], "game_hub_sides": [0]}]]},
  out_on_blank: {"values": {"from": 0, "to": 500}, "refusals": [[" does not apply to {game}; only block and draw have it", {}, {"game_scoring": ["difference"], "game_hub_sides": [0]}]]},
  out_on_both_ends: {"values": {"from": 0, "to": 500}, "refusals": [[" does not apply to {game}; only block and draw have it", {}, {"game_scoring": ["difference"], "game_hub_sides": [0]}]]},
  out_on_both_with_double: {"values": {"from": 0, "to": 500}, "refusals": [[" does not apply to {game}; only block and draw have it", {}, {"game_scoring": ["difference"], "game_hub_sides": [0]}]]},
  pass_bonus: {"values": {"from": 0, "to": 500}, "refusals": [[" does not apply to {game}; only block and draw have it", {}, {"game_scoring": ["difference"], "game_hub_sides": [0]}]]},
  first_pass_bonus: {"values": {"from": 0, "to": 500}, "refusals": [[" does not apply to {game}; only block and draw have it", {}, {"game_scoring": ["difference"], "game_hub_sides": [0]}]]},
  team_block: {"values": ["sum", "lightest_hand", "blocker_and_next"], "refusals": [[" applies only with teams", {}, {"teams": [true]}], ["=blocker_and_next does not apply to {game}; only block and draw have it", {"team_block": ["blocker_and_next"]}, {"game_scoring": ["difference"], "game_hub_sides": [0]}]]},
  tied_block: {"values": ["tie", "opener", "blocker", "against_blocker"], "refusals": [[" does not apply to {game}, whose winner scores no difference of pips", {}, {"game_scoring": ["difference"]}]]},
  next_leader: {"values": ["rotate", "winner", "hand_winner"], "refusals": [[" applies only to a match", {}, {"match": [true]}], ["=hand_winner does not apply to {game}; only block and draw have it", {"next_leader": ["hand_winner"]}, {"game_scoring": ["difference"], "game_hub_sides": [0]}]]},
  opening_hands: {"values": ["all", "first"], "refusals": [[" applies only to a match", {}, {"match": [true]}], [" applies only with the house rule opening", {}, {"opening": ["highest_double", "highest_tile"]}], ["=all does not go with next_leader={next_leader}, where whoever went out leads", {"opening_hands": ["all"], "next_leader": ["winner", "hand_winner"]}, {}]]},
  count: {"values": ["fives", "fives_and_threes"], "refusals": [[" does not apply to {game}; only all_fives adds up its ends", {}, {"game_scoring": ["fives"]}]]},
  bonus: {"values": ["nearest", "down", "one"], "refusals": [[" does not apply to {game}; only all_fives rounds its pips", {}, {"game_scoring": ["fives"]}]]},
  match_ends: {"values": ["after_hand", "at_once", "exact"], "refusals": [[" does not apply to {game}; only all_fives is won in mid-hand", {}, {"game_scoring": ["fives"]}], [" applies only to a match", {}, {"match": [true]}], ["=exact needs bonus=one, so that a side one point short can still win", {"match_ends": ["exact"]}, {"bonus": ["one"]}]]},
  match_resets: {"values": [false, true], "refusals": [[" applies only to a match", {}, {"match": [true]}], [" applies only with winner_scores=one", {}, {"winner_scores": ["one"]}], [" needs a target of at most 12, since each point more doubles the length of the match", {"match_resets": [true]}, {"target": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}]]},
};

// prettier-ignore
export const SCORE_TABLE = {
  counts: [],
  other_pips: 1,
  own_pips: -1,
  round_to: 1,
  round_up_by: 0,
  going_out: 0,
  winning_block: 0,
  opener_weight: 0,
  blocker_weight: 0,
  penalties: false,
  most_points_win: false,
  point_worth: 1,
};

// prettier-ignore
export const SCORING = {
  scoring: {"penalty": {"penalties": true}, "fives": {"own_pips": 0, "round_to": 5, "round_up_by": 2, "most_points_win": true}},
  teams: {"true": {"own_pips": 0}},
  count: {"fives": {"counts": [[5, 5]]}, "fives_and_threes": {"counts": [[5, 1], [3, 1]], "point_worth": 5}},
  bonus: {"down": {"round_up_by": 0}, "one": {"other_pips": 0, "own_pips": 0, "going_out": 1}},
  winner_scores: {"total": {"own_pips": 0}, "all": {"own_pips": 1}, "one": {"other_pips": 0, "own_pips": 0, "going_out": 1, "winning_block": 1, "point_worth": 20}},
  tied_block: {"opener": {"opener_weight": -1}, "blocker": {"blocker_weight": -1}, "against_blocker": {"blocker_weight": 1}},
};

// prettier-ignore
export const NAMED_TABLES = {
  muggins: {"title": "Muggins", "variant": "all_fives", "rules": {"spinner": false}, "in_a_match": {}, "hand_sizes": []},
  fives_and_threes: {"title": "Fives and Threes", "variant": "all_fives", "rules": {"draw": "none", "spinner": false, "count": "fives_and_threes", "bonus": "one"}, "in_a_match": {"target": 61, "match_ends": "exact"}, "hand_sizes": [7, 5, 5]},
  dominican: {"title": "Dominican", "variant": "block", "rules": {"teams": true, "opening": "highest_double", "winner_scores": "all", "out_on_both_ends": 25, "pass_bonus": 25, "first_pass_bonus": 25, "team_block": "blocker_and_next", "tied_block": "blocker"}, "in_a_match": {"next_leader": "hand_winner", "target": 200}, "hand_sizes": []},
  puerto_rican: {"title": "Puerto Rican", "variant": "block", "rules": {"teams": true, "opening": "highest_double", "winner_scores": "all", "out_on_both_ends": 100, "out_on_blank": 100}, "in_a_match": {"next_leader": "hand_winner", "target": 500}, "hand_sizes": []},
  cuban: {"title": "Cuban", "variant": "block", "rules": {"teams": true, "max_pip": 9, "hand_size": 10, "team_block": "lightest_hand", "tied_block": "opener"}, "in_a_match": {"next_leader": "hand_winner", "target": 100}, "hand_sizes": []},
  jamaican: {"title": "Jamaican", "variant": "block", "rules": {"teams": true, "opening": "highest_double", "winner_scores": "one", "team_block": "lightest_hand"}, "in_a_match": {"next_leader": "hand_winner", "target": 6, "match_resets": true}, "hand_sizes": []},
  brazilian: {"title": "Brazilian", "variant": "block", "rules": {"teams": true, "opening": "highest_double", "hand_size": 6, "winner_scores": "one", "out_on_double": 1, "out_on_both_ends": 2, "out_on_both_with_double": 3, "team_block": "lightest_hand", "tied_block": "against_blocker"}, "in_a_match": {"next_leader": "hand_winner", "target": 6}, "hand_sizes": []},
};
