/** Damages valid input at random. KUBELATHE_FUZZ sets the runs of each test, and KUBELATHE_SEED the seed. */

import fc from 'fast-check';
import { isKubelatheError } from '../../src/base/errors.js';

const RUNS = Number(process.env.KUBELATHE_FUZZ ?? 300);
const SEED = Number(process.env.KUBELATHE_SEED ?? 1);

const NAMES = ['__proto__', 'constructor', 'toString', 'length', '', 'a', 'a.b', 'items', 'type', 'name', '$ref'];
const SCRAPS = [
  ...'{}[]()<>"\'`\\:;,.|&*!?#%@=+-~/ \t\r\n\0'.split(''),
  '\uD800',
  '😀',
  '1e999',
  '9'.repeat(30),
  ...NAMES,
];

/** Texts with pieces cut out, moved, repeated or put in. */
export function damagedText(samples, scraps = []) {
  const edit = fc.tuple(
    fc.nat(1e6),
    fc.nat(12),
    fc.oneof(fc.constantFrom(...SCRAPS, ...scraps), fc.nat(1e6)),
    fc.constantFrom(1, 1, 1, 1, 1, 2, 300),
  );
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(fc.noBias(edit), { minLength: 1, maxLength: 4 }))
    .map(([sample, edits]) =>
      edits.reduce((text, [position, cut, scrap, times]) => {
        const at = position % (text.length + 1);
        const piece = typeof scrap === 'string' ? scrap : text.slice(scrap % (text.length + 1)).slice(0, 20);
        return text.slice(0, at) + piece.repeat(times) + text.slice(at + Math.max(cut - 6, 0));
      }, sample),
    );
}

const { odd } = fc.letrec((tie) => ({
  odd: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, 0, -1, 1.5, 1e30, 'object', 'array', '(', '*', ...NAMES),
    fc.array(tie('odd'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom(...NAMES), tie('odd'), { maxKeys: 2, noNullPrototype: true }),
  ),
}));

function placesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

/** JSON values with parts replaced by ones of any type, or by other parts. */
export function damagedValue(samples) {
  const edits = fc.array(fc.noBias(fc.tuple(fc.nat(1e6), odd, fc.nat(1e6))), { minLength: 1, maxLength: 3 });
  return fc.tuple(fc.noBias(fc.constantFrom(...samples)), edits).map(([sample, all]) => {
    const copy = structuredClone(sample);
    for (const [position, value, other] of all) {
      const places = placesIn(copy);
      const [[holder, key], [source, name]] = [position, other].map((index) => places[index % places.length]);
      Object.defineProperty(holder, key, {
        value: structuredClone(other % 4 === 0 ? source[name] : value),
        enumerable: true,
        writable: true,
      });
    }
    return copy;
  });
}

/** Each different way in which `use` falls over, which is any error that was not foreseen, with its shortest input. */
export function crashes(inputs, use, isForeseen = isKubelatheError, share = 1) {
  const found = new Map();
  for (const input of fc.sample(inputs, { seed: SEED, numRuns: Math.ceil(RUNS * share) })) {
    const shown = JSON.stringify(input);
    try {
      use(input);
    } catch (error) {
      if (isForeseen(error)) continue;
      const place = /\/src\/\S+/.exec(error.stack)?.[0] ?? error.name;
      if (!(found.get(place)?.input.length < shown.length))
        found.set(place, { place, error: error.message, input: shown });
    }
  }
  return [...found.values()];
}
