// What one function calls, or what calls it, as boxes within boxes whose areas are their costs.
import { type HierarchyRectangularNode, hierarchy, treemap } from 'd3-hierarchy';
import { useMemo } from 'preact/hooks';
import { paintOf } from '../colours';
import { sumOf } from '../data/collections';
import { ALL, type Frame, treeAbove, treeBelow } from '../data/frames';
import { estimatedTree } from '../data/neighbourhood';
import { nameOf, summary } from '../data/profile';
import type { Side, Slice } from '../data/slice';
import { ESTIMATED_STACK, PRUNED_STACKS, describeGuess } from '../doubts';
import { costAndShare, count, percent } from '../format';
import { Picker, Toolbar } from '../parts/controls';
import { Drawing, SaveButton } from '../parts/svg';
import { type Look, Tile, textureOf } from '../parts/tile';
import { Card } from '../parts/tooltip';
import { useViewport } from '../parts/viewport';
import { chosen, select, slice, wholeRun } from '../state';
import { markOf } from './stacks';

const LEAST_AREA = 250;
const MOST_DEPTH = 10;
const LABEL_HEIGHT = 16;
const SIDES = [['callees', 'Callees'], ['callers', 'Callers']] as const;

interface MapTree {
  root: Frame;
  side: Side;
  isEstimated: boolean;
  /** The function's cost in stacks that the page lacks. */
  missing: number;
}

/**
 * Recorded stacks serve for callees if the page has all that lead to the function. Much-called
 * functions nearly always lack a few, so for callers half of the cost is enough.
 */
function mapTree(figures: Slice, id: number, side: Side): MapTree {
  if (summary.has_stacks) {
    const recorded = (side === 'callee' ? treeBelow : treeAbove)(figures.topDown(), id);
    const cost = figures.costOf(id).inclusive;
    const missing = Math.round(cost - recorded.cost);
    if (missing <= (side === 'callee' ? 0 : recorded.cost)) {
      return { root: { ...recorded, cost }, side, isEstimated: false, missing };
    }
  }
  return { root: estimatedTree(figures, id, side), side, isEstimated: true, missing: 0 };
}

interface Shown { frame: Frame; children: Shown[] }

function layOutTreemap({ root, side }: MapTree, width: number, height: number) {
  const leastCost = root.cost * LEAST_AREA / Math.max(width * height, 1);
  // A caller often fills its callee's box, so a small one would be nothing but rings.
  const leastAt = (depth: number) => leastCost * (side === 'caller' ? (depth + 1) ** 2 : 1);
  const shown = (frame: Frame, depth: number): Shown => ({
    frame,
    children: (depth < MOST_DEPTH ? frame.children() : [])
      .filter(child => child.cost > leastAt(depth)).map(child => shown(child, depth + 1)),
  });
  const tree = hierarchy(shown(root, 0)).sum(({ frame, children }) =>
    Math.max(frame.cost - sumOf(children, child => child.frame.cost), 0));
  return treemap<Shown>().size([width, height]).paddingInner(1).paddingOuter(2)
    .paddingTop(node => node.y1 - node.y0 > 2 * LABEL_HEIGHT ? LABEL_HEIGHT : 2)(tree)
    .descendants().filter(node => node.x1 - node.x0 >= 2 && node.y1 - node.y0 >= 2);
}

function lookOf(node: HierarchyRectangularNode<Shown>, tree: MapTree): Look {
  const { root, side, isEstimated, missing } = tree;
  const { frame } = node.data;
  const { total } = slice.value;
  const name = nameOf(frame.function);
  const around = node.parent?.data.frame.function ?? ALL;
  const guess = side === 'callee'
    ? wholeRun.value.guessOf(around, frame.function)
    : wholeRun.value.guessOf(frame.function, around);
  const hasCyclicRoot = slice.value.costOf(root.function).cycle !== 0;
  const isDoubtful = isEstimated && node.depth > 1 - Number(hasCyclicRoot);
  const isBound = missing > 0 && node.depth > 0;
  const mark = isBound ? '≥' : '';
  const share = percent(frame.cost, total);
  const facts = () => side === 'caller' && node.depth > 0
    ? { 'Cost of the selection': mark + costAndShare(frame.cost, total) }
    : { Inclusive: costAndShare(frame.cost, total), Calls: frame.calls > 0 && count(frame.calls) };
  const doubts = () =>
    [guess && describeGuess(guess), isDoubtful && ESTIMATED_STACK, isBound && PRUNED_STACKS];
  const hasRoom = node.children === undefined || node.y1 - node.y0 > 2 * LABEL_HEIGHT;
  return {
    label: hasRoom ? name.label : '',
    figures: hasRoom && !(isBound && share.startsWith('<')) ? mark + share : '',
    paint: { ...paintOf(name), 'fill-opacity': 0.24 + 0.11 * (node.depth % 4) },
    texture: textureOf(name, guess !== undefined, isDoubtful),
    class: markOf(name, false),
    tip: () => <Card name={name} facts={facts()} doubts={doubts()} />,
  };
}

export function Treemap({ id }: { id: number }) {
  const figures = slice.value;
  const { ref, width, height } = useViewport();
  const side = chosen.map.value === 'callers' ? 'caller' : 'callee';
  const tree = useMemo(() => mapTree(figures, id, side), [figures, id, side]);
  const { root, isEstimated, missing } = tree;
  const nodes = useMemo(() => layOutTreemap(tree, width, height), [tree, width, height]);
  const draw = () => (
    <Drawing label="Treemap" width={width} height={height}>
      {nodes.map(node => (
        <Tile
          x={node.x0}
          y={node.y0}
          width={node.x1 - node.x0}
          height={node.y1 - node.y0}
          look={lookOf(node, tree)}
          isNested
          isBare={node.children === undefined}
          onClick={() => { select(node.data.frame.function); }}
        />
      ))}
    </Drawing>
  );
  return (
    <>
      <Toolbar>
        <span class="hint">
          {isEstimated && <b class="doubt">Dotted boxes are estimated. </b>}
          {missing > 0 && (
            <b class="doubt">The page lacks callers for {percent(missing, root.cost)}. </b>
          )}
          {side === 'callee'
            ? 'All that the selected function calls.'
            : 'The cost of the selected function, split by its callers.'}
        </span>
        <Picker label="Map of" choice="map" options={SIDES} />
        <SaveButton name="treemap" draw={draw} />
      </Toolbar>
      <div class="scroller treemap" ref={ref}>{draw()}</div>
    </>
  );
}
