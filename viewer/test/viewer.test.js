// Clicks through the page in Chromium. Its figures must be those of the other commands.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { after, before, describe, it } from 'node:test';
import { PROGRAM, Viewer, callscope, commas, folder, json, run } from './harness.js';

const SCAN = 'Shelf::scan(int, int)';
const [COUNTED, SAMPLED, IMPORTED] = ['count.prof', 'sample.prof', 'callgrind.out'];
let viewer;
let page;

function test(name, body) {
  it(name, async () => {
    await body();
    viewer.assertQuiet();
  });
}

function record() {
  const shop = (orders, columns = 5000) => ['./shop', String(orders), String(columns)];
  run('g++', '-O1', '-g', '-pthread', '-Wl,-z,now', PROGRAM, '-o', 'shop');
  callscope('count', '-o', COUNTED, '--', ...shop(40));
  callscope('count', '-o', 'old.prof', '--', ...shop(30));
  callscope('count', '--cache-sim', '-o', 'cache.prof', '--', ...shop(4));
  callscope('sample', '-F', '4000', '-o', SAMPLED, '--', ...shop(4, 20_000_000));
  run('valgrind', '--tool=callgrind', '--dump-instr=yes', '--collect-jumps=yes',
    '--separate-recs=1', `--callgrind-out-file=${IMPORTED}`, ...shop(40));
}

const labels = () => viewer.texts('.flame .tile text:not(.figures)');
const shortName = row => row.function.replace(/\(.*\)$/, '');
const figures = row => [row.self, row.inclusive, row.calls].map(each => each?.toLocaleString('en'));
const shown = (rows, headings) => rows.map(row => headings.map(key => row[key]));

async function assertFunctionsAre(rows) {
  const table = shown(await viewer.table('Functions'), ['Self', 'Inclusive', 'Calls']);
  assert.ok(table.length >= Math.min(rows.length, 40));
  assert.deepEqual(table, rows.slice(0, table.length).map(figures));
}

