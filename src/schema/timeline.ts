import { canonicalJson } from '../base/json.js';
import { minorOf } from '../formats/release.js';
import { type Definition, type Documented, type Field, type Module, sortedEntries } from './model.js';

/**
 * One module across all releases. A key is `Type` or `Type.field`. Its value maps each release in which the fact
 * changed to what it became, `null` meaning gone, so a release costs only its changes.
 */
export type Timeline = Record<string, Record<string, Definition | Field | null>>;

/** A module as it is in one release; empty if the release does not have it. */
export function moduleAt(timeline: Timeline, release: string): Module {
  const module: Module = {};
  const minor = minorOf(release);
  for (const key in timeline) {
    const changes = timeline[key] ?? {};
    let fact: Definition | Field | null | undefined;
    for (const since in changes) if (minorOf(since) <= minor) fact = changes[since];
    if (!fact) continue;
    const dot = key.indexOf('.');
    if (dot < 0) {
      module[key] = { ...fact, schema: { ...fact.schema } };
      continue;
    }
    const owner = module[key.slice(0, dot)]?.schema;
    if (owner?.type === 'object') (owner.fields ??= {})[key.slice(dot + 1)] = fact;
  }
  return module;
}

/** The timeline of a module's forms, given oldest first. Prose is left out. */
export function toTimeline(forms: readonly (readonly [release: string, module: Module])[]): Timeline {
  const timeline: Timeline = {};
  let previous = new Map<string, Definition | Field>();
  for (const [release, module] of forms) {
    const facts = factsOf(module);
    for (const key of new Set([...previous.keys(), ...facts.keys()])) {
      const fact = facts.get(key) ?? null;
      if (canonicalJson(fact) !== canonicalJson(previous.get(key))) (timeline[key] ??= {})[release] = fact;
    }
    previous = facts;
  }
  // A type sorts before its fields, which `moduleAt` relies on.
  return Object.fromEntries(sortedEntries(timeline));
}

function factsOf(module: Module): Map<string, Definition | Field> {
  const facts = new Map<string, Definition | Field>();
  for (const [name, definition] of Object.entries(module)) {
    const { schema } = definition;
    facts.set(
      name,
      withoutProse({ ...definition, schema: schema.type === 'object' ? { ...schema, fields: undefined } : schema }),
    );
    if (schema.type !== 'object') continue;
    for (const [fieldName, field] of Object.entries(schema.fields ?? {}))
      facts.set(`${name}.${fieldName}`, withoutProse(field));
  }
  return facts;
}

function withoutProse<T extends Documented>(fact: T): T {
  return { ...fact, description: undefined, deprecated: fact.deprecated === undefined ? undefined : true };
}
