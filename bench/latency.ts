import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Sandbox } from '../src/testing/index.js';
import { scratch } from './measure.js';

/** A kubeconfig that reaches a sandbox through a loopback proxy, which adds a round trip of so many milliseconds. */
export async function withLatency({ kubeconfig, server }: Sandbox, roundTrip: number): Promise<string> {
  function relay(from: Socket, to: Socket): void {
    from.on('data', (chunk) => setTimeout(() => to.write(chunk), roundTrip / 2));
    from.on('error', () => {}).on('close', () => setTimeout(() => to.end(), roundTrip / 2));
  }
  const proxy = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port: Number(new URL(server).port), noDelay: true });
    relay(client, upstream);
    relay(upstream, client);
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = proxy.address() as AddressInfo;
  const file = join(scratch, `kubeconfig-${port}`);
  writeFileSync(file, readFileSync(kubeconfig, 'utf8').replace(server, `https://127.0.0.1:${port}`), { mode: 0o600 });
  return file;
}
