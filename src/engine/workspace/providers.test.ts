import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { actions, newStack, until } from '../../../test/support/cluster.js';
import { CLI, kubelathe, start } from '../../../test/support/commands.js';
import { fileWith, folderWith } from '../../../test/support/files.js';
import { claim, configMap, deployment, namespace, secret } from '../../../test/support/objects.js';

/** A Pulumi project whose config `near`, `far` and `files` lists the objects for each of its providers. They are made after `delay`. */
async function newProject(delay = 'undefined') {
  const [near, far] = [await newStack('bare'), await newStack('full', { create: false })];
  await far.client.create(namespace(near.namespace));
  const cwd = folderWith({
    'Pulumi.yaml': 'name: shop\nruntime: nodejs',
    'index.ts': `import * as k8s from '@pulumi/kubernetes';
      import * as pulumi from '@pulumi/pulumi';
      const config = new pulumi.Config();
      const providers = {
        near: { kubeconfig: ${JSON.stringify(near.kubeconfig)} },
        far: { kubeconfig: ${JSON.stringify(far.kubeconfig)} },
        files: { renderYamlToDirectory: 'out' },
      };
      pulumi.output(${delay}).apply(() => { for (const [name, settings] of Object.entries(providers)) {
        const provider = new k8s.Provider(name, settings);
        new k8s.yaml.v2.ConfigGroup(name, { objs: config.getObject(name) ?? [] }, { provider });
      } });`,
  });
  const argsFor = (command, config) => [
    ...`${command} --stack dev -n ${near.namespace} --config`.split(' '),
    fileWith('config.json', config),
  ];
  return {
    cwd,
    argsFor,
    servers: [near.client.server, far.client.server],
    near,
    cli: async (command, config = {}) => {
      const result = await kubelathe(argsFor(command, config), { cwd });
      return { ...result, json: command.includes('-o json') && result.stdout ? JSON.parse(result.stdout) : undefined };
    },
    /** The names of the stack's ConfigMaps on each cluster. */
    deployed: () =>
      Promise.all(
        [near, far].map(async ({ client }) => {
          const options = { namespace: near.namespace, labelSelector: 'applyset.kubernetes.io/part-of' };
          return (await client.list(configMap('a'), options)).map(({ metadata }) => metadata.name);
        }),
      ),
  };
}

const [a, b, c] = ['a', 'b', 'c'].map((name) => configMap(name));
const results = ({ json }) => json.runs.map(({ result }) => result);

describe.concurrent('a program with several clusters', () => {
  test('has one digest, which covers every cluster, and one JSON document', async () => {
    const { cli, deployed, servers, near } = await newProject();
    const config = { near: [a], far: [b] };
    const { json } = await cli('plan -o json', config);
    const common = { stack: 'shop.dev', env: null, namespace: near.namespace, result: 'planned', losses: [] };
    expect(json.runs).toMatchObject(servers.map((cluster) => ({ ...common, cluster })));
    expect(json.runs.map(actions)).toEqual([['create ConfigMap/a'], ['create ConfigMap/b']]);
    const markdown = (await cli('plan -o markdown', config)).stdout;
    expect(markdown.match(/--expect \w+|https:[^)]+/g)).toEqual([...servers, `--expect ${json.digest}`]);

    for (const other of [
      { near: [a], far: [c] },
      { near: [b], far: [a] },
    ]) {
      const refused = await cli(`up --yes -o json --expect ${json.digest}`, other);
      expect([refused.code, refused.stderr, results(refused)]).toEqual([
        1,
        expect.stringContaining('plan-changed'),
        ['skipped', 'skipped'],
      ]);
    }
    expect(await deployed()).toEqual([[], []]);

    const done = await cli(`up --yes -o json --expect ${json.digest}`, config);
    expect([done.code, done.json.digest, results(done)]).toEqual([0, json.digest, ['succeeded', 'succeeded']]);
    expect(results(await cli('up --yes -o json', { near: [a], far: [c] }))).toEqual(['succeeded', 'succeeded']);
    expect(await deployed()).toEqual([['a'], ['c']]);
    expect((await cli('history -o json')).json.runs.map(({ revisions }) => revisions.length)).toEqual([1, 2]);
    expect((await cli('status -o json')).json.runs.map(({ healthy }) => healthy)).toEqual([true, true]);
    const down = await cli('down --yes -o json');
    expect([down.json.runs.map(({ cluster }) => cluster), await deployed()]).toEqual([servers.toReversed(), [[], []]]);
  });

  test('changes no cluster if the last cannot be planned, or would lose data', async () => {
    const { cli, deployed } = await newProject();
    const invalid = await cli('up --yes', { near: [a], far: [configMap('b', { 'not a key': '' })] });
    expect([invalid.code, invalid.stderr, await deployed()]).toEqual([
      1,
      expect.stringContaining('not a key'),
      [[], []],
    ]);
    await cli('up --yes', { near: [a], far: [b, claim('data')] });
    const lossy = await cli('up --yes', { near: [c], far: [b] });
    expect([lossy.stderr, await deployed()]).toEqual([expect.stringContaining('error[data-loss]'), [['a'], ['b']]]);
  });

  test('finds the providers that an apply() makes late', async () => {
    const { cli, deployed } = await newProject('new Promise((resolve) => setTimeout(resolve))');
    expect([(await cli('up --yes', { near: [a], far: [b] })).code, await deployed()]).toEqual([0, [['a'], ['b']]]);
  });

  test('skips the clusters after one that fails', async () => {
    const { cli, deployed } = await newProject();
    const failed = await cli('up --yes --timeout 1s -o json', { near: [deployment('web')], far: [b] });
    expect([failed.code, results(failed), await deployed()]).toEqual([1, ['failed', 'skipped'], [[], []]]);
  });

  test("prints one cluster's JSON if the other providers have no object", async () => {
    const { cli } = await newProject();
    expect(actions((await cli('plan -o json', { far: [b] })).json)).toEqual(['create ConfigMap/b']);
    expect((await cli('plan')).stderr).toContain('error[empty-program]');
  });

  test.runIf(process.platform === 'linux')('asks once, after every plan', async () => {
    const { cwd, argsFor, deployed } = await newProject();
    const words = [process.execPath, CLI, ...argsFor('up', { near: [a], far: [b] })];
    const { child, output, done } = start('script', ['-qec', `'${words.join("' '")}'`, '/dev/null'], {
      cwd,
      input: null,
      env: { PATH: '/usr/bin:/bin', NO_COLOR: '1' },
    });
    await until(() => output.stdout.includes('[y/N]'));
    expect([output.stdout.match(/\+ create/g).length, await deployed()]).toEqual([2, [[], []]]);
    child.stdin.write('y\r');
    expect([(await done).code, await deployed()]).toEqual([0, [['a'], ['b']]]);
  });
});

