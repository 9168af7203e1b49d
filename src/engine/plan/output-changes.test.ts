import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { failure, newStack } from '../../../test/support/cluster.js';
import { fileWith } from '../../../test/support/files.js';
import { configMap, service } from '../../../test/support/objects.js';
import { live, secret, stack as named } from '../../index.js';

const program = (outputs, objects = [configMap('c')]) => named({ name: 'app', objects, outputs });

test('a changed output is in the plan and in its digest, with no value if it is secret', async () => {
  const stack = await newStack('bare');
  const file = fileWith('token', 'correct-horse');
  const token = secret.file(file);
  await stack.up(program({ host: 'a', old: 1, same: [1], token }));
  const next = (host) => program({ host, new: true, same: [1], token });
  const planned = await stack.plan(next('b'), { readOnly: true });
  expect(planned.outputs).toEqual([
    { name: 'host', action: 'update', before: 'a', after: 'b' },
    { name: 'new', action: 'create', after: true },
    { name: 'old', action: 'delete', before: 1 },
  ]);
  expect((await failure(stack.up(next('c'), { expect: planned.digest }))).code).toBe('plan-changed');
  expect((await failure(stack.up(next('b'), { confirm: () => false }))).code).toBe('not-confirmed');
  await stack.up(next('b'), { expect: planned.digest });
  const quiet = await stack.plan(next('b'));
  writeFileSync(file, 'battery-staple');
  const rotated = await stack.plan(next('b'));
  expect([quiet.outputs, rotated.outputs]).toEqual([[], [{ name: 'token', action: 'update' }]]);
  expect(rotated.digest).not.toBe(quiet.digest);
});

test('an output that comes from the cluster gives a read-only plan the same digest', async () => {
  const stack = await newStack('bare');
  for (const port of [80, 81]) {
    const web = service('web', { ports: [{ port }] });
    const wanted = program({ ip: live(web).spec.clusterIP, token: secret.file(fileWith('token', 'same')) }, [web]);
    const { outputs } = await stack.up(wanted, { expect: (await stack.plan(wanted, { readOnly: true })).digest });
    expect(outputs.map(({ name }) => name)).toEqual(port === 80 ? ['ip', 'token'] : []);
  }
});

test("the command line shows outputs and the server's warnings, and an output counts for --exit-code", async () => {
  const stack = await newStack('bare');
  const path = fileWith(
    'index.ts',
    `import { stack } from 'kubelathe';
    export default stack({ name: 'app', outputs: ({ config }) => config, objects: { apiVersion: 'v1', kind: 'Endpoints', metadata: { name: 'e' } } });`,
  );
  const { warnings } = JSON.parse((await stack.cli(['plan', '-o', 'json'], path)).stdout);
  expect(warnings).toMatchObject([{ message: expect.stringContaining('deprecated'), kind: 'Endpoints', name: 'e' }]);
  expect((await stack.cli(['plan', '-o', 'markdown'], path)).stdout).toMatch(/warning: Endpoints \S+\/e: .*deprecated/);
  await stack.cli(['up', '--yes', '--set', 'host=a'], path);
  expect(await stack.cli(['plan', '--exit-code', '--set', 'host=b'], path)).toMatchObject({
    code: 3,
    stdout: '~ output host: "a" → "b"\n\nPlan: 1 output to change, 1 unchanged.\n',
  });
});
