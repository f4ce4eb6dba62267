// All functions above or below one, from the page's top-down tree. That tree may lack the cheapest
// stacks, so each figure says whether they could add to it.
import { NONE, at } from './chunks';
import { sumOf } from './collections';
import { type Frame, walk } from './frames';
import { names } from './profile';
import type { Side, Slice } from './slice';

interface Costs { inclusive: number; self: number }

/** Its costs are in the stacks that have the caller above the callee. Only callees have `self`. */
interface Tally extends Costs {
  function: number;
  /** The fewest and the most calls from one to the other. */
  nearest: number;
  furthest: number;
}

export interface Relative extends Tally { isWhole: Record<keyof Costs, boolean> }

export interface Relatives {
  rows: Relative[];
  /** The function's cost for which the page lacks frames on this side. */
  missing: number;
}

class Tallies extends Map<number, Tally> {
  of(id: number): Tally {
    const row = this.get(id)
      ?? { function: id, inclusive: 0, self: 0, nearest: Infinity, furthest: 0 };
    this.set(id, row);
    return row;
  }

  meet(id: number, distance: number, cost: number) {
    const row = this.of(id);
    row.inclusive += cost;
    row.nearest = Math.min(row.nearest, distance);
    row.furthest = Math.max(row.furthest, distance);
  }
}

/** A frame, with the depths of its function's outermost frame and of the last one above it. */
interface Row { frame: Frame; depth: number; first: number; previous: number }

/** The tree depth first, and what it holds of each function. */
function flatten(root: Frame) {
  const rows: Row[] = [];
  const held = new Tallies();
  const stack: Row[] = [];
  const depthOf = new Int32Array(names.length).fill(NONE);
  walk(root, (frame, { length: depth }) => {
    while (stack.length > depth) {
      const left = stack.pop();
      if (left) depthOf[left.frame.function] = left.previous;
    }
    const previous = at(depthOf, frame.function);
    const first = previous === NONE ? depth : at(stack, previous).first;
    const row = { frame, depth, first, previous };
    depthOf[frame.function] = depth;
    stack.push(row);
    rows.push(row);
    const costs = held.of(frame.function);
    costs.self += frame.self;
    if (previous === NONE) costs.inclusive += frame.cost;
    return true;
  });
  return { rows, held };
}

function tallyStacks(rows: Row[], id: number): Record<Side, Tallies> {
  const found = { caller: new Tallies(), callee: new Tallies() };
  // A recursive call adds no cost, unless the caller has only come on the stack since the last.
  const meet = (side: Side, caller: Row, callee: Row) => {
    const cost = caller.first > callee.previous ? callee.frame.cost : 0;
    found[side].meet({ caller, callee }[side].frame.function, callee.depth - caller.depth, cost);
  };
  const stack: Row[] = [];
  const selections: Row[] = [];
  for (const row of rows) {
    stack[row.depth] = row;
    while ((selections.at(-1)?.depth ?? NONE) >= row.depth) selections.pop();
    const selection = selections.at(-1);
    if (row.frame.function === id) {
      const between = stack.slice(row.previous + 1, row.depth);
      const innermost = new Map(between.map(caller => [caller.frame.function, caller]));
      for (const caller of innermost.values()) meet('caller', caller, row);
      selections.push(row);
    } else if (selection) {
      if (selection.depth > row.previous) meet('callee', selection, row);
      found.callee.of(row.frame.function).self += row.frame.self;
    }
  }
  return found;
}

function relativesOf(slice: Slice, id: number, found: Record<Side, Tallies>, held: Tallies) {
  // In a range of time, costs have fractions, and their sums differ in the last digits.
  const lack = (each: number, key: keyof Costs, part = held.of(each)[key]) =>
    Math.max(Math.round(slice.costOf(each)[key] - part), 0);
  const selfBelow = held.of(id).self + sumOf([...found.callee.values()], row => row.self);
  const missing = { caller: lack(id, 'inclusive'), callee: lack(id, 'inclusive', selfBelow) };

  const judged = (row: Tally, side: Side): Relative => {
    const { cycle } = slice.costOf(id);
    const isInSameCycle = cycle !== 0 && cycle === slice.costOf(row.function).cycle;
    // A frame comes with all above it, so it is enough that the callee has all outermost ones.
    // Only in a cycle can one of its inner frames be the first below the caller.
    const callee = side === 'caller' ? id : row.function;
    const hasFrames = !isInSameCycle && lack(callee, 'inclusive') === 0;
    const isFull = [id, row.function].some(each => lack(each, 'inclusive', row.inclusive) === 0);
    const isComplete = missing.callee === 0;
    const isWhole = {
      inclusive: isComplete || hasFrames || isFull,
      self: isComplete || lack(row.function, 'self') === 0,
    };
    return { ...row, isWhole };
  };

  const relatives = (side: Side): Relatives => {
    // The cost of a direct call is known even where its frames are not.
    for (const edge of missing[side] > 0 ? slice.neighbours(id, side) : []) {
      if (edge.cost === 0 || edge[side] === id) continue;
      const { inclusive } = found[side].of(edge[side]);
      found[side].meet(edge[side], 1, Math.max(edge.cost - inclusive, 0));
    }
    // Of equal costs, the nearer comes first, so that a chain of calls reads in its order.
    const rows = [...found[side].values()].sort((left, right) => left.nearest - right.nearest);
    return { rows: rows.map(row => judged(row, side)), missing: missing[side] };
  };
  return { caller: relatives('caller'), callee: relatives('callee') };
}

/** Does once what all functions of a slice share. */
export function relativesFinder(slice: Slice): (id: number) => Record<Side, Relatives> {
  const { rows, held } = flatten(slice.topDown());
  return id => relativesOf(slice, id, tallyStacks(rows, id), held);
}
