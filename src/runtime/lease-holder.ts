import { createHash, randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { systemCodeOf } from '../base/errors.js';

/** Names this process in a Lease: `host/pid/process table/nonce`. */
export function newHolderIdentity(): string {
  return [hostname(), process.pid, processTable() ?? 'unknown', randomUUID().slice(0, 8)].join('/');
}

export function describeHolder(identity: string): string {
  const [host, pid] = identity.split('/');
  return pid ? `process ${pid} on ${host}` : identity;
}

/** Whether a holder was a process on this machine that has exited. Its Lease then need not be waited out. */
export function isKnownDead(identity: string): boolean {
  const [, pid, table] = identity.split('/');
  if (!table || table !== processTable()) return false;
  try {
    return !process.kill(Number(pid), 0);
  } catch (error) {
    return systemCodeOf(error) === 'ESRCH';
  }
}

/** Identifies this boot and PID namespace: equal for two processes only if a PID means the same to both. */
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
