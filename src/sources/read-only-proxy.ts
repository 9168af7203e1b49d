/**
 * A loopback proxy that lets helm read a cluster through our own connection. So helm needs no credentials, sees the same
 * cluster as the command, and cannot write to it.
 */

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fromWorkingFolder } from '../base/working-folder.js';
import type { ClusterView } from '../program/load-context.js';

/** Calls `use` with a kubeconfig and its folder. Only their owner can read the random URL prefix that the proxy answers. */
export async function withReadOnlyProxy<T>(
  cluster: ClusterView,
  use: (kubeconfig: string, scratch: string) => Promise<T>,
): Promise<T> {
  const prefix = `/${randomUUID()}`;
  let failure: unknown;
  const server = createServer(({ method, url = '' }, response) => {
    const answer = (status: number, body: object): void =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (method !== 'GET' || !url.startsWith(`${prefix}/`)) return answer(403, {});
    return void cluster.get(url.slice(prefix.length)).then(
      ([status, body]) => answer(status, body),
      (error: unknown) => {
        failure ??= error;
        answer(400, {});
      },
    );
  });
  const [folder] = await Promise.all([
    mkdtemp(fromWorkingFolder(tmpdir(), 'kubelathe-helm-')),
    once(server.listen(0, '127.0.0.1'), 'listening'),
  ]);
  try {
    const clusters = [
      {
        name: 'read-only-proxy',
        cluster: { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}` },
      },
    ];
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters,
      contexts: [{ name: 'read-only-proxy', context: { cluster: 'read-only-proxy' } }],
      'current-context': 'read-only-proxy',
    };
    await writeFile(join(folder, 'kubeconfig'), JSON.stringify(config), { mode: 0o600 });
    const result = await use(join(folder, 'kubeconfig'), folder);
    if (failure !== undefined) throw failure;
    return result;
  } finally {
    server.close().closeAllConnections();
    await rm(folder, { recursive: true, force: true });
  }
}
