import type { ClientHttp2Stream } from 'node:http2';
import type { Readable } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import type { RawResponse } from './connection.js';

export const CUT_SHORT = 'the connection closed before the response was complete';

/** When its connection is lost, an HTTP/2 stream ends just as a complete one does. Only its reset code tells them apart. */
export function wasCut(body: Readable): boolean {
  return Boolean((body as Partial<ClientHttp2Stream>).rstCode);
}

export function readBody({ body, headers }: RawResponse): Promise<string> {
  return new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    const cut = (): void => reject(new Error(CUT_SHORT));
    if (body.destroyed) cut();
    body.on('data', (chunk: Buffer) => chunks.push(chunk));
    body.once('end', () => {
      body.off('close', cut);
      if (wasCut(body)) cut();
      else resolve(Buffer.concat(chunks));
    });
    body.once('error', reject).once('close', cut);
  }).then((bytes) => (headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes).toString());
}
