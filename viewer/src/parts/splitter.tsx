import type { Signal } from '@preact/signals';
import { clamp } from '../data/collections';
import { drag } from './viewport';

interface Props {
  orientation: 'vertical' | 'horizontal';
  /** Of the parent, for what comes before the splitter. */
  percent: Signal<number>;
}

export function Splitter({ orientation, percent }: Props) {
  const moveTo = (share: number) => percent.value = clamp(share, 10, 90);
  const onPointerDown = (down: PointerEvent & { currentTarget: HTMLElement }) => {
    const whole = down.currentTarget.parentElement?.getBoundingClientRect();
    if (!whole) return;
    down.preventDefault();
    drag(down, ({ clientX, clientY }) => moveTo(100 * (orientation === 'vertical'
      ? (clientX - whole.left) / whole.width
      : (clientY - whole.top) / whole.height)));
  };
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key === 'ArrowLeft' || key === 'ArrowUp') moveTo(percent.value - 3);
    if (key === 'ArrowRight' || key === 'ArrowDown') moveTo(percent.value + 3);
  };
  return (
    <div
      class="splitter"
      role="separator"
      tabIndex={0}
      aria-orientation={orientation}
      aria-valuenow={Math.round(percent.value)}
      onPointerDown={onPointerDown}
      onKeyDown={onKeyDown}
    />
  );
}
