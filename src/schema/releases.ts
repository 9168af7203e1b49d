/** The two views of the catalog that become TypeScript: exactly one release, and the newest release plus all removed types. */

import { minorOf } from '../formats/release.js';
import type { Catalog } from './catalog.js';
import { type Definition, definitionOf, type Model, type Module, referencesOf, splitId } from './model.js';

/** What one release serves. The Go source keeps kinds long after their removal; this leaves them out. */
export function exactRelease(catalog: Catalog, release: string): Model {
  const source = catalog.model(release);
  const idsOf = (test: (module: Module, name: string) => boolean): string[] =>
    Object.entries(source).flatMap(([path, module]) =>
      Object.keys(module).flatMap((name) => (test(module, name) ? `${path}.${name}` : [])),
    );
  const ofRetired = reachable(source, idsOf(isRetired));
  const others = idsOf((module, name) => !isRetired(module, name) && !isRetiredWhole(module));
  const kept = reachable(
    source,
    others.filter((id) => !ofRetired.has(id) || !id.startsWith('api/') || definitionOf(source, id)?.resource),
  );

  const model: Model = {};
  for (const id of kept) {
    const { module, name } = splitId(id);
    const definition = definitionOf(source, id);
    if (definition) (model[module] ??= {})[name] = withLifecycleNote(definition, release);
  }
  return model;
}

/** The newest release, plus the last form of every type that it has dropped, marked as deprecated. */
export function everyKind(catalog: Catalog): Model {
  const model: Model = {};
  const lastServed = new Map<string, string>();
  const newest = catalog.releases.at(-1) ?? '';
  for (const release of catalog.releases) {
    for (const [path, module] of Object.entries(catalog.model(release))) {
      for (const [name, definition] of Object.entries(module)) {
        const id = `${path}.${name}`;
        if (!isRetired(module, name)) lastServed.set(id, release);
        const last = lastServed.get(id);
        const noted = withLifecycleNote(definition, newest);
        const gone = `Removed in Kubernetes ${last ? `1.${minorOf(last) + 1}` : removalOf(module, name)}.`;
        (model[path] ??= {})[name] =
          last === newest ? noted : { ...noted, deprecated: `${gone}${successor(definition)}` };
      }
    }
  }
  return model;
}

/** Whether a name belongs to a kind that is not served, or to that kind's list. */
function isRetired(module: Module, name: string): boolean {
  return [name, name.replace(/List$/, '')].some((kind) => module[kind]?.resource?.served === false);
}

function removalOf(module: Module, name: string): string | undefined {
  return (module[name]?.lifecycle ?? module[name.replace(/List$/, '')]?.lifecycle)?.removed;
}

function isRetiredWhole(module: Module): boolean {
  const resources = Object.values(module).flatMap(({ resource }) => resource ?? []);
  return resources.length > 0 && resources.every(({ served }) => served === false);
}

function reachable(model: Model, roots: readonly string[]): Set<string> {
  const found = new Set(roots);
  for (const id of found)
    for (const next of referencesOf(definitionOf(model, id)?.schema ?? { type: 'any' })) found.add(next);
  return found;
}

function withLifecycleNote(definition: Definition, release: string): Definition {
  const { deprecated, removed } = definition.lifecycle ?? {};
  if (!deprecated || minorOf(deprecated) > minorOf(release)) return definition;
  return {
    ...definition,
    deprecated: `Since Kubernetes ${deprecated}${removed ? `, and due for removal in ${removed}` : ''}.${successor(definition)}`,
  };
}

function successor({ lifecycle }: Definition): string {
  return lifecycle?.replacement ? ` Use ${lifecycle.replacement.kind} in ${lifecycle.replacement.apiVersion}.` : '';
}
