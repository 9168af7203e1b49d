/** Turns a program's objects into steps. A reference makes one object's step wait for that of another. */

import { KubelatheError } from '../../base/errors.js';
import { displayName, type IdentityKey } from '../../objects/identity.js';
import type { Fields } from '../../objects/object.js';
import type { Target } from '../../objects/reference.js';
import { mergeTuning, type Tuning } from '../../program/authoring/options.js';
import { type Declared, distinct } from '../../program/collection.js';
import { type Host, IN_MEMORY } from '../../program/host.js';
import { NO_CLUSTER, partOf, type Sources, type Unknown } from '../../program/resolve/answers.js';
import { type Collected, collectObjects } from '../../program/resolve/collect.js';
import { keysUsedBy } from '../../program/resolve/content-hash.js';
import { type Resolved, Resolver } from '../../program/resolve/resolve.js';
import { buildMember } from '../desired/build.js';
import { findTarget, placeObjects } from '../desired/scope.js';
import { breakCycles, type Graph, isObjectNode, reaches } from '../graph/graph.js';
import { readOutput } from '../inventory/outputs.js';
import { isAutoscaler, scaledBy } from '../kinds/autoscaler.js';
import type { Member, Placed } from '../model/desired.js';
import type { Session } from '../session/session.js';
import type { Scene } from './cluster-state.js';
import { decide } from './decide.js';
import { Outsiders, valueOfMember } from './references.js';
import type { Step } from './types.js';

export class Planner {
  readonly #session: Session;
  readonly #scene: Scene;
  readonly #secrets: Sources['secrets'];
  readonly #outsiders: Outsiders;
  readonly #steps = new Map<IdentityKey, Promise<Step>>();
  readonly #uses: Graph = new Map();
  /** Many objects may share one `dependsOn`. */
  readonly #dependencies = new Map<unknown, Promise<Collected>>();

  constructor(session: Session, scene: Scene, secrets: Sources['secrets']) {
    this.#session = session;
    this.#scene = scene;
    this.#secrets = secrets;
    this.#outsiders = new Outsiders(session);
  }

  /** Adds the objects that references stand for, and returns why any of those are not known yet. */
  async expand(pending: Collected['later']): Promise<Unknown[]> {
    const unknowns: Unknown[] = [];
    const queue = [...pending];
    await this.#findScaleTargets([...this.#scene.placed.values()]);
    for (const each of queue) {
      const { expression, host } = each;
      const used = new Set<IdentityKey>();
      const { objects, later, unknown } = await this.#resolver(undefined, used, host, host.originOf({}), false).expand(
        each,
      );
      if (expression.type === 'live') continue;
      if (unknown) unknowns.push(unknown);
      const ordered = <T extends { tuning?: Tuning }>(item: T): T => ({
        ...item,
        tuning: mergeTuning(item.tuning ?? {}, { after: [...used] }),
      });
      const earlier = [...this.#scene.placed.values()];
      const placed = await placeObjects(this.#session, objects.map(ordered), earlier);
      await this.#scene.add(distinct([...earlier, ...placed]), []);
      await this.#findScaleTargets(placed);
      queue.push(...later.map(ordered));
    }
    return unknowns;
  }

  /**
   * An autoscaler may name its target through `live()`, and the target's step must know of the autoscaler. So such names are
   * taken from the program's own text.
   */
  async #findScaleTargets(objects: readonly Placed[]): Promise<void> {
    const literally: Sources = {
      ...NO_CLUSTER,
      secrets: 'skip',
      reader: this.#session.secretReader,
      live(target, path) {
        const { apiVersion, kind, name, namespace } = target;
        const value = partOf({ apiVersion, kind, metadata: { name, namespace } }, path);
        return Promise.resolve(value === undefined ? { reason: 'it is no part of a name' } : { value });
      },
    };
    for (const { manifest, hasReferences, host = IN_MEMORY, origin } of objects) {
      if (!isAutoscaler(manifest)) continue;
      const { value } = hasReferences
        ? await new Resolver(literally, host, origin).resolve(manifest)
        : { value: manifest };
      this.#scene.scaled.add(scaledBy(value));
    }
  }

  stepOf(placed: Placed): Promise<Step> {
    const step = this.#steps.get(placed.key) ?? Promise.resolve(placed).then((each) => this.#plan(each));
    this.#steps.set(placed.key, step);
    return step;
  }

