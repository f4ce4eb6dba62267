import { sumOf } from '../data/collections';
import type { Frame } from '../data/frames';

const LEAST_WIDTH = 2.5;
/** The frame that was zoomed to, and its nearest ancestors. */
const CHAIN_ROWS = 3;

export interface Bar {
  frame: Frame;
  parent?: Bar;
  children: Bar[];
  x: number;
  width: number;
  row: number;
  /** Lies above the frames that fill the width, so its width says nothing. */
  isAncestor: boolean;
}

/** Stands for the children of `parent` that are too narrow to draw, or are not in the page. */
export interface Rest { parent: Bar; x: number; width: number; cost: number; leftOut: number }

function keyOf(frame: Frame): string {
  return frame.inlined ? `i${frame.inlined.id}` : String(frame.function);
}

interface Step { frame: Frame; parent?: Step }

/** What the URL holds for a zoom. */
export function pathTo(step: Step): string {
  const keys: string[] = [];
  for (let each = step; each.parent; each = each.parent) keys.push(keyOf(each.frame));
  return keys.reverse().join('.');
}

/** The way to the costliest frame of a function, if the tree has any. */
export function pathToFunction(root: Frame, id: number): string | undefined {
  let best: Step | undefined;
  const pending: Step[] = [{ frame: root }];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    const { frame } = parent;
    if (best && frame.cost <= best.frame.cost) continue;
    if (frame.function === id && !frame.inlined) best = parent;
    for (const child of [...frame.children()].reverse()) pending.push({ frame: child, parent });
  }
  return best && pathTo(best);
}

/** Follows `path` as far as the tree has it. Only `mostFirst` of the root's children are drawn. */
export function layOutFlame(
  root: Frame, path: string, width: number, ownCost: (frame: Frame) => number, mostFirst: number,
) {
  let zoomed: Bar = { frame: root, children: [], x: 0, width, row: 0, isAncestor: false };
  const chain = [zoomed];
  for (const key of path.split('.')) {
    const frame = zoomed.frame.children().find(child => keyOf(child) === key);
    if (!frame) break;
    const bar = { ...zoomed, frame, parent: zoomed, children: [] };
    zoomed.isAncestor = true;
    zoomed.children.push(bar);
    chain.push(zoomed = bar);
  }
  const bars = chain.filter((_, depth) => depth === 0 || chain.length - depth <= CHAIN_ROWS);
  bars.forEach((bar, row) => bar.row = row);

  const rests: Rest[] = [];
  const isCut = zoomed.frame === root && root.children().length > mostFirst;
  const first = root.children().slice(0, mostFirst);
  zoomed.isAncestor = isCut;
  const scale = width / ((isCut ? sumOf(first, frame => frame.cost) : zoomed.frame.cost) || 1);
  const pending = [zoomed];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    const children = parent.isAncestor ? first : parent.frame.children();
    const below = parent.frame.cost - ownCost(parent.frame);
    let drawn = 0;
    for (const frame of children) {
      if (frame.cost * scale < LEAST_WIDTH) break;
      const place = { x: parent.x + drawn * scale, width: frame.cost * scale, row: parent.row + 1 };
      const bar = { frame, parent, children: [], isAncestor: false, ...place };
      for (const list of [parent.children, bars, pending]) list.push(bar);
      drawn += frame.cost;
    }
    const cost = below - drawn;
    if (cost * scale < LEAST_WIDTH || parent.isAncestor) continue;
    const leftOut = below - sumOf(children, child => child.cost);
    rests.push({ parent, x: parent.x + drawn * scale, width: cost * scale, cost, leftOut });
  }
  return { bars, rests, zoomed, rows: bars.reduce((most, bar) => Math.max(most, bar.row), 0) + 2 };
}
