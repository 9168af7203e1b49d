import { readFileSync } from 'node:fs';
import { KubelatheError } from '../base/errors.js';
import { packageFile } from '../base/installation.js';
import { minorOf } from '../formats/release.js';
import { splitApiVersion } from '../objects/identity.js';
import type { Model, Module, ResourceFacts } from './model.js';
import { moduleAt, type Timeline } from './timeline.js';

export interface Release {
  /** Such as `1.34`. */
  name: string;
  /** Set if the facts were read before the release was tagged. */
  prerelease?: true;
  /** The tag or commit of each Go module that the facts were read from. */
  sources: Record<string, string>;
}

export interface CatalogIndex {
  /** Oldest first. */
  releases: Release[];
  modules: string[];
}

/** The module that would hold a built-in API version. */
export function modulePath(apiVersion: string): string {
  const { group, version } = splitApiVersion(apiVersion);
  return `api/${group === 'internal.apiserver.k8s.io' ? 'apiserverinternal' : group.split('.')[0] || 'core'}/${version}`;
}

/** The API types of every Kubernetes release that this package knows. A module is read from disk on first use. */
export class Catalog {
  readonly folder: string;
  readonly index: CatalogIndex;
  readonly #timelines = new Map<string, Timeline>();

  constructor(folder = packageFile('catalog')) {
    this.folder = folder;
    this.index = JSON.parse(readFileSync(`${folder}/index.json`, 'utf8')) as CatalogIndex;
  }

  get releases(): string[] {
    return this.index.releases.map(({ name }) => name);
  }

  /** The newest release that is not a pre-release. */
  get newest(): string {
    return this.index.releases.findLast(({ prerelease }) => !prerelease)?.name ?? '';
  }

  /** The release of an API server's version, or the nearest release in the catalog. */
  nearest(version: string): string {
    return this.releases.findLast((release) => minorOf(release) <= minorOf(version)) ?? this.releases[0] ?? '';
  }

  /** A release's name for people, such as `1.34` or `1.37 (pre-release)`. Throws if the catalog does not have it. */
  label(release: string): string {
    const found = this.index.releases.find(({ name }) => name === release);
    if (found) return found.prerelease ? `${release} (pre-release)` : release;
    const range = [this.releases[0], this.releases.at(-1)].map((name) => this.label(name ?? ''));
    throw new KubelatheError('usage', `Kubernetes ${release} is not in the catalog`, {
      hint: `It has ${range.join(' to ')}.`,
    });
  }

  module(path: string, release: string): Module {
    return moduleAt(this.#timeline(path), release);
  }

  /** The names of a module's types, in any release. */
  namesEverIn(path: string): Set<string> {
    return new Set(Object.keys(this.#timeline(path)));
  }

  #timeline(path: string): Timeline {
    if (!this.index.modules.includes(path)) return {};
    const timeline =
      this.#timelines.get(path) ?? (JSON.parse(readFileSync(`${this.folder}/${path}.json`, 'utf8')) as Timeline);
    this.#timelines.set(path, timeline);
    return timeline;
  }

  /** How a built-in kind is served, in the newest release that has it. */
  resource({ apiVersion, kind }: { apiVersion: string; kind: string }): ResourceFacts | undefined {
    const path = modulePath(apiVersion);
    for (const release of this.index.modules.includes(path) ? this.releases.toReversed() : []) {
      const definition = this.module(path, release)[kind];
      if (definition?.apiVersion === apiVersion) return definition.resource;
    }
    return undefined;
  }

  model(release: string): Model {
    const modules = this.index.modules.map((path) => [path, this.module(path, release)] as const);
    return Object.fromEntries(modules.filter(([, module]) => Object.keys(module).length > 0));
  }
}
