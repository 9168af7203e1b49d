import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fetchOpenApi } from '../src/client/openapi.js';
import { minorOf } from '../src/formats/release.js';
import { startSandbox } from '../src/sandbox/private.js';
import { Catalog } from '../src/schema/catalog.js';
import { definitionOf, fieldsOf } from '../src/schema/model.js';
import { readOpenApi } from '../src/schema/openapi.js';
import { compareModels } from './support/compare-models.js';
import { claim, deployment, job, podTemplate, secret, service, workload } from './support/objects.js';
import { RELEASE } from './support/tools.js';

/** The deliberate differences between the catalog, which follows the Go source, and a server's OpenAPI. */
const RULES = {
  'a server publishes no enum before 1.27, nor for a list item before 1.30': ({ aspect, theirs }, minor) =>
    aspect === 'enum' && !theirs && minor < 30,
  'a server publishes no enum for a type alias, or from a kubebuilder marker': ({ id, aspect, theirs }) =>
    aspect === 'enum' && !theirs && /\.(?:scope|reinvocationPolicy)$|meta\/v1\.Condition\.status$/.test(id),
  'before 1.30, a server lets omitempty overrule +required': ({ id, aspect, ours }, minor) =>
    aspect === 'required' &&
    ours &&
    minor < 30 &&
    /\.(?:StorageVersionCondition|IPAddressSpec|ParentReference)\./.test(id),
  "a later patch than the server's, from which the catalog is read, corrected the marker": ({ id, aspect }, minor) =>
    aspect === 'required' &&
    Boolean(
      {
        23: /\.availableReplicas$/,
        25: /\.onPodConditions$/,
        29: /AdmissionPolicy\w*List\.items$/,
        30: /AdmissionPolicy\w*List\.items$|IP\.ip$/,
      }[minor]?.test(id),
    ),
};

const probed = { container: { ports: [{ containerPort: 80 }], readinessProbe: { tcpSocket: { port: 80 } } } };
const named = (apiVersion, kind, body) => ({ apiVersion, kind, metadata: { name: 'a' }, ...body });
const scaler = { spec: { maxReplicas: 2, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' } } };
const SAMPLES = [
  deployment('a', probed),
  ...['DaemonSet', 'ReplicaSet'].map((kind) => workload(kind, 'a')),
  workload('StatefulSet', 'a', { serviceName: 'a', volumeClaimTemplates: [claim('a')] }),
  job('a'),
  named('batch/v1', 'CronJob', { spec: { schedule: '@daily', jobTemplate: { spec: job('a').spec } } }),
  named('v1', 'PodTemplate', { template: podTemplate('a') }),
  ...['v1', 'v2'].map((version) => named(`autoscaling/${version}`, 'HorizontalPodAutoscaler', scaler)),
  named('networking.k8s.io/v1', 'NetworkPolicy', { spec: { podSelector: {} } }),
  named('storage.k8s.io/v1', 'StorageClass', { provisioner: 'a.test' }),
  service('a'),
  service('b', { type: 'ExternalName', externalName: 'a.invalid' }),
  secret('a', {}),
  claim('a'),
];

/** The fields that the catalog says a server fills in, and that a value lacks. */
function unfilled(model, schema, value, path) {
  if (schema.type === 'array') return value.flatMap((item) => unfilled(model, schema.items, item, path));
  if (schema.type !== 'ref') return [];
  return Object.entries(fieldsOf(definitionOf(model, schema.ref))).flatMap(([name, field]) => {
    if (value[name] !== undefined && value[name] !== null)
      return unfilled(model, field.schema, value[name], `${path}.${name}`);
    return field.filled ? [`${path}.${name}`] : [];
  });
}

// KUBELATHE_RELEASES=1.20,1.24,1.29,1.34 holds more releases against their servers.
describe.each((process.env.KUBELATHE_RELEASES ?? RELEASE).split(','))('Kubernetes %s', (release) => {
  const model = new Catalog().model(release);
  let sandbox;
  beforeAll(async () => {
    sandbox = await startSandbox({
      kube: release,
      controllers: false,
      apiServerArgs: ['--runtime-config=api/all=true', '--feature-gates=AllAlpha=true,AllBeta=true'],
    });
  });
  afterAll(() => sandbox.stop());

  test('the catalog agrees with the server on every kind, field and type', async () => {
    const { differences, compared } = compareModels(model, readOpenApi(await fetchOpenApi(sandbox.client)));
    expect(compared).toBeGreaterThan(10_000);
    expect(
      differences.filter((difference) => !Object.values(RULES).some((rule) => rule(difference, minorOf(release)))),
    ).toEqual([]);
  });

  test('the server fills in every field that the catalog says it does', async () => {
    const { client } = sandbox;
    const kinds = Object.entries(model).flatMap(([path, module]) =>
      Object.entries(module).map(([kind, { apiVersion }]) => ({ apiVersion, kind, ref: `${path}.${kind}` })),
    );
    const objects = [];
    for (const sample of SAMPLES)
      if (await client.resource(sample)) objects.push(await client.create(sample, { dryRun: true }));
    for (const resource of (await client.discover()).resources.filter(({ verbs }) => verbs.includes('watch'))) {
      objects.push(...(await client.list(resource, { allNamespaces: true })));
    }
    expect(objects.length).toBeGreaterThan(100);
    const missing = objects.flatMap((object) => {
      const { ref } = kinds.find(({ apiVersion, kind }) => apiVersion === object.apiVersion && kind === object.kind);
      return unfilled(model, { type: 'ref', ref }, object, ref);
    });
    expect([...new Set(missing)]).toEqual([]);
  });
});
