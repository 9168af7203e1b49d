/** Reads one side of a `diff`. */

import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { readTree } from '../binaries/tree.js';
import { DECLARATION_FILE } from '../compare/declarations/resolve.js';
import { readDeclarations } from '../compare/declarations/read.js';
import { KubelatheError } from '../objects/errors.js';

import type { Model } from '../schema/model.js';
import type { ConnectionFlags } from './flags.js';

export interface Side {
  label: string;
  model: Model;
  /** Set for a package. */
  files?: Map<string, Buffer>;
}

/** The context that `cluster` or `cluster:CONTEXT` names, or `undefined` if the word names no cluster. */
export function clusterOf(word: string, flags: ConnectionFlags): ConnectionFlags | undefined {
  const match = /^cluster(?::(.+))?$/.exec(word);
  return match ? { ...flags, context: match[1] ?? flags.context } : undefined;
}

export async function readSide(word: string, flags: ConnectionFlags): Promise<Side> {
  if (word.startsWith('npm:')) return packageSide(word, await download(word.slice('npm:'.length)));
  if (/\.(?:tgz|tar\.gz)$/i.test(word) || existsSync(join(word, 'package.json')))
    return packageSide(word, await readTree(word));
  const [{ readModel }, { findManifestFiles, readTextFile }] = await Promise.all([
    import('./models.js'),
    import('../program/inputs.js'),
  ]);
  const { output } = flags;
  const cluster = clusterOf(word, flags);
  if (cluster) return readModel({ ...cluster, cluster: true });
  if (/^v?1\.\d+(?:\.\d+)?$/.test(word) && !existsSync(word)) return readModel({ output, kube: word });
  const texts = findManifestFiles(word).map(readTextFile);
  if (
    texts.some(
      (text) =>
        /^\s*\{?\s*"?(?:openapi|swagger)"?\s*:|"(?:openapi|swagger)" *: *"\d/m.test(text) && !/^kind: /m.test(text),
    )
  )
    return readModel({ output, openapi: [word] });
  const isCode =
    !texts.some((text) => text.includes('CustomResourceDefinition')) &&
    (await readTree(word, DECLARATION_FILE).catch(() => undefined))?.size;
  return isCode
    ? packageSide(word, await readTree(word))
    : { ...(await readModel({ output, crd: [word] })), label: word };
}

function packageSide(label: string, files: Map<string, Buffer>): Side {
  return { label, files, model: readDeclarations(files) };
}

/** Only from a registry: to pack a folder or a repository, npm would run its scripts. */
async function download(specifier: string): Promise<Map<string, Buffer>> {
  if (!/^(?:@[\w.~-]+\/)?\w[\w.~-]*(?:@[\w.^~+*-]+)?$/.test(specifier) || /\.(?:tgz|tar|gz)$|@\./.test(specifier)) {
    throw new KubelatheError('usage', `"npm:${specifier}" is not a package`, { hint: 'Write it like npm:name@1.2.3.' });
  }
  const { runNpm } = await import('../binaries/tools.js');
  const folder = mkdtempSync(join(tmpdir(), 'kubelathe-npm-'));
  try {
    const { failure } = await runNpm([
      'pack',
      '--ignore-scripts',
      '--loglevel=error',
      `--pack-destination=${folder}`,
      specifier.lastIndexOf('@') > 0 ? specifier : `${specifier}@latest`,
    ]);
    if (failure !== undefined)
      throw new KubelatheError('unreadable-input', `npm cannot fetch ${specifier}`, {
        details: failure.split('\n').slice(0, 5),
      });
    return await readTree(join(folder, readdirSync(folder)[0] ?? ''));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
