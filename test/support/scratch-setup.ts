import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** One temporary folder holds the files of all tests. */
export default function setup({ provide }) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'kubelathe-test-')));
  provide('scratch', scratch);
  return () => rmSync(scratch, { recursive: true, force: true });
}
