/** What Go source says about a kind beyond its fields: its group, version, plural, scope and lifecycle. */

import { joinApiVersion } from '../../objects/identity.js';
import type { Lifecycle, ResourceFacts } from '../model.js';
import { hasMarker, marker } from './comments.js';
import type { GoPackage } from './package.js';
import type { TypeDeclaration } from './syntax.js';

const VERSION = /^v\d+(?:(?:alpha|beta)\d+)?$/;

/** The API version of a package's kinds, or `undefined` if it declares none. */
export function apiVersionOf(source: GoPackage): string | undefined {
  const named = source.constant('GroupName', () => undefined);
  const group =
    (typeof named === 'string' ? named : undefined) ??
    source.marker('groupName') ??
    source.search(/GroupVersion\{\s*Group:\s*"([^"]*)"/);
  const version = [source.marker('versionName'), source.name, source.importPath.split('/').at(-1)].find(
    (each) => each && VERSION.test(each),
  );
  return group === undefined || version === undefined ? undefined : joinApiVersion(group, version);
}

/** A built-in kind has a REST endpoint if a client is generated for it. A custom kind has one if it has `ObjectMeta`. */
export function resourceOf(
  { name, comments }: TypeDeclaration,
  { builtIn, hasMetadata }: { builtIn: boolean; hasMetadata: boolean },
): ResourceFacts | undefined {
  if (builtIn ? !hasMarker(comments, 'genclient') || hasMarker(comments, 'genclient:noVerbs') : !hasMetadata)
    return undefined;
  // The first option of this marker was read as the end of its name.
  const options = [...comments.markers]
    .flatMap(([key, values]) =>
      key.startsWith('kubebuilder:resource:') ? values.map((value) => `${key}=${value}`) : [],
    )
    .join(',');
  const option = (key: string): string | undefined => new RegExp(String.raw`[:,]${key}="?([\w.-]+)`).exec(options)?.[1];
  return {
    plural: option('path') ?? marker(comments, 'resourceName') ?? pluralOf(name.toLowerCase()),
    namespaced: option('scope') !== 'Cluster' && !hasMarker(comments, 'genclient:nonNamespaced'),
  };
}

function pluralOf(noun: string): string {
  if (/[^aeiou]y$/.test(noun)) return `${noun.slice(0, -1)}ies`;
  if (/(?:ss|us|x|ch|sh)$/.test(noun)) return `${noun}es`;
  return noun.endsWith('s') ? noun : `${noun}s`;
}

/** Reads the generated `APILifecycle` methods, which already include the defaults of the lifecycle markers. */
export function lifecycleOf(source: GoPackage, type: string): Lifecycle | undefined {
  const release = (method: string): string | undefined =>
    /return (\d+), (\d+)/
      .exec(source.method(type, `APILifecycle${method}`) ?? '')
      ?.slice(1)
      .join('.');
  const [deprecated, removed] = [release('Deprecated'), release('Removed')];
  const [, group = '', version, kind] =
    /Group: "(.*?)", Version: "(.*?)", Kind: "(.*?)"/.exec(source.method(type, 'APILifecycleReplacement') ?? '') ?? [];
  const replacement = version && kind ? { apiVersion: joinApiVersion(group, version), kind } : undefined;
  return deprecated || removed || replacement ? { deprecated, removed, replacement } : undefined;
}
