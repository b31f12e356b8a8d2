/** `"6-3"` or `[6, 3]`. */
export type Tile = string | readonly number[];

/** A tile with the half that touches the table first, `"6-3@1"`, `"pass"`, `"draw"`, or your own `"draw 5-1"`. */
export type Move = Tile | readonly ["draw", Tile];

/** A game and its house rules. The default is Cross for two players. */
export interface Rules {
  /** A game such as `"block"`, or a named table such as `"dominican"`, whose rules the other keys may change. */
  variant?: string;
  players?: number;
  max_pip?: number;
  hand_size?: number;
  draw?: "until" | "one" | "none";
  reserve?: number;
  opening?: "highest_double" | "highest_tile";
  hub?: number;
  teams?: boolean;
  unlock?: "each" | "all";
  dead_double?: "release" | "block";
  blank_penalty?: number;
  spinner?: boolean;
  hub_sides?: number;
  first_turn?: "one" | "chain";
  after_double?: "cover" | "anywhere";
  winner_scores?: "difference" | "total" | "all" | "one";
  out_on_double?: number;
  out_on_blank?: number;
  out_on_both_ends?: number;
  out_on_both_with_double?: number;
  pass_bonus?: number;
  first_pass_bonus?: number;
  team_block?: "sum" | "lightest_hand" | "blocker_and_next";
  tied_block?: "tie" | "opener" | "blocker" | "against_blocker";
  match?: boolean;
  target?: number;
  next_leader?: "rotate" | "winner" | "hand_winner";
  opening_hands?: "all" | "first";
  match_ends?: "after_hand" | "at_once" | "exact";
  match_resets?: boolean;
  count?: "fives" | "fives_and_threes";
  bonus?: "nearest" | "down" | "one";
}

/** From 0 to 2^64 - 1. JavaScript rounds a number past 2^53, so one that large must be a BigInt or text. */
export type Seed = number | bigint | string;

export interface Options extends Rules {
  /** It deals as it does in Python. Without one, the deals are random. */
  seed?: Seed;
}

/** All that one seat knows of a hand. */
export interface Position extends Rules {
  /** The seat's tiles as they were dealt. */
  hand: readonly Tile[];
  /** Every move of this hand. The seat's own draws name their tile, and the others' do not. */
  moves?: readonly Move[];
  /** Whose position it is. The default is 0. */
  seat?: number;
  /** The seat that moved first. The default is 0. */
  leader?: number;
  /** In a match, each seat's points before this hand. */
  totals?: readonly number[];
  /** In a match, which hand this is, counted from 0. */
  hand_number?: number;
  /** The seat to move. The moves settle it, unless another seat's chain may still be running. */
  turn?: number;
  /** Once the hand is over, every seat's tiles: those dealt, then those drawn. Only Python reads such a position. */
  revealed?: readonly (readonly Tile[])[];
}

/** A hand or match as JSON data, which Python's `load_record` also opens. It shows every hidden tile. */
export interface GameRecord {
  format: "cross-dominoes-record";
  version: number;
  rules: Rules;
  hands: { deal: { hands: Tile[][]; boneyard: Tile[]; leader?: number }; moves: Tile[] }[];
  /** In a match, the seed of the deals to come. */
  next_seed?: string;
  /** For one hand of a match that can be won in mid-hand, where the match stood before it. */
  standing?: { hand_number: number; totals: number[] };
}

/** One move of a hand. */
export interface Turn {
  seat: number;
  move: string;
  /** The index in `ends` at which the tile was laid; `null` for the first tile, a draw or a pass. */
  end: number | null;
}

