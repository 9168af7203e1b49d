/** How one stack names another: in `needs`, or by reading one of its outputs. */

import { isFields } from '../objects/object.js';
import { type Expression, expressionOf, type OutputExpression } from '../objects/reference.js';
import type { StackAddress, StackEnvironment } from './authoring/stack.js';

export type StackReference = Pick<OutputExpression, 'stack' | 'namespace' | 'definition'>;

/** The usual reason why a stack is `undefined`. */
export const IMPORT_CYCLE = 'If two files import each other, the stack of one is still undefined when the other runs.';

export function referenceToStack(definition: StackAddress): StackReference {
  return { stack: definition.name, namespace: undefined, definition };
}

/** Where a stack is in an environment, as far as the reference itself says. */
export function addressOf(
  { namespace, definition }: StackReference,
  env: string | undefined,
): Partial<Pick<StackEnvironment, 'namespace' | 'cluster'>> {
  const stack = definition as StackAddress | undefined;
  const environment = env === undefined ? undefined : stack?.environments?.[env];
  return { namespace: namespace ?? environment?.namespace ?? stack?.namespace, cluster: environment?.cluster };
}

/** The stacks whose outputs some plain data and expressions read. What a `derive` will return cannot be seen yet. */
export function stacksReadBy(data: unknown, expressions: readonly Expression[]): StackReference[] {
  const seen = new Set<unknown>([data]);
  const found = new Set(expressions);
  const references: StackReference[] = [];
  const scan = (value: unknown): void => {
    const expression = expressionOf(value);
    if (expression) found.add(expression);
    else if (Array.isArray(value) || isFields(value))
      for (const item of Object.values(value))
        if (typeof item !== 'string' && !seen.has(item) && seen.add(item)) scan(item);
  };
  scan(data);
  for (const expression of found) {
    if (expression.type === 'output') references.push(expression);
    else if (expression.type === 'field') found.add(expression.of);
    else if (expression.type === 'derive') scan(expression.inputs);
  }
  return references;
}
