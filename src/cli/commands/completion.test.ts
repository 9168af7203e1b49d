import { expect, test } from 'vitest';
import { kubelathe, run } from '../../../test/support/commands.js';

test.each([
  ['co', 'convert completion'],
  ['sandbox ', 'up env down'],
  ['sandbox up --k', '--kube'],
  ['up app.ts --a', '--allow-data-loss --atomic --adopt'],
  ['plan --env prod -o ', 'text json markdown'],
  ['check ', ''],
])('bash completes "%s" with "%s"', async (typed, offered) => {
  const { stdout: script } = await kubelathe(['completion', 'bash']);
  const ask = 'COMP_WORDS=(kubelathe "$@"); COMP_CWORD=$#; _kubelathe; echo "${COMPREPLY[*]}"';
  expect((await run('bash', ['-c', script + ask, 'bash', ...typed.split(' ')])).stdout).toBe(`${offered}\n`);
});

test('an unknown shell is refused by name', async () => {
  expect(await kubelathe(['completion', 'csh'])).toMatchObject({ code: 2, stderr: expect.stringContaining('"csh"') });
});