function testFiguresOf(profile) {
  const report = (...words) => json('report', profile, ...words);

  test('opens with the functions by self cost', async () => {
    await viewer.open(profile);
    const { rows, total, events } = report();
    await assertFunctionsAre(rows);
    assert.deepEqual(await viewer.texts('.selection h2, .total b, .accuracy'),
      [commas(total), events[0].accuracy, SCAN]);
  });

  test('orders by inclusive cost', async () => {
    await viewer.pick('Order', 'inclusive');
    const table = await viewer.columns('Functions', 'Inclusive');
    assert.deepEqual(table.flat(),
      report('--inclusive').rows.slice(0, table.length).map(row => commas(row.inclusive)));
  });

  test('lists callers and callees', async () => {
    for (const [name, side] of [['Shelf::scan', 'Callers'], ['main', 'Callees']]) {
      await viewer.select(name);
      const key = side.toLowerCase();
      const rows = report(`--${key}`, name).functions[0][key];
      const table = shown(await viewer.table(side), ['Inclusive', 'Calls']);
      assert.deepEqual(table.sort(), rows.map(row => figures(row).slice(1)).sort());
    }
  });

  test('draws the trees of report', async () => {
    const main = report('--tree').rows.find(row => row.function === 'main');
    const { Self, Inclusive, doubts } = await viewer.tooltip(viewer.tile('main'));
    assert.deepEqual([Self, Inclusive], [commas(main.self), commas(main.inclusive)]);
    assert.equal(doubts.some(text => text.includes('never have run')), profile === IMPORTED);
    await viewer.tab('Bottom-up');
    const caller = report('--bottom-up').rows.find(row => row.function === 'main');
    const facts = await viewer.tooltip(viewer.tile('main'));
    assert.equal(facts['Self cost of the top frame'], commas(caller.self));
    assert.equal(facts['Its calls'], profile === SAMPLED ? undefined : '40');
  });

  test('has the same call in its treemap and call graph', async () => {
    const [call] = report('--callees', 'main').functions[0].callees;
    await viewer.tab('Treemap');
    const facts = await viewer.tooltip(viewer.tile(shortName(call)));
    assert.equal(facts.Inclusive, commas(call.inclusive));
    await viewer.tab('Call graph');
    const box = page.locator('.box', { hasText: 'Shelf::scan' });
    assert.equal((await viewer.tooltip(box)).Self, commas(report().rows[0].self));
    await box.click();
    assert.deepEqual(await viewer.texts('.selection h2'), [SCAN]);
  });

  for (const [tab, flags] of [['Source', []], ['Assembly', ['--asm']]]) {
    test(`shows the ${tab.toLowerCase()} of annotate`, async () => {
      await viewer.tab(tab);
      await page.getByRole('button', { name: 'Enlarge' }).last().click();
      const { rows } = json('annotate', profile, SCAN, ...flags).functions[0].listings[0];
      const words = text => text.replace(/\s+/g, ' ');
      assert.deepEqual((await viewer.texts('.code-row code')).map(words).map(text => text.trim()),
        rows.map(row => words(row.text).trim()));
      assert.deepEqual(await viewer.texts('.code-row td:first-child .amount'),
        rows.filter(row => row.self > 0).map(row => commas(row.self)));
      const jumps = rows.flatMap(row => row.jumps).filter(jump => jump.taken > 0);
      assert.deepEqual((await viewer.texts('.jump')).map(text => /^[\d,]+/.exec(text)[0]),
        jumps.map(jump => commas(jump.taken)));
      const heads = await page.locator('.margin .head').count();
      if (tab === 'Assembly') assert.equal(heads, jumps.length);
      await page.getByRole('button', { name: 'Restore' }).click();
    });
  }

  test('draws control flow with its loops, if it was counted', async () => {
    await viewer.tab('Control flow');
    if (profile === SAMPLED) {
      assert.match((await viewer.texts('.detail .notice')).join(), /needs exact counts/);
      return;
    }
    assert.deepEqual((await viewer.texts('.detail .loop')).sort(), [
      '↻ 1,015,000 trips in 203 entries, 5,000 each', '↻ 203 trips in 41 entries, 5 each']);
    const rounds = await viewer.texts('.detail .arrow.cyclic text');
    assert.deepEqual(rounds.sort(), ['1,014,797', '162']);
  });
}

function testRelativesOf(profile) {
  const mark = profile === IMPORTED ? '≈' : '';
  const focused = (outer, inner) =>
    json('report', profile, '--focus', outer).rows.find(row => shortName(row) === inner);

  test('lists all callers and callees, with the costs of report --focus', async () => {
    await viewer.open(profile);
    await viewer.pick('Reach', 'all');
    await page.getByRole('button', { name: 'Enlarge' }).last().click();
    const callers = await viewer.columns('All callers', 'All callers', 'Inclusive', 'Distance');
    for (const [name, distance] of [['main', '1'], ['restock', '1'], ['start_thread', '2']]) {
      assert.deepEqual(callers.find(row => row[0] === name),
        [name, mark + commas(focused(name, 'Shelf::scan').inclusive), distance]);
    }
    await page.getByText('main', { exact: true }).click();
    const callees = await viewer.columns('All callees', 'Inclusive', 'Self');
    const { inclusive, self } = focused('main', 'Shelf::scan');
    assert.deepEqual(callees[0], [mark + commas(inclusive), mark + commas(self)]);
  });

  test('maps the callers of report --tree --callers', async () => {
    await viewer.open(profile);
    await viewer.tab('Treemap');
    await viewer.pick('Map of', 'callers');
    const { rows } = json('report', profile, '--tree', '--callers', SCAN);
    for (const row of [rows[1], rows[2]]) {
      const tile = viewer.tile(shortName(row) || row.function);
      const { doubts, ...facts } = await viewer.tooltip(tile);
      assert.deepEqual(facts, { 'Cost of the selection': commas(row.inclusive) });
      assert.equal(doubts.length, Number(profile === IMPORTED && row.depth > 1));
    }
  });
}