/** One hand, hidden tiles included. Give an opponent `game.position()`, never the game. */
export class Game {
  /** Throws, with the reason, if the rules do not go together. */
  constructor(options?: Options);
  /** `variant`, `players` and the house rules in force. */
  readonly rules: Readonly<Rules>;
  /** The seat to move or, once the hand is over, the seat that moved last. */
  readonly turn: number;
  readonly over: boolean;
  /** Whether it ended because nobody could lay or draw a tile. */
  readonly blocked: boolean;
  /** None while it goes on, and several for partners or a tie. */
  readonly winners: number[];
  /** Each seat's points in this hand so far. */
  readonly points: number[];
  /** Each seat's tiles, highest first. */
  readonly hands: string[][];
  /** How many tiles are neither dealt nor drawn, any reserve included. */
  readonly boneyardSize: number;
  /** The number that each open end shows. Where moves name their end, `@n` is the one at index `n`. */
  readonly ends: number[];
  /** The tiles laid, in order and written high-low. A hub that was set aside comes first. */
  readonly table: string[];
  /** Every move of this hand, in order. */
  readonly history: Turn[];
  /** The mover's moves, in order of action id. */
  legalMoves(): string[];
  /** Lay a tile, `"draw"` or `"pass"`. An illegal move throws, and changes nothing. */
  play(move: Tile): void;
  /** Take back the last move, whoever made it. Throws if there is none. */
  undo(): void;
  /** An independent game in the same position. */
  copy(): Game;
  /** All that a seat knows, and nothing else. The default is the seat to move. */
  position(seat?: number): Position;
  /** A hand of a match is recorded as a hand on its own, unless the totals can change how it goes. */
  record(): GameRecord;
  /** Its record, so that `JSON.stringify(game)` saves it. */
  toJSON(): GameRecord;
}

/** Played like a `Game`. When a hand ends, the next is dealt, until the match is over. */
export class Match {
  constructor(options?: Options);
  readonly rules: Readonly<Rules>;
  /** The hand being played or, once the match is over, the last one. */
  readonly game: Game;
  /** Every hand so far, the present one last. */
  readonly games: Game[];
  readonly turn: number;
  readonly over: boolean;
  /** Each seat's points from the finished hands. */
  readonly totals: number[];
  /** The seats that won the match; none while it goes on. */
  readonly winners: number[];
  legalMoves(): string[];
  play(move: Tile): void;
  /** At the start of a hand, it takes back the deal and the last move of the hand before. */
  undo(): void;
  /** With the same deals to come. */
  copy(): Match;
  position(seat?: number): Position;
  /** It includes the seed of the deals to come. */
  record(): GameRecord;
  toJSON(): GameRecord;
}

/** The hand or match of a record, at its last position. Throws at the first deal or move that is wrong. */
export function loadRecord(record: GameRecord): Game | Match;

export interface MoveOptions {
  /** With 0, the default, it plays its best move; with 1 it samples from its policy; with more it plays worse. */
  temperature?: number;
  /** The same seed and position give the same move. One seed serves a whole game. */
  seed?: Seed;
}

export interface Advice {
  /** Each legal move, best first, with how likely the agent is to choose it at temperature 1. */
  moves: { move: string; probability: number }[];
  /**
   * The agent's estimate of the seat's chance of winning: the match if it was exported for one, or else the hand.
   * It is `null` if the file holds no such estimate.
   */
  chance: number | null;
}

/** An agent that `cross-dominoes export` wrote. */
export class Opponent {
  private constructor();
  /** Rejects a file that is no exported agent, or is from a later release than this module knows. */
  static load(bytes: Uint8Array | ArrayBuffer): Promise<Opponent>;
  /** The rules that it plays, ready to be spread into a position. */
  readonly rules: Readonly<Rules>;
  /** Its move, such as `"6-3"`. Rejects a position that is wrong, under other rules, or not its turn. */
  move(position: Position, options?: MoveOptions): Promise<string>;
  /** What it thinks of a position of the seat to move. */
  advise(position: Position): Promise<Advice>;
  /** Free the model's memory, once the calls in progress are done. Later calls are rejected. */
  release(): Promise<void>;
}

/** A position with its moves played out. It cannot tell that a hand is blocked, which depends on hidden tiles. */
export class View {
  /** Throws at the first move that the seat can see is wrong, with its number and the reason. */
  constructor(position: Position);
  readonly seat: number;
  /** The seat to move. */
  readonly turn: number;
  /** The seat's tiles now, highest first. */
  readonly hand: string[];
  /** The number that each open end shows. */
  readonly ends: number[];
  /** The seat's moves, in order of action id; none off its turn. */
  legalMoves(): string[];
  /** 1 for each legal action id. */
  actionMask(): Int8Array;
  /** What an agent is given. In a match, `withScore: false` lays it out as for a single hand. */
  observation(encoding?: "basic" | "belief" | "events" | "history", withScore?: boolean): Float32Array;
}
