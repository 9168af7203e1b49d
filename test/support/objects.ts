/** Small valid objects for tests to start from. */

export function configMap(name, data = { key: 'value' }, metadata = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...metadata }, data };
}

export function secret(name, stringData) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData };
}

export function namespace(name) {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

export function service(name, spec = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name },
    spec: { selector: { app: name }, ports: [{ port: 80 }], ...spec },
  };
}

export function claim(name, spec = {}) {
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
  };
}

export function podTemplate(name, { container = {}, pod = {}, annotations = undefined } = {}) {
  return {
    metadata: { labels: { app: name }, annotations },
    spec: { containers: [{ name: 'main', image: 'app:1', ...container }], ...pod },
  };
}

export function workload(kind, name, { container = {}, pod = {}, annotations = undefined, ...spec } = {}) {
  const template = podTemplate(name, { container, pod, annotations });
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name },
    spec: { selector: { matchLabels: { app: name } }, template, ...spec },
  };
}

export function deployment(name, options = {}) {
  return workload('Deployment', name, options);
}

export function job(name, { container = {}, annotations = undefined, ...spec } = {}) {
  const template = podTemplate(name, { container, annotations, pod: { restartPolicy: 'Never' } });
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name }, spec: { template, ...spec } };
}

/** A CRD for `Widget` in a group. The first version is the stored one. */
export function definition(group, { properties = { size: { type: 'integer' } }, versions = [{ name: 'v1' }] } = {}) {
  const status = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties }, status } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: versions.map((version, index) => ({
        served: true,
        storage: index === 0,
        schema,
        subresources: { status: {} },
        ...version,
      })),
    },
  };
}

export function widget(group, name, spec = { size: 1 }, version = 'v1') {
  return { apiVersion: `${group}/${version}`, kind: 'Widget', metadata: { name }, spec };
}

/** The status of a Job that is `Complete` or `Failed`. */
export function jobEnded(outcome) {
  const startTime = '2026-01-01T00:00:00Z';
  const types = [outcome === 'Complete' ? 'SuccessCriteriaMet' : 'FailureTarget', outcome];
  return {
    startTime,
    ...(outcome === 'Complete' ? { completionTime: startTime, succeeded: 1 } : { failed: 1 }),
    conditions: types.map((type) => ({
      type,
      status: 'True',
      reason: outcome === 'Failed' ? 'BackoffLimitExceeded' : undefined,
    })),
  };
}
