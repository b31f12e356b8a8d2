// Plays dominoes with an exported agent. index.d.ts describes what is public.
//
// It holds just enough of the rules to follow a hand from one seat: no dealing, and no final score. The repository's
// tests hold it to the Python engine, and its manual defines every field of the observation.

import * as ort from "onnxruntime-web";

/** @import { Move, Position, Rules } from "./index.d.ts" */
/** @typedef {ReturnType<typeof readRules>} FullRules */

/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
function check(condition, problem) {
  if (!condition) throw new Error(problem);
}

const quote = (/** @type {unknown} */ value) => String(JSON.stringify(value)).slice(0, 80);
const range = (/** @type {number} */ length) => [...Array(length).keys()];
const zeros = (/** @type {number} */ length) => range(length).fill(0);

/** @type {(name: string, value: any, highest: number) => number} */
function wholeNumber(name, value, highest) {
  const fits = Number.isInteger(value) && value >= 0 && value <= highest;
  check(fits, `${name} must be a whole number from 0 to ${highest}, not ${quote(value)}`);
  return value;
}

// Rules.

const CROSS = {
  players: 2,
  hand_sizes: [7, 6, 5], // for two players, three, and so on
  max_pip: 6,
  draw: "until",
  reserve: 0,
  opening: "any_double",
  teams: false,
  unlock: "",
  dead_double: "release",
  blank_penalty: 0,
  spinner: false,
  hub_sides: 4, // 0 makes a line
  first_turn: "one",
  winner_scores: "difference",
  team_block: "sum",
  match: false,
  target: 100, // 0 where a match is one hand for each hub
  next_leader: "rotate",
  opening_hands: "all",
  match_ends: "after_hand",
  bonus: "nearest",
  penalties: false,
  owing_doubles: 0, // how many later doubles owe sides
  double_sides: 0,
  trains: false,
  fives: false,
};
const LINE = { ...CROSS, hand_sizes: [7, 5, 5], opening: "any_tile", hub_sides: 0 };
const PENALTIES = {
  ...CROSS,
  players: 4,
  draw: "one",
  opening: "hub",
  target: 0,
  owing_doubles: Infinity,
  penalties: true,
};

/** @type {Record<string, typeof CROSS>} */
const VARIANTS = {
  cross: CROSS,
  sebastopol: { ...CROSS, hand_sizes: [7, 7, 7], players: 4, opening: "hub" },
  double_cross: { ...CROSS, owing_doubles: 1, double_sides: 3 },
  maltese_cross: { ...CROSS, hand_sizes: [7, 5, 5], unlock: "each" },
  chicken_foot: { ...PENALTIES, hand_sizes: [9, 7, 7, 6, 6, 6, 6], max_pip: 9, double_sides: 3 },
  mexican_train: { ...PENALTIES, hand_sizes: [15, 15, 15, 12, 12, 11, 11], max_pip: 12, double_sides: 1, trains: true },
  block: { ...LINE, draw: "none" },
  draw: LINE,
  all_fives: { ...LINE, hand_sizes: [9, 7, 5], fives: true, spinner: true, target: 200 },
};
VARIANTS.muggins = { ...VARIANTS.all_fives, spinner: false };

/** @type {Record<keyof Rules, unknown[] | number>} Each keyword's values, or the highest whole number that it takes. */
const KEYWORDS = {
  variant: Object.keys(VARIANTS),
  players: [2, 3, 4, 5, 6, 7, 8],
  max_pip: [2, 3, 4, 5, 6, 9, 12, 15, 18],
  hand_size: 95,
  draw: ["until", "one", "none"],
  reserve: 2,
  opening: ["highest_double", "highest_tile"],
  hub: 18,
  teams: [false, true],
  unlock: ["each", "all"],
  dead_double: ["release", "block"],
  blank_penalty: [0, 25, 50],
  spinner: [true, false],
  hub_sides: [4, 6],
  first_turn: ["one", "chain"],
  winner_scores: ["difference", "total", "all"],
  team_block: ["sum", "lightest_hand"],
  match: [false, true],
  target: 100_000,
  next_leader: ["rotate", "winner"],
  opening_hands: ["all", "first"],
  match_ends: ["after_hand", "at_once"],
  bonus: ["nearest", "down"],
};
const RULE_NAMES = /** @type {(keyof Rules)[]} */ (Object.keys(KEYWORDS));
const POSITION_NAMES = ["hand", "moves", "seat", "leader", "totals", "hand_number", "turn"];

