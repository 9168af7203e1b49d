import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../src/objects/installation.js';
import { KUBELATHE, medians, printTable, scratch } from './measure.js';
import { peerProject } from './peers.js';

const BODY = `metadata: { name: 'web' }, spec: { selector: { matchLabels: { app: 'web' } },
  template: { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image: 'nginx' }] } } }`;
const SERVICE = "metadata: { name: 'web' }, spec: { selector: { app: 'web' }, ports: [{ port: 80 }] }";

/** One Deployment and one Service in each library. `js` is what runs, where the TypeScript cannot. */
const PROGRAMS: Record<string, { ts: string; js?: string }> = {
  empty: { ts: 'export {};' },
  kubelathe: {
    ts: `import { Deployment } from 'kubelathe/api/apps/v1'; import { Service } from 'kubelathe/api/core/v1';
      export default [Deployment({ ${BODY} }), Service({ ${SERVICE} })];`,
  },
  'kubernetes-types': {
    ts: `import type { Deployment } from 'kubernetes-types/apps/v1.js'; import type { Service } from 'kubernetes-types/core/v1.js';
      export default [{ ${BODY} } satisfies Deployment, { ${SERVICE} } satisfies Service];`,
    js: `export default [{ ${BODY} }, { ${SERVICE} }];`,
  },
  'kubernetes-models': {
    ts: `import { Deployment } from 'kubernetes-models/apps/v1'; import { Service } from 'kubernetes-models/v1';
      export default [new Deployment({ ${BODY} }), new Service({ ${SERVICE} })];`,
  },
  'cdk8s-plus': {
    ts: `import { App, Chart } from 'cdk8s'; import { Deployment } from 'cdk8s-plus-33';
      new Deployment(new Chart(new App(), 'web'), 'web', { containers: [{ image: 'nginx', portNumber: 80 }] }).exposeViaService();`,
  },
  'kubelathe/pulumi/kubernetes': {
    ts: `import * as k8s from 'kubelathe/pulumi/kubernetes';
      new k8s.apps.v1.Deployment('web', { ${BODY} }); new k8s.core.v1.Service('web', { ${SERVICE} });`,
    js: "import * as k8s from 'kubelathe/pulumi/kubernetes'; export default [k8s.apps.v1.Deployment, k8s.core.v1.Service];",
  },
  '@pulumi/kubernetes': {
    ts: `import * as k8s from '@pulumi/kubernetes';
      new k8s.apps.v1.Deployment('web', { ${BODY} }); new k8s.core.v1.Service('web', { ${SERVICE} });`,
    // Making a resource needs Pulumi's engine, so only the classes are loaded.
    js: "import k8s from '@pulumi/kubernetes'; export default [k8s.apps.v1.Deployment, k8s.core.v1.Service];",
  },
};

export async function benchTypes(): Promise<void> {
  const folder = await peerProject();
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'nodenext',
    target: 'es2022',
    types: [],
  };
  const programs = Object.values(PROGRAMS).map(({ ts, js = ts }, index) => {
    const base = join(folder, `program-${index}`);
    writeFileSync(`${base}.ts`, ts);
    writeFileSync(`${base}-run.js`, js);
    writeFileSync(`${base}.json`, JSON.stringify({ compilerOptions, files: [`${base}.ts`] }));
    return base;
  });
  const imports = await medians(
    programs.map((base) => [process.execPath, `${base}-run.js`]),
    31,
  );
  const checks = await medians(
    programs.map((base) => [process.execPath, packageFile('node_modules/typescript5/bin/tsc'), '-p', `${base}.json`]),
    11,
  );
  const cell = ([empty = 0, ...all]: number[], index: number): string => {
    const added = (all[index - 1] ?? 0) - empty;
    return index === 0
      ? `${(empty * 1000).toFixed(0)} ms`
      : `${added < 0 ? '' : '+'}${(added * 1000).toFixed(0)} ms (${((added / empty) * 100).toFixed(0)}%)`;
  };
  printTable('Writing one Deployment and one Service: medians, over an empty program', [
    ['', 'import and build', 'tsc 5.9'],
    ...Object.keys(PROGRAMS).map((name, index) => [name, cell(imports, index), cell(checks, index)]),
  ]);
}

export async function benchGen(): Promise<void> {
  const corpus = process.env.KUBELATHE_CORPUS;
  if (!corpus) return console.log('\nGenerating from CRDs: skipped, as KUBELATHE_CORPUS names no folder of real files');
  // Two releases of one CRD cannot be generated together, so a folder that is named for an old release is left out.
  const folders = readdirSync(join(corpus, 'crds'))
    .filter((name) => !/-v\d/.test(name))
    .map((name) => join(corpus, 'crds', name));
  const files = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  // js-yaml gives up early on a file that only kubectl's looser reading accepts. That shortens its time, not ours.
  const parse = `const { loadAll } = require(${JSON.stringify(packageFile('node_modules/js-yaml'))});
    for (const file of process.argv.slice(1)) try { loadAll(require('fs').readFileSync(file, 'utf8')); } catch {}`;
  const generate = [
    ...KUBELATHE,
    'gen',
    '--out',
    join(scratch, 'types'),
    ...folders.flatMap((folder) => ['--crd', folder]),
  ];
  const [ours = 0, theirs = 0] = await medians([generate, [process.execPath, '-e', parse, ...files]], 5);
  printTable(`Generating from ${files.length} files of CRDs: medians, in seconds`, [
    ['kubelathe gen', 'js-yaml, parsing alone', 'ratio'],
    [ours.toFixed(2), theirs.toFixed(2), `${(ours / theirs).toFixed(2)}×`],
  ]);
}
