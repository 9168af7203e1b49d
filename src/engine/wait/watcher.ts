import { setMaxListeners } from 'node:events';
import { hasStatus } from '../../client/api-error.js';
import type { SelectOptions } from '../../client/options.js';
import type { KindReference } from '../../objects/kind.js';
import type { KubeObject, UntypedObject } from '../../objects/object.js';
import { type CachedObject, Informer } from '../../runtime/informer.js';
import type { LiveObject } from '../model/live.js';
import { MEMBER_LABEL } from '../model/names.js';
import type { Session } from '../session/session.js';
import { isAtLeast } from './resource-version.js';

interface Watch {
  informer: Informer<UntypedObject>;
  /** By UID, the callbacks that wake each `follow` of that object. */
  followers: Map<string, Set<() => void>>;
  /** Set if the watch was open before its objects were written, so that their events are sure to come. */
  primed?: true;
}

/** Even with no event, `follow` yields this often: readiness may depend on more than the object. */
const TICK = 1000;

/** Watches the objects of a stack, with one informer for each kind and namespace, started when first needed. */
export class StatusWatcher {
  readonly #session: Session;
  readonly #watches = new Map<string, Watch>();
  readonly #closing = new AbortController();

  constructor(session: Session) {
    this.#session = session;
    setMaxListeners(0, this.#closing.signal);
  }

  /**
   * Yields an object as it is now, then on each change and each tick, until the deadline passes or `signal` aborts. It
   * never yields a version older than `initial`, however far the watch lags.
   */
  async *follow(initial: LiveObject, deadline: number, signal: AbortSignal): AsyncGenerator<CachedObject<LiveObject>> {
    const { uid } = initial.metadata;
    const watch = this.#watchOf(initial);
    const { informer } = watch;
    const followers = watch.followers.get(uid) ?? new Set();
    watch.followers.set(uid, followers);
    let current: CachedObject<LiveObject> = { object: initial, gone: false };
    let checked = false;
    const readAfter = watch.primed ? Date.now() + TICK : 0;
    for (;;) {
      const seen = informer.get(uid);
      if (informer.failure !== undefined && !hasStatus(informer.failure, 403, 404, 405)) throw informer.failure;
      const isFresh = seen && isAtLeast(seen.object.metadata.resourceVersion, current.object.metadata.resourceVersion);
      // A DELETED event with an old resourceVersion may be real, since a relist reports the last version seen. Or the
      // object lost the stack's label, and has it again.
      const isDoubtful = seen
        ? isFresh === undefined || (seen.gone && !isFresh)
        : informer.hasSynced && !checked && Date.now() >= readAfter;
      if (informer.failure !== undefined || isDoubtful) {
        // Fall back to a GET: the watch was refused, or cannot tell a deleted object from one whose event is still to come.
        current = await this.#read(current);
        checked = true;
      } else if (seen && isFresh) current = seen;
      yield current;
      if (signal.aborted || Date.now() >= deadline) return;
      if (informer.get(uid) === seen) await nextChange(followers, Math.min(TICK, deadline - Date.now()), signal);
    }
  }

  /** Opens the watch before an object is written, since a Job with a TTL may be deleted before a watch could open. */
  async prime(object: KubeObject): Promise<void> {
    const watch = this.#watchOf(object);
    watch.primed = true;
    await watch.informer.started;
  }

  close(): void {
    this.#closing.abort();
  }

  async #read({ object }: CachedObject<LiveObject>): Promise<CachedObject<LiveObject>> {
    const found = await this.#session.limit(() => this.#session.client.find(object, object.metadata));
    return found?.metadata.uid === object.metadata.uid ? { object: found, gone: false } : { object, gone: true };
  }

  #watchOf({ apiVersion, kind, metadata: { namespace, name, labels } = {} }: KubeObject): Watch {
    const { id } = this.#session;
    // The target of a patch has no label of ours.
    const selector =
      labels?.[MEMBER_LABEL] === id
        ? { labelSelector: { [MEMBER_LABEL]: id } }
        : { fieldSelector: `metadata.name=${name}` };
    const key = [apiVersion, kind, namespace, selector.fieldSelector].join('/');
    const watch = this.#watches.get(key) ?? this.#open({ apiVersion, kind }, { namespace, ...selector });
    this.#watches.set(key, watch);
    return watch;
  }

  #open(kind: KindReference<UntypedObject>, selection: SelectOptions): Watch {
    const followers: Watch['followers'] = new Map();
    const onChange = (uid?: string): void => {
      for (const each of uid === undefined ? followers.values() : [followers.get(uid)]) each?.forEach((wake) => wake());
    };
    const options = { ...selection, signal: this.#closing.signal, keepDeleted: true, onChange };
    return { informer: new Informer(this.#session.client, kind, options), followers };
  }
}

function nextChange(followers: Set<() => void>, delay: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      followers.delete(wake);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, delay);
    followers.add(wake);
    signal.addEventListener('abort', wake);
  });
}
