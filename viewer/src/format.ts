import { at } from './data/chunks';
import { summary } from './data/profile';
import { eventId } from './state';

export function count(number: number): string {
  return String(Math.round(number)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(number: number, singular: string, plural = `${singular}s`): string {
  return `${count(number)} ${number === 1 ? singular : plural}`;
}

export function time(nanoseconds: number): string {
  const units = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']] as const;
  const [size, unit] = units.find(([least]) => nanoseconds >= least) ?? [1, 'ns'];
  const amount = nanoseconds / size;
  return `${amount >= 1000 ? count(amount) : String(Number(amount.toPrecision(3)))} ${unit}`;
}

export function cost(amount: number, event = eventId.value): string {
  const nanoseconds = at(summary.nanoseconds, event);
  return nanoseconds === 0 || amount === 0 ? count(amount) : time(amount * nanoseconds);
}

/** Only all is 100.0%, and only nothing is 0.0%. */
export function percent(part: number, whole: number): string {
  const text = (100 * part / (whole || 1)).toFixed(1);
  if (text === '0.0' && part > 0) return '<0.1%';
  return text === '100.0' && whole - part >= 0.5 ? '>99.9%' : `${text}%`;
}

export function costAndShare(amount: number, total: number): string {
  return `${cost(amount)} (${percent(amount, total)})`;
}

function sign(change: number): string {
  return ['−', '', '+'][Math.sign(change) + 1] ?? '';
}

export function change(before: number, after: number): string {
  return sign(after - before) + cost(Math.abs(after - before));
}

export function growth(before: number, after: number): string {
  if (before === 0) return after === 0 ? '' : 'new';
  return sign(after - before) + percent(Math.abs(after - before), before);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Drops outer scopes or a nameless function's object first, since the end says the most. */
export function fitted(label: string, width: number): string {
  if (label.length <= width) return label;
  if (width < 3) return '';
  const parts = label.replace(/^.*\+0x(?=[\da-f]+$)/, '').split('::');
  while (parts.length > 1 && parts.join('::').length >= width) parts.shift();
  const rest = parts.join('::');
  return rest.length < width ? `…${rest}` : `${rest.slice(0, width - 1)}…`;
}
