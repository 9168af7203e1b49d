/** The program's objects beside the cluster's, and what each step needs to know of the others. */

import { cached } from '../../base/collections.js';
import { KubelatheError } from '../../base/errors.js';
import type { ApiError } from '../../client/api-error.js';
import { isDefinition } from '../../objects/crd.js';
import { displayName, type IdentityKey, keyOf, keyOfObject } from '../../objects/identity.js';
import { fieldAt, type Manifest } from '../../objects/object.js';
import { type Graph, isObjectNode } from '../graph/graph.js';
import { looseOrder } from '../graph/order.js';
import type { Snapshot } from '../inventory/contents.js';
import { isSettled } from '../inventory/entry.js';
import type { Entry } from '../inventory/inventory.js';
import { isMember, mayUpdate, notOurs } from '../inventory/policy.js';
import { lastSuccess } from '../inventory/revisions.js';
import { readSnapshot } from '../inventory/snapshots.js';
import type { Store } from '../inventory/store.js';
import { isReplicas, REPLICAS } from '../kinds/autoscaler.js';
import { isClusterMade, namespaceKey } from '../kinds/namespace.js';
import { hasNulls } from '../kinds/nulls.js';
import { claimsOf } from '../kinds/service.js';
import type { Member, Placed } from '../model/desired.js';
import { isCustom, type LiveObject, referenceTo } from '../model/live.js';
import type { Revision, ServerWarning } from '../model/results.js';
import { select } from '../session/selection.js';
import type { Session } from '../session/session.js';
import { causesOf } from '../ssa/admission.js';
import { deployers, OWN_UPDATES } from '../ssa/adopt.js';
import { findScaled } from '../ssa/ignore.js';
import { type Observation, observe } from '../ssa/read.js';
import { oneOfEachShape } from './dry-run.js';
import { Precheck } from './offline-check.js';
import { requireAdoptable } from './protection.js';
import { readSchema } from './schemas.js';
import { findSharedFields } from './shared-fields.js';
import type { Awaited, Permissions, Situation, StepContext } from './types.js';

/** Up to this many creations are always dry-run one by one. */
const ALWAYS_REHEARSED = 200;

export class Scene implements StepContext {
  readonly session: Session;
  readonly key: Buffer | undefined;
  readonly forceConflicts: boolean;
  readonly placed = new Map<IdentityKey, Placed>();
  readonly observation: Observation = { objects: new Map(), unreachable: new Set(), unread: new Set() };
  /** The keys of what the program's autoscalers scale. */
  readonly scaled = new Set<IdentityKey | undefined>();
  /** For each member whose dry run was denied, the objects whose change or deletion should lift that. */
  readonly denialCauses = new Map<IdentityKey, IdentityKey[]>();
  hasHashed = false;
  readonly #entries: ReadonlyMap<IdentityKey, Entry>;
  readonly #adopt: Permissions['adopt'];
  readonly #samples: boolean;
  readonly #precheck: Precheck | undefined;
  readonly #members = new Map<IdentityKey, Member>();
  readonly #autoscaled = new Map<string, Promise<Set<IdentityKey | undefined>>>();
  readonly #warnings = new Map<IdentityKey, Set<string>>();
  readonly #schemas = new Map<string, Promise<unknown>>();
  readonly #revisions: readonly Revision[];
  #snapshot: Promise<Snapshot | undefined> | undefined;
  /** The key of the member that holds each node port or address, and does not ask for it any more. */
  #holders = new Map<string, IdentityKey>();
  #rehearsed: Set<IdentityKey> | undefined;
  #order: Graph | undefined;

  /** With `samples`, a large first deploy dry-runs only one new object of each shape. */
  constructor(session: Session, store: Store, options: Permissions, samples: boolean) {
    this.session = session;
    this.key = store.vault.key;
    this.forceConflicts = options.forceConflicts ?? false;
    this.#entries = store.inventory.entries;
    this.#revisions = store.inventory.revisions;
    this.#adopt = options.adopt;
    this.#samples = samples;
    if (options.check !== false)
      this.#precheck = new Precheck(session, () => [...this.placed.values()].map(({ manifest }) => manifest));
  }

