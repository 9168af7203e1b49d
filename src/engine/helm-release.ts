import { ignoreStatus } from '../client/api-error.js';
import { ConfigMap, Secret } from '../generated/api/core/v1.js';
import type { KubeObject } from '../objects/object.js';
import type { LiveObject } from './live.js';
import { FIELD_MANAGER, type Session } from './session.js';

/** `namespace/name` of the Helm release that an object belongs to. */
export function releaseOf({ metadata: { annotations = {} } }: LiveObject): string | undefined {
  const name = annotations['meta.helm.sh/release-name'];
  return name && `${annotations['meta.helm.sh/release-namespace'] ?? 'default'}/${name}`;
}

/** Helm finds its records by a label. With that changed, `helm uninstall` finds nothing, and yet nothing is lost. */
export async function retireRelease({ client, emit }: Session, release: string): Promise<void> {
  const [namespace = '', name = ''] = release.split('/');
  const select = { namespace, labelSelector: { owner: 'helm', name } };
  const [secrets, configMaps] = await Promise.all([
    client.list(Secret, select),
    client.list(ConfigMap, select).catch(ignoreStatus(403)),
  ]);
  const records = [...secrets, ...(configMaps ?? [])];
  const metadata = { labels: { owner: 'retired-by-kubelathe' } };
  await Promise.all(
    records.map(({ apiVersion, kind, metadata: key }) =>
      client.patch({ apiVersion, kind }, key, { metadata }, { fieldManager: FIELD_MANAGER }),
    ),
  );
  if (records.length > 0)
    emit({
      type: 'note',
      message: `Retired the record of the Helm release ${release}: helm no longer lists, upgrades or uninstalls it.`,
    });
}

/** Whether an object has Helm's annotation for those that outlive their release. */
export function isKeptByChart({ metadata }: KubeObject): boolean {
  return metadata?.annotations?.['helm.sh/resource-policy']?.trim().toLowerCase() === 'keep';
}
