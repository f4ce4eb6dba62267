// Usage: node bench.js PAGE
// Prints, as JSON, the seconds that a page takes to appear and to answer. bench/view.py runs it.
import { pathToFileURL } from 'node:url';
import { launchChromium } from './test/chromium.js';

/** Runs in the page: the time from an action until the frame that shows its result is drawn. */
async function respond({ selector, text, action, value }) {
  const element = [...document.querySelectorAll(selector)]
    .find(each => each.textContent.startsWith(text ?? ''));
  const start = performance.now();
  if (value) element.value = value;
  element.dispatchEvent(new globalThis.Event(action, { bubbles: true }));
  await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - start) / 1000;
}

const tab = text => ({ selector: '[role=tab]', text, action: 'click' });
const ACTIONS = {
  'Zoom': { selector: '.tile', text: 'execute_one_pass', action: 'dblclick' },
  'Sort by name': { selector: 'th button', text: 'Function', action: 'click' },
  'Search': { selector: '[type=search]', value: 'bitmap_set', action: 'input' },
  'Select': { selector: '.functions tbody tr', action: 'click' },
  ...Object.fromEntries(['Bottom-up', 'Call graph', 'Treemap', 'Assembly', 'Control flow']
    .map(text => [text, tab(text)])),
};

const start = performance.now();
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
const ready = performance.now();
await page.goto(pathToFileURL(process.argv[2]).href);
await page.evaluate(() => new Promise((done) => {
  const check = () => document.querySelector('.flame .tile')
    ? setTimeout(done)
    : requestAnimationFrame(check);
  requestAnimationFrame(check);
}));
const seconds = { start: (ready - start) / 1000, load: (performance.now() - ready) / 1000 };
for (const [name, action] of Object.entries(ACTIONS)) {
  seconds[name] = await page.evaluate(respond, action);
}
console.log(JSON.stringify(seconds));
await browser.close();
