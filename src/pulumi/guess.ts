/** Most callbacks on a resource read only its name or labels. Such a one can run at once, so that a plan shows its result. */

import { isPending, isPlain, settle, type Settled } from './settled.js';

export interface Foresight {
  /** What the program gave. */
  given: unknown;
  path: readonly string[];
}

class Unforeseen extends Error {}

/** The cluster adds nothing to these that a program would want. */
const WHOLE = new Set<unknown>(['labels', 'matchLabels', 'nodeSelector']);

/** Whether the live object will have at a path just what the program gave there. */
export function isCertain({ given, path }: Foresight): boolean {
  if (path[0] === 'status' || isPending(given)) return false;
  return WHOLE.has(path.at(-1)) || (given !== undefined && given !== '' && given !== 0 && typeof given !== 'object');
}

/** The callback's result, or `undefined` if it reached for anything that is not certain. */
export async function guess(foresight: Foresight, callback: (value: unknown) => unknown): Promise<Settled | undefined> {
  let isSpoilt = false;
  const spoil = (): never => {
    isSpoilt = true;
    throw new Unforeseen();
  };
  const view = ({ given, path }: Foresight): unknown => {
    if (isCertain({ given, path })) return given;
    if (!isPlain(given) && !Array.isArray(given)) return spoil();
    return new Proxy(Array.isArray(given) ? [] : {}, {
      get: (_, name) =>
        name === 'then' || typeof name === 'symbol'
          ? undefined
          : view({
              given: Object.hasOwn(given, name) ? (given as Record<string, unknown>)[name] : undefined,
              path: [...path, name],
            }),
      has: spoil,
      ownKeys: spoil,
      getOwnPropertyDescriptor: spoil,
    });
  };
  try {
    const result = await settle(callback(view(foresight)));
    return isSpoilt ? undefined : result;
  } catch {
    // Whatever went wrong will go wrong again with the real value, unless it was the guess.
    return undefined;
  }
}
