import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KubelatheError } from '../../base/errors.js';
import { count } from '../../base/text.js';
import { chooseRelease } from '../../check/findings.js';
import { writeFiles } from '../../codegen/output.js';
import { convert } from '../../convert/convert.js';
import { declare } from '../../program/collection.js';
import { loadCrds } from '../../program/load/crds.js';
import { readObjects } from '../load/inputs.js';
import { note, warn } from '../terminal/terminal.js';

export async function run(
  inputs: string[],
  { out, kube, crd = [] }: { out?: string; kube?: string; crd?: string[] },
): Promise<void> {
  const { objects } = await readObjects(inputs, {}, { manifestsOnly: true });
  for (const { manifest, origin } of objects) declare(manifest, origin);
  const crds = (await loadCrds(crd)).map((source) => source.crd);
  const files = convert(objects, {
    kube: chooseRelease(kube),
    crds,
    single: out === undefined,
    onWarning: warn,
  });
  if (out === undefined) return void process.stdout.write(files[0]?.contents ?? '');
  const taken = files.filter(
    ({ path, contents }) => existsSync(join(out, path)) && readFileSync(join(out, path), 'utf8') !== contents,
  );
  if (taken.length > 0) {
    throw new KubelatheError('usage', 'this would overwrite files, so nothing was written', {
      details: taken.map(({ path }) => join(out, path)),
      hint: 'Remove them, or choose another --out.',
    });
  }
  writeFiles(out, files);
  note(
    `Wrote ${count(files.length, 'file')} to ${out}. To see what it would change: kubelathe plan ${out} --stack NAME --adopt`,
  );
}
