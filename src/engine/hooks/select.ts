/** Picks a chart's hooks by phase, from the program or from the stack's state. */

import { identityOf, keyOf } from '../../objects/identity.js';
import { buildMember } from '../desired/build.js';
import type { Store } from '../inventory/store.js';
import type { Member } from '../model/desired.js';
import { referenceTo } from '../model/live.js';
import type { Change } from '../model/results.js';
import type { Session } from '../session/session.js';

/** The hooks of one phase, such as `pre-install`, in their order. */
export function hooksOf(hooks: readonly Member[], phase: string): Member[] {
  const weight = ({ tuning }: Member): number => tuning.hook?.weight ?? 0;
  const name = ({ identity }: Member): string => identity.name;
  return hooks
    .filter(({ tuning }) => tuning.hook?.phases.includes(phase))
    .toSorted((a, b) => weight(a) - weight(b) || Number(name(a) > name(b)) - Number(name(a) < name(b)));
}

/** The hooks that the vault keeps for when no program is at hand: those of deletion and rollback. */
export function storedHooks(session: Session, { vault }: Store, chart: string): Member[] {
  return (vault.hooks[chart] ?? []).map(({ manifest, hook, secret = [] }) => {
    session.secrets.addFields(manifest, secret);
    const identity = identityOf(manifest);
    const placed = {
      manifest,
      identity,
      key: keyOf(identity),
      resource: undefined,
      tuning: { role: 'hook' as const, chart, hook },
      origin: () => ({ file: `the chart ${chart}` }),
    };
    return buildMember(session, vault.key, placed, {
      value: manifest,
      unknowns: [],
      secretPaths: secret,
      volatilePaths: [],
      after: [],
      hashed: [],
    });
  });
}

/** How a plan shows that a hook runs in an operation, such as `upgrade`. */
export function hookChange({ manifest, tuning }: Member, operation: string): Change | undefined {
  const phases = (tuning.hook?.phases ?? []).filter((phase) => phase.endsWith(`-${operation}`));
  return phases.length > 0
    ? { action: 'create', ...referenceTo(manifest), fields: [], note: `a ${phases.join(' and ')} hook` }
    : undefined;
}
