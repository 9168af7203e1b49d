import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { newStack, unique } from '../../test/support/cluster.js';
import { kubelathe, typeCheck } from '../../test/support/commands.js';
import { definition } from '../../test/support/objects.js';
import { projectWith } from '../../test/support/project.js';
import { docComment, literal, propertyName } from './syntax.js';

const gen = (cwd, ...args) =>
  kubelathe(['gen', ...(args.includes('--out') ? [] : ['--out', 'types']), ...args], { cwd });
const read = (cwd, path) => readFileSync(join(cwd, 'types', path), 'utf8');
const text = { type: 'string' };

function renamed(crd, kind) {
  const plural = `${kind.toLowerCase()}s`;
  return { ...crd, metadata: { name: `${plural}.${crd.spec.group}` }, spec: { ...crd.spec, names: { kind, plural } } };
}

test('awkward schemas compile strictly, keep their wire names, and run', async () => {
  const properties = {
    '-Xmx': { ...text, description: 'Ends a comment */ and @deprecated is text.' },
    'a.b': { type: 'integer' },
    'auto-scale': { type: 'boolean' },
    operator: { ...text, enum: ['!=', '=~', "it's", null], nullable: true },
    port: { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, text] },
    source: {
      type: 'object',
      properties: { git: text, oci: text },
      oneOf: [{ required: ['git'] }, { required: ['oci'] }],
    },
    tuning: {
      type: 'object',
      required: ['level', 'name'],
      properties: { level: { ...text, default: 'low' }, name: text },
    },
    values: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties: { known: text } },
    inner: { type: 'object', 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true },
    rules: { type: 'array', items: { type: 'object', properties: { host: text } } },
  };
  const wrong = [
    `xmx: ''`,
    `'a.b': ''`,
    `operator: '=='`,
    `port: true`,
    `source: {}`,
    `source: { git: '', oci: '' }`,
    `tuning: {}`,
    `values: { known: 1 }`,
    `inner: {}`,
    `rules: [{ hots: '' }]`,
  ];
  const source = `import { Widget, type WidgetList, type WidgetSpecRules } from './types/a.test/v1.js';
    const rules: WidgetSpecRules[] = [{ host: 'a' }];
    export default Widget({ metadata: { name: 'w' }, spec: { '-Xmx': '1g', 'a.b': 1, 'auto-scale': true, operator: null, port: 'http', rules,
      source: { git: 'g' }, tuning: { name: 'n' }, values: { any: [1] }, inner: { apiVersion: 'v1', kind: 'Pod', spec: {} } } });
    Widget({ spec: { operator: "it's", port: 1 } });
    ${wrong.map((field) => `// @ts-expect-error\nWidget({ spec: { ${field} } });`).join('\n')}`;
  const cwd = projectWith({ 'crd.json': definition('a.test', { properties }), 'index.ts': source });
  expect((await gen(cwd, '--crd', 'crd.json')).code).toBe(0);
  expect(await typeCheck(cwd)).toBe('');
  expect((await kubelathe(['render'], { cwd })).stdout).toMatch(/^apiVersion: a\.test\/v1\nkind: Widget\n[^]*a\.b: 1/);
});

test('no text from a schema can become code', () => {
  const hostile = fc.string({
    unit: fc.constantFrom('*/', '/*', '\\', "'", '"', '`', '${', '\n', '\r', '\u2028', '@', 'a', '*', '/', '😀'),
  });
  fc.assert(
    fc.property(hostile, (value) => {
      const comment = docComment({ description: value, deprecated: value }, '');
      expect(transformSync(comment, { loader: 'ts' }).code).toBe('');
      // oxlint-disable-next-line typescript/no-implied-eval
      expect(new Function(`return { ${propertyName(value)}: ${literal(value)} }`)()).toEqual({ [value]: value });
    }),
    { seed: 1 },
  );
});

