/** Puts values in place of references, and keeps track of which are secret and which are not known yet. */

import { dirname, isAbsolute } from 'node:path';
import { isKubelatheError, KubelatheError, type SourceLocation } from '../objects/errors.js';
import { type FieldPath, formatPath, valueAt } from '../objects/field-path.js';
import { displayName } from '../objects/identity.js';
import { type Fields, isFields, setField } from '../objects/object.js';
import { type Expression, expressionOf, type Target, UNKNOWN } from '../objects/reference.js';
import type { Host } from './host.js';
import type { SecretReader } from './secret-reader.js';

export interface Unknown {
  reason: string;
  /** The object, and its field, that will give the value. Absent if nothing in a run can. */
  awaits?: { target: Target; path: FieldPath };
}

/** `volatile` marks a value that depends on an object of the same run. */
export type Answer = { value: unknown; secret?: boolean; volatile?: boolean } | Unknown;

/** Where values come from: a cluster, or stand-ins. */
export interface Sources {
  live(target: Target, path: FieldPath): Promise<Answer>;
  output(expression: Extract<Expression, { type: 'output' }>): Promise<Answer>;
  /** `require` fails on a missing secret, `try` makes it unknown, and `skip` reads none. */
  secrets: 'require' | 'try' | 'skip' | { standIn: string };
  reader: SecretReader;
  /** Hears each secret value, so that it can be kept out of messages. */
  onSecret?(value: string): void;
}

export interface Resolved<T> {
  /** With `UNKNOWN` at each unknown path. */
  value: T;
  unknowns: (Unknown & { path: FieldPath })[];
  secretPaths: FieldPath[];
  volatilePaths: FieldPath[];
}

export function describeReference(target: Target, path: FieldPath): string {
  return path.length > 0 ? `${formatPath(path)} of ${displayName(target)}` : displayName(target);
}

/** What can be said with no cluster at hand. */
export const NO_CLUSTER: Pick<Sources, 'live' | 'output'> = {
  live: (target, path) => Promise.resolve({ reason: `only the cluster knows ${describeReference(target, path)}` }),
  output: ({ stack, name }) =>
    Promise.resolve({ reason: `only the cluster knows the output ${name} of the stack ${stack}` }),
};

/** Resolves the references in one thing of a program. `origin` is where errors point. */
export class Resolver {
  readonly #sources: Sources;
  readonly #host: Host;
  readonly #origin: () => SourceLocation;

  constructor(sources: Sources, host: Host, origin: () => SourceLocation) {
    this.#sources = sources;
    this.#host = host;
    this.#origin = origin;
  }

  async resolve<T>(root: T): Promise<Resolved<T>> {
    const found: Omit<Resolved<T>, 'value'> = { unknowns: [], secretPaths: [], volatilePaths: [] };
    const visit = async (value: unknown, path: FieldPath): Promise<unknown> => {
      const expression = expressionOf(value);
      if (expression) {
        const answer = await this.answer(expression);
        if ('reason' in answer) {
          found.unknowns.push({ ...answer, path });
          (answer.awaits ? found.volatilePaths : found.secretPaths).push(path);
          return UNKNOWN;
        }
        if (answer.secret) found.secretPaths.push(path);
        if (answer.volatile) found.volatilePaths.push(path);
        return visit(answer.value, path);
      }
      if (Array.isArray(value)) return Promise.all(value.map((item, index) => visit(item, [...path, index])));
      if (!isFields(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
      const fields: Fields = {};
      for (const [name, item] of Object.entries(value))
        if (item !== undefined) setField(fields, name, await visit(item, [...path, name]));
      return fields;
    };
    return { value: (await visit(root, [])) as T, ...found };
  }

  /** The value of one reference. What a `derive` returns may hold further references. */
  async answer(expression: Expression, path: FieldPath = []): Promise<Answer> {
    if (expression.type === 'field')
      return this.answer(expression.of, [
        /^\d+$/.test(expression.name) ? Number(expression.name) : expression.name,
        ...path,
      ]);
    const answer = await this.#base(expression, path).catch((error: unknown) => {
      if (!isKubelatheError(error) || error.location || !['missing-secret', 'unresolved'].includes(error.code))
        throw error;
      const location = expression.type === 'secret' ? this.#host.originOf(expression)() : this.#origin();
      throw new KubelatheError(error.code, error.message, { location, hint: error.hint });
    });
    if ('reason' in answer) return answer;
    if (answer.secret) for (const text of stringsIn(answer.value)) this.#sources.onSecret?.(text);
    if (expression.type === 'live' || path.length === 0) return answer;
    const inner = await this.resolve(answer.value);
    const value = partOf(inner.value, path);
    if (value === undefined && !inner.unknowns[0])
      throw new KubelatheError('unresolved', `a reference has no value at ${formatPath(path)}`, {
        location: this.#origin(),
      });
    return (
      inner.unknowns[0] ?? {
        value,
        secret: answer.secret || inner.secretPaths.length > 0,
        volatile: answer.volatile || inner.volatilePaths.length > 0,
      }
    );
  }

  async #base(expression: Exclude<Expression, { type: 'field' }>, path: FieldPath): Promise<Answer> {
    if (expression.type === 'live') return this.#sources.live(expression.target, path);
    if (expression.type === 'output') return this.#sources.output(expression);
    if (expression.type === 'secret') return this.#secret(expression);
    const { value: inputs, unknowns, secretPaths, volatilePaths } = await this.resolve(expression.inputs);
    // An input that no run can supply decides: waiting for the others would not help.
    const unknown = unknowns.find(({ awaits }) => !awaits) ?? unknowns[0];
    if (unknown) return { reason: unknown.reason, awaits: unknown.awaits };
    const value = await this.#host
      .run(() => Promise.resolve(expression.compute(...(inputs as never[]))))
      .catch((error: unknown) => {
        if (secretPaths.length === 0) throw error;
        throw new KubelatheError(
          'program-failed',
          'a derive() of a secret threw an error, whose message may hold that secret',
          { location: (isKubelatheError(error) ? error.location : undefined) ?? this.#origin() },
        );
      });
    return { value, secret: secretPaths.length > 0, volatile: volatilePaths.length > 0 };
  }

  async #secret(expression: Extract<Expression, { type: 'secret' }>): Promise<Answer> {
    const { secrets } = this.#sources;
    if (secrets === 'skip') return { reason: 'secrets are not read' };
    if (typeof secrets === 'object') return { value: secrets.standIn, secret: true };
    const { file } = this.#host.originOf(expression)();
    try {
      return {
        value: await this.#sources.reader.read(expression, isAbsolute(file) ? dirname(file) : '.'),
        secret: true,
      };
    } catch (error) {
      if (secrets === 'require' || !isKubelatheError(error)) throw error;
      return { reason: error.message };
    }
  }
}

/** A reference cannot tell an index from a key that is made of digits, and `length` is a part of a list too. */
export function partOf(value: unknown, path: FieldPath): unknown {
  return path.reduce((current: unknown, step) => {
    if (Array.isArray(current)) return step === 'length' ? current.length : valueAt(current, [step]);
    return valueAt(current, [typeof step === 'number' ? String(step) : step]);
  }, value);
}

/** The strings in a value. Those of an object are left to the references that put secrets there. */
function stringsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  if (isFields(value) && 'apiVersion' in value && 'kind' in value) return [];
  return Array.isArray(value) || isFields(value) ? Object.values(value).flatMap(stringsIn) : [];
}
