import { expect, test } from 'vitest';
import { folderWith } from '../../test/support/files.js';
import { fromWorkingFolder, inFolder } from './working-folder.js';

test('the working folder comes back when the last borrower ends, even by failing', async () => {
  const [home, folder] = [process.cwd(), folderWith()];
  const failing = inFolder(folder, async () => {
    await inFolder(folder, async () => {});
    expect([process.cwd(), fromWorkingFolder('a')]).toEqual([folder, `${home}/a`]);
    throw new Error('the program failed');
  });
  await expect(failing).rejects.toThrow('the program failed');
  expect(process.cwd()).toBe(home);
});
