// The figures of one event in one scope.
import {
  type Columns, type Edge, type FunctionCode, type FunctionCost, type Guess, type InlinedCode,
  at, chunk, hasChunk, rowsOf,
} from './chunks';
import { lazy, placesIn, remembering } from './collections';
import { type Frame, treeFromCrown, treeOfRows } from './frames';
import { names } from './profile';

export type Side = 'caller' | 'callee';

interface Parts {
  total: number;
  functions: FunctionCost[];
  edges: () => Columns<Edge>;
  topDown: () => Frame;
  bottomUp: () => Frame;
}

/** Makes rows when they are first wanted. Views tell edges, and lists of them, by identity. */
function edgeFinders(edges: () => Columns<Edge>) {
  const edgeAt = remembering((place: number): Edge => {
    const { caller, callee, count, cost, inlined } = edges();
    return {
      caller: at(caller, place),
      callee: at(callee, place),
      count: at(count, place),
      cost: at(cost, place),
      inlined: at(inlined, place),
    };
  });
  const finderBy = (side: Side) => {
    const placesOf = lazy(() => placesIn(edges()[side], names.length));
    return remembering((id: number) => placesOf()(id).map(edgeAt));
  };
  return { callers: finderBy('callee'), callees: finderBy('caller') };
}

export class Slice {
  readonly total: number;
  /** The most self cost first. */
  readonly functions: FunctionCost[];
  readonly topDown: () => Frame;
  readonly bottomUp: () => Frame;
  readonly callers: (id: number) => Edge[];
  readonly callees: (id: number) => Edge[];
  private readonly costs = new Array<FunctionCost | undefined>(names.length);

  constructor(parts: Parts) {
    this.total = parts.total;
    this.functions = parts.functions;
    this.topDown = lazy(parts.topDown);
    this.bottomUp = lazy(parts.bottomUp);
    ({ callers: this.callers, callees: this.callees } = edgeFinders(lazy(parts.edges)));
    for (const row of parts.functions) this.costs[row.function] = row;
  }

  neighbours(id: number, side: Side): Edge[] {
    return side === 'caller' ? this.callers(id) : this.callees(id);
  }

  costOf(id: number): FunctionCost {
    return this.costs[id] ?? { function: id, self: 0, inclusive: 0, calls: 0, cycle: 0 };
  }
}

function recordedTopDown(scope: number, event: number, total: number): Frame {
  const whole = lazy(() => treeOfRows(chunk('top-down', scope, event), total));
  if (!hasChunk('crown', scope, event)) return whole();
  const crown = chunk('crown', scope, event);
  return treeFromCrown(treeOfRows(crown, total), crown.least, whole);
}

/** Over the whole run, with what no range of time can tell. */
export class RecordedSlice extends Slice {
  readonly inlined: InlinedCode[];
  private readonly guesses: Map<string, Guess>;

  constructor(private readonly scope: number, private readonly event: number) {
    const data = chunk('functions', scope, event);
    super({
      total: data.total,
      functions: data.function.map((id, row) => ({
        function: id,
        self: at(data.self, row),
        inclusive: at(data.inclusive, row),
        calls: at(data.calls, row),
        cycle: at(data.cycle, row),
      })),
      edges: () => data.edges,
      topDown: () => recordedTopDown(scope, event, data.total),
      bottomUp: () => treeOfRows(chunk('bottom-up', scope, event), data.total),
    });
    this.inlined = rowsOf<InlinedCode>(data.inlined, 'host', 'outer', 'self', 'label');
    this.guesses = new Map(data.guesses.map(guess => [`${guess.caller} ${guess.callee}`, guess]));
  }

  guessOf(caller: number, callee: number): Guess | undefined {
    return this.guesses.size === 0 ? undefined : this.guesses.get(`${caller} ${callee}`);
  }

  /** Nothing if the function has no code, or the page had no room for it. */
  codeOf(id: number): FunctionCode | undefined {
    const index = chunk('code', this.scope, this.event);
    const part = index.part[index.function.indexOf(id)];
    return part === undefined ? undefined : chunk('code-part', this.scope, this.event, part)[id];
  }
}
