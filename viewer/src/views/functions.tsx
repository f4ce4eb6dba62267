// The list of all functions, with its search and its groups.
import { computed } from '@preact/signals';
import type { FunctionCost, FunctionName } from '../data/chunks';
import { groupBy, largestFirst, sumOf } from '../data/collections';
import { nameOf, summary } from '../data/profile';
import type { Slice } from '../data/slice';
import { baseName, costAndShare, count, counted } from '../format';
import { costColumn, countColumn, nameColumn, objectColumn } from '../parts/columns';
import { Picker, Toolbar } from '../parts/controls';
import { type Column, Table } from '../parts/table';
import { Card } from '../parts/tooltip';
import { choose, chosen, matcher, order, select, selected, slice } from '../state';
import { EXCESS, RanksPicker, balanceColumn, rankColumns, rankFacts, showsRanks } from './ranks';

const GROUPINGS = new Map<string, (name: FunctionName) => string>([
  ['object', name => name.object],
  ['file', name => name.file],
  ['class', name => /^(.*)::/.exec(name.label.replace(/\boperator\b.*/, ''))?.[1] ?? ''],
]);

const matching = computed(() => {
  const matches = matcher.value;
  // Functions that are equally out of balance go by their cost.
  const functions = showsRanks.value
    ? largestFirst(slice.value.functions, row => row[order.value])
    : slice.value.functions;
  return matches ? functions.filter(row => matches(nameOf(row.function))) : functions;
});

const groups = computed(() => {
  const keyOf = GROUPINGS.get(chosen.grouping.value);
  if (!keyOf) return undefined;
  const members = groupBy(matching.value, row => keyOf(nameOf(row.function)) || '[none]');
  return largestFirst(
    [...members].map(([key, rows]) => ({ key, rows, self: sumOf(rows, row => row.self) })),
    group => group.self);
});

const openGroup = computed(() =>
  groups.value?.find(group => group.key === chosen.group.value) ?? groups.value?.[0]);

export function FunctionCard({ row }: { row: FunctionCost }) {
  const { total } = slice.value;
  const facts = {
    Self: costAndShare(row.self, total),
    Inclusive: costAndShare(row.inclusive, total),
    Calls: summary.has_call_counts && count(row.calls),
    Cycle: row.cycle !== 0 && `${row.cycle}: it calls itself, directly or through others`,
    ...rankFacts(row.function),
  };
  return <Card name={nameOf(row.function)} facts={facts} />;
}

function Groups() {
  const rows = groups.value;
  if (!rows) return null;
  type Group = typeof rows[number];
  const label = ({ key }: Group) => chosen.grouping.value === 'class' ? key : baseName(key);
  return (
    <div class="groups">
      <Table<Group>
        label="Groups"
        columns={[
          costColumn('Self', slice.value.total, group => group.self),
          countColumn('Functions', rows, group => group.rows.length),
          { heading: 'Group', cell: label, sortBy: label },
        ]}
        rows={rows}
        sortedBy="Self"
        isCurrent={group => group === openGroup.value}
        tipOf={group => group.key}
        onChoose={(group) => { choose({ group: group.key }); }}
        onMove={(group) => { choose({ group: group.key }, 'adjustment'); }}
      />
    </div>
  );
}

function sumColumns({ total, functions }: Slice): (Column<FunctionCost> | false)[] {
  return [
    costColumn('Self', total, row => row.self, functions[0]?.self),
    (summary.has_stacks || summary.has_calls)
    && costColumn('Inclusive', total, row => row.inclusive),
    summary.has_call_counts && countColumn('Calls', functions, row => row.calls),
  ];
}

export function Functions() {
  const { functions } = slice.value;
  const rows = openGroup.value?.rows ?? matching.value;
  const current = selected.value;
  // In another order, the first selection would pull the list away from its top.
  const isBySelf = order.value === 'self' && !showsRanks.value;
  const sumHeading = isBySelf ? 'Self' : 'Inclusive';
  return (
    <section class="pane functions" aria-label="Functions">
      <Toolbar>
        <input
          type="search"
          aria-label="Search"
          placeholder={`Search ${counted(functions.length, 'function')}  /`}
          value={chosen.search.value}
          onInput={(event) => { choose({ search: event.currentTarget.value }, 'adjustment'); }}
          onKeyDown={(event) => { if (event.key === 'Enter') select(rows[0]?.function); }}
        />
        {matcher.value && <span class="faint" role="status">{count(matching.value.length)}</span>}
        <Picker
          label="Order"
          choice="order"
          options={[['self', 'Self'], ['inclusive', 'Inclusive']]}
        />
        <RanksPicker />
        <Picker
          label="Grouping"
          choice="grouping"
          options={[['', 'No groups'], ...[...GROUPINGS].map(([by]) => [by, `By ${by}`] as const)]}
          resets={{ group: '' }}
        />
      </Toolbar>
      <Groups />
      <Table<FunctionCost>
        key={`${order.value} ${showsRanks.value}`}
        label="Functions"
        columns={[
          ...showsRanks.value ? rankColumns(functions) : sumColumns(slice.value),
          balanceColumn(),
          nameColumn('Function', row => row.function, slice.value),
          objectColumn(row => nameOf(row.function)),
        ]}
        rows={rows}
        sortedBy={showsRanks.value ? EXCESS : sumHeading}
        isCurrent={row => row.function === current && (chosen.function.value !== '' || isBySelf)}
        tipOf={row => <FunctionCard row={row} />}
        onChoose={(row) => { select(row.function); }}
        onMove={(row) => { select(row.function, 'adjustment'); }}
        empty="No function matches."
      />
    </section>
  );
}
