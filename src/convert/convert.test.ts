import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, inject, test } from 'vitest';
import { newStack } from '../../test/support/cluster.js';
import { kubectl, kubelathe, typeCheck } from '../../test/support/commands.js';
import { CORPUS, fileWith } from '../../test/support/files.js';
import { configMap, definition, deployment, job, service, widget } from '../../test/support/objects.js';
import { projectWith } from '../../test/support/project.js';
import { canonicalJson } from '../base/json.js';
import { readDocuments } from '../yaml/documents.js';
import { writeYaml } from '../yaml/write.js';

const OPTIONS = { skipLibCheck: true };
const rendered = async (path) => JSON.parse((await kubelathe(['render', path, '-o', 'json'])).stdout).items;

test('a manifest becomes what a person would have written', async () => {
  const input = `# Licence.
---
# The front.
apiVersion: v1
kind: Service
metadata:
  name: web
  labels: { app: web }
spec:
  selector: { app: web }
  ports:
    # Plain HTTP.
    - port: 80 # Not 8080.
---
apiVersion: v1
kind: Secret
metadata: { name: web-secret }
stringData:
  run.sh: |
    # No comment.
    echo \`\${x}\`
---
apiVersion: extensions/v1beta1
kind: Ingress
metadata: { name: web }
`;
  const { stdout, stderr } = await kubelathe(['convert', '-'], { input });
  expect(stdout).toBe(`import { Secret, Service } from 'kubelathe/api/core/v1';
import { Ingress } from 'kubelathe/api/extensions/v1beta1';

const labels = { app: 'web' };

// Licence.
// The front.
export const webService = Service({
  metadata: { name: 'web', labels },
  spec: {
    selector: labels,
    ports: [
      // Plain HTTP.
      {
        // Not 8080.
        port: 80,
      },
    ],
  },
});

export const webSecret = Secret({
  metadata: { name: 'web-secret' },
  stringData: {
    'run.sh': \`# No comment.
echo \\\`\\\${x}\\\`
\`,
  },
});

// Ingress in extensions/v1beta1 was removed in Kubernetes 1.22; use networking.k8s.io/v1.
export const webIngress = Ingress({
  metadata: { name: 'web' },
});

export default [webService, webSecret, webIngress];
`);
  expect(stderr).toContain('Secret web-secret has values that are now in source code');
});

test('scalars, merges, lists and misfits compile, and render as they were read', async () => {
  const odd = `apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: '1', creationTimestamp: null, annotations: &a { at: 2001-01-01, is: = } }
    spec:
      paused: yes
      typo: on
      template:
        metadata: { annotations: { <<: *a, more: x } }
        spec: { activeDeadlineSeconds: 9007199254740993, volumes: [{ name: a, emptyDir: {} }, { name: b, secret: { defaultMode: 0644 } }] }
`;
  const crd = definition('acme.test');
  const project = projectWith(
    {
      'in/é odd.YAML': odd,
      'in/index.json': crd,
      'in/deep/w.yaml': writeYaml([widget('acme.test', 'default'), widget('other.test', 'w')]),
    },
    OPTIONS,
  );
  expect(await kubelathe(['convert', 'in', '--out', 'out'], { cwd: project })).toMatchObject({ code: 0 });
  expect(readFileSync(join(project, 'out/deep/w.ts'), 'utf8')).toContain(
    "import { Widget } from '../types/acme.test/v1.js';",
  );
  expect(await typeCheck(project)).toBe('');
  const [after, before] = await Promise.all(
    ['out', 'in'].map((folder) => kubelathe(['render', folder], { cwd: project })),
  );
  expect(after.stdout).toMatch(
    /paused: true[^]*at: "2001-01-01"[^]*9007199254740993[^]*emptyDir: \{\}[^]*defaultMode: 420/,
  );
  expect(readDocuments(after.stdout, 'a').map(({ value }) => value)).toEqual(
    readDocuments(before.stdout, 'b').map(({ value }) => value),
  );
  expect((await kubelathe(['convert', 'in/deep', '--out', 'out'], { cwd: project })).stderr).toContain(
    'would overwrite',
  );
});

