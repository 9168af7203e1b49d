import { once, setMaxListeners } from 'node:events';
import type * as http from 'node:http';
import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from 'node:http2';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import { untilAborted } from '../base/abort.js';
import { openSocket } from '../network/socket.js';
import { trustedAuthorities } from '../network/trust-store.js';
import type { ClientCertificate, Endpoint } from './access.js';

export interface RawRequest {
  method: string;
  path: string;
  headers: Record<string, string | string[]>;
  body: string | undefined;
  signal: AbortSignal | undefined;
  /** How long the server may stay silent, in milliseconds. Zero is for ever. */
  idleTimeout: number;
  /** Set for a watch, which loses nothing if it is cut. */
  resumable?: boolean;
}

export interface RawResponse {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Readable;
}

/** Marks a failure before any of the request was sent, after which any request may be sent again. */
export class NotSent extends Error {}

/** The default HTTP/2 flow-control window of 64 KiB would cost a round trip for every 64 KiB of a list. */
const WINDOW = 16 * 2 ** 20;
const PING_INTERVAL = 15_000;

/** As in Go, any certificate that is trusted ends the chain. OpenSSL would insist on a self-signed root. */
const ANY_ANCHOR = { allowPartialTrustChain: true };

interface Http2Session {
  session: ClientHttp2Session;
  streams: Set<ClientHttp2Stream>;
}

/**
 * Carries requests to one server: on one HTTP/2 connection, on more if watches fill it up, and on a pool of HTTP/1.1
 * connections if the server or proxy has no HTTP/2. An idle connection never keeps the process alive.
 */
export class Connection {
  readonly certificate: ClientCertificate | undefined;
  readonly #endpoint: Endpoint;
  readonly #sessions = new Set<Http2Session>();
  readonly #closing = new AbortController();
  #http1: { agent: http.Agent; request: typeof http.request } | undefined;
  #opening: Promise<void> | undefined;
  readonly #watches = new Set<Readable>();
  #underWay = 0;
  #retired = false;
  #systemContext: SecureContext | undefined;

