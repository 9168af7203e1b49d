/** Discovery as it will be once some CRDs exist, so that a chart's `.Capabilities.APIVersions` has their kinds. */

import { cached } from '../../base/collections.js';
import { ignoreStatus } from '../../client/api-error.js';
import { kindsServedBy } from '../../objects/crd.js';
import { fieldAt, type Fields, type Manifest, type UntypedObject } from '../../objects/object.js';

/** The paths whose answers say what a cluster serves, as opposed to what it holds. */
export const DISCOVERY_PATH = /^\/(?:version|api(?:\/v1)?|apis(?:\/[^/?]+){0,2}|openapi\/[^?]*)\/?(?:\?|$)/;

export async function withForeseenKinds(
  path: string,
  answer: Promise<UntypedObject>,
  crds: readonly Manifest[],
): Promise<UntypedObject> {
  const [bare] = path.split('?');
  const kinds = crds.flatMap((crd) => kindsServedBy(crd).map((kind) => ({ ...kind, crd })));
  if (bare === '/apis' && kinds.length > 0)
    return withGroups(
      await answer,
      kinds.map(({ apiVersion }) => apiVersion),
    );
  const here = kinds.filter(({ apiVersion }) => bare === `/apis/${apiVersion}`);
  if (!here[0]) return answer;
  const served = (fieldAt(await answer.catch(ignoreStatus(404)), 'resources') ?? []) as Fields[];
  const added = here
    .filter(({ kind }) => !served.some((resource) => resource.kind === kind))
    .map(({ kind, crd }) => ({
      name: fieldAt(crd, 'spec', 'names', 'plural'),
      kind,
      namespaced: fieldAt(crd, 'spec', 'scope') !== 'Cluster',
      verbs: ['get', 'list'],
    }));
  return {
    apiVersion: 'v1',
    kind: 'APIResourceList',
    groupVersion: here[0].apiVersion,
    resources: [...served, ...added],
  };
}

function withGroups(list: UntypedObject, apiVersions: readonly string[]): UntypedObject {
  type Group = { name: string; versions: { groupVersion: string; version: string }[] };
  const groups = new Map(structuredClone(list.groups as Group[]).map((group) => [group.name, group]));
  for (const groupVersion of apiVersions) {
    const [name = '', version = ''] = groupVersion.split('/');
    const { versions } = cached(groups, name, () => ({
      name,
      versions: [],
      preferredVersion: { groupVersion, version },
    }));
    if (!versions.some((each) => each.version === version)) versions.push({ groupVersion, version });
  }
  return { ...list, groups: [...groups.values()] };
}
