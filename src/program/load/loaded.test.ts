import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../../../test/support/files.js';
import { shared } from '../load-context.js';
import { load } from './load.js';

const FILES = {
  'index.ts':
    "#!/usr/bin/env node\nimport { named } from './named.js';\nimport name from './name.json';\nexport default named(name);",
  'named.ts': "export const named = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });",
  'name.json': '"a"',
  'b.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: b }\n',
};

test('load returns the program, and the text of just the files that it read', async () => {
  const folder = realpathSync(folderWith({ ...FILES, 'unused.ts': 'export {};' }));
  const { program, files } = await load([join(folder, 'index.ts'), join(folder, 'b.yaml')]);
  const { objects } = await program.declare({ stack: 's', namespace: 'default', config: {} }, { namespace: 'default' });
  expect(objects.map(({ manifest }) => manifest.metadata.name)).toEqual(['a', 'b']);
  expect(files).toEqual(new Map(Object.entries(FILES).map(([name, text]) => [join(folder, name), text])));
});

test('dispose unregisters its own program, and no other', async () => {
  const entry = join(folderWith(FILES), 'index.ts');
  const before = new Set(shared.locators);
  const added = () => [...shared.locators].filter((finder) => !before.has(finder));
  const [first, second] = [await load([entry]), await load([entry])];
  const finders = added();
  expect(finders).toHaveLength(2);
  first.dispose();
  expect(added()).toEqual([finders[1]]);
  second.dispose();
  expect(added()).toEqual([]);
});
