import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { checkServerIdentity, type ConnectionOptions, connect as connectTls, type TLSSocket } from 'node:tls';
import { hostOf, portOf } from './proxy.js';

const CONNECT_TIMEOUT = 15_000;
const TCP_OPTIONS = {
  noDelay: true,
  keepAlive: true,
  // By default the first probe comes after two hours, for which an HTTP/1.1 watch would wait on a dead connection.
  keepAliveInitialDelay: 30_000,
  // By default Node.js gives up each of a host's addresses but the last after 250 ms, which is too soon on a slow link.
  autoSelectFamilyAttemptTimeout: 2000,
};

export interface SocketOptions {
  proxy?: URL | undefined;
  /** For an https target. `servername` is the name that its certificate must bear, if that is not the URL's host. */
  tls?: ConnectionOptions;
  /** For an https proxy. */
  proxyTls?: ConnectionOptions | undefined;
  /** Ends the attempt to connect. It has no effect on a socket that is open. */
  signal?: AbortSignal | undefined;
}

/** Connects to a URL's host, through an HTTP or SOCKS5 proxy if one is given, with TLS if the URL is https. */
export async function openSocket(
  target: URL,
  { proxy, tls = {}, proxyTls = {}, signal }: SocketOptions,
): Promise<Socket> {
  signal?.throwIfAborted();
  const first = proxy ?? target;
  let socket = connect({ host: hostOf(first), port: portOf(first), ...TCP_OPTIONS });
  const timer = setTimeout(() => socket.destroy(new Error('the connection timed out')), CONNECT_TIMEOUT);
  const abort = (): void => void socket.destroy(new Error('the connection attempt was aborted'));
  signal?.addEventListener('abort', abort);
  try {
    await once(socket, 'connect');
    if (proxy?.protocol === 'https:') await once((socket = startTls(socket, proxy, proxyTls)), 'secureConnect');
    if (proxy) await (proxy.protocol.startsWith('socks') ? socksTunnel : httpTunnel)(socket, proxy, target);
    if (target.protocol === 'https:') await once((socket = startTls(socket, target, tls)), 'secureConnect');
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

function startTls(socket: Socket, peer: URL, options: ConnectionOptions): TLSSocket {
  const name = options.servername ?? hostOf(peer);
  return connectTls({
    ...options,
    socket,
    servername: isIP(name) ? undefined : name,
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
  });
}

async function httpTunnel(socket: Socket, proxy: URL, target: URL): Promise<void> {
  const authority = `${target.hostname}:${portOf(target)}`;
  const login = Buffer.from(loginOf(proxy).join(':')).toString('base64');
  const authorization = proxy.username ? `Proxy-Authorization: Basic ${login}\r\n` : '';
  socket.write(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n${authorization}\r\n`);
  let head = '';
  while (!head.endsWith('\r\n\r\n')) head += (await read(socket, 1)).toString('latin1');
  const status = head.slice(head.indexOf(' ') + 1, head.indexOf('\r'));
  if (!status.startsWith('2')) throw new Error(`the proxy answered ${status}`);
}

/** RFC 1928, with the user name and password of RFC 1929. The proxy resolves the target's name. */
async function socksTunnel(socket: Socket, proxy: URL, target: URL): Promise<void> {
  socket.write(Buffer.from(proxy.username ? [5, 2, 0, 2] : [5, 1, 0]));
  const [, method] = await read(socket, 2);
  if (method === 2) {
    socket.write(Buffer.from([1, ...loginOf(proxy).flatMap(withLength)]));
    if ((await read(socket, 2))[1] !== 0) throw new Error('the proxy refused the user name or password');
  } else if (method !== 0) throw new Error('the proxy wants a user name and password');

  const port = portOf(target);
  socket.write(Buffer.from([5, 1, 0, 3, ...withLength(hostOf(target)), port >> 8, port & 0xff]));
  const [, reply, , addressType, firstByte = 0] = await read(socket, 5);
  if (reply !== 0) throw new Error(`the proxy could not connect (SOCKS reply ${reply})`);
  await read(socket, 2 + (addressType === 3 ? firstByte : addressType === 1 ? 3 : 15));
}

function loginOf(proxy: URL): string[] {
  return [proxy.username, proxy.password].map(decodeURIComponent);
}

function withLength(text: string): number[] {
  return [Buffer.byteLength(text), ...Buffer.from(text)];
}

/** Reads exactly `length` bytes, leaving what follows for TLS. */
async function read(socket: Socket, length: number): Promise<Buffer> {
  for (;;) {
    const bytes = socket.read(length) as Buffer | null;
    if (bytes?.length === length) return bytes;
    if (bytes || socket.readableEnded || socket.destroyed) throw new Error('the proxy closed the connection');
    const settled = new AbortController();
    const { signal } = settled;
    await Promise.race([once(socket, 'readable', { signal }), once(socket, 'close', { signal })]).finally(() =>
      settled.abort(),
    );
  }
}
