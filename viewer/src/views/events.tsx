// One function's costs in every event.
import { useMemo } from 'preact/hooks';
import { summary } from '../data/profile';
import { RecordedSlice } from '../data/slice';
import { ACCURACY } from '../doubts';
import { cost } from '../format';
import { Cost, costWidth } from '../parts/columns';
import { type Column, Table } from '../parts/table';
import { choose, eventId, scopeId } from '../state';
import { WholeRunNotice } from './code';

function rowsOf(scope: number) {
  return summary.events.map((event, id) => ({ ...event, id, slice: new RecordedSlice(scope, id) }));
}

type Row = ReturnType<typeof rowsOf>[number];

export function Events({ id }: { id: number }) {
  const rows = useMemo(() => rowsOf(scopeId.value), [scopeId.value]);
  const figures = (heading: string, key: 'self' | 'inclusive'): Column<Row> => {
    const amount = (row: Row) => row.slice.costOf(id)[key];
    const text = (row: Row) => cost(amount(row), row.id);
    return {
      heading,
      class: 'number',
      width: Math.max(...rows.map(text).map(costWidth)),
      cell: row => <Cost text={text(row)} amount={amount(row)} total={row.slice.total} />,
    };
  };
  return (
    <>
      <WholeRunNotice />
      <Table<Row>
        label="Events"
        columns={[
          figures('Self', 'self'),
          figures('Inclusive', 'inclusive'),
          { heading: 'Event', width: 90, cell: row => row.name },
          { heading: 'Accuracy', width: 84, cell: row => row.accuracy },
          { heading: 'Description', class: 'faint', cell: row => row.description },
        ]}
        rows={rows}
        isCurrent={row => row.id === eventId.value}
        tipOf={row => <><p>{row.description}</p><p class="faint">{ACCURACY[row.accuracy]}</p></>}
        onChoose={(row) => { choose({ event: row.name }); }}
      />
    </>
  );
}
