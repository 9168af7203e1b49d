import { expect, test } from 'vitest';
import { splitApiVersion } from '../../objects/identity.js';
import { Catalog } from '../../schema/catalog.js';
import { everyKind } from '../../schema/releases.js';
import { isCustom } from './live.js';

test('no group that a release in the catalog serves is custom', () => {
  const served = Object.values(everyKind(new Catalog()))
    .flatMap((module) => Object.values(module))
    .filter(({ resource }) => resource);
  const groups = [...new Set(served.map(({ apiVersion }) => splitApiVersion(apiVersion).group))];
  expect(groups).toContain('lifecycle.k8s.io');
  expect(groups.filter((group) => isCustom({ group }))).toEqual([]);
});

test.for(['example.com', 'gateway.networking.k8s.io', 'snapshot.storage.k8s.io', 'cluster.x-k8s.io'])(
  '%s is custom',
  (group) => expect(isCustom({ group })).toBe(true),
);
