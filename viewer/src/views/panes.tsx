// The two panes beside the functions: one for the whole picture, and one for the selection.
import type { ComponentChildren } from 'preact';
import { base, nameOf, summary } from '../data/profile';
import { doubtAbout } from '../doubts';
import { costAndShare, counted } from '../format';
import { placeOf, tip } from '../parts/tooltip';
import { type Choices, choose, chosen, selected, slice } from '../state';
import { CallGraph } from './call_graph';
import { Calls, ReachPicker } from './calls';
import { Code, WithCode } from './code';
import { Comparison } from './comparison';
import { ControlFlow } from './control_flow';
import { Events } from './events';
import { FunctionCard } from './functions';
import { Stacks } from './stacks';
import { Treemap } from './treemap';

type PaneName = 'overview' | 'detail';

interface View {
  pane: PaneName;
  key: string;
  title: string;
  draw: (id: number) => ComponentChildren;
}

function view(pane: PaneName, key: string, title: string, draw: View['draw']): View {
  return { pane, key, title, draw };
}

function listing(isAssembly: boolean) {
  return (id: number) => (
    <WithCode id={id}>{code => <Code id={id} code={code} isAssembly={isAssembly} />}</WithCode>
  );
}

export const VIEWS = [
  view('overview', 'top-down', 'Flame graph', () => <Stacks isBottomUp={false} />),
  view('overview', 'bottom-up', 'Bottom-up', () => <Stacks isBottomUp />),
  view('overview', 'call-graph', 'Call graph', id => <CallGraph id={id} />),
  view('overview', 'treemap', 'Treemap', id => <Treemap id={id} />),
  base && view('overview', 'changed-stacks', 'Changed stacks', () => <Comparison of="stacks" />),
  view('detail', 'calls', 'Callers and callees', id => <Calls id={id} />),
  view('detail', 'source', 'Source', listing(false)),
  view('detail', 'assembly', 'Assembly', listing(true)),
  view('detail', 'control-flow', 'Control flow', id =>
    <WithCode id={id}>{code => <ControlFlow code={code} />}</WithCode>),
  base && view('detail', 'changes', 'Changes', () => <Comparison of="functions" />),
  summary.events.length > 1 && view('detail', 'events', 'Events', id => <Events id={id} />),
].filter(each => typeof each === 'object');

export function show({ pane, key }: View, also?: Partial<Choices>) {
  const zoom = pane === 'overview' && key !== chosen.overview.value ? '' : chosen.zoom.value;
  choose({ ...also, [pane]: key, zoom, full: chosen.full.value === '' ? '' : pane });
}

function Selection({ id }: { id: number }) {
  const name = nameOf(id);
  const row = slice.value.costOf(id);
  const facts = [
    `${costAndShare(row.self, slice.value.total)} self`,
    `${costAndShare(row.inclusive, slice.value.total)} inclusive`,
    summary.has_call_counts && counted(row.calls, 'call'),
    placeOf(name),
  ];
  return (
    <div class="selection" {...tip(() => <FunctionCard row={row} />)}>
      <h2 class={doubtAbout(name) && 'doubtful'}>{name.name}</h2>
      <p class="faint">{facts.filter(Boolean).join(' · ')}</p>
    </div>
  );
}

export function Pane({ name }: { name: PaneName }) {
  const views = VIEWS.filter(each => each.pane === name);
  const shown = views.find(each => each.key === chosen[name].value) ?? views[0];
  const isFull = chosen.full.value === name;
  const id = selected.value;
  return (
    <section class={`pane ${name}`} aria-label={name}>
      {name === 'detail' && id !== undefined && <Selection id={id} />}
      <nav role="tablist">
        {views.map(each => (
          <button role="tab" aria-selected={each === shown} onClick={() => { show(each); }}>
            {each.title}
          </button>
        ))}
        <div class="extras">
          {shown?.key === 'calls' && <ReachPicker />}
          <button onClick={() => { choose({ full: isFull ? '' : name }); }}>
            {isFull ? 'Restore' : 'Enlarge'}
          </button>
        </div>
      </nav>
      <div class="view" role="tabpanel" key={shown?.key}>
        {id === undefined ? <p class="notice">Nothing ran here.</p> : shown?.draw(id)}
      </div>
    </section>
  );
}
