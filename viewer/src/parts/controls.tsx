import type { ComponentChildren } from 'preact';
import { type Choices, choose, chosen } from '../state';

interface PickerProps {
  label: string;
  choice: keyof Choices;
  options: readonly (readonly [value: string, text: string])[];
  /** Other choices that lose their meaning. */
  resets?: Partial<Choices>;
}

export function Picker({ label, choice, options, resets }: PickerProps) {
  const onChange = (event: { currentTarget: HTMLSelectElement }) => {
    choose({ ...resets, [choice]: event.currentTarget.value });
  };
  return (
    <select aria-label={label} title={label} value={chosen[choice].value} onChange={onChange}>
      {options.map(([value, text]) => <option value={value}>{text}</option>)}
    </select>
  );
}

export function Toolbar({ children }: { children: ComponentChildren }) {
  return <div class="toolbar">{children}</div>;
}

export function Notice({ children }: { children: ComponentChildren }) {
  return <p class="notice">{children}</p>;
}
