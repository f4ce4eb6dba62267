// One function's source or instructions, with their costs, calls, jumps and loops.
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import type { FunctionCode, Jump, Loop } from '../data/chunks';
import { largestFirst } from '../data/collections';
import { type ListingRow, lineKey, listingRows } from '../data/listing_rows';
import { nameOf } from '../data/profile';
import { baseName, cost, count, counted } from '../format';
import { costColumn, widthFor } from '../parts/columns';
import { Notice } from '../parts/controls';
import { highlighted, highlightedInstruction } from '../parts/highlight';
import { ArrowPieces, arrangeArrows } from '../parts/jump_arrows';
import { Table } from '../parts/table';
import { Card } from '../parts/tooltip';
import { choose, chosen, range, select, wholeRun } from '../state';

const CODE_CHARACTER_WIDTH = 7.3;

export function describeLoop({ trips, entries }: Loop): string {
  const mean = trips / Math.max(entries, 1);
  const each = mean < 100 ? Number(mean.toFixed(1)) : count(mean);
  return `${counted(trips, 'trip')} in ${counted(entries, 'entry', 'entries')}, ${each} each`;
}

type Line = Pick<Jump, 'file' | 'line'>;

/** Empty without a line number. */
function fileAndLine({ sources }: FunctionCode, { file, line }: Line): string {
  const path = sources.find(source => source.id === file)?.path ?? '';
  return line === 0 ? '' : `${baseName(path)}:${line}`;
}

function describeJump(jump: Jump, target: string): string {
  const all = jump.not_taken > 0 ? ` of ${count(jump.taken + jump.not_taken)}` : '×';
  return `${count(jump.taken)}${all} to ${target}`;
}

function jumpNotes(code: FunctionCode, jumps: Jump[], file: number, isAssembly: boolean) {
  const lineOf = (jump: Jump) => jump.file === file ? `line ${jump.line}` : fileAndLine(code, jump);
  return jumps.filter(jump => jump.taken > 0 && (isAssembly || jump.line !== 0))
    .map(jump => describeJump(jump, isAssembly ? jump.address : lineOf(jump)));
}

function textOf(code: FunctionCode, row: ListingRow, isAssembly: boolean): ComponentChildren {
  switch (row.kind) {
    case 'code': {
      const { text, file } = row.code;
      const notes = jumpNotes(code, row.jumps, file, isAssembly);
      return (
        <>
          <code>{isAssembly ? highlightedInstruction(text) : highlighted(text, row.path)}</code>
          {notes.map(note => <span class="jump">{note}</span>)}
        </>
      );
    }
    case 'file': return row.listing.path || 'Unknown file';
    case 'problem': return row.text;
    case 'gap': return '⋯';
    case 'loop': return `↻ loop: ${describeLoop(row.loop)}`;
    case 'inlined': return `↳ inlined ${row.inlined.label}`;
    case 'call': {
      const calls = row.call.count > 0 ? counted(row.call.count, 'call') : 'calls';
      return `→ ${calls} to ${nameOf(row.call.callee).label}`;
    }
  }
}

function selfOf(row: ListingRow): number | undefined {
  if (row.kind === 'file') return row.listing.total;
  return row.kind === 'code' && row.code.self > 0 ? row.code.self : undefined;
}

function inclusiveOf(row: ListingRow): number | undefined {
  if (row.kind === 'call') return row.call.cost;
  if (row.kind === 'loop') return row.loop.inclusive;
  return row.kind === 'inlined' ? row.inlined.cost : undefined;
}

function tipOf(row: ListingRow): ComponentChildren {
  if (row.kind === 'problem') return row.text;
  if (row.kind !== 'call') return undefined;
  const { callee, count: calls, cost: amount } = row.call;
  return <Card name={nameOf(callee)} facts={{ 'Per call': calls > 0 && cost(amount / calls) }} />;
}

export function WholeRunNotice() {
  return range.value ? <Notice>These costs are for the whole run.</Notice> : null;
}

/** Shows `children` only if the page has the function's code. */
export function WithCode({ id, children }: {
  id: number; children: (code: FunctionCode) => ComponentChildren;
}) {
  const code = wholeRun.value.codeOf(id);
  if (code) return <><WholeRunNotice />{children(code)}</>;
  return (
    <Notice>
      {wholeRun.value.costOf(id).inclusive === 0
        ? 'This function has no cost here.'
        : 'The page holds the code of the costliest functions only. Make it with --all-code.'}
    </Notice>
  );
}

export function Code({ id, code, isAssembly }: {
  id: number; code: FunctionCode; isAssembly: boolean;
}) {
  const { rows, margin, hottest, longest } = useMemo(() => {
    const made = listingRows(isAssembly ? [code.assembly] : code.sources, code.loops, isAssembly);
    const lines = made.rows.filter(row => row.kind === 'code');
    return {
      rows: made.rows,
      margin: arrangeArrows(made.jumps),
      hottest: largestFirst(lines, row => row.code.self + row.below),
      longest: lines.reduce((most, { code: { text, file }, jumps }) => Math.max(most,
        [text, ...jumpNotes(code, jumps, file, isAssembly)].join('  ').length), 0),
    };
  }, [code, isAssembly]);
  const line = chosen.line.value;
  const isOnLine = (row: ListingRow) =>
    row.kind === 'code' && (lineKey(row.code) === line || row.code.address === line);
  // The function's own file comes first. What it inlined shows there as a whole.
  const current = hottest.find(isOnLine)
    ?? hottest.find(row => isAssembly || row.code.file === code.sources[0]?.id);
  const { self, inclusive } = wholeRun.value.costOf(id);
  const onChoose = (row: ListingRow) => {
    if (row.kind === 'call') select(row.call.callee);
    if (row.kind !== 'code') return;
    const place = row.code.line === 0 ? row.code.address : lineKey(row.code);
    choose({ function: String(id), line: place }, 'adjustment');
  };
  const position = { class: 'number faint fixed', width: 52 };
  return (
    <Table<ListingRow>
      key={id}
      label={isAssembly ? 'Assembly' : 'Source'}
      columns={[
        { ...costColumn('Self', self, selfOf), sortBy: undefined },
        { ...costColumn('Inclusive', inclusive, inclusiveOf), sortBy: undefined },
        !isAssembly && {
          ...position,
          heading: 'Line',
          cell: row => (row.kind === 'code' && row.code.line) || '',
        },
        isAssembly && {
          ...position,
          heading: 'Address',
          width: widthFor(code.assembly.address.at(-1) ?? '', 'Address'),
          cell: row => row.kind === 'code' && row.code.address,
        },
        {
          heading: '',
          class: 'margin',
          width: margin.width,
          cell: (_, row) => <ArrowPieces {...margin} row={row} />,
        },
        {
          heading: 'Code, with shares of this function',
          leastWidth: isAssembly ? 260 : longest * CODE_CHARACTER_WIDTH + 14,
          cell: row => textOf(code, row, isAssembly),
        },
        isAssembly && code.assembly.line.some(number => number !== 0) && {
          heading: 'Source',
          class: 'faint',
          width: 150,
          cell: row => row.kind === 'code' && fileAndLine(code, row.code),
        },
      ]}
      rows={rows}
      isCurrent={row => row === current}
      classOf={row => `${row.kind}-row ${isOnLine(row) ? 'linked' : ''}`}
      tipOf={tipOf}
      onChoose={onChoose}
      empty="The profile has no addresses. Record it with callscope count, or --dump-instr=yes."
    />
  );
}
