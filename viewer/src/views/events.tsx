// One function's costs in every event.
import { useMemo } from 'preact/hooks';
import { summary } from '../data/profile';
import { RecordedSlice } from '../data/slice';
import { ACCURACY } from '../doubts';
import { cost, percent } from '../format';
import { type Column, Table } from '../parts/table';
import { choose, eventId, scopeId } from '../state';
import { WholeRunNotice } from './code';

function rowsOf(scope: number) {
  return summary.events.map((event, id) => ({ ...event, id, slice: new RecordedSlice(scope, id) }));
}

type Row = ReturnType<typeof rowsOf>[number];

export function Events({ id }: { id: number }) {
  const rows = useMemo(() => rowsOf(scopeId.value), [scopeId.value]);
  const figures = (heading: string, key: 'self' | 'inclusive'): Column<Row>[] => {
    const amount = (row: Row) => row.slice.costOf(id)[key];
    const share = (row: Row) => percent(amount(row), row.slice.total);
    return [
      { heading, class: 'number', width: 120, cell: row => cost(amount(row), row.id) },
      { heading: '', class: 'number', width: 60, cell: share },
    ];
  };
  return (
    <>
      <WholeRunNotice />
      <Table<Row>
        label="Events"
        columns={[
          ...figures('Self', 'self'),
          ...figures('Inclusive', 'inclusive'),
          { heading: 'Event', width: 90, cell: row => row.name },
          { heading: 'Accuracy', width: 84, cell: row => row.accuracy },
          { heading: 'Description', class: 'faint', cell: row => row.description },
        ]}
        rows={rows}
        isCurrent={row => row.id === eventId.value}
        tipOf={row => ACCURACY[row.accuracy]}
        onChoose={(row) => { choose({ event: row.name }); }}
      />
    </>
  );
}
