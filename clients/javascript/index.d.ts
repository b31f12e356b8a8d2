/** `"6-3"` or `[6, 3]`. */
export type Tile = string | readonly number[];

/** A tile with the half that touches the table first, `"6-3@1"`, `"pass"`, `"draw"`, or your own `"draw 5-1"`. */
export type Move = Tile | readonly ["draw", Tile];

/** A game and its house rules. The default is Cross for two players. */
export interface Rules {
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
  winner_scores?: "difference" | "total" | "all";
  team_block?: "sum" | "lightest_hand";
  match?: boolean;
  target?: number;
  next_leader?: "rotate" | "winner";
  opening_hands?: "all" | "first";
  match_ends?: "after_hand" | "at_once";
  bonus?: "nearest" | "down";
}

/** All that one seat knows of a hand in play. */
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
}

/** An agent that `cross-dominoes export` wrote. */
export class Opponent {
  private constructor();
  /** Rejects a file that is no exported agent, or is from a later release than this module knows. */
  static load(bytes: Uint8Array | ArrayBuffer): Promise<Opponent>;
  /** The rules that it plays, ready to be spread into a position. */
  readonly rules: Readonly<Rules>;
  /** Its best move, such as `"6-3"`. Rejects a position that is wrong, under other rules, or not its turn. */
  move(position: Position): Promise<string>;
  /** Free the memory that the model holds. */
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
  observation(encoding?: "basic" | "belief" | "history", withScore?: boolean): Float32Array;
}
