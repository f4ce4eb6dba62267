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
  /** Lies above the frame that was zoomed to, so its width says nothing. */
  isAncestor: boolean;
}

/** Stands for the children of `parent` that are too narrow to draw, or are not in the page. */
export interface Rest { parent: Bar; x: number; width: number; cost: number; leftOut: number }

function keyOf(frame: Frame): string {
  return frame.inlined ? `i${frame.inlined.id}` : String(frame.function);
}

/** What the URL holds for a zoom. */
export function pathTo(bar: Bar): string {
  const keys: string[] = [];
  for (let each = bar; each.parent; each = each.parent) keys.push(keyOf(each.frame));
  return keys.reverse().join('.');
}

/** Follows `path` as far as the tree has it. */
export function layOutFlame(
  root: Frame, path: string, width: number, ownCost: (frame: Frame) => number,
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
  const scale = width / (zoomed.frame.cost || 1);
  const pending = [zoomed];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    const children = parent.frame.children();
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
    if (cost * scale < LEAST_WIDTH) continue;
    const leftOut = below - sumOf(children, child => child.cost);
    rests.push({ parent, x: parent.x + drawn * scale, width: cost * scale, cost, leftOut });
  }
  return { bars, rests, zoomed, rows: bars.reduce((most, bar) => Math.max(most, bar.row), 0) + 2 };
}
