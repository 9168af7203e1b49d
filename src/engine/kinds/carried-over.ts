/** Updates that the API server accepts, but that do not give what the manifest says. The object must be replaced. */

import { type FieldPath, stringsAt, valueAt, withValueAt } from '../../objects/field-path.js';
import { isKind } from '../../objects/identity.js';
import { fieldAt, type Manifest } from '../../objects/object.js';
import type { LiveObject } from '../model/live.js';

const ACCOUNT = 'kubernetes.io/service-account.name';

export interface CarriedOver {
  path: FieldPath;
  reason: string;
}

export function findCarriedOver(live: LiveObject, desired: Manifest): CarriedOver | undefined {
  if (isKind(live, 'Service')) {
    const asksForAddress = ['clusterIP', 'clusterIPs'].every(
      (name) => stringsAt(desired, ['spec', name]).join('') === '',
    );
    if (
      fieldAt(live, 'spec', 'clusterIP') === 'None' &&
      asksForAddress &&
      fieldAt(desired, 'spec', 'type') !== 'ExternalName'
    )
      return { path: ['spec', 'clusterIP'], reason: 'a headless Service cannot be given a clusterIP' };
  }
  // The token controller deletes a token whose ServiceAccount UID no longer matches.
  const [before, after] = [live, desired].map(({ metadata }) => metadata.annotations?.[ACCOUNT]);
  if (isKind(live, 'Secret') && live.type === 'kubernetes.io/service-account-token' && after && before !== after)
    return { path: ['metadata', 'annotations', ACCOUNT], reason: 'its token belongs to another ServiceAccount' };
  return undefined;
}

/** The server keeps a Service's `ipFamilyPolicy` when an update has none, so a change of its default must be spelt out. */
export function withFamilyPolicy(desired: Manifest, live: LiveObject, isOurs: (path: FieldPath) => boolean): Manifest {
  const path = ['spec', 'ipFamilyPolicy'];
  if (!isKind(live, 'Service') || valueAt(desired, path) || fieldAt(desired, 'spec', 'type') === 'ExternalName')
    return desired;
  const [before, after] = [live, desired].map(({ spec }) =>
    stringsAt(spec, ['clusterIP']).includes('None') && Object.keys(fieldAt(spec, 'selector') ?? {}).length === 0
      ? 'RequireDualStack'
      : 'SingleStack',
  );
  const isStale =
    valueAt(live, path) !== after && (isOurs(path) || (before !== after && valueAt(live, path) === before));
  return isStale ? withValueAt(desired, path, after) : desired;
}
