import { connect as connectTcp } from 'node:net';
import { createServer } from 'node:https';
import { beforeAll, expect, inject, test } from 'vitest';
import { AUTHORITY, issue, LOOPBACK } from '../../test/support/certificates.js';
import { kubeconfigLike } from '../../test/support/cluster.js';
import { kubelathe, run } from '../../test/support/commands.js';
import { fileWith, folderWith } from '../../test/support/files.js';
import { listen, startProxy } from '../../test/support/proxy.js';
import { connect } from './client.js';

const pki = {};
beforeAll(async () => {
  pki.root = await issue('root', AUTHORITY);
  pki.intermediate = await issue('intermediate', AUTHORITY, pki.root);
  pki.sibling = await issue('sibling', AUTHORITY, pki.root);
  pki.namesake = await issue('intermediate', AUTHORITY, pki.root);
  pki.leaf = await issue('leaf', LOOPBACK, pki.intermediate);
  pki.expired = await issue('expired', LOOPBACK, pki.intermediate, 0);
  pki.misnamed = await issue('misnamed', 'subjectAltName=DNS:other.invalid', pki.intermediate);
  pki.signedByLeaf = await issue('signed-by-leaf', LOOPBACK, pki.leaf);
});

/** A kubeconfig that names `anchor` as its CA, for a front end of the API server that presents `chain`. */
async function frontEnd(chain, anchor?) {
  const tls = { cert: chain.map((name) => pki[name].cert).join(''), key: pki[chain[0]].key };
  const { kubeconfig } = await startProxy(inject('bare'), { tls });
  const cluster = { 'certificate-authority-data': undefined, 'certificate-authority': pki[anchor]?.certFile };
  return kubeconfigLike(kubeconfig, { cluster });
}

/** Whether the client and kubectl each connect. A failure must be about a certificate. */
async function verdicts(kubeconfig, env = {}) {
  const version = connect({ kubeconfig, env }).version();
  const client = await version.then(Boolean, ({ hint, message }) => !hint.includes('certificates') && message);
  const { code, stderr } = await run(inject('kubectl'), ['--kubeconfig', kubeconfig, 'get', '--raw=/version'], { env });
  return { client, kubectl: code === 0 || (!stderr.includes('x509') && stderr) };
}

test.each([
  [['leaf', 'intermediate'], 'root', true],
  [['leaf', 'intermediate'], 'intermediate', true],
  [['leaf'], 'intermediate', true],
  [['leaf', 'intermediate'], 'leaf', true],
  [['leaf'], 'root', false],
  [['leaf', 'intermediate', 'root'], 'sibling', false],
  [['leaf', 'intermediate'], 'namesake', false],
  [['expired', 'intermediate'], 'intermediate', false],
  [['misnamed', 'intermediate'], 'intermediate', false],
  [['signedByLeaf', 'leaf'], 'intermediate', false],
  [['signedByLeaf', 'leaf'], 'leaf', false],
])('the chain %j with the CA %s is trusted: %s', async (chain, anchor, trusted) => {
  expect(await verdicts(await frontEnd(chain, anchor))).toEqual({ client: trusted, kubectl: trusted });
});

const DAMAGED = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';

test.each([
  ['nothing', () => ({}), false],
  ['SSL_CERT_FILE', () => ({ SSL_CERT_FILE: pki.root.certFile }), true],
  ['an intermediate in SSL_CERT_FILE', () => ({ SSL_CERT_FILE: pki.intermediate.certFile }), true],
  ['another CA in SSL_CERT_FILE', () => ({ SSL_CERT_FILE: pki.sibling.certFile }), false],
  ['a bundle with a damaged certificate', () => ({ SSL_CERT_FILE: fileWith('all', DAMAGED + pki.root.cert) }), true],
  [
    'SSL_CERT_DIR',
    () => ({
      SSL_CERT_FILE: `${folderWith()}/absent`,
      SSL_CERT_DIR: `${folderWith()}/absent:${folderWith({ 'a/b': '', 'any-name': pki.root.cert, README: 'text' })}`,
    }),
    true,
  ],
])('with no CA in the kubeconfig, the trust store decides: %s', async (_, env, trusted) => {
  const kubeconfig = await frontEnd(['leaf', 'intermediate']);
  expect(await verdicts(kubeconfig, env())).toEqual({ client: trusted, kubectl: trusted });
});

test("the kubeconfig's CA replaces the trust store", async () => {
  const kubeconfig = await frontEnd(['leaf', 'intermediate'], 'sibling');
  expect(await verdicts(kubeconfig, { SSL_CERT_FILE: pki.root.certFile })).toEqual({ client: false, kubectl: false });
});

test('NODE_EXTRA_CA_CERTS counts beside the trust store', async () => {
  const kubeconfig = await frontEnd(['leaf', 'intermediate']);
  const env = { NODE_EXTRA_CA_CERTS: pki.root.certFile, SSL_CERT_FILE: pki.sibling.certFile };
  expect(await kubelathe(['list', '--kubeconfig', kubeconfig], { env })).toMatchObject({ code: 0 });
});

test("an https proxy is checked against the kubeconfig's CA or the trust store", async () => {
  const proxy = createServer({ cert: pki.leaf.cert, key: pki.leaf.key }).on('connect', ({ url }, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connectTcp(Number(url.split(':')[1]), '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const cluster = { 'proxy-url': `https://127.0.0.1:${await listen(proxy)}` };
  const through = (kubeconfig, env?) => verdicts(kubeconfigLike(kubeconfig, { cluster }), env);
  const env = { SSL_CERT_FILE: pki.intermediate.certFile };
  expect(await through(await frontEnd(['leaf'], 'intermediate'))).toEqual({ client: true, kubectl: true });
  expect(await through(await frontEnd(['leaf']), env)).toEqual({ client: true, kubectl: true });
  expect(await through(inject('bare'))).toEqual({ client: false, kubectl: false });
});
