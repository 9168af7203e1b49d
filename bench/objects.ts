import type { Manifest } from '../src/objects/object.js';
import { writeYaml } from '../src/yaml/write.js';
import { saved } from './measure.js';

/** Two fifths ConfigMaps, and a fifth each of Secrets, Services and Deployments of zero replicas. */
export function sampleObjects(total: number): Manifest[] {
  return Array.from({ length: total / 5 }, (_, index): Manifest[] => {
    const name = `app-${index}`;
    const labels = { app: name };
    const container = {
      name: 'app',
      image: 'nginx:1.27',
      ports: [{ containerPort: 80 }],
      envFrom: [{ configMapRef: { name } }, { secretRef: { name } }],
    };
    const template = { metadata: { labels }, spec: { containers: [container] } };
    return [
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { MODE: 'live', INDEX: String(index) } },
      {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: `${name}-files` },
        data: { 'app.conf': `listen 80;\nname ${name};\n` },
      },
      { apiVersion: 'v1', kind: 'Secret', metadata: { name }, data: { TOKEN: btoa(`token-${index}`) } },
      { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: { selector: labels, ports: [{ port: 80 }] } },
      {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: { name },
        spec: { replicas: 0, selector: { matchLabels: labels }, template },
      },
    ];
  }).flat();
}

export function sampleFile(total: number): string {
  return saved(`objects-${total}.yaml`, writeYaml(sampleObjects(total)));
}
