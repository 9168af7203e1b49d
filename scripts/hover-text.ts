import { readdirSync, readFileSync } from 'node:fs';
import { documented } from '../src/schema/documentation.js';
import { type Documented, fieldsOf, type Model } from '../src/schema/model.js';

const MODELS = new URL('../node_modules/@kubernetes/client-node/dist/gen/models/', import.meta.url);
const COMMENTED = /^ *\/\*\*\n *\* (.*)\n *\*\/\n *(?:export declare class|'([^']+)'\??:)/gm;
/** The client's generator renames fields that clash with its own words. */
const WIRE_NAME = /"name": "([^"]+)",\s*"baseName": "([^"]+)"/g;

/** Copies the descriptions of the official JavaScript client onto a model, which the catalog stores without any. */
export function addHoverText(model: Model): void {
  const files = new Set(readdirSync(MODELS));
  for (const [path, module] of Object.entries(model)) {
    const [last = '', previous = ''] = path.split('/').map(capitalize).toReversed();
    for (const [name, definition] of Object.entries(module)) {
      // A name that two groups share has its group in front.
      const file = [previous + last + name, last + name].find((candidate) => files.has(`${candidate}.d.ts`));
      if (!file) continue;
      const read = (extension: string): string => readFileSync(new URL(file + extension, MODELS), 'utf8');
      const wireNames = new Map([...read('.js').matchAll(WIRE_NAME)].map(([, own, wire]) => [own, wire]));
      for (const [, text = '', field] of read('.d.ts').matchAll(COMMENTED)) {
        const target = field ? fieldsOf(definition)[wireNames.get(field) ?? field] : definition;
        if (target) describe(target, text);
      }
    }
  }
}

/** The catalog says whether a thing is deprecated; the text only says why. */
function describe(target: Documented, escaped: string): void {
  const { description, deprecated } = documented(
    escaped.replace(/\\(["'\\])/g, '$1').replace(/(?<=[.:]) {2,}/g, '\n\n'),
  );
  target.description = description;
  if (target.deprecated === true && deprecated) target.deprecated = deprecated;
}

function capitalize(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
