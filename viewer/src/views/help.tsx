import { createRef } from 'preact';
import { NEUTRAL, paletteColour } from '../colours';
import { Drawing, type Texture } from '../parts/svg';
import { Tile } from '../parts/tile';
import { Card } from '../parts/tooltip';

const KEYS = {
  '/': 'Search',
  '1 to 9, 0': 'The views, in the order of their tabs',
  'i': 'Self or inclusive cost',
  'a': 'All callers and callees, or the direct ones',
  'm': 'The treemap of callers, or of callees',
  'Tab': 'The next table, graph or control',
  'Arrows': 'Move through a table or a flame graph',
  'Enter': 'Go to a row, or zoom to a frame',
  'Escape': 'Clear the search, then the zoom, then the range',
  'Alt+←, Alt+→': 'Back and forward',
};

const MARKS: { label: string; texture?: Texture; class?: string; fill?: string }[] = [
  { label: 'A function, in the colour of its object' },
  { label: 'Inlined code', class: 'inlined' },
  { label: 'Nameless code', class: 'doubtful', fill: NEUTRAL },
  { label: 'A call whose caller was guessed', texture: 'guessed' },
  { label: 'A cut stack', texture: 'cut', fill: NEUTRAL },
  { label: 'A stack estimated from calls', texture: 'estimated' },
];

const dialog = createRef<HTMLDialogElement>();

export function showHelp() {
  dialog.current?.showModal();
}

export function Help() {
  const mark = ({ fill = paletteColour(0), ...look }: typeof MARKS[number], row: number) => {
    const paint = { 'fill': fill, 'fill-opacity': look.class === 'inlined' ? 0.2 : 0.5 };
    return (
      <Tile
        x={0}
        y={row * 20}
        width={380}
        height={17}
        look={{ class: '', figures: '', tip: () => undefined, paint, ...look }}
        onClick={() => undefined}
      />
    );
  };
  return (
    <dialog ref={dialog} aria-label="Help" onClick={() => dialog.current?.close()}>
      <h2>Keys</h2>
      <Card facts={KEYS} />
      <h2>Marks</h2>
      <Drawing label="Marks" width={380} height={MARKS.length * 20}>{MARKS.map(mark)}</Drawing>
    </dialog>
  );
}
