import fc from 'fast-check';
import { expect, test } from 'vitest';
import { moduleAt, toTimeline } from './timeline.js';

test('a timeline gives back each release as it went in', () => {
  const scalar = fc.record({ type: fc.constantFrom('string', 'integer') });
  const field = fc.record({ schema: scalar, required: fc.constant(true) }, { requiredKeys: ['schema'] });
  const record = fc.record({
    type: fc.constant('object'),
    fields: fc.dictionary(fc.constantFrom('a', 'a.b', '$c'), field, { minKeys: 1 }),
  });
  const module = fc.dictionary(fc.constantFrom('A', 'AB', 'B'), fc.record({ schema: fc.oneof(scalar, record) }));
  fc.assert(
    fc.property(fc.array(module, { maxLength: 6 }), (modules) => {
      const forms = modules.map((each, index) => [`1.${index + 8}`, each]);
      const timeline = JSON.parse(JSON.stringify(toTimeline(forms)));
      expect(forms.map(([release]) => moduleAt(timeline, release))).toEqual(modules);
    }),
    { seed: 1 },
  );
});

test('a release that changes nothing costs nothing, and prose is never stored', () => {
  const module = { A: { schema: { type: 'string' }, description: 'Words.', deprecated: 'More words.' } };
  expect(
    toTimeline([
      ['1.1', module],
      ['1.2', module],
      ['1.3', {}],
    ]),
  ).toEqual({ A: { 1.1: { schema: { type: 'string' }, deprecated: true }, 1.3: null } });
});
