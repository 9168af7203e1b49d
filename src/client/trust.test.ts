import { beforeAll, expect, inject, test } from 'vitest';
import { AUTHORITY, issue, LOOPBACK } from '../../test/support/certificates.js';
import { kubeconfigLike } from '../../test/support/cluster.js';
import { run } from '../../test/support/commands.js';
import { startProxy } from '../../test/support/proxy.js';
import { connect } from './client.js';

const pki = {};
beforeAll(async () => {
  pki.root = await issue('root', AUTHORITY);
  pki.intermediate = await issue('intermediate', AUTHORITY, pki.root);
  pki.sibling = await issue('sibling', AUTHORITY, pki.root);
  pki.namesake = await issue('intermediate', AUTHORITY, pki.root);
  pki.leaf = await issue('leaf', LOOPBACK, pki.intermediate);
  pki.expired = await issue('expired', LOOPBACK, pki.intermediate, -1);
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
