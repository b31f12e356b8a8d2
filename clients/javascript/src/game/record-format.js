// Writing game records, in the Python package's format. records.js reads them.

import { handNames, moveNames, tileName } from "../rules/notation.js";

/** @import { GameRecord } from "../../index.d.ts" */
/** @import { State } from "../engine/state.js" */
/** @import { FullRules } from "../rules/variants.js" */

export const FORMAT = "cross-dominoes-record";
export const VERSION = 2; // which adds `standing`, and is written only where that is needed

/** @type {(rules: FullRules, hands: State[]) => GameRecord} */
export const makeRecord = (rules, hands) => ({
  format: FORMAT,
  version: 1,
  rules: { ...rules.keywords },
  hands: hands.map(({ deal, log }) => ({
    deal: { hands: deal.hands.map(handNames), boneyard: deal.boneyard.map(tileName), leader: deal.leader },
    moves: moveNames(log),
  })),
});
