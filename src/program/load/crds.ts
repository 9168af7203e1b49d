import { KubelatheError } from '../../base/errors.js';
import { fieldAt, type Fields, isFields } from '../../objects/object.js';
import type { CrdSource } from '../../schema/crd.js';
import { readDocuments } from '../../yaml/documents.js';
import { listItems } from '../collection.js';
import { findManifestFiles, readTextFile, readTextStream } from './inputs.js';

const KIND = 'CustomResourceDefinition';

/** The CRDs in files, folders or stdin. Everything else, including a kustomization and its patches, is ignored. */
export async function loadCrds(paths: readonly string[]): Promise<CrdSource[]> {
  const found: CrdSource[] = [];
  for (const path of paths) {
    const before = found.length;
    for (const file of path === '-' ? ['stdin'] : findManifestFiles(path)) {
      const text = path === '-' ? await readTextStream(process.stdin, file) : readTextFile(file);
      if (!text.includes(KIND)) continue;
      for (const { value, line } of readDocuments(text, file)) {
        for (const crd of flatten(value))
          if (crd.kind === KIND && !isPatch(crd)) found.push({ crd, location: { file, line } });
      }
    }
    if (found.length === before)
      throw new KubelatheError('unreadable-input', `there is no ${KIND} here`, {
        location: { file: path === '-' ? 'stdin' : path },
      });
  }
  return found;
}

function flatten(value: unknown): Fields[] {
  return isFields(value) ? (listItems(value)?.flatMap(flatten) ?? [value]) : [];
}

function isPatch(crd: Fields): boolean {
  return fieldAt(crd, 'spec', 'names') === undefined && fieldAt(crd, 'spec', 'group') === undefined;
}
