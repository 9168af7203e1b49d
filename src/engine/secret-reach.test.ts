import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { actions, failure, newStack } from '../../test/support/cluster.js';
import { fileWith } from '../../test/support/files.js';
import { configMap, deployment, secret as secretObject } from '../../test/support/objects.js';
import { Secret } from '../generated/api/core/v1.js';
import { derive, secret, text } from '../index.js';

const IMAGE = 'spec.template.spec.containers[name=main].image';
const sha = (value) => createHash('sha256').update(value).digest('hex');

/** What a chart does with a password: a Secret, a checksum, a URL, and fields that have nothing to do with it. */
function app(password, n) {
  const env = [{ name: 'URL', value: `pg://app:${password}@db-${n}` }];
  const annotations = { checksum: sha(`${n}${password}`) };
  return [
    secretObject('db', { password }),
    configMap('plain', { n: `${n}` }),
    deployment('web', { annotations, replicas: 0, container: { image: `app:${n}`, env } }),
  ];
}

async function newApp() {
  const stack = await newStack('bare');
  const file = fileWith('password', 'correct-horse');
  const up = (program, more = {}) => stack.up(program, { wait: false, ...more });
  return { stack, file, up, version: (n) => derive(secret.file(file), (password) => app(password, n)) };
}

test('a secret hides only the fields that it reaches, with or without the right to read it', async () => {
  const { stack, up, version } = await newApp();
  await up(version(1));
  expect(await stack.plan(version(1), { readOnly: true })).toMatchObject({ changes: [], unchanged: 3 });
  const [full, readOnly] = [await stack.plan(version(2)), await stack.plan(version(2), { readOnly: true })];
  for (const plan of [full, readOnly]) {
    expect(actions(plan)).toEqual(['update ConfigMap/plain', 'update Deployment/web']);
    expect(plan.changes[1].fields.filter((field) => !field.secret)).toEqual([
      { path: IMAGE, before: 'app:1', after: 'app:2' },
    ]);
    expect(JSON.stringify(plan)).not.toMatch(/correct-horse|[\da-f]{64}/);
  }
  expect(readOnly.digest).toBe(full.digest);
});

test('a change to the text around a secret shows in a read-only plan, and so does one to the arguments beside it', async () => {
  const { stack, file, up } = await newApp();
  const version = (host, flag) => [
    configMap('c', { url: text`pg://app:${secret.file(file)}@${host}` }),
    deployment('web', { container: { args: [flag, secret.file(file)] } }),
  ];
  await up(version('a', '--token'));
  const planned = await stack.plan(version('b', '--key'), { readOnly: true });
  expect(planned.changes.map(({ fields: [{ before, after }] }) => [before, after])).toEqual([
    ['(secret)', '(secret)'],
    [
      ['(secret)', '(secret)'],
      ['--key', '(secret)'],
    ],
  ]);
  await up(version('b', '--key'), { expect: planned.digest });
});

test('a function that refuses stand-ins hides all of its result, and the rest of the object stays open', async () => {
  const { stack, up } = await newApp();
  const login = derive(secret.file(fileWith('login', '{"password":"correct-horse"}')), JSON.parse);
  const version = (n) => derive(login.password, (password) => app(password, n));
  await up(version(1));
  const planned = await stack.plan(version(2), { readOnly: true });
  expect(planned.changes[1].fields).toContainEqual({ path: IMAGE, before: 'app:1', after: 'app:2' });
  expect(JSON.stringify(await up(version(2), { expect: planned.digest }))).not.toContain('correct-horse');
});

test('objects that only the real value gives are hidden whole, and a read-only plan does not prune them', async () => {
  const { stack, file, up } = await newApp();
  const program = [
    configMap('a'),
    derive(secret.file(file), (value) => value.includes('-') && [configMap('b', { value })]),
  ];
  const listed = derive(secret.file(file), (value) => (value.includes('-') ? [configMap('b', { value, n: '1' })] : []));
  expect((await up([program[0], listed])).changes[1].fields).toMatchObject([{ secret: true }, { secret: true }]);
  for (const each of [program, [program[0], listed]])
    expect(await stack.plan(each, { readOnly: true })).toMatchObject({ changes: [], incomplete: expect.any(String) });
});

test("a value from somebody's Secret reaches only its own fields too", async () => {
  const { stack, up } = await newApp();
  await stack.client.create(secretObject('theirs', { key: 'correct-horse' }));
  const version = (n) => derive(Secret.get({ name: 'theirs' }).data.key, (encoded) => app(atob(encoded), n));
  await up(version(1));
  const planned = await stack.plan(version(2), { readOnly: true });
  expect(actions(await up(version(2), { expect: planned.digest }))).toEqual(actions(planned));
});

test('an error of a function of a secret is shown only if it cannot hold the secret', async () => {
  const { stack, file } = await newApp();
  const throwing = (message) => derive(secret.file(file), (value) => Promise.reject(new Error(message(value))));
  expect((await failure(stack.plan(throwing(() => 'no such tag')))).message).toBe('no such tag');
  expect((await failure(stack.plan(throwing((value) => value.slice(3))))).message).toContain('may hold that secret');
});

test('a secret that is a key is in neither the plan nor the inventory', async () => {
  const { stack, file, up } = await newApp();
  const done = await up(derive(secret.file(file), (value) => configMap('c', { [value]: 'x' })));
  const { binaryData } = await stack.read(configMap('kubelathe.app'));
  const inventory = gunzipSync(Buffer.from(binaryData.inventory, 'base64')).toString();
  expect([done.changes[0].fields[0].path, inventory.includes('correct-horse')]).toEqual(['data["(secret)"]', false]);
});
