// What ran, how it was measured, and which part of it the page shows.
import type { Scope } from '../data/chunks';
import { base, summary } from '../data/profile';
import { ACCURACY } from '../doubts';
import { cost, counted, fitted, percent } from '../format';
import { Picker } from '../parts/controls';
import { tip } from '../parts/tooltip';
import { event, slice } from '../state';
import { showHelp } from './help';

export function describeScope({ pid, tid, thread = '', command = '' }: Scope): string {
  if (pid === undefined) return 'All threads';
  const program = fitted(command.replace(/^\S*\//, ''), 40);
  return tid === undefined ? `Process ${pid} ${program}` : `Thread ${tid} ${thread || program}`;
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
}

function Caveats() {
  const leftOut = summary.scopes_left_out;
  const caveats = [
    ...summary.caveats,
    ...base?.caveats.map(text => `Old profile: ${text}`) ?? [],
    ...leftOut > 0 ? [`${leftOut} cheaper threads and processes cannot be chosen alone.`] : [],
  ];
  const [first, ...others] = caveats;
  if (others.length === 0) return first ? <p class="caveats">{first}</p> : null;
  return (
    <details class="caveats">
      <summary>{first} <b>And {counted(others.length, 'more note')}.</b></summary>
      {others.map(text => <p>{text}</p>)}
    </details>
  );
}

export function Header() {
  const { accuracy, name } = event.value;
  const whole = summary.scopes[0]?.self ?? 0;
  const events = summary.events.map(each =>
    [each.name, [each.name, each.description].filter(Boolean).join(': ')] as const);
  const scopes = summary.scopes.map((scope, index) => {
    const share = index > 0 ? ` (${percent(scope.self, whole)})` : '';
    return [String(index), describeScope(scope) + share] as const;
  });
  const commands = () => (
    <><p>{summary.command}</p>{base && <p>Compared with: {base.command}</p>}</>
  );
  return (
    <>
      <header>
        <b>callscope</b>
        <h1 {...tip(commands)}>{summary.command}</h1>
        <span class="total"><b>{cost(slice.value.total)}</b> {name}</span>
        <span class={`accuracy ${accuracy}`} {...tip(() => ACCURACY[accuracy])}>{accuracy}</span>
        <Picker label="Event" choice="event" options={events} />
        {scopes.length > 1 && <Picker label="Thread or process" choice="scope" options={scopes} />}
        <button aria-label="Switch theme" title="Switch theme" onClick={switchTheme}>◐</button>
        <button aria-label="Help" title="Keys and marks" onClick={showHelp}>?</button>
      </header>
      <Caveats />
    </>
  );
}
