import { ignoreStatus } from '../../client/api-error.js';
import { Event, PersistentVolumeClaim } from '../../generated/api/core/v1.js';
import { StorageClass } from '../../generated/api/storage/v1.js';
import { fieldAt } from '../../objects/object.js';
import { IN_MEMORY } from '../../program/source-locator.js';
import type { Health } from '../kinds/conditions.js';
import { healthOf } from '../kinds/health.js';
import type { DesiredObject } from '../model/desired.js';
import type { LiveObject } from '../model/live.js';
import type { Session } from '../session/session.js';
import { applyRule, ruleFor } from './health-rules.js';

/** An object's health, by the program's rule for its kind if there is one. */
export function checkHealth(session: Session, object: LiveObject): Promise<Health> {
  const rule = object.metadata.deletionTimestamp ? undefined : ruleFor(session, object);
  return rule ? applyRule(session, rule, object) : builtInHealth(session, object);
}

/** Whether the program, and no built-in rule, says when an object is ready. */
export function isJudgedByProgram(session: Session, { policy: { wait, role }, manifest }: DesiredObject): boolean {
  return role !== 'hook' && ((wait ?? true) !== true || ruleFor(session, manifest) !== undefined);
}

/** As `healthOf`, but a pending PVC whose StorageClass is `WaitForFirstConsumer` counts as ready. */
async function builtInHealth(session: Session, object: LiveObject): Promise<Health> {
  const health = healthOf(object);
  const idle =
    health.state === 'progressing' && PersistentVolumeClaim.is(object) && (await awaitsConsumer(session, object));
  return idle ? { state: 'ready', message: 'it is bound when a pod first uses it' } : health;
}

/** As `checkHealth`, unless the object's `wait` option says otherwise. */
export async function checkReadiness(
  session: Session,
  { policy: { wait, role }, host = IN_MEMORY }: DesiredObject,
  object: LiveObject,
): Promise<Health> {
  if (role === 'hook' && fieldAt(object, 'status', 'phase') === 'Running')
    return { state: 'progressing', message: 'running' };
  if (role === 'hook') return builtInHealth(session, object);
  if (wait === undefined || wait === true) return checkHealth(session, object);
  const isReady = wait === false || (await host.run(() => Promise.resolve(wait(object))));
  return isReady ? { state: 'ready' } : { state: 'progressing', message: 'its wait function is not satisfied' };
}

async function awaitsConsumer(
  { client }: Session,
  { metadata, spec }: PersistentVolumeClaim & LiveObject,
): Promise<boolean> {
  if (!spec?.storageClassName || spec.volumeName || metadata.deletionTimestamp) return false;
  const storageClass = await client.get(StorageClass, { name: spec.storageClassName }).catch(ignoreStatus(403, 404));
  if (storageClass) return storageClass.volumeBindingMode === 'WaitForFirstConsumer';
  // RBAC may forbid reading the StorageClass (403), but the volume controller reports the binding mode in an event too.
  const fieldSelector = `involvedObject.uid=${metadata.uid},reason=WaitForFirstConsumer`;
  return Boolean(
    (await client.list(Event, { namespace: metadata.namespace, fieldSelector }).catch(ignoreStatus(403)))?.length,
  );
}