  constructor(endpoint: Endpoint, certificate: ClientCertificate | undefined) {
    this.#endpoint = endpoint;
    this.certificate = certificate;
    setMaxListeners(0, this.#closing.signal);
  }

  get closed(): boolean {
    return this.#closing.signal.aborted;
  }

  async send(request: RawRequest): Promise<RawResponse> {
    this.#underWay++;
    const response = await this.#send(request).catch((error: unknown) => {
      this.#finish();
      throw error;
    });
    const { body } = response;
    if (body.destroyed) this.#finish();
    else {
      body.once('close', () => this.#finish(body));
      if (request.resumable) this.#watches.add(body);
    }
    if (this.#retired) this.retire();
    return response;
  }

  /** Cuts the watches, so that they resume elsewhere, and closes once every other request has its response. */
  retire(): void {
    this.#retired = true;
    for (const watch of this.#watches) watch.destroy();
    if (this.#underWay === 0) this.close();
  }

  /** Ends every connection, and with them any request under way. */
  close(): void {
    this.#closing.abort();
    for (const { session, streams } of this.#sessions) {
      streams.forEach(stopTimer);
      session.destroy();
    }
    this.#http1?.agent.destroy();
  }

  #finish(body?: Readable): void {
    this.#underWay--;
    if (body) this.#watches.delete(body);
    if (this.#retired) this.retire();
  }

  async #send(request: RawRequest): Promise<RawResponse> {
    for (;;) {
      request.signal?.throwIfAborted();
      if (this.#http1)
        return sendHttp1(this.#http1.request(this.#endpoint.server, { ...request, agent: this.#http1.agent }), request);
      for (const http2 of this.#sessions) {
        const { closed, destroyed, remoteSettings } = http2.session;
        if (!closed && !destroyed && http2.streams.size < (remoteSettings.maxConcurrentStreams ?? 100))
          return sendHttp2(http2, request);
      }
      this.#opening ??= this.#open().finally(() => (this.#opening = undefined));
      await untilAborted(this.#opening, request.signal);
    }
  }

  async #socket(ALPNProtocols: string[]): Promise<Socket> {
    const { server, proxy, readAuthority, insecure, serverName: servername } = this.#endpoint;
    try {
      const ca = readAuthority?.();
      const needsStore = !ca && !insecure && server.protocol === 'https:';
      const trust = needsStore ? { secureContext: this.#trustingSystem() } : { ca, ...ANY_ANCHOR, ...this.certificate };
      const tls = { ALPNProtocols, rejectUnauthorized: !insecure, servername, ...trust };
      const proxyTls = proxy?.protocol === 'https:' ? { secureContext: this.#trustingSystem() } : undefined;
      return await openSocket(server, { proxy, tls, proxyTls, signal: this.#closing.signal });
    } catch (cause) {
      throw new NotSent('', { cause });
    }
  }

  /**
   * Trusts the system's store, and also the kubeconfig's CA, which is what kubectl checks an https proxy against. Parsing
   * the store is slow, so every socket shares the result.
   */
  #trustingSystem(): SecureContext {
    const { readAuthority, env } = this.#endpoint;
    return (this.#systemContext ??= createSecureContext({
      ca: [readAuthority?.() ?? [], trustedAuthorities(env)].flat(),
      ...ANY_ANCHOR,
      ...this.certificate,
    }));
  }

  async #open(): Promise<void> {
    if (this.#endpoint.env.DISABLE_HTTP2) return this.#fallBack();
    const socket = await this.#socket(['h2', 'http/1.1']);
    if (!(socket instanceof TLSSocket) || socket.alpnProtocol !== 'h2') {
      socket.destroy();
      await this.#fallBack();
      return;
    }
    const session = connect(this.#endpoint.server.origin, {
      createConnection: () => socket,
      settings: { initialWindowSize: WINDOW, enablePush: false },
      maxSessionMemory: 1024,
    });
    const http2 = { session, streams: new Set<ClientHttp2Stream>() };
    const pings = keepProbing(session);
    // Each open stream reports the failure to its own caller.
    session.on('error', () => {});
    session.once('close', () => {
      clearInterval(pings);
      this.#sessions.delete(http2);
    });
    await once(session, 'connect');
    session.setLocalWindowSize(WINDOW);
    session.unref();
    this.#sessions.add(http2);
  }

  async #fallBack(): Promise<void> {
    const { Agent, request } = await import('node:http');
    // The agent sees sockets that are already secured, so it serves https as well.
    const agent = Object.assign(new Agent({ keepAlive: true }), {
      protocol: this.#endpoint.server.protocol,
      createConnection: (_: unknown, done: (error: unknown, socket?: Socket) => void): void => {
        this.#socket(['http/1.1']).then((socket) => done(null, socket), done);
      },
    });
    this.#http1 = { agent, request };
  }
}

/** A connection that a load balancer dropped silently would otherwise leave a watch waiting for ever. */
function keepProbing(session: ClientHttp2Session): NodeJS.Timeout {
  let answered = true;
  return setInterval(() => {
    if (!answered) session.destroy(new Error('the server stopped answering'));
    if (session.destroyed || session.closed) return;
    answered = false;
    session.ping(() => (answered = true));
  }, PING_INTERVAL).unref();
}

/** Node.js leaves the timer of a stream that is destroyed running, and the timer keeps all that the caller had in memory. */
function stopTimer(stream: ClientHttp2Stream): ClientHttp2Stream {
  stream.setTimeout(0);
  return stream;
}

const streamsBySignal = new WeakMap<AbortSignal, Set<ClientHttp2Stream>>();

/** The streams that a signal ends. Thousands of requests may share one, and a listener for each is expensive. */
function streamsUnder(signal: AbortSignal): Set<ClientHttp2Stream> {
  const known = streamsBySignal.get(signal);
  if (known) return known;
  const streams = new Set<ClientHttp2Stream>();
  signal.addEventListener(
    'abort',
    () => streams.forEach((stream) => stopTimer(stream).destroy(new DOMException('aborted', 'AbortError'))),
    { once: true },
  );
  streamsBySignal.set(signal, streams);
  return streams;
}

function sendHttp2(
  http2: Http2Session,
  { method, path, headers, body, signal, idleTimeout }: RawRequest,
): Promise<RawResponse> {
  return new Promise((resolve, reject) => {
    const stream = http2.session.request(
      { ...headers, ':method': method, ':path': path },
      { endStream: body === undefined },
    );
    const siblings = signal && streamsUnder(signal).add(stream);
    if (http2.streams.add(stream).size === 1) http2.session.ref();
    if (idleTimeout) stream.setTimeout(idleTimeout, () => stream.destroy(new Error('the request timed out')));
    let answered = false;
    stream.once('response', (received) => {
      answered = true;
      resolve({ status: received[':status'] ?? 0, headers: received, body: stream });
    });
    stream.on('error', (cause) =>
      reject(stream.rstCode === constants.NGHTTP2_REFUSED_STREAM ? new NotSent('', { cause }) : cause),
    );
    stream.once('close', () => {
      siblings?.delete(stream);
      http2.streams.delete(stream);
      if (http2.streams.size === 0) http2.session.unref();
      if (!answered) reject(new Error('the connection closed before the response came'));
    });
    if (body !== undefined) stream.end(body);
  });
}

function sendHttp1(outgoing: http.ClientRequest, { body, idleTimeout }: RawRequest): Promise<RawResponse> {
  return new Promise((resolve, reject) => {
    outgoing.setTimeout(idleTimeout, () => outgoing.destroy(new Error('the request timed out')));
    outgoing.once('response', (incoming) =>
      resolve({ status: incoming.statusCode ?? 0, headers: incoming.headers, body: incoming }),
    );
    outgoing.on('error', reject);
    if (body !== undefined) outgoing.setHeader('content-length', Buffer.byteLength(body));
    // With a body that is a string, Node.js would encode the headers along with it, as UTF-8 a second time.
    outgoing.end(body && Buffer.from(body));
  });
}
