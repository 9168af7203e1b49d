/** The validation keywords that no type expresses. Whatever reads a model may rely on their forms. */

import { KubelatheError } from '../base/errors.js';
import { type Fields, isFields } from '../objects/object.js';

type Form = [description: string, fits: (value: unknown) => boolean];

const isText = (value: unknown): boolean => typeof value === 'string';
const isNumber = (value: unknown): boolean => typeof value === 'number' || typeof value === 'bigint';
const listOf =
  (fits: Form[1]): Form[1] =>
  (value) =>
    Array.isArray(value) && value.every(fits);
const each = (names: string, ...form: Form): [string, Form][] => names.split(' ').map((name) => [name, form]);

const FORMS = new Map<string, Form>([
  ...each(
    'minimum maximum multipleOf minLength maxLength minItems maxItems minProperties maxProperties',
    'a number',
    isNumber,
  ),
  ...each(
    'exclusiveMinimum exclusiveMaximum uniqueItems',
    'true or false',
    (value) => typeof value === 'boolean' || isNumber(value),
  ),
  ...each('pattern format rule message messageExpression fieldPath', 'a string', isText),
  ...each('required', 'a list of names', listOf(isText)),
  ...each('enum oneOf anyOf allOf', 'a list', Array.isArray),
  ...each('properties', 'a mapping', isFields),
  ...each(
    'x-kubernetes-validations',
    'a list of rules',
    listOf((rule) => isFields(rule) && isText(rule.rule)),
  ),
]);

export function invalidSchema(path: readonly string[], problem: string): never {
  throw new KubelatheError('invalid-schema', `the schema of ${path.join('.')} ${problem}`);
}

/** A copy without nulls, which mean nothing. It throws if a keyword has the wrong form, at any depth. */
export function readKeywords(source: unknown, path: readonly string[]): Fields {
  if (typeof source === 'boolean') return source ? {} : { not: {} };
  if (!isFields(source)) return invalidSchema(path, 'has a part that is not a schema');
  const inner = (value: unknown): Fields => readKeywords(value, path);
  const read = ([name, value]: [string, unknown]): [string, unknown] => {
    const [description, fits] = FORMS.get(name) ?? [];
    if (fits && !fits(value)) invalidSchema(path, `has ${name} that is not ${description}`);
    if (name === 'not' || (name === 'items' && !Array.isArray(value))) return [name, inner(value)];
    if (name === 'properties')
      return [
        name,
        Object.fromEntries(Object.entries(value as Fields).map(([field, schema]) => [field, inner(schema)])),
      ];
    return [
      name,
      /^(?:(?:one|any|all)Of|x-kubernetes-validations)$/.test(name) && Array.isArray(value) ? value.map(inner) : value,
    ];
  };
  return Object.fromEntries(
    Object.entries(source)
      .filter(([, value]) => value !== null && value !== undefined)
      .map(read),
  );
}
