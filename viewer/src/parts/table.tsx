// A real table that holds only the rows in sight, so that its length costs nothing.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { clamp, sumOf } from '../data/collections';
import { tip } from './tooltip';
import { useViewport } from './viewport';

export const ROW_HEIGHT = 21;
const SPARE_ROWS = 8;

export interface Column<Row> {
  heading: string;
  /** In pixels. Columns without one share the rest. */
  width?: number;
  /** In pixels, for a column without a width. The table scrolls sideways to give it so much. */
  leastWidth?: number;
  class?: string;
  cell: (row: Row, index: number) => ComponentChildren;
  /** Numbers sort falling at first, and texts rising. */
  sortBy?: (row: Row) => number | string;
}

interface Props<Row> {
  label: string;
  columns: (Column<Row> | false)[];
  rows: Row[];
  sortedBy?: string;
  /** This row is marked and brought into sight. */
  isCurrent?: (row: Row) => boolean;
  classOf?: (row: Row) => string;
  tipOf?: (row: Row) => ComponentChildren;
  /** For a click, or Enter. */
  onChoose?: (row: Row) => void;
  /** For the arrow keys. */
  onMove?: (row: Row) => void;
  empty?: string;
}

function sorted<Row>(rows: Row[], column: Column<Row> | undefined, isReversed: boolean) {
  const keyOf = column?.sortBy;
  if (!keyOf) return { rows, isRising: false };
  const keyed = rows.map(row => ({ row, key: keyOf(row) }));
  const isRising = (typeof keyed[0]?.key === 'string') !== isReversed;
  const direction = isRising ? 1 : -1;
  keyed.sort(({ key: left }, { key: right }) =>
    left === right ? 0 : (left < right ? -direction : direction));
  return { rows: keyed.map(({ row }) => row), isRising };
}

export function Table<Row>(props: Props<Row>) {
  const { ref, height, top } = useViewport();
  const [sort, setSort] = useState({ heading: props.sortedBy, isReversed: false });
  const [cursor, setCursor] = useState<Row>();
  const columns = props.columns.filter(column => column !== false);
  const { rows, isRising } = useMemo(
    () => sorted(props.rows, columns.find(each => each.heading === sort.heading), sort.isReversed),
    [props.rows, sort]);
  const current = props.isCurrent ? rows.findIndex(props.isCurrent) : -1;
  const inSight = Math.max(Math.floor(height / ROW_HEIGHT) - 1, 1);

  const reveal = (index: number, margin: number) => {
    const element = ref.current;
    if (!element || index < 0) return;
    const first = element.scrollTop / ROW_HEIGHT;
    if (index < first) element.scrollTop = (index - margin) * ROW_HEIGHT;
    if (index >= first + inSight) element.scrollTop = (index - inSight + 1 + margin) * ROW_HEIGHT;
  };
  useLayoutEffect(() => {
    ref.current?.scrollTo({ top: 0 });
  }, [rows]);
  useLayoutEffect(() => {
    if (rows[current] !== cursor) setCursor(undefined);
    if (height > 0) reveal(current, Math.floor(inSight / 2));
  }, [rows[current], height > 0]);

  const onKeyDown = (event: KeyboardEvent) => {
    const from = cursor === undefined ? current : rows.indexOf(cursor);
    const steps: Record<string, number> = {
      ArrowUp: -1, ArrowDown: 1, PageUp: -inSight, PageDown: inSight,
      Home: -Infinity, End: Infinity,
    };
    const step = event.key === 'Enter' && event.target === ref.current ? 0 : steps[event.key];
    const index = clamp(from + (step ?? 0), 0, rows.length - 1);
    const row = rows[index];
    if (step === undefined || row === undefined) return;
    event.preventDefault();
    setCursor(row);
    reveal(index, 0);
    (step === 0 ? props.onChoose : props.onMove)?.(row);
  };

  const heading = (column: Column<Row>) => {
    const isSorted = column.heading === sort.heading;
    const onClick = () => {
      setSort({ heading: column.heading, isReversed: isSorted && !sort.isReversed });
    };
    return (
      <th
        class={column.class}
        style={{ width: column.width }}
        aria-sort={isSorted ? (isRising ? 'ascending' : 'descending') : undefined}
      >
        {column.sortBy ? <button onClick={onClick}>{column.heading}</button> : column.heading}
      </th>
    );
  };

  const begin = clamp(Math.floor(top / ROW_HEIGHT) - SPARE_ROWS, 0, rows.length - inSight);
  const end = Math.min(begin + inSight + 2 * SPARE_ROWS + 1, rows.length);
  const padding = {
    paddingTop: begin * ROW_HEIGHT,
    height: (rows.length + 1) * ROW_HEIGHT,
    minWidth: columns.some(each => each.leastWidth)
      ? sumOf(columns, each => each.width ?? each.leastWidth ?? 0)
      : undefined,
  };
  return (
    <div class="scroller rows" ref={ref} tabIndex={0} onKeyDown={onKeyDown}>
      <div style={padding}>
        <table aria-label={props.label} aria-rowcount={rows.length + 1}>
          <thead><tr>{columns.map(heading)}</tr></thead>
          <tbody>
            {rows.slice(begin, end).map((row, offset) => (
              <tr
                key={begin + offset}
                class={`${props.classOf?.(row) ?? ''} ${row === cursor ? 'cursor' : ''}`}
                aria-rowindex={begin + offset + 2}
                aria-current={begin + offset === current}
                onClick={() => props.onChoose?.(row)}
                {...tip(() => props.tipOf?.(row))}
              >
                {columns.map(each => <td class={each.class}>{each.cell(row, begin + offset)}</td>)}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length === 0 && <p class="notice">{props.empty}</p>}
    </div>
  );
}
