import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import {
  decodeInventory,
  decodeSecret,
  decodeSnapshot,
  encodeInventory,
  encodeSecret,
  encodeSnapshot,
} from './format.js';

const backup = JSON.parse(readFileSync(join(import.meta.dirname, 'format-1.test.json'), 'utf8'));
const stored = (kind, name) => backup.find((object) => object.kind === kind && object.metadata.name === name);
const unzip = (text) => gunzipSync(Buffer.from(text, 'base64')).toString();

test('what the first release stored is encoded again as it was', () => {
  const inventory = unzip(stored('ConfigMap', 'kubelathe.stored').binaryData.inventory);
  expect(JSON.parse(encodeInventory(decodeInventory(inventory)))).toEqual(JSON.parse(inventory));
  const snapshot = JSON.parse(unzip(stored('Secret', 'kubelathe-revision.stored.2').data.snapshot));
  expect(encodeSnapshot(decodeSnapshot(snapshot))).toEqual(snapshot);
  const { data } = stored('Secret', 'kubelathe.stored');
  const { hmacKey: key, ...contents } = decodeSecret(data);
  expect(encodeSecret(key, contents)).toMatchObject(data);
});

test('every stored name of an inventory survives decoding', () => {
  const more = {
    shape: 's',
    protect: true,
    retain: true,
    role: 'hook',
    chart: 'a/b',
    createdIn: 1,
    adoptedIn: 2,
    expires: true,
    done: ['d'],
    ignore: [['a']],
    secret: [['b']],
    conditional: true,
    after: ['k'],
  };
  const inventory = {
    objects: [['v1', 'ConfigMap', 'ns', 'a', 'uid', 'wanted', 'live', more]],
    revisions: [{ number: 2, time: 't', status: 'failed', restores: 1 }],
    outputs: { open: { value: null }, hidden: { secret: true } },
    charts: { 'a/b': { outline: 'o', pending: 'install' } },
    memo: { a: 'b' },
  };
  expect(JSON.parse(encodeInventory(decodeInventory(JSON.stringify(inventory))))).toEqual(inventory);
});
