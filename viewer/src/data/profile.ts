// What holds for the whole page.
import { type FunctionName, type Names, at, chunk, hasChunk } from './chunks';
import { groupBy, lazy } from './collections';

function namesOf({ name, label, object, file, paths, line, kind }: Names): FunctionName[] {
  return name.map((full, id) => ({
    name: full,
    label: at(label, id),
    object: at(paths, at(object, id)),
    file: at(paths, at(file, id)),
    line: at(line, id),
    kind: at(kind, id),
  }));
}

export const summary = chunk('summary');
export const firstEvent = summary.events.findIndex(event => event.name === summary.event);
export const names = namesOf(chunk('names'));
export const base = hasChunk('base') ? chunk('base') : undefined;
export const comparedNames = lazy(() => namesOf(chunk('compared-names')));

export function nameOf(id: number): FunctionName {
  return at(names, id);
}

const idsByLabel = lazy(() => groupBy(names.keys(), id => nameOf(id).label));

/** What tells a function from others with its label, such as overloads. */
export function distinction(name: FunctionName): string {
  const alike = (idsByLabel().get(name.label) ?? []).map(nameOf);
  if (alike.some(other => other.name !== name.name)) return name.name.replace(name.label, '');
  const isInSeveral = alike.length > 1 && alike.some(other => other.object !== name.object);
  return isInSeveral ? name.object.replace(/.*\//, '') : '';
}

/** A comparison has its own functions, since it joins clones and drops hashes. */
export function counterpartOf(compared: FunctionName): number | undefined {
  const likeness = (name: FunctionName) => Number(name.object === compared.object)
    + Number(name.file === compared.file) + 4 * Number(name.name === compared.name);
  const ids = idsByLabel().get(compared.label) ?? [];
  return ids.reduce<number | undefined>((best, id) =>
    best === undefined || likeness(nameOf(id)) > likeness(nameOf(best)) ? id : best, undefined);
}
