/** Puts migrated objects into the text of the file that they came from. */

import { KubelatheError } from '../../base/errors.js';
import { canonicalJson } from '../../base/json.js';
import { isFields, type Manifest } from '../../objects/object.js';
import { listItems } from '../../program/collection.js';
import { readDocuments } from '../../yaml/documents.js';
import { rewrite } from './rewrite.js';

/** `successors` are by the canonical JSON of each old object. The result is `undefined` if the text has none of those. */
export function migrateText(text: string, file: string, successors: ReadonlyMap<string, Manifest>): string | undefined {
  const migrated = (value: unknown): unknown => {
    const items = isFields(value) ? listItems(value) : undefined;
    if (!items || !isFields(value)) return successors.get(canonicalJson(value)) ?? value;
    const all = items.map(migrated);
    return all.every((item, index) => item === items[index])
      ? value
      : { ...value, apiVersion: 'v1', kind: 'List', items: all };
  };
  if (!/\bapiVersion\b/.test(text)) return undefined;
  let [edited, offset] = ['', 0];
  const whole = text.endsWith('\n') ? text : `${text}\n`;
  for (const document of readDocuments(whole, file)) {
    const [wanted, start] = [migrated(document.value), whole.indexOf(document.source, offset)];
    if (wanted === document.value) continue;
    if (start < 0)
      throw new KubelatheError('unreadable-input', 'this document cannot be edited in place', {
        location: { file, line: document.line },
        hint: 'Run the command without --write.',
      });
    edited += whole.slice(offset, start) + rewrite(document, wanted);
    offset = start + document.source.length;
  }
  return offset > 0 ? edited + whole.slice(offset) : undefined;
}
