// A function's listings as one list of rows: its code, with calls and loops between the lines.
import { type CodeRow, type Jump, type Listing, type Loop, rowsOf } from './chunks';
import { groupBy, largestFirst, sumOf } from './collections';

export type ListingRow
  = | { kind: 'code'; code: CodeRow; path: string; jumps: Jump[]; below: number }
    | { kind: 'file'; listing: Listing }
    | { kind: 'problem'; text: string }
    | { kind: 'gap' }
    | { kind: 'loop'; loop: Loop }
    | { kind: 'call'; call: Listing['calls'][number] }
    | { kind: 'inlined'; inlined: Listing['inlined'][number] };

type Position = Pick<CodeRow, 'address' | 'file' | 'line'>;

export function lineKey({ file, line }: Position): string {
  return `${file}:${line}`;
}

export function codeRowsOf(listing: Listing): CodeRow[] {
  return rowsOf<CodeRow>(listing, 'address', 'text', 'file', 'line', 'gap', 'self');
}

export function listingRows(listings: Listing[], loops: Loop[], isAssembly: boolean) {
  const keyOf = (position: Position) => isAssembly ? position.address : lineKey(position);
  const loopsAt = groupBy(loops, keyOf);
  const rows: ListingRow[] = [];
  const rowAt = new Map<string, number>();
  for (const listing of listings) {
    if (!isAssembly) rows.push({ kind: 'file', listing });
    for (const text of listing.problems) rows.push({ kind: 'problem', text });
    const calls = groupBy(largestFirst(listing.calls, each => each.cost), each => each.row);
    const inlinedCode = groupBy(largestFirst(listing.inlined, each => each.cost), each => each.row);
    const jumps = groupBy(listing.jumps, each => each.row);
    codeRowsOf(listing).forEach((row, index) => {
      const code = isAssembly ? row : { ...row, file: listing.id };
      if (code.gap) rows.push({ kind: 'gap' });
      for (const loop of loopsAt.get(keyOf(code)) ?? []) rows.push({ kind: 'loop', loop });
      rowAt.set(keyOf(code), rows.length);
      const parts = [...calls.get(index) ?? [], ...inlinedCode.get(index) ?? []];
      const below = sumOf(parts, part => part.cost);
      rows.push({ kind: 'code', code, path: listing.path, jumps: jumps.get(index) ?? [], below });
      for (const call of calls.get(index) ?? []) rows.push({ kind: 'call', call });
      for (const inlined of inlinedCode.get(index) ?? []) rows.push({ kind: 'inlined', inlined });
    });
  }
  const jumps = rows.flatMap((row, from) => row.kind !== 'code'
    ? []
    : row.jumps.flatMap((jump) => {
        const to = rowAt.get(keyOf(jump));
        const isInFile = isAssembly || jump.file === row.code.file;
        return to === undefined || !isInFile ? [] : { from, to, taken: jump.taken };
      }));
  return { rows, jumps };
}
