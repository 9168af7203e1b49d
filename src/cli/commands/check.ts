import { checkAll } from '../../check/findings.js';
import { KubelatheError } from '../../objects/errors.js';
import type { Fields } from '../../objects/object.js';
import { loadDefinitions } from '../../program/definitions.js';
import { resolveOffline } from '../../program/offline.js';
import { NO_CLUSTER } from '../../program/resolve.js';
import { EXIT } from '../exit.js';
import type { CheckFlags } from '../flags.js';
import { offlineOptions, loadInputs } from '../inputs.js';
import { note, painterFor, printJson, writeLines } from '../terminal.js';
import { formatAnnotations, formatFindings, toSarif } from '../views/findings.js';

export async function run(inputs: string[], flags: CheckFlags): Promise<void> {
  const texts = new Map<string, string>();
  const program = await loadInputs(inputs, { lenient: true, onText: (file, text) => texts.set(file, text) });
  const options = offlineOptions(flags);
  const { objects, pending } = await resolveOffline(program, options, { ...NO_CLUSTER, secrets: 'skip' });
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
  if (!flags.cluster) {
    if (flags.sandbox ?? flags.context ?? flags.kubeconfig)
      throw new KubelatheError('usage', "to use a cluster's release and CRDs, pass --cluster too");
    return undefined;
  }
  const [{ chooseCluster }, { connect }, { releaseOf }] = await Promise.all([
    import('../cluster.js'),
    import('../../client/client.js'),
    import('../../engine/plan/precheck.js'),
  ]);
  const client = connect(await chooseCluster({ ...flags, kube: flags.sandbox ? flags.kube : undefined }));
  note(`Reading the CRDs of ${client.context} (${client.server})`, 'bold');
  const [kube, crds] = await Promise.all([
    releaseOf(client),
    client.list({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' }, { pageSize: 50 }),
  ]);
  return { kube: flags.kube ?? kube, crds };
}
