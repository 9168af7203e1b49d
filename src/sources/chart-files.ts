import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { KubelatheError, messageOf } from '../objects/errors.js';
import { LIMITS } from '../objects/limits.js';
import { decodeText } from '../objects/text.js';

/** Some files of a chart's folder or archive, by their paths within the chart. */
export async function readChartFiles(chart: string, wanted: RegExp): Promise<Map<string, string>> {
  if (statSync(chart).isDirectory()) {
    const paths = readdirSync(chart, { recursive: true, encoding: 'utf8' }).map((path) => path.replaceAll(sep, '/'));
    const files = paths.filter(
      (path) => wanted.test(path) && existsSync(join(chart, path)) && statSync(join(chart, path)).isFile(),
    );
    return new Map(files.map((path) => [path, decodeText(readFileSync(join(chart, path)), join(chart, path))]));
  }
  const { createTarDecoder } = await import('modern-tar');
  const files = new Map<string, string>();
  let size = 0;
  try {
    const unzipped = createGunzip();
    createReadStream(chart)
      .on('error', (error) => unzipped.destroy(error))
      .pipe(unzipped);
    for await (const { header, body } of (Readable.toWeb(unzipped) as ReadableStream<Uint8Array>).pipeThrough(
      createTarDecoder(),
    )) {
      if ((size += header.size) > LIMITS.archiveBytes) throw new Error('it unpacks to more than 1 GiB');
      const path = header.name.slice(header.name.indexOf('/') + 1);
      if (wanted.test(path)) files.set(path, decodeText(await buffer(body), path));
      else await body.cancel();
    }
  } catch (cause) {
    throw new KubelatheError('unreadable-input', `the chart cannot be read: ${messageOf(cause)}`, {
      location: { file: chart },
      cause,
    });
  }
  return files;
}
