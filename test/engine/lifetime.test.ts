import { getEventListeners } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { down, history, list, outputs, plan, rollback, status, up } from '../../src/engine/index.js';
import { derive, hashed, options, task } from '../../src/index.js';
import { programOf } from '../../src/program/program.js';
import { resolveOffline } from '../../src/program/resolve/offline.js';
import { NO_CLUSTER } from '../../src/program/resolve/resolve.js';
import { helm, kustomize } from '../../src/sources/index.js';
import { failure, kubeconfigLike, newStack, until } from '../support/cluster.js';
import { run } from '../support/commands.js';
import { folderWith } from '../support/files.js';
import { configMap } from '../support/objects.js';
import { projectWith } from '../support/project.js';
import { listen, startProxy } from '../support/proxy.js';

const NEVER = new Promise(() => {});

/** A folder with an executable that writes its process id to the file `pid`, and then hangs. */
function hangingTool(name) {
  const script = `#!/bin/sh\n[ "$1" = version ] && echo v4.0.0 && exit\necho $$ > "$0.tmp"; /bin/mv "$0.tmp" "\${0%/*}/pid"\nexec /bin/sleep 600\n`;
  const folder = folderWith({ [name]: script });
  chmodSync(join(folder, name), 0o755);
  return folder;
}

/** Aborts a call once the tool in a folder runs, and waits for the tool to be gone. */
async function abortWhileRunning(folder, call) {
  const controller = new AbortController();
  const ended = failure(call(controller.signal));
  await until(() => existsSync(join(folder, 'pid')));
  controller.abort();
  const error = await ended;
  await until(() => !existsSync(`/proc/${readFileSync(join(folder, 'pid'), 'utf8').trim()}`));
  return error;
}

