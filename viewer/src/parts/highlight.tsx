// Colours source code. Prism only splits it into tokens, so it never becomes markup.
import type { ComponentChildren } from 'preact';
import Prism from 'prismjs';
import 'prismjs/components/prism-c';
import 'prismjs/components/prism-cpp';
import 'prismjs/components/prism-go';
import 'prismjs/components/prism-python';
import 'prismjs/components/prism-rust';

Prism.manual = true;

const LANGUAGES = new Map([
  ['c', 'c'], ['go', 'go'], ['py', 'python'], ['rs', 'rust'], ['js', 'javascript'],
]);

function spans(stream: Prism.TokenStream): ComponentChildren {
  if (typeof stream === 'string') return stream;
  if (Array.isArray(stream)) return stream.map(spans);
  return <span class={`token-${stream.type}`}>{spans(stream.content)}</span>;
}

/** One line at a time, since a listing has gaps. */
export function highlighted(line: string, path: string): ComponentChildren {
  if (/^\s*\*(\s|\/|$)/.test(line)) return <span class="token-comment">{line}</span>;
  const grammar = Prism.languages[LANGUAGES.get(path.split('.').at(-1) ?? '') ?? 'cpp'];
  return grammar ? spans(Prism.tokenize(line, grammar)) : line;
}

export function highlightedInstruction(text: string): ComponentChildren {
  const [mnemonic = '', ...operands] = text.split(' ');
  return <><span class="token-keyword">{mnemonic.padEnd(7)}</span> {operands.join(' ')}</>;
}
