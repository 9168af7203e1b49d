import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { createServer } from 'node:https';
import { dirname, join } from 'node:path';
import { onTestFinished as afterCurrentTest } from 'vitest';
import { FILES } from '../../src/sandbox/files.js';
import { kubeconfigLike } from './cluster.js';

/** A sandbox's own certificate, which is good for any server on 127.0.0.1. */
export function sandboxIdentity(kubeconfig) {
  const read = (name) => readFileSync(join(dirname(kubeconfig), name));
  return { cert: read(FILES.certificate), key: read(FILES.certificateKey) };
}

const commonNameOf = (socket) => socket.getPeerCertificate()?.subject?.CN;

/** Listens on loopback until the test ends, and returns the port. */
export async function listen(server, port = 0, onTestFinished = afterCurrentTest) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/**
 * A proxy in front of a real API server. `intercept` sees each request, and may delay it or return a fault: a status
 * code, `{ status, headers }`, `reset` (never sent on), `lose` (carried out, but its answer is dropped), or `truncate`
 * (the connection ends in the middle of the answer). Each of `requests` records the `fault` that it met. A concurrent
 * test passes its own `onTestFinished`. `tls` replaces the sandbox's certificate and key.
 */
export async function startProxy(
  kubeconfig,
  { http1 = false, tls = {}, intercept = (_request) => undefined, onTestFinished = afterCurrentTest } = {},
) {
  const identity = sandboxIdentity(kubeconfig);
  const upstream = connect(JSON.parse(readFileSync(kubeconfig, 'utf8')).clusters[0].cluster.server, {
    ca: identity.cert,
  });
  upstream.on('error', () => {});
  onTestFinished(() => upstream.destroy());
  const sockets = new Set();
  const secured = new Map();
  const writes = [];
  const proxy = {
    requests: [],
    connections: 0,
    intercept,
    kubeconfig: '',
    /** The common name of the client certificate of each open connection. */
    open: () => [...secured.values()],
    /** Drops every open connection. */
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    /** Resolves once the server has answered every write that was sent on, even for a client that has gone. */
    drained: () => Promise.allSettled(writes),
  };

  async function handle(request, response) {
    const commonName = commonNameOf(request.socket);
    const body = Buffer.concat(await request.toArray());
    const { method, url, httpVersion } = request;
    const write = method !== 'GET' && !url.includes('dryRun');
    const seen = { method, url, httpVersion, write, body: body.toString(), headers: request.headers, commonName };
    proxy.requests.push(seen);
    const fault = await proxy.intercept(seen);
    if (fault) seen.fault = fault;
    if (fault === 'reset') return proxy.cut();
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end();
    if (typeof fault === 'number') {
      return response
        .writeHead(fault, { 'retry-after': '0' })
        .end(JSON.stringify({ kind: 'Status', message: 'injected', code: fault }));
    }
    const headers = Object.entries(request.headers).filter(
      ([name]) => !/^:|^(?:host|connection|transfer-encoding)$/.test(name),
    );
    const stream = upstream.request(
      { ...Object.fromEntries(headers), ':method': method, ':path': seen.url },
      { endStream: false },
    );
    stream.on('error', () => response.destroy()).end(body);
    if (method === 'GET') response.once('close', () => stream.close());
    const answered = once(stream, 'response');
    if (write) writes.push(answered);
    const [{ ':status': code, ...answer }] = await answered;
    if (fault === 'lose') {
      stream.resume();
      await proxy.onLost?.(seen);
      return proxy.cut();
    }
    response.writeHead(code, Object.fromEntries(Object.entries(answer)));
    response.flushHeaders();
    if (fault !== 'truncate') return stream.pipe(response);
    const [chunk] = await once(stream, 'data');
    return response.write(chunk.subarray(0, 1), () => setTimeout(() => proxy.cut(), 20));
  }

  const server = (http1 ? createServer : createSecureServer)({ ...identity, ...tls }, (request, response) => {
    handle(request, response).catch(() => response.destroy());
  });
  server.on('connection', (socket) => {
    proxy.connections++;
    sockets.add(socket);
  });
  server.on('secureConnection', (socket) => {
    secured.set(socket, commonNameOf(socket));
    socket.once('close', () => secured.delete(socket));
  });
  proxy.kubeconfig = kubeconfigLike(kubeconfig, {
    cluster: { server: `https://127.0.0.1:${await listen(server, 0, onTestFinished)}` },
  });
  return proxy;
}
