import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../base/environment.js';
import { proxyFromEnvironment } from '../network/proxy.js';
import type { Access } from './access.js';
import { lastGood } from './last-good.js';

const ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Access as the ServiceAccount of the pod that this process runs in, if it runs in one. */
export function inClusterAccess(env: Environment, folder = ACCOUNT_FOLDER): Access | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = join(folder, 'token');
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  const read = (name: string): Buffer | undefined =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name)) : undefined;
  const server = new URL(`https://${host.includes(':') ? `[${host}]` : host}:${port}`);
  return {
    context: 'in-cluster',
    namespace: env.POD_NAMESPACE || read('namespace')?.toString().trim() || 'default',
    server,
    readAuthority: read('ca.crt') && lastGood(() => readFileSync(join(folder, 'ca.crt'))),
    proxy: proxyFromEnvironment(server, env),
    env,
    user: { tokenFile },
  };
}
