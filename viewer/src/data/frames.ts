// Trees of stacks. A frame's children are made when they are first drawn.
import { type Columns, type ComparedRow, type TreeRow, at } from './chunks';
import { groupBy, largestFirst, lazy, sumOf } from './collections';

/** The function of a tree's root, which stands for everything. */
export const ALL = -1;

export interface Frame {
  function: number;
  cost: number;
  self: number;
  calls: number;
  /** The costliest first. */
  children: () => Frame[];
  /** Set if this is code that was inlined into `function`. */
  inlined?: { id: number; label: string };
  /** Self cost that was moved to inlined frames below. */
  inlinedSelf?: number;
  /** The same stack's cost in the other profile of a comparison. */
  other?: number;
  isNoise?: boolean;
}

export function costliestFirst(frames: Iterable<Frame>): Frame[] {
  return largestFirst(frames, frame => frame.cost);
}

export function rootOf(cost: number, children: () => Frame[]): Frame {
  return { function: ALL, cost, self: 0, calls: 0, children: lazy(children) };
}

/** The rows are depth first. */
export function treeOfRows(rows: Columns<TreeRow> & Partial<Columns<ComparedRow>>, total: number) {
  const count = rows.depth.length;
  const ends = new Uint32Array(count).fill(count);
  const open: number[] = [];
  rows.depth.forEach((depth, row) => {
    while (open.length > depth) ends[open.pop() ?? 0] = row;
    open.push(row);
  });
  const framesIn = (begin: number, end: number): Frame[] => {
    const frames: Frame[] = [];
    for (let row = begin; row < end; row = at(ends, row)) {
      frames.push({
        function: at(rows.function, row),
        cost: at(rows.inclusive, row),
        self: at(rows.self, row),
        calls: at(rows.calls, row),
        other: rows.other?.[row],
        isNoise: rows.is_noise?.[row] === 1,
        children: lazy(() => framesIn(row + 1, at(ends, row))),
      });
    }
    return frames;
  };
  return rootOf(total, () => framesIn(0, count));
}

/** The same as `whole`, which is only made for the children of frames that cost under `least`. */
export function treeFromCrown(crown: Frame, least: number, whole: () => Frame): Frame {
  const children = () => crown.cost < least
    ? whole().children()
    : crown.children()
        .map((child, index) => treeFromCrown(child, least, () => at(whole().children(), index)));
  return { ...crown, children: lazy(children) };
}

export interface Stack { functions: number[]; cost: number }

export function treeOfStacks(stacks: Stack[], start: 'outermost' | 'innermost'): Frame {
  const framesAt = (depth: number, sharing: Stack[]): Frame[] => {
    const deep = sharing.filter(stack => stack.functions.length > depth);
    const index = start === 'outermost' ? depth : -1 - depth;
    const groups = groupBy(deep, stack => stack.functions.at(index) ?? ALL);
    return costliestFirst([...groups].map(([id, group]) => ({
      function: id,
      cost: sumOf(group, stack => stack.cost),
      self: sumOf(group, stack => stack.functions.length === depth + 1 ? stack.cost : 0),
      calls: 0,
      children: lazy(() => framesAt(depth + 1, group)),
    })));
  };
  return rootOf(sumOf(stacks, stack => stack.cost), () => framesAt(0, stacks));
}

function merge(id: number, frames: Frame[]): Frame {
  return {
    function: id,
    cost: sumOf(frames, frame => frame.cost),
    self: sumOf(frames, frame => frame.self),
    calls: sumOf(frames, frame => frame.calls),
    children: lazy(() => {
      const groups = groupBy(frames.flatMap(frame => frame.children()), frame => frame.function);
      return costliestFirst([...groups].map(([callee, group]) => merge(callee, group)));
    }),
  };
}

/**
 * Depth first, with the functions above each frame, and below it if `visit` says so. It does not
 * recurse, since stacks can be deeper than the browser's own.
 */
export function walk(root: Frame, visit: (frame: Frame, above: readonly number[]) => boolean) {
  const above: number[] = [];
  const pending = [root.children().values()];
  while (pending.length > 0) {
    const frame = pending.at(-1)?.next().value;
    if (!frame) {
      pending.pop();
      above.pop();
    } else if (visit(frame, above)) {
      pending.push(frame.children().values());
      above.push(frame.function);
    }
  }
}

function outermostCalls<Item>(
  root: Frame, id: number, itemOf: (frame: Frame, above: readonly number[]) => Item,
): Item[] {
  const found: Item[] = [];
  walk(root, (frame, above) => {
    if (frame.function === id) found.push(itemOf(frame, above));
    return frame.function !== id;
  });
  return found;
}

/** All that a top-down tree has below the outermost calls of one function. */
export function treeBelow(root: Frame, id: number): Frame {
  return merge(id, outermostCalls(root, id, frame => frame));
}

/** The cost of those calls, split by their chains of callers. */
export function treeAbove(root: Frame, id: number): Frame {
  const stacks = outermostCalls(root, id,
    ({ cost }, above) => ({ functions: [...above, id], cost }));
  return treeOfStacks(stacks, 'innermost').children()[0] ?? merge(id, []);
}
