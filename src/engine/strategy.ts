/** The server defaults `rollingUpdate`, which nobody then owns, and refuses any other strategy while it is there. */

import { type FieldPath, valueAt, withValueAt } from '../objects/field-path.js';
import { groupKindOf, identityOf } from '../objects/identity.js';
import type { Manifest } from '../objects/object.js';
import type { LiveObject } from './live.js';
import { FIELD_MANAGER, type Session } from './session.js';

const STRATEGIES = new Map([
  ['Deployment.apps', ['spec', 'strategy']],
  ['StatefulSet.apps', ['spec', 'updateStrategy']],
]);

/** The path of the strategy, if the manifest switches it away from a `rollingUpdate` that is in the way. */
export function strategySwitch(manifest: Manifest, live: LiveObject): FieldPath | undefined {
  const path = STRATEGIES.get(groupKindOf(identityOf(manifest)));
  if (!path || !valueAt(live, [...path, 'rollingUpdate']) || valueAt(manifest, [...path, 'rollingUpdate']))
    return undefined;
  return ['Recreate', 'OnDelete'].includes(String(valueAt(manifest, [...path, 'type']))) ? path : undefined;
}

export async function switchStrategy(
  { client }: Session,
  manifest: Manifest,
  live: LiveObject,
  signal: AbortSignal | undefined,
): Promise<LiveObject> {
  const path = strategySwitch(manifest, live);
  if (!path) return live;
  const strategy = { type: valueAt(manifest, [...path, 'type']), rollingUpdate: null };
  return client.patch(live, live.metadata, withValueAt({ metadata: { uid: live.metadata.uid } }, path, strategy), {
    fieldManager: FIELD_MANAGER,
    signal,
  });
}
