import { type FunctionName, Kind, at, chunk } from './data/chunks';
import { largestFirst } from './data/collections';
import { firstEvent, nameOf } from './data/profile';

// Okabe and Ito's colours, which stay apart with any common colour blindness.
const PALETTE = ['#e69f00', '#56b4e9', '#009e73', '#cc79a7', '#d8c800', '#0072b2', '#d55e00'];
export const NEUTRAL = '#8b93a1';
export const MORE = '#e66100';
export const LESS = '#1a85ff';

export function paletteColour(index: number): string {
  return PALETTE[index % PALETTE.length] ?? NEUTRAL;
}

function objectsByCost(): string[] {
  const rows = chunk('functions', 0, firstEvent);
  const costs = new Map<string, number>();
  rows.function.forEach((id, row) => {
    const { object } = nameOf(id);
    costs.set(object, (costs.get(object) ?? 0) + at(rows.self, row));
  });
  return largestFirst(costs, ([, cost]) => cost).map(([object]) => object);
}

const colourOfObject = new Map(objectsByCost().map((path, rank) => [path, paletteColour(rank)]));

export function objectColour(object: string): string {
  return colourOfObject.get(object) ?? NEUTRAL;
}

export interface Paint { 'fill': string; 'fill-opacity': number }

/** The hue tells the object. The shade only tells neighbours apart. */
export function paintOf({ kind, label, object }: FunctionName): Paint {
  let hash = 0;
  for (let index = 0; index < label.length; ++index) {
    hash = (hash * 31 + label.charCodeAt(index)) % 1009;
  }
  const isNamed = kind === Kind.Named || kind === Kind.Inlined;
  return {
    'fill': isNamed ? objectColour(object) : NEUTRAL,
    'fill-opacity': 0.38 + hash % 6 * 0.045,
  };
}
