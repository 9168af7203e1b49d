import { expect, test } from 'vitest';
import { fileWith } from '../../../test/support/files.js';
import { allowedClusters } from '../../program/cluster-match.js';
import { chooseKubeContext } from './cluster-choice.js';

function choose(cluster, current) {
  const servers = { dev: 'https://dev.test', prod: 'https://prod.test/', 'prod-admin': 'https://prod.test:443' };
  const kubeconfig = fileWith('kubeconfig', {
    'current-context': current,
    clusters: Object.entries(servers).map(([name, server]) => ({ name, cluster: { server } })),
    contexts: [...Object.keys(servers), 'broken'].map((name) => ({ name, context: { cluster: name } })),
  });
  return chooseKubeContext({ kubeconfig, env: {} }, 'live', allowedClusters(cluster));
}

test.each([
  ['prod', 'dev', 'prod'],
  ['https://dev.test/', 'prod', 'dev'],
  ['dev', undefined, 'dev'],
  [{ context: 'prod', uid: 'checked later' }, 'dev', 'prod'],
  [['missing', 'prod'], 'dev', 'prod'],
  ['https://prod.test', 'prod-admin', undefined],
  [['dev', 'prod'], 'prod', undefined],
  [{ uid: 'checked later' }, 'dev', undefined],
  [{ context: 'prod', server: 'https://dev.test' }, 'dev', undefined],
])('the cluster %j, with the current context %s, picks %s', async (cluster, current, picked) => {
  expect(await choose(cluster, current)).toBe(picked);
});

test('two contexts that fit are refused by name', async () => {
  await expect(choose('https://prod.test', 'dev')).rejects.toMatchObject({
    code: 'usage',
    details: ['context prod, server https://prod.test', 'context prod-admin, server https://prod.test'],
  });
});

test('with no current context, an environment that no context fits is named', async () => {
  await expect(choose('staging', undefined)).rejects.toMatchObject({
    code: 'wrong-cluster',
    details: ['it belongs on: context staging', 'no context of the kubeconfig fits'],
  });
});
