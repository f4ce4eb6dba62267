// Draws any tree of stacks as a flame graph, with its root at the top.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { clamp } from '../data/collections';
import type { Frame } from '../data/frames';
import { costAndShare } from '../format';
import { choose, chosen } from '../state';
import { Toolbar } from './controls';
import { type Bar, type Rest, layOutFlame, pathTo } from './flame_layout';
import { Drawing, SaveButton } from './svg';
import { type Look, Tile } from './tile';
import { Card, tip } from './tooltip';
import { useViewport } from './viewport';

const BAR_HEIGHT = 17;
const ROWS_IN_STEP = 8;

interface Props {
  label: string;
  root: Frame;
  /** The part of a frame's cost that belongs to no child. */
  ownCost: (frame: Frame) => number;
  /** Until the user zooms, only so many of the root's children are shown. */
  mostFirst?: number;
  lookOf: (bar: Bar) => Look;
  onSelect: (frame: Frame, kind?: 'adjustment') => void;
  children: ComponentChildren;
}

function RestShape({ rest, total }: { rest: Rest; total: number }) {
  const card = () => (
    <Card
      facts={{ 'Smaller frames': costAndShare(rest.cost, total) }}
      doubts={[rest.leftOut >= 1
        && `The page had no room for ${costAndShare(rest.leftOut, total)} of these. `
        + 'Make it with --focus FUNCTION to go deeper.']}
    />
  );
  const y = (rest.parent.row + 1) * BAR_HEIGHT;
  return (
    <rect class="rest" x={rest.x} y={y} width={rest.width - 1} height={6} {...tip(card)} />
  );
}

function neighbour(bar: Bar, key: string): Bar | undefined {
  const siblings = bar.parent?.children ?? [];
  const moves: Record<string, Bar | undefined> = {
    ArrowUp: bar.parent,
    ArrowDown: bar.children[0],
    ArrowLeft: siblings[siblings.indexOf(bar) - 1],
    ArrowRight: siblings[siblings.indexOf(bar) + 1],
  };
  return moves[key];
}

export function Flame(props: Props) {
  const { label, root, ownCost, mostFirst = Infinity, lookOf, onSelect, children } = props;
  const { ref, width, height, top } = useViewport();
  const path = chosen.zoom.value;
  const layout = useMemo(
    () => layOutFlame(root, path, width, ownCost, mostFirst), [root, path, width, mostFirst]);
  const [marked, setMarked] = useState<Frame>();
  const cursor = layout.bars.find(bar => bar.frame === marked) ?? layout.zoomed;
  const zoomTo = (bar: Bar) => { choose({ zoom: pathTo(bar) }); };
  useLayoutEffect(() => {
    ref.current?.scrollTo({ top: 0 });
  }, [path]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === 'Enter') zoomTo(cursor);
    if (!event.key.startsWith('Arrow') || event.altKey) return;
    event.preventDefault();
    const next = neighbour(cursor, event.key);
    if (!next) return;
    if (next.isAncestor) zoomTo(next);
    setMarked(next.frame);
    onSelect(next.frame, 'adjustment');
    const y = next.row * BAR_HEIGHT;
    ref.current?.scrollTo({ top: clamp(top, y + BAR_HEIGHT - height, y) });
  };

  const tileOf = (bar: Bar) => {
    const look = lookOf(bar);
    if (bar.isAncestor) look.class += ' ancestor';
    if (bar === cursor) look.class += ' cursor';
    const onClick = () => {
      setMarked(bar.frame);
      onSelect(bar.frame);
    };
    const { x, row } = bar;
    const shape = { x, y: row * BAR_HEIGHT, width: bar.width - 1, height: BAR_HEIGHT - 1 };
    return <Tile {...shape} look={look} onClick={onClick} onDblClick={() => { zoomTo(bar); }} />;
  };
  const draw = (firstRow: number, endRow: number) => {
    const isShown = (bar: Bar) => bar.row >= firstRow && bar.row < endRow;
    return (
      <Drawing label={label} width={width} height={layout.rows * BAR_HEIGHT}>
        {width > 0 && layout.bars.filter(isShown).map(tileOf)}
        {layout.rests.filter(rest => isShown(rest.parent))
          .map(rest => <RestShape rest={rest} total={root.cost} />)}
      </Drawing>
    );
  };
  const firstRow = Math.floor(top / BAR_HEIGHT) - ROWS_IN_STEP;
  return (
    <>
      <Toolbar>
        {children}
        <button disabled={path === ''} onClick={() => { choose({ zoom: '' }); }}>Zoom out</button>
        <SaveButton name="flame-graph" draw={() => draw(0, layout.rows)} />
      </Toolbar>
      <div class="scroller flame" ref={ref} tabIndex={0} onKeyDown={onKeyDown}>
        {draw(firstRow, firstRow + height / BAR_HEIGHT + 2 * ROWS_IN_STEP)}
      </div>
    </>
  );
}
