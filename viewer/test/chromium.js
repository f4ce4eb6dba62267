// Starts the Chromium that is installed, for tests and benchmarks.
import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? process.env.PATH.split(':')
    .flatMap(folder => NAMES.map(name => `${folder}/${name}`))
    .find(path => existsSync(path));
  if (!executablePath) throw new Error('found no Chromium on PATH. Install it, or set CHROMIUM.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
