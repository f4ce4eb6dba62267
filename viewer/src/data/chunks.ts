// The documents that src/view packs into the page, and how to get them out.
import { decompress } from 'fzstd';

/** Stands for no row, in a column of row numbers. */
export const NONE = -1;

export type Columns<Row> = { [Key in keyof Row]: Row[Key][] };

export function rowsOf<Row>(columns: Columns<Row>, ...keys: [keyof Row, ...(keyof Row)[]]): Row[] {
  return columns[keys[0]].map((_, index) => {
    const row: Partial<Row> = {};
    for (const key of keys) row[key] = columns[key][index];
    return row as Row;
  });
}

/** For an index that the data guarantees. */
export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`the page is damaged: it lacks row ${index}`);
  return item;
}

export interface EventInfo {
  name: string;
  description: string;
  accuracy: 'exact' | 'simulated' | 'sampled';
  total: number;
}

/** All threads, a process or a thread. */
export interface Scope {
  threads: number[];
  self: number;
  pid?: number;
  command?: string;
  tid?: number;
  thread?: string;
}

export enum Kind { Named, Nameless, Unknown, Synthetic, Inlined }

export interface FunctionName {
  name: string;
  label: string;
  object: string;
  file: string;
  line: number;
  kind: Kind;
}

/** Files and objects are places in `paths`. */
export type Names = Columns<Omit<FunctionName, 'object' | 'file'>>
  & { object: number[]; file: number[]; paths: string[] };

export interface Figures { function: number; self: number; inclusive: number; calls: number }
export interface FunctionCost extends Figures { cycle: number }
export interface TreeRow extends Figures { depth: number }
export interface ComparedRow extends TreeRow { other: number; is_noise: number }

/** `inlined` is the innermost inlined code that holds all of its call sites. */
export interface Edge {
  caller: number; callee: number; count: number; cost: number; inlined: number;
}
export interface InlinedCode { host: number; outer: number; self: number; label: string }
export interface Guess {
  caller: number; callee: number; method: string; guessed: number; whole: number;
}

export interface CodeRow {
  address: string; text: string; file: number; line: number; gap: number; self: number;
}
export interface Jump {
  row: number; address: string; file: number; line: number; taken: number; not_taken: number;
}
export interface Listing extends Columns<CodeRow> {
  id: number;
  path: string;
  total: number;
  problems: string[];
  calls: { row: number; callee: number; count: number; cost: number }[];
  inlined: { row: number; label: string; cost: number }[];
  jumps: Jump[];
}
export interface Loop {
  address: string;
  file: number;
  line: number;
  depth: number;
  entries: number;
  trips: number;
  inclusive: number;
  blocks: number[];
}
export interface FlowBlock { first: string; last: string; entries: number }
export interface FlowEdge { from: number; to: number; count: number }
export interface FunctionCode {
  sources: Listing[];
  assembly: Listing;
  loops: Loop[];
  flow: Columns<FlowBlock> & Columns<FlowEdge>;
}

export interface Moment { time: number; context: number; samples: number }
export interface ThreadTimeline extends Columns<Moment> {
  parent: number[];
  function: number[];
  costs: number[][];
}

/** One figure of a function over MPI ranks. */
export interface SpreadRow {
  sum: number; min: number; min_rank: number; max: number; max_rank: number;
}
export type Measure = 'self' | 'inclusive' | 'calls';

export interface Change {
  function: number;
  before: number;
  after: number;
  calls_before: number;
  calls_after: number;
  why: string;
}
interface Changes { within_noise: number; rows: Change[] }

/** By the first part of a chunk's name. Its scope, event or part follow, after slashes. */
interface Documents {
  'summary': {
    command: string;
    event: string;
    events: EventInfo[];
    nanoseconds: number[];
    caveats: string[];
    scopes: Scope[];
    scopes_left_out: number;
    has_stacks: boolean;
    has_calls: boolean;
    has_call_counts: boolean;
    has_timeline: boolean;
  };
  'names': Names;
  'functions': Columns<FunctionCost> & {
    total: number; edges: Columns<Edge>; inlined: Columns<InlinedCode>; guesses: Guess[];
  };
  'top-down': Columns<TreeRow>;
  /** The top of the first tree. A frame that costs at least `least` has all of its children. */
  'crown': Columns<TreeRow> & { least: number };
  'bottom-up': Columns<TreeRow>;
  'code': Columns<{ function: number; part: number }>;
  'code-part': Record<number, FunctionCode>;
  /** By function, and without the measures that are 0 everywhere. */
  'ranks': { count: number } & Partial<Record<Measure, Columns<SpreadRow>>>;
  'timeline': { threads: ThreadTimeline[] };
  'base': {
    command: string;
    caveats: string[];
    events: number[];
    is_estimated: boolean;
    has_call_counts: boolean;
  };
  'compared-names': Names;
  'changes': {
    before: number; after: number; is_noise: boolean; self: Changes; inclusive: Changes;
  };
  'new-tree': Columns<ComparedRow>;
  'old-tree': Columns<ComparedRow>;
}

const unpacked = new Map<string, unknown>();

function unpack(base64: string): string {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; ++index) bytes[index] = text.charCodeAt(index);
  return new TextDecoder().decode(decompress(bytes));
}

/** Most chunks follow the script, so the browser may not have come to them yet. */
export function whenAllIsRead(action: () => void) {
  if (document.readyState === 'loading') addEventListener('DOMContentLoaded', action);
  else action();
}

export function hasChunk(name: keyof Documents, ...numbers: number[]): boolean {
  return document.getElementById([name, ...numbers].join('/')) !== null;
}

export function chunk<Name extends keyof Documents>(name: Name, ...numbers: number[]) {
  const id = [name, ...numbers].join('/');
  if (!unpacked.has(id)) {
    const element = document.getElementById(id);
    const text = element?.textContent ?? '';
    const isPacked = element?.getAttribute('type') !== 'application/json';
    unpacked.set(id, JSON.parse(isPacked ? unpack(text) : text));
  }
  return unpacked.get(id) as Documents[Name];
}
