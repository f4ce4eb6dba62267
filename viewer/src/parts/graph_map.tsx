// A small map of a graph that is larger than its pane. It marks the part in sight, and moves it.
import type { Paint } from '../colours';
import { drag } from './viewport';

const LONGEST_SIDE = 130;

interface Area { x: number; y: number; width: number; height: number }

interface Props {
  width: number;
  height: number;
  /** With `x` and `y` at their centres. */
  boxes: { box: { paint: Paint }; place: Area }[];
  /** An SVG path. */
  lines: string;
  inSight: Area;
  centreOn: (x: number, y: number) => void;
}

export function GraphMap({ width, height, boxes, lines, inSight, centreOn }: Props) {
  const scale = LONGEST_SIDE / Math.max(width, height);
  const onPointerDown = (down: PointerEvent & { currentTarget: SVGSVGElement }) => {
    const { left, top } = down.currentTarget.getBoundingClientRect();
    drag(down, ({ clientX, clientY }) => {
      centreOn((clientX - left) / scale, (clientY - top) / scale);
    });
  };
  return (
    <svg
      class="graph-map"
      aria-hidden="true"
      viewBox={`0 0 ${width} ${height}`}
      width={width * scale}
      height={height * scale}
      onPointerDown={onPointerDown}
    >
      <path d={lines} />
      {boxes.map(({ box, place }) => (
        <rect
          x={place.x - place.width / 2}
          y={place.y - place.height / 2}
          width={place.width}
          height={place.height}
          fill={box.paint.fill}
        />
      ))}
      <rect class="in-sight" {...inSight} />
    </svg>
  );
}
