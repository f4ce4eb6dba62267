// Usage: node build.js DIRECTORY
// Bundles the page's script and style sheet, with the licences of the packages in them.
import { appendFileSync, readFileSync, readdirSync } from 'node:fs';
import { build } from 'esbuild';

const outdir = process.argv[2];
const { metafile } = await build({
  entryPoints: ['src/main.tsx'],
  bundle: true,
  minify: true,
  target: 'es2022',
  legalComments: 'none',
  metafile: true,
  outdir,
});

function licenceOf(folder) {
  const file = readdirSync(folder).find(name => /^licen[cs]e/i.test(name));
  return `${folder.replace('node_modules/', '')}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`;
}

const folders = Object.keys(metafile.inputs)
  .flatMap(path => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
const licences = [...new Set(folders)].sort().map(licenceOf).join('\n');
appendFileSync(`${outdir}/main.js`, `/* This page includes:\n\n${licences}*/\n`);

// Within a script element, these change where the HTML parser ends it.
if (/<\/?script/i.test(readFileSync(`${outdir}/main.js`, 'utf8'))) {
  throw new Error('the bundle holds a script tag');
}
