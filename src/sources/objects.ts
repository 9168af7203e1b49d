import { KubelatheError } from '../base/errors.js';
import { displayName, groupOf } from '../objects/identity.js';
import type { KindReference } from '../objects/kind.js';
import type { KubeObject, Manifest, UntypedObject } from '../objects/object.js';
import type { Declared } from '../program/collection.js';
import { ORIGIN } from '../program/load-context.js';

export type SourceObject = Manifest;

/** An array of ordinary objects, which may be filtered and changed. */
export class SourceObjects extends Array<SourceObject> {
  /** The one object of a kind and name, with its type. Throws if there is none, or several. */
  get<T extends KubeObject = UntypedObject>(kind: KindReference<T>, name: string, namespace?: string): T {
    const ofKind = this.filter((object) => object.kind === kind.kind && groupOf(object) === groupOf(kind));
    const [found, another] = ofKind.filter(
      ({ metadata }) => metadata.name === name && (namespace ?? metadata.namespace) === metadata.namespace,
    );
    const subject = displayName({ kind: kind.kind, namespace, name });
    if (another)
      throw new KubelatheError('program-failed', `more than one object matches ${subject}`, {
        hint: 'Give the namespace too.',
      });
    if (found?.apiVersion === kind.apiVersion) return found as unknown as T;
    throw new KubelatheError(
      'program-failed',
      found ? `${subject} is in ${found.apiVersion}, not ${kind.apiVersion}` : `there is no ${subject}`,
      {
        details: found
          ? []
          : Array.from(ofKind, ({ metadata }) => `there is ${displayName({ kind: kind.kind, ...metadata })}`),
      },
    );
  }
}

/** Each object keeps its position in its file, for errors to point at. */
export function objectsOf(declared: readonly Declared[]): SourceObjects {
  const objects = new SourceObjects();
  for (const { manifest, origin } of declared) objects.push(Object.assign(manifest, { [ORIGIN]: { origin } }));
  return objects;
}