function testRelatives() {
  const callers = () => viewer.columns('All callers', 'All callers', 'Inclusive', 'Distance');
  const callees = () =>
    viewer.columns('All callees', 'All callees', 'Inclusive', 'Self', 'Distance');
  const openAt = async (name, ...words) => {
    await viewer.open(...words);
    await viewer.select(name);
    await viewer.pick('Reach', 'all');
  };

  test('counts recursion once, and tells above from below', async () => {
    writeFileSync(`${folder}/cycle.folded`,
      'm;f;g;f;g;x 1000\nm;g;f 200\nm;a;b;f;x 30\nm;f;g 4\nm;g;x 50000\n');
    await openAt('f', 'cycle.folded');
    assert.deepEqual(await callers(),
      [['m', '1,234', '1–3'], ['g', '1,200', '1'], ['b', '30', '1'], ['a', '30', '2']]);
    assert.deepEqual(await callees(), [['x', '1,030', '1,030', '1–2'], ['g', '1,004', '4', '1']]);
    assert.deepEqual(await viewer.texts('.relatives .caveats'), []);
    await viewer.tab('Treemap');
    await viewer.pick('Map of', 'callers');
    assert.equal((await viewer.tooltip(viewer.tile('g')))['Cost of the selection'], '200');
  });

  test('has every function that report has below one', async () => {
    await openAt('main', COUNTED);
    const below = json('report', COUNTED, '--tree', '--callees', 'main').rows;
    const table = page.getByRole('table', { name: 'All callees' });
    await viewer.settle();
    assert.equal(Number(await table.getAttribute('aria-rowcount')),
      new Set(below.map(row => `${row.function} ${row.object} ${row.file}`)).size);
    const costs = new Map(json('report', COUNTED, '--focus', 'main').rows
      .map(row => [shortName(row), [commas(row.inclusive), commas(row.self)]]));
    for (const [name, inclusive, self] of (await callees()).slice(0, 8)) {
      assert.deepEqual([inclusive, self], costs.get(name), name);
    }
  });

  test('marks the figures that stacks left out of the page could raise', async () => {
    const cheap = Array.from({ length: 330 * 330 },
      (_, index) => `m;p;a${index % 330};b${Math.floor(index / 330)} 2\n`);
    writeFileSync(`${folder}/wide.folded`,
      `${cheap.join('')}m;q;big 500000\nm;q;r;leaf 900\nm;p;s;leaf 1\nm;p;t;lost 1\n`);
    await openAt('leaf', 'wide.folded');
    assert.deepEqual(await callers(),
      [['r', '900', '1'], ['q', '≥900', '2'], ['m', '≥900', '3'], ['s', '1', '1']]);
    assert.deepEqual(await viewer.texts('.relatives .caveats'),
      ['callers', 'callees'].map(side => `The page lacks ${side} for 0.1% of the cost.`));
    await viewer.tab('Treemap');
    await viewer.pick('Map of', 'callers');
    const facts = await viewer.tooltip(viewer.tile('q'));
    assert.equal(facts['Cost of the selection'], '≥900');
    assert.match(facts.doubts[0], /^A lower bound/);
    await viewer.select('lost');
    assert.match((await viewer.tooltip(viewer.tile('p'))).doubts[0], /^Estimated/);
    await viewer.select('m');
    assert.deepEqual((await callees()).filter(([name]) => ['big', 'leaf'].includes(name)),
      [['big', '500,000', '500,000', '2'], ['leaf', '≥900', '≥900', '3']]);
    await openAt('leaf', 'wide.folded', '--focus', 'leaf');
    assert.deepEqual((await callers())[0], ['m', '901', '3']);
  });

  test('switches by keys, and keeps both in the URL', async () => {
    await viewer.open(COUNTED);
    for (const key of '6am') await page.keyboard.press(key);
    await page.reload();
    const state = () => viewer.texts('[aria-selected=true], .pane:not(.functions) :checked');
    assert.deepEqual(await state(), ['Treemap', 'Callers', 'Callers and callees', 'All']);
    for (const key of 'am') await page.keyboard.press(key);
    assert.deepEqual(await state(), ['Treemap', 'Callees', 'Callers and callees', 'Direct']);
  });
}

