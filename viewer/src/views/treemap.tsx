// What one function calls, as boxes within boxes whose areas are their costs.
import { type HierarchyRectangularNode, hierarchy, treemap } from 'd3-hierarchy';
import { useMemo } from 'preact/hooks';
import { paintOf } from '../colours';
import { sumOf } from '../data/collections';
import { type Frame, treeBelow } from '../data/frames';
import { estimatedTreeBelow } from '../data/neighbourhood';
import { nameOf, summary } from '../data/profile';
import type { Slice } from '../data/slice';
import { ESTIMATED_STACK, describeGuess } from '../doubts';
import { costAndShare, count, percent } from '../format';
import { Toolbar } from '../parts/controls';
import { Drawing, SaveButton } from '../parts/svg';
import { type Look, Tile, textureOf } from '../parts/tile';
import { Card } from '../parts/tooltip';
import { useViewport } from '../parts/viewport';
import { select, slice, wholeRun } from '../state';
import { markOf } from './stacks';

const LEAST_AREA = 250;
const MOST_DEPTH = 10;
const LABEL_HEIGHT = 16;

/** Recorded stacks serve if the page has all that lead to the function. */
function calleeTree(figures: Slice, id: number) {
  const recorded = summary.has_stacks ? treeBelow(figures.topDown(), id) : undefined;
  return recorded && figures.costOf(id).inclusive - recorded.cost < 1
    ? { root: recorded, isEstimated: false }
    : { root: estimatedTreeBelow(figures, id), isEstimated: true };
}

interface Shown { frame: Frame; children: Shown[] }

function layOutTreemap(root: Frame, width: number, height: number) {
  const leastCost = root.cost * LEAST_AREA / Math.max(width * height, 1);
  const shown = (frame: Frame, depth: number): Shown => ({
    frame,
    children: (depth < MOST_DEPTH ? frame.children() : [])
      .filter(child => child.cost > leastCost).map(child => shown(child, depth + 1)),
  });
  const tree = hierarchy(shown(root, 0)).sum(({ frame, children }) =>
    Math.max(frame.cost - sumOf(children, child => child.frame.cost), 0));
  return treemap<Shown>().size([width, height]).paddingInner(1).paddingOuter(2)
    .paddingTop(node => node.y1 - node.y0 > 2 * LABEL_HEIGHT ? LABEL_HEIGHT : 2)(tree)
    .descendants().filter(node => node.x1 - node.x0 >= 2 && node.y1 - node.y0 >= 2);
}

function lookOf(node: HierarchyRectangularNode<Shown>, isEstimated: boolean): Look {
  const { frame } = node.data;
  const { total } = slice.value;
  const name = nameOf(frame.function);
  const guess = node.parent
    ? wholeRun.value.guessOf(node.parent.data.frame.function, frame.function)
    : undefined;
  const root = node.ancestors().at(-1) ?? node;
  const hasCyclicRoot = slice.value.costOf(root.data.frame.function).cycle !== 0;
  const isDoubtful = isEstimated && node.depth > 1 - Number(hasCyclicRoot);
  const facts = () => ({
    Inclusive: costAndShare(frame.cost, total), Calls: frame.calls > 0 && count(frame.calls),
  });
  const doubts = () => [guess && describeGuess(guess), isDoubtful && ESTIMATED_STACK];
  const hasRoom = node.children === undefined || node.y1 - node.y0 > 2 * LABEL_HEIGHT;
  return {
    label: hasRoom ? name.label : '',
    figures: hasRoom ? percent(frame.cost, total) : '',
    paint: { ...paintOf(name), 'fill-opacity': 0.24 + 0.11 * (node.depth % 4) },
    texture: textureOf(name, guess !== undefined, isDoubtful),
    class: markOf(name, false),
    tip: () => <Card name={name} facts={facts()} doubts={doubts()} />,
  };
}

export function Treemap({ id }: { id: number }) {
  const figures = slice.value;
  const { ref, width, height } = useViewport();
  const { root, isEstimated } = useMemo(() => calleeTree(figures, id), [figures, id]);
  const nodes = useMemo(() => layOutTreemap(root, width, height), [root, width, height]);
  const draw = () => (
    <Drawing label="Treemap" width={width} height={height}>
      {nodes.map(node => (
        <Tile
          x={node.x0}
          y={node.y0}
          width={node.x1 - node.x0}
          height={node.y1 - node.y0}
          look={lookOf(node, isEstimated)}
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
          All that the selected function calls.
          {isEstimated && <b class="doubt"> Dotted boxes are estimated.</b>}
        </span>
        <SaveButton name="treemap" draw={draw} />
      </Toolbar>
      <div class="scroller treemap" ref={ref}>{draw()}</div>
    </>
  );
}
