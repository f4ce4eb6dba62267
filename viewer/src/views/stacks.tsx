// The flame graphs of the profile's stacks, top-down and bottom-up.
import { useMemo, useState } from 'preact/hooks';
import { NEUTRAL, objectColour, paintOf } from '../colours';
import { type FunctionName, Kind } from '../data/chunks';
import { sumOf } from '../data/collections';
import { ALL, type Frame } from '../data/frames';
import { bottomUpWithInlined, topDownWithInlined } from '../data/inlined';
import { nameOf, summary } from '../data/profile';
import { ESTIMATED_STACK, INLINED, describeGuess } from '../doubts';
import { cost, costAndShare, count, percent } from '../format';
import { Picker } from '../parts/controls';
import { Flame } from '../parts/flame';
import { type Bar, pathToFunction } from '../parts/flame_layout';
import { type Look, textureOf } from '../parts/tile';
import { Card } from '../parts/tooltip';
import { choose, chosen, event, matcher, select, selected, slice, wholeRun } from '../state';

const FEW_FUNCTIONS = 10;

export function rootLook(root: Frame): Look {
  const figures = `${cost(root.cost)} ${event.value.name}`;
  const paint = { 'fill': NEUTRAL, 'fill-opacity': 0.3 };
  return { label: 'all', figures, paint, class: '', tip: () => figures };
}

/** How the search and the selection show on a tile. */
export function markOf(name: FunctionName, isSelected: boolean): string {
  const matches = matcher.value?.(name);
  return [
    name.kind === Kind.Named ? '' : 'doubtful',
    isSelected ? 'selected' : '',
    matches === undefined ? '' : (matches ? 'match' : 'mismatch'),
  ].join(' ');
}

function inlinedLook(frame: Frame, label: string, total: number): Look {
  const host = nameOf(frame.function);
  const name = { ...host, name: label, label, file: '', line: 0, kind: Kind.Named };
  const facts = () => ({ 'Inlined into': host.label, 'Cost': costAndShare(frame.cost, total) });
  return {
    label,
    figures: percent(frame.cost, total),
    paint: { 'fill': objectColour(host.object), 'fill-opacity': 0.2 },
    class: `inlined ${markOf(name, false)}`,
    tip: () => <Card name={name} facts={facts()} doubts={[INLINED]} />,
  };
}

function physicalParent(bar: Bar): number {
  let { parent } = bar;
  while (parent?.frame.inlined) parent = parent.parent;
  return parent?.frame.function ?? ALL;
}

function lookOf(bar: Bar, isBottomUp: boolean, total: number): Look {
  const { frame } = bar;
  if (frame.function === ALL) return rootLook(frame);
  if (frame.inlined) return inlinedLook(frame, frame.inlined.label, total);
  const name = nameOf(frame.function);
  const guess = isBottomUp
    ? wholeRun.value.guessOf(frame.function, physicalParent(bar))
    : wholeRun.value.guessOf(physicalParent(bar), frame.function);
  const isEstimated = !summary.has_stacks && summary.has_calls;
  const calls = frame.calls > 0 && count(frame.calls);
  const facts = () => isBottomUp
    ? { 'Self cost of the top frame': costAndShare(frame.cost, total), 'Its calls': calls }
    : {
        Inclusive: costAndShare(frame.cost, total),
        Self: costAndShare(frame.self + (frame.inlinedSelf ?? 0), total),
        Calls: calls,
      };
  const doubts = () => [guess && describeGuess(guess), isEstimated && ESTIMATED_STACK];
  return {
    label: name.label,
    figures: (calls ? `${calls}× ` : '') + percent(frame.cost, total),
    paint: paintOf(name),
    texture: textureOf(name, guess !== undefined, isEstimated),
    class: markOf(name, frame.function === selected.value),
    tip: () => <Card name={name} facts={facts()} doubts={doubts()} />,
  };
}

export function Stacks({ isBottomUp }: { isBottomUp: boolean }) {
  const [figures, recorded] = [slice.value, wholeRun.value];
  const hasInlined = recorded.inlined.length > 0;
  const showsInlined = hasInlined && chosen.inlined.value === 'yes';
  const root = useMemo(() => {
    const tree = isBottomUp ? figures.bottomUp() : figures.topDown();
    if (!showsInlined) return tree;
    return (isBottomUp ? bottomUpWithInlined : topDownWithInlined)(tree, recorded);
  }, [figures, isBottomUp, showsInlined]);
  const isOutermost = (frame: Frame) =>
    frame.function !== ALL && !frame.inlined && figures.callers(frame.function).length === 0;
  // Where the cost is spread thin, no frame would be wide enough for its name.
  const isFlat = isBottomUp
    && sumOf(root.children().slice(0, FEW_FUNCTIONS), frame => frame.cost) < root.cost / 3;
  const [absent, setAbsent] = useState<number>();
  const zoomToSelection = () => {
    const id = selected.value ?? ALL;
    const isFirst = isBottomUp && root.children().some(frame => frame.function === id);
    const zoom = isFirst ? String(id) : pathToFunction(root, id);
    setAbsent(zoom === undefined ? id : undefined);
    if (zoom !== undefined) choose({ zoom });
  };
  return (
    <Flame
      label={isBottomUp ? 'Bottom-up flame graph' : 'Flame graph'}
      root={root}
      ownCost={frame => isBottomUp ? Number(isOutermost(frame)) * frame.cost : frame.self}
      mostFirst={isFlat && chosen.innermost.value === 'costliest' ? FEW_FUNCTIONS : undefined}
      lookOf={bar => lookOf(bar, isBottomUp, root.cost)}
      onSelect={(frame, kind) => { select(frame.function, kind); }}
    >
      <span class="hint">
        {absent === selected.value && <b class="doubt">The page has no frame of it. </b>}
        {!summary.has_stacks && <b class="doubt">Estimated stacks. </b>}
        {isBottomUp ? 'Self costs, with callers below.' : 'Callees lie below their callers.'}
        {' Double-click to zoom.'}
      </span>
      {isFlat && (
        <Picker
          label="Innermost functions"
          choice="innermost"
          options={[['costliest', `Costliest ${FEW_FUNCTIONS}`], ['all', 'All functions']]}
          resets={{ zoom: '' }}
        />
      )}
      {hasInlined && (
        <Picker
          label="Inlined functions"
          choice="inlined"
          options={[['yes', 'With inlined'], ['no', 'Without inlined']]}
          resets={{ zoom: '' }}
        />
      )}
      <button onClick={zoomToSelection}>Zoom to selection</button>
    </Flame>
  );
}
