/** The rules of `stack({ health })`. */

import { ignoreStatus } from '../../client/api-error.js';
import { groupOf } from '../../objects/identity.js';
import type { KubeObject } from '../../objects/object.js';
import type { BoundHealthRule } from '../../program/authoring/health.js';
import { failed, type Health, progressing, READY } from '../kinds/conditions.js';
import type { LiveObject } from '../model/live.js';
import type { Session } from '../session/session.js';

const UNSATISFIED = 'its health function is not satisfied';

/** The last rule for an object's API version, else the last for any version of its kind. */
export function ruleFor({ healthRules }: Session, object: KubeObject): BoundHealthRule | undefined {
  const rules = healthRules.filter((rule) => rule.kind === object.kind && groupOf(rule) === groupOf(object));
  return rules.findLast(({ apiVersion }) => apiVersion === object.apiVersion) ?? rules.at(-1);
}

export async function applyRule(session: Session, rule: BoundHealthRule, object: LiveObject): Promise<Health> {
  const verdict = await rule.check(await inVersionOf(session, rule, object));
  if (typeof verdict !== 'object' || verdict === null) return verdict ? READY : progressing(UNSATISFIED);
  return 'failed' in verdict
    ? failed({ message: textOf(verdict.failed) })
    : progressing(textOf(verdict.waiting) || UNSATISFIED);
}

/** A function is typed for one API version, so it gets the object in that version, if the cluster serves it. */
async function inVersionOf({ client, limit }: Session, rule: BoundHealthRule, object: LiveObject): Promise<KubeObject> {
  const resource = rule.apiVersion === object.apiVersion ? undefined : await client.resource(rule);
  const read = resource && (await limit(() => client.get(resource, object.metadata)).catch(ignoreStatus(404)));
  return read?.metadata.uid === object.metadata.uid ? read : object;
}

/** An untyped status may hold anything where a reason is expected. */
function textOf(reason: unknown): string {
  return typeof reason === 'string' ? reason : (JSON.stringify(reason ?? undefined) ?? '');
}
