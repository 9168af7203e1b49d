import { setMaxListeners } from 'node:events';
import { hasStatus } from '../../client/api-error.js';
import type { SelectOptions } from '../../client/options.js';
import type { KindReference } from '../../objects/kind.js';
import type { KubeObject, UntypedObject } from '../../objects/object.js';
import type { LiveObject } from '../model/live.js';
import { MEMBER_LABEL } from '../model/names.js';
import type { Session } from '../session/session.js';
import { isAtLeast } from './resource-version.js';

/** The newest form of an object that has been seen, and whether it has been deleted since. */
export interface CachedObject {
  object: LiveObject;
  gone: boolean;
}

interface Watch {
  /** By UID. */
  sightings: Map<string, CachedObject>;
  /** Wakes whoever follows a UID. */
  followers: Map<string, Set<() => void>>;
  synced: boolean;
  /** Resolves once the watch is listening, or has failed. */
  opened?: Promise<void>;
  /** Set if the watch was listening before its objects were written, so that their events are sure to come. */
  primed?: true;
  failure?: unknown;
}

/** Even with no event, a follower looks again this often: its verdict may depend on more than the object. */
const TICK = 1000;

/** Follows members of a stack, with one watch for each kind and namespace, opened when first needed. */
export class StatusWatcher {
  readonly #session: Session;
  readonly #feeds = new Map<string, Watch>();
  readonly #closing = new AbortController();

  constructor(session: Session) {
    this.#session = session;
    setMaxListeners(0, this.#closing.signal);
  }

  /**
   * Yields an object as it is now, then on each change and each tick, until the deadline passes or `signal` aborts. It
   * never yields a form older than `initial`, however far the watch lags.
   */
  async *follow(initial: LiveObject, deadline: number, signal: AbortSignal): AsyncGenerator<CachedObject> {
    const { uid } = initial.metadata;
    const feed = this.#feedOf(initial);
    const followers = feed.followers.get(uid) ?? new Set();
    feed.followers.set(uid, followers);
    let current: CachedObject = { object: initial, gone: false };
    let checked = false;
    const patience = feed.primed ? Date.now() + TICK : 0;
    for (;;) {
      const seen = feed.sightings.get(uid);
      if (feed.failure !== undefined && !hasStatus(feed.failure, 403, 404, 405)) throw feed.failure;
      const isFresh = seen && isAtLeast(seen.object.metadata.resourceVersion, current.object.metadata.resourceVersion);
      // An old deletion may be real, since a new list reports one with the last version seen. It may also be that the
      // object had lost the stack's label, and has it again.
      const isDoubtful = seen
        ? isFresh === undefined || (seen.gone && !isFresh)
        : feed.synced && !checked && Date.now() >= patience;
      if (feed.failure !== undefined || isDoubtful) {
        // Either watching is not allowed, or the watch cannot tell whether the object is gone or its event is still to come.
        current = await this.#read(current);
        checked = true;
      } else if (seen && isFresh) current = seen;
      yield current;
      if (signal.aborted || Date.now() >= deadline) return;
      if (feed.sightings.get(uid) === seen) await nextChange(followers, Math.min(TICK, deadline - Date.now()), signal);
    }
  }

  /** Listens before an object is written, for one that may be gone again before a watch could open. */
  async prime(object: KubeObject): Promise<void> {
    const feed = this.#feedOf(object);
    feed.primed = true;
    await feed.opened;
  }

  close(): void {
    this.#closing.abort();
  }

  async #read({ object }: CachedObject): Promise<CachedObject> {
    const found = await this.#session.limit(() => this.#session.client.find(object, object.metadata));
    return found?.metadata.uid === object.metadata.uid ? { object: found, gone: false } : { object, gone: true };
  }

  #feedOf({ apiVersion, kind, metadata: { namespace, name, labels } = {} }: KubeObject): Watch {
    const { id } = this.#session;
    // The target of a patch has no label of ours.
    const selector =
      labels?.[MEMBER_LABEL] === id
        ? { labelSelector: { [MEMBER_LABEL]: id } }
        : { fieldSelector: `metadata.name=${name}` };
    const key = [apiVersion, kind, namespace, selector.fieldSelector].join('/');
    const feed: Watch = this.#feeds.get(key) ?? { sightings: new Map(), followers: new Map(), synced: false };
    this.#feeds.set(key, feed);
    feed.opened ??= new Promise(
      (resolve) => void this.#fill(feed, { apiVersion, kind }, { namespace, ...selector }, resolve).finally(resolve),
    );
    return feed;
  }

  async #fill(
    feed: Watch,
    kind: KindReference<UntypedObject>,
    selection: SelectOptions,
    onOpen: () => void,
  ): Promise<void> {
    const wakeAll = (): void => feed.followers.forEach((followers) => followers.forEach((wake) => wake()));
    const onSynced = (): void => {
      feed.synced = true;
      wakeAll();
      onOpen();
    };
    const options = { ...selection, signal: this.#closing.signal, onSynced };
    try {
      for await (const { type, object } of this.#session.client.watch(kind, options)) {
        feed.sightings.set(object.metadata.uid, { object, gone: type === 'DELETED' });
        feed.followers.get(object.metadata.uid)?.forEach((wake) => wake());
      }
    } catch (error) {
      feed.failure = error;
      wakeAll();
    }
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
