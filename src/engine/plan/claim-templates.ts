/** A StatefulSet whose immutable fields change is replaced without its pods, where the new one can take those over. */

import { isDeepStrictEqual } from 'node:util';
import { ApiError, ignoreStatus } from '../../client/api-error.js';
import { quantityValue } from '../../formats/quantity.js';
import type { StatefulSet } from '../../generated/api/apps/v1.js';
import { PersistentVolumeClaim } from '../../generated/api/core/v1.js';
import { isKind } from '../../objects/identity.js';
import { fieldAt, type Manifest, type UntypedObject } from '../../objects/object.js';
import { isClaimOf } from '../kinds/statefulset.js';
import type { LiveObject } from '../model/live.js';
import { FIELD_MANAGER } from '../model/names.js';
import type { Session } from '../session/session.js';
import { orRefusal, reasonsIn } from '../ssa/errors.js';

export interface ClaimExpansion {
  /** The name of a PVC. */
  name: string;
  storage: string;
}

type Template = NonNullable<NonNullable<StatefulSet['spec']>['volumeClaimTemplates']>[number];

function templatesOf(set: UntypedObject): Map<string | undefined, Template> {
  return new Map(
    ((set as Partial<StatefulSet>).spec?.volumeClaimTemplates ?? []).map((each) => [each.metadata?.name, each]),
  );
}

/** The controller cannot add a volume to a running pod, or move a pod to another subdomain. */
export function canKeepPods(live: LiveObject, wanted: Manifest): boolean {
  if (!isKind(live, 'StatefulSet.apps')) return false;
  const [before, after] = [live, wanted].map((set) => [
    fieldAt(set, 'spec', 'selector'),
    fieldAt(set, 'spec', 'serviceName') ?? '',
    new Set(templatesOf(set).keys()),
  ]);
  return isDeepStrictEqual(before, after);
}

/** Which existing PVCs grow to their template's size, as a dry run finds, and what a plan says of the PVCs. */
export async function planExpansions(
  session: Session,
  live: LiveObject,
  wanted: Manifest,
): Promise<{ expansions: ClaimExpansion[]; effects: string[] }> {
  const templates = templatesOf(wanted);
  if (templatesOf(live).size === 0) return { expansions: [], effects: [] };
  const { namespace } = live.metadata;
  const claims = await session.client.list(PersistentVolumeClaim, { namespace }).catch(ignoreStatus(403));
  const outcomes = (claims ?? [])
    .filter((claim) => isClaimOf(live, claim))
    .map(async ({ metadata: { name }, spec }) => {
      const template = templates.get(name.slice(0, name.lastIndexOf(`-${live.metadata.name}-`)));
      const [has, storage] = [spec, template?.spec].map((each) => String(each?.resources?.requests?.storage)) as [
        string,
        string,
      ];
      if (!(Number(quantityValue(storage)) > Number(quantityValue(has))))
        return { effect: `the existing claim ${name} stays as it is, with ${has}` };
      const expansion = { name, storage };
      const answer = session.readOnly
        ? undefined
        : await orRefusal(expandClaim(session, namespace, expansion, { dryRun: true }));
      if (answer instanceof ApiError)
        return {
          effect: `the existing claim ${name} keeps its ${has}: ${reasonsIn(answer).join('; ')}`,
        };
      return {
        expansion,
        effect: `the existing claim ${name} grows from ${has} to ${storage}${answer ? '' : ', if its StorageClass allows'}`,
      };
    });
  const found = await Promise.all(outcomes);
  return {
    expansions: found.flatMap(({ expansion }) => expansion ?? []),
    effects: claims
      ? found.map(({ effect }) => effect)
      : ['the existing claims stay as they are, since they may not be listed'],
  };
}

export function expandClaim(
  { client }: Session,
  namespace: string | undefined,
  { name, storage }: ClaimExpansion,
  options: { dryRun?: boolean; signal?: AbortSignal | undefined },
): Promise<unknown> {
  const patch = { spec: { resources: { requests: { storage } } } };
  return client.patch(PersistentVolumeClaim, { name, namespace }, patch, { fieldManager: FIELD_MANAGER, ...options });
}
