import { createReadStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { Environment } from '../base/environment.js';
import { LIMITS } from '../base/limits.js';
import { downloadText, downloadVerified } from './download.js';

/** Installs from the upstream projects' own releases into `<folder>/bin`. */
export interface Destination {
  folder: string;
  env: Environment;
  signal?: AbortSignal | undefined;
  onProgress: (message: string) => void;
}

const ETCD_VERSION = 'v3.5.21';
const HELM_VERSION = 'v4.0.0';
const ARCHITECTURES: Record<string, string> = { x64: 'amd64', arm64: 'arm64', ppc64: 'ppc64le', s390x: 's390x' };

function architecture(): string {
  const name = ARCHITECTURES[process.arch];
  if (process.platform === 'linux' && name) return name;
  throw new Error(`there are no official server builds for ${process.platform} on ${process.arch}`);
}

/** `version` is a release, which means its newest patch, or an exact version. */
export async function downloadKubernetes(programs: readonly string[], version: string, to: Destination): Promise<void> {
  const platform = `linux/${architecture()}`;
  const base = to.env.KUBELATHE_KUBERNETES_MIRROR || 'https://dl.k8s.io/release';
  const tag =
    version.split('.').length === 3 ? `v${version}` : (await downloadText(`${base}/stable-${version}.txt`, to)).trim();
  await mkdir(join(to.folder, 'bin'), { recursive: true });
  for (const program of programs) {
    const url = `${base}/${encodeURIComponent(tag)}/bin/${platform}/${program}`;
    const [sha256 = ''] = (await downloadText(`${url}.sha256`, to)).trim().split(/\s/);
    await downloadVerified(url, join(to.folder, 'bin', program), {
      sha256,
      env: to.env,
      signal: to.signal,
      onProgress: reporter(`${program} ${tag}`, to),
    });
  }
}

export async function downloadEtcd(to: Destination): Promise<void> {
  const name = `etcd-${ETCD_VERSION}-linux-${architecture()}`;
  const base = `${to.env.KUBELATHE_ETCD_MIRROR || 'https://github.com/etcd-io/etcd/releases/download'}/${ETCD_VERSION}`;
  const sums = (await downloadText(`${base}/SHA256SUMS`, to)).split('\n').map((line) => line.trim().split(/[\s*]+/));
  const sha256 = sums.find(([, file]) => file === `${name}.tar.gz`)?.[0];
  if (!sha256) throw new Error(`${base}/SHA256SUMS does not list ${name}.tar.gz`);

  await unpackProgram('etcd', `${base}/${name}.tar.gz`, sha256, to);
}

export async function downloadHelm(to: Destination): Promise<void> {
  const url = `${to.env.KUBELATHE_HELM_MIRROR || 'https://get.helm.sh'}/helm-${HELM_VERSION}-${process.platform}-${ARCHITECTURES[process.arch]}.tar.gz`;
  await unpackProgram('helm', url, (await downloadText(`${url}.sha256sum`, to)).split(/\s/)[0] ?? '', to);
}

async function unpackProgram(program: string, url: string, sha256: string, to: Destination): Promise<void> {
  const archive = join(to.folder, 'archive.tar.gz');
  await mkdir(join(to.folder, 'bin'), { recursive: true });
  await downloadVerified(url, archive, { sha256, env: to.env, signal: to.signal, onProgress: reporter(program, to) });
  const { unpackTar } = await import('modern-tar/fs');
  const unpack = unpackTar(join(to.folder, 'bin'), {
    filter: (entry) => entry.name.endsWith(program) && entry.type === 'file',
    map: (entry) => ({ ...entry, name: program, mode: 0o755 }),
  });
  await pipeline(createReadStream(archive), createGunzip(), limitSize, unpack);
  await rm(archive);
}

async function* limitSize(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > LIMITS.archiveBytes) throw new Error('the archive unpacks to more than 1 GiB');
    yield chunk;
  }
}

/** Reports each quarter of a download. */
function reporter(subject: string, { onProgress }: Destination): (fraction: number) => void {
  let reported = -1;
  return (fraction) => {
    const quarter = Math.floor(fraction * 4);
    if (quarter > reported) onProgress(`Downloading ${subject}: ${quarter * 25}%`);
    reported = quarter;
  };
}
