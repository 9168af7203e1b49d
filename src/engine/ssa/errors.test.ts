import { expect, test } from 'vitest';
import { actions, failure, newStack, unique } from '../../../test/support/cluster.js';
import { definition, widget } from '../../../test/support/objects.js';
import { ApiError } from '../../client/api-error.js';
import { classifyRefusal } from './errors.js';

const invalid = (field, message, { reason = 'FieldValueInvalid', name = 'x' } = {}) => ({
  code: 422,
  message: `Thing "${name}" is invalid: ${field}: ${message}`,
  details: { name, causes: [{ reason, field, message }] },
});

test.each([
  ['immutable', invalid('spec.selector', 'Invalid value: {"matchLabels":{"a":"b: c"}}: field is immutable')],
  ['immutable', invalid('data', 'Invalid value: "": field is immutable', { name: 'immutable' })],
  ['immutable', invalid('roleRef', 'Invalid value: rbac.RoleRef{Kind:"Role", Name:"r"}: cannot change roleRef')],
  ['immutable', invalid('spec.size', 'Invalid value: "integer": failed rule: self == oldSelf')],
  ['immutable', invalid('spec.size', 'Invalid value: 3: Value is immutable.')],
  ['other', invalid('spec.size', 'Invalid value: "integer": failed rule: self == oldSelf + 1')],
  ['other', invalid('spec.size', 'Invalid value: 1: may only grow', { name: 'immutable-logs' })],
  ['other', invalid('spec.size', 'Invalid value: 1: immutable-logs may only grow', { name: 'immutable-logs' })],
  ['other', invalid('spec.size', 'Invalid value: 1: immutable may only grow', { name: 'immutable' })],
  ['other', invalid('spec.mode', 'Invalid value: "field is immutable": must be one word')],
  ['other', invalid('spec.immutable', 'Invalid value: "a": spec.immutable in body must be of type boolean')],
  ['other', invalid('spec', 'Invalid value: core.Spec{Immutable: true}: is too large')],
  ['other', invalid('spec.mode', 'Unsupported value: "a": immutable', { reason: 'FieldValueNotSupported' })],
  ['other', invalid('data', 'Invalid value: "metadata.uid already allocated": is wrong', { name: 'webhook' })],
  ['other-uid', invalid('metadata.uid', 'Invalid value: "1": field is immutable')],
  ['allocated', invalid('spec.ports[0].nodePort', 'Invalid value: 30000: provided port is already allocated')],
  ['quota', { code: 403, message: 'pods "p" is forbidden: exceeded quota: q' }],
  ['rbac', { code: 403, message: 'pods "p" is forbidden: User "u" cannot patch resource "pods" in API group ""' }],
  ['denied', { code: 422, message: 'admission webhook "w" denied the request: immutable tags only' }],
  ['denied', { code: 422, message: `pods "p" is forbidden: ValidatingAdmissionPolicy 'immutable' denied request` }],
  ['webhook-unavailable', { code: 500, message: 'Internal error occurred: failed calling webhook "w": refused' }],
])('%s: %j', (reason, status) => {
  expect(classifyRefusal(new ApiError(status))).toBe(reason);
});

test('a CEL rule leads to a replacement by what it says of a field, whatever the object is called', async () => {
  const stack = await newStack('bare');
  const group = `${unique('g')}.test`;
  const ruled = (rule, message) => ({ type: 'integer', 'x-kubernetes-validations': [{ rule, message }] });
  const properties = {
    size: ruled('self >= oldSelf', 'may only grow'),
    zone: ruled('self == oldSelf', 'is immutable'),
  };
  const program = (spec) => [definition(group, { properties }), widget(group, 'immutable-logs', spec)];
  await stack.up(program({ size: 2, zone: 1 }));
  expect((await failure(stack.plan(program({ size: 1, zone: 1 })))).details).toEqual([
    expect.stringContaining('may only grow'),
    expect.stringContaining('ignore'),
    expect.stringContaining('replaceOn'),
  ]);
  expect(actions(await stack.plan(program({ size: 2, zone: 2 })))).toEqual(['replace Widget/immutable-logs']);
});
