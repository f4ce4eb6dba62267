// The figures of one event in one scope.
import {
  type Edge, type FunctionCode, type FunctionCost, type Guess, type InlinedCode, chunk, rowsOf,
} from './chunks';
import { groupBy, lazy } from './collections';
import { type Frame, treeOfRows } from './frames';

interface Parts {
  total: number;
  functions: FunctionCost[];
  edges: () => Edge[];
  topDown: () => Frame;
  bottomUp: () => Frame;
}

export class Slice {
  readonly total: number;
  /** The most self cost first. */
  readonly functions: FunctionCost[];
  readonly topDown: () => Frame;
  readonly bottomUp: () => Frame;
  private readonly costs: () => Map<number, FunctionCost>;
  private readonly edgesTo: () => Map<number, Edge[]>;
  private readonly edgesFrom: () => Map<number, Edge[]>;

  constructor(parts: Parts) {
    const edges = lazy(parts.edges);
    this.total = parts.total;
    this.functions = parts.functions;
    this.topDown = lazy(parts.topDown);
    this.bottomUp = lazy(parts.bottomUp);
    this.costs = lazy(() => new Map(parts.functions.map(row => [row.function, row])));
    this.edgesTo = lazy(() => groupBy(edges(), edge => edge.callee));
    this.edgesFrom = lazy(() => groupBy(edges(), edge => edge.caller));
  }

  costOf(id: number): FunctionCost {
    return this.costs().get(id) ?? { function: id, self: 0, inclusive: 0, calls: 0, cycle: 0 };
  }

  callers(id: number): Edge[] {
    return this.edgesTo().get(id) ?? [];
  }

  callees(id: number): Edge[] {
    return this.edgesFrom().get(id) ?? [];
  }
}

/** Over the whole run, with what no range of time can tell. */
export class RecordedSlice extends Slice {
  readonly inlined: InlinedCode[];
  private readonly guesses: Map<string, Guess>;

  constructor(private readonly scope: number, private readonly event: number) {
    const data = chunk('functions', scope, event);
    super({
      total: data.total,
      functions: rowsOf<FunctionCost>(data, 'function', 'self', 'inclusive', 'calls', 'cycle'),
      edges: () => rowsOf<Edge>(data.edges, 'caller', 'callee', 'count', 'cost', 'inlined'),
      topDown: () => treeOfRows(chunk('top-down', scope, event), data.total),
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
