import { checkAll } from '../../check/findings.js';
import type { Fields } from '../../objects/object.js';
import { loadDefinitions } from '../../program/definitions.js';
import { Catalog } from '../../schema/catalog.js';
import { listDefinitions, openCluster } from '../cluster.js';
import { EXIT } from '../exit.js';
import type { CheckFlags } from '../flags.js';
import { readObjects } from '../inputs.js';
import { painterFor, printJson, writeLines } from '../terminal.js';
import { formatAnnotations, formatFindings, toSarif } from '../views/findings.js';

export async function run(inputs: string[], flags: CheckFlags): Promise<void> {
  const { objects, pending, texts } = await readObjects(inputs, flags);
  const cluster = await readCluster(flags);
  const crds = [...(cluster?.crds ?? []), ...(await loadDefinitions(flags.crd ?? [])).map(({ crd }) => crd)];
  const candidates = objects.map((declared) => ({ ...declared, partial: declared.tuning?.role === 'patch' }));
  const result = checkAll(candidates, { kube: cluster?.kube ?? flags.kube, crds, ignore: flags.ignore });
  for (const { reason, location } of flags.ignore?.includes('unchecked') ? [] : pending) {
    result.findings.push({
      severity: 'warning',
      rule: 'unchecked',
      ...location,
      kind: '',
      name: '',
      path: '',
      message: `the objects that a reference stands for were not checked: ${reason}`,
    });
  }

  if (flags.output === 'json') printJson(result);
  else if (flags.output === 'sarif') printJson(toSarif(result));
  else
    writeLines(
      process.stdout,
      flags.output === 'github' ? formatAnnotations(result) : formatFindings(result, texts, painterFor(process.stdout)),
    );
  if (result.findings.some(({ severity }) => flags.strict || severity === 'error')) process.exitCode = EXIT.no;
}

async function readCluster(flags: CheckFlags): Promise<{ kube: string; crds: Fields[] } | undefined> {
  if (!flags.cluster) return undefined;
  const client = await openCluster({ ...flags, kube: flags.sandbox ? flags.kube : undefined }, 'CRDs');
  const [version, crds] = await Promise.all([client.version(), listDefinitions(client)]);
  return { kube: flags.kube ?? new Catalog().nearest(version), crds };
}
