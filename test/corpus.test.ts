import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { toJson } from '../src/base/json.js';
import { readManifests } from '../src/program/load/manifests.js';
import { newStack } from './support/cluster.js';
import { kubectl, kubelathe, typeCheck } from './support/commands.js';
import { CORPUS } from './support/files.js';
import { namespace } from './support/objects.js';
import { projectWith } from './support/project.js';

describe.runIf(CORPUS)('real applications', () => {
  test.each(['online-boutique', 'sock-shop/complete-demo.yaml'])(
    '%s goes up, plans as unchanged and leaves nothing',
    async (path) => {
      const stack = await newStack();
      const input = join(CORPUS, 'apps', path);
      const contents = () => stack.kubectl('get all,configmaps,secrets,serviceaccounts,leases,endpointslices -o name');
      await expect.poll(contents).toBe('configmap/kube-root-ca.crt\nserviceaccount/default\n');
      const empty = await contents();
      expect(await stack.cli(['up', '--yes'], input)).toMatchObject({ code: 0 });
      expect(await stack.status()).toMatchObject({ healthy: true, drifted: false });
      expect((await stack.cli(['plan', '--exit-code'], input)).code).toBe(0);
      expect(await stack.cli(['down', '--yes'])).toMatchObject({ code: 0 });
      expect(await contents()).toBe(empty);
      expect(await stack.read(namespace('sock-shop'))).toBeUndefined();
    },
  );

  test.each(['apps', 'examples', 'crds', 'legacy'])('every file in %s is read as kubectl reads it', async (folder) => {
    const files = readdirSync(join(CORPUS, folder), { recursive: true })
      .filter((name) => /\.(?:ya?ml|json)$/.test(name))
      .map((name) => join(CORPUS, folder, name));
    const ours = files
      .flatMap((file) => readManifests(readFileSync(file, 'utf8'), file))
      .map(({ manifest }) => manifest);
    const args = [
      'patch',
      '--local',
      '--type=merge',
      '-p',
      '{}',
      '-o',
      'json',
      ...files.flatMap((file) => ['-f', file]),
    ];
    const theirs = JSON.parse(`[${(await kubectl(inject('bare'), args)).replaceAll('\n}\n{', '},{')}]`);
    expect(ours).toEqual(theirs);
  });

  test('every CRD generates code that compiles strictly, and the valid examples fit it', async () => {
    const cwd = projectWith({});
    for (const name of readdirSync(join(CORPUS, 'crds'))) {
      const out = name.endsWith('v1.0.0') ? 'old' : 'types';
      expect(await kubelathe(['gen', '--crd', join(CORPUS, 'crds', name), '--out', out], { cwd })).toMatchObject({
        code: 0,
      });
    }
    const files = readdirSync(join(CORPUS, 'examples'), { recursive: true }).filter((name) =>
      /\/valid\/.*\.yaml$/.test(name),
    );
    const objects = files
      .flatMap((name) => readManifests(readFileSync(join(CORPUS, 'examples', name), 'utf8'), name))
      .map(({ manifest }) => manifest);
    const custom = objects.filter(({ apiVersion }) => /gateway|flux/.test(apiVersion));
    expect(custom.length).toBeGreaterThan(50);
    writeFileSync(
      join(cwd, 'index.ts'),
      custom
        .map((object) => `(${toJson(object)}) satisfies import('./types/${object.apiVersion}.js').${object.kind};`)
        .join('\n'),
    );
    expect(await typeCheck(cwd)).toBe('');
  });
});
