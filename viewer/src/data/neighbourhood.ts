// The surroundings of one function, as far as calls between pairs of functions show them.
import type { Edge } from './chunks';
import { largestFirst, lazy, sumOf } from './collections';
import { type Frame, costliestFirst } from './frames';
import type { Side, Slice } from './slice';

const costOfAll = (edges: Edge[]) => sumOf(edges, edge => edge.cost);

/**
 * Outside cycles, the first level is exact. Further out, a function is taken to behave alike for
 * all of its callers.
 */
export function estimatedTree(slice: Slice, id: number, side: Side): Frame {
  const frameOf = (path: number[], next: number, cost: number, calls: number): Frame => {
    const { self, inclusive } = slice.costOf(next);
    const longer = [...path, next];
    const children = lazy(() => {
      const edges = slice.neighbours(next, side).filter(edge => !longer.includes(edge[side]));
      const ending = side === 'callee' ? self : inclusive - costOfAll(slice.callers(next));
      // Within a cycle, a function's calls can add up to more or less than its cost.
      const share = cost / Math.max(Math.max(ending, 0) + costOfAll(edges), 1);
      return costliestFirst(edges.map(edge =>
        frameOf(longer, edge[side], edge.cost * share, Math.round(edge.count * share))));
    });
    return { function: next, cost, self: self * cost / Math.max(inclusive, 1), calls, children };
  };
  const { inclusive, calls } = slice.costOf(id);
  return frameOf([], id, inclusive, calls);
}

/** Follows the calls that carry most of the function's cost, until `most` functions are new. */
function grow(slice: Slice, start: number, side: Side, most: number): Edge[] {
  const least = slice.costOf(start).inclusive / 200;
  const isDirect = (edge: Edge) => edge.caller === start || edge.callee === start;
  const reached = new Set<number>();
  const taken: Edge[] = [];
  let frontier: { edge: Edge; weight: number }[] = [];
  const reach = (id: number, weight: number) => {
    reached.add(id);
    const share = weight / Math.max(slice.costOf(id).inclusive, 1);
    const edges = slice.neighbours(id, side);
    frontier = largestFirst(
      [...frontier, ...edges.map(edge => ({ edge, weight: edge.cost * share }))]
        .filter(({ edge }) => !reached.has(edge[side]))
        .filter(next => next.weight >= least || isDirect(next.edge)),
      next => next.weight).slice(0, most);
  };
  reach(start, slice.costOf(start).inclusive);
  for (let next = frontier[0]; next && taken.length < most; next = frontier[0]) {
    taken.push(next.edge);
    reach(next.edge[side], next.weight);
  }
  return taken;
}

export function graphAround(slice: Slice, id: number, mostFunctions: number) {
  const callees = grow(slice, id, 'callee', Math.floor(mostFunctions * 0.65));
  const paths = [...grow(slice, id, 'caller', mostFunctions - callees.length - 1), ...callees];
  const functions = new Set([id, ...paths.flatMap(edge => [edge.caller, edge.callee])]);
  const edges = new Set(paths);
  const others = [...functions].flatMap(caller => slice.callees(caller))
    .filter(edge => functions.has(edge.callee) && !edges.has(edge));
  // Recursive calls carry no cost of their own, yet they are what makes a cycle.
  const shown = largestFirst(others, edge => edge.cost || slice.total)
    .slice(0, Math.ceil(mostFunctions * 0.6));
  return {
    functions: [...functions],
    edges: [...edges, ...shown],
    edgesLeftOut: others.length - shown.length,
  };
}
