// Sums up samples in a range of time. No other figures are worked out in the page, but ranges are
// too many to prepare.
import {
  type Columns, type Edge, type FunctionCost, type Moment, NONE, at, chunk, rowsOf,
} from './chunks';
import { clamp, groupBy, largestFirst, lazy, sumOf } from './collections';
import { type Stack, treeOfStacks } from './frames';
import { summary } from './profile';
import { Slice } from './slice';

const FINEST_PARTS = 2000;

/** In microseconds since the recording started, with both ends included. */
export type Range = readonly [number, number];

export interface Sample { time: number; cost: number; functions: number[] }

export const duration = lazy(() =>
  chunk('timeline').threads.reduce((last, thread) => Math.max(last, thread.time.at(-1) ?? 0), 1));

/** Microseconds for one sample, or 0 if no event is a time. */
const period = lazy(() => {
  const samples = sumOf(chunk('timeline').threads, thread => sumOf(thread.samples, Number));
  const times = summary.events.map((event, id) => event.total * at(summary.nanoseconds, id));
  return Math.max(...times) / 1000 / samples;
});

/** A wait is recorded once, when it ends. A range must get its own part of it. */
function spread(moment: Moment, previousTime: number): Moment[] {
  const span = Math.min(moment.samples * period(), moment.time - previousTime);
  const parts = clamp(Math.floor(span / duration() * FINEST_PARTS), 1, moment.samples);
  return Array.from({ length: parts }, (_, part) => ({
    time: Math.round(moment.time - span * part / parts),
    context: moment.context,
    samples: moment.samples / parts,
  }));
}

/** A stack's cost is shared among its moments by their number of samples. */
export function samplesOf(threadId: number, event: number): Sample[] {
  const thread = at(chunk('timeline').threads, threadId);
  const moments = rowsOf<Moment>(thread, 'time', 'context', 'samples')
    .flatMap((moment, row) => spread(moment, thread.time[row - 1] ?? 0));
  return [...groupBy(moments, moment => moment.context)].flatMap(([context, group]) => {
    const functions: number[] = [];
    for (let frame = context; frame !== NONE; frame = at(thread.parent, frame)) {
      functions.push(at(thread.function, frame));
    }
    functions.reverse();
    const each = at(at(thread.costs, event), context) / sumOf(group, moment => moment.samples);
    return group.map(({ time, samples }) => ({ time, cost: each * samples, functions }));
  });
}

function functionsOf(stacks: Stack[], whole: Slice): FunctionCost[] {
  const rows = new Map<number, FunctionCost>();
  for (const { functions, cost } of stacks) {
    for (const id of new Set(functions)) {
      const row = rows.get(id) ?? { ...whole.costOf(id), self: 0, inclusive: 0, calls: 0 };
      rows.set(id, row);
      row.inclusive += cost;
      if (id === functions.at(-1)) row.self += cost;
    }
  }
  return largestFirst(largestFirst(rows.values(), row => row.inclusive), row => row.self);
}

/** As in a profile, a call adds no cost if its callee is on the stack already. */
function edgesOf(stacks: Stack[]): Columns<Edge> {
  const edges = new Map<number, Edge>();
  for (const { functions, cost } of stacks) {
    const onStack = new Set<number>();
    functions.forEach((callee, depth) => {
      const caller = functions[depth - 1];
      if (caller !== undefined) {
        const key = caller * 2 ** 26 + callee;
        const edge = edges.get(key) ?? { caller, callee, count: 0, cost: 0, inlined: NONE };
        edges.set(key, edge);
        if (!onStack.has(callee)) edge.cost += cost;
      }
      onStack.add(callee);
    });
  }
  const column = (key: keyof Edge) => [...edges.values()].map(edge => edge[key]);
  return {
    caller: column('caller'),
    callee: column('callee'),
    count: column('count'),
    cost: column('cost'),
    inlined: column('inlined'),
  };
}

export function sliceOfRange(samples: Sample[], [from, to]: Range, whole: Slice): Slice {
  const inside = samples.filter(({ time, cost }) => time >= from && time <= to && cost > 0);
  const stacks = [...groupBy(inside, sample => sample.functions)]
    .map(([functions, group]) => ({ functions, cost: sumOf(group, sample => sample.cost) }));
  return new Slice({
    total: sumOf(stacks, stack => stack.cost),
    functions: functionsOf(stacks, whole),
    edges: () => edgesOf(stacks),
    topDown: () => treeOfStacks(stacks, 'outermost'),
    bottomUp: () => treeOfStacks(stacks, 'innermost'),
  });
}