describe('an abort signal', () => {
  const VERBS = {
    plan: (target) => plan([configMap('b')], target),
    up: (target) => up([configMap('b')], target),
    down,
    rollback,
    status,
    history,
    outputs,
    list,
  };

  test.each(Object.keys(VERBS))('ends %s while a read hangs, and nothing is written', async (verb) => {
    const stack = await newStack('bare');
    await stack.up([configMap('a')]);
    const controller = new AbortController();
    const intercept = ({ url }) => (url.includes('configmaps') ? (controller.abort(), NEVER) : undefined);
    const { kubeconfig, requests } = await startProxy(stack.kubeconfig, { intercept });
    const { signal } = controller;
    const error = await failure(VERBS[verb]({ kubeconfig, stack: 'app', namespace: stack.namespace, signal }));
    expect([signal.aborted, error.code, requests.filter(({ write }) => write)]).toEqual([true, 'interrupted', []]);
  });

  test('ends a plan that is retrying, connecting or waiting for the program', async () => {
    const stack = await newStack('bare');
    const setUps = [
      async (abort) => {
        const proxy = await startProxy(stack.kubeconfig, {
          intercept: () => (proxy.requests.length === 3 && abort(), 429),
        });
        return { kubeconfig: proxy.kubeconfig };
      },
      async (abort) => ({
        kubeconfig: kubeconfigLike(stack.kubeconfig, {
          cluster: { server: `https://127.0.0.1:${await listen(createServer(abort))}` },
        }),
      }),
      (abort) => ({ kubeconfig: stack.kubeconfig, program: () => (abort(), NEVER) }),
    ];
    for (const setUp of setUps) {
      const controller = new AbortController();
      const { signal } = controller;
      const { kubeconfig, program = [configMap('a')] } = await setUp(() => controller.abort());
      const error = await failure(plan(program, { kubeconfig, stack: 'app', namespace: stack.namespace, signal }));
      expect([signal.aborted, error.code]).toEqual([true, 'interrupted']);
    }
  });

  test.each([
    ['helm', (folder) => helm({ name: 'a', chart: folder })],
    ['helm', () => helm({ name: 'a', chart: 'oci://127.0.0.1/a' })],
    ['kustomize', (folder) => kustomize(folder)],
  ])('kills %s', async (tool, source) => {
    const [stack, folder] = [await newStack('bare'), hangingTool(tool)];
    vi.stubEnv('PATH', folder);
    const error = await abortWhileRunning(folder, (signal) => stack.plan(source(folder), { signal })).finally(() =>
      vi.unstubAllEnvs(),
    );
    expect(error.code).toBe('interrupted');
  });

  test('kills a credential plugin', async () => {
    const [stack, folder] = [await newStack('bare'), hangingTool('login')];
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: join(folder, 'login') };
    const kubeconfig = kubeconfigLike(stack.kubeconfig, { user: { exec } });
    const error = await abortWhileRunning(folder, (signal) => status({ kubeconfig, stack: 'app', signal }));
    expect(error.code).toBe('interrupted');
  });

  test('lets a run that writes save its state and release its lock', async () => {
    const stack = await newStack('bare');
    const controller = new AbortController();
    const intercept = ({ url, write }) => (write && url.includes('configmaps/a?') ? controller.abort() : undefined);
    const { kubeconfig } = await startProxy(stack.kubeconfig, { intercept });
    const { signal } = controller;
    const error = await failure(up([configMap('a')], { kubeconfig, stack: 'app', namespace: stack.namespace, signal }));
    expect([
      error.code,
      await stack.history(),
      (await stack.read(configMap('a'))).data,
      await stack.client.list({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' }),
    ]).toEqual(['interrupted', ['1 failed'], { key: 'value' }, []]);
  });

  test("keeps no listener after a call, and leaves the caller's client usable", async () => {
    const stack = await newStack('bare');
    const { signal } = new AbortController();
    await stack.up([configMap('a')], { signal });
    expect((await failure(stack.plan([configMap('a')], { signal: AbortSignal.abort() }))).code).toBe('interrupted');
    expect([getEventListeners(signal, 'abort'), (await stack.plan([configMap('a')])).unchanged]).toEqual([[], 1]);
  });
});

/** Runs a script in a Node.js process of its own, beside some files, and returns the JSON that it prints. */
async function runScript(script, files) {
  const cwd = projectWith({ ...files, 'main.mjs': script });
  // V8 empties its cache of compiled code as memory fills, and not when it is asked to collect.
  const flags = ['--expose-gc', '--no-compilation-cache'];
  const { stdout, stderr } = await run(process.execPath, [...flags, 'main.mjs'], { cwd });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

describe('the marks that a run puts on a shared object', () => {
  const marksOf = async (program, config = {}) => {
    const { objects } = await resolveOffline(programOf(program), { config }, { ...NO_CLUSTER, secrets: 'skip' });
    return objects.map(({ policy }) => policy);
  };

  test('do not make a later run retain it', async () => {
    const [first, second, shared] = [await newStack('bare'), await newStack('bare'), configMap('a')];
    const program = ({ config }) => (config.keep ? options(shared, { retain: true }) : shared);
    await first.up(program, { config: { keep: true } });
    await second.up(program);
    expect([(await first.down()).changes[0].action, (await second.down()).changes[0].action]).toEqual([
      'release',
      'delete',
    ]);
  });

  test('add to those of the module, survive a copy, and end with the run', async () => {
    const settings = options(configMap('a'), { ignore: ['data.a'] });
    const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'j' } };
    const more = [Promise.resolve(configMap('b')), derive(() => configMap('c'))];
    const program = ({ config }) => {
      if (config.marks) {
        options(hashed(settings), { ignore: ['data.b'] });
        task(job);
        void options(more, { protect: true });
      }
      return [{ ...settings }, job, more];
    };
    const marked = [
      { ignore: ['data.a', 'data.b'], hashed: true },
      { role: 'task' },
      { protect: true },
      { protect: true },
    ];
    expect(await marksOf(program, { marks: true })).toEqual(marked);
    expect(await marksOf(program, { marks: true })).toEqual(marked);
    options(job, { retain: true });
    expect(await marksOf(program)).toEqual([{ ignore: ['data.a'] }, { retain: true }, {}, {}]);
  });

  test('are not seen by a run at the same time', async () => {
    const shared = configMap('a');
    let marked = 0;
    const program = async ({ config }) => {
      await Promise.resolve();
      options(shared, config);
      marked++;
      await until(() => marked === 2);
      return shared;
    };
    const configs = [{ protect: true }, { timeout: '1m' }];
    expect((await Promise.all(configs.map((config) => marksOf(program, config)))).flat()).toEqual(configs);
  });

  test('last if they are made by a module that the run imports', async () => {
    const module = `import { options } from 'kubelathe';
      export const shared = options(${JSON.stringify(configMap('a'))}, { protect: true });`;
    const index = `import { options } from 'kubelathe';
      export default async ({ config }) => options((await import('./shared.mjs')).shared, config);`;
    const { kubeconfig, namespace } = await newStack('bare');
    const script = `import { down, loadProgram, up } from 'kubelathe/engine';
      import imported from './index.mjs';
      const target = ${JSON.stringify({ kubeconfig, namespace, stack: 'app' })};
      const seen = [];
      for (const program of [imported, await loadProgram(['index.mjs'])]) {
        await up(program, { ...target, config: { retain: true } });
        await up(program, target);
        seen.push(await down(target).catch(({ code }) => code));
      }
      console.log(JSON.stringify(seen));`;
    expect(await runScript(script, { 'shared.mjs': module, 'index.mjs': index })).toEqual(['protected', 'protected']);
  });
});

test('a loaded program that is dropped gives back its values, its code and its source map', async () => {
  const { kubeconfig, namespace } = await newStack('bare');
  const script = `import { writeFileSync } from 'node:fs';
    import { setImmediate } from 'node:timers/promises';
    import { loadProgram, plan } from 'kubelathe/engine';
    const megabyte = 2 ** 20;
    globalThis.loaded = [];
    async function use(n) {
      writeFileSync('text.txt', String(n).padEnd(megabyte));
      await plan(await loadProgram(['index.ts']), ${JSON.stringify({ kubeconfig, namespace, stack: 'app' })});
    }
    async function megabytesInUse() {
      // Sockets close, and buffers are freed, over several turns of the event loop.
      for (let n = 0; n < 20; n++) await setImmediate(gc());
      const { heapUsed, external } = process.memoryUsage();
      return (heapUsed + external) / megabyte;
    }
    await use(0);
    const before = await megabytesInUse();
    for (let n = 1; n <= 10; n++) await use(n);
    const growth = (await megabytesInUse()) - before;
    console.log(JSON.stringify({ growth, loads: loaded.length, alive: loaded.filter((each) => each.deref()).length }));`;
  const index = `import { ConfigMap } from 'kubelathe/api/core/v1';
    import text from './text.txt';
    const object = ConfigMap({ metadata: { name: 'a' }, data: { n: text.trim() } });
    loaded.push(new WeakRef(object));
    export default () => object;`;
  const { growth, ...counts } = await runScript(script, { 'index.ts': index });
  expect(counts).toEqual({ loads: 11, alive: 0 });
  // Ten loads that each kept one copy of their text would make ten.
  expect(growth).toBeLessThan(5);
});
