// When the samples were taken. A range of it narrows all other views.
import { useMemo, useState } from 'preact/hooks';
import { at } from '../data/chunks';
import { clamp, largestFirst, sumOf } from '../data/collections';
import { summary } from '../data/profile';
import { type Range, type Sample, duration } from '../data/samples';
import { time } from '../format';
import { Toolbar } from '../parts/controls';
import { drag, useViewport } from '../parts/viewport';
import { choose, range, samplesByThread, selected } from '../state';
import { describeScope } from './header';

const MOST_LANES = 5;
const AXIS_HEIGHT = 14;

function lanesOf(threads: typeof samplesByThread.value) {
  const lanes = largestFirst(
    threads.filter(({ samples }) => samples.length > 0),
    ({ samples }) => sumOf(samples, sample => sample.cost),
  ).map(({ thread, samples }) => {
    const scope = summary.scopes.find(each => each.threads.join() === String(thread));
    return { label: scope && threads.length > 1 ? describeScope(scope) : '', samples };
  });
  if (lanes.length <= MOST_LANES) return lanes;
  const others = lanes.splice(MOST_LANES - 1);
  const samples = others.flatMap(lane => lane.samples);
  return [...lanes, { label: `${others.length} other threads`, samples }];
}

function histogram(samples: Sample[], buckets: number): Float64Array {
  const sums = new Float64Array(buckets);
  for (const sample of samples) {
    const bucket = Math.min(Math.floor(sample.time / duration() * buckets), buckets - 1);
    sums[bucket] = at(sums, bucket) + sample.cost;
  }
  return sums;
}

interface LaneProps { samples: Sample[]; width: number; top: number; height: number }

function Lane({ samples, width, top, height }: LaneProps) {
  const id = selected.value ?? -1;
  const [all, own] = useMemo(() => {
    const buckets = clamp(Math.floor(samples.length / 4), 20, Math.ceil(width / 3));
    const sums = histogram(samples, buckets);
    const scale = (height - 2) / (Math.max(...sums) || 1);
    const floor = top + height;
    const step = (value: number, bucket: number) =>
      `V${floor - value * scale}H${(bucket + 1) * width / buckets}`;
    const outline = (values: Float64Array) =>
      `M0 ${floor}${[...values].map(step).join('')}V${floor}z`;
    const ofSelected = samples.filter(sample => sample.functions.includes(id));
    return [outline(sums), outline(histogram(ofSelected, buckets))];
  }, [samples, width, top, height, id]);
  return <><path class="all-samples" d={all} /><path class="own-samples" d={own} /></>;
}

/** None so near the end that its label would be cut. */
function ticks(): number[] {
  const unit = 10 ** Math.floor(Math.log10(duration() / 2));
  const step = unit * ([0.2, 0.5, 1, 2].find(size => duration() / (size * unit) <= 12) ?? 5);
  return Array.from({ length: Math.ceil(duration() * 0.97 / step) }, (_, index) => index * step);
}

function chooseRange(one: number, other: number) {
  const ends = [one, other].map(end => Math.round(clamp(end, 0, duration())));
  choose({ range: `${Math.min(...ends)}-${Math.max(...ends)}` });
}

function RangeFields() {
  const [from, to] = range.value ?? [0, duration()];
  const field = (label: string, value: number, other: number) => (
    <input
      type="number"
      aria-label={label}
      step="any"
      value={value / 1000}
      onChange={(event) => { chooseRange(1000 * Number(event.currentTarget.value), other); }}
    />
  );
  return (
    <Toolbar>
      <span class="hint">Drag to choose a range of time. The selected function stands out.</span>
      {field('From', from, to)} to {field('To', to, from)} ms
      <button disabled={!range.value} onClick={() => { choose({ range: '' }); }}>Whole run</button>
    </Toolbar>
  );
}

export function Timeline() {
  const { ref, width } = useViewport();
  const [dragged, setDragged] = useState<Range>();
  const lanes = useMemo(() => lanesOf(samplesByThread.value), [samplesByThread.value]);
  const laneHeight = lanes.length === 1 ? 34 : 20;
  const height = lanes.length * laneHeight + AXIS_HEIGHT;
  const xOf = (microseconds: number) => microseconds / duration() * width;

  const onPointerDown = (down: PointerEvent) => {
    const left = ref.current?.getBoundingClientRect().left ?? 0;
    const timeAt = (event: PointerEvent) => (event.clientX - left) / width * duration();
    drag(down, (event, isLast) => {
      const ends = [timeAt(down), timeAt(event)] as const;
      setDragged(isLast ? undefined : [Math.min(...ends), Math.max(...ends)]);
      if (!isLast) return;
      if (Math.abs(event.clientX - down.clientX) < 3) choose({ range: '' });
      else chooseRange(...ends);
    });
  };
  const [from, to] = (dragged ?? range.value ?? [0, duration()]).map(xOf);
  return (
    <section class="timeline" aria-label="Timeline">
      <RangeFields />
      <div ref={ref} onPointerDown={onPointerDown}>
        <svg class="drawing" width={width} height={height}>
          {width > 0 && lanes.map(({ label, samples }, index) => (
            <>
              <Lane samples={samples} width={width} top={index * laneHeight} height={laneHeight} />
              <text x={4} y={index * laneHeight + 14}>{label}</text>
            </>
          ))}
          {ticks().map(tick => (
            <>
              <path class="texture" d={`M${xOf(tick)} 0V${height}`} />
              <text x={xOf(tick) + 3} y={height - 3}>{tick === 0 ? '0' : time(tick * 1000)}</text>
            </>
          ))}
          <path class="outside" d={`M0 0H${from}V${height}H0zM${to} 0H${width}V${height}H${to}z`} />
        </svg>
      </div>
    </section>
  );
}
