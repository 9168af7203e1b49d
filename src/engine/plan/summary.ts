import { createHash } from 'node:crypto';
import { KubelatheError } from '../../objects/errors.js';
import { canonicalJson } from '../../objects/json.js';
import { formatLocation } from '../../objects/location.js';
import { count } from '../../objects/text.js';
import type { Change, Loss, Plan } from '../results.js';
import type { Session } from '../session.js';

export function summarize(
  { stack, namespace, id }: Session,
  changes: Change[],
  unchanged: number,
  losses: Loss[],
): Plan {
  const facts = changes.map(({ unverified: _, ...change }) => canonicalJson(change)).toSorted();
  const digest = createHash('sha256')
    .update([id, ...facts].join('\n'))
    .digest('hex')
    .slice(0, 32);
  return { stack, namespace, digest, changes, unchanged, losses };
}

/** One error for several, so that a user sees every mistake at once. */
export function combineErrors(errors: readonly [KubelatheError, ...KubelatheError[]]): KubelatheError {
  const [first] = errors;
  if (errors.length === 1) return first;
  const details = errors.flatMap(({ location, message, details: own }) => [
    `${location ? `${formatLocation(location)}: ` : ''}${message}`,
    ...own.map((line) => `  ${line}`),
  ]);
  return new KubelatheError(first.code, `${count(errors.length, 'object')} cannot be deployed`, {
    details,
    hint: errors.find(({ hint }) => hint)?.hint,
  });
}
