import { signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import type { FunctionName } from '../data/chunks';
import { doubtAbout } from '../doubts';
import { baseName } from '../format';

const shown = signal<{ x: number; y: number; content: ComponentChildren } | undefined>(undefined);

export function hideTooltip() {
  shown.value = undefined;
}

// What was under the pointer may be gone without a word.
for (const name of ['pointerdown', 'keydown', 'wheel', 'popstate']) {
  addEventListener(name, hideTooltip);
}

/** The attributes that give an element a tooltip. */
export function tip(content: () => ComponentChildren) {
  return {
    onPointerMove: (event: PointerEvent) => {
      if (event.buttons !== 0) return;
      shown.value = { x: event.clientX, y: event.clientY, content: content() };
    },
    onPointerLeave: hideTooltip,
  };
}

export function Tooltip() {
  if (!shown.value?.content) return null;
  const { x, y, content } = shown.value;
  const style = {
    ...x < innerWidth / 2 ? { left: x + 14 } : { right: innerWidth - x + 14 },
    ...y < innerHeight * 0.6 ? { top: y + 14 } : { bottom: innerHeight - y + 14 },
  };
  return <div class="tooltip" role="tooltip" style={style}>{content}</div>;
}

export type Facts = Record<string, string | false | undefined>;

interface CardProps { name?: FunctionName; facts?: Facts; doubts?: (string | false | undefined)[] }

export function placeOf({ object, file, line }: FunctionName): string {
  const source = line === 0 ? file : `${file}:${line}`;
  return [baseName(object), source].filter(text => text !== '').join(' · ');
}

export function Card({ name, facts = {}, doubts = [] }: CardProps) {
  return (
    <>
      {name && <p class="full-name">{name.name}</p>}
      {name && <p class="faint">{placeOf(name)}</p>}
      <dl>
        {Object.entries(facts).map(([term, text]) => text && <><dt>{term}</dt><dd>{text}</dd></>)}
      </dl>
      {[name && doubtAbout(name), ...doubts].map(text => text && <p class="doubt">{text}</p>)}
    </>
  );
}
