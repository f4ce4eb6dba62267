// Arrows in the margin of a listing. Each row draws its own piece of them.
import { ROW_HEIGHT } from './table';

const LANE_WIDTH = 7;
const MOST_LANES = 12;
const HEAD_ROOM = 10;

export interface RowJump { from: number; to: number; taken: number }
interface JumpArrow extends RowJump { lane: number; top: number; bottom: number; weight: number }

/** Short jumps get the inner lanes. Where the lanes run out, the rarest have no arrow. */
export function arrangeArrows(jumps: RowJump[]) {
  const most = jumps.reduce((largest, jump) => Math.max(largest, jump.taken), 1);
  const lanes: JumpArrow[][] = [];
  const arrows = jumps.filter(jump => jump.taken > 0 && jump.from !== jump.to).map(jump => ({
    ...jump,
    lane: 0,
    top: Math.min(jump.from, jump.to),
    bottom: Math.max(jump.from, jump.to),
    weight: Math.sqrt(jump.taken / most),
  }));
  const rank = (arrow: JumpArrow) => (arrow.bottom - arrow.top) * (arrow.weight < 0.1 ? 1e6 : 1);
  for (const arrow of arrows.sort((left, right) => rank(left) - rank(right))) {
    const overlaps = (other: JumpArrow) => other.top <= arrow.bottom && arrow.top <= other.bottom;
    while (lanes[arrow.lane]?.some(overlaps)) ++arrow.lane;
    if (arrow.lane < MOST_LANES) (lanes[arrow.lane] ??= []).push(arrow);
  }
  return { arrows: lanes.flat(), width: lanes.length * LANE_WIDTH + HEAD_ROOM };
}

type Props = ReturnType<typeof arrangeArrows> & { row: number };

export function ArrowPieces({ arrows, width, row }: Props) {
  const middle = ROW_HEIGHT / 2;
  const pieceOf = (arrow: JumpArrow) => {
    const x = width - HEAD_ROOM - arrow.lane * LANE_WIDTH - 2;
    const isEnd = row === arrow.top || row === arrow.bottom;
    const start = `M${x} ${row === arrow.top ? ROW_HEIGHT : 0}`;
    const line = isEnd ? `${start}V${middle}H${width - 2}` : `${start}V${ROW_HEIGHT}`;
    return (
      <g class={arrow.to < arrow.from ? 'arrow cyclic' : 'arrow'}>
        <path class="line" d={line} stroke-width={0.8 + 1.6 * arrow.weight} />
        {row === arrow.to && <path class="head" d={`M${width} ${middle}l-7 -4v8z`} />}
      </g>
    );
  };
  return (
    <svg width={width} height={ROW_HEIGHT} aria-hidden="true">
      {arrows.filter(arrow => arrow.top <= row && row <= arrow.bottom).map(pieceOf)}
    </svg>
  );
}
