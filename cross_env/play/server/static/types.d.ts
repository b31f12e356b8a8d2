// What the server sends: see page_data.py, company.py and catalogue.py.

type Point = [number, number];
type Halves = [number, number];
type Box = [left: number, top: number, right: number, bottom: number];
type Wishes = { variant: string; match?: boolean; teams?: boolean; [houseRule: string]: unknown };
type Rules = Wishes & { players: number };

interface Drawing {
  tiles: { halves: Halves; at: Point; angle: number; seat: number | null; thread?: number }[];
  station: Box | null;
  bounds: Box;
  pipColours: string[];
}

interface Catalogue {
  games: { variant: string; title: string; sample: Drawing }[];
  tables: { variant: string; title: string; match: boolean }[];
  pips: { places: Point[]; radius: number }[];
  seatColours: string[];
  mostPlayers: number;
  longestName: number;
}

interface Guide {
  sections: [heading: string, text: string][];
  houseRules: [title: string, value: string][];
}

interface Field {
  name: string;
  title: string;
  about: string;
  group: "match" | "house" | "bonus";
  default: string;
  options: [value: unknown, label: string][] | null;
  range: [number, number] | null;
  /** Why it cannot be set along with the other choices, if it cannot. */
  barred: string;
}

interface Opponent {
  title: string;
  label: string;
  about: string;
  baseline: boolean;
  plays: boolean;
  rules: Rules | null;
}

interface Setup {
  title: string;
  /** Whether each may play alone, and whether in teams. */
  seating: { alone: boolean; teams: boolean };
  rules: Rules;
  wishes: Wishes;
  notes: string[];
  about: string;
  guide: Guide;
  fields: Field[];
  opponents: Opponent[];
}

interface Ticket {
  table: string;
  token: string | null;
  title: string;
  goal: string;
  about: string;
  company: string;
  /** Whether the link that was opened no longer works. */
  spent?: boolean;
}

interface End {
  suit: number;
  owed: boolean;
  locked: boolean;
  marked: boolean;
  closed: boolean;
  at: Point;
  letter: string;
  about: string;
  /** In All Fives, how many halves count. */
  counts: number | null;
}

interface Turn {
  seat: number;
  move: string;
  drawn: string | null;
  /** Made by an earlier holder of the seat. */
  inherited: boolean;
  text: string;
}

interface Result {
  outcome: string;
  explanation: string[];
  winners: number[];
  pips: number[];
  points: number[];
}

interface Position extends Omit<Drawing, "pipColours"> {
  ends: End[];
  platforms: Point[];
  count: { working: string; total: number; points: number } | null;
  seats: { hand: Halves[] | null; size: number; total: number }[];
  /** Who holds each seat or, once the hand is over, who finished it. */
  players: string[];
  scored: boolean;
  turn: number;
  boneyard: number;
  demand: string;
  result: Result | null;
}

interface HandSoFar {
  rules: Rules;
  guide: Guide;
  heading: string;
  goal: string;
  handNumber: number;
  viewer: number | null;
  names: string[];
  /** The name of each team or lone player, by its first seat. */
  sides: string[];
  takeovers: string[];
  pipColours: string[];
  log: Turn[];
  sheet: { points: number[]; winners: number[] }[];
  /** After the last of those hands. */
  totals: number[] | null;
  /** How many of the first hands no longer count, since the totals went back to 0. */
  wiped: number;
}

interface Review extends HandSoFar {
  handCount: number;
  positions: Position[];
}

/** What playing and reviewing both show. */
interface Shown extends HandSoFar, Position {
  absent?: number[];
  away?: number[];
}

interface Move {
  move: string;
  tile: Halves | null;
  ends: number[];
  place: string;
  effect: string;
}

interface RuledOut {
  holders: string;
  suits: number[];
  doubles: number[];
}

interface Company {
  version: number;
  viewer: number;
  names: string[];
  people: number[];
  absent: number[];
  away: number[];
  ready: number[];
  finished: boolean;
  rematch: { button: string; mayDecline: boolean; news: string[] } | null;
  substitutes: Opponent[];
  vacancies: { seat: number; text: string }[];
  hosting: boolean;
  invitations: Record<number, string>;
}

interface Summary extends Company {
  heading: string;
  standing: string;
}

interface SeatState extends Omit<Shown, keyof Company>, Company {
  stamp: string;
  /** What a hint's chances are of winning. */
  prize: string;
  moves: Move[];
  unfit: Record<string, string>;
  ruledOut: { seat: number; groups: RuledOut[] }[];
}

interface Hint {
  chances: { move: string; chance: number; error: number }[];
  method: string;
}

// The page's own.

interface SavedSeat {
  table: string;
  token: string;
  title: string;
  began?: number;
}

type Child = Node | string | number | false | null | undefined | Child[];
type ElementOf<Kind> = Kind extends `${infer Tag}.${string}`
  ? ElementOf<Tag>
  : HTMLElementTagNameMap[Kind & keyof HTMLElementTagNameMap];
