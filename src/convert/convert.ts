/** Converts manifests to a TypeScript program. */

import { dirname, extname, posix, relative, sep } from 'node:path';
import { groupBy } from '../base/collections.js';
import { KubelatheError } from '../base/errors.js';
import { formatLocation } from '../base/location.js';
import { crdsAmong } from '../check/findings.js';
import { findBuiltIn } from '../check/kinds.js';
import { Shapes } from '../check/shapes.js';
import { emitModel, type GeneratedFile, relativeImport } from '../codegen/emit.js';
import { hoistRecords } from '../codegen/hoist.js';
import { literal, typeName } from '../codegen/syntax.js';
import { displayName, groupOf, identityOf, keyOfObject } from '../objects/identity.js';
import type { Fields } from '../objects/object.js';
import type { Declared } from '../program/collection.js';
import { Catalog, modulePath } from '../schema/catalog.js';
import { readCrds } from '../schema/crd.js';
import { everyKind } from '../schema/releases.js';
import { cleanExported, isExported, madeByCluster } from './clean.js';
import { exportDefault, type Item, Names, writeModule } from './module.js';

export interface ConvertOptions {
  /** The release that decides which APIs are called removed. */
  kube: string;
  crds: readonly Fields[];
  /** Write one module, and so no types for custom resources. */
  single: boolean;
  onWarning: (message: string) => void;
}

const TYPES = 'types';

/** The first file is `index.ts`. */
export function convert(
  objects: readonly Declared[],
  { kube, crds, single, onWarning }: ConvertOptions,
): GeneratedFile[] {
  const catalog = new Catalog();
  catalog.label(kube);
  const shapes = new Shapes(catalog, kube);
  const used = new Set(objects.map(({ manifest }) => `${groupOf(manifest)}/${manifest.kind}`));
  const sources = [...crdsAmong([...crds, ...objects.map(({ manifest }) => manifest)])].filter(
    ([kind]) => used.has(kind) && !single,
  );
  const custom = readCrds(sources.map(([file, crd]) => ({ crd, location: { file } })));
  const model = { ...everyKind(catalog), ...custom };
  const seen = new Set<string>();
  const untyped = new Set<string>();

  function itemOf({ manifest: original, origin, comments }: Declared, path: string): Item[] {
    const { apiVersion, kind } = original;
    const warn = (message: string): void =>
      onWarning(`${formatLocation(origin())}: ${displayName(identityOf(original))} ${message}`);
    const reason = isExported(original) ? madeByCluster(original) : undefined;
    if (reason) {
      warn(`is left out, since ${reason}`);
      return [];
    }
    if (seen.size === seen.add(keyOfObject(original)).size)
      warn('is in the input twice; unless the two are the same, remove one');
    if (
      kind === 'Secret' &&
      Object.keys({ ...(original.data as object), ...(original.stringData as object) }).length > 0
    ) {
      warn('has values that are now in source code; take them from secret.env() or secret.file() before you commit');
    }
    const module = apiVersion in custom ? apiVersion : modulePath(apiVersion);
    const definition = model[module]?.[kind]?.apiVersion === apiVersion ? model[module][kind] : undefined;
    const type = definition && {
      name: typeName(kind),
      schema: definition.schema,
      module: module in custom ? relativeImport(path, `${TYPES}/${module}`) : `kubelathe/${module}`,
    };
    const problem = module in custom ? undefined : findBuiltIn(shapes, apiVersion, kind)?.problem?.message;
    if (!type && !problem && !untyped.has(`${apiVersion}/${kind}`)) {
      untyped.add(`${apiVersion}/${kind}`);
      warn(`has no type, like any other ${kind}; to get types, give ${single ? '--out and ' : ''}its CRD with --crd`);
    }
    if (problem) warn(`needs attention: ${problem}`);
    const commentsAt: Item['commentsAt'] = (at) => [
      ...(comments?.(at) ?? []),
      ...(problem && at.length === 0 ? [`${problem}.`] : []),
    ];
    return [{ manifest: isExported(original) ? cleanExported(original) : original, type, warn, commentsAt }];
  }

  const byFile = groupBy(objects, ({ origin }) => (single ? '' : origin().file));
  const paths = modulePaths([...byFile.keys()]);
  const modules = [...byFile.values()]
    .map((declared, index) => ({
      path: paths[index] ?? '',
      items: declared.flatMap((each) => itemOf(each, paths[index] ?? '')),
    }))
    .filter(({ items }) => items.length > 0);
  if (modules.length === 0) throw new KubelatheError('empty-program', 'there is no object to convert');
  const files = modules.map(({ path, items }) => ({ path: `${path}.ts`, contents: writeModule(items, model) }));
  const types = emitModel(hoistRecords(custom)).map(({ path, contents }) => ({ path: `${TYPES}/${path}`, contents }));
  if (byFile.size === 1) return [...files, ...types];

  const names = new Names();
  const namesakes = groupBy(modules, ({ path }) => posix.basename(path));
  const imports = modules.map(({ path }) => {
    const base = posix.basename(path);
    // A numeric prefix only orders the files, so it is dropped.
    return { path, name: names.take(namesakes.get(base)?.length === 1 ? base.replace(/^\d+[-_.]?(?=\D)/, '') : path) };
  });
  const lines = imports.map(({ name, path }) => `import ${name} from ${literal(`./${path}.js`)};\n`);
  return [
    { path: 'index.ts', contents: `${lines.join('')}\n${exportDefault(imports.map(({ name }) => name))}` },
    ...files,
    ...types,
  ];
}

/** Each file's path below the folder that they share, without its extension. No two are alike, even in case. */
function modulePaths(files: readonly string[]): string[] {
  if (files.length === 1) return ['index'];
  const onDisk = files.filter((file) => file !== 'stdin');
  let root = dirname(onDisk[0] ?? '');
  while (root !== dirname(root) && onDisk.some((file) => !file.startsWith(root + sep))) root = dirname(root);
  const taken = new Set(['index']);
  return files.map((file) => {
    const parts = (file === 'stdin' ? file : relative(root, file.slice(0, file.length - extname(file).length))).split(
      sep,
    );
    const base = parts
      .join('/')
      .replace(/[#?%\\:]|\.(?=d$)/g, '-')
      .replace(/^types(?=\/)/i, '$&-');
    let path = base;
    for (let count = 2; taken.has(path.toLowerCase()); count++) path = `${base}-${count}`;
    taken.add(path.toLowerCase());
    return path;
  });
}
