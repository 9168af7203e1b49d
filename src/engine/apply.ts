import { setTimeout as sleep } from 'node:timers/promises';
import { type ApiError, hasStatus } from '../client/api-error.js';
import { KubelatheError } from '../objects/errors.js';
import { displayName } from '../objects/identity.js';
import type { LiveObject } from './live.js';
import type { Member } from './members.js';
import { mayUpdate, notOurs } from './ownership.js';
import { redact, secretValuesOf } from './secrets.js';
import { FIELD_MANAGER, type Session } from './session.js';
import { CREATE_ONLY } from './state/records.js';

export interface ApplyOptions {
  dryRun?: boolean;
  /** Take fields from any manager, and not only from hand edits. */
  forceConflicts: boolean;
  /** Set if the member's CRD was just written. The server takes a moment to act on one, and refuses until then. */
  definitionIsNew?: boolean;
  signal?: AbortSignal | undefined;
}

/** An update, not an apply, by one of the kubectl commands that change a field in place. `kubectl scale` has no suffix. */
const HAND_EDIT =
  /^conflict with "kubectl(?:\.exe|-(?:edit|patch|set|label|annotate|replace|rollout))?" (?:with subresource "\w+" )?using /;
/** A dry run that fails in passing is marked unverified, so it need not try for long. */
const DRY_RUN_RETRIES = 4;
const MOST_TRIPS = 4;
/** Several API servers wait five seconds for each other. */
const DEFINITION_DELAY = 6000;

/**
 * Applies a member over the live object that the plan saw, or creates it if there was none. Apply is an upsert, so each
 * request carries a guard against the other case; when a guard trips, the object is read and judged again.
 */
export async function applyMember(
  session: Session,
  member: Member,
  seen: LiveObject | undefined,
  options: ApplyOptions,
): Promise<LiveObject> {
  const { client } = session;
  const { manifest } = member;
  const { dryRun, signal } = options;
  let live = seen;
  let force = options.forceConflicts;
  const patience = options.definitionIsNew ? Date.now() + DEFINITION_DELAY : 0;
  for (let trips = 0; ;) {
    const metadata = { ...manifest.metadata, ...(live ? { uid: live.metadata.uid } : CREATE_ONLY) };
    try {
      return await client.apply(
        { ...manifest, metadata },
        { fieldManager: FIELD_MANAGER, force, dryRun, signal, retries: dryRun ? DRY_RUN_RETRIES : undefined },
      );
    } catch (error) {
      if (Date.now() < patience && hasStatus(error, 404, 422, 500)) {
        await sleep(100, undefined, { signal });
        continue;
      }
      if (!tripsGuard(error) || ++trips === MOST_TRIPS) throw error;
      // The server looks for field conflicts before it looks at a guard, so a conflict may be with a stranger's object.
      const found = await client.find(manifest, manifest.metadata, { signal });
      if (found && !mayUpdate(session, found, seen?.metadata)) throw notOurs(session, [found]);
      const conflicts = (error.status.details?.causes ?? []).filter(({ reason }) => reason === 'FieldManagerConflict');
      const foreign = conflicts.filter(({ message = '' }) => !HAND_EDIT.test(message));
      if (foreign.length > 0) throw fieldConflict(member, foreign);
      force ||= conflicts.length > 0;
      live = found;
    }
  }
}

function tripsGuard(error: unknown): error is ApiError {
  return hasStatus(error, 409) || (hasStatus(error, 422) && error.message.includes('metadata.uid'));
}

function fieldConflict(
  { identity, origin }: Member,
  causes: readonly { message?: string; field?: string }[],
): KubelatheError {
  return new KubelatheError('field-conflict', `${displayName(identity)} has fields that another manager holds`, {
    location: origin(),
    details: causes.map(
      ({ message = '', field = '' }) =>
        `${field.replace(/^\./, '')} is held by ${/"(.*?)"/.exec(message)?.[1] ?? message}`,
    ),
    hint: 'Leave them out of the program, or take them with --force-conflicts.',
  });
}

/** The server's refusal of a member, as an error that points at its source and quotes none of its secrets. */
export function rejection(
  { identity, manifest, origin }: Member,
  live: LiveObject | undefined,
  error: ApiError,
): KubelatheError {
  const secrets = secretValuesOf(manifest, live);
  const causes = error.status.reason === 'Invalid' ? (error.status.details?.causes ?? []) : [];
  const reasons =
    causes.length > 0
      ? causes.map(({ field, message }) => [field, message].filter(Boolean).join(': '))
      : [error.message.replace(/^failed to create typed patch object \(.*?\): /, '')];
  return new KubelatheError('rejected', `the cluster refuses ${displayName(identity)}`, {
    location: origin(),
    details: reasons.flatMap((reason) => redact(reason, secrets).split('\n')).map(shorten),
  });
}

/** The server may quote a whole pod template before it says what is wrong with it. */
function shorten(line: string): string {
  return line.length > 500 ? `${line.slice(0, 200)} … ${line.slice(-250)}` : line;
}
