import { expect, test } from 'vitest';
import { typeCheck } from './support/commands.js';
import { projectWith } from './support/project.js';

test('the shipped types accept what is right and refuse what is wrong', async () => {
  const source = `
    import { Deployment, DeploymentList, StatefulSet } from 'kubelathe/api/apps/v1';
    import { ConfigMap, PersistentVolumeClaim, type Container, type Service } from 'kubelathe/api/core/v1';
    import { CustomResourceDefinition, type JSONSchemaProps } from 'kubelathe/api/apiextensions/v1';
    import type { Quantity } from 'kubelathe/apimachinery/api/resource';
    import { connect } from 'kubelathe/client';
    import { stack } from 'kubelathe';

    const selector = { matchLabels: { app: 'a' } };
    const template = { spec: { containers: [] } };
    const web = Deployment({ metadata: { name: 'a' }, spec: { selector, template } });
    web.kind satisfies 'Deployment';
    web.apiVersion satisfies 'apps/v1';
    DeploymentList({ items: [web] });
    StatefulSet({ spec: { selector, template, volumeClaimTemplates: [{ metadata: { name: 'a' } }, PersistentVolumeClaim({})] } });
    ['1Gi', 0.5] satisfies Quantity[];
    ({ items: [{}], additionalProperties: false, default: 1 }) satisfies JSONSchemaProps;
    stack({ name: 'a', objects: [web, false, [Promise.resolve(web)], { apiVersion: 'a/v1', kind: 'A', spec: {} }] });

    // @ts-expect-error a misspelt field
    ConfigMap({ dta: {} });
    // @ts-expect-error a misspelt field, deep down
    Deployment({ spec: { selector, template: { spec: { containers: [{ name: 'a', ports: [{ containerPort: 1, protocl: 'TCP' }] }] } } } });
    // @ts-expect-error a misspelt field in an embedded object
    StatefulSet({ spec: { selector, template, volumeClaimTemplates: [{ spec: { accesModes: [] } }] } });
    // @ts-expect-error a missing required field
    Deployment({ spec: { template } });
    // @ts-expect-error a missing required field of the kind itself
    CustomResourceDefinition({ metadata: {} });
    // @ts-expect-error a value outside an enum
    ({ name: 'a', imagePullPolicy: 'Sometimes' }) satisfies Container;
    // @ts-expect-error the wrong API version
    ({ apiVersion: 'apps/v1', kind: 'Service' }) satisfies Service;

    const unknown: unknown = web;
    if (Deployment.is(unknown)) unknown.spec?.replicas satisfies number | undefined;

    const client = connect();
    const live = await client.get(Deployment, { name: 'a' });
    live.metadata.uid satisfies string;
    live.status?.readyReplicas satisfies number | undefined;
    (await client.apply(web)).kind satisfies 'Deployment';
    (await client.get({ apiVersion: 'a/v1', kind: 'A' }, { name: 'a' })).spec;
    // @ts-expect-error a field of another kind
    (await client.list(ConfigMap))[0]!.spec;
  `;
  expect(await typeCheck(projectWith({ 'index.ts': source }, { types: ['node'] }))).toBe('');
});
