import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Environment } from '../base/environment.js';
import { messageOf } from '../base/errors.js';
import { proxyFromEnvironment } from '../network/proxy.js';
import { openSocket } from '../network/socket.js';

const MOST_REDIRECTS = 10;
const IDLE_TIMEOUT = 60_000;

interface DownloadOptions {
  /** The environment, for `HTTPS_PROXY` and `NO_PROXY`. */
  env: Environment;
  signal?: AbortSignal | undefined;
}

export async function downloadText(url: string, options: DownloadOptions): Promise<string> {
  return text(await open(new URL(url), options));
}

export function download(url: string, options: DownloadOptions): Promise<AsyncIterable<Buffer>> {
  return open(new URL(url), options);
}

/** Saves a URL as an executable file, and throws unless its SHA-256 is the expected one. */
export async function downloadVerified(
  url: string,
  file: string,
  { sha256, onProgress, ...options }: DownloadOptions & { sha256: string; onProgress: (fraction: number) => void },
): Promise<void> {
  const response = await open(new URL(url), options);
  const size = Number(response.headers['content-length']);
  const hash = createHash('sha256');
  let received = 0;
  await pipeline(
    response,
    async function* (chunks: AsyncIterable<Buffer>) {
      for await (const chunk of chunks) {
        hash.update(chunk);
        received += chunk.length;
        if (size) onProgress(received / size);
        yield chunk;
      }
    },
    createWriteStream(file, { mode: 0o755 }),
  );
  if (hash.digest('hex') !== sha256.toLowerCase()) throw new Error(`${url} does not match its published checksum`);
}

/** `fetch` would ignore HTTPS_PROXY, which is the only way out of many networks. */
async function open(url: URL, options: DownloadOptions, redirects = 0): Promise<IncomingMessage> {
  const { env, signal } = options;
  const socket = await openSocket(url, { proxy: proxyFromEnvironment(url, env), signal }).catch((cause: unknown) => {
    throw new Error(`cannot reach ${url.origin}: ${messageOf(cause)}`, { cause });
  });
  socket.setTimeout(IDLE_TIMEOUT, () => socket.destroy(new Error(`${url.origin} stopped sending`)));
  const outgoing = request({
    signal,
    createConnection: () => socket,
    path: url.pathname + url.search,
    headers: { host: url.host },
  });
  const [response] = (await once(outgoing.end(), 'response')) as [IncomingMessage];
  if (response.statusCode === 200) return response;
  socket.destroy();
  const { location } = response.headers;
  if (!location || redirects >= MOST_REDIRECTS) throw new Error(`${url.href} answered ${response.statusCode}`);
  const next = new URL(location, url);
  if (url.protocol === 'https:' && next.protocol !== 'https:') throw new Error(`${url.href} redirects away from https`);
  return open(next, options, redirects + 1);
}
