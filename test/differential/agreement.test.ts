/** KUBELATHE_MUTANTS sets how many mutants are tried, and prints the figures. KUBELATHE_SEED changes them. */

import { expect, test } from 'vitest';
import { groupBy } from '../../src/base/collections.js';
import { RELEASE } from '../support/tools.js';
import { compare, score } from './compare.js';

const { KUBELATHE_MUTANTS: total, KUBELATHE_SEED: seed = 1 } = process.env;

function row(name, results) {
  const cell = ({ refused, share }) => (refused > 0 ? `${(share * 100).toFixed(1)}% of ${refused}` : '');
  const parts = [results, results.filter(({ isSchema }) => isSchema), results.filter(({ isSchema }) => !isSchema)];
  const counts = ['of the cluster', 'false alarm'].map(
    (kind) => results.filter(({ outcome }) => outcome === kind).length,
  );
  return `| ${[name, results.length, ...parts.map(score).map(cell), ...counts].join(' | ')} |`;
}

test('check refuses what a real server refuses, and nothing else', { timeout: 900_000 }, async () => {
  const { results, unusable } = await compare({ kube: RELEASE, total: Number(total ?? 3000), seed: Number(seed) });
  if (total) {
    const kinds = [...groupBy(results, ({ kind }) => kind)].map(([kind, some]) => row(kind, some));
    console.log(
      [
        `| seed ${seed} | mutants | refusals caught | of a schema | of the rest | of the cluster | false alarms |`,
        row('all', results),
        ...kinds,
      ].join('\n'),
    );
  }
  expect([unusable, results.filter(({ outcome }) => outcome === 'false alarm')]).toEqual([[], []]);
  expect(score(results).share).toBeGreaterThan(0.97);
  expect(score(results.filter(({ isSchema }) => !isSchema)).share).toBeGreaterThan(0.95);
});
