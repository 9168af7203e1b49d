import { expect, test } from 'vitest';
import { configMap } from '../../test/support/objects.js';
import { live } from '../index.js';
import { render } from './render.js';

const gadget = (group, status?) => ({ apiVersion: `${group}/v1`, kind: 'Gadget', metadata: { name: 'g' }, status });

test('a stand-in answers only for its own API group', async () => {
  const data = Object.fromEntries(['a.io', 'b.io', 'c.io'].map((group) => [group, live(gadget(group)).status.id]));
  const { objects } = await render(configMap('c', data), {
    live: [gadget('a.io', { id: 'a' }), gadget('b.io', { id: 'b' })],
  });
  expect(objects[0].data).toEqual({ 'a.io': 'a', 'b.io': 'b', 'c.io': '(status.id of Gadget g)' });
});
