// Boxes and arrows in layers, for the call graph and the control-flow graph.
import dagre from '@dagrejs/dagre';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { at } from '../data/chunks';
import { clamp } from '../data/collections';
import { Toolbar } from './controls';
import { GraphMap } from './graph_map';
import { CHARACTER_WIDTH, Drawing, SaveButton } from './svg';
import { tip } from './tooltip';
import { drag, useViewport } from './viewport';

const LINE_HEIGHT = 14;
const PADDING = 7;

export interface Box {
  id: number;
  lines: { text: string; class?: string }[];
  paint: { 'fill': string; 'fill-opacity': number };
  class: string;
  tip: () => ComponentChildren;
  onChoose: () => void;
}

export interface Arrow {
  from: number;
  to: number;
  label: string;
  /** From 0 to 1. */
  strength: number;
  class: string;
  tip: () => ComponentChildren;
}

interface Point { x: number; y: number }

export function layOut(boxes: Box[], arrows: Arrow[]) {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 16, edgesep: 10, ranksep: 22, marginx: 14, marginy: 14 });
  for (const { id, lines } of boxes) {
    graph.setNode(String(id), {
      width: Math.max(...lines.map(line => line.text.length)) * CHARACTER_WIDTH + 2 * PADDING,
      height: lines.length * LINE_HEIGHT + PADDING,
    });
  }
  const keyOf = ({ from, to }: Arrow, index: number) =>
    ({ v: String(from), w: String(to), name: String(index) });
  arrows.forEach((arrow, index) => {
    graph.setEdge(keyOf(arrow, index), {
      width: arrow.label.length * CHARACTER_WIDTH,
      height: LINE_HEIGHT,
      labeloffset: 6,
      weight: 1 + Math.round(arrow.strength * 4),
    });
  });
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: boxes.map(box => ({ box, place: graph.node(String(box.id)) })),
    arrows: arrows.map((arrow, index) => {
      const route = graph.edge(keyOf(arrow, index)) as Point & { points: Point[] };
      const box = graph.node(String(arrow.from));
      return { arrow, route: arrow.from === arrow.to ? loopBeside(box, arrow.label) : route };
    }),
  };
}

type Layout = ReturnType<typeof layOut>;

function loopBeside(box: Point & { width: number }, label: string) {
  const edge = box.x + box.width / 2;
  const offsets = [[0, -8], [16, -12], [16, 12], [0, 8]] as const;
  return {
    x: edge + 20 + label.length * CHARACTER_WIDTH / 2,
    y: box.y,
    points: offsets.map(([x, y]) => ({ x: edge + x, y: box.y + y })),
  };
}

function curveThrough(points: Point[]): string {
  return points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${x} ${y}`;
    return next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
  }).join('');
}

function ArrowShape({ arrow, route }: Layout['arrows'][number]) {
  const end = at(route.points, route.points.length - 1);
  const before = at(route.points, route.points.length - 2);
  const degrees = Math.atan2(end.y - before.y, end.x - before.x) * 180 / Math.PI;
  const size = 1 + arrow.strength * 0.5;
  return (
    <g class={`arrow ${arrow.class}`} {...tip(arrow.tip)}>
      <path class="line" d={curveThrough(route.points)} stroke-width={1 + 3 * arrow.strength} />
      <path
        class="head"
        d="M1 0L-7 -3.5v7z"
        transform={`translate(${end.x} ${end.y}) rotate(${degrees}) scale(${size})`}
      />
      <text x={route.x} y={route.y + 4}>{arrow.label}</text>
    </g>
  );
}

function BoxShape({ box, place: { x, y, width, height } }: Layout['boxes'][number]) {
  return (
    <g
      class={`box ${box.class}`}
      transform={`translate(${x - width / 2} ${y - height / 2})`}
      role="button"
      tabindex={0}
      onClick={box.onChoose}
      onKeyDown={(event) => { if (event.key === 'Enter') box.onChoose(); }}
      {...tip(box.tip)}
    >
      <rect class="outlined" width={width} height={height} rx={4} {...box.paint} />
      {box.lines.map((line, index) =>
        <text class={line.class} x={PADDING} y={(index + 1) * LINE_HEIGHT}>{line.text}</text>)}
    </g>
  );
}

interface Props { label: string; layout: Layout; focus: number; children: ComponentChildren }

/** Starts as large as fits and stays readable, with the box `focus` in the middle. */
export function GraphPane({ label, layout, focus, children }: Props) {
  const { ref, width, height, top, left } = useViewport();
  const [zoom, setZoom] = useState<{ of: Layout; scale: number }>();
  const fitting = Math.min((width - 4) / layout.width, (height - 4) / layout.height, 1);
  const scale = zoom?.of === layout ? zoom.scale : Math.max(fitting, 0.85);
  const zoomTo = (next: number) => { setZoom({ of: layout, scale: clamp(next, 0.02, 3) }); };
  const centreOn = (x: number, y: number) => {
    ref.current?.scrollTo(x * scale - width / 2, y * scale - height / 2);
  };
  useLayoutEffect(() => {
    const { x = 0, y = 0 } = layout.boxes.find(({ box }) => box.id === focus)?.place ?? {};
    centreOn(x, y);
  }, [layout, scale, width > 0]);

  const pan = (down: PointerEvent) => {
    const { scrollLeft = 0, scrollTop = 0 } = ref.current ?? {};
    drag(down, ({ clientX, clientY }) => ref.current?.scrollTo(
      scrollLeft + down.clientX - clientX, scrollTop + down.clientY - clientY));
  };
  const onWheel = (event: WheelEvent) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomTo(scale * (event.deltaY < 0 ? 1.1 : 1 / 1.1));
  };
  const draw = (size: number) => (
    <Drawing label={label} width={layout.width} height={layout.height} scale={size}>
      {layout.arrows.map(each => <ArrowShape {...each} />)}
      {layout.boxes.map(each => <BoxShape key={each.box.id} {...each} />)}
    </Drawing>
  );
  // Scrolling moves only the map's frame.
  const drawing = useMemo(() => draw(scale), [layout, scale]);
  const overflows = width > 0 && (layout.width * scale > width || layout.height * scale > height);
  const inSight = { x: left / scale, y: top / scale, width: width / scale, height: height / scale };
  return (
    <>
      <Toolbar>
        {children}
        <button aria-label="Zoom out" onClick={() => { zoomTo(scale / 1.25); }}>−</button>
        <button aria-label="Zoom in" onClick={() => { zoomTo(scale * 1.25); }}>+</button>
        <button onClick={() => { zoomTo(fitting); }}>Fit</button>
        <SaveButton name={label.toLowerCase().replaceAll(' ', '-')} draw={() => draw(1)} />
      </Toolbar>
      <div class="scroller graph" ref={ref} tabIndex={0} onWheel={onWheel}>
        <div onPointerDown={pan}>{drawing}</div>
      </div>
      {overflows && (
        <GraphMap
          {...layout}
          lines={layout.arrows.map(({ route }) => curveThrough(route.points)).join('')}
          inSight={inSight}
          centreOn={centreOn}
        />
      )}
    </>
  );
}
