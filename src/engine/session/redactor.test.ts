import { expect, test } from 'vitest';
import { KubelatheError } from '../../base/errors.js';
import { ApiError } from '../../client/api-error.js';
import { fingerprintOf } from './fingerprints.js';
import { redact, Redactor } from './redactor.js';

test.for([
  ['each occurrence', ['hunter2'], 'hunter2, hunter2', '(secret), (secret)'],
  ['base64', ['hunter2'], `is ${btoa('hunter2')}`, 'is (secret)'],
  ['JSON escapes', ['a"b\\c'], JSON.stringify('a"b\\c'), '"(secret)"'],
  ['URL escapes', ['p@ss/word'], 'db://u:p%40ss%2Fword@host', 'db://u:(secret)@host'],
  ['one line of several', ['first line\n  second line'], 'near second line', 'near (secret)'],
  ['the longer of two that overlap', ['hunter', 'hunter2000'], 'hunter2000', '(secret)'],
  ['no value too short to tell from other text', ['abc', ''], 'abc', 'abc'],
])('redaction masks %s', ([, values, text, expected]) => {
  expect(redact(text, values)).toBe(expected);
});

const hmacKey = Buffer.alloc(32);
const holding = (kind) => ({ apiVersion: 'v1', kind, data: { password: btoa('hunter2') } });

test.for([
  ['a value of the program', (redactor) => redactor.addValue('hunter2'), true, true],
  ["a Secret's data", (redactor) => redactor.addObject(holding('Secret')), false, true],
  ["a ConfigMap's data", (redactor) => redactor.addObject(holding('ConfigMap')), false, false],
  ['a word of a secret field', (redactor) => redactor.addFields({ url: 'db://u:hunter2@h' }, [['url']]), false, true],
  ['a fingerprint', (redactor) => redactor.addFingerprints([fingerprintOf('hunter2', hmacKey)], hmacKey), false, true],
])('what is masked once %s is known', ([, add, inFields, inMessages]) => {
  const redactor = new Redactor();
  const shown = () => [redactor.field('is hunter2.'), redactor.message('is hunter2.')];
  expect(shown()).toEqual(['is hunter2.', 'is hunter2.']);
  add(redactor);
  expect(shown()).toEqual([inFields, inMessages].map((isMasked) => (isMasked ? 'is (secret).' : 'is hunter2.')));
});

test.for([
  [
    (word) => new ApiError({ code: 422, reason: 'Invalid', message: `bad ${word}` }),
    { message: 'bad (secret)', status: { code: 422, reason: 'Invalid', message: 'bad (secret)' } },
  ],
  [
    (word) => new KubelatheError('usage', 'bad', { details: [word], hint: 'Try again.', cause: new Error(word) }),
    { code: 'usage', details: ['(secret)'], hint: 'Try again.' },
  ],
])('an error is rebuilt, without its cause, only if it quotes a secret (%#)', ([errorAbout, expected]) => {
  const redactor = new Redactor();
  redactor.addValue('hunter2');
  const [masked, harmless] = [redactor.error(errorAbout('hunter2')), errorAbout('nothing')];
  expect(masked).toMatchObject(expected);
  expect(masked.cause).toBeUndefined();
  expect(redactor.error(harmless)).toBe(harmless);
});
