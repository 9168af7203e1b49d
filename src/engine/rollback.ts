import { KubelatheError } from '../objects/errors.js';
import { type FieldPath, formatPath, valueAt, withValueAt } from '../objects/field-path.js';
import { displayName, keyOfObject } from '../objects/identity.js';
import type { Manifest } from '../objects/object.js';
import { referenceOf } from '../objects/reference.js';
import type { Declared } from '../program/collection.js';
import { IN_MEMORY } from '../program/host.js';
import { deploy, type DeployOptions } from './deploy.js';
import { referenceTo } from './live.js';
import { ownedPart } from './managed-fields.js';
import type { Goal } from './plan/plan.js';
import { readTarget } from './plan/values.js';
import type { Plan, Revision } from './results.js';
import type { Session } from './session.js';
import { lastSuccess } from './state/revisions.js';
import { readSnapshot } from './state/snapshots.js';
import { describeAbsence } from './state/stacks.js';
import type { Store } from './state/store.js';
import { type DeployedOptions, withSession } from './target.js';

export interface RollbackOptions extends DeployedOptions, Omit<DeployOptions, 'sampleCreations'> {
  /** By default, the last one that succeeded before the newest. */
  revision?: number | undefined;
}

/** Returns a stack to the objects of a revision, as a new revision. Secrets keep today's values, and no task runs. */
export function rollback(options: RollbackOptions): Promise<Plan> {
  return withSession({ ...options, readOnly: false }, (session) =>
    deploy(
      session,
      async (opening) => {
        const store = await opening;
        if (!store.exists) throw new KubelatheError('no-such-stack', await describeAbsence(session));
        return goalOf(session, store, choose(store.inventory.revisions, options.revision));
      },
      options,
    ),
  );
}

function choose(revisions: readonly Revision[], asked: number | undefined): number {
  const found =
    asked === undefined ? lastSuccess(revisions.slice(0, -1)) : revisions.find(({ number }) => number === asked);
  if (found) return found.number;
  throw new KubelatheError(
    'no-such-revision',
    asked === undefined ? 'no earlier revision has succeeded' : `the stack has no revision ${asked}`,
    {
      hint: 'To see the revisions that are kept, run `kubelathe history`.',
    },
  );
}

/** The goal of returning to a revision. */
export async function goalOf(session: Session, { inventory, vault }: Store, revision: number): Promise<Goal> {
  const snapshot = await readSnapshot(session, revision);
  if (!snapshot)
    throw new KubelatheError(
      'no-such-revision',
      `the run of revision ${revision} ended before its objects were stored`,
    );
  const origin: Declared['origin'] = () => ({ file: `revision ${revision}` });
  const objects = snapshot.objects.map(({ manifest, tuning, secret = [] }): Declared => {
    // Protection is lifted by a program that says so, and never by the way.
    const { protect = tuning?.protect, retain = tuning?.retain } = inventory.entries.get(keyOfObject(manifest)) ?? {};
    return {
      manifest: secret.reduce(
        (rest, path) =>
          withValueAt(
            rest,
            path,
            secretOf(() => currentValue(session, manifest, path)),
          ),
        manifest,
      ),
      origin,
      tuning: { ...tuning, protect, retain },
      hasReferences: secret.length > 0,
    };
  });
  const outputs = Object.entries(snapshot.outputs).flatMap(([name, stored]): [string, unknown][] => {
    if ('value' in stored) return [[name, stored.value]];
    return name in vault.outputs ? [[name, secretOf(() => Promise.resolve(vault.outputs[name]))]] : [];
  });
  const host = { ...IN_MEMORY, originOf: (): Declared['origin'] => origin };
  return {
    declaration: {
      objects: objects.map((object) => ({ ...object, host })),
      later: [],
      outputs: Object.fromEntries(outputs),
      host,
    },
    keeps: ({ role }) => role === 'task' || role === 'hook',
    releases: ({ adoptedIn = 0 }) => adoptedIn > revision,
    restores: revision,
  };
}

function secretOf(read: () => Promise<unknown>): unknown {
  return referenceOf({ type: 'secret', read: read as () => Promise<string> });
}

async function currentValue(session: Session, manifest: Manifest, path: FieldPath): Promise<unknown> {
  const live = await readTarget(session, referenceTo(manifest));
  const value = live && (valueAt(ownedPart(live), path) ?? valueAt(live, path));
  if (value !== undefined) return value;
  throw new KubelatheError(
    'missing-secret',
    `${displayName(referenceTo(manifest))} had a secret in ${formatPath(path)}, and has none there now`,
    {
      hint: 'A revision does not keep secrets. Deploy the program of that time instead.',
    },
  );
}
