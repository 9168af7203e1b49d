/** After `up`, an object is what a first deploy of the same program would give, where server-side apply alone falls short. */

import { describe, expect, test } from 'vitest';
import { newStack, unique, until } from '../../test/support/cluster.js';
import { definition, deployment, secret, widget } from '../../test/support/objects.js';

const podOf = (object) => object.spec.template.spec;
const containerOf = (object) => podOf(object).containers[0];

/** A stack whose `up` also checks that the next plan is empty, and returns the last object as it is then. */
async function newConverging(cluster = 'bare') {
  const stack = await newStack(cluster);
  async function up(objects, more = {}) {
    await stack.up(objects, { wait: false, ...more });
    const plans = [await stack.plan(objects), await stack.plan(objects, { readOnly: true })];
    expect(plans.flatMap(({ changes }) => changes)).toEqual([]);
    return stack.read([objects].flat().at(-1));
  }
  const patchAs = (fieldManager, object, patch, type = 'strategic') =>
    stack.client.patch(object, object.metadata, patch, { fieldManager, type });
  return { stack, up, patchAs, group: `${unique('g')}.test` };
}

describe.concurrent('a null', () => {
  test('leaves a field of a built-in kind unset', async () => {
    const { up } = await newConverging();
    const web = deployment('web', { container: { resources: { limits: { cpu: null, memory: '1Gi' } } } });
    expect(containerOf(await up(web)).resources).toEqual({ limits: { memory: '1Gi' } });
    expect((await up(secret('s', { a: 'b', c: null }))).data).toEqual({ a: btoa('b') });
  });

  test("is sent only where a custom resource's schema takes it, also if RBAC hides the CRD", async () => {
    const { stack, up, group } = await newConverging();
    const properties = {
      tags: { type: 'array', items: { type: 'string' } },
      owner: { type: 'string', nullable: true },
    };
    const crd = definition(group, { properties });
    const blank = (name) => widget(group, name, { tags: null, owner: null });
    expect((await up([crd, blank('a')])).spec).toEqual({ owner: null });
    const kubeconfig = await stack.account([
      { apiGroups: ['', group, 'coordination.k8s.io'], resources: ['*'], verbs: ['*'] },
    ]);
    await until(() => stack.client.request({ path: `/openapi/v3/apis/${group}/v1` }).catch(() => false));
    await stack.up(blank('b'), { stack: 'other', client: undefined, kubeconfig, wait: false });
    expect((await stack.read(blank('b'))).spec).toEqual({ owner: null });
  });
});
