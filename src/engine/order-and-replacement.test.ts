/** Valid changes that go through only in the right order, or by the right kind of replacement. */

import { describe, expect, test } from 'vitest';
import { actions, failure, newStack, unique, until } from '../../test/support/cluster.js';
import { configMap, deployment, namespace, service, workload } from '../../test/support/objects.js';
import { options } from '../index.js';

test.for(['in the same run', 'in the next run'])(
  "a new Namespace's default ServiceAccount is taken %s",
  async (when) => {
    const stack = await newStack();
    const space = unique('ns');
    const account = {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: 'default', namespace: space },
      imagePullSecrets: [{ name: 'registry' }],
    };
    const exists = () => until(() => stack.read(account)).then(() => true);
    const gate = (wait) => options(namespace(space), { wait, timeout: when === 'in the same run' ? '1m' : '1s' });
    if (when === 'in the next run') await Promise.all([failure(stack.up(gate(() => false))), exists()]);
    const first = gate(exists);
    await stack.up([first, options(account, { dependsOn: first })]);
    expect((await stack.read(account)).imagePullSecrets).toEqual([{ name: 'registry' }]);
  },
);
