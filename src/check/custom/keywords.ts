/** The keywords of OpenAPI that restrict a value. Below allOf, anyOf, oneOf and not, a schema has only these. */

import { canonicalJson } from '../../base/json.js';
import { count } from '../../base/text.js';
import { compilePattern } from '../../cel/pattern.js';
import type { JSONSchemaProps } from '../../generated/api/apiextensions/v1.js';
import { isFields } from '../../objects/object.js';
import { UNKNOWN } from '../../objects/reference.js';
import type { Literal } from '../../schema/model.js';
import { FieldContext } from '../field-context.js';
import { notOneOf } from '../rules/vocabulary.js';
import { hasFormat } from './formats.js';

export type Keywords = JSONSchemaProps;

export function checkKeywords(keywords: Keywords, value: unknown, at: FieldContext): void {
  if (value === UNKNOWN) return;
  const { enum: allowed, format, pattern, allOf, anyOf, oneOf, not, required, properties, items } = keywords;
  if (
    allowed?.length &&
    !allowed.some(
      (option) => option === value || (typeof option === 'object' && canonicalJson(option) === canonicalJson(value)),
    )
  ) {
    at.error(
      'enum',
      notOneOf(
        value,
        allowed.map((option) => (typeof option === 'object' ? canonicalJson(option) : (option as Literal))),
      ),
    );
  }
  if (typeof value === 'string') {
    if ((keywords.minLength ?? keywords.maxLength) !== undefined)
      size(Array.from(value).length, keywords.minLength, keywords.maxLength, 'character', at);
    if (pattern && compilePattern(pattern)?.test(value) === false) at.error('pattern', `must match ${pattern}`);
    if (format && !hasFormat(value, format, at.validation.release))
      at.error('format', `must have the format ${format}`);
  } else if (typeof value === 'number' || typeof value === 'bigint') bounds(keywords, Number(value), at);
  else if (Array.isArray(value)) {
    size(value.length, keywords.minItems, keywords.maxItems, 'item', at);
    if (isFields(items)) value.forEach((item, index) => checkKeywords(items, item, at.in(index)));
  } else if (isFields(value)) {
    size(Object.keys(value).length, keywords.minProperties, keywords.maxProperties, 'field', at);
    for (const name of required ?? []) if (!Object.hasOwn(value, name)) at.in(name).error('required', 'is required');
    for (const name in properties)
      if (Object.hasOwn(value, name)) checkKeywords(properties[name] ?? {}, value[name], at.in(name));
  }

  if (value === null) return;
  for (const part of allOf ?? []) checkKeywords(part, value, at);
  if (anyOf?.length && !anyOf.some((option) => satisfies(option, value, at)))
    at.error('alternatives', `must fit at least one alternative${summary(anyOf)}`);
  if (at.validation.unknowns.length > 0) return;
  if (oneOf?.length && oneOf.filter((option) => satisfies(option, value, at)).length !== 1)
    at.error('alternatives', `must fit exactly one alternative${summary(oneOf)}`);
  if (not && satisfies(not, value, at))
    at.error('alternatives', `has a form that the schema rules out${summary([not])}`);
}

function satisfies(keywords: Keywords, value: unknown, at: FieldContext): boolean {
  const trial = new FieldContext({ ...at.validation, problems: [] });
  checkKeywords(keywords, value, trial);
  const { type } = keywords;
  return (
    trial.validation.problems.length === 0 &&
    (type !== 'string' || typeof value === 'string') &&
    (type !== 'integer' || typeof value !== 'string')
  );
}

function summary(options: readonly Keywords[]): string {
  const names = options.map(({ required = [], format }) => required.join(' and ') || format);
  return names.every(Boolean) ? `: ${names.join(', or ')}` : '';
}

function size(
  found: number,
  least: number | undefined,
  most: number | undefined,
  unit: string,
  at: FieldContext,
): void {
  if (least !== undefined && found < least) at.error('too-short', `must have at least ${count(least, unit)}`);
  if (most !== undefined && found > most) at.error('too-long', `must have at most ${count(most, unit)}`);
}

function bounds(keywords: Keywords, value: number, at: FieldContext): void {
  const { exclusiveMinimum, exclusiveMaximum } = keywords;
  // If the value is an integer, the API server truncates each of these bounds to an integer.
  const [minimum, maximum, multipleOf] = [keywords.minimum, keywords.maximum, keywords.multipleOf].map((bound) =>
    bound && Number.isSafeInteger(value) ? Math.trunc(bound) : bound,
  );
  if (minimum !== undefined && (exclusiveMinimum ? value <= minimum : value < minimum))
    at.error('range', `must be ${exclusiveMinimum ? 'more than' : 'at least'} ${minimum}`);
  if (maximum !== undefined && (exclusiveMaximum ? value >= maximum : value > maximum))
    at.error('range', `must be ${exclusiveMaximum ? 'less than' : 'at most'} ${maximum}`);
  if (keywords.multipleOf && !multipleOf)
    at.error('range', `cannot be a whole number, as the server fails to divide one by ${keywords.multipleOf}`);
  if (multipleOf && Math.abs(value / multipleOf - Math.round(value / multipleOf)) > 1e-9)
    at.error('range', `must be a multiple of ${multipleOf}`);
}