function testRanks() {
  const JOB = 'job.prof';

  test('has the imbalance of report', async () => {
    const files = [20, 10, 70, 20].map((orders, rank) => {
      callscope('count', '-o', `rank${rank}.prof`, '--', './shop', String(orders), '100');
      return `rank${rank}.prof`;
    });
    callscope('merge', ...files, '-o', JOB);
    await viewer.open(JOB);
    await viewer.pick('Ranks', 'imbalance');
    for (const [measure, ...flags] of [['self'], ['inclusive', '--inclusive']]) {
      await viewer.pick('Order', measure);
      const expected = json('report', JOB, '--imbalance', ...flags).rows.slice(0, 3)
        .map(row => row.over_ranks[measure])
        .map(({ min, mean, max }) => [
          ...[max - mean, min, mean, max].map(each => commas(Math.round(each))),
          (max / mean).toFixed(2),
        ]);
      const table = await viewer.columns('Functions', 'Max−mean', 'Min', 'Mean', 'Max', 'Max/mean');
      assert.deepEqual(table.slice(0, 3), expected);
    }
  });

  test('names the ranks, and compares them only as wholes', async () => {
    await viewer.open(JOB);
    await viewer.select('weigh');
    await page.locator('.selection').hover();
    assert.equal((await viewer.texts('.tooltip dd')).at(-1),
      'min 10 (rank 1), mean 30, max 70 (rank 2)');
    const ratios = async () => new Map(await viewer.columns('Functions', 'Function', 'Max/mean'));
    assert.equal((await ratios()).get('weigh'), '2.33');
    await viewer.pick('Thread or process', { index: 1 });
    assert.deepEqual([...new Set((await ratios()).values())], [undefined]);
    await viewer.open(JOB, '--focus', 'main');
    assert.deepEqual([...new Set((await ratios()).values())], [undefined]);
  });
}

