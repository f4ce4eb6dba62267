// Why a figure or a frame is less than certain, in the words that the page shows.
import { type EventInfo, type FunctionName, type Guess, Kind } from './data/chunks';
import { percent } from './format';

export const ACCURACY: Record<EventInfo['accuracy'], string> = {
  exact: 'Counted exactly.',
  simulated: 'From a model of the caches or the branch predictor. A real processor differs.',
  sampled: 'Estimated from samples. A figure of N samples is uncertain by about √N of them.',
};

export const ESTIMATED_STACK = 'Estimated from calls between pairs of functions. '
  + 'This stack may never have run.';
export const PRUNED_STACKS = 'A lower bound, since the cheapest stacks were left out of the page. '
  + 'One made with --focus has more of them.';
export const INLINED = 'Inlined. Its own cost here is estimated from its share of the function '
  + 'that holds it.';

const STAND_INS = new Map([
  ['[incomplete stack]', 'A cut stack: its outer frames could not be found.'],
  ['[missing frames]', 'A cut stack: the frames in between could not be found.'],
  ['[merged stacks]', 'Cut stacks: there were too many to keep apart.'],
]);

export function doubtAbout(name: FunctionName): string | undefined {
  switch (name.kind) {
    case Kind.Nameless:
      return 'Nameless code: no symbol covers it. Its bounds come from the unwind tables.';
    case Kind.Unknown:
      return 'Nameless code: nothing describes it, so this may be many functions.';
    case Kind.Synthetic:
      return STAND_INS.get(name.name) ?? 'No code: this stands in to keep the totals whole.';
    case Kind.Inlined:
      return 'All inlined copies of this function. Their calls cannot be counted.';
    case Kind.Named:
      return undefined;
  }
}

export function describeGuess({ method, guessed, whole }: Guess): string {
  return `The caller was guessed (${method}) for ${percent(guessed, whole)} of the cost of such `
    + 'calls. Frames further out are no more certain.';
}
