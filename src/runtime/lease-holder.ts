import { createHash, randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { systemCodeOf } from '../base/errors.js';

/** Names this run in a Lease: `host/pid/process table/nonce`. */
export function newHolderIdentity(): string {
  return [hostname(), process.pid, processTable() ?? 'unknown', randomUUID().slice(0, 8)].join('/');
}

export function describeHolder(identity: string): string {
  const [host, pid] = identity.split('/');
  return pid ? `process ${pid} on ${host}` : identity;
}

/** Whether a holder was a process beside this one, and is gone. Its Lease then need not be waited out. */
export function isKnownDead(identity: string): boolean {
  const [, pid, table] = identity.split('/');
  if (!table || table !== processTable()) return false;
  try {
    return !process.kill(Number(pid), 0);
  } catch (error) {
    return systemCodeOf(error) === 'ESRCH';
  }
}

/** Equal for two processes only if a process id means the same to both. A host name does not promise that. */
function processTable(): string | undefined {
  try {
    const facts = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8') + readlinkSync('/proc/self/ns/pid');
    return createHash('sha256')
      .update(hostname() + facts)
      .digest('hex')
      .slice(0, 12);
  } catch {
    return undefined;
  }
}
