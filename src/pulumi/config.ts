import { KubelatheError } from '../base/errors.js';
import { secret } from './combinators.js';
import { evaluation, noteSecret } from './context.js';
import type { Output } from './output.js';

interface Limits {
  allowedValues?: readonly string[];
  pattern?: string | RegExp;
  minLength?: number;
  maxLength?: number;
  min?: number;
  max?: number;
}

function hidden<T>(value: T | undefined): Output<T> | undefined {
  return value === undefined ? undefined : (secret(value) as Output<T>);
}

/** The values of Pulumi.yaml and Pulumi.<stack>.yaml, overridden by `--config` and `--set`. */
export class Config {
  readonly name: string;

  constructor(name = evaluation().project) {
    this.name = name.replace(/:config$/, '');
  }

  get<K extends string = string>(
    key: string,
    { allowedValues, pattern, minLength = 0, maxLength = Infinity }: Limits = {},
  ): K | undefined {
    const { text, secret: isSecret } = evaluation().config.get(`${this.name}:${key}`)?.() ?? {};
    if (text === undefined) return undefined;
    if (isSecret) noteSecret(text);
    const fits =
      (allowedValues?.includes(text) ?? true) &&
      text.length >= minLength &&
      text.length <= maxLength &&
      new RegExp(pattern ?? '').test(text);
    return fits ? (text as K) : this.#fail(key, 'is not one that the program allows');
  }

  getBoolean(key: string): boolean | undefined {
    const text = this.get(key);
    return text === undefined
      ? text
      : text === 'true' || (text !== 'false' && this.#fail(key, 'is neither true nor false'));
  }

  getNumber(key: string, { min = -Infinity, max = Infinity }: Limits = {}): number | undefined {
    const text = this.get(key);
    const number = Number.parseFloat(text ?? '');
    return text === undefined
      ? text
      : number >= min && number <= max
        ? number
        : this.#fail(key, 'is not a number that the program allows');
  }

  // oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- programs name the type
  getObject<T>(key: string): T | undefined {
    const text = this.get(key);
    try {
      return text === undefined ? text : (JSON.parse(text) as T);
    } catch {
      return this.#fail(key, 'is not JSON');
    }
  }

  getSecret<K extends string = string>(key: string, limits?: Limits): Output<K> | undefined {
    return hidden(this.get<K>(key, limits));
  }

  getSecretBoolean(key: string): Output<boolean> | undefined {
    return hidden(this.getBoolean(key));
  }

  getSecretNumber(key: string, limits?: Limits): Output<number> | undefined {
    return hidden(this.getNumber(key, limits));
  }

  getSecretObject<T>(key: string): Output<T> | undefined {
    return hidden(this.getObject<T>(key));
  }

  require<K extends string = string>(key: string, limits?: Limits): K {
    return this.get<K>(key, limits) ?? this.#missing(key);
  }

  requireBoolean(key: string): boolean {
    return this.getBoolean(key) ?? this.#missing(key);
  }

  requireNumber(key: string, limits?: Limits): number {
    return this.getNumber(key, limits) ?? this.#missing(key);
  }

  // oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- programs name the type
  requireObject<T>(key: string): T {
    return this.getObject<T>(key) ?? this.#missing(key);
  }

  requireSecret<K extends string = string>(key: string, limits?: Limits): Output<K> {
    return this.getSecret<K>(key, limits) ?? this.#missing(key);
  }

  requireSecretBoolean(key: string): Output<boolean> {
    return this.getSecretBoolean(key) ?? this.#missing(key);
  }

  requireSecretNumber(key: string, limits?: Limits): Output<number> {
    return this.getSecretNumber(key, limits) ?? this.#missing(key);
  }

  requireSecretObject<T>(key: string): Output<T> {
    return this.getSecretObject<T>(key) ?? this.#missing(key);
  }

  #missing(key: string): never {
    throw new KubelatheError('program-failed', `the config value ${this.name}:${key} is missing`, {
      hint: `Put it in Pulumi.${evaluation().stack}.yaml, or pass --set ${key}=VALUE.`,
    });
  }

  #fail(key: string, problem: string): never {
    throw new KubelatheError('program-failed', `the config value ${this.name}:${key} ${problem}`);
  }
}
