import type { ApiError } from '../../client/api-error.js';
import type { FieldPath } from '../../objects/field-path.js';
import type { Declaration } from '../../program/program.js';
import type { Sources } from '../../program/resolve/answers.js';
import type { InventoryEntry } from '../inventory/inventory.js';
import { isMember } from '../inventory/policy.js';
import type { DesiredObject } from '../model/desired.js';
import type { LiveObject } from '../model/live.js';
import type { Change, Loss } from '../model/results.js';
import type { Selection } from '../session/selection.js';
import type { Session } from '../session/session.js';
import type { ClaimExpansion } from './claim-templates.js';

/** What is known of one member before it is judged. */
export interface ObjectState {
  desired: DesiredObject;
  live: LiveObject | undefined;
  entry: InventoryEntry | undefined;
}

/** What `up` does about one member. */
export interface Step extends ObjectState {
  /**
   * `keep`: it is as wanted. `rest`: it is a hook, or a Job that has had its run. `defer`: it needs a value that is still to come.
   * `apply` may be needed with no visible change, when only the ownership of fields moves.
   */
  method: 'keep' | 'rest' | 'defer' | 'apply' | 'adopt' | 'replace';
  /** Set if its entry is still exact. */
  settled?: true;
  change?: Change;
  /** What the dry run of an update in place returned. */
  outcome?: LiveObject;
  /** Set if an apply alone will not do. It lists the fields that must be removed in the same write. */
  leftovers?: readonly FieldPath[] | undefined;
  /** Set if admission denied its dry run, because of something that the run changes first. */
  wasDenied?: true;
  /** Set if a replaced StatefulSet leaves its pods to the new one. It lists the PVCs that are expanded first. */
  keepsPods?: { expansions: ClaimExpansion[] };
  /** Why it is only presumed to be as wanted. */
  unchecked?: string;
  losses?: Loss[];
  /** Set if the server has accepted its form, though the change is unverified. */
  isWellFormed?: boolean;
}

/** What a member needs that this run has yet to write. */
export interface Awaited {
  namespace: boolean;
  definition: boolean;
  other: boolean;
}

export interface StepContext {
  session: Session;
  /** The key for digests of secret content. */
  hmacKey: Buffer | undefined;
  forceConflicts: boolean;
  awaited(desired: DesiredObject): Awaited;
  /** Hears the server's warnings about a member's dry runs. */
  listenerFor(desired: DesiredObject): (message: string) => void;
  /** Whether the run changes or deletes what a denial comes from. If so, the member is written after that. */
  liftsDenial(desired: DesiredObject, denial: ApiError): boolean;
  /** Whether a departing member must first make way for it. */
  isBlocked(desired: DesiredObject): boolean;
  /** Whether to ask the server about a member that is to be created. */
  needsDryRun(desired: DesiredObject): Promise<boolean>;
}

/** Whether a step takes over somebody else's object, or what a hook of Helm's own has left behind. */
export function adopts(session: Session, { desired, live, entry, change }: Step): boolean {
  const isLeftover = desired.policy.role === 'hook' && live !== undefined && !isMember(session, live, entry);
  return change?.action === 'adopt' || isLeftover;
}

export function writes({ method }: Step): boolean {
  return method !== 'keep' && method !== 'rest';
}

export interface PlanPolicy {
  /** Take over objects that exist and are not the stack's, without recreating them. */
  adopt?: Selection | undefined;
  /** Take fields that another manager holds. Hand edits are undone without this. */
  forceConflicts?: boolean | undefined;
  /** With `false`, what the cluster cannot be asked about is not checked offline either. */
  check?: boolean | undefined;
}

/** What a stack is to become. */
export interface DesiredState {
  declaration: Declaration;
  /** Picks entries that stay as they are, though the declaration lacks them. */
  keeps?: (entry: InventoryEntry) => boolean;
  /** Picks entries that leave the stack without being deleted. This comes before `keeps`. */
  releases?: (entry: InventoryEntry) => boolean;
  /** The revision that it returns to, or `nothing` if it only clears up and is no revision. */
  restores?: number | 'nothing';
  /** Why some objects of that revision are left out. */
  unrestored?: readonly string[];
  /** Which secrets are not as they were in that revision. */
  warnings?: readonly string[];
}

export interface BuildOptions extends PlanPolicy {
  secrets: Sources['secrets'];
  /** In a large first deploy, dry-run only one new object of each shape. */
  sampleCreations?: boolean | undefined;
  hooks?: boolean | undefined;
}
