import { describe, expect, test } from 'vitest';
import { outputOf, stack as named } from '../../src/index.js';
import { failure, newStack } from '../support/cluster.js';
import { configMap, deployment } from '../support/objects.js';

/** A deployed stack `app` with an output, and a stack in another namespace that may need it. */
async function newPair() {
  const [producer, consumer] = [await newStack('bare'), await newStack('bare')];
  const db = named({
    name: 'app',
    namespace: producer.namespace,
    objects: configMap('db'),
    outputs: { host: 'db.data' },
  });
  await producer.up(db);
  return { producer, consumer, db };
}

describe.concurrent('a stack that another needs', () => {
  test.each([
    ['needs', (db) => ({ needs: [db], objects: configMap('c') })],
    ['outputOf', (db) => ({ objects: configMap('c', { host: outputOf(db, 'host') }) })],
  ])('through %s is not removed before that one', async (_, definition) => {
    const { producer, consumer, db } = await newPair();
    await consumer.up(named({ name: 'app', ...definition(db) }));
    await consumer.up(named({ name: 'app', ...definition(db), outputs: { a: 1 } }));
    await consumer.rollback();
    expect(await producer.cli(['down', '--yes'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(`has-dependents[^]*the stack app, in the namespace ${consumer.namespace}`),
    });
    await consumer.down();
    await producer.down();
    expect(await producer.read(configMap('db'))).toBeUndefined();
  });

  test('goes with --ignore-dependents', async () => {
    const { producer, consumer, db } = await newPair();
    await consumer.up(named({ name: 'app', needs: [db], objects: configMap('c') }));
    expect((await producer.cli(['down', '--yes', '--ignore-dependents'])).code).toBe(0);
    expect(await producer.read(configMap('db'))).toBeUndefined();
  });

  test('is still needed until a revision without that need succeeds', async () => {
    const { producer, consumer, db } = await newPair();
    await consumer.up(named({ name: 'app', needs: [db], objects: configMap('c') }));
    expect((await failure(consumer.up([deployment('web')], { timeout: 100 }))).code).toBe('not-ready');
    expect((await failure(producer.down())).code).toBe('has-dependents');
    await consumer.up([configMap('c')]);
    expect((await producer.down()).changes).toHaveLength(1);
  });

  test('stays if the need arises while the question is open', async () => {
    const { producer, consumer, db } = await newPair();
    const confirm = () => consumer.up(named({ name: 'app', needs: [db], objects: configMap('c') })).then(() => true);
    expect((await failure(producer.down({ confirm }))).code).toBe('has-dependents');
  });

  test('is not read on the wrong cluster', async () => {
    const { producer, consumer, db } = await newPair();
    const at = ({ namespace }, cluster) => ({ prod: { namespace, cluster } });
    const far = named({ ...db, environments: at(producer, 'https://far.test') });
    const objects = configMap('c', { host: outputOf(far, 'host') });
    const program = named({ name: 'app', environments: at(consumer, consumer.client.server), objects });
    expect((await failure(consumer.plan(program, { env: 'prod' }))).message).toContain('is on another cluster');
  });
});
