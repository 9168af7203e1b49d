/** The namespace that holds a stack's state. The stack may create it, and only `down` deletes it. */

import { hasStatus } from '../../client/api-error.js';
import { Namespace } from '../../generated/api/core/v1.js';
import { type Identity, type IdentityKey, keyOf } from '../../objects/identity.js';
import type { LiveObject } from '../model/live.js';
import type { Session } from '../session/session.js';

export function stateNamespaceIdentity({ namespace }: Session): Identity {
  return { group: '', kind: 'Namespace', namespace: '', name: namespace };
}

export function stateNamespaceKey(session: Session): IdentityKey {
  return keyOf(stateNamespaceIdentity(session));
}

/** A user whose RBAC permissions cover only one namespace may get a 403 for the Namespace object. */
export async function readStateNamespace({
  client,
  namespace,
}: Session): Promise<LiveObject | 'absent' | 'unreadable'> {
  try {
    return (await client.find(Namespace, { name: namespace })) ?? 'absent';
  } catch (error) {
    if (hasStatus(error, 403)) return 'unreadable';
    throw error;
  }
}
