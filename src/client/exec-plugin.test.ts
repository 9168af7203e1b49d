import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { kubeconfigLike, newStack } from '../../test/support/cluster.js';
import { CLI, run, start } from '../../test/support/commands.js';
import { folderWith } from '../../test/support/files.js';
import { configMap } from '../../test/support/objects.js';
import { list } from '../engine/index.js';
import { connect } from './client.js';

const apiVersion = 'client.authentication.k8s.io/v1';

function credential() {
  const { token } = JSON.parse(readFileSync(inject('bare'), 'utf8')).users[0].user;
  return { apiVersion, kind: 'ExecCredential', status: { token } };
}

/** A plugin that runs `script` and then prints a credential. In the script, `wait_for_user` lasts until `release` is called. */
function plugin(script) {
  const folder = folderWith({
    answer: credential(),
    plugin: `#!/bin/sh\ncd "$(dirname "$0")"\nwait_for_user() { until [ -e released ] || [ ! -e answer ]; do sleep 0.1; done; }\n${script}\ncat answer`,
  });
  const release = () => writeFileSync(join(folder, 'released'), '');
  onTestFinished(release);
  const exec = { apiVersion, command: join(folder, 'plugin'), interactiveMode: 'Never' };
  return { release, kubeconfig: kubeconfigLike(inject('bare'), { user: { exec } }) };
}

const PROMPT = String.raw`printf '\033[1mOpen the sign-in page\033[0m\r\n\nand enter ABCD: ' >&2; wait_for_user`;

test('the engine passes a prompt on as notes while the plugin waits', async () => {
  const { kubeconfig, release } = plugin(PROMPT);
  const notes = [];
  const listing = list({ kubeconfig, onEvent: ({ type, message }) => type === 'note' && notes.push(message) });
  await expect.poll(() => notes).toEqual(['Open the sign-in page', 'and enter ABCD:']);
  release();
  await listing;
});

test.each([['up', '--yes'], ['plan']])('%s shows a prompt on a stderr that is no terminal', async (...args) => {
  const { kubeconfig, release } = plugin(PROMPT);
  const { output, done } = (await newStack('bare')).begin(args, [configMap('a')], { through: kubeconfig });
  await expect.poll(() => output.stderr).toContain('and enter ABCD:');
  release();
  expect(await done).toMatchObject({ code: 0, stdout: expect.not.stringContaining('ABCD') });
});

test('a browser that the plugin leaves running holds up neither the request nor the exit', async () => {
  const { kubeconfig } = plugin('(exec >/dev/null; wait_for_user) &');
  const { done } = start(process.execPath, [CLI, 'list', '--kubeconfig', kubeconfig]);
  expect(await done).toMatchObject({ code: 0 });
});

test.each([
  [
    'answers in YAML',
    ({ status }) => `apiVersion: ${apiVersion}\nkind: ExecCredential\nstatus:\n  token: "${status.token}"`,
    [],
  ],
  ['is given a PATH that it is not on', JSON.stringify, [{ name: 'PATH', value: '/bin' }]],
])('a plugin that %s works, as with kubectl', async (_, format, variables) => {
  const env = { PATH: folderWith({ 'sign-in': `#!/bin/sh\n/bin/cat <<'END'\n${format(credential())}\nEND` }) };
  const exec = { apiVersion, command: 'sign-in', env: variables, interactiveMode: 'Never' };
  const kubeconfig = kubeconfigLike(inject('bare'), { user: { exec } });
  const { stdout } = await run(inject('kubectl'), ['--kubeconfig', kubeconfig, 'get', '--raw=/version'], { env });
  expect(await connect({ kubeconfig, env }).version()).toBe(JSON.parse(stdout).gitVersion);
});
