import { ApiError, hasStatus } from '../../client/api-error.js';
import { KubelatheError } from '../../objects/errors.js';
import { displayName } from '../../objects/identity.js';
import { applyMember, rejection } from '../apply.js';
import { digestOf } from '../digests.js';
import { type LiveObject, referenceTo } from '../live.js';
import { ownedPart, ownersOf } from '../managed-fields.js';
import type { Member } from '../members.js';
import type { Change } from '../results.js';
import { isSecret } from '../secrets.js';
import type { Session } from '../session.js';
import type { Entry } from '../state/inventory.js';
import { diffObjects } from './diff.js';

/** What `up` does about one member. */
export interface Step {
  member: Member;
  live: LiveObject | undefined;
  /** Whether to apply. That may be needed with no visible change, when only the ownership of fields moves. */
  write: boolean;
  /** Set if the inventory's entry is still exact. */
  settled?: true;
  change?: Change;
}

export interface StepContext {
  session: Session;
  /** The key for digests of secret content. */
  key: Buffer;
  forceConflicts: boolean;
  /** What a member needs that this run has yet to write, if anything. */
  awaited(member: Member): { namespace: boolean; definition: boolean; other: boolean };
  /** Whether to ask the server about a member that is to be created. */
  rehearses(member: Member): boolean;
}

/** The inventory's record of a member that the cluster now holds as wanted. */
export function entryFor({ identity, manifest }: Member, live: LiveObject, key: Buffer): Entry {
  const secretKey = isSecret(manifest) ? key : undefined;
  return {
    identity,
    apiVersion: manifest.apiVersion,
    uid: live.metadata.uid,
    wanted: digestOf(manifest, secretKey),
    live: digestOf(ownedPart(live), secretKey),
  };
}

export async function planCreate(context: StepContext, member: Member, entry: Entry | undefined): Promise<Step> {
  const unverified = context.rehearses(member) ? await rehearseCreate(context, member) : undefined;
  const change: Change = {
    action: 'create',
    ...referenceTo(member.manifest),
    fields: diffObjects(undefined, member.manifest, []),
    ...(entry?.uid && { note: 'it was deleted outside this stack' }),
    ...(unverified && { unverified }),
  };
  return { member, live: undefined, write: true, change };
}

/** Dry-runs a creation, and says why not if it cannot. */
async function rehearseCreate(context: StepContext, member: Member): Promise<string | undefined> {
  if (!member.resource) return 'its kind is not served yet';
  if (!context.awaited(member).namespace) {
    const outcome = await dryRun(context, member, undefined);
    return typeof outcome === 'string' ? outcome : undefined;
  }
  // An object is as valid in one namespace as in another. Admission is not, so only findings of form count.
  const standIn = { ...member.manifest, metadata: { ...member.manifest.metadata, namespace: 'default' } };
  await applyMember(context.session, { ...member, manifest: standIn }, undefined, {
    dryRun: true,
    forceConflicts: false,
  }).catch((error: unknown) => {
    const malformed = hasStatus(error, 400, 422, 500) && !/webhook|denied/.test(error.message);
    if (malformed && !context.awaited(member).definition) throw rejection(member, undefined, error);
  });
  return 'its namespace does not exist yet';
}

export async function planUpdate(context: StepContext, member: Member, seen: LiveObject): Promise<Step> {
  const { session } = context;
  const { manifest } = member;
  if (seen.metadata.deletionTimestamp) throw beingDeleted(seen);
  let live = seen;
  let outcome = member.resource ? await dryRun(context, member, live) : 'its version is not served yet';
  // What a controller wrote between the read and the dry run would look like a change of ours.
  for (
    let attempt = 0;
    attempt < 3 && typeof outcome !== 'string' && outcome.metadata.resourceVersion !== live.metadata.resourceVersion;
    attempt++
  ) {
    const fresh = await session.client.find(manifest, manifest.metadata);
    if (fresh?.metadata.uid !== live.metadata.uid) break;
    live = fresh;
    if (outcome.metadata.resourceVersion !== live.metadata.resourceVersion)
      outcome = await dryRun(context, member, live);
  }

  const update = { action: 'update', ...referenceTo(manifest) } as const;
  if (typeof outcome === 'string') {
    const fields = diffObjects(
      { ...ownedPart(live), apiVersion: live.apiVersion, kind: live.kind },
      manifest,
      ownersOf(live),
    );
    return { member, live, write: true, change: { ...update, fields, unverified: outcome } };
  }
  const fields = diffObjects(live, outcome, ownersOf(live));
  if (fields.length > 0) return { member, live, write: true, change: { ...update, fields } };
  return { member, live, write: digestOf(ownedPart(live)) !== digestOf(ownedPart(outcome)) };
}

/** The object as it would be, or the reason why the server cannot say yet. A refusal that will stand is thrown. */
async function dryRun(
  context: StepContext,
  member: Member,
  live: LiveObject | undefined,
): Promise<LiveObject | string> {
  try {
    return await applyMember(context.session, member, live, { dryRun: true, forceConflicts: context.forceConflicts });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const awaited = context.awaited(member);
    if (awaited.definition) return 'its CustomResourceDefinition changes in this run';
    if (awaited.other && hasStatus(error, 403, 404) && !/ cannot (?:patch|create) resource /.test(error.message))
      return 'it needs objects that this run has yet to write';
    if (/failed calling webhook|does not support dry run/.test(error.message))
      return 'an admission webhook did not answer the dry run';
    throw hasStatus(error, 401, 429, 502, 503, 504) ? error : rejection(member, live, error);
  }
}

export function beingDeleted(live: LiveObject): KubelatheError {
  const finalizers = live.metadata.finalizers ?? [];
  return new KubelatheError('rejected', `${displayName(referenceTo(live))} is being deleted`, {
    details: finalizers.map((finalizer) => `the finalizer ${finalizer} holds it`),
    hint: 'Run the command again once it is gone.',
  });
}