/** Every rule, from the keywords of a position or a file. @param {Rules} keywords */
function readRules(keywords) {
  check(keywords && typeof keywords === "object" && !Array.isArray(keywords), "a position must be an object");
  check(!("revealed" in keywords), "the hand is over");
  /** @type {Rules} */
  const given = {};
  for (const [name, value] of Object.entries(keywords)) {
    if (POSITION_NAMES.includes(name) || value === undefined || value === null) continue;
    check(Object.hasOwn(KEYWORDS, name), `unknown keyword ${quote(name)}`);
    const values = KEYWORDS[/** @type {keyof Rules} */ (name)];
    const plain = typeof value === "string" ? value.trim().toLowerCase().replace(/[ -]+/g, "_") : value;
    if (typeof values === "number") wholeNumber(name, plain, values);
    else check(values.includes(plain), `${name} must be one of ${values.join(", ")}, not ${quote(value)}`);
    Object.assign(given, { [name]: plain });
  }
  const usual = VARIANTS[given.variant ?? "cross"];
  const players = given.players ?? (given.teams ? 4 : usual.players);
  const suits = (given.max_pip ?? usual.max_pip) + 1;
  const tiles = (suits * (suits + 1)) / 2;
  const left = (/** @type {number} */ size) => tiles - players * size - Number(usual.trains);
  let handSize = given.teams ? 7 : usual.hand_sizes[players - 2];
  if (left(handSize) < 0 && suits < 7) handSize = Math.max(Math.floor(tiles / (players + 1)), 1);
  handSize = given.hand_size ?? handSize;
  const boneyard = left(handSize);
  check(handSize > 0 && boneyard >= 0, `${players} players need a hand_size that the set can supply`);
  const namedEnds = usual.trains ? players + 1 : usual.fives ? 4 : 0;
  const actions = (namedEnds + Number(!usual.trains)) * suits ** 2 + 2;
  const derived = { players, hand_size: handSize, suits, tiles, boneyard, namedEnds, actions };
  if (given.variant === "muggins") given.variant = "all_fives";
  return { variant: "cross", hub: suits - 1, ...usual, ...given, ...derived };
}

// Tiles and moves.

const tileId = (/** @type {number} */ one, /** @type {number} */ other) =>
  (Math.max(one, other) * (Math.max(one, other) + 1)) / 2 + Math.min(one, other);

/** The high and low half of each tile, by its id. */
const HALVES = range(19).flatMap((high) => range(high + 1).map((low) => [high, low]));

const tileName = (/** @type {number} */ tile) => HALVES[tile].join("-");
const isDouble = (/** @type {number} */ tile) => HALVES[tile][0] === HALVES[tile][1];

/** A move as plain text, such as "draw 5,1" for `["draw", [5, 1]]`. @param {unknown} move */
function spell(move) {
  const text = Array.isArray(move) && move[0] === "draw" ? move.join(" ") : String(move);
  return text.trim().toLowerCase();
}

/** @type {(rules: FullRules, written: unknown) => { halves: number[], tile: number, end?: string }} */
function readTile(rules, written) {
  const [, one, other, end] = /^[[(]? *(\d+) *[-|:/, ] *(\d+) *[\])]? *(?:@ *(\d|m))?$/.exec(spell(written)) ?? [];
  check(one, `${quote(written)} is not a tile; write one like "6-3" or [6, 3]`);
  check(Math.max(+one, +other) <= rules.max_pip, `${quote(written)} is not in the double-${rules.max_pip} set`);
  return { halves: [+one, +other], tile: tileId(+one, +other), end };
}

