// The callers and callees of one function.
import type { Edge } from '../data/chunks';
import { nameOf, summary } from '../data/profile';
import type { Side } from '../data/slice';
import { describeGuess } from '../doubts';
import { cost, costAndShare, count } from '../format';
import { Name, costColumn, countColumn } from '../parts/columns';
import { Picker } from '../parts/controls';
import { Table } from '../parts/table';
import { Card } from '../parts/tooltip';
import { chosen, select, slice, wholeRun } from '../state';
import { AllCalls } from './all_calls';

export function EdgeCard({ edge, side }: { edge: Edge; side?: Side }) {
  const guess = wholeRun.value.guessOf(edge.caller, edge.callee);
  const { cycle } = slice.value.costOf(edge.caller);
  const facts = {
    'Call': `${nameOf(edge.caller).label} → ${nameOf(edge.callee).label}`,
    'Inclusive': costAndShare(edge.cost, slice.value.total),
    'Calls': edge.count > 0 && count(edge.count),
    'Per call': edge.count > 0 && edge.cost > 0 && cost(edge.cost / edge.count),
  };
  const doubts = [
    guess && describeGuess(guess),
    cycle !== 0 && cycle === slice.value.costOf(edge.callee).cycle
    && 'Within a cycle. A call adds no cost while its callee is on the stack already.',
  ];
  return <Card name={side && nameOf(edge[side])} facts={facts} doubts={doubts} />;
}

function Neighbours({ id, side }: { id: number; side: Side }) {
  const figures = slice.value;
  const edges = figures.neighbours(id, side);
  const heading = side === 'caller' ? 'Callers' : 'Callees';
  const cell = (edge: Edge) => (
    <>
      <Name name={nameOf(edge[side])} cycle={figures.costOf(edge[side]).cycle} />
      {wholeRun.value.guessOf(edge.caller, edge.callee) && <span class="doubt"> guessed</span>}
    </>
  );
  return (
    <Table<Edge>
      label={heading}
      columns={[
        costColumn('Inclusive', figures.total, edge => edge.cost, figures.costOf(id).inclusive),
        summary.has_call_counts && countColumn('Calls', edges, edge => edge.count),
        summary.has_call_counts && {
          ...countColumn('Per call', edges, edge => edge.cost / Math.max(edge.count, 1)),
          class: 'number optional',
        },
        { heading, cell, sortBy: edge => nameOf(edge[side]).label.toLowerCase() },
      ]}
      rows={edges}
      sortedBy="Inclusive"
      tipOf={edge => <EdgeCard edge={edge} side={side} />}
      onChoose={(edge) => { select(edge[side]); }}
      empty={summary.has_calls ? `No ${side}s.` : 'The profile holds no calls.'}
    />
  );
}

export function ReachPicker() {
  return summary.has_calls
    && <Picker label="Reach" choice="reach" options={[['direct', 'Direct'], ['all', 'All']]} />;
}

export function Calls({ id }: { id: number }) {
  if (chosen.reach.value === 'all' && summary.has_calls) return <AllCalls id={id} />;
  return (
    <div class="side-by-side">
      <Neighbours id={id} side="caller" />
      <Neighbours id={id} side="callee" />
    </div>
  );
}
