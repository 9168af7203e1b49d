import { KubelatheError } from '../../base/errors.js';
import { ensureSharedSandbox, findSharedSandbox, stopSharedSandbox } from '../../sandbox/shared.js';
import { note, printJson, writeLines } from '../terminal/terminal.js';

interface Flags {
  kube?: string;
  output: 'text' | 'json';
}

export async function up({ kube, output }: Flags): Promise<void> {
  const sandbox = await ensureSharedSandbox({ kube, onProgress: note });
  if (output === 'json') return printJson(sandbox);
  writeLines(process.stdout, [
    `Kubernetes ${sandbox.version} is running at ${sandbox.server}. No container runs in it.`,
  ]);
  note(
    'Deploy to it with `kubelathe up --sandbox`, or point kubectl at it with `eval "$(kubelathe sandbox env)"`.',
    'dim',
  );
}

export async function env({ output }: Flags): Promise<void> {
  const sandbox = await findSharedSandbox(process.env);
  if (!sandbox)
    throw new KubelatheError('unreachable', 'the sandbox is not running', {
      hint: 'Start it with `kubelathe sandbox up`.',
    });
  if (output === 'json') return printJson(sandbox);
  writeLines(process.stdout, [`export KUBECONFIG='${sandbox.kubeconfig.replaceAll("'", String.raw`'\''`)}'`]);
}

export async function down({ output }: Flags): Promise<void> {
  const stopped = await stopSharedSandbox(process.env);
  if (output === 'json') return printJson({ stopped });
  writeLines(process.stdout, [
    stopped ? 'The sandbox is stopped, and its data deleted.' : 'The sandbox is not running.',
  ]);
}