describe.concurrent('a provider that renders to a folder', () => {
  test('writes only once the plan is confirmed and the clusters have succeeded', async () => {
    const { cli, cwd, near } = await newProject();
    const ends = [
      [await cli('plan --exit-code', { files: [a] }), 3, 'up --expect'],
      [await cli('up', { files: [a] }), 1, 'error[not-confirmed]'],
      [await cli('up', { near: [b], files: [a] }), 1, 'error[not-confirmed]'],
      [await cli('up --yes --timeout 1s', { near: [deployment('web')], files: [a] }), 1, 'In the folder out: skipped'],
    ];
    for (const [result, code, words] of ends)
      expect(result).toMatchObject({ code, stderr: expect.stringContaining(words) });
    expect(existsSync(join(cwd, 'out'))).toBe(false);

    const { json } = await cli('up --yes -o json', { near: [b], files: [a] });
    expect([actions(json), json.folders]).toMatchObject([
      ['create ConfigMap/b', 'delete Deployment/web'],
      [{ path: 'out', result: 'succeeded', changes: [{ action: 'create', name: 'a' }] }],
    ]);
    expect(readFileSync(join(cwd, `out/1-manifest/configmap-${near.namespace}-a.yaml`), 'utf8')).toContain(
      'key: value',
    );
    expect((await cli('plan --exit-code', { near: [b], files: [a] })).code).toBe(0);
  });

  test("counts for the digest with its files' content, but not with a secret's value", async () => {
    const { cli, cwd } = await newProject();
    const config = (value, password) => ({ near: [b], files: [configMap('a', { value }), secret('s', { password })] });
    const { digest } = (await cli('plan -o json', config('1', 'x'))).json;
    const refused = await cli(`up --yes --expect ${digest}`, config('2', 'x'));
    expect([refused.stderr, existsSync(join(cwd, 'out'))]).toEqual([expect.stringContaining('plan-changed'), false]);
    expect((await cli(`up --yes --expect ${digest}`, config('1', 'y'))).code).toBe(0);
    expect((await cli('plan -o json', config('1', 'z'))).json.folders.map(actions)).toEqual([['update Secret/s']]);
  });

  test('refuses two objects that would share a file', async () => {
    const files = [configMap('c', {}, { namespace: 'a-b' }), configMap('b-c', {}, { namespace: 'a' })];
    const { stderr } = await (await newProject()).cli('up --yes', { files });
    expect(stderr).toContain('would both be written to 1-manifest/configmap-a-b-c.yaml');
  });
});
