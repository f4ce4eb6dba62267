// The basic blocks of one function that ran, with how often control passed between them.
import { useMemo } from 'preact/hooks';
import { NEUTRAL, paletteColour } from '../colours';
import { type FlowBlock, type FlowEdge, type FunctionCode, rowsOf } from '../data/chunks';
import { groupBy, largestFirst, sumOf } from '../data/collections';
import { codeRowsOf } from '../data/listing_rows';
import { costAndShare, count, counted, percent } from '../format';
import { Notice } from '../parts/controls';
import { type Arrow, type Box, GraphPane, layOut } from '../parts/graph';
import { Card } from '../parts/tooltip';
import { choose } from '../state';
import { describeLoop } from './code';

/** Beyond these, blocks that seldom ran only draw the graph apart. */
const FEW_BLOCKS = 30;
const MOST_BLOCKS = 70;
const MOST_INSTRUCTIONS = 5;
const LONGEST_INSTRUCTION = 36;

function blocksOf(code: FunctionCode, edges: FlowEdge[]) {
  const rows = codeRowsOf(code.assembly);
  const rowAt = new Map(rows.map((row, index) => [row.address, index]));
  const edgesTo = groupBy(edges, edge => edge.to);
  return rowsOf<FlowBlock>(code.flow, 'first', 'last', 'entries').map((block, id) => {
    const instructions = rows.slice(rowAt.get(block.first), (rowAt.get(block.last) ?? -1) + 1);
    const runs = block.entries + sumOf(edgesTo.get(id) ?? [], edge => edge.count);
    return { ...block, id, instructions, runs, self: sumOf(instructions, row => row.self) };
  });
}

type Block = ReturnType<typeof blocksOf>[number];

function abridged(texts: string[]): string[] {
  const hidden = texts.length - MOST_INSTRUCTIONS + 1;
  return hidden < 2 ? texts : [...texts.slice(0, 2), `⋯ ${hidden} more`, ...texts.slice(-2)];
}

function boxOf(block: Block, { loops }: FunctionCode, total: number): Box {
  // Inner loops follow those around them.
  const innermost = loops.filter(loop => loop.blocks.includes(block.id)).at(-1);
  const headed = loops.filter(loop => loop.blocks[0] === block.id);
  const line = block.instructions[0]?.line ? ` line ${block.instructions[0].line}` : '';
  const texts = block.instructions.map(row => row.text.slice(0, LONGEST_INSTRUCTION));
  const facts = () => ({
    Runs: count(block.runs),
    Self: costAndShare(block.self, total),
    Loop: innermost !== undefined && describeLoop(innermost),
  });
  return {
    id: block.id,
    lines: [
      ...headed.map(loop => ({ text: `↻ ${describeLoop(loop)}`, class: 'title loop' })),
      { text: `${block.first}${line}, ${percent(block.self, total)}`, class: 'title' },
      ...block.entries > 0 ? [{ text: `entered ${count(block.entries)}×`, class: 'title' }] : [],
      ...abridged(texts.filter(text => text !== '')).map(text => ({ text })),
    ],
    paint: {
      'fill': innermost ? paletteColour(loops.indexOf(innermost)) : NEUTRAL,
      'fill-opacity': 0.14 + 0.45 * Math.sqrt(block.self / (total || 1)),
    },
    class: headed.length > 0 ? 'cyclic' : '',
    tip: () => <Card facts={facts()} />,
    onChoose: () => { choose({ detail: 'assembly', line: block.first }); },
  };
}

function arrowOf(edge: FlowEdge, { loops }: FunctionCode, most: number): Arrow {
  const goesRound = loops.some(({ blocks }) => blocks[0] === edge.to && blocks.includes(edge.from));
  return {
    ...edge,
    label: count(edge.count),
    strength: Math.sqrt(edge.count / most),
    class: goesRound ? 'cyclic' : '',
    tip: () => `${goesRound ? 'Round the loop' : 'Taken'} ${counted(edge.count, 'time')}`,
  };
}

function graphOf(code: FunctionCode) {
  const edges = rowsOf<FlowEdge>(code.flow, 'from', 'to', 'count');
  const all = blocksOf(code, edges);
  const total = sumOf(all, block => block.self);
  // By runs and not by cost, so that the hot paths stay in one piece.
  const byRuns = largestFirst(all, block => block.runs);
  const leastRuns = (byRuns[0]?.runs ?? 0) / 200;
  const mostRun = byRuns.slice(0, MOST_BLOCKS)
    .filter((block, rank) => rank < FEW_BLOCKS || block.runs >= leastRuns);
  const kept = new Set(mostRun.map(block => block.id));
  const blocks = all.filter(block => kept.has(block.id));
  const shown = edges.filter(edge => kept.has(edge.from) && kept.has(edge.to));
  const most = shown.reduce((largest, edge) => Math.max(largest, edge.count), 1);
  return {
    layout: layOut(
      blocks.map(block => boxOf(block, code, total)), shown.map(edge => arrowOf(edge, code, most))),
    hottest: largestFirst(blocks, block => block.self)[0]?.id ?? 0,
    caption: blocks.length === all.length
      ? counted(all.length, 'block')
      : `The ${blocks.length} most run of ${count(all.length)} blocks, with `
        + `${percent(sumOf(blocks, block => block.self), total)} of the self cost,`,
  };
}

export function ControlFlow({ code }: { code: FunctionCode }) {
  const graph = useMemo(() => code.flow.first.length > 0 ? graphOf(code) : undefined, [code]);
  if (!graph) {
    return (
      <Notice>
        Control flow needs exact counts of instructions and jumps, as callscope count records them.
      </Notice>
    );
  }
  return (
    <GraphPane label="Control flow" layout={graph.layout} focus={graph.hottest}>
      <span class="hint">
        {graph.caption} and {counted(code.loops.length, 'loop')}.
      </span>
    </GraphPane>
  );
}
