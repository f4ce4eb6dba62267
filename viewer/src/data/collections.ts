/** Runs `make` once, when its result is first wanted. */
export function lazy<Value>(make: () => Value): () => Value {
  let made: { value: Value } | undefined;
  return () => (made ??= { value: make() }).value;
}

/** Runs `make` once for each key. */
export function remembering<Key, Value extends object>(make: (key: Key) => Value) {
  const made = new Map<Key, Value>();
  return (key: Key): Value => {
    const value = made.get(key) ?? make(key);
    made.set(key, value);
    return value;
  };
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key) {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Finds the places of a key in a column, with no array for each key that nobody asks for. */
export function placesIn(keys: readonly number[], keyCount: number): (key: number) => number[] {
  const first = new Int32Array(keyCount).fill(-1);
  const next = new Int32Array(keys.length);
  for (let place = keys.length - 1; place >= 0; --place) {
    const key = keys[place] ?? 0;
    next[place] = first[key] ?? -1;
    first[key] = place;
  }
  return (key) => {
    const places: number[] = [];
    for (let place = first[key] ?? -1; place >= 0; place = next[place] ?? -1) places.push(place);
    return places;
  };
}

export function sumOf<Item>(items: readonly Item[], numberOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + numberOf(item), 0);
}

export function largestFirst<Item>(items: Iterable<Item>, sizeOf: (item: Item) => number): Item[] {
  return [...items].sort((left, right) => sizeOf(right) - sizeOf(left));
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}
