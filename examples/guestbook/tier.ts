import { Deployment } from 'kubelathe/api/apps/v1';
import { Service, type ServiceSpec } from 'kubelathe/api/core/v1';

interface Tier {
  name: string;
  image: string;
  port: number;
  replicas: number;
  args?: string[];
  /** A ConfigMap whose keys appear as files in a folder. */
  files?: { configMap: string; folder: string };
  exposure?: ServiceSpec['type'];
}

/** A set of identical pods, and the Service that reaches them. */
export function tier({ name, image, port, replicas, args, files, exposure }: Tier): [Deployment, Service] {
  const labels = { 'app.kubernetes.io/name': name, 'app.kubernetes.io/part-of': 'guestbook' };
  return [
    Deployment({
      metadata: { name, labels },
      spec: {
        replicas,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: {
            volumes: files && [{ name: 'files', configMap: { name: files.configMap } }],
            containers: [
              {
                name,
                image,
                args,
                volumeMounts: files && [{ name: 'files', mountPath: files.folder }],
                ports: [{ containerPort: port }],
                readinessProbe: { tcpSocket: { port } },
                resources: { requests: { cpu: '100m', memory: '128Mi' } },
              },
            ],
          },
        },
      },
    }),
    Service({ metadata: { name, labels }, spec: { type: exposure, selector: labels, ports: [{ port }] } }),
  ];
}
