// DATABASE_PASSWORD=example kubelathe up examples/shop --env dev --sandbox

import { hashed, live, type ProgramContext, secret, stack, text } from 'kubelathe';
import { Secret } from 'kubelathe/api/core/v1';
import { webService } from './web-service.js';

interface Config {
  image: string;
  replicas: number;
}

const credentials = hashed(
  Secret({
    metadata: { name: 'database' },
    stringData: { DATABASE_URL: text`postgres://shop:${secret.env('DATABASE_PASSWORD')}@database/shop` },
  }),
);

function api({ config }: ProgramContext<Config>) {
  return webService({ name: 'api', ...config, credentials, migrate: ['shop', 'migrate'] });
}

export default stack<Config>({
  name: 'shop',
  environments: {
    dev: { namespace: 'shop-dev', cluster: 'kubelathe-sandbox', config: { image: 'example.com/shop:2', replicas: 1 } },
    staging: { namespace: 'shop-staging', cluster: 'staging', config: { image: 'example.com/shop:2', replicas: 2 } },
    production: {
      namespace: 'shop',
      cluster: 'https://production.example.com',
      config: { image: 'example.com/shop:1', replicas: 5 },
    },
  },
  objects: (context) => [credentials, api(context).objects],
  outputs: (context) => ({ url: text`http://${live(api(context).service).spec.clusterIP}` }),
});
