import { packageVersion } from '../../base/installation.js';

/** The files of a new project, by name. */
export function starterFiles(name: string): Record<string, string> {
  return {
    'index.ts': program(name),
    'package.json': json({
      name,
      private: true,
      type: 'module',
      dependencies: { kubelathe: `^${packageVersion()}` },
      devDependencies: { typescript: '^5.9.0' },
    }),
    // These settings read imports the way kubelathe's loader does.
    'tsconfig.json': json({
      compilerOptions: {
        target: 'es2022',
        module: 'preserve',
        allowImportingTsExtensions: true,
        strict: true,
        skipLibCheck: true,
        noEmit: true,
      },
    }),
    '.gitignore': 'node_modules/\n',
  };
}

function json(value: object): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

function program(name: string): string {
  return `import { stack } from 'kubelathe';
import { Deployment } from 'kubelathe/api/apps/v1';
import { Service } from 'kubelathe/api/core/v1';

const labels = { app: 'web' };

export default stack({
  name: '${name}',
  objects: [
    Deployment({
      metadata: { name: 'web' },
      spec: {
        replicas: 2,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: { containers: [{ name: 'web', image: 'nginx:1.27', ports: [{ containerPort: 80 }] }] },
        },
      },
    }),
    Service({
      metadata: { name: 'web' },
      spec: { selector: labels, ports: [{ port: 80 }] },
    }),
  ],
});
`;
}
