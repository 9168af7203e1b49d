import { expect, test } from 'vitest';
import { managed, ours, updated } from '../../../test/support/managed-fields.js';
import { formatPath } from '../../objects/field-path.js';
import { findLeftovers, suspectsOf } from './leftovers.js';

const withSpec = (spec) => ({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec });
const port = (number, field) => `spec/ports/k:{"port":${number}}/${field}`;
const rolling = { strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1 } } };
const recreate = { strategy: { type: 'Recreate' } };
const twoPorts = { ports: [{ port: 80 }, { port: 81, name: 'b' }] };
const onePort = { ports: [{ port: 80 }] };
const bothPorts = ours(port(80, 'port'), port(81, 'port'));
const http = (number) => ({ ports: [{ port: number, name: 'http' }] });

test.for([
  ['a field that the apply removes', { a: 1, b: 1 }, [ours('spec/a', 'spec/b')], { b: 1 }, undefined],
  [
    'a default that still fits',
    rolling,
    [ours('spec/strategy/type')],
    { strategy: { type: 'RollingUpdate' } },
    undefined,
  ],
  ['a default that no longer fits', rolling, [ours('spec/strategy/type')], recreate, ['spec.strategy.rollingUpdate']],
  ['a mapping that the apply would leave null', { map: { a: 1 } }, [ours('spec/map/a')], { map: {} }, []],
  [
    'a dropped item with a hand edit',
    twoPorts,
    [bothPorts, updated('kubectl-edit', port(81, 'name'))],
    onePort,
    ['spec.ports[port=81]'],
  ],
  [
    "a dropped item with a controller's field",
    twoPorts,
    [bothPorts, updated('x', port(81, 'name'))],
    onePort,
    undefined,
  ],
  [
    'an item whose key was edited by hand',
    http(81),
    [ours('spec/a'), updated('kubectl-edit', port(81, 'port'))],
    http(80),
    ['spec.ports[port=81]'],
  ],
  [
    "a controller's item of the same name",
    http(81),
    [ours('spec/a'), updated('x', port(81, 'port'))],
    http(80),
    undefined,
  ],
])('leftovers of %s', ([, live, entries, desired, expected]) => {
  expect(findLeftovers(managed(withSpec(live), entries), withSpec(desired))?.map(formatPath)).toEqual(expected);
});

test.for([
  ['a hand edit', [updated('kubectl-edit', 'spec/probe/exec')], [[['spec.probe.exec'], []]]],
  ['a default', [], [[['spec.probe.exec'], []]]],
  ["a controller's field, with its manager", [updated('x', 'spec/probe/exec')], [[['spec.probe.exec'], ['x']]]],
  [
    'the nearest field first',
    [updated('kubectl-edit', 'spec/probe/exec', 'spec/paused')],
    [
      [['spec.probe.exec'], []],
      [['spec.probe.exec', 'spec.paused'], []],
    ],
    { paused: true },
  ],
  ['no field that the apply removes', [], [], {}, ['spec/probe/exec']],
])('the suspects of a refusal are %s', ([, others, expected, more = {}, owned = []]) => {
  const live = managed(withSpec({ probe: { exec: 1, tcp: 1 }, ...more }), ours('spec/probe/tcp', owned), others);
  const suspects = suspectsOf(live, withSpec({ probe: { tcp: 1 } }), ['spec.probe']);
  expect(suspects.map(({ paths, holders }) => [paths.map(formatPath), holders])).toEqual(expected);
});
