/** The modules of `kubelathe/pulumi/kubernetes`. They only name things: each type is mapped from the package's own. */

import { type GeneratedFile, HEADER, relativeImport } from '../src/codegen/emit.js';
import { typeName } from '../src/codegen/syntax.js';
import { META, type Model, sortedEntries } from '../src/schema/model.js';

/** By module: the file that has each class, the class, and the name that Pulumi gives it. */
const WRITTEN: Record<string, [file: string, classes: Record<string, string>, types?: Record<string, string>]> = {
  '': ['provider', { Provider: 'Provider' }, { ProviderArgs: 'ProviderArgs' }],
  provider: ['provider', { Provider: 'Provider' }, { ProviderArgs: 'ProviderArgs' }],
  apiextensions: [
    'classes',
    { CustomResource: 'CustomResource', CustomResourcePatch: 'CustomResourcePatch' },
    { CustomResourceArgs: 'CustomResourceArgs' },
  ],
  yaml: [
    'manifests',
    { ConfigFile: 'ConfigFile', ConfigGroup: 'ConfigGroup' },
    { ConfigFileOpts: 'ConfigFileArgs', ConfigGroupOpts: 'ConfigGroupArgs' },
  ],
  'yaml/v2': [
    'manifests',
    { ConfigFile: 'ConfigFile2', ConfigGroup: 'ConfigGroup2' },
    { ConfigFileArgs: 'ConfigFileArgs', ConfigGroupArgs: 'ConfigGroupArgs' },
  ],
  kustomize: ['manifests', { Directory: 'Directory' }, { DirectoryOpts: 'DirectoryArgs' }],
  'kustomize/v2': ['manifests', { Directory: 'Directory2' }, { DirectoryArgs: 'DirectoryArgs' }],
  'helm/v2': ['charts', { Chart: 'Chart3' }, { ChartOpts: 'ChartArgs', LocalChartOpts: 'ChartArgs' }],
  'helm/v3': [
    'charts',
    { Chart: 'Chart3', Release: 'Release' },
    { ChartOpts: 'ChartArgs', LocalChartOpts: 'ChartArgs', ReleaseArgs: 'ReleaseArgs' },
  ],
  'helm/v4': ['charts', { Chart: 'Chart4' }, { ChartArgs: 'ChartArgs' }],
};

export function emitPulumiModules(model: Model): GeneratedFile[] {
  const modules = new Map<string, string[]>();
  const specifier = (from: string, to: string): string => relativeImport(`pulumi/generated/${from || 'index'}`, to);
  const add = (path: string, ...lines: string[]): void => {
    const [, parent = '', name] = /^(?:(.*)\/)?([^/]+)$/.exec(path) ?? [];
    // Types alone cost nothing at run time.
    if (name && !modules.has(path))
      add(
        parent,
        `export ${/^types\/(?:input|output)/.test(path) ? 'type ' : ''}* as ${name} from '${specifier(parent, `pulumi/generated/${path}`)}';`,
      );
    modules.set(path, [...(modules.get(path) ?? []), ...lines]);
  };

  for (const [source, module] of sortedEntries(model).filter(([each]) => each.startsWith('api/') || each === META)) {
    const path = source.split('/').slice(-2).join('/');
    const open = (at: string, names: string): void =>
      add(
        at,
        `import type * as api from '${specifier(at, `generated/${source}`)}';`,
        `import type { ${names} } from '${specifier(at, 'pulumi/kubernetes/types')}';`,
      );
    const names = sortedEntries(module)
      .filter(([, { schema }]) => schema.type === 'object' && (schema.fields ?? schema.values))
      .map(([name]) => typeName(name));
    open(`types/input/${path}`, 'In, Patch');
    add(
      `types/input/${path}`,
      ...names.map(
        (name) => `export type ${name} = ${module[name]?.apiVersion ? `Partial<In<api.${name}>>` : `In<api.${name}>`};`,
      ),
    );
    add(
      `types/input/${path}`,
      ...names
        .filter((name) => !names.includes(`${name}Patch`))
        .map((name) => `export type ${name}Patch = Patch<api.${name}>;`),
    );
    open(`types/output/${path}`, 'Out');
    add(`types/output/${path}`, ...names.map((name) => `export type ${name} = Out<api.${name}>;`));

    const kinds = sortedEntries(module).filter(([, { resource }]) => resource);
    if (kinds.length === 0) continue;
    open(path, 'Args, Patch');
    add(
      path,
      `import { type Instance, kindClass, type KindClass } from '${specifier(path, 'pulumi/kubernetes/classes')}';`,
    );
    for (const [kind, { apiVersion }] of kinds) {
      const variants = [
        [kind, kind, 'Args', 'own'],
        [`${kind}Patch`, kind, 'Patch', 'patch'],
        ...(module[`${kind}List`] ? [[`${kind}List`, `${kind}List`, 'Args', 'list']] : []),
      ];
      for (const [name, type, args, mode] of variants) {
        add(
          path,
          `export type ${name} = Instance<api.${type}>;`,
          `export type ${name}Args = ${args}<api.${type}>;`,
          `export const ${name}: KindClass<api.${type}, ${name}Args> = kindClass('${apiVersion}', '${type}', '${mode}');`,
        );
      }
    }
  }
  for (const [path, [file, classes, types = {}]] of Object.entries(WRITTEN)) {
    add(path, `import * as own from '${specifier(path, `pulumi/kubernetes/${file}`)}';`);
    for (const [name, own] of Object.entries(classes))
      add(
        path,
        `export const ${name}: typeof own.${own} = own.${own};`,
        `export type ${name} = InstanceType<typeof own.${own}>;`,
      );
    for (const [name, own] of Object.entries(types)) add(path, `export type ${name} = own.${own};`);
  }
  for (const path of ['core/v1', 'types/enums/core/v1'])
    add(path, `export { ServiceSpecType } from '${specifier(path, 'pulumi/kubernetes/classes')}';`);
  return [...modules].map(([path, lines]) => ({
    path: `${path || 'index'}.ts`,
    contents: `${HEADER}${lines.join('\n')}\n`,
  }));
}
