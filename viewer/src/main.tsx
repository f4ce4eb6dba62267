import { signal } from '@preact/signals';
import { render } from 'preact';
import { chunk, hasChunk, whenAllIsRead } from './data/chunks';
import { base, firstEvent, summary } from './data/profile';
import { handleKey } from './keyboard';
import { Splitter } from './parts/splitter';
import { Tooltip } from './parts/tooltip';
import { chosen } from './state';
import './style.css';
import { Functions } from './views/functions';
import { Header } from './views/header';
import { Help } from './views/help';
import { Pane } from './views/panes';
import { Timeline } from './views/timeline';

const FIRST_SCREEN_MS = 500;

// Ranks add a column.
const listWidth = signal(hasChunk('ranks', firstEvent) ? 47 : 42);
const overviewHeight = signal(55);

function Panes() {
  const full = chosen.full.value;
  if (full === 'overview' || full === 'detail') {
    return <main class="single"><Pane name={full} /></main>;
  }
  return (
    <main style={{ '--first': `${listWidth.value}%` }}>
      <Functions />
      <Splitter orientation="vertical" percent={listWidth} />
      <div class="stacked" style={{ '--first': `${overviewHeight.value}%` }}>
        <Pane name="overview" />
        <Splitter orientation="horizontal" percent={overviewHeight} />
        <Pane name="detail" />
      </div>
    </main>
  );
}

function draw() {
  render(
    <><Header />{summary.has_timeline && <Timeline />}<Panes /><Help /><Tooltip /></>, root);
}

const root = document.body.appendChild(document.createElement('div'));
root.className = 'page';
addEventListener('keydown', handleKey);
// The usual first screen needs only the chunks that come before this script.
if (location.hash === '' && !base && !summary.has_timeline) draw();
else whenAllIsRead(draw);
// The first zoom then finds it unpacked.
setTimeout(() => chunk('top-down', 0, firstEvent), FIRST_SCREEN_MS);
