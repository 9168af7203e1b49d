/** `spec.replicas` belongs to an autoscaler, whether the program has that autoscaler or only the cluster does. */

import { ignoreStatus } from '../../client/api-error.js';
import { HorizontalPodAutoscaler } from '../../generated/api/autoscaling/v1.js';
import { type IdentityKey, keyOfObject } from '../../objects/identity.js';
import { scaledBy } from '../kinds/autoscaler.js';
import type { Session } from '../session/session.js';

/** The keys of what a namespace's autoscalers scale, but for those autoscalers that `excludes` names by their keys. */
export async function findScaled(
  { client }: Session,
  namespace: string,
  excludes: (key: IdentityKey) => boolean,
): Promise<Set<IdentityKey | undefined>> {
  const autoscalers = (await client.list(HorizontalPodAutoscaler, { namespace }).catch(ignoreStatus(403, 404))) ?? [];
  return new Set(autoscalers.filter((autoscaler) => !excludes(keyOfObject(autoscaler))).map(scaledBy));
}
