import { KubelatheError } from '../objects/errors.js';
import { LIMITS } from '../objects/limits.js';
import { fieldAt, isFields } from '../objects/object.js';
import { declare, type Declared, listItems } from './collection.js';
import type { RunningProgram } from './evaluate.js';
import { hasToJson, toPlainData } from './plain-data.js';
import { isStack, type ProgramContext } from './stack.js';

/** The objects in a program's default export, or in the `objects` of its stack. */
export function exportedObjects(
  program: RunningProgram,
  exported: unknown,
  context: ProgramContext,
): Promise<Declared[]> {
  const found: Declared[] = [];

  async function visit(pending: unknown, depth: number): Promise<void> {
    const value = await pending;
    if (value === false || value === null || value === undefined) return;
    if (depth > LIMITS.depth)
      throw new KubelatheError(
        'limit-exceeded',
        `the default export contains itself, or is nested more than ${LIMITS.depth} deep`,
      );
    if (isStack(value))
      throw new KubelatheError('invalid-object', 'stack() must be the default export itself, and not a part of it');
    if (hasToJson(value)) return visit(value.toJSON(), depth + 1);
    const items = isFields(value) ? listItems(value) : value;
    if (Array.isArray(items)) {
      // A promise that rejects while an earlier one is awaited must not count as unhandled.
      for (const item of await Promise.all(items)) await visit(item, depth + 1);
    } else if (isFields(value)) {
      const origin = program.originOf(value);
      const subject = [value.kind, fieldAt(value, 'metadata', 'name')]
        .filter((part) => typeof part === 'string')
        .join(' ');
      found.push(declare(toPlainData(value, subject || 'an object', origin), origin));
    } else found.push(declare(value, () => ({ file: program.file })));
  }

  return program.run(async () => {
    await visit(
      typeof exported === 'function' ? (exported as (context: ProgramContext) => unknown)(context) : exported,
      0,
    );
    return found;
  });
}
