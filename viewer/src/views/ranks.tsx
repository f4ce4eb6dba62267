// What the list of functions shows of the imbalance between MPI ranks.
import { computed } from '@preact/signals';
import type { FunctionCost, Measure } from '../data/chunks';
import { type Spread, spreadsOf } from '../data/spreads';
import { cost, count } from '../format';
import { widthFor } from '../parts/columns';
import { Picker } from '../parts/controls';
import type { Column } from '../parts/table';
import type { Facts } from '../parts/tooltip';
import { chosen, eventId, order, range, scopeId } from '../state';

export const EXCESS = 'Max−mean';
const BAR_WIDTH = 36;

/** Ranks are compared as wholes, so not within a thread or a range of time. */
const spreads = computed(() =>
  scopeId.value === 0 && !range.value ? spreadsOf(eventId.value) : undefined);

export const showsRanks = computed(() =>
  spreads.value !== undefined && chosen.ranks.value === 'imbalance');

export function RanksPicker() {
  if (!spreads.value) return null;
  const sum = `Sum of ${count(spreads.value.rankCount)} ranks`;
  const options = [['sum', sum], ['imbalance', 'Imbalance']] as const;
  return <Picker label="Ranks" choice="ranks" options={options} />;
}

/** A small mean keeps its fraction, so that one call in four ranks is not 0. */
function withFraction(amount: number, format: (amount: number) => string): string {
  const text = format(amount);
  return amount < 100 && text === count(amount) ? String(Number(amount.toPrecision(3))) : text;
}

export function rankFacts(id: number): Facts {
  const fact = (measure: Measure, format: (amount: number) => string) => {
    if (!spreads.value?.has(measure)) return undefined;
    const { min, min_rank, mean, max, max_rank } = spreads.value.of(id, measure);
    return `min ${format(min)} (rank ${min_rank}), mean ${withFraction(mean, format)}, `
      + `max ${format(max)} (rank ${max_rank})`;
  };
  return {
    'Self by rank': fact('self', cost),
    'Inclusive by rank': fact('inclusive', cost),
    'Calls by rank': fact('calls', count),
  };
}

/** Of the self or inclusive cost, as the list's order says. */
export function rankColumns(rows: FunctionCost[]): Column<FunctionCost>[] {
  const [ranks, measure] = [spreads.value, order.value] as const;
  if (!ranks) return [];
  const most = rows.reduce((all, row) => Math.max(all, ranks.of(row.function, measure).max), 0);
  const column = (heading: string, figureOf: (spread: Spread) => number) => {
    const sortBy = (row: FunctionCost) => figureOf(ranks.of(row.function, measure));
    const cell = (row: FunctionCost) => withFraction(sortBy(row), cost);
    const width = widthFor(cost(most).padEnd(7), ` ${heading} `);
    return { heading, width, class: 'number', cell, sortBy };
  };
  return [
    column(EXCESS, ({ max, mean }) => max - mean),
    { ...column('Min', ({ min }) => min), class: 'number spare' },
    column('Mean', ({ mean }) => mean),
    column('Max', ({ max }) => max),
  ];
}

/** From the minimum to the maximum, on a scale that starts at 0, with a tick at the mean. */
function Balance({ min, mean, max }: Spread) {
  const place = (amount: number) => (BAR_WIDTH - 2) * amount / max;
  return (
    <div class="balance">
      <svg width={BAR_WIDTH} height={11} aria-hidden>
        <rect class="axis" y={5} width={BAR_WIDTH} height={1} />
        <rect class="span" x={place(min)} y={1} width={BAR_WIDTH - place(min)} height={9} />
        <rect class="mean" x={place(mean)} width={2} height={11} />
      </svg>
      <span class="amount">{(max / mean).toFixed(2)}</span>
    </div>
  );
}

export function balanceColumn(): Column<FunctionCost> | false {
  const [ranks, measure] = [spreads.value, order.value] as const;
  if (!ranks) return false;
  const cell = (row: FunctionCost) => {
    const spread = ranks.of(row.function, measure);
    return spread.max > 0 && <Balance {...spread} />;
  };
  const sortBy = (row: FunctionCost) => {
    const { mean, max } = ranks.of(row.function, measure);
    return max / (mean || 1);
  };
  const width = BAR_WIDTH + widthFor(ranks.rankCount.toFixed(2)) + 4;
  return { heading: 'Max/mean', width, class: 'number spare', cell, sortBy };
}
