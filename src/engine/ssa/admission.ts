/** Which objects an admission denial may come from. A denial is not final if the same run changes one of those. */

import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../../client/api-error.js';
import { stringsAt } from '../../objects/field-path.js';
import { type Identity, identityOf, keyOf, keyOfObject } from '../../objects/identity.js';
import type { Manifest } from '../../objects/object.js';
import type { LiveObject } from '../model/live.js';
import { classifyRefusal } from './errors.js';

const ADMISSION = 'admissionregistration.k8s.io';
/** The API server learns of a changed policy within a second or so, and a quota's status may take longer. */
const PROPAGATION = 10_000;

/** Whether a refusal is a verdict of admission, as opposed to one on the object's form or the user's RBAC permissions. */
export function isDenial(error: unknown): error is ApiError {
  if (!(error instanceof ApiError)) return false;
  const reason = classifyRefusal(error);
  return reason === 'denied' || (error.status.code === 403 && reason !== 'rbac');
}

export function mentions({ message }: ApiError, name: string): boolean {
  return message.split(/[^\w.-]+/).some((word) => word.replace(/\.$/, '') === name);
}

/** The policies, bindings, parameters, webhook configurations, quotas and limits among some objects that a denial points to. */
export function causesOf<T extends Manifest | LiveObject>(
  denial: ApiError,
  denied: Identity,
  objects: readonly T[],
): T[] {
  const named = objects.filter((object) => {
    const { group, kind, namespace, name } = identityOf(object);
    if (group === '' && namespace !== denied.namespace) return false;
    if (group === '' && kind === 'LimitRange') return denial.status.code === 403 && classifyRefusal(denial) === 'other';
    const isPolicy =
      [ADMISSION, 'constraints.gatekeeper.sh'].includes(group) || /(?<!Network)Policy$|^ResourceQuota$/.test(kind);
    return isPolicy && [name, ...stringsAt(object, ['webhooks', 'name'])].some((each) => mentions(denial, each));
  });
  const kinds = named.flatMap((object) => stringsAt(object, ['spec', 'paramKind', 'kind']));
  const names = named.flatMap((object) => stringsAt(object, ['spec', 'paramRef', 'name']));
  const parameters = objects.filter(
    ({ kind, metadata }) => names.includes(metadata.name) && (kinds.length === 0 || kinds.includes(kind)),
  );
  return [...named, ...parameters].filter((object) => keyOfObject(object) !== keyOf(denied));
}

/** Repeats a write while admission still goes by what this run has just changed. */
export async function outlastDenial<T>(write: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (const deadline = Date.now() + PROPAGATION; ; await sleep(250)) {
    try {
      return await write();
    } catch (error) {
      if (!isDenial(error) || signal.aborted || Date.now() >= deadline) throw error;
    }
  }
}
