/** What Helm's annotations say of a live object. */

import type { KubeObject } from '../../objects/object.js';
import type { LiveObject } from '../model/live.js';

/** `namespace/name` of the Helm release that an object belongs to. */
export function releaseOf({ metadata: { annotations = {} } }: LiveObject): string | undefined {
  const name = annotations['meta.helm.sh/release-name'];
  return name && `${annotations['meta.helm.sh/release-namespace'] ?? 'default'}/${name}`;
}

/** Whether an object has `helm.sh/resource-policy: keep`, and so outlives its release. */
export function isKeptByChart({ metadata }: KubeObject): boolean {
  return metadata?.annotations?.['helm.sh/resource-policy']?.trim().toLowerCase() === 'keep';
}
