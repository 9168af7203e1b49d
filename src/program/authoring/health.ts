import { KubelatheError } from '../../base/errors.js';
import type { Live } from '../../client/live.js';
import type { KindReference } from '../../objects/kind.js';
import type { KubeObject, UntypedObject } from '../../objects/object.js';
import type { SourceLocator } from '../source-locator.js';

/** `true`: ready. `false`, `undefined` or `waiting`: not ready yet. `failed`: waiting cannot help. */
export type HealthVerdict = boolean | undefined | { waiting: string | undefined } | { failed: string | undefined };

/** What `health` returns, for a stack's `health`. */
export interface HealthRule {
  readonly apiVersion: string;
  readonly kind: string;
  readonly check: (live: never) => HealthVerdict;
}

/** A rule whose function runs as the program's code, so that an error points at the program's line. */
export interface BoundHealthRule extends Omit<HealthRule, 'check'> {
  readonly check: (live: KubeObject) => Promise<HealthVerdict>;
}

/** Replaces the built-in health rule for every object of a kind. An object's own `wait` option overrides this rule. */
export function health<T extends KubeObject = UntypedObject>(
  kind: KindReference<T>,
  check: (live: Live<T>) => HealthVerdict,
): HealthRule {
  const rule = { apiVersion: kind?.apiVersion, kind: kind?.kind, check };
  if (!isRule(rule)) throw new KubelatheError('program-failed', 'health() takes a kind and a function');
  return rule;
}

export function bindHealthRules(rules: readonly HealthRule[] = [], locator: SourceLocator): BoundHealthRule[] {
  if (!Array.isArray(rules) || !rules.every(isRule)) {
    throw new KubelatheError('program-failed', "a stack's health must be an array of what health() returns", {
      hint: 'Write it like health: [health(Kind, (live) => ...)].',
    });
  }
  return rules.map(({ apiVersion, kind, check }) => ({
    apiVersion,
    kind,
    check: (live) => locator.run(() => Promise.resolve(check(live as never))),
  }));
}

function isRule(value: unknown): value is HealthRule {
  const { apiVersion, kind, check } = Object(value) as Partial<HealthRule>;
  return typeof apiVersion === 'string' && typeof kind === 'string' && typeof check === 'function';
}
