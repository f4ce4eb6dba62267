// All that the user has chosen lives in the URL, so links and the back button work.
import { type ReadonlySignal, computed, signal } from '@preact/signals';
import { type FunctionName, at, whenAllIsRead } from './data/chunks';
import { base, firstEvent, names, summary } from './data/profile';
import { type Range, samplesOf, sliceOfRange } from './data/samples';
import { RecordedSlice } from './data/slice';

const DEFAULTS = {
  event: summary.event,
  scope: '0',
  order: 'self',
  ranks: 'sum',
  function: '',
  line: '',
  search: '',
  grouping: '',
  group: '',
  range: '',
  overview: base ? 'changed-stacks' : 'top-down',
  detail: base ? 'changes' : 'calls',
  reach: 'direct',
  map: 'callees',
  zoom: '',
  inlined: 'yes',
  innermost: 'costliest',
  widths: 'new',
  full: '',
};
export type Choices = typeof DEFAULTS;

function readUrl(): Choices {
  return { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

const choices = signal(readUrl());
addEventListener('popstate', () => {
  whenAllIsRead(() => choices.value = readUrl());
});

type StepKind = 'step' | 'adjustment';

function apply(change: Partial<Choices>, kind: StepKind) {
  const next = { ...choices.value, ...change };
  const given = Object.entries(next)
    .filter(([key, text]) => DEFAULTS[key as keyof Choices] !== text);
  const hash = `#${new URLSearchParams(given).toString()}`;
  choices.value = next;
  if (hash === (location.hash || '#')) return;
  if (kind === 'step') history.pushState(null, '', hash);
  else history.replaceState(null, '', hash);
}

/** A `step` is one that the back button undoes. Typing and scrolling through rows are not. */
export function choose(change: Partial<Choices>, kind: StepKind = 'step') {
  whenAllIsRead(() => { apply(change, kind); });
}

export function select(id: number | undefined, kind?: 'adjustment') {
  if (id !== undefined && id >= 0) choose({ function: String(id), line: '' }, kind);
}

/** One signal for each choice, so that a view is drawn again only for those that it reads. */
export const chosen = Object.fromEntries(Object.keys(DEFAULTS).map(key =>
  [key, computed(() => choices.value[key as keyof Choices])],
)) as Record<keyof Choices, ReadonlySignal<string>>;

function indexIn(items: readonly unknown[], text: string): number | undefined {
  return /^\d+$/.test(text) && Number(text) < items.length ? Number(text) : undefined;
}

export const eventId = computed(() => {
  const index = summary.events.findIndex(each => each.name === chosen.event.value);
  return index < 0 ? firstEvent : index;
});
export const event = computed(() => at(summary.events, eventId.value));
export const scopeId = computed(() => indexIn(summary.scopes, chosen.scope.value) ?? 0);
export const order = computed(() => chosen.order.value === 'inclusive' ? 'inclusive' : 'self');

export const range = computed((): Range | undefined => {
  const ends = summary.has_timeline ? /^(\d+)-(\d+)$/.exec(chosen.range.value) : null;
  return ends ? [Number(ends[1]), Number(ends[2])] : undefined;
});

export const samplesByThread = computed(() => at(summary.scopes, scopeId.value).threads
  .map(thread => ({ thread, samples: samplesOf(thread, eventId.value) })));

export const wholeRun = computed(() => new RecordedSlice(scopeId.value, eventId.value));
export const slice = computed(() => range.value
  ? sliceOfRange(samplesByThread.value.flatMap(each => each.samples), range.value, wholeRun.value)
  : wholeRun.value);

export const selected = computed(() =>
  indexIn(names, chosen.function.value) ?? slice.value.functions[0]?.function);

/** Nothing without a search. A name matches if it has every word, in any case. */
export const matcher = computed(() => {
  const words = chosen.search.value.toLowerCase().split(' ').filter(word => word !== '');
  if (words.length === 0) return undefined;
  return (name: Pick<FunctionName, 'name' | 'label'>) => {
    const text = `${name.name}\n${name.label}`.toLowerCase();
    return words.every(word => text.includes(word));
  };
});
