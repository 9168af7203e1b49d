/** `yaml.ConfigFile`, `yaml.ConfigGroup` and `kustomize.Directory`, in v1 and v2. */

import { resolve } from 'node:path';
import type { Manifest } from '../../objects/object.js';
import { readManifests } from '../../program/load/manifests.js';
import { withNamespace } from '../../program/resolve/scope.js';
import { kustomize, yaml } from '../../sources/index.js';
import type { Input, Unwrap } from '../output.js';
import type { ComponentResourceOptions } from '../resource.js';
import { type CollectionArgs, KeyedCollection, ListedCollection, requireKnownArgs } from './collection.js';

export interface ConfigFileArgs extends CollectionArgs {
  file?: Input<string>;
}

export interface ConfigGroupArgs extends CollectionArgs {
  files?: Input<Input<string>[] | string>;
  yaml?: Input<Input<string>[] | string>;
  objs?: Input<Input<object>[] | object>;
}

export interface DirectoryArgs extends CollectionArgs {
  directory: Input<string>;
  namespace?: Input<string>;
}

function located(path: string): string {
  return path.includes('://') ? path : resolve(path);
}

async function loadGroup({ files = [], yaml: texts = [], objs = [] }: Unwrap<ConfigGroupArgs>): Promise<Manifest[]> {
  const inline = [texts].flat().flatMap((text) => readManifests(text, 'yaml').map(({ manifest }) => manifest));
  return [...(await yaml(...[files].flat().map(located))), ...inline, ...([objs].flat() as Manifest[])];
}

async function loadDirectory({ directory, namespace }: Unwrap<DirectoryArgs>): Promise<Manifest[]> {
  const objects = Array.from(await kustomize(located(directory)), (manifest) => ({
    manifest,
    origin: () => ({ file: directory }),
  }));
  return (namespace ? withNamespace(objects, namespace, true) : objects).map(({ manifest }) => manifest);
}

type Component<Args, Base> = new (name: string, args?: Args, opts?: ComponentResourceOptions) => Base;

function component<Args extends CollectionArgs, Base extends typeof KeyedCollection | typeof ListedCollection>(
  base: Base,
  type: string,
  known: string,
  load: (args: never, name: string) => Promise<Manifest[]>,
): Component<Args, InstanceType<Base>> {
  return class extends (base as typeof ListedCollection) {
    constructor(name: string, args: CollectionArgs = {}, opts?: ComponentResourceOptions) {
      requireKnownArgs(type, args, known);
      super(type, name, args, opts, (given) => load(given as never, name));
    }
  } as never;
}

const loadFile = ({ file }: Unwrap<ConfigFileArgs>, name: string): Promise<Manifest[]> =>
  loadGroup({ files: file ?? name });

export const ConfigFile: Component<ConfigFileArgs, KeyedCollection> = component(
  KeyedCollection,
  'yaml:ConfigFile',
  'file',
  loadFile,
);
export const ConfigGroup: Component<ConfigGroupArgs, KeyedCollection> = component(
  KeyedCollection,
  'yaml:ConfigGroup',
  'files yaml objs',
  loadGroup,
);
export const Directory: Component<DirectoryArgs, KeyedCollection> = component(
  KeyedCollection,
  'kustomize:Directory',
  'directory',
  loadDirectory,
);
export const ConfigFile2: Component<ConfigFileArgs, ListedCollection> = component(
  ListedCollection,
  'yaml/v2:ConfigFile',
  'file',
  loadFile,
);
export const ConfigGroup2: Component<ConfigGroupArgs, ListedCollection> = component(
  ListedCollection,
  'yaml/v2:ConfigGroup',
  'files yaml objs',
  loadGroup,
);
export const Directory2: Component<DirectoryArgs, ListedCollection> = component(
  ListedCollection,
  'kustomize/v2:Directory',
  'directory namespace',
  loadDirectory,
);