// A seat's view.

const newEnd = (/** @type {number} */ suit) => ({
  suit,
  marked: false, // a train open to all
  owed: false,
  crosswise: false, // a double, in All Fives
  bare: false, // a spinner's tip with nothing on it
  spinnerSide: false,
  locked: false, // waiting for its own double
});

/** What everyone knows of a seat. Its tiles fill slots, oldest first; each count says how many slots lack something. */
class Seat {
  /** @param {FullRules} rules */
  constructor(rules) {
    this.size = rules.hand_size;
    this.points = 0;
    this.inFirstTurn = rules.first_turn === "chain";
    this.leftOpen = zeros(rules.suits);
    this.passedOver = zeros(rules.suits);
    this.lacksSuit = zeros(rules.suits);
    this.lacksDouble = zeros(rules.suits);
    this.lacksHeavier = 0;
    /** @type {number[]} The mixed tiles that would have opened the hand, had they been dealt. */
    this.heavier = [];
  }

  /** @param {number} tile */
  oldestSlot(tile) {
    const [high, low] = HALVES[tile];
    if (high === low) return this.lacksDouble[high];
    return Math.max(this.lacksSuit[high], this.lacksSuit[low], this.heavier.includes(tile) ? this.lacksHeavier : 0);
  }

  /** @type {(suits: number[], doubles: number[]) => void} */
  ruleOut(suits, doubles) {
    for (const suit of suits) this.lacksSuit[suit] = this.size;
    for (const suit of doubles) this.lacksDouble[suit] = this.size;
  }

  /** @param {number} tile */
  lay(tile) {
    const slot = this.oldestSlot(tile);
    const shifted = (/** @type {number} */ count) => (count > slot ? count - 1 : count);
    this.lacksSuit = this.lacksSuit.map(shifted);
    this.lacksDouble = this.lacksDouble.map(shifted);
    this.lacksHeavier = shifted(this.lacksHeavier);
    this.size--;
  }

  /** The chance of holding each tile, if the slots are filled oldest first. @param {boolean[]} unseen by tile */
  chances(unseen) {
    const oldest = unseen.map((hidden, tile) => (hidden ? this.oldestSlot(tile) : this.size));
    const bySlot = zeros(this.size + 1);
    for (let slot = this.size - 1, escapes = 1; slot >= 0; slot--) {
      const choices = oldest.filter((first) => first <= slot).length - slot;
      check(choices > 0, "no deal allows these moves: too few unseen tiles fit what a hand is known to lack");
      escapes *= 1 - 1 / choices;
      bySlot[slot] = 1 - escapes;
    }
    return oldest.map((slot) => bySlot[slot]);
  }
}

/** @typedef {{ name: string, action: number, halves?: number[], end?: number }} Option A legal move. */

export class View {
  #rules;
  #seats;
  #totals;
  #handNumber;
  #opening;
  #boneyard;
  #hub = -1;
  #owingDoubles = 0;
  #drew = false;
  #chaining = false;
  /** @type {Set<number>} */
  #hand = new Set();
  /** @type {Set<number>} */
  #table = new Set();
  /** @type {ReturnType<typeof newEnd>[]} */
  #ends = [];
  /** @type {number[]} A token for each move. */
  #history = [];

