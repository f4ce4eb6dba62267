// Puts inlined functions into trees, whose stacks know only physical ones. A call goes below the
// inlined code that holds all of its sites, which is exact. A function's self cost is shared among
// its inlined code alike in all of its stacks, which is an estimate.
import { NONE, at } from './chunks';
import { groupBy, lazy, remembering, sumOf } from './collections';
import { type Frame, costliestFirst } from './frames';
import type { RecordedSlice } from './slice';

function inlinedFrame(slice: RecordedSlice, id: number, self: number, children: Frame[]): Frame {
  const { host, label } = at(slice.inlined, id);
  const cost = self + sumOf(children, child => child.cost);
  return { function: host, inlined: { id, label }, cost, self, calls: 0, children: () => children };
}

function siteFinder(slice: RecordedSlice) {
  const sitesOf = remembering((caller: number) =>
    new Map(slice.callees(caller).map(edge => [edge.callee, edge.inlined])));
  return (caller: number, callee: number) => sitesOf(caller).get(callee) ?? NONE;
}

export function topDownWithInlined(root: Frame, slice: RecordedSlice): Frame {
  const siteOf = siteFinder(slice);
  const inside = groupBy(slice.inlined.keys(), id => at(slice.inlined, id).outer);
  const ofHost = groupBy(slice.inlined.keys(), id => at(slice.inlined, id).host);
  const decorate = (frame: Frame): Frame => {
    const ids = ofHost.get(frame.function) ?? [];
    const share = frame.self / Math.max(slice.costOf(frame.function).self, 1);
    const selfOf = (id: number) => at(slice.inlined, id).self * share;
    const inlinedSelf = sumOf(ids, selfOf);
    const children = lazy(() => {
      const calls = groupBy(frame.children(), child => siteOf(frame.function, child.function));
      const below = (outer: number, inner: number[]): Frame[] => costliestFirst([
        ...inner.map(id => inlinedFrame(slice, id, selfOf(id), below(id, inside.get(id) ?? []))),
        ...(calls.get(outer) ?? []).map(decorate),
      ].filter(child => child.cost > 0));
      return below(NONE, ids.filter(id => at(slice.inlined, id).outer === NONE));
    });
    return { ...frame, self: frame.self - inlinedSelf, inlinedSelf, children };
  };
  return decorate(root);
}

export function bottomUpWithInlined(root: Frame, slice: RecordedSlice): Frame {
  const siteOf = siteFinder(slice);
  const through = (id: number, caller: Frame): Frame => id === NONE
    ? caller
    : inlinedFrame(slice, id, 0, [through(at(slice.inlined, id).outer, caller)]);
  const decorate = (frame: Frame): Frame => ({
    ...frame,
    children: lazy(() => frame.children()
      .map(caller => through(siteOf(caller.function, frame.function), decorate(caller)))),
  });
  return decorate(root);
}
