import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packTar } from 'modern-tar';
import { describe, expect, test } from 'vitest';
import { failure } from '../../test/support/cluster.js';
import { folderWith } from '../../test/support/files.js';
import { listen } from '../../test/support/proxy.js';
import { findControlPlane } from './control-plane.js';

const program = (version) => `#!/bin/sh\necho "Version v${version}"\n`;
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** A loopback server laid out as the makers' release sites are. */
async function releaseSite({ corrupt = '' } = {}) {
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  const etcd = `etcd-v3.5.21-linux-${arch}`;
  const entries = ['etcd', 'etcdctl'].map((name) => ({
    header: { name: `${etcd}/${name}`, size: program('3.5.21').length },
    body: program('3.5.21'),
  }));
  const archive = gzipSync(await packTar(entries));
  const files = {
    '/k8s/stable-1.31.txt': 'v1.31.9\n',
    '/etcd/v3.5.21/SHA256SUMS': `${sha256('x')}  other.zip\n${sha256(archive)}  ${etcd}.tar.gz\n`,
    [`/etcd/v3.5.21/${etcd}.tar.gz`]: archive,
  };
  for (const name of ['kube-apiserver', 'kube-controller-manager']) {
    files[`/k8s/v1.31.9/bin/linux/${arch}/${name}`] = program('1.31.9');
    files[`/k8s/v1.31.9/bin/linux/${arch}/${name}.sha256`] = sha256(program('1.31.9'));
  }
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    if (!url.startsWith('/cdn')) return response.writeHead(302, { location: `/cdn${url}` }).end();
    const body = corrupt && url.endsWith(corrupt) ? 'tampered' : files[url.slice(4)];
    response.statusCode = body ? 200 : 404;
    return response.end(body);
  });
  const base = `http://127.0.0.1:${await listen(server)}`;
  const env = {
    KUBELATHE_CACHE: folderWith(),
    KUBELATHE_KUBERNETES_MIRROR: `${base}/k8s`,
    KUBELATHE_ETCD_MIRROR: `${base}/etcd`,
  };
  const messages = [];
  return {
    requests,
    env,
    messages,
    find: (kube, more = {}) =>
      findControlPlane({ kube, env: { ...env, ...more }, onProgress: (message) => messages.push(message) }),
  };
}

describe.runIf(process.platform === 'linux')('with no micromamba', () => {
  test('the official releases are installed once, with progress', async () => {
    const site = await releaseSite();
    const programs = await site.find('1.31');
    expect(programs).toMatchObject({
      version: '1.31.9',
      etcd: join(site.env.KUBELATHE_CACHE, 'programs/etcd/bin/etcd'),
    });
    expect(site.messages).toContain('Downloading kube-apiserver v1.31.9: 100%');
    site.requests.length = 0;
    expect([await site.find('1.31'), site.requests]).toEqual([programs, []]);
  });

  test.each(['kube-controller-manager', '.tar.gz'])(
    'a download of %s that fails its checksum is not kept',
    async (corrupt) => {
      const site = await releaseSite({ corrupt });
      expect(await failure(site.find('1.31'))).toMatchObject({
        code: 'install-failed',
        details: [expect.stringContaining('checksum')],
      });
      expect(readdirSync(join(site.env.KUBELATHE_CACHE, 'programs'))).toEqual(
        corrupt === '.tar.gz' ? ['kubernetes-1.31'] : [],
      );
    },
  );

  test('programs at hand are used if their version fits, and only the rest is installed', async () => {
    const site = await releaseSite();
    const assets = folderWith({ 'kube-apiserver': program('1.31.2'), etcd: program('3.6.0') });
    expect(await site.find(undefined, { KUBEBUILDER_ASSETS: assets })).toEqual({
      version: '1.31.2',
      apiServer: join(assets, 'kube-apiserver'),
      etcd: join(assets, 'etcd'),
      controllerManager: join(site.env.KUBELATHE_CACHE, 'programs/kubernetes-1.31/bin/kube-controller-manager'),
    });
    expect((await failure(site.find('1.3', { PATH: assets }))).details).toEqual([
      expect.stringContaining('stable-1.3.txt answered 404'),
    ]);
  });
});
