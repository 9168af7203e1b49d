import { LIMITS } from '../../base/limits.js';
import { CelError, CostExceeded, Unsupported } from '../../cel/errors.js';
import type { Budget } from '../../cel/evaluate.js';
import { evaluate, fieldsRead } from '../../cel/index.js';
import { NONE, type Value } from '../../cel/values.js';
import type { ValidationRule } from '../../generated/api/apiextensions/v1.js';
import { overlaps } from '../../objects/field-path.js';
import type { Schema } from '../../schema/model.js';
import type { FieldContext } from '../field-context.js';
import { toCel } from './cel-values.js';

/** Runs a schema's CEL rules as on a create: a rule that uses `oldSelf` runs only if it sets `optionalOldSelf`. */
export function checkRules(
  rules: readonly ValidationRule[],
  schema: Schema,
  value: unknown,
  at: FieldContext,
  budget: Budget,
): void {
  if (at.validation.unknowns.some((path) => overlaps(path, at.path))) return;
  const variables = { self: toCel(schema, value), oldSelf: NONE };
  const run = (source: string): Value => {
    const allowed = Math.min(budget.left, LIMITS.celRuleCost);
    const own = { left: allowed };
    try {
      return evaluate(source, variables, own);
    } finally {
      budget.left -= allowed - own.left;
    }
  };

  for (const rule of rules) {
    if (budget.left < 0) return;
    try {
      if (!rule.optionalOldSelf && rule.rule.includes('oldSelf') && fieldsRead(rule.rule, 'oldSelf').length > 0)
        continue;
      if (run(rule.rule) !== true) fieldOf(rule, at).error('cel', messageOf(rule, run));
    } catch (error) {
      if (error instanceof Unsupported)
        at.warn('unchecked', `a rule calls ${error.message}(), which cannot be evaluated offline`);
      else if (error instanceof CelError)
        at.error('cel', `${error.message}, in the rule: ${oneLine(rule.message || rule.rule)}`);
      else if (error instanceof CostExceeded) {
        at.error(
          'cel-cost',
          `a rule costs more than the CEL budget of the API server: ${oneLine(rule.message || rule.rule)}`,
        );
        budget.left = -1;
      } else throw error;
    }
  }
}

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}

function fieldOf({ fieldPath = '' }: ValidationRule, at: FieldContext): FieldContext {
  return [...fieldPath.matchAll(/\.([^.[]+)|\['(.*?)'\]/g)].reduce(
    (field, [, plain, quoted]) => field.in(plain ?? quoted ?? ''),
    at,
  );
}

function messageOf({ rule, message, messageExpression }: ValidationRule, run: (source: string) => Value): string {
  try {
    const computed = messageExpression && run(messageExpression);
    if (typeof computed === 'string' && computed.trim() !== '') return oneLine(computed);
  } catch (error) {
    if (!(error instanceof CelError || error instanceof Unsupported)) throw error;
  }
  return oneLine(message || `must satisfy ${rule}`);
}
