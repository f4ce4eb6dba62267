// Usage: node bench.js PAGE
// Prints, as JSON, the seconds that a page takes to answer. bench/view.py runs it.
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

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
await page.goto(pathToFileURL(process.argv[2]).href);
// A user's first look, during which the browser finishes starting too.
await page.waitForTimeout(2000);
const seconds = {};
for (const [name, action] of Object.entries(ACTIONS)) {
  seconds[name] = await page.evaluate(respond, action);
}
console.log(JSON.stringify(seconds));
await browser.close();
