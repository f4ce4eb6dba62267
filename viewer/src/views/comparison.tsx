// What changed since the profile that --base named, by function and by stack.
import { useMemo } from 'preact/hooks';
import { LESS, MORE, NEUTRAL } from '../colours';
import { type Change, at, chunk } from '../data/chunks';
import { ALL, type Frame, treeOfRows } from '../data/frames';
import { base, comparedNames, counterpartOf } from '../data/profile';
import { ESTIMATED_STACK } from '../doubts';
import { change, cost, counted, growth } from '../format';
import { Name, Swatch, countColumn, widthFor } from '../parts/columns';
import { Notice, Picker, Toolbar } from '../parts/controls';
import { Flame } from '../parts/flame';
import { type Column, Table } from '../parts/table';
import { type Look, textureOf } from '../parts/tile';
import { Card } from '../parts/tooltip';
import { chosen, event, eventId, matcher, order, select, selected } from '../state';
import { markOf, rootLook } from './stacks';

const NOISE = 'Sampling alone can explain this change.';

function comparedName(id: number) {
  return at(comparedNames(), id);
}

function changedLook(frame: Frame, isOld: boolean): Look {
  const [before, after] = isOld ? [frame.cost, frame.other ?? 0] : [frame.other ?? 0, frame.cost];
  const figures = before === after ? '' : `${change(before, after)} ${growth(before, after)}`;
  const size = Math.abs(after - before) / Math.max(before, after, 1);
  const paint = before === after || frame.isNoise
    ? { 'fill': NEUTRAL, 'fill-opacity': 0.22 }
    : { 'fill': after > before ? MORE : LESS, 'fill-opacity': 0.12 + 0.6 * Math.sqrt(size) };
  if (frame.function === ALL) return { ...rootLook(frame), figures, paint };
  const name = comparedName(frame.function);
  const isEstimated = base?.is_estimated ?? false;
  const facts = { Old: cost(before), New: cost(after), Change: figures };
  const doubts = [before !== after && frame.isNoise && NOISE, isEstimated && ESTIMATED_STACK];
  return {
    label: name.label,
    figures,
    paint,
    texture: textureOf(name, false, isEstimated),
    class: markOf(name, counterpartOf(name) === selected.value),
    tip: () => <Card name={name} facts={facts} doubts={doubts} />,
  };
}

function ChangedFlame() {
  const isOld = chosen.widths.value === 'old';
  const root = useMemo(() => {
    const { before, after, is_noise: isNoise } = chunk('changes', eventId.value);
    const rows = chunk(isOld ? 'old-tree' : 'new-tree', eventId.value);
    return { ...treeOfRows(rows, isOld ? before : after), other: isOld ? after : before, isNoise };
  }, [eventId.value, isOld]);
  return (
    <Flame
      label="Changed stacks"
      root={root}
      ownCost={frame => frame.self}
      lookOf={bar => changedLook(bar.frame, isOld)}
      onSelect={(frame, kind) => {
        if (frame.function !== ALL) select(counterpartOf(comparedName(frame.function)), kind);
      }}
    >
      <span class="hint">
        <Swatch colour={MORE} />more <Swatch colour={LESS} />less <Swatch colour={NEUTRAL} />
        the same, over all threads and the whole run
      </span>
      <Picker
        label="Widths"
        choice="widths"
        options={[['new', 'Widths of the new'], ['old', 'Widths of the old']]}
      />
    </Flame>
  );
}

function changeColumns(rows: Change[], longest: string): (Column<Change> | false)[] {
  const number = { class: 'number', width: widthFor(`+${longest}`, 'Change') };
  const side = (heading: string, key: 'before' | 'after'): Column<Change> =>
    ({ ...number, heading, cell: row => cost(row[key]), sortBy: row => row[key] });
  const hasCounts = base?.has_call_counts ?? false;
  return [
    {
      ...number,
      heading: 'Change',
      cell: ({ before, after }) =>
        <span class={after > before ? 'more' : 'less'}>{change(before, after)}</span>,
      sortBy: row => Math.abs(row.after - row.before),
    },
    {
      heading: 'Growth',
      class: 'number',
      width: 76,
      cell: row => growth(row.before, row.after),
      sortBy: row => row.after / row.before || 0,
    },
    side('Old', 'before'),
    side('New', 'after'),
    hasCounts && countColumn('Old calls', rows, row => row.calls_before),
    hasCounts && countColumn('New calls', rows, row => row.calls_after),
    {
      heading: 'Function',
      cell: row => <Name name={comparedName(row.function)} />,
      sortBy: row => comparedName(row.function).label.toLowerCase(),
    },
    hasCounts && { heading: 'Why', width: 130, class: 'faint', cell: row => row.why },
  ];
}

function ChangeTable() {
  const { before, after, is_noise: isNoise, ...lists } = chunk('changes', eventId.value);
  const { rows: all, within_noise: withinNoise } = lists[order.value];
  const matches = matcher.value;
  const rows = useMemo(
    () => all.filter(row => matches?.(comparedName(row.function)) ?? true), [all, matches]);
  return (
    <>
      <Toolbar>
        <span class="hint" role="status">
          {`${cost(before)} → ${cost(after)} ${event.value.name} (${growth(before, after)}). `}
          {isNoise && `${NOISE} `}
          {`The ${order.value} cost or the calls of ${counted(all.length, 'function')} changed. `}
          {withinNoise > 0 && `${counted(withinNoise, 'more is', 'more are')} within the noise.`}
        </span>
      </Toolbar>
      <Table
        label="Changes"
        columns={changeColumns(rows, cost(Math.max(before, after)))}
        rows={rows}
        sortedBy="Change"
        tipOf={row => <Card name={comparedName(row.function)} facts={{ Why: row.why }} />}
        onChoose={(row) => { select(counterpartOf(comparedName(row.function))); }}
        empty="No function changed."
      />
    </>
  );
}

export function Comparison({ of }: { of: 'functions' | 'stacks' }) {
  if (!base?.events.includes(eventId.value)) {
    return <Notice>The old profile lacks the event {event.value.name}.</Notice>;
  }
  return of === 'stacks' ? <ChangedFlame /> : <ChangeTable />;
}
