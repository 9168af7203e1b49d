import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { typeCheck } from './support/commands.js';
import { ROOT } from './support/files.js';
import { projectWith } from './support/project.js';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');

test('the examples, and every TypeScript block in the manual, compile', async () => {
  const pages = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];
  const blocks = pages.flatMap((page) =>
    [...read(page).matchAll(/^```ts\n([^]*?)^```/gm)].map(([, code], index) => [`${page}-${index}.ts`, code]),
  );
  const examples = readdirSync(join(ROOT, 'examples'), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => [`examples/${name}`, read(`examples/${name}`)]);
  expect(blocks.length).toBeGreaterThan(3);
  expect(
    await typeCheck(projectWith(Object.fromEntries([...blocks, ...examples]), { types: ['node'], skipLibCheck: true })),
  ).toBe('');
});
