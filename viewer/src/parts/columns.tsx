// The columns and cells that several tables share.
import { objectColour } from '../colours';
import { type FunctionName, Kind } from '../data/chunks';
import { distinction, nameOf } from '../data/profile';
import type { Slice } from '../data/slice';
import { baseName, cost, count, percent } from '../format';
import type { Column } from './table';

/** Wide enough for the figure and for a heading with its arrow. */
export function widthFor(text: string, heading = ''): number {
  return Math.max(text.length, heading.length + 1) * 7.4 + 14;
}

interface CostProps { text: string; amount: number; total: number; longest?: number }

/** A cost with its share, over a bar that is full at `longest`. */
export function Cost({ text, amount, total, longest = total }: CostProps) {
  return (
    <div class="cost" style={{ '--share': `${100 * amount / (longest || 1)}%` }}>
      <span class="amount">{text}</span>
      <span class="share">{percent(amount, total)}</span>
    </div>
  );
}

/** Of a column of costs, given the text of its largest. */
export function costWidth(longest: string): number {
  return widthFor(longest.padEnd(longest.includes(' ') ? 7 : 3)) + 52;
}

/** Empty where there is no cost. A mark, such as ≥, goes before the figure. */
export function costColumn<Row>(
  heading: string, total: number, costOf: (row: Row) => number | undefined, longest = total,
  markOf?: (row: Row) => string,
): Column<Row> {
  const cell = (row: Row) => {
    const amount = costOf(row);
    return amount !== undefined
      && <Cost text={(markOf?.(row) ?? '') + cost(amount)} {...{ amount, total, longest }} />;
  };
  const width = costWidth((markOf ? '≥' : '') + cost(longest));
  return { heading, width, class: 'number', cell, sortBy: row => costOf(row) ?? 0 };
}

export function countColumn<Row>(heading: string, rows: Row[], countOf: (row: Row) => number) {
  const most = rows.reduce((largest, row) => Math.max(largest, countOf(row)), 0);
  return {
    heading,
    width: widthFor(count(most), heading),
    class: 'number',
    cell: (row: Row) => count(countOf(row)),
    sortBy: countOf,
  };
}

export function Swatch({ colour }: { colour: string }) {
  return <span class="swatch" style={{ background: colour }} />;
}

export function Name({ name, cycle = 0 }: { name: FunctionName; cycle?: number }) {
  return (
    <>
      <Swatch colour={objectColour(name.object)} />
      <span class={name.kind === Kind.Named ? 'name' : 'name doubtful'}>{name.label}</span>
      {cycle !== 0 && <span class="cycle" aria-label={`in cycle ${cycle}`}>↻{cycle}</span>}
      {name.kind === Kind.Inlined && <span class="faint"> inlined</span>}
      <span class="faint"> {distinction(name)}</span>
    </>
  );
}

export function nameColumn<Row>(heading: string, idIn: (row: Row) => number, slice: Slice) {
  return {
    heading,
    cell: (row: Row) => <Name name={nameOf(idIn(row))} cycle={slice.costOf(idIn(row)).cycle} />,
    sortBy: (row: Row) => nameOf(idIn(row)).label.toLowerCase(),
  };
}

export function objectColumn<Row>(nameIn: (row: Row) => FunctionName): Column<Row> {
  const text = (row: Row) => baseName(nameIn(row).object);
  return { heading: 'Object', width: 84, class: 'faint optional', cell: text, sortBy: text };
}
