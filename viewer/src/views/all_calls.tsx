// Every function above and below one, at any distance.
import { useMemo } from 'preact/hooks';
import { nameOf, summary } from '../data/profile';
import { type Relative, type Relatives, relativesFinder } from '../data/relatives';
import type { Side } from '../data/slice';
import { ESTIMATED_STACK, PRUNED_STACKS } from '../doubts';
import { costAndShare, percent } from '../format';
import { costColumn, nameColumn, widthFor } from '../parts/columns';
import { Table } from '../parts/table';
import { Card } from '../parts/tooltip';
import { select, slice } from '../state';

type Figure = 'inclusive' | 'self';

function markOf(row: Relative, figure: Figure): string {
  if (!summary.has_stacks) return '≈';
  return row.isWhole[figure] ? '' : '≥';
}

function distanceOf({ nearest, furthest }: Relative): string {
  return nearest === furthest ? String(nearest) : `${nearest}–${furthest}`;
}

function RelativeCard({ row, side }: { row: Relative; side: Side }) {
  const text = (figure: Figure) =>
    markOf(row, figure) + costAndShare(row[figure], slice.value.total);
  const costs = side === 'caller'
    ? { 'Cost of the selection below it': text('inclusive') }
    : { 'Inclusive, below the selection': text('inclusive'), 'Self, below it': text('self') };
  const isBound = markOf(row, 'inclusive') === '≥'
    || (side === 'callee' && markOf(row, 'self') === '≥');
  return (
    <Card
      name={nameOf(row.function)}
      facts={{ ...costs, 'Calls apart': distanceOf(row) }}
      doubts={[!summary.has_stacks && ESTIMATED_STACK, isBound && PRUNED_STACKS]}
    />
  );
}

function RelativesTable({ id, side, rows, missing }: { id: number; side: Side } & Relatives) {
  const figures = slice.value;
  const { inclusive } = figures.costOf(id);
  const heading = `All ${side}s`;
  const column = (title: string, figure: Figure) => costColumn<Relative>(
    title, figures.total, row => row[figure], inclusive, row => markOf(row, figure));
  // Estimated stacks share out costs with some slack, which is no loss.
  const isPruned = missing > (summary.has_stacks ? 0 : inclusive / 100);
  const doubts = [
    !summary.has_stacks && '≈ Estimated stacks.',
    isPruned && `The page lacks ${side}s for ${percent(missing, inclusive)} of the cost.`,
  ].filter(Boolean).join(' ');
  return (
    <div class="relatives">
      <Table<Relative>
        label={heading}
        columns={[
          column('Inclusive', 'inclusive'),
          side === 'callee' && { ...column('Self', 'self'), class: 'number optional' },
          {
            heading: 'Distance',
            width: widthFor('', 'Distance'),
            class: 'number distance',
            cell: distanceOf,
            sortBy: row => row.nearest,
          },
          nameColumn(heading, row => row.function, figures),
        ]}
        rows={rows}
        sortedBy="Inclusive"
        tipOf={row => <RelativeCard row={row} side={side} />}
        onChoose={(row) => { select(row.function); }}
        empty={`No ${side}s with any cost.`}
      />
      {doubts && <p class="caveats" title={isPruned ? PRUNED_STACKS : undefined}>{doubts}</p>}
    </div>
  );
}

export function AllCalls({ id }: { id: number }) {
  const figures = slice.value;
  const relativesOf = useMemo(() => relativesFinder(figures), [figures]);
  const { caller, callee } = useMemo(() => relativesOf(id), [relativesOf, id]);
  return (
    <div class="side-by-side">
      <RelativesTable id={id} side="caller" {...caller} />
      <RelativesTable id={id} side="callee" {...callee} />
    </div>
  );
}
