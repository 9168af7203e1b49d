import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { connect } from '../../src/client/client.js';
import { Secret } from '../../src/generated/api/core/v1.js';
import { derive, options, secret, text } from '../../src/index.js';
import { actions, failure, newStack, unique } from '../support/cluster.js';
import { fileWith } from '../support/files.js';
import { configMap, definition, deployment, secret as secretObject, widget } from '../support/objects.js';
import { startProxy } from '../support/proxy.js';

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

const neverReady = () => options(configMap('never'), { wait: () => false, timeout: '1s' });
const templateOf = async (stack) => (await stack.read(deployment('web'))).spec.template;
const warningsOf = (stack) => stack.events.filter(({ type }) => type === 'warning').map(({ message }) => message);

test('a rollback restores every field exactly, the hashes of a secret too, from revisions that hold no secret', async () => {
  const { stack, up, version } = await newApp();
  await up(version(1));
  const before = await templateOf(stack);
  await up(version(2));
  await stack.rollback({ wait: false });
  expect([await templateOf(stack), warningsOf(stack)]).toEqual([before, []]);
  expect((await stack.plan(version(1), { readOnly: true })).changes).toEqual([]);
  await stack.rollback({ wait: false, revision: 2 });
  await stack.rollback({ wait: false, revision: 3 });
  expect(await templateOf(stack)).toEqual(before);
  const stored = (await stack.client.list(Secret)).flatMap(({ data }) => data.snapshot ?? []);
  const texts = stored.map((each) => gunzipSync(Buffer.from(each, 'base64')).toString());
  expect([texts.length, /correct-horse|Y29ycmVjdC1ob3Jz/.test(texts.join())]).toEqual([5, false]);
});

test('a rollback keeps a changed secret inside the old text, and says so', async () => {
  const { stack, file, up, version } = await newApp();
  await up(version(1));
  writeFileSync(file, 'battery-staple');
  await up(version(2));
  await stack.rollback({ wait: false });
  expect((await templateOf(stack)).spec.containers[0]).toMatchObject({
    image: 'app:1',
    env: [{ value: 'pg://app:battery-staple@db-1' }],
  });
  expect(warningsOf(stack)).toContainEqual(
    expect.stringMatching(/^the secret file:\S+password has changed since revision 1/),
  );
});

test('a rollback knows secrets by their sources, wherever they have moved in a list', async () => {
  const { stack, file, up } = await newApp();
  const [a, b] = [secret.file(file), secret.file(fileWith('other', 'battery-staple'))];
  const version = (args) => [deployment('web', { container: { args } })];
  await up(version(['--a', a, '--b', b]));
  await up(version(['--v', '--b', b, '--a', a]));
  await stack.rollback({ wait: false });
  expect((await templateOf(stack)).spec.containers[0].args).toEqual(['--a', 'correct-horse', '--b', 'battery-staple']);
  await up(version(['--a', b]));
  expect((await failure(stack.rollback({ wait: false }))).code).toBe('missing-secret');
});

test.for(['/configmaps/late?', 'kubelathe-revision.'])(
  'a rollback after a rotation that stopped at %s takes no object back to the earlier secret',
  async (path) => {
    const { stack, file, up } = await newApp();
    const early = configMap('early', { token: secret.file(file) });
    const program = [early, options(configMap('late', { token: secret.file(file) }), { dependsOn: [early] })];
    await up(program);
    writeFileSync(file, 'battery-staple');
    const stops = ({ write, url }) => write && (url.includes(path) || url.includes('/configmaps/late?'));
    const proxy = await startProxy(stack.kubeconfig, { intercept: (request) => stops(request) && 403 });
    await failure(up(program, { client: connect({ kubeconfig: proxy.kubeconfig, env: {} }) }));
    expect(proxy.requests.some(({ url, fault }) => fault && url.includes(path))).toBe(true);

    const { data } = await stack.read(early);
    await stack.rollback();
    expect([(await stack.read(early)).data, (await stack.read(configMap('late'))).data]).toEqual([data, data]);
  },
);

test('an atomic run that cannot get a secret back says so, and restores the rest', async () => {
  const { stack, file } = await newApp();
  await stack.up([configMap('a', { token: secret.file(file) }), configMap('b', { n: '1' })]);
  const { details } = await failure(
    stack.up([configMap('a'), configMap('b', { n: '2' }), neverReady()], { atomic: true }),
  );
  expect(details).toEqual([expect.stringContaining('incomplete'), expect.stringContaining('data.token of ConfigMap')]);
  expect((await stack.read(configMap('b'))).data).toEqual({ n: '1' });
});

test('a secret that an operator quotes is masked by status, and by up once the secret has changed', async () => {
  const { stack, file, up } = await newApp();
  const group = `${unique('g')}.test`;
  const link = widget(group, 'db', { url: text`pg://app:${secret.file(file)}@db` });
  const program = [definition(group, { properties: { url: { type: 'string' } } }), link];
  await up(program);
  const conditions = [{ type: 'Stalled', status: 'True', message: 'the login correct-horse is refused' }];
  await stack.setStatus(widget(group, 'db'), { conditions });
  expect((await stack.status()).objects.at(-1).message).toContain('the login (secret) is refused');
  writeFileSync(file, 'battery-staple');
  const { message, details } = await failure(stack.up(program));
  expect([message, ...details].join()).toContain('the login (secret) is refused');
  // By now no object holds the value that the message quotes.
  expect((await stack.status()).objects.at(-1).message).toContain('the login (secret) is refused');
  expect((await failure(stack.up(program))).message).toContain('the login (secret) is refused');
});
