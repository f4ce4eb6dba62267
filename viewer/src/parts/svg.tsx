// What all drawings share: their textures, and saving one as a file.
import { type ComponentChildren, type VNode, render } from 'preact';

/** Of the drawings' fixed-width font. */
export const CHARACTER_WIDTH = 6.7;

export type Texture = 'guessed' | 'cut' | 'estimated';

interface DrawingProps {
  label: string;
  width: number;
  height: number;
  scale?: number;
  children: ComponentChildren;
}

export function Drawing({ label, width, height, scale = 1, children }: DrawingProps) {
  const tile = { width: 6, height: 6, patternUnits: 'userSpaceOnUse' };
  return (
    <svg
      class="drawing"
      role="group"
      aria-label={label}
      viewBox={`0 0 ${width} ${height}`}
      width={width * scale}
      height={height * scale}
    >
      <defs>
        <pattern id="guessed" {...tile} patternTransform="rotate(45)">
          <path class="texture" d="M3 0v6" />
        </pattern>
        <pattern id="cut" {...tile} patternTransform="rotate(45)">
          <path class="texture" d="M3 0v6M0 3h6" />
        </pattern>
        <pattern id="estimated" {...tile}><path class="texture" d="M2 3h1.5" /></pattern>
      </defs>
      <rect class="paper" width={width} height={height} />
      {children}
    </svg>
  );
}

const STYLED = [
  'fill', 'fill-opacity', 'stroke', 'stroke-width', 'stroke-opacity', 'stroke-dasharray', 'opacity',
  'font-family', 'font-size', 'font-style', 'font-weight', 'text-anchor', 'paint-order',
];

/** The file has no style sheet, so each element gets the looks that it has in the page. */
function standalone(drawing: VNode): string {
  const holder = document.body.appendChild(document.createElement('div'));
  holder.hidden = true;
  render(drawing, holder);
  const looks = [...holder.querySelectorAll('rect, path, text, g')].map((element) => {
    const style = getComputedStyle(element);
    return { element, values: STYLED.map(name => [name, style.getPropertyValue(name)] as const) };
  });
  for (const { element, values } of looks) {
    for (const [name, value] of values) element.setAttribute(name, value.replaceAll('"', ''));
  }
  const text = new XMLSerializer().serializeToString(holder.firstChild ?? holder);
  render(null, holder);
  holder.remove();
  return text;
}

export function SaveButton({ name, draw }: { name: string; draw: () => VNode }) {
  const save = () => {
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([standalone(draw())], { type: 'image/svg+xml' }));
    link.download = `${name}.svg`;
    link.click();
  };
  return <button onClick={save}>Save SVG</button>;
}
