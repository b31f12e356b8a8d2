// Reading game records: every deal and move is checked by playing it.

import { check, checkList, checkObject, quote, wholeNumber, within } from "../checks.js";
import { Episode, dealStock, tilesDealt } from "../engine/dealing.js";
import { readSeed } from "../engine/rng.js";
import { readTile, tileName } from "../rules/notation.js";
import { readRules } from "../rules/variants.js";
import { Game } from "./game.js";
import { Match } from "./match.js";
import { FORMAT, VERSION } from "./record-format.js";

/** @import { GameRecord } from "../../index.d.ts" */
/** @import { State } from "../engine/state.js" */

/**
 * A hand with a record's deal in place of its own.
 * @type {(state: State, deal: GameRecord["hands"][0]["deal"]) => State}
 */
function redeal(state, deal) {
  const { rules, handNumber } = state;
  const hands = checkList("hands", checkObject("the deal", deal, ["hands", "boneyard", "leader"]).hands);
  const whole =
    hands.length === rules.players && hands.every((hand) => checkList("a hand", hand).length === rules.hand_size);
  check(whole, `the deal must give ${rules.hand_size} tiles to each of ${rules.players} seats`);
  const stock = [...hands.flat(), ...checkList("boneyard", deal.boneyard)].map((tile) => readTile(rules, tile).tile);
  const set = tilesDealt(rules, handNumber);
  const missing = set.filter((tile) => !stock.includes(tile));
  check(!missing.length, `the deal lacks ${missing.slice(0, 8).map(tileName).join(", ")}`);
  check(stock.length === set.length, "the deal holds a tile twice, or a hub that is set aside");

  const due = handNumber ? state.deal.leader : 0;
  const leader = wholeNumber("leader", deal.leader ?? due, 0, rules.players - 1);
  check(!handNumber || leader === due, `by the rules of the match, its leader must be ${due}`);
  const dealt = dealStock(rules, state, stock, leader);
  check(dealt, "no hand in the deal holds a double, which opening=highest_double needs");
  return dealt;
}

/** @param {GameRecord} record */
export function loadRecord(record) {
  check(typeof record !== "string", "loadRecord takes the record's data, not its text: use JSON.parse");
  check(record?.format === FORMAT, `this is not a game record: its format is not "${FORMAT}"`);
  check(record.version === VERSION, `the record has version ${quote(record.version)}; this package reads ${VERSION}`);
  checkObject("the record", record, ["format", "version", "rules", "hands", "next_seed"]);
  const [rules, hands] = [readRules(record.rules), checkList("hands", record.hands)];
  const fits = hands.length === 1 || (hands.length > 1 && rules.match);
  check(fits, `the record holds ${hands.length} hands; it needs one, or with match: true one or more`);

  const [episode, seed] = [new Episode(rules, 0n), readSeed(record.next_seed ?? 0, "next_seed")];
  for (const [number, hand] of hands.entries()) {
    within(`hand ${number + 1} of the record`, () => {
      const { current } = episode;
      check(current.handNumber === number, current.result ? "the match was over" : `hand ${number} is not finished`);
      const { deal, moves } = checkObject("a hand", hand, ["deal", "moves"]);
      const game = new Game((episode.hands[number] = Object.assign(redeal(current, deal), { seed })));
      for (const [index, move] of checkList("moves", moves).entries())
        within(`move ${index + 1}`, () => game.play(move));
    });
  }
  episode.rng.seed = seed;
  return rules.match ? new Match(episode) : new Game(episode.current);
}
