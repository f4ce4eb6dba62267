// One frame of a flame graph or a treemap.
import type { ComponentChildren } from 'preact';
import type { Paint } from '../colours';
import { type FunctionName, Kind } from '../data/chunks';
import { fitted } from '../format';
import { CHARACTER_WIDTH, type Texture } from './svg';
import { tip } from './tooltip';

export interface Look {
  label: string;
  /** Shown after the label, if there is room. */
  figures: string;
  paint: Paint;
  texture?: Texture;
  class: string;
  tip: () => ComponentChildren;
}

export function textureOf(name: FunctionName, isGuessed: boolean, isEstimated: boolean) {
  if (name.kind === Kind.Synthetic) return 'cut';
  if (isGuessed) return 'guessed';
  return isEstimated ? 'estimated' : undefined;
}

interface Props {
  x: number;
  y: number;
  width: number;
  height: number;
  look: Look;
  /** Whether it lies on other tiles, whose colours must not shine through. */
  isNested?: boolean;
  /** Whether nothing lies on it, so that its label may run downwards. */
  isBare?: boolean;
  onClick: () => void;
  onDblClick?: () => void;
}

function roomIn(length: number): number {
  return Math.floor((length - 6) / CHARACTER_WIDTH);
}

export function Tile({ x, y, width, height, look, isNested, isBare, onClick, onDblClick }: Props) {
  const shape = { x, y, width, height, rx: width > 8 ? 2 : undefined };
  const isTurned = isBare && height > width && roomIn(width) < look.label.length;
  const [length, thickness] = isTurned ? [height, width] : [width, height];
  const room = thickness < 13 ? 0 : roomIn(length);
  const hasFigures = look.label.length + look.figures.length + 2 <= room;
  const transform = isTurned ? `rotate(90 ${x + 8} ${y + 8})` : undefined;
  const text = { y: y + 12, transform };
  return (
    <g
      class={`tile ${isNested ? 'nested' : ''} ${look.class}`}
      onClick={onClick}
      onDblClick={onDblClick}
      {...tip(look.tip)}
    >
      {isNested && <rect class="paper" {...shape} />}
      <rect class="face" {...shape} {...look.paint} />
      {look.texture && <rect {...shape} fill={`url(#${look.texture})`} />}
      {room >= 3 && <text x={x + 4} {...text}>{fitted(look.label, room)}</text>}
      {hasFigures && <text class="figures" x={x + length - 4} {...text}>{look.figures}</text>}
    </g>
  );
}
