import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { fileWith, folderWith } from '../../test/support/files.js';
import { setKubeconfigFields } from './kubeconfig-edit.js';

test.each([
  [
    '# old\nother: {token: old}\nmine:\n  token: old # mine\n',
    '# old\nother: {token: old}\nmine:\n  token: new # mine\n',
  ],
  ["\uFEFFmine:\r\n  token: 'old'\r\n", "\uFEFFmine:\r\n  token: 'new'\r\n"],
  ['# id\nmine:\n    id: a\n', '# id\nmine:\n    token: "new"\n    id: a\n'],
  ['{"mine": {"id": "a"}}', '{"mine": {"token": "new", "id": "a"}}'],
  ['{"mine": {"token": "\\u006fld"}, "other": [1]}', 'mine:\n  token: new\nother:\n  - 1\n'],
])('only the value changes in %j', (before, after) => {
  const file = fileWith('config', before);
  setKubeconfigFields(file, ['mine'], { token: 'new', absent: undefined });
  expect(readFileSync(file, 'utf8')).toBe(after);
});

test('a symbolic link and the mode stay, and no other file is left', () => {
  const [file, link] = [fileWith('config', 'token: old'), join(folderWith(), 'link')];
  chmodSync(file, 0o640);
  symlinkSync(file, link);
  setKubeconfigFields(link, [], { token: 'new' });
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual(['token: new', 0o640]);
  expect([lstatSync(link).isSymbolicLink(), readdirSync(dirname(file))]).toEqual([true, ['config']]);
});
