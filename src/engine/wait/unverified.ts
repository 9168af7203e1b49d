/** A custom resource with no status yet may have a controller that is about to write one, or may never have one. */

import { ignoreStatus } from '../../client/api-error.js';
import { groupOf, identityOf } from '../../objects/identity.js';
import { fieldAt } from '../../objects/object.js';
import { hasAnswer } from '../kinds/custom-health.js';
import { healthOf } from '../kinds/health.js';
import { isCustom, type LiveObject } from '../model/live.js';
import type { Session } from '../session/session.js';

export const UNVERIFIED = 'unverified: no controller has written its status';

const CRD = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

/** By API version and kind, so that a command asks once for each. */
const declarations = new WeakMap<Session, Map<string, Promise<boolean>>>();

/** Whether an object is a custom resource that counts as ready only because its status says nothing. */
export function isSilent(object: LiveObject): boolean {
  return isCustom(identityOf(object)) && !hasAnswer(object) && healthOf(object).state === 'ready';
}

/** Whether an object is silent, though its CRD declares a status. */
export async function isUnverified(session: Session, object: LiveObject): Promise<boolean> {
  if (!isSilent(object)) return false;
  const known = declarations.get(session) ?? new Map<string, Promise<boolean>>();
  const key = `${object.apiVersion}/${object.kind}`;
  const declared = known.get(key) ?? declaresStatus(session, object);
  declarations.set(session, known.set(key, declared));
  return declared;
}

/** Discovery shows a status subresource to every user. A status that is only in the schema needs RBAC permission to get the CRD. */
async function declaresStatus({ client }: Session, object: LiveObject): Promise<boolean> {
  const resource = await client.resource(object);
  if (!resource || resource.subresources.includes('status')) return resource !== undefined;
  const crd = await client.get(CRD, { name: `${resource.plural}.${groupOf(object)}` }).catch(ignoreStatus(403, 404));
  const versions = fieldAt(crd, 'spec', 'versions');
  return (Array.isArray(versions) ? versions : []).some(
    (version) =>
      object.apiVersion.endsWith(`/${String(fieldAt(version, 'name'))}`) &&
      fieldAt(version, 'schema', 'openAPIV3Schema', 'properties', 'status') !== undefined,
  );
}