  /** Reads the live forms of objects and of entries, and refuses any object that is somebody else's. */
  async add(objects: readonly Placed[], recorded: Iterable<Entry>): Promise<void> {
    const { session, observation, placed } = this;
    const added = objects.filter(({ key }) => !placed.has(key));
    for (const object of objects) placed.set(object.key, object);
    const seen = await observe(session, [
      ...added.map(({ key, identity, manifest }) => ({
        identity,
        apiVersion: manifest.apiVersion,
        recorded: this.#entries.has(key),
        secret: this.#entries.get(key)?.secret,
      })),
      ...[...recorded]
        .filter(({ identity }) => !placed.has(keyOf(identity)))
        .map((entry) => ({ ...entry, recorded: true })),
    ]);
    for (const [key, live] of seen.objects) observation.objects.set(key, live);
    for (const key of seen.unreachable) observation.unreachable.add(key);
    for (const key of seen.unread) observation.unread.add(key);

    const foreign = added.flatMap(({ key, tuning = {} }) => {
      const live = seen.objects.get(key);
      const isForeign =
        live && tuning.role !== 'patch' && !tuning.ifAbsent && !mayUpdate(session, live, this.#entries.get(key));
      return isForeign ? { key, live, tuning } : [];
    });
    const isOursToTake = (live: LiveObject): boolean =>
      isClusterMade(live) && this.#entries.get(namespaceKey(live.metadata.namespace ?? ''))?.createdIn !== undefined;
    const unasked = foreign.filter(({ tuning, live }) => !tuning.adopt && !isOursToTake(live));
    const chosen = select(
      this.#adopt,
      unasked.map(({ live }) => referenceTo(live)),
      '--adopt',
    );
    const refused = unasked.filter(({ key }) => !chosen.has(key));
    if (refused.length > 0)
      throw notOurs(
        session,
        refused.map(({ live }) => live),
      );
    await requireAdoptable(
      session,
      foreign.filter(({ tuning }) => !tuning.protect).map(({ live }) => live),
    );

    const creations = objects.filter(({ key }) => !observation.objects.has(key));
    this.#rehearsed = this.#samples && creations.length > ALWAYS_REHEARSED ? oneOfEachShape(creations) : undefined;
    this.#order = undefined;
    this.hasHashed = objects.some(({ tuning }) => tuning?.hashed);
    const yielding = [...placed.values()].flatMap(({ key, manifest }) =>
      claimsOf(observation.objects.get(key) ?? {})
        .filter((claim) => !claimsOf(manifest).includes(claim))
        .map((claim) => [claim, key] as const),
    );
    const departing = this.#leaving().flatMap(([key, live]) => claimsOf(live).map((claim) => [claim, key] as const));
    this.#holders = new Map([...yielding, ...departing]);
  }

  async situationOf(given: Member): Promise<Situation> {
    const { manifest, identity } = given;
    const read = (): Promise<unknown> => readSchema(this.session, given, this.placed.values());
    const built =
      isCustom(identity) && hasNulls(manifest)
        ? { ...given, schema: await cached(this.#schemas, `${manifest.apiVersion}/${manifest.kind}`, read) }
        : given;
    const [live, entry] = [this.observation.objects.get(built.key), this.#entries.get(built.key)];
    const situation = { member: built, live, entry };
    const member =
      built.tuning.role === 'patch'
        ? this.#asPatch(situation)
        : await this.#underAutoscaler({ ...situation, member: await this.#leavingShared(situation) });
    this.#members.set(member.key, member);
    return { member, live, entry };
  }

  awaited({ key, identity, after }: Member): Awaited {
    const home = namespaceKey(identity.namespace);
    const earlier = (): IdentityKey[] => {
      const order = (this.#order ??= looseOrder([...this.placed.values()]));
      const edges = (order.get(key) ?? []).flatMap((edge) =>
        isObjectNode(edge.to) ? edge : (order.get(edge.to) ?? []),
      );
      return [...after, ...edges.map(({ to }) => to).filter(isObjectNode)].filter((each) => this.#mayChange(each));
    };
    const { placed } = this;
    return {
      namespace: placed.has(home) && !this.observation.objects.has(home),
      get definition(): boolean {
        return earlier()
          .flatMap((each) => placed.get(each) ?? [])
          .some(({ manifest }) => isDefinition(manifest));
      },
      get other(): boolean {
        return earlier().length > 0;
      },
    };
  }

  liftsDenial({ key, identity, after }: Member, denial: ApiError): boolean {
    const leaving = this.#leaving().map(([, live]) => live);
    const named = causesOf(denial, identity, [
      ...[...this.placed.values()].map(({ manifest }) => manifest),
      ...leaving,
    ]);
    const home = namespaceKey(identity.namespace);
    const causes = [...named.map(keyOfObject), ...after, ...(this.observation.objects.has(home) ? [home] : [])].filter(
      (each) => this.#mayChange(each) || leaving.some((live) => keyOfObject(live) === each),
    );
    if (causes.length > 0) this.denialCauses.set(key, causes);
    return causes.length > 0;
  }

  listenerFor({ key }: Member): (message: string) => void {
    return (message) => cached(this.#warnings, key, () => new Set()).add(message);
  }

  warningsAbout({ key, manifest }: Member): ServerWarning[] {
    return [...(this.#warnings.get(key) ?? [])].map((message) => ({
      message: this.session.secrets.message(message),
      ...referenceTo(manifest),
    }));
  }

  /** The members that hold what a member needs, by their keys. */
  blockersOf({ key, manifest }: Member): [key: IdentityKey, claim: string][] {
    return (this.#holders.size > 0 ? claimsOf(manifest) : []).flatMap((claim) => {
      const holder = this.#holders.get(claim);
      return holder === undefined || holder === key ? [] : [[holder, claim]];
    });
  }

  isBlocked(member: Member): boolean {
    return this.blockersOf(member).length > 0;
  }

  /** Of many, those that the checker doubts are put to the server too, which has the last word. */
  async rehearses(member: Member): Promise<boolean> {
    return (this.#rehearsed?.has(member.key) ?? true) || (await this.precheck(member)) !== undefined;
  }

  async precheck(member: Member): Promise<KubelatheError | undefined> {
    return this.#precheck?.refusal(member);
  }

  /** The members that the program no longer has, and that will be deleted. */
  #leaving(): [IdentityKey, LiveObject][] {
    return [...this.observation.objects].filter(([key, live]) => {
      const entry = this.#entries.get(key);
      return !this.placed.has(key) && !entry?.retain && isMember(this.session, live, entry);
    });
  }

  #mayChange(key: IdentityKey): boolean {
    const [member, live] = [this.#members.get(key), this.observation.objects.get(key)];
    return (
      this.placed.has(key) &&
      (!member || !live || !isSettled(this.session, this.key, member, live, this.#entries.get(key)))
    );
  }

  #asPatch({ member, live, entry }: Situation): Member {
    const { identity, manifest, origin, key } = member;
    if (live && entry?.role !== 'patch' && isMember(this.session, live, entry)) {
      throw new KubelatheError('rejected', `${displayName(identity)} is part of this stack, so it cannot be patched`, {
        location: origin(),
        hint: 'To give it up first, deploy it with the option retain, then remove it from the program.',
      });
    }
    if (live || this.observation.unread.has(key)) return member;
    const reason = `${displayName(identity)} does not exist`;
    if (!this.awaited(member).namespace && member.after.length === 0) {
      throw new KubelatheError('rejected', `${reason}, so it cannot be patched`, {
        location: origin(),
        hint: 'If an object of this stack causes it to appear, name that one in dependsOn.',
      });
    }
    const awaits = { target: referenceTo(manifest), path: [] };
    return {
      ...member,
      wanted: undefined,
      unknowns: [...member.unknowns, { reason: `${reason} yet`, awaits, path: [] }],
    };
  }

  async #leavingShared({ member, live, entry }: Situation): Promise<Member> {
    const { session } = this;
    const hands = live && !mayUpdate(session, live, entry) ? deployers(session) : OWN_UPDATES;
    const earlier = async (): Promise<Manifest | undefined> => {
      if (session.readOnly || !entry || member.wanted === entry.wanted) return undefined;
      const revision = lastSuccess(this.#revisions) ?? this.#revisions.at(-1);
      const snapshot = revision && (await (this.#snapshot ??= readSnapshot(session, revision.number)));
      return snapshot?.objects.find(({ manifest }) => keyOfObject(manifest) === member.key)?.manifest;
    };
    const shared = await findSharedFields(member.manifest, live, hands, earlier);
    return shared.length > 0 ? { ...member, ignore: [...member.ignore, ...shared] } : member;
  }

  /** The cluster's own autoscalers are looked for only when the member does not simply stay as it is. */
  async #underAutoscaler({ member, live, entry }: Situation): Promise<Member> {
    if (member.ignore.some(isReplicas)) return member;
    const ignoring = (): Member => ({ ...member, ignore: [...member.ignore, REPLICAS] });
    if (this.scaled.has(member.key)) return ignoring();
    if (
      !live ||
      typeof fieldAt(live, 'spec', 'replicas') !== 'number' ||
      isSettled(this.session, this.key, member, live, entry)
    )
      return member;
    const { namespace } = member.identity;
    const found =
      this.#autoscaled.get(namespace) ?? findScaled(this.session, namespace, (key) => this.#entries.has(key));
    this.#autoscaled.set(namespace, found);
    return (await found).has(member.key)
      ? ignoring()
      : { ...member, reclaimsReplicas: entry?.ignore?.some(isReplicas) ?? false };
  }
}
