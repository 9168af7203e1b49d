/** Removes the fields that the cluster set from an exported object. */

import { type FieldPath, withValueAt } from '../objects/field-path.js';
import { fieldAt, isFields, type Manifest, SERVER_METADATA } from '../objects/object.js';
import { controllerOf } from '../objects/owner.js';
import { podTemplatePath } from '../objects/pod-spec.js';

const SERVER_FIELDS = [...SERVER_METADATA, 'ownerReferences'];
const SERVER_KEYS =
  /^(?:kubectl\.kubernetes\.io\/last-applied-configuration|deployment\.kubernetes\.io\/.*|deprecated\.daemonset\.template\.generation|pv\.kubernetes\.io\/(?:bind-completed|bound-by-controller)|volume\.(?:beta\.)?kubernetes\.io\/(?:storage-provisioner|selected-node)|kubernetes\.io\/metadata\.name|applyset\.kubernetes\.io\/part-of|meta\.helm\.sh\/.*|batch\.kubernetes\.io\/job-tracking)$/;
const JOB_KEYS = /^(?:batch\.kubernetes\.io\/)?(?:controller-uid|job-name)$/;

export function isExported({ metadata }: Manifest): boolean {
  return Boolean(metadata.uid ?? metadata.resourceVersion ?? metadata.managedFields);
}

/** The reason to leave an exported object out, if there is one. */
export function madeByCluster(object: Manifest): string | undefined {
  const { kind, metadata, type } = object;
  const controller = controllerOf(object);
  if (controller) return `its ${controller.kind} makes it`;
  if (type === 'helm.sh/release.v1' || metadata.labels?.['kubelathe/state-of'])
    return "it is Helm's or kubelathe's own state";
  return kind === 'ConfigMap' && metadata.name === 'kube-root-ca.crt' ? 'the cluster makes it' : undefined;
}

export function cleanExported(object: Manifest): Manifest {
  const { kind } = object;
  const template = podTemplatePath(object) ?? [];
  const isGenerated = kind === 'Job' && !fieldAt(object, 'spec', 'manualSelector');
  const claims = fieldAt(object, 'spec', 'volumeClaimTemplates');
  const paths: FieldPath[] = [
    ['status'],
    ...SERVER_FIELDS.map((name) => ['metadata', name]),
    ...(kind === 'Service' && fieldAt(object, 'spec', 'clusterIP') !== 'None' ? [['spec', 'clusterIP']] : []),
    ...(kind === 'Service'
      ? [
          ['spec', 'clusterIPs'],
          ['spec', 'healthCheckNodePort'],
        ]
      : []),
    ...(kind === 'Namespace' ? [['spec']] : []),
    ...(isGenerated ? [['spec', 'selector']] : []),
    ...(Array.isArray(claims)
      ? claims.flatMap((_, index) =>
          [['status'], ['metadata', 'creationTimestamp']].map((rest) => [
            'spec',
            'volumeClaimTemplates',
            index,
            ...rest,
          ]),
        )
      : []),
  ];
  for (const holder of [[], template, ['spec', 'jobTemplate']].filter((path) => fieldAt(object, ...path, 'metadata'))) {
    paths.push([...holder, 'metadata', 'creationTimestamp']);
    for (const field of ['labels', 'annotations']) {
      const map = fieldAt(object, ...holder, 'metadata', field);
      const keys = Object.keys(isFields(map) ? map : {});
      const set = keys.filter((key) => SERVER_KEYS.test(key) || (isGenerated && JOB_KEYS.test(key)));
      paths.push(
        ...(set.length === keys.length ? [[]] : set.map((key) => [key])).map((rest) => [
          ...holder,
          'metadata',
          field,
          ...rest,
        ]),
      );
    }
  }
  const finalizers = (Array.isArray(object.metadata.finalizers) ? object.metadata.finalizers : []).filter(
    (name) => !/^kubernetes\.io\/|^service\.kubernetes\.io\//.test(String(name)),
  );
  return paths.reduce(
    (rest, path) => withValueAt(rest, path, undefined),
    withValueAt(object, ['metadata', 'finalizers'], finalizers.length > 0 ? finalizers : undefined),
  );
}
