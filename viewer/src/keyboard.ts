// The keys that work everywhere. Tables and graphs handle their own.
import { type Choices, choose, chosen, order } from './state';
import { showHelp } from './views/help';
import { VIEWS, show } from './views/panes';

function clearOneChoice() {
  const key = (['search', 'zoom', 'range'] as const).find(each => chosen[each].value !== '');
  if (key) choose({ [key]: '' });
}

/** Shows a view in its second form, or in its first if the second is in sight already. */
function switchForm(key: string, choice: keyof Choices, [first, second]: [string, string]) {
  const view = VIEWS.find(each => each.key === key);
  if (!view) return;
  const isInSight = chosen[view.pane].value === key && chosen[choice].value === second;
  show(view, { [choice]: isInSight ? first : second });
}

const ACTIONS = new Map<string, () => void>([
  ['/', () => document.querySelector<HTMLInputElement>('input[type=search]')?.select()],
  ['?', showHelp],
  ['i', () => { choose({ order: order.value === 'self' ? 'inclusive' : 'self' }); }],
  ['a', () => { switchForm('calls', 'reach', ['direct', 'all']); }],
  ['m', () => { switchForm('treemap', 'map', ['callees', 'callers']); }],
  ['Escape', clearOneChoice],
  ...VIEWS.slice(0, 10)
    .map((view, index) => [String((index + 1) % 10), () => { show(view); }] as const),
]);

export function handleKey(event: KeyboardEvent) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector('dialog[open]')) return;
  if (target instanceof HTMLInputElement) {
    if (target.type === 'search' && (key === 'ArrowDown' || key === 'Enter')) {
      document.querySelector<HTMLElement>('.functions > .rows')?.focus();
    }
    if (key !== 'Escape') return;
    target.blur();
  }
  const action = ACTIONS.get(key);
  if (!action) return;
  event.preventDefault();
  action();
}
