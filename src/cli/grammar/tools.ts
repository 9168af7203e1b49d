import { DEFAULT_RELEASE } from '../../formats/release.js';
import type { CommandDefinition } from './definition.js';
import { output, release } from './options.js';

const sandbox = (name: 'up' | 'env' | 'down', summary: string): CommandDefinition => ({
  name,
  summary,
  operands: {
    '[name...]': `clusters, each with a context of that name (default: ${name === 'up' ? 'one, kubelathe-sandbox' : 'all that are running'})`,
  },
  options: () => [name === 'up' ? release('the Kubernetes release', DEFAULT_RELEASE) : [], output('text', 'json')],
  load: async () => ({ run: (await import('../commands/sandbox.js'))[name] }),
});

export const TOOLS: CommandDefinition[] = [
  {
    name: 'sandbox',
    summary: 'run a real control plane here, with no containers',
    subcommands: [
      sandbox('up', 'start it, installing its programs if need be'),
      sandbox('env', 'print the shell line that points kubectl at it'),
      sandbox('down', 'stop it, and delete all that is in it'),
    ],
    examples: {
      'sandbox up --kube 1.30': 'Start one of an older release',
      'sandbox up staging prod': 'Start two clusters',
    },
  },
  {
    name: 'completion',
    summary: 'print the script that makes a shell complete commands',
    operands: { '<shell>': 'bash, zsh or fish' },
    examples: {
      'completion bash >> ~/.bashrc': 'For bash',
      'completion fish > ~/.config/fish/completions/kubelathe.fish': 'For fish',
    },
    load: () => import('../commands/completion.js'),
  },
];
