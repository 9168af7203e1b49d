/** Most callbacks on a resource read only its name or labels. Such a one can run at once, so that a plan shows its result. */

import { isPending, isPlain, settle, type Settled } from './settled.js';

export interface KnownInputs {
  /** What the program gave. */
  given: unknown;
  path: readonly string[];
}

class UnknownInput extends Error {}

/** The cluster adds nothing to these that a program would want. */
const WHOLE = new Set<unknown>(['labels', 'matchLabels', 'nodeSelector']);

/** Whether the live object will have at a path just what the program gave there. */
export function isCertain({ given, path }: KnownInputs): boolean {
  if (path[0] === 'status' || isPending(given)) return false;
  return WHOLE.has(path.at(-1)) || (given !== undefined && given !== '' && given !== 0 && typeof given !== 'object');
}

/** The callback's result, or `undefined` if it reached for anything that is not certain. */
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
    // Whatever went wrong will go wrong again with the real value, unless it was the guess.
    return undefined;
  }
}
