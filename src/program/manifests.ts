import { readDocuments } from '../objects/documents.js';
import { KubelatheError, type SourceLocation } from '../objects/errors.js';
import { isFields } from '../objects/object.js';
import { declare, type Declared, listItems } from './collection.js';

/**
 * The objects of a YAML or JSON text, with lists opened. With `onSkip`, a text in which nothing resembles an object is
 * skipped, where otherwise it is an error.
 */
export function readManifests(text: string, file: string, onSkip?: () => void): Declared[] {
  let documents;
  try {
    documents = readDocuments(text, file);
  } catch (error) {
    // Such as a tsconfig.json with comments. A broken manifest must stay an error, or its objects would be pruned.
    if (!onSkip || /apiVersion|\bkind\b|\bmetadata\b/.test(text) || !(error instanceof KubelatheError)) throw error;
    onSkip();
    return [];
  }
  if (onSkip && documents.length > 0 && !documents.some(({ value }) => resemblesObject(value))) {
    onSkip();
    return [];
  }
  return documents.flatMap(({ value, line }) => open(value, () => ({ file, line })));
}

function resemblesObject(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(resemblesObject);
  return isFields(value) && ('apiVersion' in value || ('kind' in value && 'metadata' in value));
}

function open(value: unknown, origin: () => SourceLocation): Declared[] {
  const items = isFields(value) ? listItems(value) : undefined;
  return items ? items.flatMap((item) => open(item, origin)) : [declare(value, origin)];
}