  /** @param {Position} position */
  constructor(position) {
    const rules = (this.#rules = readRules(position));
    const { hand, moves, totals, hand_number: handNumber, turn } = position;
    this.seat = wholeNumber("seat", position.seat ?? 0, rules.players - 1);
    this.turn = wholeNumber("leader", position.leader ?? 0, rules.players - 1);
    this.#seats = range(rules.players).map(() => new Seat(rules));
    this.#boneyard = rules.boneyard;

    check(rules.match || (totals ?? handNumber ?? null) === null, "totals and hand_number need match: true");
    check(!totals || (Array.isArray(totals) && totals.length === rules.players), "totals needs a number for each seat");
    this.#totals = (totals || zeros(rules.players)).map((total) => wholeNumber("a total", total, 1e8));
    this.#handNumber = wholeNumber("hand_number", handNumber ?? 0, rules.penalties ? rules.max_pip : 1e8);
    const firstOnly = rules.opening_hands === "first" || rules.next_leader === "winner";
    this.#opening = (this.#handNumber && firstOnly ? VARIANTS[rules.variant] : rules).opening;
    if (this.#opening === "hub") this.#hub = rules.hub - (rules.penalties ? this.#handNumber : 0);
    if (rules.trains) {
      this.#table.add(tileId(this.#hub, this.#hub));
      this.#addEnds(this.#hub, rules.namedEnds);
    }

    check(Array.isArray(hand) && hand.length === rules.hand_size, `hand must list the ${rules.hand_size} tiles dealt`);
    for (const tile of hand) this.#take(tile);
    const told = moves ?? [];
    check(Array.isArray(told), "moves must be a list");
    for (const [index, move] of told.entries()) {
      // Laying on one's own train closes it to the others, so the next tile there can only be the same seat's.
      const goesOn = index + 1 < told.length ? spell(told[index + 1]).endsWith(`@${this.turn}`) : turn === this.turn;
      try {
        this.#follow(move, goesOn);
      } catch (cause) {
        throw new Error(`move ${index + 1} (${quote(move)}): ${/** @type {Error} */ (cause).message}`, { cause });
      }
    }
    check((turn ?? this.turn) === this.turn, `after these moves it is the turn of seat ${this.turn}`);
  }

  get hand() {
    return [...this.#hand].sort((one, other) => other - one).map(tileName);
  }

  get ends() {
    return this.#ends.map((end) => end.suit);
  }

  legalMoves() {
    return this.#ownOptions().map((option) => option.name);
  }

  actionMask() {
    const mask = new Int8Array(this.#rules.actions);
    for (const { action } of this.#ownOptions()) mask[action] = 1;
    return mask;
  }

  observation(encoding = "belief", withScore = this.#rules.match) {
    check(["basic", "belief", "history"].includes(encoding), `a view has no ${quote(encoding)} observation`);
    const [rules, ends] = [this.#rules, this.#ends];
    const { players, suits, tiles } = rules;
    const order = range(players).map((place) => (this.seat + place) % players);
    const seats = order.map((seat) => this.#seats[seat]);
    const named = (rules.trains ? [...order, players] : range(rules.namedEnds)).map((end) => ends[end] ?? newEnd(-1));
    const count = (/** @type {typeof ends} */ some) => range(suits).map((n) => some.filter((e) => e.suit === n).length);
    const only = (/** @type {unknown} */ applies, /** @type {(number | boolean)[]} */ values) =>
      applies ? values : [];

    const fields = [
      range(tiles).map((tile) => this.#hand.has(tile)),
      range(tiles).map((tile) => this.#table.has(tile)),
      count(ends),
      count(ends.filter((end) => end.owed)).map((owed) => owed / 4),
      range(suits).map((suit) => suit === this.#hub),
      only(rules.unlock, count(ends.filter((end) => end.locked)).map(Boolean)),
      only(rules.owing_doubles === 1, [this.#owingDoubles]),
      named.flatMap((end) => count([end])),
      named.flatMap((end) => [end.marked, end.owed, end.crosswise, end.bare, end.spinnerSide]),
      seats.flatMap((seat) => seat.leftOpen.map((times) => times / 4)),
      seats.flatMap((seat) => seat.passedOver.map((times) => times / 4)),
      seats.map((seat) => seat.size / rules.hand_size),
      order.map((seat) => seat === this.turn),
      [this.#drawable() / tiles, ends.length > 0, this.#drew],
      rules.fives ? seats.map((seat) => seat.points / 50) : [],
      withScore ? order.map((seat) => this.#totals[seat] / (rules.penalties ? 100 : rules.target)) : [],
      only(withScore && rules.penalties, [this.#handNumber / rules.max_pip]),
      only(rules.first_turn === "chain", [...seats.map((seat) => seat.inFirstTurn), this.#chaining]),
    ];
    if (encoding !== "basic") {
      const unseen = range(tiles).map((tile) => !this.#hand.has(tile) && !this.#table.has(tile));
      fields.push(
        seats.slice(1).flatMap((seat) => seat.chances(unseen)),
        seats.flatMap((seat) => seat.lacksSuit.map((slots) => slots / seat.size)),
        seats.flatMap((seat) => seat.lacksDouble.map((slots) => slots / seat.size)),
      );
    }
    if (encoding === "history") {
      const draws = rules.draw === "none" ? 0 : rules.boneyard;
      const mostMoves = tiles + 2 * draws + (tiles + 1) * (players * (rules.trains ? 2 : 1) - 1);
      fields.push(range(mostMoves).map((index) => this.#history[index] ?? 0));
    }
    return Float32Array.from(fields.flat(), Number);
  }

  // What may be played.

  #drawable() {
    return this.#rules.draw === "none" ? 0 : Math.max(this.#boneyard - this.#rules.reserve, 0);
  }

  #owing() {
    return this.#ends.some((end) => end.owed);
  }

  /** The indexes of the ends where the mover may lay. */
  #openEnds() {
    const [{ trains, players }, owing] = [this.#rules, this.#owing()];
    return range(this.#ends.length).filter((index) => {
      if (owing) return this.#ends[index].owed;
      return !trains || index === this.turn || (!this.#chaining && (index === players || this.#ends[index].marked));
    });
  }

  /** Whether a tile other than its double fits an open end. @param {number} index */
  #takesMixed(index) {
    const allWait = this.#rules.unlock === "all" && !this.#owing() && this.#ends.some((end) => end.locked);
    return !allWait && !this.#ends[index].locked;
  }

  /** A tile's claim to open the hand, or 0 if it has none. A player must lay one of their best. @param {number} tile */
  #rank(tile) {
    const [high, low] = HALVES[tile];
    if (this.#opening === "any_tile") return 1;
    if (this.#opening === "any_double") return Number(high === low);
    if (high !== low) return this.#opening === "highest_tile" ? 20 * (high + low) + high : 0;
    if (high === this.#hub) return 2000;
    return this.#opening === "hub" && this.#rules.draw !== "none" ? 0 : 1000 + high;
  }

  /** The mover's legal moves if it holds these tiles, in order of action id. @param {number[]} tiles */
  #options(tiles) {
    const { suits, trains, players, namedEnds, actions, draw } = this.#rules;
    /** @type {Map<number, Option>} */
    const options = new Map();
    /** @type {(halves: number[], plane: number, suffix: string, end?: number) => void} */
    const offer = (halves, plane, suffix, end) => {
      const action = (plane * suits + halves[0]) * suits + halves[1];
      // A double that an arm is waiting for can go nowhere else.
      if (options.has(action) && !this.#ends[end ?? 0].locked) return;
      options.set(action, { name: halves.join("-") + suffix, action, halves, end });
    };
    if (!this.#ends.length) {
      const best = Math.max(1, ...tiles.map((tile) => this.#rank(tile)));
      for (const tile of tiles) if (this.#rank(tile) === best) offer(HALVES[tile], 0, "");
    }
    for (const end of this.#openEnds()) {
      const { suit } = this.#ends[end];
      const mexican = trains && end === players;
      const plane = !namedEnds ? 0 : !trains ? end + 1 : mexican ? end : (end - this.turn + players) % players;
      for (const tile of tiles) {
        const [high, low] = HALVES[tile];
        if ((high === suit || low === suit) && (high === low || this.#takesMixed(end))) {
          offer([suit, high + low - suit], plane, namedEnds ? `@${mexican ? "m" : end}` : "", end);
        }
      }
    }
    if (options.size) return [...options.values()].sort((one, other) => one.action - other.action);
    const keepsDrawing = draw === "until" && (this.#ends.length > 0 || this.#opening !== "hub");
    const draws = this.#drawable() > 0 && (keepsDrawing || !this.#drew);
    return [draws ? { name: "draw", action: actions - 2 } : { name: "pass", action: actions - 1 }];
  }

  #ownOptions() {
    return this.turn === this.seat ? this.#options([...this.#hand]) : [];
  }

  /** The legal move that a told one stands for. Another seat is taken to hold the tile that it lays. */
  #read(/** @type {Move} */ move) {
    const own = this.turn === this.seat;
    const word = /^draw|^pass$/.exec(spell(move))?.[0];
    const laid = word ? undefined : readTile(this.#rules, move);
    if (laid && !own) {
      const seen = this.#hand.has(laid.tile) || this.#table.has(laid.tile);
      const mover = this.#seats[this.turn];
      check(!seen && mover.oldestSlot(laid.tile) < mover.size, `seat ${this.turn} cannot hold ${tileName(laid.tile)}`);
    }
    check(!laid || laid.end || this.#rules.first_turn !== "chain", 'it must name its train, like "6-3@0"');
    const options = own ? this.#ownOptions() : this.#options(laid ? [laid.tile] : []);
    const names = (/** @type {Option[]} */ some) => some.map((option) => option.name).join(" or ");
    for (const spelling of laid ? [laid.halves.join("-"), laid.halves.toReversed().join("-")] : [word]) {
      const readings = options.filter(({ name }) =>
        laid?.end ? name === `${spelling}@${laid.end}` : name.split("@")[0] === spelling,
      );
      check(readings.length < 2, `it could mean ${names(readings)}`);
      if (readings.length) return readings[0];
    }
    throw new Error(`it is not legal for seat ${this.turn}` + (own ? `, which may play ${names(options)}` : ""));
  }

  // What a move does.

  /** Add a tile to the seat's own hand. @param {unknown} written */
  #take(written) {
    const { tile } = readTile(this.#rules, written);
    check(!this.#hand.has(tile) && !this.#table.has(tile), `${tileName(tile)} is already in play`);
    this.#hand.add(tile);
    return tile;
  }

  /** @type {(move: Move, chainGoesOn: boolean) => void} */
  #follow(move, chainGoesOn) {
    const [rules, mover, own] = [this.#rules, this.#seats[this.turn], this.turn === this.seat];
    const { name, action, halves, end } = this.#read(move);
    this.#note(halves);
    let token = action;
    this.#drew = name === "draw";
    if (this.#drew) {
      const drawn = spell(move).replace(/^draw *[:=]? */, "");
      check(own === (drawn !== ""), `seat ${this.seat}'s own draws name their tile, like "draw 5-1", and no others do`);
      if (own) token = rules.actions + this.#take(drawn);
      mover.size++;
      this.#boneyard--;
    } else if (halves) {
      this.#lay(halves, end);
    } else if (rules.trains) {
      this.#ends[this.turn].marked = true;
    }
    const place = (this.turn - this.seat + rules.players) % rules.players;
    this.#history.push(1 + place * (rules.actions + rules.tiles) + token);
    check(mover.size > 0, "it ends the hand");

    const link = halves && mover.inFirstTurn && end === this.turn && !this.#owing() ? [halves[1]] : [];
    const holds = (/** @type {number} */ suit) => [...this.#hand].some((tile) => HALVES[tile].includes(suit));
    this.#chaining = link.some((suit) => (own ? holds(suit) : chainGoesOn));
    if (this.#drew || this.#chaining || (rules.trains && halves && this.#owing())) return;
    mover.ruleOut(link, link); // a chain stops only where nothing fits
    mover.inFirstTurn = false;
    this.turn = (this.turn + 1) % rules.players;
  }

  /** Just before a move, note what it shows of the hands. @param {number[]} [halves] of the tile, if one is laid */
  #note(halves) {
    const [rules, mover, open] = [this.#rules, this.#seats[this.turn], this.#openEnds()];
    const suitsOf = (/** @type {number[]} */ ends) => [...new Set(ends.map((end) => this.#ends[end].suit))];
    /** The tiles that would have opened the hand instead of this move. */
    const better = () => {
      const rank = halves ? this.#rank(tileId(halves[0], halves[1])) : 0;
      return range(rules.tiles).filter((tile) => this.#rank(tile) > rank);
    };
    const doublesIn = (/** @type {number[]} */ tiles) => tiles.filter(isDouble).map((tile) => HALVES[tile][0]);
    if (!this.#history.length && !rules.trains && !this.#opening.startsWith("any")) {
      const undealt = better();
      const held = undealt.some((tile) => this.#hand.has(tile));
      check(!held, `seat ${this.seat} holds a tile that would open the hand; leader is the seat that moved first`);
      for (const seat of this.#seats) {
        seat.ruleOut([], doublesIn(undealt));
        [seat.heavier, seat.lacksHeavier] = [undealt, seat.size];
      }
    }
    if (halves) {
      for (const suit of suitsOf(open)) if (suit !== halves[0]) mover.passedOver[suit]++;
      mover.leftOpen[halves[1]]++;
    } else if (this.#ends.length) {
      mover.ruleOut(suitsOf(open.filter((end) => this.#takesMixed(end))), suitsOf(open));
    } else {
      check(this.#opening !== "any_tile", "any tile may open the hand");
      mover.ruleOut([], doublesIn(better()));
    }
  }

  /** @type {(suit: number, count: number) => ReturnType<typeof newEnd>[]} */
  #addEnds(suit, count) {
    const added = range(count).map(() => newEnd(suit));
    this.#ends.push(...added);
    return added;
  }

  /** @type {(halves: number[], index?: number) => void} */
  #lay([against, leaving], index) {
    const [rules, mover, tile] = [this.#rules, this.#seats[this.turn], tileId(against, leaving)];
    if (rules.fives) {
      let count = index === undefined || against === leaving ? against + leaving : leaving;
      for (const [other, end] of this.#ends.entries()) {
        if (other !== index && !end.bare) count += end.suit * (end.crosswise ? 2 : 1);
      }
      if (count % 5 === 0) mover.points += count;
    }
    mover.lay(tile);
    this.#hand.delete(tile);
    this.#table.add(tile);
    if (index === undefined) this.#open(against, leaving);
    else this.#extend(index, leaving, against === leaving);
    if (rules.dead_double === "release" && range(rules.suits).every((suit) => this.#table.has(tileId(against, suit)))) {
      for (const end of this.#ends) end.owed = false;
    }
  }

  /** @type {(high: number, low: number) => void} */
  #open(high, low) {
    const { hub_sides: sides, fives, spinner } = this.#rules;
    const ends = sides ? this.#addEnds(high, sides) : [...this.#addEnds(high, 1), ...this.#addEnds(low, 1)];
    const [crosswise, spinnerSide] = [fives && high === low, spinner && high === low];
    for (const end of ends) Object.assign(end, { owed: sides > 0, crosswise, spinnerSide });
    if (sides || spinnerSide) this.#hub = high;
  }

  /** @type {(index: number, suit: number, double: boolean) => void} */
  #extend(index, suit, double) {
    const [rules, before] = [this.#rules, this.#ends[index]];
    const end = (this.#ends[index] = {
      ...newEnd(suit),
      marked: before.marked && index !== this.turn,
      locked: rules.unlock !== "" && before.owed,
      crosswise: rules.fives && double,
    });
    if (before.spinnerSide && !this.#ends.some((other) => other.spinnerSide)) {
      for (const tip of this.#addEnds(this.#hub, 2)) tip.bare = true;
    } else if (rules.spinner && double && this.#hub < 0) {
      this.#hub = suit;
      end.spinnerSide = true;
    }
    if (double && this.#owingDoubles < rules.owing_doubles) {
      this.#owingDoubles++;
      for (const side of [end, ...this.#addEnds(suit, rules.double_sides - 1)]) side.owed = true;
    }
  }
}

// The agent.

/** The fields of a protocol buffer that have a length, as pairs of field number and bytes. @param {Uint8Array} bytes */
function protobufFields(bytes) {
  let at = 0;
  const varint = () => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      value += (bytes[at] % 128) * scale;
      if (!(bytes[at++] >= 128)) return value;
    }
  };
  /** @type {[number, Uint8Array][]} */
  const fields = [];
  while (at < bytes.length) {
    const [key, size] = [varint(), varint()];
    check([0, 2].includes(key % 8) && (key % 8 === 0 || at + size <= bytes.length), "it is damaged, or is not ONNX");
    if (key % 8 === 2) fields.push([Math.floor(key / 8), bytes.subarray(at, (at += size))]);
  }
  return fields;
}

/** An ONNX model's `metadata_props`, which onnxruntime-web does not expose. @param {Uint8Array} model */
function readMetadata(model) {
  const entries = protobufFields(model).filter(([field]) => field === 14);
  const texts = entries.map(([, entry]) => protobufFields(entry).map(([, text]) => new TextDecoder().decode(text)));
  return /** @type {Record<string, string>} */ (Object.fromEntries(texts));
}

export class Opponent {
  #session;
  #encoding;

  /** @param {Uint8Array | ArrayBuffer} bytes */
  static async load(bytes) {
    check(bytes?.byteLength >= 0, "Opponent.load takes the bytes of a file, as a Uint8Array or an ArrayBuffer");
    const model = new Uint8Array(bytes);
    try {
      const { format, format_version, encoding, encoding_version, rules } = readMetadata(model);
      check(format === "cross-dominoes-agent", "its metadata does not name the format cross-dominoes-agent");
      check(format_version === "1" && encoding_version === "1", "it is from a later release; upgrade this package");
      check(encoding !== "full", "its encoding shows every hand");
      readRules(JSON.parse(rules));
      ort.env.wasm.numThreads ??= 1; // more only slow a small network down
      return new Opponent(await ort.InferenceSession.create(model), JSON.parse(rules), encoding);
    } catch (cause) {
      throw new Error(`the file cannot be used as an agent: ${/** @type {Error} */ (cause).message}`, { cause });
    }
  }

  /**
   * @param {ort.InferenceSession} session
   * @param {Rules} rules
   * @param {string} encoding
   */
  constructor(session, rules, encoding) {
    this.#session = session;
    this.#encoding = encoding;
    this.rules = Object.freeze(rules);
  }

  /** @param {Position} position */
  async move(position) {
    const [own, asked] = [readRules(this.rules), readRules(position)];
    // An agent for single hands also plays the hands of a match, without seeing the score.
    const ignored = own.match ? [] : ["match", "target", "next_leader", "opening_hands", "match_ends"];
    for (const name of RULE_NAMES.filter((rule) => !ignored.includes(rule))) {
      const problem = `the position has ${name}=${asked[name]}, and this agent plays ${JSON.stringify(this.rules)}`;
      check(own[name] === asked[name], problem);
    }
    const view = new View(position);
    check(view.turn === view.seat, `it is the turn of seat ${view.turn}, not of seat ${view.seat}`);
    const [moves, mask] = [view.legalMoves(), view.actionMask()];
    if (moves.length === 1) return moves[0];
    const observation = view.observation(this.#encoding, own.match);
    const inputs = {
      observation: new ort.Tensor(observation, [1, observation.length]),
      action_mask: new ort.Tensor(mask, [1, mask.length]),
    };
    const logits = /** @type {Float32Array} */ ((await this.#session.run(inputs, ["logits"])).logits.data);
    const scores = logits.filter((_, action) => mask[action]);
    check(scores.every(Number.isFinite), "the agent is damaged: it scores a legal move as NaN or infinite");
    return moves[scores.indexOf(Math.max(...scores))];
  }

  release() {
    return this.#session.release();
  }
}