test('hostile strings survive as keys, values, names and comments', async () => {
  const pieces = [
    '`',
    '${x}',
    '\\',
    '\n',
    '\r',
    '\t',
    '---',
    '*/',
    '"',
    "'",
    '#',
    ' ',
    '\u2028',
    '\0',
    '😀',
    '__proto__',
    '@ts-expect-error',
    'a'.repeat(130),
  ];
  const hostile = fc.oneof(
    fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join('')),
    fc.string({ unit: 'binary' }),
  );
  const objects = fc
    .sample(fc.tuple(hostile, fc.array(fc.tuple(hostile, hostile))), { seed: 1, numRuns: 300 })
    .map(([name, pairs], n) => configMap(name.replace(/[/%]/g, '') + n, Object.fromEntries(pairs)));
  const project = projectWith(
    { 'in.yaml': objects.map((object) => `# @ts-expect-error */\n${writeYaml([object])}`).join('---\n') },
    OPTIONS,
  );
  await kubelathe(['convert', 'in.yaml', '--out', 'out'], { cwd: project });
  expect([await typeCheck(project), await rendered(join(project, 'out'))]).toEqual(['', objects]);
});

test('what kubectl get prints is cleaned, and then deploys anywhere', async () => {
  const [from, to] = [await newStack(), await newStack()];
  await from.up([deployment('web'), service('web'), job('once')]);
  const input = (await from.kubectl('get all,configmaps -o yaml')).replaceAll(from.namespace, to.namespace);
  const { stdout, stderr } = await kubelathe(['convert', '-'], { input });
  expect([stdout.match(/^export const \w+/gm), stdout.match(/status|uid|clusterIP|Timestamp|revision'/g)]).toEqual([
    ['export const webService', 'export const webDeployment', 'export const onceJob'],
    null,
  ]);
  expect(stderr).toContain('is left out, since its ReplicaSet makes it');
  expect(await to.cli(['up', '--yes'], fileWith('index.ts', stdout))).toMatchObject({ code: 0 });
});

test.runIf(CORPUS)(
  'the corpus converts, compiles, and renders to what kubectl reads',
  { timeout: 300_000 },
  async () => {
    const project = projectWith({}, OPTIONS);
    const crds = ['gateway-api', 'prometheus-operator', 'flux-source-controller'].flatMap((name) => [
      '--crd',
      join(CORPUS, 'crds', name),
    ]);
    const folders = [
      ...readdirSync(join(CORPUS, 'apps')).map((name) => `apps/${name}`),
      'examples/gateway-api/valid',
      'examples/flux-source-controller/valid',
    ];
    for (const folder of folders) {
      const { code, stderr } = await kubelathe([
        'convert',
        join(CORPUS, folder),
        '--out',
        join(project, folder),
        ...crds,
      ]);
      expect(code === 0 ? '' : stderr).toBe('');
      // Some folders have two versions of one object, so they are imported and not rendered.
      const dump = fileWith(
        'dump.ts',
        `import all from ${JSON.stringify(join(project, folder, 'index.ts'))};\nexport default { apiVersion: 'v1', kind: 'All', metadata: { name: 'a' }, all: all.flat() };`,
      );
      const theirs = await kubectl(inject('bare'), [
        'patch',
        '--local',
        '-R',
        '-f',
        join(CORPUS, folder),
        '--type=merge',
        '-p',
        '{}',
        '-o',
        'json',
      ]);
      const sorted = (objects) => objects.map(canonicalJson).toSorted();
      expect(sorted((await rendered(dump))[0].all)).toEqual(
        sorted(readDocuments(theirs, 'kubectl').map(({ value }) => value)),
      );
    }
    expect(await typeCheck(project)).toBe('');
  },
);
