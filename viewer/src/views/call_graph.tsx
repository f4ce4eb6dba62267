import { useMemo, useState } from 'preact/hooks';
import { paintOf } from '../colours';
import { type Edge, Kind } from '../data/chunks';
import { graphAround } from '../data/neighbourhood';
import { nameOf } from '../data/profile';
import type { Slice } from '../data/slice';
import { count, counted, fitted, percent } from '../format';
import { type Arrow, type Box, GraphPane, layOut } from '../parts/graph';
import { select, slice, wholeRun } from '../state';
import { EdgeCard } from './calls';
import { FunctionCard } from './functions';

const SIZES = [8, 16, 32, 64];
const LONGEST_LABEL = 34;

function boxOf(figures: Slice, id: number, isSelected: boolean): Box {
  const row = figures.costOf(id);
  const name = nameOf(id);
  const { total } = figures;
  const shares = `${percent(row.inclusive, total)}, self ${percent(row.self, total)}`;
  return {
    id,
    lines: [
      { text: fitted(name.label, LONGEST_LABEL), class: 'title' },
      { text: row.cycle === 0 ? shares : `${shares} ↻${row.cycle}` },
    ],
    paint: paintOf(name),
    class: [
      isSelected ? 'selected' : '',
      row.cycle === 0 ? '' : 'cyclic',
      name.kind === Kind.Named ? '' : 'doubtful',
    ].join(' '),
    tip: () => <FunctionCard row={row} />,
    onChoose: () => { select(id); },
  };
}

function arrowOf(figures: Slice, edge: Edge, strongest: number): Arrow {
  const { cycle } = figures.costOf(edge.caller);
  const isCyclic = cycle !== 0 && cycle === figures.costOf(edge.callee).cycle;
  const isGuessed = wholeRun.value.guessOf(edge.caller, edge.callee) !== undefined;
  return {
    from: edge.caller,
    to: edge.callee,
    label: edge.count > 0 ? `${count(edge.count)}×` : percent(edge.cost, figures.total),
    strength: Math.min(edge.cost / strongest, 1),
    class: `${isCyclic ? 'cyclic' : ''} ${isGuessed ? 'guessed' : ''}`,
    tip: () => <EdgeCard edge={edge} />,
  };
}

export function CallGraph({ id }: { id: number }) {
  const figures = slice.value;
  const [size, setSize] = useState(16);
  const { layout, edgesLeftOut } = useMemo(() => {
    const graph = graphAround(figures, id, size);
    const strongest = Math.max(figures.costOf(id).inclusive, 1);
    return {
      ...graph,
      layout: layOut(
        graph.functions.map(each => boxOf(figures, each, each === id)),
        graph.edges.map(edge => arrowOf(figures, edge, strongest))),
    };
  }, [figures, id, size]);
  return (
    <GraphPane label="Call graph" layout={layout} focus={id}>
      <span class="hint">
        The costliest calls around the selection. <span class="cycle">↻</span> marks cycles.
        {edgesLeftOut > 0 && ` ${counted(edgesLeftOut, 'arrow is', 'arrows are')} left out.`}
      </span>
      <select
        aria-label="Size of the graph"
        value={size}
        onChange={(event) => { setSize(Number(event.currentTarget.value)); }}
      >
        {SIZES.map(each => <option value={each}>{each} functions</option>)}
      </select>
    </GraphPane>
  );
}