test('every kind and served version of a group exists, and a new kind changes no other line', async () => {
  const widgets = definition('a.test', {
    versions: [{ name: 'v1' }, { name: 'v1beta1', deprecated: true }, { name: 'v1alpha1', served: false }],
  });
  const cwd = projectWith({ 'crds/widgets.json': widgets, 'crds/kustomization.yaml': 'resources: [widgets.json]' });
  await gen(cwd, '--crd', 'crds');
  const before = read(cwd, 'a.test/v1.ts');
  writeFileSync(join(cwd, 'crds/gadgets.json'), JSON.stringify(renamed(definition('a.test'), 'Gadget')));
  expect(JSON.parse((await gen(cwd, '--crd', 'crds', '-o', 'json')).stdout)).toMatchObject({
    files: ['a.test/v1.ts', 'a.test/v1beta1.ts'],
    changed: ['a.test/v1.ts'],
  });
  expect(
    read(cwd, 'a.test/v1.ts')
      .split('\n\n')
      .filter((block) => !block.includes('Gadget'))
      .join('\n\n'),
  ).toBe(before);
  expect(read(cwd, 'a.test/v1beta1.ts')).toContain('/** @deprecated */\nexport const Widget');
});

test('--check fails on stale files, and the pinned release is the default', async () => {
  const cwd = projectWith({ 'package.json': { kubelathe: { kube: '1.24' } }, 'types/api/mine.ts': '// mine' });
  expect(await gen(cwd, '--check')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('api/apps/v1.ts is missing'),
  });
  expect((await gen(cwd)).stdout).toContain('Kubernetes 1.24');
  expect((await gen(cwd, '--check')).code).toBe(0);
  expect((await gen(cwd, '--check', '--kube', '1.25')).stderr).toMatch(
    /core\/v1\.ts is out of date[^]*batch\/v1beta1\.ts is left over/,
  );
  await gen(cwd, '--kube', '1.25');
  expect([existsSync(join(cwd, 'types/api/batch/v1beta1.ts')), read(cwd, 'api/mine.ts')]).toEqual([false, '// mine']);
});

test("a cluster's types, and those of its OpenAPI documents, compile", async () => {
  const { client, kubeconfig } = await newStack('bare');
  const group = `${unique('g')}.test`;
  await client.apply(definition(group));
  const published = () => client.request({ path: `/openapi/v3/apis/${group}/v1` });
  await expect.poll(published).toHaveProperty('components');
  const uses = (folder) => `import { Widget } from './${folder}/${group}/v1.js';
    Widget({ metadata: { name: 'a' }, spec: { size: 1 } });
    // @ts-expect-error
    Widget({ spec: { size: '1' } });`;
  const builtIn = `import { Pod } from './types/api/core/v1.js';
    // @ts-expect-error
    Pod({ spec: { containers: [{ image: 'no name' }] } });`;
  const cwd = projectWith({
    'v3.json': await published(),
    'a.ts': uses('types'),
    'b.ts': uses('from-file'),
    'c.ts': builtIn,
  });
  expect(await gen(cwd, '--cluster', '--kubeconfig', kubeconfig)).toMatchObject({ code: 0 });
  expect(await gen(cwd, '--openapi', 'v3.json', '--out', 'from-file')).toMatchObject({ code: 0 });
  expect(await typeCheck(cwd)).toBe('');
});

test.concurrent.each([
  [{}, [], /nothing to generate from/],
  [{}, ['--kube', '1.3'], /not in the catalog\nIt has 1\.17 to 1\.37 \(pre-release\)/],
  [{ 'package.json': '{"kubelathe": {"kube": 1.30}}' }, [], /must be a string/],
  [{ 'a.yaml': 'kind: Pod' }, ['--crd', 'a.yaml'], /a\.yaml: there is no CustomResourceDefinition/],
  [{ 'a.json': definition('../up') }, ['--crd', 'a.json'], /a\.json:1: .*spec\.group/],
  [
    { 'a.json': definition('a.test', { properties: { x: { type: 'int' } } }) },
    ['--crd', 'a.json'],
    /Widget\.spec\.x has the type "int"/,
  ],
  [
    { 'a.json': definition('a.test'), 'b.json': definition('a.test', { properties: {} }) },
    ['--crd', '.'],
    /b\.json:1: .*twice.*\n.*a\.json:1/,
  ],
  [
    { 'a.json': definition('a.test'), 'types/a.test/v1.ts': '// mine' },
    ['--crd', 'a.json'],
    /not generated by kubelathe/,
  ],
  [{ 'a.json': { hello: 1 } }, ['--openapi', 'a.json'], /not an OpenAPI document/],
  [{}, ['--go', '.'], /no Go source/],
])('bad input is refused by cause (%#)', async (files, args, message) => {
  expect(await gen(projectWith(files), ...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
