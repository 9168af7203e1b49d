import { type Objects, options, task } from 'kubelathe';
import { Deployment } from 'kubelathe/api/apps/v1';
import { Job } from 'kubelathe/api/batch/v1';
import { type Secret, Service } from 'kubelathe/api/core/v1';

interface WebService {
  name: string;
  image: string;
  replicas: number;
  /** Its keys become environment variables. */
  credentials: Secret;
  /** A command that must succeed before each new image rolls out. */
  migrate: string[];
}

export function webService({ name, image, replicas, credentials, migrate }: WebService): {
  service: Service;
  objects: Objects;
} {
  const labels = { 'app.kubernetes.io/name': name };
  const container = { name, image, envFrom: [{ secretRef: { name: credentials.metadata?.name } }] };

  const migration = task(
    Job({
      metadata: { name: `${name}-migration` },
      spec: {
        backoffLimit: 0,
        template: { spec: { restartPolicy: 'Never', containers: [{ ...container, command: migrate }] } },
      },
    }),
  );
  const deployment = Deployment({
    metadata: { name, labels },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { containers: [{ ...container, ports: [{ name: 'http', containerPort: 8080 }] }] },
      },
    },
  });
  const service = Service({
    metadata: { name, labels },
    spec: { selector: labels, ports: [{ port: 80, targetPort: 'http' }] },
  });

  return { service, objects: [migration, options(deployment, { dependsOn: migration }), service] };
}
