import { expect, test } from 'vitest';
import { newStack, until } from '../../test/support/cluster.js';
import { configMap } from '../../test/support/objects.js';
import { Informer } from './informer.js';

const CONFIG_MAPS = { apiVersion: 'v1', kind: 'ConfigMap' };

test.for([false, true])('the cache and its index follow a deletion (keepDeleted: %s)', async (keepDeleted, context) => {
  const { client } = await newStack('bare');
  const { metadata } = await client.apply(configMap('a'));
  const stop = new AbortController();
  context.onTestFinished(() => stop.abort());
  const indexBy = (object) => object.metadata.name;
  const informer = new Informer(client, CONFIG_MAPS, { signal: stop.signal, keepDeleted, indexBy });
  expect(await informer.byIndex('a')).toMatchObject([{ metadata: { uid: metadata.uid } }]);
  expect(informer.hasSynced).toBe(true);

  await client.delete(CONFIG_MAPS, metadata);
  await until(() => informer.get(metadata.uid)?.gone !== false);
  expect(informer.get(metadata.uid)?.gone).toBe(keepDeleted || undefined);
  expect(await informer.byIndex('a')).toEqual([]);
});

test('an informer whose LIST is refused stays empty, and keeps the error', async () => {
  const { client } = await newStack('bare');
  const informer = new Informer(client, CONFIG_MAPS, { fieldSelector: 'no.such=field' });
  expect(await informer.byIndex('a')).toEqual([]);
  expect(informer).toMatchObject({ hasSynced: false, failure: { status: { code: 400 } } });
});