function testControls() {
  test('searches, sorts and groups', async () => {
    await viewer.open(COUNTED);
    await page.getByRole('searchbox').fill('SHELF ::');
    const names = async () => (await viewer.columns('Functions', 'Function')).flat();
    assert.deepEqual(await names(), ['Shelf::scan', 'Shelf::pack']);
    await page.getByRole('button', { name: 'Function', exact: true }).click();
    assert.deepEqual(await names(), ['Shelf::pack', 'Shelf::scan']);
    await viewer.pick('Grouping', 'class');
    assert.deepEqual(await viewer.columns('Groups', 'Group', 'Functions'), [['Shelf', '2']]);
    await page.getByRole('searchbox').fill('');
    await viewer.pick('Grouping', 'object');
    assert.deepEqual((await viewer.columns('Groups', 'Self')).flat(),
      json('report', COUNTED, '--by', 'object').rows.map(row => commas(row.self)));
  });

  test('narrows to a thread', async () => {
    await viewer.open(COUNTED);
    await viewer.pick('Thread or process', { index: 2 });
    const thread = json('report', COUNTED, '--by', 'thread').rows[1];
    assert.deepEqual(await viewer.texts('.total b'), [commas(thread.self)]);
    assert.deepEqual(await viewer.columns('Callers', 'Callers', 'Calls'), [['restock', '1']]);
  });

  test('switches to a simulated event', async () => {
    await viewer.open('cache.prof');
    await viewer.pick('Event', 'L1m');
    await assertFunctionsAre(json('report', 'cache.prof', '--event', 'L1m').rows);
    assert.deepEqual(await viewer.texts('.accuracy'), ['simulated']);
    await viewer.select('Shelf::scan');
    await viewer.tab('Events');
    const [scan] = json('report', 'cache.prof', '--event', 'Dr').rows;
    assert.deepEqual((await viewer.columns('Events', 'Event', 'Self')).find(row => row[0] === 'Dr'),
      ['Dr', commas(scan.self)]);
  });

  test('marks a cycle, with counts on its edges', async () => {
    await viewer.open(COUNTED);
    await viewer.select('answer');
    await viewer.tab('Call graph');
    assert.deepEqual((await viewer.texts('.box.cyclic .title')).sort(), ['answer', 'ask']);
    assert.deepEqual(await viewer.texts('.arrow.cyclic text'), ['4×', '4×']);
  });

  test('keeps its state in the URL and the history', async () => {
    await viewer.open(COUNTED);
    await viewer.select('weigh');
    await viewer.tab('Source');
    const state = () => viewer.texts('.selection h2, .detail [aria-selected=true]');
    await page.reload();
    assert.deepEqual(await state(), ['weigh()', 'Source']);
    await page.goBack();
    assert.deepEqual(await state(), ['weigh()', 'Callers and callees']);
    await page.goBack();
    assert.deepEqual(await state(), [SCAN, 'Callers and callees']);
    await page.goForward();
    assert.deepEqual(await state(), ['weigh()', 'Callers and callees']);
  });

  test('works by keyboard, and shows inlined code', async () => {
    await viewer.open(COUNTED, '--focus', 'Shelf::pack');
    await page.keyboard.press('/');
    await page.keyboard.type('weigh');
    for (const key of ['ArrowDown', 'ArrowDown', 'Escape', '6']) await page.keyboard.press(key);
    assert.deepEqual(await viewer.texts('.selection h2, [aria-selected=true]'),
      ['Flame graph', 'weigh()', 'Source']);
    assert.deepEqual((await labels()).slice(-3), ['Shelf::pack', 'wrap', 'weigh']);
    await viewer.pick('Inlined functions', 'no');
    assert.deepEqual((await labels()).slice(-2), ['Shelf::pack', 'weigh']);
    await viewer.tile('weigh').dblclick();
    assert.deepEqual(await labels(), ['all', 'main', 'Shelf::pack', 'weigh']);
  });

  test('follows the theme, and saves a graph with its colours', async () => {
    await viewer.open(COUNTED);
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(await paper(), 'rgb(255, 255, 255)');
    await page.getByRole('button', { name: 'Switch theme' }).click();
    assert.equal(await paper(), 'rgb(22, 24, 29)');
    const [download] = await Promise.all(
      [page.waitForEvent('download'), page.getByRole('button', { name: 'Save SVG' }).click()]);
    const svg = readFileSync(await download.path(), 'utf8');
    assert.match(svg, /^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"/);
    assert.match(svg, /<text [^>]*fill="rgb\(232, 234, 238\)"[^>]*>Shelf::scan</);
  });
}

function testTimeline() {
  const total = async () => Number((await viewer.texts('.total b'))[0].replaceAll(',', ''));
  const enter = async (name, value) => {
    await page.getByRole('spinbutton', { name }).fill(String(value));
    await page.keyboard.press('Enter');
  };

  test('sums a range up as report sums the run', async () => {
    await viewer.open(SAMPLED);
    await enter('To', 1e9);
    assert.match(page.url(), /range=0-\d+/);
    await assertFunctionsAre(json('report', SAMPLED).rows);
    const rows = json('report', SAMPLED, '--callers', SCAN).functions[0].callers;
    assert.deepEqual(await viewer.columns('Callers', 'Inclusive', 'Callers'),
      rows.map(row => [commas(row.inclusive), shortName(row)]));
  });

  test('splits the samples between two ranges', async () => {
    const whole = await total();
    const { x, y, width } = await page.locator('.timeline svg').boundingBox();
    await page.mouse.move(x + width / 2, y + 5);
    await page.mouse.down();
    await page.mouse.move(x - 5, y + 5);
    await page.mouse.up();
    const first = await total();
    const middle = Number(/range=0-(\d+)/.exec(page.url())[1]);
    await page.getByRole('button', { name: 'Whole run' }).click();
    await enter('From', (middle + 1) / 1000);
    assert.ok(first > 0 && first < whole);
    assert.equal(await total(), whole - first);
  });

  test('gives a range its part of a long wait', async () => {
    callscope('sample', '--wall', '-o', 'wall.prof', '--', 'sleep', '1');
    await viewer.open('wall.prof');
    const [{ Function: waiting }] = await viewer.table('Functions');
    const end = Number(await page.getByRole('spinbutton', { name: 'To' }).inputValue());
    await enter('From', end * 0.4);
    await enter('To', end * 0.6);
    assert.ok((await viewer.columns('Functions', 'Function')).flat().includes(waiting));
  });
}

function testComparison() {
  test('has the table of diff, and colours what changed', async () => {
    await viewer.open(COUNTED, '--base', 'old.prof');
    const [scan] = json('diff', 'old.prof', COUNTED).rows;
    assert.deepEqual(
      (await viewer.columns('Changes', 'Function', 'Old', 'New', 'Old calls', 'New calls'))[0],
      ['Shelf::scan', commas(scan.old), commas(scan.new), '31', '41']);
    const mainIn = path => json('report', path, '--tree').rows.find(row => row.function === 'main');
    const { Old, New } = await viewer.tooltip(viewer.tile('main'));
    assert.deepEqual([Old, New], ['old.prof', COUNTED].map(path => commas(mainIn(path).inclusive)));
    const colour = () => viewer.tile('main').locator('.face').getAttribute('fill');
    assert.equal(await colour(), '#e66100');
    await viewer.open('old.prof', '--base', COUNTED);
    assert.equal(await colour(), '#1a85ff');
  });
}

function testDoubts() {
  test('keeps names and source as text', async () => {
    const name = '</script><img src=x onerror=alert(1)><!--';
    writeFileSync(`${folder}/hostile.out`, `events: Ir\ncmd: </title>${name}\nfn=${name}\n1 5\n`);
    await viewer.open('hostile.out');
    assert.deepEqual(await viewer.texts('h1, .selection h2, img'), [`</title>${name}`, name]);
    await viewer.open(COUNTED);
    await viewer.select('Shelf::pack');
    await viewer.tab('Source');
    assert.ok((await viewer.texts('.token-comment')).includes('// </script><b id="injected">'));
    assert.equal(await page.locator('#injected').count(), 0);
  });

  test('marks guessed callers, cut stacks and nameless code', async () => {
    run('g++', '-O1', '-pthread', '-fno-omit-frame-pointer', '-fno-asynchronous-unwind-tables',
      '-fno-exceptions', PROGRAM, '-o', 'untabled');
    run('strip', 'shop', '-o', 'stripped');
    callscope('sample', '-o', 'guessed.prof', '--', './untabled', '4', '10000000');
    callscope('count', '-o', 'stripped.prof', '--', './stripped', '40', '5000');
    for (const [words, selector, reason] of [
      [['guessed.prof'], ':has([fill="url(#guessed)"])', /^The caller was guessed \(/],
      [['guessed.prof', '--exact-frames'], ':has([fill="url(#cut)"])', /^A cut stack/],
      [['stripped.prof'], '.doubtful', /^Nameless code/],
    ]) {
      await viewer.open(...words);
      const { doubts } = await viewer.tooltip(page.locator(`.flame .tile${selector}`));
      assert.match(doubts[0], reason);
    }
  });
}

function testFindingTheWay() {
  const zoomToSelection = () => page.getByRole('button', { name: 'Zoom to selection' }).click();

  test('starts a flat profile with its costliest functions, and zooms to any', async () => {
    const stacks = Array.from({ length: 50 }, (_, rank) => `a;f${rank} ${200 - rank}\n`);
    writeFileSync(`${folder}/flat.folded`, `${stacks.join('')}b;f40 12\n`);
    await viewer.open('flat.folded');
    await viewer.select('f40');
    await zoomToSelection();
    assert.deepEqual(await labels(), ['all', 'a', 'f40']);
    await viewer.tab('Bottom-up');
    assert.deepEqual((await labels()).filter(label => label.startsWith('f')),
      ['f0', 'f1', 'f2', 'f3', 'f4', 'f5', 'f6', 'f7', 'f8', 'f9']);
    await viewer.pick('Innermost functions', 'all');
    assert.equal((await viewer.texts('.flame .tile')).length, 101);
    await zoomToSelection();
    assert.deepEqual(await labels(), ['all', 'f40', 'a', 'b']);
  });

  test('has a map of a graph only while it does not fit, and pans by it', async () => {
    await viewer.open(COUNTED);
    await viewer.tab('Control flow');
    await page.getByRole('button', { name: 'Zoom in' }).click({ clickCount: 5 });
    await page.locator('.graph-map').click({ position: { x: 1, y: 1 } });
    await viewer.settle();
    const corner = page.locator('.in-sight');
    assert.deepEqual([await corner.getAttribute('x'), await corner.getAttribute('y')], ['0', '0']);
    await page.getByRole('button', { name: 'Fit' }).click();
    assert.deepEqual(await viewer.texts('.graph-map'), []);
  });

  test('gives the file and line of each instruction', async () => {
    await viewer.tab('Assembly');
    await page.getByRole('button', { name: 'Enlarge' }).last().click();
    const { rows } = json('annotate', COUNTED, SCAN, '--asm').functions[0].listings[0];
    assert.deepEqual((await viewer.texts('.code-row td:last-child')).filter(Boolean),
      rows.filter(row => row.line).map(row => `shop.cc:${row.line}`));
  });
}

function testLoading() {
  const openSmallStacks = () => {
    writeFileSync(`${folder}/small.folded`, 'a;big 100000\na;b;c;d 70\na;b;c;e 20\na;b;f 10\n');
    return viewer.open('small.folded');
  };

  test('zooms into frames that the first screen did without', async () => {
    await openSmallStacks();
    assert.deepEqual(await labels(), ['all', 'a', 'big']);
    const zoom = await page.evaluate(() => {
      const { name } = JSON.parse(document.getElementById('names').textContent);
      return `${name.indexOf('a')}.${name.indexOf('b')}`;
    });
    await page.goto(`${page.url()}#zoom=${zoom}`);
    assert.deepEqual(await labels(), ['all', 'a', 'b', 'c', 'f', 'd', 'e']);
    assert.equal((await viewer.tooltip(viewer.tile('e'))).Inclusive, '20');
  });

  test('draws its first screen before the rest has come, and answers after', async () => {
    await openSmallStacks();
    const html = readFileSync(new URL(page.url()), 'utf8');
    const cut = html.indexOf('<script type="text/plain" id="bottom-up/0/0">');
    await page.goto('about:blank');
    await page.evaluate((start) => { document.write(start); }, html.slice(0, cut));
    await viewer.tab('Bottom-up');
    assert.deepEqual(await labels(), ['all', 'a', 'big']);
    await page.evaluate((rest) => {
      document.write(rest);
      document.close();
    }, html.slice(cut));
    assert.deepEqual(await labels(), ['all', 'big', 'a']);
  });
}

describe('callscope view', () => {
  before(async () => {
    record();
    viewer = await Viewer.start();
    ({ page } = viewer);
  });
  after(() => viewer?.stop());
  for (const profile of [COUNTED, SAMPLED, IMPORTED]) {
    describe(profile, () => testFiguresOf(profile));
    describe(`relatives in ${profile}`, () => testRelativesOf(profile));
  }
  describe('relatives', testRelatives);
  describe('ranks', testRanks);
  describe('controls', testControls);
  describe('timeline', testTimeline);
  describe('comparison', testComparison);
  describe('doubts', testDoubts);
  describe('finding the way', testFindingTheWay);
  describe('loading', testLoading);
});