  resolveOutputs(outputs: Fields, host: Host): Promise<Resolved<Fields>> {
    return this.#resolver(undefined, new Set(), host, host.originOf({}), false).resolve(outputs);
  }

  async #plan(placed: Placed): Promise<Step> {
    const scene = this.#scene;
    const situation = await scene.situationOf(await this.#build(placed));
    const step = await decide(scene, situation, scene.observation.unread.has(placed.key));
    const refusal = step.change?.unverified && !step.isWellFormed ? await scene.precheck(step.member) : undefined;
    if (refusal) throw refusal;
    return step;
  }

  async #build(placed: Placed): Promise<Member> {
    const { key, manifest, tuning = {}, host = IN_MEMORY, origin, identity } = placed;
    const scene = this.#scene;
    const used = new Set(tuning.after);
    const resolver = this.#resolver(key, used, host, origin, tuning.dependsOn !== undefined);
    const resolved = placed.hasReferences
      ? await resolver.resolveObject(placed)
      : { value: manifest, unknowns: [], secretPaths: [], volatilePaths: [] };
    for (const dependency of tuning.dependsOn ?? []) {
      const collected = this.#dependencies.get(dependency) ?? collectObjects(host, dependency);
      this.#dependencies.set(dependency, collected);
      await this.#depend(placed, await collected, resolver, used, resolved.unknowns);
    }
    used.delete(key);
    const sources = scene.hasHashed
      ? keysUsedBy(resolved.value, identity.namespace).flatMap((each) => scene.placed.get(each) ?? [])
      : [];
    const hashed = await Promise.all(
      sources.filter((source) => source.tuning?.hashed).map(async (source) => (await this.#use(key, source)).member),
    );
    return buildMember(this.#session, scene.key, placed, { ...resolved, after: [...used].toSorted(), hashed });
  }

  async #depend(
    placed: Placed,
    { objects, later }: Collected,
    resolver: Resolver,
    used: Set<IdentityKey>,
    unknowns: Member['unknowns'],
  ): Promise<void> {
    for (const { manifest } of objects.filter(({ tuning }) => tuning?.role !== 'hook')) {
      const target = { apiVersion: manifest.apiVersion, kind: manifest.kind, ...manifest.metadata };
      const found = this.#find(target);
      if (found) used.add(found.key);
      else {
        throw new KubelatheError(
          'unresolved',
          `${displayName(placed.identity)} depends on ${displayName(target)}, which is not in the program`,
          { location: placed.origin() },
        );
      }
    }
    for (const each of later) {
      const member = each.expression.type === 'live' ? this.#find(each.expression.target) : undefined;
      if (member) used.add(member.key);
      else {
        const { unknown, ...found } = await resolver.identify(each);
        if (unknown?.awaits) unknowns.push({ ...unknown, path: [] });
        await this.#depend(placed, found, resolver, used, unknowns);
      }
    }
  }

  /** `user` is the key of the member that is being resolved. `used` gains the keys of those that it reads. */
  #resolver(
    user: IdentityKey | undefined,
    used: Set<IdentityKey>,
    host: Host,
    origin: Declared['origin'],
    hasDependencies: boolean,
  ): Resolver {
    const session = this.#session;
    const sources: Sources = {
      secrets: this.#secrets,
      reader: session.secretReader,
      onSecret: (value) => session.secrets.addValue(value),
      output: (expression) => readOutput(session, expression),
      live: async (target, path) => {
        const member = this.#find(target);
        if (!member) return this.#outsiders.valueOf(target, path, hasDependencies);
        used.add(member.key);
        return valueOfMember(session, await this.#use(user, member), target, path);
      },
    };
    return new Resolver(sources, host, origin);
  }

  #use(user: IdentityKey | undefined, used: Placed): Promise<Step> {
    if (user !== undefined) {
      this.#uses.set(user, [...(this.#uses.get(user) ?? []), { to: used.key, explicit: true }]);
      if (reaches(this.#uses, used.key, user))
        breakCycles(this.#uses, (key) =>
          displayName(((isObjectNode(key) && this.#scene.placed.get(key)) || used).identity),
        );
    }
    return this.stepOf(used);
  }

  #find(target: Target): Placed | undefined {
    return findTarget(this.#session, this.#scene.placed, target);
  }
}
