import { KubelatheError, messageOf } from '../objects/errors.js';
import { type FieldPath, formatPath, valueAt, withValueAt } from '../objects/field-path.js';
import { displayName, keyOf, keyOfObject } from '../objects/identity.js';
import type { Manifest } from '../objects/object.js';
import { referenceOf } from '../objects/reference.js';
import type { Declared } from '../program/collection.js';
import { IN_MEMORY } from '../program/host.js';
import { deploy, type DeployOptions } from './deploy.js';
import { referenceFor, referenceTo } from './live.js';
import { ownedPart } from './managed-fields.js';
import { homeKey } from './plan/home.js';
import type { Goal } from './plan/plan.js';
import { readTarget } from './plan/values.js';
import type { Plan, Revision } from './results.js';
import { fullName } from './selection.js';
import type { Session } from './session.js';
import type { Entry } from './state/inventory.js';
import { isPendingAdoption } from './state/origins.js';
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

/** Takes back a revision that has just failed, with any unfinished ones before it, and says in a sentence how that went. */
export async function undo(
  session: Session,
  failed: number,
  { timeout, lockTimeout, wait, hooks, forceConflicts }: DeployOptions,
): Promise<string> {
  let target: number | undefined;
  const allowDataLoss: string[] = [];

  async function goal(opening: Promise<Store>): Promise<Goal> {
    const store = await opening;
    const { inventory } = store;
    if (inventory.revisions.at(-1)?.number !== failed)
      throw new KubelatheError('locked', 'another run has changed the stack since');
    target = lastSuccess(inventory.revisions)?.number;
    for (const { createdIn, apiVersion, identity } of inventory.entries.values())
      if (createdIn) allowDataLoss.push(fullName(referenceFor(apiVersion, identity)));
    const isSpared = ({ role, protect }: Entry): boolean => role === 'task' || role === 'hook' || protect === true;
    // Where the state does not say who made an object, the object is never deleted.
    if (target !== undefined)
      return {
        ...(await goalOf(session, store, target)),
        keeps: isSpared,
        releases: (entry) =>
          isPendingAdoption(inventory, entry) ||
          (!entry.createdIn && !isSpared(entry) && keyOf(entry.identity) !== homeKey(session)),
      };
    return {
      declaration: { objects: [], later: [], outputs: {}, host: IN_MEMORY },
      keeps: (entry) => isSpared(entry) || !entry.createdIn,
      releases: (entry) => isPendingAdoption(inventory, entry),
      restores: 'nothing',
    };
  }

  session.emit({ type: 'note', message: 'The run has failed, and is being rolled back.' });
  try {
    await deploy(session, goal, { timeout, lockTimeout, wait, hooks, forceConflicts, allowDataLoss });
    return target === undefined
      ? 'No revision had succeeded, so what this run created was removed.'
      : `The stack was rolled back to revision ${target}.`;
  } catch (error) {
    return `The rollback failed too: ${session.secrets.message(messageOf(error))}`;
  }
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

async function goalOf(session: Session, { inventory, vault }: Store, revision: number): Promise<Goal> {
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
