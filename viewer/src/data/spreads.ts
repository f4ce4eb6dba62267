// How the figures of functions differ over the MPI ranks of a merged profile.
import { type Measure, type SpreadRow, at, chunk, hasChunk } from './chunks';

export interface Spread extends Omit<SpreadRow, 'sum'> { mean: number }

export interface Spreads {
  rankCount: number;
  has: (measure: Measure) => boolean;
  /** The self cost stands in for a measure that the ranks lack. */
  of: (id: number, measure: Measure) => Spread;
}

/** Nothing unless the event has costs in several ranks. */
export function spreadsOf(event: number): Spreads | undefined {
  const data = hasChunk('ranks', event) ? chunk('ranks', event) : undefined;
  if (!data?.self) return undefined;
  const { self, count } = data;
  const of = (id: number, measure: Measure): Spread => {
    const { sum, min, min_rank, max, max_rank } = data[measure] ?? self;
    return {
      min: at(min, id),
      min_rank: at(min_rank, id),
      mean: at(sum, id) / count,
      max: at(max, id),
      max_rank: at(max_rank, id),
    };
  };
  return { rankCount: count, has: measure => measure in data, of };
}
