/**
 * Defaults that the API server derives from other fields, once. No field manager owns such a value, so server-side apply
 * leaves it when those fields change.
 */

import { isDeepStrictEqual } from 'node:util';
import { type FieldPath, formatPath } from '../../objects/field-path.js';
import { groupKindOf, identityOf } from '../../objects/identity.js';
import type { Fields, KubeObject } from '../../objects/object.js';
import { podTemplatePath } from '../../objects/pod-spec.js';

/** Says whether a default no longer fits, given the live and the desired form of the mapping that holds it. */
type IsStale = (live: Fields, desired: Fields, object: KubeObject, owns: (name: string) => boolean) => boolean;

const changes =
  (...names: string[]): IsStale =>
  (live, desired) =>
    names.some((name) => !isDeepStrictEqual(live[name], desired[name]));

/** The server copies `serviceAccountName` and its deprecated alias into each other. Admission gives a Pod the ServiceAccount `default`. */
const serviceAccount: IsStale = (live, desired, { kind }) =>
  live.serviceAccountName !==
  (desired.serviceAccountName || desired.serviceAccount || (kind === 'Pod' ? 'default' : undefined));

/** An image with a tag other than `latest` keeps `IfNotPresent`. In any other case the server decides again. */
function pullPolicy(imageField: string, policyField: string): IsStale {
  return (live, desired, { kind }) => {
    const image = desired[imageField] ?? live[imageField];
    const staysPinned =
      live[policyField] === 'IfNotPresent' &&
      /:(?!latest(?:@|$))[\w.-]+(?:@|$)/.test(String(image).replace(/@.*/, '@'));
    // A Pod's imagePullPolicy is immutable, and no reason to replace the Pod.
    return kind !== 'Pod' && image !== live[imageField] && !staysPinned;
  };
}

/** By the field's name. */
const IN_POD_SPECS = new Map<unknown, IsStale>([
  ['serviceAccount', serviceAccount],
  ['serviceAccountName', serviceAccount],
  ['imagePullPolicy', pullPolicy('image', 'imagePullPolicy')],
  ['pullPolicy', pullPolicy('reference', 'pullPolicy')],
]);

const leavesRollingUpdate: IsStale = (_, { type = 'RollingUpdate' }) => type !== 'RollingUpdate';
const hasEgress = ({ egress }: Fields): boolean => Array.isArray(egress) && egress.length > 0;

/** The server copies a PVC's `dataSource` and `dataSourceRef` into each other too. Neither can change, so to drop one is refused. */
const dataSource: IsStale = (_, desired, __, owns) => {
  const names = ['dataSource', 'dataSourceRef'];
  return names.some(owns) && !names.some((name) => desired[name]);
};

/** By kind and path. */
const ELSEWHERE = new Map<string, IsStale>([
  ['PersistentVolumeClaim spec.dataSource', dataSource],
  ['PersistentVolumeClaim spec.dataSourceRef', dataSource],
  ['Deployment.apps spec.strategy.rollingUpdate', leavesRollingUpdate],
  ['DaemonSet.apps spec.updateStrategy.rollingUpdate', leavesRollingUpdate],
  ['StatefulSet.apps spec.updateStrategy.rollingUpdate', leavesRollingUpdate],
  ['NetworkPolicy.networking.k8s.io spec.policyTypes', (live, desired) => hasEgress(live) !== hasEgress(desired)],
  ['CustomResourceDefinition.apiextensions.k8s.io spec.names.singular', changes('kind')],
  ['CustomResourceDefinition.apiextensions.k8s.io spec.names.listKind', changes('kind')],
]);

/** Whether a field with no manager is such a default, and creating the object afresh would give another value. */
export function isStaleDefault(
  object: KubeObject,
  path: FieldPath,
  live: Fields,
  desired: Fields,
  owns: (sibling: string) => boolean = () => false,
): boolean {
  const template = podTemplatePath(object);
  const isInPod = template !== undefined && [...template, 'spec'].every((step, index) => path[index] === step);
  const rule = isInPod
    ? IN_POD_SPECS.get(path.at(-1))
    : ELSEWHERE.get(`${groupKindOf(identityOf(object))} ${formatPath(path)}`);
  return rule?.(live, desired, object, owns) ?? false;
}
