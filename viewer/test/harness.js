// Records profiles in a temporary folder, and reads pages as a user sees them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { launchChromium } from './chromium.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const CALLSCOPE = resolve(ROOT, process.env.CALLSCOPE ?? 'build/callscope');
export const PROGRAM = resolve(ROOT, 'tests/programs/view/shop.cc');
export const folder = mkdtempSync(`${tmpdir()}/callscope-viewer-`);

export function run(command, ...words) {
  const env = { PATH: '/usr/bin:/bin', LC_ALL: 'C', XDG_CACHE_HOME: folder };
  const timeout = 120_000;
  return execFileSync(command, words,
    { cwd: folder, env, stdio: 'pipe', maxBuffer: 1e9, timeout });
}

export const callscope = (...words) => run(CALLSCOPE, ...words);
export const json = (...words) => JSON.parse(callscope(...words, '--json'));
export const commas = number => number.toLocaleString('en-US');

/** One tab for all tests, since starting one costs more than most of them. */
export class Viewer {
  problems = [];
  pages = new Map();

  static async start() {
    const viewer = new Viewer();
    viewer.browser = await launchChromium();
    const page = await viewer.browser.newPage({ viewport: { width: 1500, height: 1100 } });
    page.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
    page.on('pageerror', error => viewer.problems.push(error.stack));
    page.on('console', message => viewer.problems.push(message.text()));
    page.on('request', (request) => {
      if (!request.isNavigationRequest()) viewer.problems.push(`requested ${request.url()}`);
    });
    return Object.assign(viewer, { page });
  }

  async stop() {
    await this.browser.close();
    rmSync(folder, { recursive: true });
  }

  /** Fails if the page has requested anything or logged an error. */
  assertQuiet() {
    assert.deepEqual(this.problems.splice(0), []);
  }

  async open(...words) {
    const key = words.join(' ');
    if (!this.pages.has(key)) {
      this.pages.set(key, `${folder}/${this.pages.size}.html`);
      callscope('view', ...words, '-o', this.pages.get(key));
    }
    await this.page.goto('about:blank');
    await this.page.goto(pathToFileURL(this.pages.get(key)).href);
  }

  /** Waits until the page has measured and drawn what the last action changed. */
  settle() {
    return this.page.evaluate(() => new Promise((done) => {
      requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done)));
    }));
  }

  async texts(selector) {
    await this.settle();
    return this.page.locator(selector).allTextContents();
  }

  /** The rows in sight, by heading. Costs are without their shares, and names without marks. */
  async table(label) {
    await this.settle();
    return this.page.getByRole('table', { name: label, exact: true }).evaluate((table) => {
      const [head, ...rows] = table.rows;
      const textOf = cell => (cell.querySelector('.amount, .name') ?? cell).textContent;
      return rows.map(row => Object.fromEntries(
        [...row.cells].map((cell, index) => [head.cells[index].textContent, textOf(cell)])));
    });
  }

  /** The named columns of table(). */
  async columns(label, ...headings) {
    return (await this.table(label)).map(row => headings.map(heading => row[heading]));
  }

  tab(name) {
    return this.page.getByRole('tab', { name, exact: true }).click();
  }

  pick(label, option) {
    return this.page.getByRole('combobox', { name: label, exact: true }).selectOption(option);
  }

  async select(name) {
    const search = this.page.getByRole('searchbox');
    await search.fill(name);
    await this.page.locator('.functions').getByText(name, { exact: true }).click();
    await search.fill('');
  }

  tile(label) {
    return this.page.locator('.view .tile', { has: this.page.getByText(label, { exact: true }) });
  }

  /** The facts and doubts in the tooltip of the widest of some shapes. */
  async tooltip(shapes) {
    await this.settle();
    const widths = await shapes.evaluateAll(all => all.map(shape => shape.getBBox().width));
    await shapes.nth(widths.indexOf(Math.max(...widths))).hover({ position: { x: 3, y: 6 } });
    const [terms, facts] = [await this.texts('.tooltip dt'), await this.texts('.tooltip dd')];
    return {
      ...Object.fromEntries(terms.map((term, index) => [term, facts[index].replace(/ \(.*/, '')])),
      doubts: await this.texts('.tooltip .doubt'),
    };
  }
}
