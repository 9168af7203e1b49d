/** Most `apply` callbacks read only a resource's name or labels. Those can run at once, so that a plan shows their result. */

import { isPending, isPlain, settle, type Settled } from './settled.js';

export interface KnownInputs {
  /** The value that the program set at `path`. */
  given: unknown;
  path: readonly string[];
}

class UnknownInput extends Error {}

/** Maps that count as known in full, since the cluster adds no key that a program would read. */
const WHOLE = new Set<unknown>(['labels', 'matchLabels', 'nodeSelector']);

/** Whether the live object will have exactly the value that the program set at a path. */
export function isCertain({ given, path }: KnownInputs): boolean {
  if (path[0] === 'status' || isPending(given)) return false;
  return WHOLE.has(path.at(-1)) || (given !== undefined && given !== '' && given !== 0 && typeof given !== 'object');
}

/** Runs a callback early. Returns `undefined` if the callback read a field whose live value is not certain. */
export async function speculate(
  inputs: KnownInputs,
  callback: (value: unknown) => unknown,
): Promise<Settled | undefined> {
  let isAbandoned = false;
  const abandon = (): never => {
    isAbandoned = true;
    throw new UnknownInput();
  };
  const view = ({ given, path }: KnownInputs): unknown => {
    if (isCertain({ given, path })) return given;
    if (!isPlain(given) && !Array.isArray(given)) return abandon();
    return new Proxy(Array.isArray(given) ? [] : {}, {
      get: (_, name) =>
        name === 'then' || typeof name === 'symbol'
          ? undefined
          : view({
              given: Object.hasOwn(given, name) ? (given as Record<string, unknown>)[name] : undefined,
              path: [...path, name],
            }),
      has: abandon,
      ownKeys: abandon,
      getOwnPropertyDescriptor: abandon,
    });
  };
  try {
    const result = await settle(callback(view(inputs)));
    return isAbandoned ? undefined : result;
  } catch {
    // A real error will be thrown again when the callback runs with the live value.
    return undefined;
  }
}
