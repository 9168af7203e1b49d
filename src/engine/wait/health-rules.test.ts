import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { failure, newStack, unique, until } from '../../../test/support/cluster.js';
import { configMap, definition, deployment, widget } from '../../../test/support/objects.js';
import { projectWith } from '../../../test/support/project.js';
import { Deployment } from '../../generated/api/apps/v1.js';
import { ConfigMap } from '../../generated/api/core/v1.js';
import { health, options, stack as stackOf } from '../../index.js';

const program = (objects, ...rules) => stackOf({ name: 'app', objects, health: rules });
const said = (stack, text) => until(() => stack.events.some(({ message }) => message === text));
const byPhase = ({ status }) =>
  status?.phase === 'Failed' ? { failed: status.message } : status?.phase === 'Running' || { waiting: status?.phase };

describe.concurrent('health(Kind, fn)', () => {
  test('says when every object of the kind waits, is ready or has failed, in up and in status', async () => {
    const stack = await newStack('bare');
    const group = `${unique('g')}.test`;
    const [a, b] = [widget(group, 'a'), widget(group, 'b')];
    const source = program([definition(group), a, b], health(a, byPhase));
    const running = stack.up(source);
    await said(stack, 'its health function is not satisfied');
    await until(async () => (await stack.read(a)) && stack.read(b));
    await stack.setStatus(a, { phase: 'Running', conditions: [{ type: 'Ready', status: 'False' }] });
    await stack.setStatus(b, { phase: 'Warming' });
    await said(stack, 'Warming');
    await stack.setStatus(b, { phase: 'Running' });
    await running;
    expect([(await stack.status()).healthy, (await stack.status({ program: source })).healthy]).toEqual([false, true]);

    await stack.setStatus(b, { phase: 'Failed', message: 'no disk' });
    expect((await failure(stack.up(source))).message).toMatch(/Widget \S+b failed: no disk$/);
    expect((await stack.status({ program: source })).objects).toContainEqual(
      expect.objectContaining({ name: 'b', health: 'failed', message: 'no disk' }),
    );
  });

  test("gives way to an object's wait, and leaves a namesake of another group alone", async () => {
    const stack = await newStack('bare');
    const never = (kind) => health(kind, () => ({ failed: undefined }));
    const objects = [options(configMap('a'), { wait: false }), options(configMap('b'), { wait: () => true })];
    await stack.up(program(objects, never(ConfigMap)));
    await stack.up(program([configMap('c')], never({ apiVersion: 'a.test/v1', kind: 'ConfigMap' })));
    const error = await failure(stack.up(program([configMap('c')], never(ConfigMap))));
    expect(error.message).toContain('failed: no reason given');
  });

  test('gets the object in its own API version', async () => {
    const stack = await newStack('bare');
    const group = `${unique('g')}.test`;
    const objects = [definition(group, { versions: [{ name: 'v1' }, { name: 'v2' }] }), widget(group, 'w')];
    const rule = health({ apiVersion: `${group}/v2`, kind: 'Widget' }, (live) => ({ failed: live.apiVersion }));
    await stack.up(objects, { wait: false });
    await until(() => stack.client.resource(rule));
    expect((await failure(stack.up(program(objects, rule)))).message).toContain(`failed: ${group}/v2`);
  });

  test('serves rollback and --atomic', async () => {
    const stack = await newStack('bare');
    // No controller runs here, so only the rule can call a Deployment ready.
    const rule = health(
      Deployment,
      ({ spec }) => spec.template.spec.containers[0].image !== 'bad' || { failed: 'bad' },
    );
    const version = (image) => program([deployment('web', { container: { image } })], rule);
    await stack.up(version('a'));
    await stack.up(version('b'));
    await stack.rollback({ program: version('b'), timeout: 2000 });
    const { details } = await failure(stack.up(version('bad'), { atomic: true, timeout: 2000 }));
    expect(details).toEqual(['The stack was rolled back to revision 3.']);
  });

  test("is loaded by the command line, and an error in it points at the program's line", async () => {
    const stack = await newStack('bare');
    await stack.up([configMap('c')]);
    const source = `import { health, stack } from 'kubelathe';
      import { ConfigMap } from 'kubelathe/api/core/v1';
      const check = (live) => live.data.key === 'value' ? { waiting: 'a better value' } : live.absent.field;
      export default stack({ name: 'app', objects: [], health: [health(ConfigMap, check)] });`;
    const file = join(projectWith({ 'index.ts': source }), 'index.ts');
    expect((await stack.cli(['status'], file)).stdout).toMatch(/progressing +ConfigMap \S+ +a better value/);
    await stack.up([configMap('c', { key: 'other' })]);
    expect((await stack.cli(['status'], file)).stderr).toMatch(/index\.ts:3:\d+: the program threw TypeError/);
  });

  test('refuses what is not a rule', async () => {
    const stack = await newStack('bare');
    expect(() => health('Service', () => true)).toThrow('health() takes a kind and a function');
    expect((await failure(stack.up(program([configMap('c')], () => true)))).message).toContain('what health() returns');
  });
});
