/** The objects of a revision, as they are stored: gzipped JSON, in as many Secrets as that takes. */

import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';
import { Secret } from '../../generated/api/core/v1.js';
import { type FieldPath, withValueAt } from '../../objects/field-path.js';
import { parseExactJson, toJson } from '../../objects/json.js';
import type { Manifest } from '../../objects/object.js';
import type { Tuning } from '../../program/options.js';
import type { Member } from '../members.js';
import { FIELD_MANAGER, type Session } from '../session.js';
import type { StoredOutput } from './inventory.js';
import { recordMetadata, splitBytes } from './records.js';

export interface Snapshot {
  /** Each manifest has `null` at its `secret` paths. */
  objects: { manifest: Manifest; tuning?: Tuning; secret?: FieldPath[] }[];
  outputs: Record<string, StoredOutput>;
}

/** Tasks and hooks are left out, since a rollback runs none. A `wait` predicate is code, so such an object is not waited for. */
export function snapshotOf(members: readonly Member[], outputs: Snapshot['outputs']): Snapshot {
  const objects = members
    .filter(({ tuning }) => tuning.role !== 'task' && tuning.role !== 'hook')
    .map(({ manifest, secretPaths, after, tuning: { dependsOn: _, secret: __, adopt: ___, wait, ...plain } }) => {
      const tuning = {
        ...plain,
        ...(after.length > 0 && { after }),
        ...(wait !== undefined && { wait: wait === true }),
      };
      return {
        manifest: secretPaths.reduce((rest, path) => withValueAt(rest, path, null), manifest),
        ...(Object.keys(tuning).length > 0 && { tuning }),
        ...(secretPaths.length > 0 && { secret: secretPaths }),
      };
    });
  return { objects, outputs };
}

function nameOf({ stack }: Session, revision: number, part: number): string {
  return `kubelathe-revision.${stack}.${revision}${part > 0 ? `-${part}` : ''}`;
}

/** The revision that a record's name belongs to. */
export function revisionIn(name: string): number {
  return Number.parseInt(name.slice(name.lastIndexOf('.') + 1));
}

export async function saveSnapshot(session: Session, revision: number, snapshot: Snapshot): Promise<void> {
  const chunks = splitBytes(await promisify(gzip)(toJson(snapshot)));
  await Promise.all(
    chunks.map((chunk, part) => {
      const data = { parts: btoa(String(chunks.length)), snapshot: chunk.toString('base64') };
      const secret = Secret({ metadata: recordMetadata(session, nameOf(session, revision, part)), data });
      return session.client.apply(secret, { fieldManager: FIELD_MANAGER, force: true });
    }),
  );
}

/** Returns `undefined` if the revision's run ended before all of it was stored. */
export async function readSnapshot(session: Session, revision: number): Promise<Snapshot | undefined> {
  const read = async (part: number): Promise<Secret['data']> =>
    (await session.client.find(Secret, recordMetadata(session, nameOf(session, revision, part))))?.data;
  const first = await read(0);
  const rest = await Promise.all(
    Array.from({ length: Number(atob(first?.parts ?? '')) - 1 }, (_, index) => read(index + 1)),
  );
  const parts = [first, ...rest].map((data) => Buffer.from(data?.snapshot ?? '', 'base64'));
  return parts.some(({ length }) => length === 0)
    ? undefined
    : (parseExactJson(gunzipSync(Buffer.concat(parts)).toString()) as Snapshot);
}
