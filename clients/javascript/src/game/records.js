// Reading game records: every deal and move is checked by playing it.

import { check, checkList, checkObject, quote, wholeNumber, within } from "../checks.js";
import { Episode, dealStock, tilesDealt } from "../engine/dealing.js";
import { readSeed } from "../engine/rng.js";
import { readTile, tileName } from "../rules/notation.js";
import { readRules } from "../rules/variants.js";
import { Game } from "./game.js";
import { Match } from "./match.js";
import { FORMAT, VERSION } from "./record-format.js";
import { readStanding } from "./view.js";

/** @import { GameRecord } from "../../index.d.ts" */
/** @import { Standing, State } from "../engine/state.js" */
/** @import { FullRules } from "../rules/variants.js" */

/**
 * One hand of a record. `due` is its leader, if the hands before it name one.
 * @type {(rules: FullRules, standing: Standing, written: GameRecord["hands"][0], due?: number) => State}
 */
function playHand(rules, standing, written, due) {
  const { deal, moves } = checkObject("a hand", written, ["deal", "moves"]);
  const hands = checkList("hands", checkObject("the deal", deal, ["hands", "boneyard", "leader"]).hands);
  const whole =
    hands.length === rules.players && hands.every((hand) => checkList("a hand", hand).length === rules.hand_size);
  check(whole, `the deal must give ${rules.hand_size} tiles to each of ${rules.players} seats`);
  const stock = [...hands.flat(), ...checkList("boneyard", deal.boneyard)].map((tile) => readTile(rules, tile).tile);
  const set = tilesDealt(rules, standing.handNumber);
  const missing = set.filter((tile) => !stock.includes(tile));
  check(!missing.length, `the deal lacks ${missing.slice(0, 8).map(tileName).join(", ")}`);
  check(stock.length === set.length, "the deal holds a tile twice, or a hub that is set aside");

  const leader = wholeNumber("leader", deal.leader ?? due ?? 0, 0, rules.players - 1);
  check(leader === (due ?? leader), `by the rules of the match, its leader must be ${due}`);
  const dealt = dealStock(rules, standing, stock, leader);
  check(dealt, "no hand in the deal holds a double, which opening=highest_double needs");
  const game = new Game(dealt);
  for (const [index, move] of checkList("moves", moves).entries()) within(`move ${index + 1}`, () => game.play(move));
  return dealt;
}

/** @param {GameRecord} record */
export function loadRecord(record) {
  check(typeof record !== "string", "loadRecord takes the record's data, not its text: use JSON.parse");
  check(record?.format === FORMAT, `this is not a game record: its format is not "${FORMAT}"`);
  const known = [1, VERSION].includes(record.version);
  check(known, `the record has version ${quote(record.version)}; this package reads 1 and ${VERSION}`);
  checkObject("the record", record, ["format", "version", "rules", "hands", "next_seed", "standing"]);
  const [rules, hands] = [readRules(record.rules), checkList("hands", record.hands)];
  const fits = hands.length === 1 || (hands.length > 1 && rules.match);
  check(fits, `the record holds ${hands.length} hands; it needs one, or with match: true one or more`);
  if (record.standing !== undefined) {
    check(hands.length === 1 && rules.match, "a record with a standing is one hand of a match");
    const standing = readStanding(rules, checkObject("the standing", record.standing, ["hand_number", "totals"]));
    return within("hand 1 of the record", () => new Game(playHand(rules, standing, hands[0])));
  }

  const [episode, seed] = [new Episode(rules, 0n), readSeed(record.next_seed ?? 0, "next_seed")];
  for (const [number, hand] of hands.entries()) {
    within(`hand ${number + 1} of the record`, () => {
      const { current } = episode;
      check(current.handNumber === number, current.result ? "the match was over" : `hand ${number} is not finished`);
      episode.hands[number] = Object.assign(playHand(rules, current, hand, number ? current.deal.leader : undefined), {
        seed,
      });
    });
  }
  episode.rng.seed = seed;
  return rules.match ? new Match(episode) : new Game(episode.current);
}
